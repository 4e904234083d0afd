#include "token/model/merging.h"

#include <stdlib.h>

enum {
    PLACE_BITS = 8,
    SHORT_SEGMENT = (1 << PLACE_BITS) - 2, /* up to here, looking at every pair beats a heap */
    NO_KEY = FM_NO_RANK << PLACE_BITS,
    BLOCK = 16,
    BOARD = FM_SEGMENTS_AT_ONCE << PLACE_BITS,
    HEAP_WAYS = 4,
};

#define NO_PLACE UINT32_MAX

typedef struct {
    uint32_t id;
    uint32_t result; /* of the merge with the next */
    uint16_t previous;
    uint16_t next;
} symbol;

/*
 * The symbols of all the short segments in hand. Each segment has whole blocks, and its symbols
 * stand from the second place, between two that merge with nothing. A symbol's key is the rank of
 * its merge with the next and then its place, so the least key of a segment is its next merge. A
 * key has room for only the low bits of a place, so a segment never lies across a multiple of 256.
 */
struct fm_merge_board {
    int32_t keys[BOARD];
    symbol symbols[BOARD];
    /* Pairs whose buckets are on the way. */
    struct question {
        const fm_merge_bucket *bucket;
        size_t place;
    } questions[BOARD];
};

typedef struct {
    uint16_t start;
    uint16_t end;
} segment;

struct fm_merge_link {
    uint32_t previous;
    uint32_t next;
    fm_merge merge; /* with the next */
};

static inline fm_merge find_merge(const fm_merges *merges, uint32_t left, uint32_t right)
{
    return fm_merge_find(merges, fm_merge_bucket_of(merges, left, right), left, right);
}

static inline void note_merge(struct fm_merge_board *board, size_t place, fm_merge merge)
{
    board->keys[place] = (int32_t)(merge.rank << PLACE_BITS | (uint8_t)place);
    board->symbols[place].result = merge.result;
}

/* Writes a question, and returns whether it is worth asking. */
static inline bool ask(const fm_merges *merges, struct question *question, size_t place,
                       uint32_t left, uint32_t right)
{
    *question = (struct question){fm_merge_bucket_of(merges, left, right), place};
    const bool is_pair = FM_MAX(left, right) != FM_NO_TOKEN;
    __builtin_prefetch(merges->buckets + (question->bucket - merges->buckets) * is_pair);
    return is_pair;
}

static inline void answer(const fm_merges *merges, struct fm_merge_board *board,
                          const struct question *end)
{
    for (const struct question *question = board->questions; question < end; question++) {
        const symbol *left = &board->symbols[question->place];
        note_merge(
            board, question->place,
            fm_merge_find(merges, question->bucket, left->id, board->symbols[left->next].id));
    }
}

/* Returns the end of the questions. */
static inline struct question *lay_out(const fm_merges *merges, struct fm_merge_board *board,
                                       segment work, const uint32_t *ids, size_t count,
                                       struct question *asked)
{
    for (size_t i = work.start; i < work.end; i += BLOCK) {
        for (size_t j = 0; j < BLOCK; j++) {
            board->keys[i + j] = NO_KEY;
        }
    }
    size_t place = work.start;
    board->symbols[place++] = (symbol){.id = FM_NO_TOKEN, .next = (uint16_t)(work.start + 1)};
    for (const uint32_t *id = ids;; id++, place++) {
        board->symbols[place] = (symbol){id[0], 0, (uint16_t)(place - 1), (uint16_t)(place + 1)};
        if (id + 1 == ids + count) {
            break;
        }
        if (FM_MAX(id[0], id[1]) < FM_LOW_IDS) {
            note_merge(board, place, merges->of_low_ids[id[0]][id[1]]);
        } else {
            asked += ask(merges, asked, place, id[0], id[1]);
        }
    }
    board->symbols[place + 1].id = FM_NO_TOKEN;
    return asked;
}

#if defined(__SSE2__) && !defined(__SSE4_1__)
/* SSE2 has no least of integers, but keys are in the same order when they are read as floats. */
static inline int32_t least_key(const int32_t *first, const int32_t *last)
{
    __m128 least = _mm_castsi128_ps(_mm_set1_epi32(NO_KEY));
    const __m128 *keys = (const void *)first;
    const __m128 *end = (const void *)last;
    do {
        least = _mm_min_ps(least,
                           _mm_min_ps(_mm_min_ps(keys[0], keys[1]), _mm_min_ps(keys[2], keys[3])));
    } while ((keys += BLOCK / 4) < end);
    least = _mm_min_ps(least, _mm_movehl_ps(least, least));
    return _mm_cvtsi128_si32(_mm_castps_si128(_mm_min_ps(least, _mm_shuffle_ps(least, least, 1))));
}
#else
static inline int32_t least_key(const int32_t *first, const int32_t *last)
{
    int32_t least = NO_KEY;
    for (const int32_t *keys = first; keys < last; keys += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            least = FM_MIN(least, keys[i]);
        }
    }
    return least;
}
#endif

/* Returns the end of the questions. */
static inline struct question *merge_at(const fm_merges *merges, struct fm_merge_board *board,
                                        size_t place, struct question *asked)
{
    symbol *symbols = board->symbols;
    const symbol left = symbols[place];
    const uint16_t after = symbols[left.next].next;
    board->keys[left.previous] = board->keys[place] = board->keys[left.next] = NO_KEY;
    symbols[place].id = left.result;
    symbols[place].next = after;
    symbols[after].previous = (uint16_t)place;
    asked += ask(merges, asked, left.previous, symbols[left.previous].id, left.result);
    return asked + ask(merges, asked, place, left.result, symbols[after].id);
}

/* In each round, every segment that can makes one merge. */
static void merge_short(const fm_merges *shared, struct fm_merge_board *board,
                        const segment *segments, size_t count, struct question *asked)
{
    const fm_merges merges = *shared; /* which no store can change, so it stays in registers */
    segment active[FM_SEGMENTS_AT_ONCE];
    memcpy(active, segments, count * sizeof *segments);
    while (count > 0) {
        answer(&merges, board, asked);
        uint16_t places[FM_SEGMENTS_AT_ONCE];
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const segment work = active[i];
            const int32_t least = least_key(board->keys + work.start, board->keys + work.end);
            places[kept] = (uint16_t)((work.start & ~UINT8_MAX) | (least & UINT8_MAX));
            active[kept] = work;
            kept += least < NO_KEY;
        }
        asked = board->questions;
        for (size_t i = 0; i < kept; i++) {
            asked = merge_at(&merges, board, places[i], asked);
        }
        count = kept;
    }
}

static void sift_down(fm_merging *scratch, uint64_t key)
{
    uint64_t *heap = scratch->heap;
    size_t at = 0;
    for (size_t first = 0; (first = at * HEAP_WAYS + 1) < scratch->heap_count;) {
        size_t least = first;
        const size_t end = FM_MIN(first + HEAP_WAYS, scratch->heap_count);
        for (size_t child = first + 1; child < end; child++) {
            least = heap[child] < heap[least] ? child : least;
        }
        if (heap[least] >= key) {
            break;
        }
        heap[at] = heap[least];
        at = least;
    }
    heap[at] = key;
}

/* Looks up the merge of the id at `place` with the next, and queues it. */
static void offer(const fm_merges *merges, fm_merging *scratch, const uint32_t *ids, uint32_t place)
{
    struct fm_merge_link *link = &scratch->links[place];
    link->merge =
        find_merge(merges, ids[place], link->next == NO_PLACE ? FM_NO_TOKEN : ids[link->next]);
    if (link->merge.rank != FM_NO_RANK) {
        const uint64_t key = (uint64_t)link->merge.rank << 32 | place;
        size_t at = scratch->heap_count++;
        for (; at > 0 && scratch->heap[(at - 1) / HEAP_WAYS] > key; at = (at - 1) / HEAP_WAYS) {
            scratch->heap[at] = scratch->heap[(at - 1) / HEAP_WAYS];
        }
        scratch->heap[at] = key;
    }
}

/* Each merge takes one key from the heap and adds at most two, so it never holds twice `count`. */
static size_t merge_long(const fm_merges *merges, fm_merging *scratch, uint32_t *ids,
                         uint32_t count)
{
    struct fm_merge_link *links = scratch->links;
    for (uint32_t i = 0; i < count; i++) {
        links[i].previous = i == 0 ? NO_PLACE : i - 1;
        links[i].next = i + 1 == count ? NO_PLACE : i + 1;
        offer(merges, scratch, ids, i);
    }
    while (scratch->heap_count > 0) {
        const uint32_t rank = (uint32_t)(scratch->heap[0] >> 32);
        const uint32_t at = (uint32_t)scratch->heap[0];
        scratch->heap_count--;
        sift_down(scratch, scratch->heap[scratch->heap_count]);
        if (links[at].merge.rank != rank) {
            continue;
        }
        ids[at] = links[at].merge.result;
        links[links[at].next].merge.rank = FM_NO_RANK;
        links[at].next = links[links[at].next].next;
        if (links[at].next != NO_PLACE) {
            links[links[at].next].previous = at;
        }
        offer(merges, scratch, ids, at);
        if (links[at].previous != NO_PLACE) {
            offer(merges, scratch, ids, links[at].previous);
        }
    }
    size_t kept = 0;
    for (uint32_t at = 0; at != NO_PLACE; at = links[at].next) {
        ids[kept++] = ids[at];
    }
    return kept;
}

static segment place_segment(size_t used, size_t count)
{
    const size_t room = (count + 2 + BLOCK - 1) / BLOCK * BLOCK;
    const size_t start = FM_MAX(used, (used + room - 1) & ~(size_t)UINT8_MAX);
    return (segment){(uint16_t)start, (uint16_t)(start + room)};
}

static bool reserve_long(fm_merging *scratch, size_t count)
{
    return count < NO_PLACE && FM_RESERVE(scratch->links, scratch->link_capacity, count) &&
           FM_RESERVE(scratch->heap, scratch->heap_capacity, 2 * count);
}

bool fm_merges_apply(const fm_merges *merges, fm_merging *scratch, uint32_t *ids,
                     fm_id_range *ranges, size_t count)
{
    if (scratch->board == NULL && (scratch->board = malloc(sizeof *scratch->board)) == NULL) {
        return false;
    }
    struct fm_merge_board *board = scratch->board;
    struct question *asked = board->questions;
    segment segments[FM_SEGMENTS_AT_ONCE];
    fm_id_range *owners[FM_SEGMENTS_AT_ONCE];
    size_t segment_count = 0;
    uint16_t used = 0;
    for (fm_id_range *range = ranges; range < ranges + count; range++) {
        if (range->count > SHORT_SEGMENT) {
            if (!reserve_long(scratch, range->count)) {
                return false;
            }
            range->count = merge_long(merges, scratch, ids + range->start, (uint32_t)range->count);
        } else if (range->count > 1) {
            const segment work = place_segment(used, range->count);
            asked = lay_out(merges, board, work, ids + range->start, range->count, asked);
            owners[segment_count] = range;
            segments[segment_count++] = work;
            used = work.end;
        }
    }
    merge_short(merges, board, segments, segment_count, asked);
    for (size_t i = 0; i < segment_count; i++) {
        fm_id_range *range = owners[i];
        const size_t start = segments[i].start;
        const size_t last = start + range->count;
        uint32_t *to = ids + range->start;
        for (size_t at = start + 1; at <= last; at = board->symbols[at].next) {
            *to++ = board->symbols[at].id;
        }
        range->count = (size_t)(to - ids) - range->start;
    }
    return true;
}

void fm_merging_free(fm_merging *scratch)
{
    free(scratch->board);
    free(scratch->links);
    free(scratch->heap);
}
