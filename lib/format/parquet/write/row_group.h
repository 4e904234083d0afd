/*
 * The row group that is being filled. Its columns wait in memory, since a file has them one after
 * another. Writing it chooses each column's encoding and makes the pages on the pool.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_ROW_GROUP_H
#define FM_FORMAT_PARQUET_WRITE_ROW_GROUP_H

#include "format/parquet/write/metadata.h"
#include "format/parquet/write/page_maker.h"
#include "format/parquet/write/shredder.h"
#include "io/sink.h"

/* Set the first five fields, and leave the rest zero. It must not move. */
typedef struct {
    fm_parquet_metadata metadata;
    fm_sink *sink;
    int level;
    uint64_t most_bytes;
    bool checks_claims; /* nothing else has seen that the values are their classes or categories */

    struct fm_group_column *columns;
    fm_written_chunk *chunks;
    fm_shreds **held;
    size_t held_count;
    size_t held_capacity;
    uint64_t row_count;
    uint64_t value_bytes;
    uint64_t memory;
    fm_task_ring makers;
} fm_row_group;

/* Adds rows, and writes the group whenever it is full. Their strips are used up. */
bool fm_row_group_add(fm_row_group *group, fm_shreds *shreds, fm_error *error);

/* Writes the rows that it has, if any. It is then empty. */
bool fm_row_group_write(fm_row_group *group, fm_error *error);

void fm_row_group_free(fm_row_group *group);

#endif
