/*
 * What the two ways of putting a row together share. Each goes down the schema, taking levels and
 * values off the slices, and must find the levels of every column in agreement.
 */
#ifndef FM_FORMAT_PARQUET_READ_ASSEMBLER_H
#define FM_FORMAT_PARQUET_READ_ASSEMBLER_H

#include "format/parquet/read/column.h"
#include "json/scan.h"

typedef struct {
    fm_parquet_slice *slices;
    fm_buffer *out;
    uint64_t most_size; /* of `out`, by the end of this row */
    bool keeps_bad_strings;
    fm_scanner scanner;
    fm_buffer scratch;
    const fm_parquet_node *culprit;
    fm_error *error;
} fm_assembler;

/* What the next levels of every column under a node must be. */
typedef struct {
    fm_parquet_level repetition;
    fm_parquet_level least_definition;
} fm_expectation;

static inline bool fm_assembler_fail(fm_assembler *state, const fm_parquet_node *node,
                                     const char *problem)
{
    state->culprit = node;
    return fm_fail(state->error, "%s", problem);
}

static inline bool fm_assembler_fail_levels(fm_assembler *state, const fm_parquet_node *node)
{
    return fm_assembler_fail(state, node,
                             "its levels do not agree with the row" FM_PARQUET_DAMAGED);
}

static inline bool fm_assembler_check_size(fm_assembler *state, const fm_parquet_node *node)
{
    return state->out->size <= state->most_size ||
           fm_assembler_fail(state, node, FM_PARQUET_LONG_ROW);
}

static inline bool fm_slice_meets(const fm_parquet_slice *slice, fm_expectation expected)
{
    return slice->levels < slice->end && slice->levels->repetition == expected.repetition &&
           slice->levels->definition >= expected.least_definition;
}

/* Whether a list or a map has another element. */
static inline bool fm_slice_repeats(const fm_parquet_slice *slice, const fm_parquet_node *node)
{
    return slice->levels < slice->end && slice->levels->repetition == node->depth;
}

/* A dictionary can be larger than the cache. There must be a value left. */
FM_PREFETCHER void fm_fetch_value_ahead(const fm_parquet_handle *values,
                                        const fm_parquet_handle *end)
{
    enum {
        AHEAD = 16,
    };
    __builtin_prefetch(fm_parquet_address(values[end - values > AHEAD ? AHEAD : 0]));
}

/* A null or an empty list has the same levels in every column under it, and no value. */
static inline bool fm_assembler_take_nothing(fm_assembler *state, const fm_parquet_node *node)
{
    fm_parquet_slice *slice = &state->slices[node->first_column];
    const fm_parquet_levels levels = *slice->levels;
    for (size_t i = 0; i < node->column_count; i++, slice++) {
        if (slice->levels == slice->end || slice->levels->repetition != levels.repetition ||
            slice->levels->definition != levels.definition) {
            return fm_assembler_fail_levels(state, node);
        }
        slice->levels++;
    }
    return true;
}

/* Before an entry of a map. */
static inline bool fm_assembler_check_key(fm_assembler *state, const fm_parquet_node *map,
                                          fm_expectation expected)
{
    const fm_parquet_slice *keys = &state->slices[map->first->first_column];
    return !fm_parquet_map_is_object(map) || !fm_slice_meets(keys, expected) ||
           keys->levels->definition >= map->first->defined ||
           fm_assembler_fail(state, map,
                             "a map has a null key, which Parquet forbids; write it again");
}

/* After a failure, `out` has something to throw away. */
bool fm_parquet_add_json_row(fm_assembler *state, const fm_parquet_node *root);
bool fm_parquet_add_raw_row(fm_assembler *state, const fm_parquet_node *root);

#endif
