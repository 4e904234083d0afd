/*
 * The lead's half of judging: it follows a record's entries (see judge.h), and remembers the values
 * of each condition with --unique.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_REPEATS_H
#define FM_DEEPMAP_VERBS_CHECKS_REPEATS_H

#include "deepmap/dedupe/seen.h"
#include "deepmap/verbs/checks/judge.h"

/* A zeroed one is ready. */
typedef struct {
    fm_seen *seen; /* for each condition */
    size_t seen_count;
    const char **sources; /* that records have come from */
    size_t source_count;
    size_t source_capacity;
    fm_span blamed; /* in the last entries: the path that failed first, if there is one */
    bool stopped;   /* the error is one of check's failures */
} fm_repeat_finder;

/* Sets `failed` if a condition with --unique does not hold. */
bool fm_repeat_finder_follow(fm_repeat_finder *repeats, fm_job *lead, fm_span entries, bool *failed,
                             fm_error *error);

void fm_repeat_finder_free(fm_repeat_finder *repeats);

#endif
