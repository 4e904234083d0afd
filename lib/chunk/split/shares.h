/*
 * The splits of --split, or the folds of --folds, and the share of the records that each should
 * get. Weights are exact decimals, so 0.8,0.1,0.1 and 80,10,10 give the same result.
 */
#ifndef FM_CHUNK_SPLIT_SHARES_H
#define FM_CHUNK_SPLIT_SHARES_H

#include "chunk/chunk.h"

typedef struct {
    size_t count;
    fm_span names[FM_MOST_SPLITS]; /* borrowed; empty for folds */
    uint64_t weights[FM_MOST_SPLITS];
    uint64_t total; /* of the weights, which have no common factor */
} fm_shares;

/* NAME=WEIGHT,... */
bool fm_shares_parse(fm_shares *shares, const char *text, fm_error *error);

void fm_shares_set_equal(fm_shares *shares, size_t count);

/* Whole sizes that add up to `records`, by largest remainder, the earlier split winning a tie. */
void fm_shares_apportion(const fm_shares *shares, uint64_t records, uint64_t *sizes);

/* The split that evenly spread bits fall in. */
size_t fm_shares_pick(const fm_shares *shares, uint64_t bits);

/*
 * Refuses a split that has a weight and is empty, unless the job allows that, and warns of each
 * that is far from its weight. `advice` says what may be the cause.
 */
bool fm_shares_review(const fm_shares *shares, const uint64_t *sizes, const char *advice,
                      const fm_chunk_job *job, fm_error *error);

typedef struct {
    char text[sizeof(fm_shown) + 32];
} fm_split_name;

/* For messages: "the split 'val'". */
fm_split_name fm_shares_name(const fm_shares *shares, size_t split);

#endif
