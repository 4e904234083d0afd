/*
 * The fingerprints met so far, in memory, each with the record that had it first.
 */
#ifndef FM_DEEPMAP_DEDUPE_SEEN_H
#define FM_DEEPMAP_DEDUPE_SEEN_H

#include "base/error.h"
#include "deepmap/dedupe/fingerprint.h"
#include "random/random.h"

enum {
    FM_SEEN_PARTS = 256, /* each grows alone, so growing never needs much beyond what is held */
};

typedef struct {
    uint64_t *slots; /* a fingerprint and perhaps a record; free if its first word is 0 */
    size_t size;
    size_t count;
} fm_seen_part;

/* Set `keeps_records` and leave the rest zero. Without it, every first record is given as 0. */
typedef struct {
    bool keeps_records;
    uint64_t memory; /* in use */
    fm_seen_part parts[FM_SEEN_PARTS];
} fm_seen;

static inline size_t fm_seen_slot_words(const fm_seen *seen)
{
    return seen->keeps_records ? 3 : 2;
}

static inline uint64_t *fm_seen_find_slot(const fm_seen_part *part, size_t words,
                                          fm_fingerprint print)
{
    uint64_t *slot = part->slots + fm_bits_below(print.low, part->size) * words;
    const uint64_t *end = part->slots + part->size * words;
    while (slot[0] != 0 && (slot[0] != print.high || slot[1] != print.low)) {
        slot = slot + words == end ? part->slots : slot + words;
    }
    return slot;
}

bool fm_seen_grow(fm_seen *seen, fm_seen_part *part, fm_error *error);

/* Asks the processor for the place of a fingerprint that will soon be added. */
FM_PREFETCHER void fm_seen_expect(const fm_seen *seen, fm_fingerprint print)
{
    const fm_seen_part *part = &seen->parts[print.high % FM_SEEN_PARTS];
    if (part->size > 0) {
        __builtin_prefetch(
            part->slots + fm_bits_below(print.low, part->size) * fm_seen_slot_words(seen), 1);
    }
}

/* `first` is the least record that had the fingerprint until now, or FM_NO_RECORD. */
static inline bool fm_seen_add_one(fm_seen *seen, fm_fingerprint print, uint64_t record,
                                   uint64_t *first, fm_error *error)
{
    fm_seen_part *part = &seen->parts[print.high % FM_SEEN_PARTS];
    if ((part->count + 1) * 5 > part->size * 4 && !fm_seen_grow(seen, part, error)) {
        return false;
    }
    uint64_t *slot = fm_seen_find_slot(part, fm_seen_slot_words(seen), print);
    *first = slot[0] == 0 ? FM_NO_RECORD : seen->keeps_records ? slot[2] : 0;
    part->count += slot[0] == 0;
    slot[0] = print.high;
    slot[1] = print.low;
    if (seen->keeps_records) {
        slot[2] = FM_MIN(*first, record);
    }
    return true;
}

/* Adds a record's fingerprints. `earlier` is the first record with any of them, or FM_NO_RECORD. */
bool fm_seen_add(fm_seen *seen, const fm_fingerprint *prints, size_t count, uint64_t record,
                 uint64_t *earlier, fm_error *error);

/* That first record, with nothing added. */
uint64_t fm_seen_find(const fm_seen *seen, const fm_fingerprint *prints, size_t count);

typedef bool fm_seen_taker(void *context, fm_fingerprint print, uint64_t record, fm_error *error);

/* Hands over all that is held, in no set order. */
bool fm_seen_each(const fm_seen *seen, fm_seen_taker *take, void *context, fm_error *error);

/* Each leaves it empty and ready; the first keeps its memory. */
void fm_seen_clear(fm_seen *seen);
void fm_seen_free(fm_seen *seen);

#endif
