/*
 * Which records each source gives to a mix. This needs only the records' positions and sizes, so it
 * is settled between reading them and sorting them.
 */
#ifndef FM_SHUFFLE_CHOICE_H
#define FM_SHUFFLE_CHOICE_H

#include "io/spool.h"
#include "random/random.h"
#include "shuffle/sources.h"

/* Far from the keys of the order: if one key did both, the most thinned source would come first. */
static inline uint64_t fm_choice_key(fm_random random, uint64_t position)
{
    return fm_random_at(random, (UINT64_C(1) << 63) + position);
}

/*
 * Sets each source's `rounds` and `bound` from its `records` and `size`. If the mix has a field,
 * `sizes` holds a uint64_t for each record.
 */
bool fm_mix_choose(fm_mix *mix, fm_random random, fm_spool *sizes, fm_error *error);

#endif
