/*
 * Lists of integers that stay binary between the step that makes them and one that can use them so.
 *
 * Such a record is compact JSON with [] in the place of each list, a line end, and then each list:
 * the offset of its [ and its count, as two uint32_t, and its values, as int32_t. Nothing is
 * aligned. These records never leave the process.
 */
#ifndef FM_FORMAT_JSON_NUMBER_LISTS_H
#define FM_FORMAT_JSON_NUMBER_LISTS_H

#include "format/decoder.h"

/*
 * Appends [] to `json`, and the start of a list to `lists`. The caller adds `count` values to that.
 */
void fm_number_list_start(fm_buffer *json, fm_buffer *lists, size_t count);

/* Whether this node of the decoder's record stands for a binary list, and if so its values. */
bool fm_decode_number_list(const fm_decoder *decoder, const fm_json *node, fm_span *values);

static inline size_t fm_number_list_count(fm_span values)
{
    return values.size / sizeof(int32_t);
}

static inline int32_t fm_number_list_at(fm_span values, size_t index)
{
    int32_t value = 0;
    memcpy(&value, values.data + index * sizeof value, sizeof value);
    return value;
}

/* Appends the values in decimal, with commas between them. */
void fm_number_list_spell(fm_buffer *out, fm_span values);

/* As fm_decode_canonical of the whole record, as if its lists were text. `room` is rewritten. */
void fm_number_lists_canonical(const fm_decoder *decoder, fm_buffer *room, fm_buffer *out);

#endif
