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
    uint64_t memory;
    fm_sightings sightings;
} fm_matcher;

/* Close it after a failure too. That is harmless on a zeroed one. */
bool fm_matcher_open(fm_matcher *matcher, uint64_t memory, const char *scratch_folder,
                     fm_error *error);

/* In any order, but it is quickest if each fingerprint comes first with its first record. */
static inline bool fm_matcher_add(fm_matcher *matcher, fm_fingerprint print, uint64_t record,
                                  fm_error *error)
{
    return fm_sightings_add(&matcher->sightings, print, record, error);
}

typedef struct {
    bool (*take)(void *context, uint64_t record, uint64_t earlier, fm_error *error);
    void *context;
    bool wants_earlier; /* if not, `earlier` is 0, and only the quickest order is allowed */
} fm_match_taker;

/*
 * For each fingerprint, hands over every record that has it but the first, with that first. Such a
 * record may come again, with that or another earlier one.
 */
bool fm_matcher_run(fm_matcher *matcher, fm_match_taker taker, fm_error *error);

void fm_matcher_close(fm_matcher *matcher);

#endif
