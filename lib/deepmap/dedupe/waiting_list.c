#include "deepmap/dedupe/waiting_list.h"

/* A frame starts with the size of the place that follows, which is 0 for the next line. */
bool fm_waiting_list_add(fm_waiting_list *list, fm_record_place place, fm_span note, fm_span record,
                         fm_error *error)
{
    const bool follows = place.source == list->added.source && place.line == list->added.line + 1;
    const char size = follows ? 0 : sizeof place;
    const fm_span parts[] = {{&size, 1}, {(const char *)&place, (size_t)size}, note, record};
    list->added = place;
    list->count++;
    return fm_spool_add_frame(&list->spool, parts, FM_COUNT(parts), error);
}

bool fm_waiting_list_take(fm_waiting_list *list, fm_span *text, fm_error *error)
{
    if (!fm_spool_next_frame(&list->spool, text, error)) {
        return false;
    }
    const size_t size = (size_t)text->data[0];
    list->taken.line++;
    memcpy(&list->taken, text->data + 1, size);
    *text = fm_span_after(*text, 1 + size);
    return true;
}
