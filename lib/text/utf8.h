/*
 * Checking, reading and writing UTF-8.
 */
#ifndef FM_TEXT_UTF8_H
#define FM_TEXT_UTF8_H

#include "base/buffer.h"

#define FM_BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool fm_continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Where the character starts that the byte at this place belongs to. */
static inline size_t fm_utf8_start(fm_span text, size_t place)
{
    while (place > 0 && fm_continues_character(text.data[place])) {
        place--;
    }
    return place;
}

size_t fm_utf8_decode_any(fm_span text, uint32_t *code);

/*
 * The size of the character that starts `text`, or 0 if that is empty or not UTF-8. The common ones
 * of two and three bytes are decoded here, since a call for each was a quarter of reading prose.
 */
static inline size_t fm_utf8_decode(fm_span text, uint32_t *code)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (text.size >= 3 && (bytes[1] & 0xc0) == 0x80) {
        if (bytes[0] >= 0xc2 && bytes[0] <= 0xdf) {
            *code = (bytes[0] & 0x1fU) << 6 | (bytes[1] & 0x3fU);
            return 2;
        }
        if (bytes[0] >= 0xe1 && bytes[0] <= 0xec && (bytes[2] & 0xc0) == 0x80) {
            *code = (bytes[0] & 0x0fU) << 12 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
            return 3;
        }
    }
    uint32_t found = 0;
    const size_t size = fm_utf8_decode_any(text, &found);
    *code = found;
    return size;
}

/* A surrogate gets the three bytes that its number would have, which no check accepts. */
void fm_utf8_add(fm_buffer *buffer, uint32_t code);

/* How many characters start in the text. */
size_t fm_utf8_length(fm_span text);

/* Without Unicode's white space and U+FEFF at either end, and perhaps the zero-width space. */
fm_span fm_utf8_trim(fm_span text, bool zero_width_too);

/* How many bytes at the start are valid. */
size_t fm_utf8_valid_size(fm_span text);

/* Fails with a message that names --encoding, at the line within `text`. */
bool fm_utf8_check(fm_span text, fm_error *error);

#endif
