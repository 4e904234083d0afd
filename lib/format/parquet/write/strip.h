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
    FM_SPELLING_STEP = 8,
    FM_SPELLING_ROOM = FM_LONGEST_LEVEL_RUN + FM_SPELLING_STEP,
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

/* Takes the first rows off a strip that has more. */
fm_parquet_strip fm_strip_split(fm_parquet_strip *rest, const fm_parquet_node *column, size_t rows);

/* Writes one kind of its levels out, and gives their end. It may spoil FM_SPELLING_ROOM more. */
uint32_t *fm_strip_spell_levels(const fm_parquet_strip *strip, bool of_repetition, uint32_t *to);

#endif
