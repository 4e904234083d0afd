#include "format/json/number_lists.h"

#include "text/number.h"

void fm_number_list_start(fm_buffer *json, fm_buffer *lists, size_t count)
{
    const uint32_t head[] = {(uint32_t)json->size, (uint32_t)count};
    fm_buffer_add(lists, head, sizeof head);
    fm_buffer_add_text(json, "[]");
}

bool fm_decode_number_list(const fm_decoder *decoder, const fm_json *node, fm_span *values)
{
    if (!decoder->stretch->methods->has_lists || node->size != strlen("[]")) {
        return false;
    }
    const fm_span record = decoder->record->bytes;
    for (fm_span rest = fm_span_after(record, fm_span_find(record, '\n') + 1); rest.size > 0;) {
        uint32_t head[2];
        memcpy(head, rest.data, sizeof head);
        *values = (fm_span){rest.data + sizeof head, head[1] * sizeof(int32_t)};
        if (record.data + head[0] == node->text) {
            return true;
        }
        rest = fm_span_after(rest, sizeof head + values->size);
    }
    return false;
}

/* Runs of values that are not negative go through the quick function. */
void fm_number_list_spell(fm_buffer *out, fm_span values)
{
    uint32_t run[256];
    const size_t count = fm_number_list_count(values);
    for (size_t done = 0; done < count;) {
        size_t size = 0;
        for (; size < FM_MIN(FM_COUNT(run), count - done) &&
               fm_number_list_at(values, done + size) >= 0;
             size++) {
            run[size] = (uint32_t)fm_number_list_at(values, done + size);
        }
        fm_buffer_add(out, ",", done > 0);
        if (size > 0) {
            fm_add_uint32_list(out, run, size);
        } else {
            fm_add_signed(out, fm_number_list_at(values, done + size++));
        }
        done += size;
    }
}
