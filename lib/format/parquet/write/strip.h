/*
 * Whole rows of one column, as they wait for their row group. The values are in the plain encoding.
 * The levels are in runs, since a column's are mostly alike.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_STRIP_H
#define FM_FORMAT_PARQUET_WRITE_STRIP_H

#include "format/parquet/schema.h"

/* From the top: a repetition level, a definition level and how often they come. */
typedef uint32_t fm_level_run;

enum {
    FM_RUN_LEVEL_BITS = 12, /* a schema has at most two levels for each of FM_JSON_MAX_DEPTH */
    FM_RUN_COUNT_BITS = 8,
    FM_LONGEST_LEVEL_RUN = (1 << FM_RUN_COUNT_BITS) - 1,
};

typedef struct {
    const fm_level_run *runs;
    size_t skipped; /* levels of the first run that belong to the strip before */
    size_t level_count;
    fm_span values;
    size_t value_count;
} fm_parquet_strip;

/* A strip that is being made. A zeroed one is empty. */
typedef struct {
    fm_buffer runs;
    fm_level_run last; /* not yet among `runs`; its count may be 0 */
    size_t level_count;
    fm_buffer values;
    size_t value_count;
} fm_strip_maker;

static inline void fm_strip_end_run(fm_strip_maker *maker)
{
    if ((maker->last & FM_LONGEST_LEVEL_RUN) > 0) {
        fm_buffer_add(&maker->runs, &maker->last, sizeof maker->last);
        maker->level_count += maker->last & FM_LONGEST_LEVEL_RUN;
    }
    maker->last = 0;
}

/* `count` is at most FM_LONGEST_LEVEL_RUN. */
static inline void fm_strip_add_levels(fm_strip_maker *maker, fm_parquet_levels levels,
                                       uint32_t count)
{
    const fm_level_run empty =
        ((fm_level_run)levels.repetition << FM_RUN_LEVEL_BITS | levels.definition)
        << FM_RUN_COUNT_BITS;
    if (maker->last - empty > FM_LONGEST_LEVEL_RUN - count) {
        fm_strip_end_run(maker);
        maker->last = empty;
    }
    maker->last += count;
}

/* All the columns that a row is being added to, and what that row weighs so far. */
typedef struct {
    fm_strip_maker *columns;
    uint64_t value_bytes;
    uint64_t level_count;
} fm_row_strips;

/* A null, or an empty list or map, gives a level to every column under it. */
static inline void fm_strips_add_nothing(fm_row_strips *strips, const fm_parquet_node *node,
                                         fm_parquet_level repetition, bool is_null)
{
    const fm_parquet_levels levels = {repetition, (fm_parquet_level)(node->defined - is_null)};
    for (size_t i = 0; i < node->column_count; i++) {
        fm_strip_add_levels(&strips->columns[node->first_column + i], levels, 1);
    }
    strips->level_count += node->column_count;
}

/* Many nulls in a row. They weigh as much as the runs that they take. */
void fm_strips_add_nulls(fm_row_strips *strips, const fm_parquet_node *node,
                         fm_parquet_level repetition, uint64_t count);

/*
 * After a column has been given the bytes of some values: from 1 to FM_LONGEST_LEVEL_RUN of them,
 * which are in one list if there are several.
 */
static inline __attribute__((always_inline)) void
fm_strips_count_values(fm_row_strips *strips, const fm_parquet_node *node,
                       fm_parquet_level repetition, uint32_t count, size_t size)
{
    fm_strip_maker *column = &strips->columns[node->first_column];
    fm_strip_add_levels(column, (fm_parquet_levels){repetition, node->defined}, 1);
    if (count > 1) {
        fm_strip_add_levels(column, (fm_parquet_levels){node->depth, node->defined}, count - 1);
    }
    column->value_count += count;
    strips->level_count += count;
    strips->value_bytes += size;
}

/* Takes the first rows off a strip that has more. */
fm_parquet_strip fm_strip_split(fm_parquet_strip *rest, const fm_parquet_node *column, size_t rows);

/*
 * Appends one kind of the strips' levels as runs.h has them, in time that goes by their runs.
 * `room` can hold them all, and FM_RUN_GROUP more.
 */
void fm_strips_encode_levels(fm_buffer *out, const fm_parquet_strip *strips, size_t strip_count,
                             bool of_repetition, unsigned width, uint32_t *room);

#endif
