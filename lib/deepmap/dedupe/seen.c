#include "deepmap/dedupe/seen.h"

#include <stdlib.h>

enum {
    FIRST_SLOTS = 8,
};

bool fm_seen_grow(fm_seen *seen, fm_seen_part *part, fm_error *error)
{
    const size_t words = fm_seen_slot_words(seen);
    fm_seen_part larger = {.size = FM_MAX(part->size + part->size / 2, (size_t)FIRST_SLOTS),
                           .count = part->count};
    larger.slots = calloc(larger.size, words * sizeof *larger.slots);
    if (larger.slots == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < part->size; i++) {
        const uint64_t *slot = part->slots + i * words;
        if (slot[0] != 0) {
            uint64_t *moved = fm_seen_find_slot(&larger, words, (fm_fingerprint){slot[0], slot[1]});
            moved[0] = slot[0];
            moved[1] = slot[1];
            moved[words - 1] = slot[words - 1];
        }
    }
    seen->memory += (larger.size - part->size) * words * sizeof *larger.slots;
    free(part->slots);
    *part = larger;
    return true;
}

bool fm_seen_add(fm_seen *seen, const fm_fingerprint *prints, size_t count, uint64_t record,
                 uint64_t *earlier, fm_error *error)
{
    *earlier = FM_NO_RECORD;
    for (size_t i = 0; i < count; i++) {
        uint64_t first = FM_NO_RECORD;
        if (!fm_seen_add_one(seen, prints[i], record, &first, error)) {
            return false;
        }
        *earlier = FM_MIN(*earlier, first);
    }
    return true;
}

uint64_t fm_seen_find(const fm_seen *seen, const fm_fingerprint *prints, size_t count)
{
    uint64_t first = FM_NO_RECORD;
    for (size_t i = 0; i < count; i++) {
        fm_seen_expect(seen, prints[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const fm_seen_part *part = &seen->parts[prints[i].high % FM_SEEN_PARTS];
        const uint64_t *slot =
            part->size == 0 ? NULL : fm_seen_find_slot(part, fm_seen_slot_words(seen), prints[i]);
        if (slot != NULL && slot[0] != 0) {
            first = FM_MIN(first, seen->keeps_records ? slot[2] : 0);
        }
    }
    return first;
}

bool fm_seen_each(const fm_seen *seen, fm_seen_taker *take, void *context, fm_error *error)
{
    for (const fm_seen_part *part = seen->parts; part < seen->parts + FM_SEEN_PARTS; part++) {
        for (size_t i = 0; i < part->size; i++) {
            const uint64_t *slot = part->slots + i * fm_seen_slot_words(seen);
            if (slot[0] != 0 && !take(context, (fm_fingerprint){slot[0], slot[1]},
                                      seen->keeps_records ? slot[2] : 0, error)) {
                return false;
            }
        }
    }
    return true;
}

void fm_seen_clear(fm_seen *seen)
{
    for (fm_seen_part *part = seen->parts; part < seen->parts + FM_SEEN_PARTS; part++) {
        if (part->count > 0) {
            memset(part->slots, 0, part->size * fm_seen_slot_words(seen) * sizeof *part->slots);
            part->count = 0;
        }
    }
}

void fm_seen_free(fm_seen *seen)
{
    for (size_t i = 0; i < FM_SEEN_PARTS; i++) {
        free(seen->parts[i].slots);
    }
    *seen = (fm_seen){.keeps_records = seen->keeps_records};
}
