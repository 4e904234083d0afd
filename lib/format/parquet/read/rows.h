/*
 * Putting rows together from their columns, as JSON Lines or as raw rows.
 */
#ifndef FM_FORMAT_PARQUET_READ_ROWS_H
#define FM_FORMAT_PARQUET_READ_ROWS_H

#include "format/parquet/read/column.h"

typedef struct {
    const fm_parquet_schema *schema;
    fm_parquet_slice *slices; /* one for each of its columns; they are used up */
    uint64_t first_row;       /* how many come before these */
    size_t row_count;
    uint64_t max_record;
    bool are_raw;           /* then no handle may be of a text */
    bool keeps_bad_strings; /* so such a row is not JSON, and can be set aside */
} fm_parquet_rows;

/* After a failure, `out` has the whole rows before the one that failed. */
bool fm_parquet_add_rows(const fm_parquet_rows *rows, fm_buffer *out, fm_error *error);

#endif
