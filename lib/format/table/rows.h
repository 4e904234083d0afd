/*
 * JSON values as the rows of a CSV or TSV table. Values are flattened (see flatten.h), and a bare
 * scalar goes under "value". The columns are those given, or else those of the first value; a cell
 * that has no column is an error, never dropped. Null and a missing value are empty cells.
 *
 * Set the first four members of a zeroed fm_rows.
 */
#ifndef FM_FORMAT_TABLE_ROWS_H
#define FM_FORMAT_TABLE_ROWS_H

#include "base/table.h"
#include "format/json/flatten.h"

typedef struct {
    char separator;
    bool quotes;
    bool spreadsheet;        /* a byte order mark, and ' before text that starts like a formula */
    const char *column_list; /* names with commas between, as a CSV row; or NULL */
    bool quotes_are_text;    /* the user has said so; it may be set before the first row */

    fm_table columns;
    const fm_json **cells;
    size_t cell_capacity;
    size_t expected; /* the column after the last one filled, which is nearly always the next */
    bool has_header;
    const fm_json *root;
    fm_flattener flattener;
    fm_buffer text;
    fm_buffer guarded;

    /* The last value that was flattened. One like it has its cells at the same nodes. */
    struct fm_row_node *model;
    size_t model_size;
    size_t model_capacity;
    fm_buffer model_keys;
    bool skipped_leaf;
} fm_rows;

/* Appends a value's row, after the header if it is the first. */
bool fm_rows_add(fm_rows *rows, const fm_json *value, fm_buffer *out, fm_error *error);

/* Sets zeroed rows to go on with a table that has its header. */
bool fm_rows_follow(fm_rows *rows, const fm_rows *leader, fm_error *error);

/* Appends the columns so far, as `column_list` takes them. */
void fm_rows_list_columns(const fm_rows *rows, fm_buffer *list);

/* Appends the header if the columns were given and no row came. */
bool fm_rows_finish(fm_rows *rows, fm_buffer *out, fm_error *error);

void fm_rows_free(fm_rows *rows);

#endif
