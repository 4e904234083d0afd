/*
 * A record with all that chunk has measured of it, so that it can be put aside and need not be
 * decoded again.
 */
#ifndef FM_CHUNK_SIZED_RECORD_H
#define FM_CHUNK_SIZED_RECORD_H

#include "chunk/chunk.h"

#include <stddef.h>

typedef struct {
    uint32_t length;                   /* of the bytes */
    uint32_t key;                      /* the number of its --by value */
    uint64_t size;                     /* what it adds to its group's bytes */
    uint64_t amounts[FM_MOST_BUDGETS]; /* for each token budget, in millionths */
} fm_measures;

typedef struct {
    fm_measures measures;
    fm_span bytes;
} fm_sized_record;

/* A record is put aside as this much of its measures, and then its bytes. */
static inline size_t fm_measures_size(size_t budget_count)
{
    return offsetof(fm_measures, amounts) + budget_count * sizeof(uint64_t);
}

/* The record that `stored` starts with. */
static inline fm_sized_record fm_sized_record_of(fm_span stored, size_t budget_count)
{
    const size_t size = fm_measures_size(budget_count);
    fm_sized_record sized = {0};
    memcpy(&sized.measures, stored.data, size);
    sized.bytes = (fm_span){stored.data + size, sized.measures.length};
    return sized;
}

#endif
