#include "quality/copies.h"

#include <stdlib.h>

bool fm_copies_start(fm_copies *copies, size_t most, fm_error *error)
{
    enum {
        SMALL = 1 << 14, /* up to here a sparse table is cheap, and saves wrong branches */
    };
    const size_t least = most * (most < SMALL ? 8 : 2);
    copies->count = 0;
    copies->bits = 1;
    while ((size_t)1 << copies->bits < least) {
        copies->bits++;
    }
    const size_t slots = (size_t)1 << copies->bits;
    if (!FM_RESERVE(copies->items, copies->capacity, most) ||
        !FM_RESERVE(copies->slots, copies->slot_capacity, slots)) {
        return fm_fail_memory(error);
    }
    memset(copies->slots, 0, slots * sizeof *copies->slots);
    return true;
}

void fm_copies_free(fm_copies *copies)
{
    free(copies->items);
    free(copies->slots);
    *copies = (fm_copies){0};
}
