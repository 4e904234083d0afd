/*
 * The kinds of shuffle. Each takes the records and offers them to the dealer in its own order.
 */
#ifndef FM_SHUFFLE_RUN_H
#define FM_SHUFFLE_RUN_H

#include "shuffle/dealer.h"
#include "store/sort/sorter.h"

typedef struct fm_shuffle_run fm_shuffle_run;

typedef struct {
    size_t state_size; /* of run->state, which starts zeroed */
    bool (*open)(fm_shuffle_run *run, fm_error *error);
    bool (*take)(fm_shuffle_run *run, fm_record_batch *batch, fm_error *error);
    bool (*offer)(fm_shuffle_run *run, fm_error *error); /* all that is left, at the end */
    void (*close)(void *state);                          /* after a failure too */
} fm_order;

struct fm_shuffle_run {
    fm_chain_step step;
    const fm_shuffle_job *job;
    const fm_order *order;
    void *state;
    uint64_t memory; /* what mapped input leaves of the step's */
    fm_dealer dealer;
    bool reaches_weightless;
};

extern const fm_order fm_order_by_key;    /* every record once, by ascending key */
extern const fm_order fm_order_per_value; /* the first few of each value, by ascending key */
extern const fm_order fm_order_of_mix;    /* a choice from each source, by ascending key */
extern const fm_order fm_order_of_draws;  /* with replacement */
extern const fm_order fm_order_of_pool;   /* every record once, through a pool */

bool fm_shuffle_names_field(const fm_shuffle_job *job);

/* Refuses a field that is no valid path, before any file is opened. */
bool fm_shuffle_check_fields(const fm_shuffle_job *job, fm_error *error);

/*
 * The step's work. For each record it gives those of these that the job has a field for: the
 * weight as a double, the label of --per as a span, and the size in the mix as a uint64_t.
 */
fm_record_work fm_shuffle_work(fm_shuffle_run *run);

/* The weight of the current record, for a job that has a field of weights. */
static inline double fm_shuffle_take_weight(fm_record_batch *batch)
{
    double weight = 0;
    fm_result_take(&batch->results, &weight, sizeof weight);
    return weight;
}

/* Keys from here up are of weight 0. It is above the bits of every positive double. */
#define FM_WEIGHTLESS (UINT64_C(1) << 63)

uint64_t fm_weighted_key(uint64_t key, double weight);

/* Turns --fraction, if the job has it, into the dealer's count. */
void fm_shuffle_settle_fraction(fm_shuffle_run *run, uint64_t records);

/* Offers the dealer the sorter's records, which take about `bytes` if not 0. It then stays open. */
bool fm_shuffle_offer_sorted(fm_shuffle_run *run, fm_sorter *sorter, uint64_t bytes,
                             fm_error *error);

#endif
