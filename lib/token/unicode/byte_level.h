/*
 * A byte-level vocabulary spells each byte as a visible character: a space is U+0120.
 */
#ifndef FM_TOKEN_UNICODE_BYTE_LEVEL_H
#define FM_TOKEN_UNICODE_BYTE_LEVEL_H

#include "base/buffer.h"

enum {
    FM_LONGEST_BYTE_SPELLING = 2,
};

/* Returns the size. */
size_t fm_spell_byte(uint8_t byte, char spelling[FM_LONGEST_BYTE_SPELLING]);

/* The byte that a character spells, if it spells one. */
uint8_t fm_spelt_byte(uint32_t code);

/* Appends, and returns all of `out`. */
fm_span fm_byte_level_spell(fm_span bytes, fm_buffer *out);

/* Appends the bytes that a token spells, or the token itself if it has any other character. */
void fm_byte_level_read(fm_span token, fm_buffer *out);

#endif
