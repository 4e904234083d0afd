#include "chunk/split/in_order.h"

#include <inttypes.h>

/* The first record of a run of one value. */
typedef struct {
    uint64_t position;
    const char *source;
    uint64_t line;
} sighting;

bool fm_in_order_open(fm_in_order *order, const fm_chunk_job *job, const fm_shares *shares,
                      uint64_t memory, fm_error *error)
{
    *order = (fm_in_order){.job = job,
                           .shares = shares,
                           .run_starts = {memory / 2, .scratch.folder = job->scratch_folder},
                           .period_count = shares->count + (job->folds != 0)};
    return fm_sorter_open(&order->by_value,
                          &(fm_sorter_options){memory / 2, job->scratch_folder, 0}, error);
}

/* Where fields link, a run goes on for as long as any of them keeps its value. */
bool fm_in_order_note(fm_in_order *order, fm_span groups, const fm_record_batch *batch,
                      fm_error *error)
{
    const uint64_t position = order->count++;
    if (groups.size == 0 || fm_span_equal(groups, fm_buffer_span(&order->previous))) {
        return true;
    }
    const sighting here = {position, batch->source, fm_batch_line(batch)};
    bool starts_run = true;
    for (size_t at = 0; at < groups.size; at += sizeof(uint64_t)) {
        uint64_t value = 0;
        memcpy(&value, groups.data + at, sizeof value);
        if (position > 0 && memcmp(&value, order->previous.data + at, sizeof value) == 0) {
            starts_run = false;
        } else if (!fm_sorter_add(&order->by_value, value,
                                  (fm_span){(const char *)&here, sizeof here}, false, error)) {
            return false;
        }
    }
    fm_buffer_set(&order->previous, groups);
    return fm_buffer_check(&order->previous, error) &&
           (!starts_run || fm_spool_add(&order->run_starts, &position, sizeof position, error));
}

static uint64_t start_of(const fm_in_order *order, size_t period)
{
    return period == 0 ? 0 : order->ends[period - 1];
}

/* The sizes of folds are those of scikit-learn's TimeSeriesSplit. */
static bool cut(fm_in_order *order, fm_error *error)
{
    const uint64_t folds = order->job->folds;
    if (folds == 0) {
        fm_shares_apportion(order->shares, order->count, order->ends);
        for (size_t i = 1; i < order->period_count; i++) {
            order->ends[i] += order->ends[i - 1];
        }
        return true;
    }
    for (size_t i = 0; i <= folds; i++) {
        order->ends[i] = order->count - (folds - i) * (order->count / (folds + 1));
    }
    return order->count > folds ||
           fm_fail(error,
                   "%" PRIu64 " folds in order need more records than that, and there are %" PRIu64
                   "; lower --folds",
                   folds, order->count);
}

/* Of two ends of runs that are equally near, the earlier wins. */
static bool move_cuts(fm_in_order *order, fm_error *error)
{
    uint64_t before = 0;
    uint64_t after = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < order->period_count; i++) {
        const uint64_t wanted = order->ends[i];
        while (ok && after < wanted) {
            before = after;
            after = order->count;
            ok = order->run_starts.next == fm_spool_size(&order->run_starts) ||
                 fm_spool_take(&order->run_starts, &after, sizeof after, error);
        }
        order->ends[i] = wanted - before <= after - wanted ? before : after;
    }
    fm_spool_free(&order->run_starts);
    return ok;
}

/* Whether the record is among the last before the end of this period, which --gap leaves out. */
static bool is_in_gap(const fm_in_order *order, uint64_t position, size_t period)
{
    const uint64_t end = order->ends[period];
    return end < order->count && end - position <= order->job->gap;
}

static bool check_gap(const fm_in_order *order, fm_error *error)
{
    const bool has_folds = order->job->folds != 0;
    for (size_t i = 0; i < (has_folds ? 1 : order->period_count); i++) {
        const uint64_t size = order->ends[i] - start_of(order, i);
        if (size > 0 && is_in_gap(order, start_of(order, i), i)) {
            return fm_fail(
                error, "--gap %" PRIu64 " leaves nothing of %s, which has %" PRIu64 " %s; lower it",
                order->job->gap,
                has_folds ? "the train split of fold 0" : fm_shares_name(order->shares, i).text,
                size, size == 1 ? "record" : "records");
        }
    }
    return true;
}

static size_t period_of(const fm_in_order *order, uint64_t position)
{
    size_t low = 0;
    for (size_t high = order->period_count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (order->ends[middle] > position) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* A run lies within one period, so its first record tells where all that is kept of it goes. */
static bool check_values(fm_in_order *order, fm_error *error)
{
    const bool has_folds = order->job->folds != 0;
    sighting first = {0};
    sighting clash[2] = {{0}, {.position = UINT64_MAX}};
    uint64_t value = 0;
    fm_sorted item;
    fm_next next = FM_NEXT_END;
    while ((next = fm_sorter_next(&order->by_value, &item, error)) == FM_NEXT_ITEM) {
        sighting seen;
        memcpy(&seen, item.bytes.data, sizeof seen);
        const size_t period = period_of(order, seen.position);
        if (!has_folds && is_in_gap(order, seen.position, period)) {
            continue;
        }
        if (first.source == NULL || item.key != value) {
            first = seen;
            value = item.key;
        } else if (first.position < start_of(order, period) && seen.position < clash[1].position &&
                   !(has_folds && is_in_gap(order, first.position, period - 1))) {
            clash[0] = first;
            clash[1] = seen;
        }
    }
    fm_sorter_close(&order->by_value);
    return next == FM_NEXT_END &&
           (clash[1].source == NULL ||
            fm_fail_at(error, clash[1].source, clash[1].line,
                       "this record's --group value is also at %s:%" PRIu64
                       ", on the other side of a cut, so it would be in two splits; put each "
                       "value's records together, or leave out --in-order",
                       clash[0].source, clash[0].line));
}

static bool review(const fm_in_order *order, fm_error *error)
{
    const size_t skipped = order->period_count - order->shares->count;
    const char *advice = "the runs of --group are too few or too long";
    uint64_t sizes[FM_MOST_SPLITS];
    for (size_t i = skipped; i < order->period_count; i++) {
        sizes[i - skipped] = order->ends[i] - start_of(order, i);
    }
    if (skipped > 0 && order->ends[0] == 0 && !order->job->allow_empty) {
        return fm_fail(error,
                       "the train split of fold 0 would be empty; %s; --allow-empty accepts that",
                       advice);
    }
    return fm_shares_review(order->shares, sizes, advice, order->job, error);
}

bool fm_in_order_settle(fm_in_order *order, fm_error *error)
{
    if (order->count == 0) {
        return true;
    }
    const bool has_groups = order->job->groups.count > 0;
    if (!cut(order, error) || (has_groups && !move_cuts(order, error)) ||
        !check_gap(order, error) || (has_groups && !check_values(order, error))) {
        return false;
    }
    return review(order, error);
}

fm_placing fm_in_order_next(fm_in_order *order)
{
    const uint64_t position = order->position++;
    while (position >= order->ends[order->period]) {
        order->period++;
    }
    if (order->job->folds == 0) {
        return (fm_placing){is_in_gap(order, position, order->period) ? FM_NONE : order->period, 0};
    }
    /* Fold k trains on the periods up to k. */
    while (order->trains_from < order->job->folds &&
           (order->trains_from < order->period || is_in_gap(order, position, order->trains_from))) {
        order->trains_from++;
    }
    return (fm_placing){order->period == 0 ? FM_NONE : order->period - 1, order->trains_from};
}

void fm_in_order_close(fm_in_order *order)
{
    fm_buffer_free(&order->previous);
    fm_spool_free(&order->run_starts);
    fm_sorter_close(&order->by_value);
}
