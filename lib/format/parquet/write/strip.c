#include "format/parquet/write/strip.h"

#include "format/parquet/runs.h"

static inline uint32_t level_of(fm_level_run run, bool of_repetition)
{
    return run >> (FM_RUN_COUNT_BITS + (of_repetition ? FM_RUN_LEVEL_BITS : 0)) &
           ((1U << FM_RUN_LEVEL_BITS) - 1);
}

void fm_strips_add_nulls(fm_row_strips *strips, const fm_parquet_node *node,
                         fm_parquet_level repetition, uint64_t count)
{
    const fm_parquet_levels levels = {repetition, (fm_parquet_level)(node->defined - 1)};
    for (uint32_t part = 0; count > 0; count -= part) {
        part = (uint32_t)FM_MIN(count, (uint64_t)FM_LONGEST_LEVEL_RUN);
        for (size_t i = 0; i < node->column_count; i++) {
            fm_strip_add_levels(&strips->columns[node->first_column + i], levels, part);
        }
        strips->level_count += node->column_count;
    }
}

fm_parquet_strip fm_strip_split(fm_parquet_strip *rest, const fm_parquet_node *column, size_t rows)
{
    fm_parquet_strip front = {.runs = rest->runs, .skipped = rest->skipped};
    for (;; rest->runs++, rest->skipped = 0) {
        const size_t left = (*rest->runs & FM_LONGEST_LEVEL_RUN) - rest->skipped;
        const bool starts_rows = level_of(*rest->runs, true) == 0;
        const size_t taken = starts_rows ? FM_MIN(left, rows) : left;
        rows -= starts_rows ? taken : 0;
        front.level_count += taken;
        front.value_count += level_of(*rest->runs, false) == column->defined ? taken : 0;
        if (taken < left) {
            rest->skipped += taken;
            break;
        }
    }
    const char *at = rest->values.data;
    for (size_t i = 0; i < front.value_count; i++) {
        const fm_span value = fm_parquet_value_at(&column->type, at);
        at = value.data + value.size;
    }
    front.values = fm_span_between(rest->values.data, at);
    rest->level_count -= front.level_count;
    rest->values = fm_span_after(rest->values, front.values.size);
    rest->value_count -= front.value_count;
    return front;
}

typedef struct {
    fm_buffer *out;
    unsigned width;
    size_t shortest_run;
    uint32_t *waiting; /* to be packed */
    size_t waiting_count;
} level_encoder;

/* A run can start only after a whole group of packed levels, so it gives some to fill that. */
static inline void encode_run(level_encoder *encoder, uint32_t level, size_t count)
{
    const size_t filling = (0 - encoder->waiting_count) % FM_RUN_GROUP;
    const size_t packed = count >= filling + encoder->shortest_run ? filling : count;
    uint32_t *const to = encoder->waiting + encoder->waiting_count;
    for (size_t i = 0; i < packed; i += FM_RUN_GROUP) {
        for (size_t j = 0; j < FM_RUN_GROUP; j++) {
            to[i + j] = level;
        }
    }
    encoder->waiting_count += packed;
    if (packed < count) {
        fm_runs_add_packed(encoder->out, encoder->waiting, encoder->waiting_count, encoder->width);
        fm_runs_add_repeated(encoder->out, level, count - packed, encoder->width);
        encoder->waiting_count = 0;
    }
}

void fm_strips_encode_levels(fm_buffer *out, const fm_parquet_strip *strips, size_t strip_count,
                             bool of_repetition, unsigned width, uint32_t *room)
{
    level_encoder encoder = {out, width, fm_shortest_run(width), room, 0};
    uint32_t level = 0;
    size_t alike = 0;
    for (const fm_parquet_strip *strip = strips; strip < strips + strip_count; strip++) {
        size_t left = strip->level_count;
        size_t skipped = strip->skipped;
        for (const fm_level_run *run = strip->runs; left > 0; run++, skipped = 0) {
            const size_t count = FM_MIN((*run & FM_LONGEST_LEVEL_RUN) - skipped, left);
            if (level_of(*run, of_repetition) != level) {
                encode_run(&encoder, level, alike);
                level = level_of(*run, of_repetition);
                alike = 0;
            }
            alike += count;
            left -= count;
        }
    }
    encode_run(&encoder, level, alike);
    fm_runs_add_packed(out, room, encoder.waiting_count, width);
}
