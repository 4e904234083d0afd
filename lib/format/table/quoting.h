/*
 * Quotes in a table that is read without them, as TSV is. A cell that was quoted after all may show
 * only across rows, so the main thread follows the quotes as it cuts the file.
 */
#ifndef FM_FORMAT_TABLE_QUOTING_H
#define FM_FORMAT_TABLE_QUOTING_H

#include "format/table/record.h"

/* A zeroed one is ready. */
typedef struct {
    uint64_t open_line; /* where a cell starts with a quote that is not yet closed, or 0 */
    bool has_wrong_row; /* since then, some line was not as wide as the table */
    bool are_text;      /* a quote has stood where no writer that quotes would put it */
} fm_quote_watch;

/*
 * Goes on with whole rows that start on `line`, and refuses a cell that seems to be quoted. Then
 * `text` is cut to the rows before its closing quote, and the error has that quote's line.
 */
bool fm_quote_watch_follow(fm_quote_watch *watch, const fm_table_facts *table, fm_span *text,
                           uint64_t line, fm_error *error);

/* Whether this text, written to TSV as it is, could be read back with fewer quotes. */
bool fm_cell_seems_quoted(fm_span cell, bool is_name);

#endif
