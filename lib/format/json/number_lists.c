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
    if (!decoder->portion->methods->has_lists || node->size != strlen("[]")) {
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

void fm_number_list_spell(fm_buffer *out, fm_span values)
{
    fm_add_int32_list(out, values.data, fm_number_list_count(values));
}

/* In a copy of the nodes, each list becomes a literal, whose text is taken as it stands. */
void fm_number_lists_canonical(const fm_decoder *decoder, fm_buffer *room, fm_buffer *out)
{
    const fm_json *value = decoder->value;
    const size_t copy_size = value->extent * sizeof *value;
    fm_buffer_clear(room);
    fm_buffer_add(room, value, copy_size);
    for (size_t i = 0; i < value->extent && !room->failed; i++) {
        fm_span list;
        if (fm_decode_number_list(decoder, &value[i], &list)) {
            const size_t start = room->size;
            fm_buffer_add_byte(room, '[');
            fm_number_list_spell(room, list);
            fm_buffer_add_byte(room, ']');
            ((fm_json *)room->data)[i] =
                (fm_json){NULL, (uint32_t)(room->size - start), 1, .type = FM_JSON_NULL};
        }
    }
    out->failed |= room->failed;
    if (room->failed) {
        return;
    }
    fm_json *copy = (fm_json *)room->data;
    for (size_t i = 0, start = copy_size; i < value->extent; i++) {
        if (copy[i].text == NULL) {
            copy[i].text = room->data + start;
            start += copy[i].size;
        }
    }
    fm_column_types_canonical(fm_decoder_input(decoder)->types, copy, out);
}
