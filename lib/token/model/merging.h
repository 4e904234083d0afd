/*
 * Byte-pair encoding itself. Of all neighbouring ids that have a merge, the pair of the lowest rank
 * is joined first, and the leftmost if it is there twice.
 *
 * Each merge must wait for memory to learn of the next. So many segments are merged together, a
 * step of each in turn, and their waits overlap.
 */
#ifndef FM_TOKEN_MODEL_MERGING_H
#define FM_TOKEN_MODEL_MERGING_H

#include "token/model/merges.h"

enum {
    FM_SEGMENTS_AT_ONCE = 128,
};

/* One segment's ids, within a list. */
typedef struct {
    size_t start;
    size_t count;
} fm_id_range;

/* One for each thread. A zeroed one is ready. */
typedef struct {
    struct fm_merge_board *board;
    struct fm_merge_link *links;
    size_t link_capacity;
    uint64_t *heap;
    size_t heap_count;
    size_t heap_capacity;
} fm_merging;

/*
 * Joins the ids of at most FM_SEGMENTS_AT_ONCE ranges in place, each in n log n time. False if
 * memory runs out.
 */
bool fm_merges_apply(const fm_merges *merges, fm_merging *scratch, uint32_t *ids,
                     fm_id_range *ranges, size_t count);

void fm_merging_free(fm_merging *scratch);

#endif
