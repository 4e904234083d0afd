/*
 * Taking records apart into columns of levels and plain values: the reverse of read/rows.h.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_SHREDDER_H
#define FM_FORMAT_PARQUET_WRITE_SHREDDER_H

#include "format/parquet/schema.h"
#include "format/parquet/write/line_batches.h"
#include "format/parquet/write/members.h"
#include "format/parquet/write/strip.h"

typedef struct {
    uint32_t value_bytes;
    uint32_t level_count;
} fm_parquet_weight;

/* A batch's columns, all in one allocation. Only the main thread counts its holders. */
typedef struct {
    size_t holders;
    size_t row_count;
    fm_parquet_weight *weights; /* of each row */
    fm_parquet_strip strips[];
} fm_shreds;

/* What all threads share. */
typedef struct {
    const fm_parquet_schema *schema;
    fm_members members;
    bool is_known;        /* the values are known to fit */
    bool has_empty_cells; /* "" is null where it is no value of the type */
} fm_shredding;

/* One thread's scratch. A zeroed one is ready. */
typedef struct {
    fm_strip_maker *columns;
    size_t column_count;
    struct fm_node_tally *tallies; /* for each node */
    fm_buffer name;
    fm_buffer key;
    fm_buffer weights;
} fm_shredder;

/* Marks the nodes that need a value, and fills `members`, which the caller frees. */
bool fm_shredding_prepare(fm_shredding *shredding, fm_error *error);

/* The caller holds the result, which is NULL on failure. */
fm_shreds *fm_shred(fm_shredder *shredder, const fm_shredding *shredding,
                    const fm_line_batch *batch, fm_error *error);

void fm_shredder_free(fm_shredder *shredder);

/* Of an fm_shreds, or NULL. */
void fm_shreds_release(void *shreds);

#endif
