/*
 * Work that the pool does in any order, and that the main thread takes back in the order that it
 * was given. Each item starts with its fm_task. Items are made when first needed, never move, and
 * are used again as they were left.
 *
 *     while there is work: if the ring is full, wait for fm_ring_at(0), use it, fm_ring_pop;
 *                          fill fm_ring_vacant, fm_ring_push, and start its task;
 *     take back the rest; fm_ring_close.
 */
#ifndef FM_OS_TASK_RING_H
#define FM_OS_TASK_RING_H

#include "os/pool.h"

/* Set the first two members, and leave the rest zero. */
typedef struct {
    size_t capacity;
    size_t item_size;
    void **items;
    size_t head;
    size_t count;
} fm_task_ring;

/* The item after the newest, zeroed if it is new; NULL if memory ran out. It must not be full. */
void *fm_ring_vacant(fm_task_ring *ring);

static inline void fm_ring_push(fm_task_ring *ring)
{
    ring->count++;
}

/* 0 is the oldest. */
static inline void *fm_ring_at(const fm_task_ring *ring, size_t index)
{
    return ring->items[(ring->head + index) % ring->capacity];
}

static inline void fm_ring_pop(fm_task_ring *ring)
{
    ring->head = (ring->head + 1) % ring->capacity;
    ring->count--;
}

/* The same, and frees the item: for large ones, where few places are in use at a time. */
void fm_ring_drop(fm_task_ring *ring);

/* Afterwards no thread is at work on any item. They stay in the ring. */
void fm_ring_cancel(const fm_task_ring *ring);

/* Cancels, and frees every item after `release`, which may be NULL. Harmless on a zeroed ring. */
void fm_ring_close(fm_task_ring *ring, void release(void *item));

#endif
