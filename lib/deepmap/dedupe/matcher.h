/*
 * Which records share a fingerprint, among any number of them, in bounded memory. The fingerprints
 * are dealt into buckets, and each bucket's go through a table that fits the processor's
 * cache. A bucket with too many for it is dealt again, in memory if it fits. One machine passes
 * what is found straight to the verdicts. Across machines, matching is a stage.
 */
#ifndef FM_DEEPMAP_DEDUPE_MATCHER_H
#define FM_DEEPMAP_DEDUPE_MATCHER_H

#include "deepmap/dedupe/sightings.h"

typedef struct {
    bool (*take)(void *context, uint64_t record, uint64_t earlier, fm_error *error);
    void *context;
    bool wants_earlier; /* if not, `earlier` is 0, and only the quickest order is allowed */
} fm_match_taker;

/*
 * Seals the sightings. For each fingerprint, it hands over every record that has it but the first,
 * with that first. Such a record may come again, with that or another earlier one. Sightings may be
 * in any order, but it is quickest if each fingerprint came first with its first record.
 */
bool fm_match_sightings(fm_sightings *sightings, fm_match_taker taker, fm_error *error);

#endif
