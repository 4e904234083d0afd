#include "deepmap/dedupe/finder.h"

#include "io/spool.h"

#include <malloc.h>

typedef struct {
    fm_fingerprint print;
    uint64_t record;
} seen_entry;

static bool put_aside(void *context, fm_fingerprint print, uint64_t record, fm_error *error)
{
    const seen_entry entry = {print, record};
    return fm_spool_add(context, &entry, sizeof entry, error);
}

/* What was seen goes by way of the disk, so that it and the matcher can each have all the memory.
 */
bool fm_finder_overflow(fm_finder *finder, uint64_t record, fm_error *error)
{
    fm_spool aside = {.scratch.folder = finder->scratch_folder};
    finder->has_overflowed = true;
    finder->first_waiting = finder->end_waiting = record;
    bool ok = fm_seen_each(&finder->seen, put_aside, &aside, error);
    fm_seen_free(&finder->seen);
    malloc_trim(0); /* the matcher takes one block, which the holes in the heap cannot serve */
    ok = ok &&
         fm_matcher_open(&finder->matcher, finder->memory / 4 * 3, finder->scratch_folder, error);
    while (ok && aside.next < fm_spool_size(&aside)) {
        seen_entry entry;
        ok = fm_spool_take(&aside, &entry, sizeof entry, error) &&
             fm_matcher_add(&finder->matcher, entry.print, entry.record, error);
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
        ok = finder->has_overflowed ? fm_matcher_add(&finder->matcher, print, record, error)
                                    : fm_seen_add_one(&finder->seen, print, record, &first, error);
        *earlier = FM_MIN(*earlier, first);
    }
    finder->end_waiting = record + 1;
    return ok;
}

bool fm_finder_settle(fm_finder *finder, fm_error *error)
{
    const bool wants_earlier = finder->seen.keeps_records;
    const fm_verdict_options options = {finder->first_waiting,
                                        finder->end_waiting - finder->first_waiting, wants_earlier,
                                        finder->memory / 4, finder->scratch_folder};
    const fm_match_taker taker = {fm_verdicts_add, &finder->verdicts, wants_earlier};
    const bool ok = fm_verdicts_open(&finder->verdicts, &options, error) &&
                    fm_matcher_run(&finder->matcher, taker, error);
    fm_matcher_close(&finder->matcher);
    return ok;
}

void fm_finder_close(fm_finder *finder)
{
    fm_seen_free(&finder->seen);
    fm_matcher_close(&finder->matcher);
    fm_verdicts_close(&finder->verdicts);
}
