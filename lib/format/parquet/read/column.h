/*
 * One column, cut into runs of whole rows. Pages end wherever their writer chose, so levels and
 * values wait in a queue until every column has the same rows. Only the main thread uses a column.
 */
#ifndef FM_FORMAT_PARQUET_READ_COLUMN_H
#define FM_FORMAT_PARQUET_READ_COLUMN_H

#include "format/parquet/read/page_stream.h"

/* Some rows of a column. */
typedef struct {
    const fm_parquet_levels *levels;
    const fm_parquet_levels *end;
    const fm_parquet_handle *values;
    const fm_parquet_handle *values_end;
} fm_parquet_slice;

/* What slices point into. A zeroed one is ready, and any thread may free it. */
typedef struct {
    fm_parquet_page **pages;
    size_t count;
    size_t capacity;
    fm_arena arena;
} fm_parquet_holdings;

typedef struct {
    fm_parquet_page *page;
    uint64_t end; /* the column's values up to the last that was taken from this page */
} fm_parquet_queued_page;

/* Set `stream`, and leave the rest zero. */
typedef struct {
    fm_parquet_page_stream stream;

    uint64_t rows_started;
    fm_parquet_levels *levels;
    size_t level_count;
    size_t level_capacity;
    fm_parquet_handle *values;
    size_t value_count;
    size_t value_capacity;
    size_t row_count;     /* that start in the queue */
    uint64_t value_bytes; /* of the values in the queue */
    uint64_t values_taken;

    fm_parquet_queued_page *pages; /* the last is being read */
    size_t page_count;
    size_t page_capacity;
    size_t levels_left; /* in that page */
    bool between_groups;
    bool is_near_fault; /* so levels are queued one by one, to find just where */
    char problem[200];  /* what follows the queue, or empty */
} fm_parquet_column;

/*
 * Queues `*rows` rows, which must be there, or lowers that number to what weighs about `budget`
 * bytes, but not below 1. A row that weighs more than `limit` is an error. A fault fails only
 * once all rows before it have been taken, so that neither depends on the sizes of batches.
 */
bool fm_parquet_column_fill(fm_parquet_column *column, size_t *rows, uint64_t budget,
                            uint64_t limit, fm_error *error);

/* Of all that is queued. */
uint64_t fm_parquet_column_weight(const fm_parquet_column *column);

/* Takes rows that were queued, and adds their weight to `weight`. */
bool fm_parquet_column_take(fm_parquet_column *column, size_t rows, fm_parquet_slice *slice,
                            fm_parquet_holdings *holdings, uint64_t *weight, fm_error *error);

void fm_parquet_column_close(fm_parquet_column *column);
void fm_parquet_holdings_free(fm_parquet_holdings *holdings);

/* Puts the row, from 1, and the column before an error's text. Always false. */
bool fm_parquet_blame(fm_error *error, uint64_t row, const fm_parquet_node *column);

#define FM_PARQUET_LONG_ROW \
    "the row is over the limit; raise --max-record, unless the file is damaged"

#endif
