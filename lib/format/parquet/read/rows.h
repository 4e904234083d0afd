/*
 * Some rows, and putting them together from their columns, as JSON Lines or as raw rows. They may
 * go to any thread, and may outlive the reader and the file.
 */
#ifndef FM_FORMAT_PARQUET_READ_ROWS_H
#define FM_FORMAT_PARQUET_READ_ROWS_H

#include "format/parquet/read/column.h"

/* What all the rows of a file share. */
typedef struct {
    atomic_size_t holders;
    fm_parquet_schema schema; /* of the columns that are read */
    uint64_t max_record;
    bool is_raw;            /* see raw_row.h; then no handle may be of a text */
    bool keeps_bad_strings; /* one that is not UTF-8 spoils its row's JSON, and is no error */
} fm_row_form;

typedef struct {
    fm_row_form *form;  /* held */
    uint64_t first_row; /* how many come before these */
    size_t count;
    size_t size; /* about that of their text */
    bool failed;
    fm_error error;
    fm_parquet_holdings holdings;
    fm_parquet_slice slices[]; /* one for each column */
} fm_parquet_rows;

/* Appends them, once. If one fails, `out` has those before it, and the rows keep the error. */
void fm_parquet_add_rows(fm_parquet_rows *rows, fm_buffer *out);

/* Each is harmless on NULL. The first takes an fm_parquet_rows. */
void fm_parquet_rows_free(void *item);
void fm_row_form_release(fm_row_form *form);

#endif
