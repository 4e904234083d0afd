/*
 * A sorter's bytes, joined in key order, with several threads each sorting and gathering a part.
 * Fetching short records from all over memory is what takes the time, and each core can fetch its
 * own.
 */
#ifndef FM_STORE_SORT_GATHER_H
#define FM_STORE_SORT_GATHER_H

#include "store/sort/sorter.h"

typedef struct {
    uint64_t bytes; /* about as many as all the items have */

    /* Called in order, on the caller's thread. */
    bool (*take)(void *context, fm_span bytes, fm_error *error);
    void *context;
} fm_gather_options;

/* Whether nothing has been taken yet, and what has been spilled has parts that fit in memory. */
bool fm_sorter_can_gather(const fm_sorter *sorter);

/* Of all its items, if none has been dropped or taken. */
uint64_t fm_sorter_count(const fm_sorter *sorter);

/* In place of fm_sorter_next. It keeps within the sorter's memory. */
bool fm_sorter_gather(fm_sorter *sorter, const fm_gather_options *options, fm_error *error);

#endif
