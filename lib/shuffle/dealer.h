/*
 * The last step of every kind of shuffle. It is offered the records in their final order and puts
 * those that --skip, -n and --rank leave. Set the first two members and leave the rest zero.
 */
#ifndef FM_SHUFFLE_DEALER_H
#define FM_SHUFFLE_DEALER_H

#include "shuffle/shuffle.h"

typedef struct {
    fm_share share; /* `skip` and `count` are counted down */
    const fm_chain_step *step;

    bool shows_progress;
    uint64_t expected_bytes; /* for progress; 0 if unknown */
    bool offers_last;        /* what is offered stays in place until the step is closed */
    uint64_t written;
    uint64_t bytes;
    uint64_t turn;   /* the rank that gets the next record */
    fm_buffer held;  /* for --drop-last: ours, until its round is complete */
    fm_buffer first; /* for --pad-last: the records up to our first */
    size_t *first_ends;
    size_t first_count;
    size_t first_capacity;
} fm_dealer;

enum {
    FM_DEALER_REPORT_EVERY = 256, /* records */
};

static inline bool fm_dealer_wants_more(const fm_dealer *dealer)
{
    return dealer->share.count > 0;
}

static inline bool fm_dealer_write(fm_dealer *dealer, fm_span record, bool lasts, fm_error *error)
{
    if (dealer->written++ % FM_DEALER_REPORT_EVERY == 0 && dealer->shows_progress) {
        fm_report_progress(dealer->step->reporter, "writing", dealer->bytes,
                           dealer->expected_bytes);
    }
    dealer->bytes += record.size;
    return fm_put_record(dealer->step->out, record, lasts, error);
}

bool fm_dealer_deal(fm_dealer *dealer, fm_span record, fm_error *error);

/* Only while it wants more. */
static inline bool fm_dealer_offer(fm_dealer *dealer, fm_span record, fm_error *error)
{
    if (dealer->share.skip > 0) {
        dealer->share.skip--;
        return true;
    }
    dealer->share.count--;
    return dealer->share.world_size == 1
               ? fm_dealer_write(dealer, record, dealer->offers_last, error)
               : fm_dealer_deal(dealer, record, error);
}

/* Pads the last round if asked. */
bool fm_dealer_finish(fm_dealer *dealer, fm_error *error);

void fm_dealer_free(fm_dealer *dealer);

#endif
