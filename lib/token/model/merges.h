/*
 * Byte-pair encoding's list of merges, as a table from a pair of ids to its rank in the list and
 * the id that it makes.
 */
#ifndef FM_TOKEN_MODEL_MERGES_H
#define FM_TOKEN_MODEL_MERGES_H

#include "base/vector.h"
#include "token/model/vocabulary.h"

enum {
    FM_NO_RANK = (1 << 22) - 1,
    FM_BUCKET_MERGES = 4,
    FM_LOW_IDS = 264, /* a byte-level vocabulary starts with a few special tokens and the bytes */
};

typedef uint32_t fm_merge_lanes __attribute__((vector_size(FM_VECTOR_SIZE)));

/* One line of the processor's cache. A free place is all ones. */
typedef struct {
    fm_merge_lanes lefts;
    fm_merge_lanes rights;
    uint32_t ranks[FM_BUCKET_MERGES];
    uint32_t results[FM_BUCKET_MERGES]; /* the first has FM_OVERFLOWED if one did not fit */
} fm_merge_bucket;

#define FM_OVERFLOWED (UINT32_C(1) << 31)

typedef struct {
    uint32_t rank; /* FM_NO_RANK if the pair has no merge */
    uint32_t result;
} fm_merge;

typedef struct {
    fm_merge_bucket *buckets;
    size_t count;
    fm_merge (*of_low_ids)[FM_LOW_IDS]; /* the same again, for pairs of those */
} fm_merges;

/* The table lies in the file's arena. A merge's right half loses `prefix_size` bytes. */
bool fm_merges_read(fm_merges *merges, fm_token_file *file, const fm_json *list,
                    const fm_token_vocabulary *vocabulary, size_t prefix_size);

static inline fm_merge_bucket *fm_merge_bucket_of(const fm_merges *merges, uint32_t left,
                                                  uint32_t right)
{
    const uint64_t hash = ((uint64_t)left << 32 | right) * UINT64_C(0x9e3779b97f4a7c15);
    return merges->buckets + ((hash >> 32) * merges->count >> 32);
}

/* FM_BUCKET_MERGES if the pair is not in the bucket. */
static inline uint32_t fm_merge_place(const fm_merge_bucket *bucket, uint32_t left, uint32_t right)
{
    const fm_merge_lanes same =
        (fm_merge_lanes)((bucket->lefts == left) & (bucket->rights == right));
    const uint32_t bits = fm_vector_bits((fm_vector)same);
    return (uint32_t)__builtin_ctz(bits | 1U << FM_VECTOR_SIZE) / sizeof left;
}

/* Starts at the pair's bucket. Whether it finds the pair takes no branch. */
static inline fm_merge fm_merge_find(const fm_merges *merges, const fm_merge_bucket *bucket,
                                     uint32_t left, uint32_t right)
{
    for (;; bucket = bucket + 1 == merges->buckets + merges->count ? merges->buckets : bucket + 1) {
        const uint32_t place = fm_merge_place(bucket, left, right);
        const uint32_t missing = -(place / FM_BUCKET_MERGES);
        if (__builtin_expect((missing & bucket->results[0] & FM_OVERFLOWED) == 0, true)) {
            return (fm_merge){(bucket->ranks[place % FM_BUCKET_MERGES] | missing) & FM_NO_RANK,
                              bucket->results[place % FM_BUCKET_MERGES] & ~FM_OVERFLOWED};
        }
    }
}

#endif
