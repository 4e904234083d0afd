/*
 * How many groups of each kind go to each split.
 *
 * Groups with the same number of records in every stratum are of one kind, and can stand in for
 * each other; without --group, a record is a group. There are few kinds however large the data is,
 * so this works in memory. It starts from a random allocation in proportion to the weights, and
 * changes that only to lower the squared error of the splits' sizes, in all and in each stratum.
 * Every step is fixed by the seed and is part of the file formats; see feedmill-formats(5).
 */
#ifndef FM_CHUNK_SPLIT_BALANCE_H
#define FM_CHUNK_SPLIT_BALANCE_H

#include "chunk/split/shares.h"

typedef struct {
    uint64_t stratum;
    uint64_t records;
} fm_split_part;

typedef struct {
    const fm_split_part *portions;
    size_t portion_count;
    uint64_t size;  /* of one group */
    uint64_t count; /* of groups */
} fm_kind;

typedef struct {
    const fm_shares *shares;
    const fm_kind *kinds;
    size_t kind_count;
    size_t stratum_count;
    bool is_relative; /* each error is divided by the size wanted before it is squared */
} fm_balance_problem;

/* `taken` has a row for each kind, of which there must be one or more, with a column for each
 * split. */
bool fm_balance(const fm_balance_problem *problem, fm_random *random, uint64_t *taken,
                fm_error *error);

#endif
