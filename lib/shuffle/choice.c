#include "shuffle/choice.h"

#include "base/apportion.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 11,
    BUCKETS = 1 << BUCKET_BITS,
    SIZES_AT_ONCE = 4096,
};

#define MOST_RECORDS (UINT64_C(1) << 62)
#define ENDLESS (~(fm_uint128)0)

typedef struct {
    fm_uint128 size;
    uint64_t count;
    uint64_t key; /* of one of its records */
} bucket;

typedef struct {
    fm_random random;
    fm_spool *sizes; /* NULL if each is 1 */
    uint64_t first;  /* the positions of the source's records */
    uint64_t end;
    bucket *buckets;
} search;

/* value * above / below, rounded down, or ENDLESS. */
static fm_uint128 scale(fm_uint128 value, uint64_t above, uint64_t below)
{
    const fm_uint128 whole = value / below;
    return above != 0 && whole >= ENDLESS / above ? ENDLESS
                                                  : whole * above + value % below * above / below;
}

static bool find_total(const fm_mix *mix, fm_uint128 *total, fm_error *error)
{
    fm_uint128 most = ENDLESS;
    for (size_t i = 0; i < mix->count; i++) {
        const fm_mix_source *source = &mix->sources[i];
        if (source->weight == 0) {
            continue;
        }
        if (source->size == 0) {
            return fm_fail(error, "the source '%s' has %s; leave it out, or give it the weight 0",
                           FM_SHOW_TEXT(source->files),
                           source->records == 0 ? "no records" : "a --mix-by total of 0");
        }
        most = FM_MIN(most, scale(source->size, mix->total_weight, source->weight));
    }
    const fm_uint128 asked = (fm_uint128)mix->total * (mix->field != NULL ? FM_MIX_SCALE : 1);
    *total = asked != 0 ? asked : most;
    return true;
}

/* Adds up the records whose keys are from `low` to `low + span`. */
static bool fill_buckets(search *self, uint64_t low, uint64_t span, unsigned shift, fm_error *error)
{
    const fm_random random = self->random;
    memset(self->buckets, 0, BUCKETS * sizeof *self->buckets);
    for (uint64_t first = self->first; first < self->end; first += SIZES_AT_ONCE) {
        const size_t count = (size_t)FM_MIN(self->end - first, (uint64_t)SIZES_AT_ONCE);
        uint64_t size = 1;
        const char *sizes = NULL;
        if (self->sizes != NULL && (sizes = fm_spool_at(self->sizes, first * sizeof size,
                                                        count * sizeof size, error)) == NULL) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            const uint64_t key = fm_choice_key(random, first + i);
            if (key - low <= span) {
                bucket *into = &self->buckets[(key - low) >> shift];
                if (sizes != NULL) {
                    memcpy(&size, sizes + i * sizeof size, sizeof size);
                }
                *into = (bucket){into->size + size, into->count + 1, key};
            }
        }
    }
    return true;
}

/*
 * The key of the first record, by ascending key, that does not fit in `room`, which is less than
 * the source's size. Each pass finds more of its leading bits, so nothing is sorted or held.
 */
static bool find_bound(search *self, fm_uint128 room, uint64_t *bound, fm_error *error)
{
    uint64_t low = 0;
    uint64_t span = UINT64_MAX;
    for (unsigned shift = 64 - BUCKET_BITS;; shift -= FM_MIN(shift, (unsigned)BUCKET_BITS)) {
        if (!fill_buckets(self, low, span, shift, error)) {
            return false;
        }
        size_t at = 0;
        for (; self->buckets[at].size <= room; at++) {
            room -= self->buckets[at].size;
        }
        if (self->buckets[at].count == 1) {
            *bound = self->buckets[at].key;
            return true;
        }
        low += (uint64_t)at << shift;
        span = (UINT64_C(1) << shift) - 1;
    }
}

static bool choose_from(fm_mix_source *source, fm_uint128 wanted, search *self, fm_error *error)
{
    self->first = self->end;
    self->end += source->records;
    if (wanted == 0) {
        return true;
    }
    if (wanted / source->size > MOST_RECORDS / source->records) {
        return fm_fail(error, "'%s' would have to give over 2^62 records; lower --total",
                       FM_SHOW_TEXT(source->files));
    }
    source->rounds = (uint64_t)(wanted / source->size);
    const fm_uint128 rest = wanted % source->size;
    return rest == 0 || find_bound(self, rest, &source->bound, error);
}

bool fm_mix_choose(fm_mix *mix, fm_random random, fm_spool *sizes, fm_error *error)
{
    fm_allotment *shares = malloc(mix->count * sizeof *shares);
    search self = {random, mix->field != NULL ? sizes : NULL,
                   .buckets = malloc(BUCKETS * sizeof(bucket))};
    fm_uint128 total = 0;
    bool ok = ((shares != NULL && self.buckets != NULL) || fm_fail_memory(error)) &&
              find_total(mix, &total, error);
    if (ok) {
        for (size_t i = 0; i < mix->count; i++) {
            shares[i].weight = mix->sources[i].weight;
        }
        fm_apportion(shares, mix->count, mix->total_weight, total);
    }
    for (size_t i = 0; ok && i < mix->count; i++) {
        ok = choose_from(&mix->sources[i], shares[i].size, &self, error);
    }
    free(shares);
    free(self.buckets);
    return ok;
}
