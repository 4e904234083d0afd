#include "format/parquet/write/strip.h"

static inline uint32_t level_of(fm_level_run run, bool of_repetition)
{
    return run >> (FM_RUN_COUNT_BITS + (of_repetition ? FM_RUN_LEVEL_BITS : 0)) &
           ((1U << FM_RUN_LEVEL_BITS) - 1);
}

fm_parquet_strip fm_strip_split(fm_parquet_strip *rest, const fm_parquet_node *column, size_t rows)
{
    fm_parquet_strip front = {.runs = rest->runs, .skipped = rest->skipped};
    const char *at = rest->values.data;
    for (size_t started = 0;; front.level_count++) {
        started += level_of(*rest->runs, true) == 0;
        if (started > rows) {
            break;
        }
        if (level_of(*rest->runs, false) == column->defined) {
            const fm_span value = fm_parquet_value_at(&column->type, at);
            at = value.data + value.size;
            front.value_count++;
        }
        if (++rest->skipped == (*rest->runs & FM_LONGEST_LEVEL_RUN)) {
            rest->runs++;
            rest->skipped = 0;
        }
    }
    front.values = fm_span_between(rest->values.data, at);
    rest->level_count -= front.level_count;
    rest->values = fm_span_after(rest->values, front.values.size);
    rest->value_count -= front.value_count;
    return front;
}

uint32_t *fm_strip_spell_levels(const fm_parquet_strip *strip, bool of_repetition, uint32_t *to)
{
    uint32_t *const end = to + strip->level_count;
    size_t skipped = strip->skipped;
    for (const fm_level_run *run = strip->runs; to < end; run++, skipped = 0) {
        const uint32_t level = level_of(*run, of_repetition);
        const size_t count = (*run & FM_LONGEST_LEVEL_RUN) - skipped;
        for (size_t i = 0; i < count; i += FM_SPELLING_STEP) {
            for (size_t j = 0; j < FM_SPELLING_STEP; j++) {
                to[i + j] = level;
            }
        }
        to += FM_MIN(count, (size_t)(end - to));
    }
    return end;
}
