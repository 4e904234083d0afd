/*
 * Which records repeat an earlier one, on one machine and in bounded memory. While the fingerprints
 * fit, each record is judged as it comes. From then on the verdicts wait for the end of the input.
 * They are the same either way. Under --lines, each line is a record to it.
 *
 *     for each record: fm_finder_make_room; fm_finder_add; keep it if the finder `has_overflowed`;
 *     if any was kept: fm_finder_settle, and fm_verdicts_get for each of them;
 *     fm_finder_close.
 */
#ifndef FM_DEEPMAP_DEDUPE_FINDER_H
#define FM_DEEPMAP_DEDUPE_FINDER_H

#include "deepmap/dedupe/matcher.h"
#include "deepmap/dedupe/seen.h"
#include "deepmap/dedupe/verdicts.h"

/* Set the first two members and `seen.keeps_records`, and leave the rest zero. */
typedef struct {
    uint64_t memory;
    const char *scratch_folder;
    fm_seen seen;
    bool has_overflowed;
    fm_sightings sightings;
    fm_verdicts verdicts; /* on the records from the overflow on */
} fm_finder;

bool fm_finder_overflow(fm_finder *finder, uint64_t record, fm_error *error);

/* Overflows if it must. `record` is the next to be added. */
static inline bool fm_finder_make_room(fm_finder *finder, uint64_t record, fm_error *error)
{
    return finder->has_overflowed || finder->seen.memory <= finder->memory ||
           fm_finder_overflow(finder, record, error);
}

/*
 * Takes the bytes of a record's fingerprints. Records come in ascending order. `earlier` is as in
 * fm_seen_add, unless the finder has overflowed.
 */
bool fm_finder_add(fm_finder *finder, fm_span prints, uint64_t record, uint64_t *earlier,
                   fm_error *error);

/* Ends the adding, and fills `verdicts`. */
bool fm_finder_settle(fm_finder *finder, fm_error *error);

void fm_finder_close(fm_finder *finder);

#endif
