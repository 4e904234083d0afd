/*
 * Items only get shorter, so a bin that can take one item can take each later one, until it is
 * given something. Those bins are in a heap with the fullest on top. The others wait in a heap with
 * the emptiest on top.
 */
#include "chunk/pack/best_fit.h"

#include <stdlib.h>

/* The least key is on top. A bin's key is its room and then its number; a waiting one's, inverted.
 */
typedef struct {
    uint64_t *keys;
    size_t count;
} heap;

static void push(heap *bins, uint64_t key)
{
    size_t at = bins->count++;
    for (; at > 0 && bins->keys[(at - 1) / 2] > key; at = (at - 1) / 2) {
        bins->keys[at] = bins->keys[(at - 1) / 2];
    }
    bins->keys[at] = key;
}

static uint64_t pop(heap *bins)
{
    const uint64_t top = bins->keys[0];
    const uint64_t key = bins->keys[--bins->count];
    size_t at = 0;
    for (size_t child = 1; child < bins->count; at = child, child = 2 * at + 1) {
        child += child + 1 < bins->count && bins->keys[child + 1] < bins->keys[child];
        if (bins->keys[child] >= key) {
            break;
        }
        bins->keys[at] = bins->keys[child];
    }
    bins->keys[at] = key;
    return top;
}

static int compare_items(const void *one, const void *other)
{
    const fm_fit_item *a = one;
    const fm_fit_item *b = other;
    return a->bin != b->bin         ? FM_COMPARE(a->bin, b->bin)
           : a->length != b->length ? FM_COMPARE(b->length, a->length)
                                    : FM_COMPARE(a->place, b->place);
}

bool fm_best_fit(fm_fit_item *items, uint32_t count, uint32_t capacity, fm_error *error)
{
    if (count == 0) {
        return true;
    }
    uint64_t *keys = calloc(count, 2 * sizeof *keys);
    if (keys == NULL) {
        return fm_fail_memory(error);
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i].bin = 0;
    }
    qsort(items, count, sizeof *items, compare_items);
    heap ready = {keys, 0};
    heap waiting = {keys + count, 0};
    uint64_t opened = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t needed = (uint64_t)items[i].length << 32;
        while (waiting.count > 0 && ~waiting.keys[0] >= needed) {
            push(&ready, ~pop(&waiting));
        }
        const uint64_t key = ready.count > 0 ? pop(&ready) : (uint64_t)capacity << 32 | opened++;
        items[i].bin = (uint32_t)key;
        push(&waiting, ~(key - needed));
    }
    free(keys);
    qsort(items, count, sizeof *items, compare_items);
    return true;
}
