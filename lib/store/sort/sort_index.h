/*
 * The in-memory half of the sorter: spans under 64-bit keys, given back in key order, equal keys in
 * the order they came. It holds 16 bytes for each, and never the bytes themselves.
 *
 * Entries are dealt into bins by their keys' top bits as they come. Each bin is then small enough
 * to be sorted within the processor's cache, just before it is wanted.
 *
 *     fm_sort_index_start; fm_sort_index_add...; fm_sort_index_next_run until it ends;
 *     start again, or fm_sort_index_free.
 */
#ifndef FM_STORE_SORT_SORT_INDEX_H
#define FM_STORE_SORT_SORT_INDEX_H

#include "base/arena.h"
#include "base/error.h"

/* A place is a segment's number, an offset in it and a size, packed to keep an entry small. */
typedef struct {
    uint64_t key;
    uint64_t place;
} fm_sort_index_entry;

enum {
    FM_SORT_INDEX_SIZE_BITS = 20,
    FM_SORT_INDEX_OFFSET_BITS = 24,
    FM_SORT_INDEX_LARGE =
        (1 << FM_SORT_INDEX_SIZE_BITS) - 1, /* the span is the whole of its segment */
    FM_SORT_INDEX_MOST_SEGMENTS = 1 << (64 - FM_SORT_INDEX_SIZE_BITS - FM_SORT_INDEX_OFFSET_BITS),
    FM_SORT_INDEX_BLOCK_ENTRIES = 127,
    FM_SORT_INDEX_MOST_BITS = 10,
    FM_SORT_INDEX_FETCH_AHEAD = 16,
};

typedef struct fm_sort_index_block {
    fm_sort_index_entry entries[FM_SORT_INDEX_BLOCK_ENTRIES];
    struct fm_sort_index_block *next;
} fm_sort_index_block;

typedef struct {
    fm_sort_index_entry *next;
    fm_sort_index_block *last;
    fm_sort_index_block *first;
    size_t block_count;
} fm_sort_index_bin;

/* Spreads the keys from `low` to `high` over 2^bits parts. */
typedef struct {
    uint64_t low;
    unsigned shift;
} fm_key_range;

fm_key_range fm_key_range_of(uint64_t low, uint64_t high, unsigned bits);

static inline size_t fm_key_part(fm_key_range range, uint64_t key)
{
    return (size_t)((key - range.low) >> range.shift);
}

/* Sorted entries. */
typedef struct {
    const fm_sort_index_entry *at;
    const fm_sort_index_entry *end;
} fm_sort_index_run;

/* Where a bin is sorted. A zeroed one is empty. */
typedef struct {
    fm_sort_index_entry *entries;
    size_t capacity;
    uint32_t *counts;
} fm_sort_index_room;

/* A zeroed index is ready to be started. */
typedef struct {
    fm_key_range range;
    fm_sort_index_bin *bins;
    size_t bin_count;
    size_t next_bin;
    uint64_t count;
    size_t longest_bin; /* in blocks */
    fm_arena blocks;
    fm_sort_index_block *spare_blocks;
    fm_span *segments;
    size_t segment_count;
    size_t segment_capacity;
    uintptr_t segment_start; /* of the last */
    fm_sort_index_room room;
} fm_sort_index;

/* Empties the index but keeps its memory. `bits`, from 1 to FM_SORT_INDEX_MOST_BITS, chooses the
 * bins. */
bool fm_sort_index_start(fm_sort_index *index, uint64_t low, uint64_t high, unsigned bits,
                         fm_error *error);

bool fm_sort_index_add_segment(fm_sort_index *index, fm_span bytes, fm_error *error);
bool fm_sort_index_add_block(fm_sort_index *index, fm_sort_index_bin *bin, fm_error *error);

static inline bool fm_sort_index_add(fm_sort_index *index, uint64_t key, fm_span bytes,
                                     fm_error *error)
{
    fm_sort_index_bin *bin = &index->bins[fm_key_part(index->range, key)];
    if ((((uintptr_t)bytes.data - index->segment_start) >> FM_SORT_INDEX_OFFSET_BITS != 0 ||
         bytes.size >= FM_SORT_INDEX_LARGE) &&
        !fm_sort_index_add_segment(index, bytes, error)) {
        return false;
    }
    if ((bin->last == NULL || bin->next == bin->last->entries + FM_SORT_INDEX_BLOCK_ENTRIES) &&
        !fm_sort_index_add_block(index, bin, error)) {
        return false;
    }
    const uint64_t start = (uint64_t)(index->segment_count - 1) << FM_SORT_INDEX_OFFSET_BITS |
                           ((uintptr_t)bytes.data - index->segment_start);
    __builtin_prefetch(bin->next + 4, 1); /* the bin's next cache line */
    *bin->next++ = (fm_sort_index_entry){key, start << FM_SORT_INDEX_SIZE_BITS |
                                                  FM_MIN(bytes.size, FM_SORT_INDEX_LARGE)};
    index->count++;
    return true;
}

static inline fm_span fm_sort_index_bytes(const fm_sort_index *index, uint64_t place)
{
    const fm_span *segment =
        &index->segments[place >> (FM_SORT_INDEX_SIZE_BITS + FM_SORT_INDEX_OFFSET_BITS)];
    const size_t offset =
        place >> FM_SORT_INDEX_SIZE_BITS & ((1U << FM_SORT_INDEX_OFFSET_BITS) - 1);
    const size_t size = place & FM_SORT_INDEX_LARGE;
    return (fm_span){segment->data + offset, size == FM_SORT_INDEX_LARGE ? segment->size : size};
}

/* The bytes of a run's first entry. It asks the processor for those of a later one meanwhile. */
static inline fm_span fm_sort_index_fetch(const fm_sort_index *index, fm_sort_index_run run)
{
    if (run.end - run.at > FM_SORT_INDEX_FETCH_AHEAD) {
        const fm_span later = fm_sort_index_bytes(index, run.at[FM_SORT_INDEX_FETCH_AHEAD].place);
        __builtin_prefetch(later.data);
        __builtin_prefetch(later.data + later.size);
    }
    return fm_sort_index_bytes(index, run.at->place);
}

/* What the index holds, and will need to sort its longest bin. */
static inline uint64_t fm_sort_index_memory(const fm_sort_index *index)
{
    return index->blocks.size + 2 * (uint64_t)index->longest_bin * sizeof(fm_sort_index_block);
}

/* Sorts the next bin that is not empty. The entries last until the next call. */
fm_next fm_sort_index_next_run(fm_sort_index *index, fm_sort_index_run *run, fm_error *error);

/* The same in parts, for threads that each have a room of their own. */
bool fm_sort_index_make_room(const fm_sort_index *index, fm_sort_index_room *room, fm_error *error);
fm_sort_index_run fm_sort_index_sort(const fm_sort_index *index, size_t bin,
                                     const fm_sort_index_room *room);
void fm_sort_index_room_free(fm_sort_index_room *room);

void fm_sort_index_free(fm_sort_index *index);

#endif
