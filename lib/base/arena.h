/*
 * Many small allocations that never move and are freed together. A zeroed arena is ready.
 */
#ifndef FM_BASE_ARENA_H
#define FM_BASE_ARENA_H

#include "base/span.h"

typedef struct {
    struct fm_arena_slab *slabs;
    char *next;
    size_t left;
    size_t size;       /* all that is held, used or not */
    size_t slab_limit; /* slabs grow up to this size; 0 for 8 MiB */
} fm_arena;

bool fm_arena_extend(fm_arena *arena, size_t size);

/* Bytes with no alignment, or NULL. */
static inline char *fm_arena_bytes(fm_arena *arena, size_t size)
{
    if (size >= arena->left && !fm_arena_extend(arena, size)) {
        return NULL;
    }
    char *bytes = arena->next;
    arena->next += size;
    arena->left -= size;
    return bytes;
}

/* Aligned for any type and not zeroed, or NULL. */
void *fm_arena_allocate(fm_arena *arena, size_t size);

/* A copy with a NUL after it, or NULL. */
char *fm_arena_copy(fm_arena *arena, fm_span text);

/* Goes on in the one slab of `other`, if that has any, and leaves `other` empty. */
void fm_arena_move_slab(fm_arena *arena, fm_arena *other);

/* The arena is empty and ready afterwards. */
void fm_arena_free(fm_arena *arena);

#endif
