/*
 * Fingerprints with their records, dealt into buckets by one byte of the fingerprint, in a spill.
 * Equal fingerprints come back from one bucket, in the order in which they were added.
 *
 * The spill's size is what a large job waits for, so each takes about 16 bytes. The byte that chose
 * the first bucket is left out, and a record is a step from the one before it in the bucket.
 *
 *     fm_sightings_open; fm_sightings_add...; fm_spill_seal;
 *     for each bucket, fm_sightings_rewind and fm_sightings_read; fm_sightings_close.
 */
#ifndef FM_DEEPMAP_DEDUPE_SIGHTINGS_H
#define FM_DEEPMAP_DEDUPE_SIGHTINGS_H

#include "deepmap/dedupe/fingerprint.h"
#include "store/sort/spill.h"

enum {
    FM_SIGHTING_BUCKETS = 256,
    FM_SIGHTING_BATCH = 256,
};

typedef struct {
    fm_fingerprint print;
    uint64_t record;
} fm_sighting;

typedef struct {
    fm_sighting items[FM_SIGHTING_BATCH];
    size_t count;
} fm_sighting_batch;

typedef struct {
    fm_spill spill;
    uint64_t memory;
    unsigned depth;      /* which byte chooses the bucket */
    uint64_t first_byte; /* of those being read; below depth 0, of all */
    uint64_t last_records[FM_SIGHTING_BUCKETS];

    uint64_t unread; /* bytes of the bucket, beyond `rest` */
    uint64_t record; /* the last that was read */
    fm_span rest;    /* of `bytes` */
    char bytes[16 << 10];
} fm_sightings;

/* Close them after a failure too. That is harmless on zeroed ones. */
bool fm_sightings_open(fm_sightings *sightings, uint64_t memory, const char *scratch_folder,
                       fm_error *error);

/*
 * Fills and seals them with one bucket of `from`, dealt by the next byte, in at most `memory`. They
 * must be zeroed, or hold an earlier bucket, whose memory is then used again.
 */
bool fm_sightings_split(fm_sightings *sightings, fm_sightings *from, size_t bucket, uint64_t memory,
                        fm_error *error);

bool fm_sightings_add(fm_sightings *sightings, fm_fingerprint print, uint64_t record,
                      fm_error *error);

void fm_sightings_rewind(fm_sightings *sightings, size_t bucket);
fm_next fm_sightings_read(fm_sightings *sightings, fm_sighting_batch *batch, fm_error *error);

void fm_sightings_close(fm_sightings *sightings);

#endif
