#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    FIRST_SLAB = 4 << 10,
    LARGEST_SLAB = 8 << 20,
    HUGE_PAGE = 2 << 20,
};

struct fm_arena_slab {
    struct fm_arena_slab *previous;
    size_t size;
};

/*
 * Large slabs are mapped, so that freeing them returns the memory at once, and on huge pages, which
 * spare random access most of its address look-ups.
 */
static void *allocate_slab(size_t size)
{
    if (size < HUGE_PAGE) {
        return malloc(size);
    }
    void *slab = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slab == MAP_FAILED) {
        return NULL;
    }
    madvise(slab, size, MADV_HUGEPAGE);
    return slab;
}

bool fm_arena_extend(fm_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2) {
        return false;
    }
    const size_t limit = arena->slab_limit == 0 ? LARGEST_SLAB : arena->slab_limit;
    size_t slab_size = FIRST_SLAB;
    while (slab_size <= arena->size && slab_size * 2 <= limit) {
        slab_size *= 2;
    }
    /* An item too large to share a slab without wasting much of it gets one of its own size. */
    if (size > slab_size / 4) {
        slab_size = size + sizeof(struct fm_arena_slab) + 1;
    }
    struct fm_arena_slab *slab = allocate_slab(slab_size);
    if (slab == NULL) {
        return false;
    }
    *slab = (struct fm_arena_slab){arena->slabs, slab_size};
    arena->slabs = slab;
    arena->next = (char *)(slab + 1);
    arena->left = slab_size - sizeof *slab;
    arena->size += slab_size;
    return true;
}

void *fm_arena_allocate(fm_arena *arena, size_t size)
{
    const size_t padding = -(uintptr_t)arena->next % alignof(max_align_t);
    if (padding > 0) {
        const size_t skipped = FM_MIN(padding, arena->left);
        arena->next += skipped;
        arena->left -= skipped;
    }
    return fm_arena_bytes(arena, size);
}

char *fm_arena_copy(fm_arena *arena, fm_span text)
{
    char *copy = fm_arena_bytes(arena, text.size + 1);
    if (copy != NULL) {
        if (text.size > 0) {
            memcpy(copy, text.data, text.size);
        }
        copy[text.size] = '\0';
    }
    return copy;
}

void fm_arena_move_slab(fm_arena *arena, fm_arena *other)
{
    struct fm_arena_slab *slab = other->slabs;
    if (slab != NULL) {
        slab->previous = arena->slabs;
        *arena =
            (fm_arena){slab, other->next, other->left, arena->size + slab->size, arena->slab_limit};
    }
    *other = (fm_arena){0};
}

void fm_arena_free(fm_arena *arena)
{
    while (arena->slabs != NULL) {
        struct fm_arena_slab *slab = arena->slabs;
        arena->slabs = slab->previous;
        if (slab->size < HUGE_PAGE) {
            free(slab);
        } else {
            munmap(slab, slab->size);
        }
    }
    *arena = (fm_arena){.slab_limit = arena->slab_limit};
}
