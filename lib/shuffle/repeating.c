#include "shuffle/run.h"

#include "io/spool.h"

#include <math.h>

/*
 * Weights are searched as running totals and not through an alias table, because those can be built
 * and searched on disk, and so give the same draws at any memory limit.
 */
typedef struct {
    uint64_t offset;
    uint64_t size;
    double weight_so_far; /* with this record's */
} index_entry;

typedef struct {
    fm_spool records;
    fm_spool index;
    uint64_t count;
    double total_weight;
} record_store;

static bool open_order(fm_shuffle_run *run, fm_error *error)
{
    (void)error;
    const char *folder = run->step.scratch_folder;
    *(record_store *)run->state =
        (record_store){.records = {.memory = run->memory / 3 * 2, .scratch.folder = folder},
                       .index = {.memory = run->memory / 3, .scratch.folder = folder}};
    return true;
}

static bool take(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error)
{
    record_store *store = run->state;
    for (; batch->record < batch->end; batch->record++) {
        const fm_span bytes = batch->record->bytes;
        const double weight = run->job->weight_field != NULL ? fm_shuffle_take_weight(batch) : 1;
        if (weight == 0) {
            continue;
        }
        store->count++;
        store->total_weight += weight;
        const index_entry entry = {fm_spool_size(&store->records), bytes.size, store->total_weight};
        if (!isfinite(store->total_weight)) {
            return fm_fail(error, "the weights add up to more than 1e308; scale them down");
        }
        if (!fm_spool_add(&store->index, &entry, sizeof entry, error) ||
            !fm_spool_add(&store->records, bytes.data, bytes.size, error)) {
            return false;
        }
    }
    return true;
}

static bool read_entry(record_store *store, uint64_t position, index_entry *entry, fm_error *error)
{
    const char *bytes = fm_spool_at(&store->index, position * sizeof *entry, sizeof *entry, error);
    if (bytes != NULL) {
        memcpy(entry, bytes, sizeof *entry);
    }
    return bytes != NULL;
}

/* The first record whose running total is above the target, or else the last. */
static bool find_by_weight(record_store *store, double target, uint64_t *position, fm_error *error)
{
    uint64_t high = store->count - 1;
    for (*position = 0; *position < high;) {
        const uint64_t middle = *position + (high - *position) / 2;
        index_entry entry;
        if (!read_entry(store, middle, &entry, error)) {
            return false;
        }
        if (entry.weight_so_far > target) {
            high = middle;
        } else {
            *position = middle + 1;
        }
    }
    return true;
}

static bool draw_all(fm_shuffle_run *run, fm_error *error)
{
    record_store *store = run->state;
    if (store->count == 0) {
        return fm_fail(error, "there is nothing to draw from: %s",
                       run->step.records > 0 ? "every weight is 0" : "the input has no records");
    }
    fm_dealer *dealer = &run->dealer;
    uint64_t draw = dealer->share.skip;
    dealer->share.skip = 0;
    fm_shuffle_settle_fraction(run, run->step.records);
    while (fm_dealer_wants_more(dealer)) {
        const uint64_t bits = fm_random_at(run->job->random, draw++);
        uint64_t position = fm_bits_below(bits, store->count);
        index_entry entry;
        if ((run->job->weight_field != NULL &&
             !find_by_weight(store, fm_bits_fraction(bits) * store->total_weight, &position,
                             error)) ||
            !read_entry(store, position, &entry, error)) {
            return false;
        }
        const char *bytes = fm_spool_at(&store->records, entry.offset, entry.size, error);
        if (bytes == NULL || !fm_dealer_offer(dealer, (fm_span){bytes, entry.size}, error)) {
            return false;
        }
    }
    return true;
}

static void close_order(void *state)
{
    record_store *store = state;
    fm_spool_free(&store->records);
    fm_spool_free(&store->index);
}

const fm_order fm_order_of_draws = {sizeof(record_store), open_order, take, draw_all, close_order};
