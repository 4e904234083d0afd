#include "store/sort/sort_index.h"

#include "base/binary.h"
#include "base/buffer.h"

#include <stdlib.h>

enum {
    MOST_RADIX_BITS = 15,
    FEW = 24, /* entries that insertion sorts faster than another pass would */
};

fm_key_range fm_key_range_of(uint64_t low, uint64_t high, unsigned bits)
{
    const unsigned length = fm_bit_width(high - low);
    return (fm_key_range){low, length > bits ? length - bits : 0};
}

bool fm_sort_index_start(fm_sort_index *index, uint64_t low, uint64_t high, unsigned bits,
                         fm_error *error)
{
    for (size_t i = 0; i < index->bin_count; i++) {
        if (index->bins[i].last != NULL) {
            index->bins[i].last->next = index->spare_blocks;
            index->spare_blocks = index->bins[i].first;
            index->bins[i] = (fm_sort_index_bin){0};
        }
    }
    if (index->bins == NULL) {
        index->bins = calloc((size_t)1 << FM_SORT_INDEX_MOST_BITS, sizeof *index->bins);
    }
    index->range = fm_key_range_of(low, high, bits);
    index->bin_count = index->bins == NULL ? 0 : (size_t)1 << bits;
    index->next_bin = 0;
    index->count = 0;
    index->longest_bin = 0;
    index->segment_count = 0;
    index->segment_start = UINTPTR_MAX / 2; /* far from any address, so the first span opens one */
    return index->bins != NULL || fm_fail_memory(error);
}

bool fm_sort_index_add_segment(fm_sort_index *index, fm_span bytes, fm_error *error)
{
    if (index->segment_count == FM_SORT_INDEX_MOST_SEGMENTS) {
        return fm_fail(error, "too much is in memory at once; lower -S");
    }
    index->segment_start = (uintptr_t)bytes.data;
    return FM_APPEND(index->segments, index->segment_count, index->segment_capacity, error, bytes);
}

bool fm_sort_index_add_block(fm_sort_index *index, fm_sort_index_bin *bin, fm_error *error)
{
    fm_sort_index_block *block = index->spare_blocks;
    if (block != NULL) {
        index->spare_blocks = block->next;
    } else {
        block = fm_arena_allocate(&index->blocks, sizeof *block);
        if (block == NULL) {
            return fm_fail_memory(error);
        }
    }
    block->next = NULL;
    *(bin->last == NULL ? &bin->first : &bin->last->next) = block;
    bin->last = block;
    bin->next = block->entries;
    bin->block_count++;
    index->longest_bin = FM_MAX(index->longest_bin, bin->block_count);
    return true;
}

static void sort_by_insertion(fm_sort_index_entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const fm_sort_index_entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > entry.key; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

/*
 * Leaves `from` in `to`, each entry within FEW of its place. One counting pass over about as many
 * parts as entries does that for random keys; a crowded part gets another.
 */
static void sort_roughly(fm_sort_index_entry *from, fm_sort_index_entry *to, size_t count,
                         uint32_t *counts)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = FM_MIN(low, from[i].key);
        high = FM_MAX(high, from[i].key);
    }
    if (count <= FEW || low == high) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    const fm_key_range range =
        fm_key_range_of(low, high, FM_MIN(fm_bit_width(count), MOST_RADIX_BITS));
    const size_t parts = fm_key_part(range, high) + 1;
    memset(counts, 0, parts * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        counts[fm_key_part(range, from[i].key)]++;
    }
    uint32_t before = 0;
    bool crowded = false;
    for (size_t part = 0; part < parts; part++) {
        const uint32_t size = counts[part];
        counts[part] = before;
        before += size;
        crowded |= size > FEW;
    }
    for (size_t i = 0; i < count; i++) {
        to[counts[fm_key_part(range, from[i].key)]++] = from[i];
    }
    for (size_t start = 0, end = 0; crowded && start < count; start = end) {
        while (end < count &&
               fm_key_part(range, to[end].key) == fm_key_part(range, to[start].key)) {
            end++;
        }
        if (end - start > FEW) {
            memcpy(from + start, to + start, (end - start) * sizeof *to);
            sort_roughly(from + start, to + start, end - start, counts);
        }
    }
}

bool fm_sort_index_make_room(const fm_sort_index *index, fm_sort_index_room *room, fm_error *error)
{
    const size_t longest = index->longest_bin * FM_SORT_INDEX_BLOCK_ENTRIES + 1;
    if (longest > UINT32_MAX) {
        return fm_fail(error, "too many records are in memory at once; lower -S");
    }
    if (room->capacity < longest) {
        free(room->entries);
        room->entries = malloc(2 * longest * sizeof *room->entries);
        room->capacity = room->entries == NULL ? 0 : longest;
    }
    if (room->counts == NULL) {
        room->counts = malloc(sizeof *room->counts << MOST_RADIX_BITS);
    }
    return (room->entries != NULL && room->counts != NULL) || fm_fail_memory(error);
}

void fm_sort_index_room_free(fm_sort_index_room *room)
{
    free(room->entries);
    free(room->counts);
    *room = (fm_sort_index_room){0};
}

fm_sort_index_run fm_sort_index_sort(const fm_sort_index *index, size_t bin,
                                     const fm_sort_index_room *room)
{
    const fm_sort_index_bin *from = &index->bins[bin];
    size_t count = 0;
    for (const fm_sort_index_block *block = from->first; block != NULL; block = block->next) {
        const size_t size = block == from->last ? (size_t)(from->next - block->entries)
                                                : FM_SORT_INDEX_BLOCK_ENTRIES;
        memcpy(room->entries + count, block->entries, size * sizeof *room->entries);
        count += size;
    }
    fm_sort_index_entry *sorted = room->entries + count;
    sort_roughly(room->entries, sorted, count, room->counts);
    sort_by_insertion(sorted, count);
    return (fm_sort_index_run){sorted, sorted + count};
}

fm_next fm_sort_index_next_run(fm_sort_index *index, fm_sort_index_run *run, fm_error *error)
{
    while (index->next_bin < index->bin_count && index->bins[index->next_bin].first == NULL) {
        index->next_bin++;
    }
    if (index->next_bin == index->bin_count) {
        return FM_NEXT_END;
    }
    if (!fm_sort_index_make_room(index, &index->room, error)) {
        return FM_NEXT_FAILED;
    }
    *run = fm_sort_index_sort(index, index->next_bin++, &index->room);
    return FM_NEXT_ITEM;
}

void fm_sort_index_free(fm_sort_index *index)
{
    fm_arena_free(&index->blocks);
    free(index->bins);
    free(index->segments);
    fm_sort_index_room_free(&index->room);
    *index = (fm_sort_index){.blocks = index->blocks};
}
