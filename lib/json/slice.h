/*
 * What a path that ends in [FROM:TO] gives: a part of an array or a string, as a value of its own.
 * A slice of null is null.
 *
 * Its node is made up, and lies outside the value that it was cut from. The nodes inside it are
 * copies that point to the original text. So it can be read like any other, but a place in the
 * record's text or nodes must be worked out from its fm_slice.
 */
#ifndef FM_JSON_SLICE_H
#define FM_JSON_SLICE_H

#include "json/path.h"

#include <stddef.h>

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
    return node->is_slice ? (const void *)((const char *)node - offsetof(fm_slice, nodes)) : NULL;
}

/* Narrows the positions from `from` up to `to` by each of these steps, which are slices. */
void fm_slice_narrow(const fm_step *steps, size_t count, uint32_t *from, uint32_t *to);

/*
 * Replaces the matches of a path, from `start` on, by the slices that it ends in. They lie in
 * `room`, which is rewritten.
 */
bool fm_slice_matches(const fm_path *path, fm_json_list *matches, size_t start, fm_buffer *room,
                      fm_error *error);

#endif
