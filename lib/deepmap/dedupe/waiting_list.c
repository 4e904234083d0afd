#include "deepmap/dedupe/waiting_list.h"

/*
 * A text comes after its size in 4 bytes, if it is from the line after the one before. Any other
 * comes after this and its whole fm_waiting_record.
 */
#define ELSEWHERE UINT32_MAX

bool fm_waiting_list_add(fm_waiting_list *list, fm_record_place place, fm_span note, fm_span record,
                         fm_error *error)
{
    fm_spool *spool = &list->spool;
    const fm_waiting_record head = {place, note.size + record.size};
    const fm_record_place last = list->added.place;
    const bool follows = place.source == last.source && place.line == last.line + 1;
    const uint32_t size = follows && head.size < ELSEWHERE ? (uint32_t)head.size : ELSEWHERE;
    list->added = head;
    list->count++;
    return fm_spool_add(spool, &size, sizeof size, error) &&
           (size != ELSEWHERE || fm_spool_add(spool, &head, sizeof head, error)) &&
           (note.size == 0 || fm_spool_add(spool, note.data, note.size, error)) &&
           fm_spool_add(spool, record.data, record.size, error);
}

bool fm_waiting_list_take(fm_waiting_list *list, fm_span *text, fm_error *error)
{
    fm_spool *spool = &list->spool;
    fm_waiting_record *head = &list->taken;
    uint32_t size = 0;
    if (!fm_spool_take(spool, &list->cursor, &size, sizeof size, error)) {
        return false;
    }
    head->place.line++;
    head->size = size;
    if (size == ELSEWHERE && !fm_spool_take(spool, &list->cursor, head, sizeof *head, error)) {
        return false;
    }
    *text = (fm_span){fm_spool_next(spool, &list->cursor, head->size, error), head->size};
    return text->data != NULL;
}

void fm_waiting_list_free(fm_waiting_list *list)
{
    fm_buffer_free(&list->cursor.bytes);
    fm_spool_free(&list->spool);
}
