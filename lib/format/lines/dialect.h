/*
 * How a table's file is written: all that is needed to find its rows and cut them into cells. It
 * holds no pointer, so copy it freely. A zeroed one is that of plain lines.
 */
#ifndef FM_FORMAT_LINES_DIALECT_H
#define FM_FORMAT_LINES_DIALECT_H

#include "base/span.h"

#include <stdint.h>

enum {
    FM_LONGEST_SEPARATOR = 15,
};

typedef struct {
    char text[FM_LONGEST_SEPARATOR + 1]; /* ended by a NUL */
    uint8_t size;
} fm_separator;

typedef struct {
    fm_separator separator;
    bool quotes;       /* cells may be quoted */
    char escape;       /* in a quoted cell, it makes text of a quote or itself; or 0 */
    char comment;      /* a row that starts with it is one line, and no record; or 0 */
    bool cr_ends_line; /* a CR alone does; else it is text, or with `quotes` a fault */
    bool one_column;   /* no separator was found, so an unquoted comma is text */
    bool spaced;       /* a space after the separator, which is one byte, is part of it */
} fm_dialect;

static inline fm_separator fm_separator_of(char byte)
{
    return (fm_separator){{byte}, 1};
}

static inline fm_span fm_separator_span(const fm_separator *separator)
{
    return (fm_span){separator->text, separator->size};
}

static inline bool fm_starts_with_separator(fm_span text, const fm_separator *separator)
{
    return text.size >= separator->size && text.data[0] == separator->text[0] &&
           (separator->size == 1 || memcmp(text.data, separator->text, separator->size) == 0);
}

/* The position of the first one, or FM_NONE. */
static inline size_t fm_find_separator(fm_span text, const fm_separator *separator)
{
    return fm_span_search(text, fm_separator_span(separator));
}

/* The row is not empty. */
static inline bool fm_is_comment(fm_span row, const fm_dialect *dialect)
{
    return dialect->comment != 0 && row.data[0] == dialect->comment;
}

/* Without --comment, such a row is one if it is not as wide as its table. It has no line end. */
static inline bool fm_may_be_comment(fm_span row, const fm_dialect *dialect)
{
    return row.size > 0 && row.data[0] == '#' && dialect->comment == 0 &&
           fm_span_find(row, '\n') == FM_NONE;
}

#endif
