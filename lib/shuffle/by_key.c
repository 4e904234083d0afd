#include "shuffle/run.h"

#include "store/sort/gather.h"

#include <math.h>

enum {
    FEWEST_GATHERED = 4 << 20,
};

typedef struct {
    fm_sorter sorter;
    fm_random keys;
    uint64_t bytes;
} key_order;

/*
 * Efraimidis and Spirakis: ordering by an exponential variate over the weight is drawing one by one
 * without replacement, each time in proportion to the weights left. Positive doubles sort as their
 * bits do.
 */
uint64_t fm_weighted_key(uint64_t key, double weight)
{
    if (weight == 0) {
        return FM_WEIGHTLESS | key >> 1;
    }
    const double arrival = -fm_exact_log(1 - fm_bits_fraction(key)) / weight;
    memcpy(&key, &arrival, sizeof key);
    return key;
}

/*
 * A key above this will not be in --fraction, however many records follow, so a small sample needs
 * little room. By Hoeffding's inequality, the odds that the margin is too small are under e^-128.
 */
static uint64_t highest_useful_key(const fm_shuffle_run *run)
{
    const fm_shuffle_job *job = run->job;
    if (!job->has_fraction) {
        return UINT64_MAX;
    }
    const double seen = (double)run->step.records;
    const double share = (double)job->fraction / (double)FM_THRESHOLD_ONE +
                         ((double)job->share.skip + 1) / seen + 8 / sqrt(seen);
    return share < 1 ? (uint64_t)(share * 0x1p64) : UINT64_MAX;
}

static bool open_order(fm_shuffle_run *run, fm_error *error)
{
    key_order *self = run->state;
    const fm_sorter_options options = {run->memory, run->step.scratch_folder,
                                       fm_share_end(&run->job->share)};
    self->keys = run->job->random;
    return fm_sorter_open(&self->sorter, &options, error);
}

static bool take_weighted(key_order *self, fm_record_batch *batch, fm_error *error)
{
    for (; batch->record < batch->end; batch->record++) {
        const uint64_t key =
            fm_weighted_key(fm_random_next(&self->keys), fm_shuffle_take_weight(batch));
        self->bytes += batch->record->bytes.size;
        if (!fm_sorter_add(&self->sorter, key, batch->record->bytes, batch->lasts, error)) {
            return false;
        }
    }
    return true;
}

/* The loop keeps all that it needs in registers. */
static bool take(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error)
{
    key_order *self = run->state;
    if (run->job->weight_field != NULL) {
        return take_weighted(self, batch, error);
    }
    const uint64_t highest = highest_useful_key(run);
    const fm_record *const end = batch->end;
    const fm_record *record = batch->record;
    const bool lasts = batch->lasts;
    fm_random keys = self->keys;
    uint64_t bytes = self->bytes;
    for (batch->record = end; record < end; record++) {
        const uint64_t key = fm_random_next(&keys);
        bytes += record->bytes.size;
        if (key <= highest && !fm_sorter_add(&self->sorter, key, record->bytes, lasts, error)) {
            return false;
        }
    }
    self->keys = keys;
    self->bytes = bytes;
    return true;
}

static bool write_gathered(void *context, fm_span bytes, fm_error *error)
{
    fm_dealer *dealer = context;
    fm_report_progress(dealer->step->reporter, "writing", dealer->bytes, dealer->expected_bytes);
    dealer->bytes += bytes.size;
    return fm_put_joined(dealer->step->out, bytes, 0, error);
}

/* Threads join records into blocks, which serves only if all are written, with nothing between. */
static bool can_gather(const fm_shuffle_run *run, const fm_sorter *sorter)
{
    const fm_dealer *dealer = &run->dealer;
    return dealer->expected_bytes >= FEWEST_GATHERED && dealer->share.world_size == 1 &&
           fm_outlet_takes_joined(run->step.out) && run->job->weight_field == NULL &&
           fm_sorter_can_gather(sorter);
}

static bool gather_all(fm_shuffle_run *run, fm_sorter *sorter, fm_error *error)
{
    const uint64_t count = fm_sorter_count(sorter);
    const fm_gather_options options = {run->dealer.expected_bytes, write_gathered, &run->dealer};
    return fm_sorter_gather(sorter, &options, error) &&
           fm_put_joined(run->step.out, fm_span_of(""), count, error);
}

bool fm_shuffle_offer_sorted(fm_shuffle_run *run, fm_sorter *sorter, uint64_t bytes,
                             fm_error *error)
{
    fm_dealer *dealer = &run->dealer;
    fm_sorted item = {0};
    fm_next next = FM_NEXT_END;
    dealer->offers_last = fm_sorter_holds_all(sorter);
    if (dealer->share.skip == 0 && dealer->share.count == UINT64_MAX) {
        dealer->expected_bytes = bytes / dealer->share.world_size;
    }
    if (can_gather(run, sorter)) {
        return gather_all(run, sorter, error);
    }
    while (fm_dealer_wants_more(dealer) &&
           (next = fm_sorter_next(sorter, &item, error)) == FM_NEXT_ITEM) {
        if (!fm_dealer_offer(dealer, item.bytes, error)) {
            return false;
        }
    }
    run->reaches_weightless = run->job->weight_field != NULL && item.key >= FM_WEIGHTLESS;
    return next != FM_NEXT_FAILED;
}

static bool offer(fm_shuffle_run *run, fm_error *error)
{
    key_order *self = run->state;
    fm_shuffle_settle_fraction(run, run->step.records);
    return fm_shuffle_offer_sorted(run, &self->sorter, self->bytes, error);
}

static void close_order(void *state)
{
    fm_sorter_close(&((key_order *)state)->sorter);
}

const fm_order fm_order_by_key = {sizeof(key_order), open_order, take, offer, close_order};
