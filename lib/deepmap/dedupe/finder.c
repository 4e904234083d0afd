#include "deepmap/dedupe/finder.h"

#include "io/spool.h"

#include <malloc.h>

static bool put_aside(void *context, fm_fingerprint print, uint64_t record, fm_error *error)
{
    const fm_sighting entry = {print, record};
    return fm_spool_add(context, &entry, sizeof entry, error);
}

/* What was seen goes by way of the disk, so that the sightings too can have all the memory. */
bool fm_finder_overflow(fm_finder *finder, uint64_t record, fm_error *error)
{
    fm_spool aside = {.scratch.folder = finder->scratch_folder};
    finder->has_overflowed = true;
    finder->verdicts = (fm_verdicts){record, 0, finder->seen.keeps_records, finder->memory / 4,
                                     .scratch_folder = finder->scratch_folder};
    bool ok = fm_seen_each(&finder->seen, put_aside, &aside, error);
    fm_seen_free(&finder->seen);
    malloc_trim(0); /* the sightings take one block, which the holes in the heap cannot serve */
    ok = ok && fm_sightings_open(&finder->sightings, finder->memory / 4 * 3, finder->scratch_folder,
                                 error);
    while (ok && aside.next < fm_spool_size(&aside)) {
        fm_sighting entry;
        ok = fm_spool_take(&aside, &entry, sizeof entry, error) &&
             fm_sightings_add(&finder->sightings, entry.print, entry.record, error);
    }
    fm_spool_free(&aside);
    return ok;
}

bool fm_finder_add(fm_finder *finder, fm_span prints, uint64_t record, uint64_t *earlier,
                   fm_error *error)
{
    bool ok = true;
    *earlier = FM_NO_RECORD;
    for (size_t at = 0; ok && at < prints.size; at += sizeof(fm_fingerprint)) {
        fm_fingerprint print;
        uint64_t first = FM_NO_RECORD;
        memcpy(&print, prints.data + at, sizeof print);
        ok = finder->has_overflowed ? fm_sightings_add(&finder->sightings, print, record, error)
                                    : fm_seen_add_one(&finder->seen, print, record, &first, error);
        *earlier = FM_MIN(*earlier, first);
    }
    finder->verdicts.count = record + 1 - finder->verdicts.first_record;
    return ok;
}

bool fm_finder_settle(fm_finder *finder, fm_error *error)
{
    const fm_match_taker taker = {fm_verdicts_add, &finder->verdicts, finder->seen.keeps_records};
    const bool ok = fm_verdicts_open(&finder->verdicts, error) &&
                    fm_match_sightings(&finder->sightings, taker, error);
    fm_sightings_close(&finder->sightings);
    return ok;
}

void fm_finder_close(fm_finder *finder)
{
    fm_seen_free(&finder->seen);
    fm_sightings_close(&finder->sightings);
    fm_verdicts_close(&finder->verdicts);
}
