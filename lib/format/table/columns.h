/*
 * A table's columns: finding one by name, and turning a row into a JSON object.
 *
 * A column with no name is known by its number, from 1. Spreadsheets pad rows with such columns, so
 * those after the last named one are left out of an object unless they are filled. A second
 * column called x is known as x_2, or by the next such name that no other column has.
 */
#ifndef FM_FORMAT_TABLE_COLUMNS_H
#define FM_FORMAT_TABLE_COLUMNS_H

#include "base/table.h"
#include "format/table/cells.h"
#include "format/table/value.h"

typedef struct {
    fm_span *names; /* decoded; empty without a header */
    size_t count;
    size_t named_count; /* up to the last that has a name; without a header, all */
    bool has_header;

    fm_span *labels; /* the names, but with a repeated one changed */
    size_t renamed_count;
    size_t first_renamed;
    fm_span *keys;   /* the JSON text before each value */
    bool is_utf8;    /* else there can be no objects */
    fm_table hashes; /* of the labels, if there are many: see fm_name_hash */
    size_t *owners;  /* the column of each hash, or FM_NONE if it has several */
    fm_arena arena;
} fm_columns;

/* From the header, or without one from the first row. Free the columns after a failure too. */
bool fm_columns_set(fm_columns *columns, const fm_cells *row, bool is_header, fm_error *error);
void fm_columns_free(fm_columns *columns);

/* Checks a later file's header against the first, which is that of the file `first_source`. */
bool fm_columns_check_same(const fm_columns *columns, const fm_cells *header,
                           const char *first_source, fm_error *error);

/*
 * The column with exactly this name, else with it but for case and outer spaces, else with this
 * number. None, or several, is an error that lists the columns; `error` may be NULL.
 */
bool fm_columns_find(const fm_columns *columns, fm_span name, size_t *column, fm_error *error);

/* Fails if a name is not UTF-8, so that no object can be made. */
bool fm_columns_check_names(const fm_columns *columns, fm_error *error);

/* Appends a row of valid UTF-8, with a cell for each column, as an object. */
void fm_columns_add_object(const fm_columns *columns, const fm_cells *row,
                           const fm_table_settings *settings, fm_buffer *out);

#endif
