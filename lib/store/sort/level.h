/*
 * One spill of a sorter: buckets by the keys' top bits, each a run of items in the order they came.
 * This header is for the sorter alone.
 */
#ifndef FM_STORE_SORT_LEVEL_H
#define FM_STORE_SORT_LEVEL_H

#include "store/sort/sorter.h"
#include "store/sort/spill.h"

/* The item's bytes follow it. */
typedef struct __attribute__((packed)) {
    uint64_t key;
    uint32_t size;
} fm_spilled_item;

typedef struct {
    uint64_t count;
    uint64_t low;
    uint64_t high;
} fm_bucket_keys;

typedef struct fm_sorter_level {
    struct fm_sorter_level *parent;
    fm_spill spill;
    fm_key_range range;
    uint64_t count;
    size_t next_bucket;
    uint64_t streaming; /* items left of a bucket whose keys are all equal */
    fm_bucket_keys buckets[];
} fm_sorter_level;

/* What it takes to sort a bucket. At worst an entry is held in its bin, and twice while sorted. */
static inline uint64_t fm_bucket_memory(const fm_sorter_level *level, size_t bucket)
{
    return fm_spill_size(&level->spill, bucket) +
           3 * level->buckets[bucket].count * sizeof(fm_sort_index_entry);
}

/* Once, after the last item has been added. */
bool fm_sorter_start_reading(fm_sorter *sorter, fm_error *error);

/* Reads a bucket of a sealed level into `bytes`, and starts the index with it. Any thread may. */
bool fm_load_bucket(const fm_sorter_level *level, size_t bucket, fm_buffer *bytes,
                    fm_sort_index *index, fm_error *error);

#endif
