#include "deepmap/dedupe/sightings.h"

#include "base/binary.h"

enum {
    PRINT_SIZE = sizeof(fm_fingerprint) - 1,
    LONGEST_SIGHTING = PRINT_SIZE + FM_LONGEST_VARINT,
    LEAST_MEMORY = 256 << 10,
    SLACK = FM_SIGHTING_BUCKETS << 12,
};

bool fm_sightings_open(fm_sightings *sightings, uint64_t memory, const char *scratch_folder,
                       fm_error *error)
{
    *sightings = (fm_sightings){.memory = FM_MAX(memory, (uint64_t)LEAST_MEMORY)};
    return fm_spill_open(&sightings->spill, FM_SIGHTING_BUCKETS,
                         (size_t)(sightings->memory / FM_SIGHTING_BUCKETS), scratch_folder, error);
}

/* The low half goes first, since the stages share the fingerprints out by the high half. */
static size_t bucket_of(fm_fingerprint print, unsigned depth)
{
    return (uint8_t)((depth < sizeof print.low ? print.low : print.high) >> depth % 8 * 8);
}

bool fm_sightings_add(fm_sightings *sightings, fm_fingerprint print, uint64_t record,
                      fm_error *error)
{
    const size_t bucket = bucket_of(print, sightings->depth);
    const uint64_t step = fm_zigzag(record - sightings->last_records[bucket]);
    sightings->last_records[bucket] = record;
    char spare[LONGEST_SIGHTING];
    char *room = fm_spill_room(&sightings->spill, bucket, sizeof spare);
    char *bytes = room != NULL ? room : spare;
    fm_store64(bytes, print.high);
    fm_store64(bytes + sizeof print.high, print.low >> 8);
    const size_t size = PRINT_SIZE + fm_store_varint(bytes + PRINT_SIZE, step);
    if (room == NULL) {
        return fm_spill_add(&sightings->spill, bucket, (fm_span){spare, size}, error);
    }
    fm_spill_advance(&sightings->spill, bucket, size);
    return true;
}

bool fm_sightings_split(fm_sightings *sightings, fm_sightings *from, size_t bucket, uint64_t memory,
                        fm_error *error)
{
    fm_sightings_rewind(from, bucket);
    /* Steps grow longer, and buckets are not quite equal. */
    const uint64_t enough = FM_MIN(from->unread / 2 * 3 + SLACK, memory);
    bool ok = true;
    if (fm_spill_memory(&sightings->spill) >= enough / 8 * 7) {
        fm_spill_clear(&sightings->spill);
        memset(sightings->last_records, 0, sizeof sightings->last_records);
    } else {
        fm_sightings_close(sightings);
        ok = fm_sightings_open(sightings, enough, from->spill.scratch.folder, error);
    }
    sightings->depth = from->depth + 1;
    sightings->first_byte = from->first_byte;
    fm_sighting_batch batch;
    fm_next next = FM_NEXT_END;
    while (ok && (next = fm_sightings_read(from, &batch, error)) == FM_NEXT_ITEM) {
        for (size_t i = 0; ok && i < batch.count; i++) {
            ok = fm_sightings_add(sightings, batch.items[i].print, batch.items[i].record, error);
        }
    }
    return ok && next == FM_NEXT_END && fm_spill_seal(&sightings->spill, error);
}

void fm_sightings_rewind(fm_sightings *sightings, size_t bucket)
{
    if (sightings->depth == 0) {
        sightings->first_byte = bucket;
    }
    sightings->unread = fm_spill_rewind(&sightings->spill, bucket);
    sightings->record = 0;
    sightings->rest = (fm_span){sightings->bytes, 0};
}

static bool refill(fm_sightings *sightings, fm_error *error)
{
    const size_t kept = sightings->rest.size;
    const size_t more = (size_t)FM_MIN(sightings->unread, (uint64_t)sizeof sightings->bytes - kept);
    memmove(sightings->bytes, sightings->rest.data, kept);
    sightings->unread -= more;
    sightings->rest = (fm_span){sightings->bytes, kept + more};
    return fm_spill_read(&sightings->spill, sightings->bytes + kept, more, error);
}

fm_next fm_sightings_read(fm_sightings *sightings, fm_sighting_batch *batch, fm_error *error)
{
    if (sightings->rest.size < (size_t)FM_SIGHTING_BATCH * LONGEST_SIGHTING &&
        !refill(sightings, error)) {
        return FM_NEXT_FAILED;
    }
    fm_span rest = sightings->rest;
    uint64_t record = sightings->record;
    size_t count = 0;
    for (; count < FM_SIGHTING_BATCH && rest.size > 0; count++) {
        const fm_fingerprint print = {
            fm_load64(rest.data),
            fm_load64(rest.data + sizeof print.high) << 8 | sightings->first_byte,
        };
        uint64_t step = 0;
        rest = fm_span_after(rest, PRINT_SIZE);
        fm_take_varint(&rest, &step);
        record += fm_undo_zigzag(step);
        batch->items[count] = (fm_sighting){print, record};
    }
    sightings->rest = rest;
    sightings->record = record;
    batch->count = count;
    return count > 0 ? FM_NEXT_ITEM : FM_NEXT_END;
}

void fm_sightings_close(fm_sightings *sightings)
{
    fm_spill_close(&sightings->spill);
}
