/*
 * The shuffle command. Every order here is part of the file formats (see feedmill-formats(5)): it
 * depends on the seed and the records' positions and weights, and on nothing else.
 */
#ifndef FM_SHUFFLE_SHUFFLE_H
#define FM_SHUFFLE_SHUFFLE_H

#include "flow/step.h"
#include "random/random.h"
#include "shuffle/sources.h"

/* Which part of the order is written. */
typedef struct {
    uint64_t skip;
    uint64_t count; /* UINT64_MAX for all */
    uint64_t rank;
    uint64_t world_size; /* 1 or more */
    bool drop_last;
    bool pad_last;
} fm_share;

/* How many records of the order the share reaches, or 0 if it has no end. */
static inline uint64_t fm_share_end(const fm_share *share)
{
    return share->count < UINT64_MAX - share->skip ? share->skip + share->count : 0;
}

enum {
    FM_THRESHOLD_PLACES = 18,
};

#define FM_THRESHOLD_ONE UINT64_C(1000000000000000000)

typedef struct {
    fm_random random;
    fm_share share;
    const char *weight_field; /* or NULL */
    const char *per_field;    /* or NULL; with one, the share's count is of each value */
    fm_mix *mix;              /* or NULL; its paths are the input's, and the run fills it in */
    bool repeat;
    bool has_fraction;
    uint64_t fraction;  /* of the records, as the share's count; in units of 1 / FM_THRESHOLD_ONE */
    uint64_t pool_size; /* 0 for no pool */
    uint64_t refill_threshold; /* in units of 1 / FM_THRESHOLD_ONE */
} fm_shuffle_job;

/* It borrows the job. NULL if memory ran out. */
fm_chain_step *fm_shuffle_step(const fm_shuffle_job *job);

#endif
