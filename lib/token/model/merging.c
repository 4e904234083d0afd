#include "token/model/merging.h"

#include <stdlib.h>

enum {
    PLACE_BITS = 8,
    SHORT_PIECE = (1 << PLACE_BITS) - 2, /* up to here, looking at every pair beats a heap */
    NO_KEY = FM_NO_RANK << PLACE_BITS,
    BLOCK = 16,
    HEAP_WAYS = 4,
};

#define NO_PLACE UINT32_MAX

typedef struct {
    uint32_t id;
    uint32_t result; /* of the merge with the next */
    uint8_t previous;
    uint8_t next;
} symbol;

/* Room for sixteen symbols and their keys. A piece has all its keys first, and then its symbols. */
struct fm_merge_block {
    int32_t keys[BLOCK];
    symbol symbols[BLOCK];
};

/*
 * A short piece in hand. Its symbols stand from place 1, between two that merge with nothing. A
 * key is a rank and then a place, so the least key is the next merge.
 */
typedef struct {
    int32_t *keys;
    symbol *symbols;
    size_t key_count;
    fm_id_range *range;
    uint8_t places[2]; /* of the two pairs that the last merge made, whose buckets are on the way */
    uint32_t ids[3];   /* the first pair, and the second overlapping it */
    const fm_merge_bucket *buckets[2];
} piece;

struct fm_merge_link {
    uint32_t previous;
    uint32_t next;
    fm_merge merge; /* with the next */
};

static inline bool are_low(uint32_t left, uint32_t right)
{
    return FM_MAX(left, right) < FM_LOW_IDS;
}

static inline fm_merge find_merge(const fm_merges *merges, uint32_t left, uint32_t right)
{
    if (are_low(left, right)) {
        return merges->of_low_ids[left][right];
    }
    return fm_merge_find(merges, fm_merge_bucket_of(merges, left, right), left, right);
}

static size_t blocks_for(size_t count)
{
    return (count + 2 + BLOCK - 1) / BLOCK;
}

static inline void note_merge(piece *work, size_t place, fm_merge merge)
{
    work->keys[place] = (int32_t)(merge.rank << PLACE_BITS | place);
    work->symbols[place].result = merge.result;
}

static void start_piece(const fm_merges *merges, piece *work, const uint32_t *ids)
{
    const size_t count = work->range->count;
    int32_t *keys = work->keys;
    symbol *symbols = work->symbols;
    for (size_t i = 0; i < work->key_count; i += BLOCK) {
        for (size_t j = 0; j < BLOCK; j++) {
            work->keys[i + j] = NO_KEY;
        }
    }
    work->symbols[0] = (symbol){.id = FM_NO_TOKEN, .next = 1};
    for (size_t i = 1; i < count; i++) {
        const fm_merge merge = find_merge(merges, ids[i - 1], ids[i]);
        symbols[i] = (symbol){ids[i - 1], merge.result, (uint8_t)(i - 1), (uint8_t)(i + 1)};
        keys[i] = (int32_t)(merge.rank << PLACE_BITS | i);
    }
    work->symbols[count] = (symbol){ids[count - 1], 0, (uint8_t)(count - 1), (uint8_t)(count + 1)};
    work->symbols[count + 1] = (symbol){.id = FM_NO_TOKEN};
}

#if defined(__SSE2__) && !defined(__SSE4_1__)
/* SSE2 has no least of integers, but keys are in the same order when they are read as floats. */
static inline int32_t least_key(const piece *work)
{
    __m128 least = _mm_castsi128_ps(_mm_set1_epi32(NO_KEY));
    const __m128 *keys = (const void *)work->keys;
    const __m128 *end = (const void *)(work->keys + work->key_count);
    do {
        least = _mm_min_ps(least,
                           _mm_min_ps(_mm_min_ps(keys[0], keys[1]), _mm_min_ps(keys[2], keys[3])));
    } while ((keys += BLOCK / 4) < end);
    least = _mm_min_ps(least, _mm_movehl_ps(least, least));
    return _mm_cvtsi128_si32(_mm_castps_si128(_mm_min_ps(least, _mm_shuffle_ps(least, least, 1))));
}
#else
static inline int32_t least_key(const piece *work)
{
    int32_t least = NO_KEY;
    for (const int32_t *keys = work->keys; keys < work->keys + work->key_count; keys += BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            least = FM_MIN(least, keys[i]);
        }
    }
    return least;
}
#endif

static inline void ask_about(const fm_merges *merges, piece *work, size_t side, uint8_t place)
{
    work->places[side] = place;
    work->buckets[side] = fm_merge_bucket_of(merges, work->ids[side], work->ids[side + 1]);
    __builtin_prefetch(work->buckets[side]);
}

static inline void take_answer(const fm_merges *merges, piece *work, size_t side)
{
    note_merge(work, work->places[side],
               fm_merge_find(merges, work->buckets[side], work->ids[side], work->ids[side + 1]));
}

/* False if no merge is left. */
static inline bool merge_once(const fm_merges *merges, piece *work)
{
    const int32_t least = least_key(work);
    if (least >= NO_KEY) {
        return false;
    }
    symbol *symbols = work->symbols;
    const uint8_t place = (uint8_t)least;
    const symbol left = symbols[place];
    const uint8_t after = symbols[left.next].next;
    work->keys[left.next] = NO_KEY;
    symbols[place].id = left.result;
    symbols[place].next = after;
    symbols[after].previous = place;
    work->ids[0] = symbols[left.previous].id;
    work->ids[1] = left.result;
    work->ids[2] = symbols[after].id;
    ask_about(merges, work, 0, left.previous);
    ask_about(merges, work, 1, place);
    return true;
}

static void finish_piece(const piece *work, uint32_t *ids)
{
    size_t kept = 0;
    for (size_t at = 1; at <= work->range->count; at = work->symbols[at].next) {
        ids[work->range->start + kept++] = work->symbols[at].id;
    }
    work->range->count = kept;
}

static void merge_short(const fm_merges *shared, piece *pieces, size_t count, uint32_t *ids)
{
    const fm_merges copy = *shared; /* which no store can change, so it stays in registers */
    const fm_merges *merges = &copy;
    piece *active[FM_PIECES_AT_ONCE];
    size_t active_count = 0;
    for (piece *work = pieces; work < pieces + count; work++) {
        start_piece(merges, work, ids + work->range->start);
        active[active_count] = work;
        active_count += merge_once(merges, work);
    }
    while (active_count > 0) {
        for (size_t i = 0; i < active_count; i++) {
            take_answer(merges, active[i], 0);
            take_answer(merges, active[i], 1);
        }
        size_t kept = 0;
        for (size_t i = 0; i < active_count; i++) {
            active[kept] = active[i];
            kept += merge_once(merges, active[i]);
        }
        active_count = kept;
    }
    for (const piece *work = pieces; work < pieces + count; work++) {
        finish_piece(work, ids);
    }
}

static void sift_down(fm_merging *scratch, size_t at, uint64_t key)
{
    uint64_t *heap = scratch->heap;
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
        sift_down(scratch, 0, scratch->heap[scratch->heap_count]);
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

FM_PREFETCHER void prefetch_pairs(const fm_merges *merges, const uint32_t *ids, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (are_low(ids[i - 1], ids[i])) {
            __builtin_prefetch(&merges->of_low_ids[ids[i - 1]][ids[i]]);
        } else {
            __builtin_prefetch(fm_merge_bucket_of(merges, ids[i - 1], ids[i]));
        }
    }
}

static bool reserve_long(fm_merging *scratch, size_t count)
{
    return count < NO_PLACE && FM_RESERVE(scratch->links, scratch->link_capacity, count) &&
           FM_RESERVE(scratch->heap, scratch->heap_capacity, 2 * count);
}

bool fm_merges_apply(const fm_merges *merges, fm_merging *scratch, uint32_t *ids,
                     fm_id_range *ranges, size_t count)
{
    if (!FM_RESERVE(scratch->blocks, scratch->block_capacity,
                    FM_PIECES_AT_ONCE * blocks_for(SHORT_PIECE))) {
        return false;
    }
    piece pieces[FM_PIECES_AT_ONCE];
    size_t piece_count = 0;
    struct fm_merge_block *blocks = scratch->blocks;
    for (fm_id_range *range = ranges; range < ranges + count; range++) {
        uint32_t *first = ids + range->start;
        if (range->count > SHORT_PIECE) {
            if (!reserve_long(scratch, range->count)) {
                return false;
            }
            range->count = merge_long(merges, scratch, first, (uint32_t)range->count);
        } else if (range->count > 1) {
            piece *work = &pieces[piece_count++];
            work->range = range;
            work->key_count = blocks_for(range->count) * BLOCK;
            work->keys = (int32_t *)blocks;
            work->symbols = (symbol *)(work->keys + work->key_count);
            blocks += blocks_for(range->count);
            prefetch_pairs(merges, first, range->count);
        }
    }
    merge_short(merges, pieces, piece_count, ids);
    return true;
}

void fm_merging_free(fm_merging *scratch)
{
    free(scratch->blocks);
    free(scratch->links);
    free(scratch->heap);
}
