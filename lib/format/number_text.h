/*
 * A cell, a line or a string where a number is needed. It need not be spelt as JSON would have it,
 * so .5, +7 and 007 are numbers, with or without --numbers.
 */
#ifndef FM_FORMAT_NUMBER_TEXT_H
#define FM_FORMAT_NUMBER_TEXT_H

#include "base/buffer.h"
#include "format/table/settings.h"

typedef enum {
    FM_HOLDS_NUMBER,
    FM_HOLDS_NULL, /* a usual mark of a missing value, or one of --null */
    FM_HOLDS_TEXT,
} fm_holding;

/* A number replaces the contents of `number`, as JSON or an infinity. The caller checks that. */
fm_holding fm_read_number_text(fm_span text, const fm_table_settings *settings, fm_buffer *number);

/* Whether it would be a number with the other decimal mark. */
bool fm_has_other_mark(fm_span text, const fm_table_settings *settings);

/* For FM_HOLDS_TEXT: what to do about that, starting with "; ". */
const char *fm_number_advice(fm_span text, const fm_table_settings *settings);

#endif
