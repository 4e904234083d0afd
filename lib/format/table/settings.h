/*
 * What the user and the command say about how to read tables. A zeroed one says nothing.
 */
#ifndef FM_FORMAT_TABLE_SETTINGS_H
#define FM_FORMAT_TABLE_SETTINGS_H

#include "base/error.h"
#include "format/lines/dialect.h"

enum {
    FM_MOST_NULLS = 32,
};

typedef enum {
    FM_ROW_UNKNOWN,
    FM_ROW_MAY_BE_HEADER,
    FM_ROW_IS_HEADER,
    FM_ROW_IS_DATA,
} fm_row_guess;

/* It is given each of a table's first rows in turn, up to the last filled cell. */
typedef fm_row_guess fm_row_guesser(void *context, const fm_span *cells, size_t width);

typedef struct {
    /* Where rows and cells are. */
    fm_separator separator; /* empty to find it */
    uint64_t header_row;    /* a line number; 0 to find it */
    bool no_header;
    bool quoted;
    bool no_quoted;
    char comment; /* 0 for none */
    char escape;  /* 0 for none */

    /* From a command that knows what its columns are called. A table then needs no header. */
    fm_row_guesser *guess;
    void *guess_context;

    /* What cells, and lines, mean. */
    bool numbers;
    bool decimal_comma;
    const char *nulls[FM_MOST_NULLS]; /* borrowed */
    size_t null_count;
} fm_table_settings;

/* Whether an option was given that makes sense for tables alone, and for CSV above all. */
static inline bool fm_table_settings_mean_csv(const fm_table_settings *settings)
{
    return settings->separator.size > 0 || settings->header_row != 0 ||
           (!settings->quoted && !settings->no_quoted &&
            (settings->comment != 0 || settings->escape != 0));
}

/* Usage errors: options that contradict each other, or that need a table where no input is one. */
bool fm_table_settings_check(const fm_table_settings *settings, bool any_table, fm_error *error);

#endif
