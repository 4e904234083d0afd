#include "os/task_ring.h"

#include <stdlib.h>

void *fm_ring_vacant(fm_task_ring *ring)
{
    if (ring->items == NULL &&
        (ring->items = calloc(ring->capacity, sizeof *ring->items)) == NULL) {
        return NULL;
    }
    void **place = &ring->items[(ring->head + ring->count) % ring->capacity];
    *place = *place != NULL ? *place : calloc(1, ring->item_size);
    return *place;
}

void fm_ring_drop(fm_task_ring *ring)
{
    free(ring->items[ring->head]);
    ring->items[ring->head] = NULL;
    fm_ring_pop(ring);
}

/* The newest first, so that none is begun while an older one is waited for. */
void fm_ring_cancel(const fm_task_ring *ring)
{
    for (size_t i = ring->count; i > 0; i--) {
        fm_task_cancel(fm_ring_at(ring, i - 1));
    }
}

void fm_ring_close(fm_task_ring *ring, void release(void *item))
{
    fm_ring_cancel(ring);
    for (size_t i = 0; ring->items != NULL && i < ring->capacity; i++) {
        if (ring->items[i] != NULL && release != NULL) {
            release(ring->items[i]);
        }
        free(ring->items[i]);
    }
    free(ring->items);
    *ring = (fm_task_ring){0};
}
