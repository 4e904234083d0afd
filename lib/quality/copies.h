/*
 * Which of a text's lines, paragraphs or n-grams are copies of one another, by their 64-bit hashes.
 *
 *     fm_copies_start, with how many there may be; fm_copies_add for each, in order;
 *     then `items` tells which are equal; fm_copies_free.
 */
#ifndef FM_QUALITY_COPIES_H
#define FM_QUALITY_COPIES_H

#include "base/buffer.h"

typedef struct {
    uint64_t hash;
    uint32_t first; /* the first item with this hash, which may be this one */
    uint32_t count; /* in that first item: how many have the hash */
} fm_copy;

/* A zeroed value is ready to be started. Keep it, so that its memory is used again. */
typedef struct {
    fm_copy *items;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* an item's number plus 1, or 0 */
    size_t slot_capacity;
    unsigned bits; /* of a slot's number */
} fm_copies;

/* Forgets the items, but leaves their memory as it is until others take their places. */
bool fm_copies_start(fm_copies *copies, size_t most, fm_error *error);

/* Returns whether an earlier item has the hash. */
static inline bool fm_copies_add(fm_copies *copies, uint64_t hash)
{
    const size_t mask = ((size_t)1 << copies->bits) - 1;
    const uint32_t number = (uint32_t)copies->count++;
    fm_copy *items = copies->items;
    size_t slot = (size_t)(hash >> (64 - copies->bits));
    while (copies->slots[slot] != 0 && items[copies->slots[slot] - 1].hash != hash) {
        slot = (slot + 1) & mask;
    }
    const uint32_t first = copies->slots[slot] != 0 ? copies->slots[slot] - 1 : number;
    copies->slots[slot] = first + 1;
    items[number] = (fm_copy){hash, first, 0};
    items[first].count++;
    return first != number;
}

void fm_copies_free(fm_copies *copies);

#endif
