/*
 * Numbers to and from text, never by the locale. A parser takes the whole text as decimal, or
 * returns false, also on overflow.
 */
#ifndef FM_TEXT_NUMBER_H
#define FM_TEXT_NUMBER_H

#include "base/buffer.h"

/* Digits only. */
bool fm_parse_unsigned(fm_span text, uint64_t *value);

/* Digits after an optional minus. */
bool fm_parse_signed(fm_span text, int64_t *value);

/* A finite number as people type it: 5, +5, -.5, 5., 1e-3. */
bool fm_parse_double(fm_span text, double *value);

/* Digits with at most `places` of them after a point, exactly, times ten to the `places`. */
bool fm_parse_fixed(fm_span text, unsigned places, uint64_t *value);

/* 512, 64K, 1.5G, 2GiB (powers of 1024) or 100MB (powers of 1000), in any letter case. */
bool fm_parse_size(fm_span text, uint64_t *value);

/* Takes `count` hexadecimal digits, at most 16. If they are not there, nothing is changed. */
bool fm_take_hex(fm_span *rest, size_t count, uint64_t *value);

enum {
    FM_UNSIGNED_ROOM = 20, /* what fm_write_unsigned may touch, however small the value */
};

/* Returns the end of the digits. */
char *fm_write_unsigned(char *to, uint64_t value);

void fm_add_unsigned(fm_buffer *buffer, uint64_t value);
void fm_add_signed(fm_buffer *buffer, int64_t value);

/*
 * `items` are int32_t, which need not be aligned. They get a comma between each two, and no
 * brackets. It is fastest from 0 to a million.
 */
void fm_add_int32_list(fm_buffer *buffer, const void *items, size_t count);

/*
 * With the fewest of 15, 16 or 17 digits that read back equal; NaN, Infinity and -Infinity as
 * Python writes them.
 */
void fm_add_double(fm_buffer *buffer, double value);

typedef struct {
    char text[24];
} fm_size_text;

/* For messages: "12 bytes", "1.5 MiB". */
fm_size_text fm_describe_size(uint64_t bytes);

#endif
