#include "deepmap/dedupe/matcher.h"

#include "deepmap/dedupe/seen.h"

enum {
    /* A look-up in a table of 20 MB took 70 ns, which is more than dealing a bucket again. */
    TABLE_MEMORY = 1 << 20,
};

typedef struct {
    fm_match_taker taker;
    uint64_t memory;
    fm_seen seen;
    bool is_in_order; /* no fingerprint of the bucket has come with a record before its first */
} matching;

static bool match_batch(matching *self, const fm_sighting_batch *batch, fm_error *error)
{
    for (const fm_sighting *item = batch->items; item < batch->items + batch->count; item++) {
        uint64_t first = FM_NO_RECORD;
        if (!fm_seen_add_one(&self->seen, item->print, item->record, &first, error)) {
            return false;
        }
        if (first == FM_NO_RECORD || first == item->record) {
            continue;
        }
        self->is_in_order &= first < item->record;
        if (self->is_in_order &&
            !self->taker.take(self->taker.context, item->record, first, error)) {
            return false;
        }
    }
    return true;
}

static bool is_full(const matching *self)
{
    return self->seen.memory > TABLE_MEMORY;
}

/* Stops early if the table is full. */
static bool pass_over(matching *self, fm_sightings *sightings, size_t bucket, fm_error *error)
{
    fm_sighting_batch batch;
    fm_next next = FM_NEXT_END;
    self->is_in_order = true;
    fm_sightings_rewind(sightings, bucket);
    while (!is_full(self) && (next = fm_sightings_read(sightings, &batch, error)) == FM_NEXT_ITEM) {
        if (!match_batch(self, &batch, error)) {
            return false;
        }
    }
    return next != FM_NEXT_FAILED;
}

/* It ends, since each level of buckets takes a byte more of the fingerprint. */
static bool match_buckets(matching *self, fm_sightings *sightings, fm_error *error)
{
    fm_sightings parts = {0};
    bool must_split = false; /* buckets are alike, so after one has, the others are not tried */
    bool ok = true;
    for (size_t bucket = 0; ok && bucket < FM_SIGHTING_BUCKETS; bucket++) {
        if (!must_split) {
            fm_seen_clear(&self->seen);
            /* After one pass the table has the first records, so a second finds all in order. */
            ok = pass_over(self, sightings, bucket, error) &&
                 (self->is_in_order || pass_over(self, sightings, bucket, error));
        }
        if (is_full(self)) {
            fm_seen_free(&self->seen);
            must_split = true;
        }
        ok = ok &&
             (!must_split || (fm_sightings_split(&parts, sightings, bucket, self->memory, error) &&
                              match_buckets(self, &parts, error)));
    }
    fm_sightings_close(&parts);
    return ok;
}

bool fm_match_sightings(fm_sightings *sightings, fm_match_taker taker, fm_error *error)
{
    matching self = {taker, sightings->memory, .seen.keeps_records = taker.wants_earlier};
    const bool ok =
        fm_spill_seal(&sightings->spill, error) && match_buckets(&self, sightings, error);
    fm_seen_free(&self.seen);
    return ok;
}
