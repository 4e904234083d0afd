/*
 * What the matcher finds, put in the order of the records, in bounded memory.
 */
#ifndef FM_DEEPMAP_DEDUPE_VERDICTS_H
#define FM_DEEPMAP_DEDUPE_VERDICTS_H

#include "deepmap/dedupe/fingerprint.h"
#include "store/sort/sorter.h"

/* Set the members up to `scratch_folder`, and leave the rest zero. */
typedef struct {
    uint64_t first_record;
    uint64_t count;     /* a stage's files may have grown since they were counted */
    bool wants_earlier; /* if not, any `earlier` may be given as 0 */
    uint64_t memory;
    const char *scratch_folder;

    uint8_t *marks; /* a bit for each record, if that fits and says enough; else NULL */
    fm_sorter sorter;
    uint64_t spread; /* from one record's key to the next */
    bool has_started;
    fm_next next;
    fm_sorted item;
} fm_verdicts;

/* Close them after a failure too. That is harmless on zeroed ones. */
bool fm_verdicts_open(fm_verdicts *verdicts, fm_error *error);

/* For an fm_match_taker, whose context is the verdicts. */
bool fm_verdicts_add(void *context, uint64_t record, uint64_t earlier, fm_error *error);

/* Gives the least `earlier` added for a record, or FM_NO_RECORD. Ask in ascending order. */
bool fm_verdicts_get(fm_verdicts *verdicts, uint64_t record, uint64_t *earlier, fm_error *error);

void fm_verdicts_close(fm_verdicts *verdicts);

#endif
