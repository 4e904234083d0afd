/*
 * Any amount of byte strings, sorted by 64-bit keys in bounded memory. Equal keys keep the order
 * they came in, so the result never depends on the memory.
 *
 *     fm_sorter_open; fm_sorter_add...; fm_sorter_next until it ends; fm_sorter_close.
 *
 * What does not fit is spilled into buckets by the keys' top bits. Each bucket is then sorted in
 * memory or, if still too big, spilled again over the range of its own keys. Any keys work, and
 * evenly spread ones are quickest. One scratch file is open for each level of that. A sorter
 * belongs to the main thread, and must not move.
 */
#ifndef FM_STORE_SORT_SORTER_H
#define FM_STORE_SORT_SORTER_H

#include "base/buffer.h"
#include "os/pool.h"
#include "store/sort/sort_index.h"

typedef struct {
    uint64_t memory; /* the longest item aside */
    const char *scratch_folder;
    uint64_t wanted; /* if not 0, items that cannot be among this many first may be dropped */
} fm_sorter_options;

typedef struct {
    uint64_t key;
    fm_span bytes; /* lasts until the next item */
} fm_sorted;

typedef struct {
    fm_sorter_options options;
    uint64_t highest_wanted; /* key */
    uint64_t trim_at;        /* items held when it is next worth dropping some */
    uint64_t index_memory;
    fm_sort_index index;
    fm_arena copies;
    fm_arena spare; /* their next slab, which `clearing` makes on the pool */
    fm_task clearing;
    struct fm_sorter_level *level; /* the deepest spill, or NULL */
    bool is_reading;
    fm_buffer loaded;
    fm_sort_index_run run;
} fm_sorter;

/* Close the sorter after a failure too. */
bool fm_sorter_open(fm_sorter *sorter, const fm_sorter_options *options, fm_error *error);

bool fm_sorter_add_slowly(fm_sorter *sorter, uint64_t key, fm_span bytes, bool lasting,
                          fm_error *error);

/* The bytes, under 4 GiB, are copied unless they are `lasting`: in place until the sorter closes.
 */
static inline __attribute__((always_inline)) bool
fm_sorter_add(fm_sorter *sorter, uint64_t key, fm_span bytes, bool lasting, fm_error *error)
{
    if (key > sorter->highest_wanted) {
        return true;
    }
    /* Lasting bytes between copied ones take a segment each, and those can run out. */
    lasting &= sorter->index.segment_count < FM_SORT_INDEX_MOST_SEGMENTS / 16;
    if (!lasting || sorter->level != NULL || sorter->index.count >= sorter->trim_at ||
        fm_sort_index_memory(&sorter->index) + sorter->copies.size > sorter->index_memory) {
        return fm_sorter_add_slowly(sorter, key, bytes, lasting, error);
    }
    return fm_sort_index_add(&sorter->index, key, bytes, error);
}

fm_next fm_sorter_next_run(fm_sorter *sorter, fm_error *error);

/* Before any is taken: whether all items are in memory, where they then stay until it closes. */
static inline bool fm_sorter_holds_all(const fm_sorter *sorter)
{
    return sorter->level == NULL && !sorter->is_reading;
}

/* The first call ends the adding. */
static inline fm_next fm_sorter_next(fm_sorter *sorter, fm_sorted *item, fm_error *error)
{
    if (sorter->run.at == sorter->run.end) {
        const fm_next next = fm_sorter_next_run(sorter, error);
        if (next != FM_NEXT_ITEM) {
            return next;
        }
    }
    *item = (fm_sorted){sorter->run.at->key, fm_sort_index_fetch(&sorter->index, sorter->run)};
    sorter->run.at++;
    return FM_NEXT_ITEM;
}

/* Harmless on a zeroed or closed sorter. */
void fm_sorter_close(fm_sorter *sorter);

#endif
