/*
 * What a path that ends in [FROM:TO] gives: a part of an array or a string, as a value of its own.
 * A slice of null is null.
 *
 * Its nodes and its text are copies, which lie outside the value that it was cut from. So it can be
 * read like any other, but a place in the record must be worked out with fm_json_original.
 */
#ifndef FM_JSON_SLICE_H
#define FM_JSON_SLICE_H

#include "json/path.h"

#include <stddef.h>

typedef enum {
    FM_NOT_SLICED,
    FM_IS_SLICE,
    FM_IN_SLICE,
} fm_slicing;

typedef struct {
    const fm_json *whole;
    const fm_json *first; /* the original of its first element */
    fm_span text;         /* in the whole's: its elements, or its characters with their escapes */
    uint32_t from;
    uint32_t to;
    fm_json nodes[];
} fm_slice;

/* NULL for any other node. */
static inline const fm_slice *fm_slice_of(const fm_json *node)
{
    return node->slicing == FM_IS_SLICE
               ? (const void *)((const char *)node - offsetof(fm_slice, nodes))
               : NULL;
}

/* For a slice, the value that it is of; for a node inside one, its original; or else the node. */
const fm_json *fm_json_original(const fm_json *node);

/* Narrows the positions from `from` up to `to` by each of these steps, which are slices. */
void fm_slice_narrow(const fm_step *steps, size_t count, uint32_t *from, uint32_t *to);

/*
 * Replaces the matches of a path, from `start` on, by the slices that it ends in. They lie in
 * `room`, which is rewritten.
 */
bool fm_slice_matches(const fm_path *path, fm_json_list *matches, size_t start, fm_buffer *room,
                      fm_error *error);

#endif
