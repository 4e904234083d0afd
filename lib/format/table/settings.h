/*
 * What the user says about how to read tables. A zeroed one says nothing.
 */
#ifndef FM_FORMAT_TABLE_SETTINGS_H
#define FM_FORMAT_TABLE_SETTINGS_H

#include "base/error.h"
#include "format/lines/dialect.h"

enum {
    FM_MOST_NULLS = 32,
};

typedef struct {
    /* Where rows and cells are. */
    fm_separator separator; /* empty to find it */
    uint64_t header_row;    /* a line number; 0 to find it */
    bool no_header;
    bool quoted;
    bool no_quoted;
    char comment; /* 0 for none */
    char escape;  /* 0 for none */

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
