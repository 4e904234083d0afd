/* The verb dedupe, on one machine. */
#include "deepmap/dedupe/dedupe.h"

#include "deepmap/dedupe/finder.h"
#include "deepmap/dedupe/identity.h"
#include "store/spool.h"

/*
 * A record that waits for its verdict comes after its size in 4 bytes, if it is from the line after
 * the one before. Any other comes after ELSEWHERE and all of this.
 */
typedef struct {
    const char *source;
    uint64_t line;
    size_t size;
} waiting_record;

#define ELSEWHERE UINT32_MAX

typedef struct {
    fm_identity identity;

    /* For the lead alone. */
    uint64_t count;
    fm_finder finder;
    fm_spool waiting;
    waiting_record last; /* to be added, or later taken */
} deduper;

bool fm_dedupe_put(fm_job *lead, fm_span record, uint64_t number, uint64_t earlier, fm_error *error)
{
    if (earlier == FM_NO_RECORD) {
        return fm_job_put_handed(lead, FM_TO_OUTPUT, record, error);
    }
    if (!fm_job_put_handed(lead, FM_TO_REJECTS, record, error)) {
        return false;
    }
    if (lead->options->report == NULL) {
        return true;
    }
    fm_buffer *line = &lead->scratch;
    fm_buffer_clear(line);
    fm_buffer_add_text(line, "{\"record\":");
    fm_add_unsigned(line, number);
    fm_buffer_add_text(line, ",\"duplicate_of\":");
    fm_add_unsigned(line, earlier);
    fm_buffer_add_byte(line, '}');
    return fm_buffer_check(line, error) && fm_job_report(lead, fm_buffer_span(line), error);
}

static bool prepare(fm_job *lead, void *settings, fm_error *error)
{
    (void)lead;
    (void)error;
    fm_identity_settle(settings);
    return true;
}

static bool start(fm_job *job, fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    deduper *self = job->state;
    self->finder.memory = options->memory;
    self->finder.scratch_folder = self->waiting.scratch.folder = options->scratch_folder;
    self->finder.seen.keeps_records = options->report != NULL;
    return fm_identity_open(&self->identity, job->settings, error);
}

static bool hand_over(fm_job *job, fm_error *error)
{
    fm_identity *identity = &((deduper *)job->state)->identity;
    size_t count = 0;
    if (!fm_identify(identity, job, &count, error)) {
        return false;
    }
    fm_job_hand_over(job,
                     (fm_span){(const char *)identity->prints, count * sizeof *identity->prints});
    return true;
}

static void expect(const fm_job *lead, fm_span key)
{
    const deduper *self = lead->state;
    while (key.size > 0 && !self->finder.has_overflowed) {
        fm_fingerprint print;
        fm_result_take(&key, &print, sizeof print);
        fm_seen_expect(&self->finder.seen, print);
    }
}

static bool add_waiting(deduper *self, waiting_record head, const char *bytes, fm_error *error)
{
    const bool follows = head.source == self->last.source && head.line == self->last.line + 1;
    const uint32_t size = follows && head.size < ELSEWHERE ? (uint32_t)head.size : ELSEWHERE;
    self->last = head;
    return fm_spool_add(&self->waiting, &size, sizeof size, error) &&
           (size != ELSEWHERE || fm_spool_add(&self->waiting, &head, sizeof head, error)) &&
           fm_spool_add(&self->waiting, bytes, head.size, error);
}

/* Leaves the record's place and size in `last`. */
static const char *take_waiting(deduper *self, fm_spool_cursor *cursor, fm_error *error)
{
    uint32_t size = 0;
    if (!fm_spool_take(&self->waiting, cursor, &size, sizeof size, error)) {
        return NULL;
    }
    self->last.line++;
    self->last.size = size;
    return size != ELSEWHERE ||
                   fm_spool_take(&self->waiting, cursor, &self->last, sizeof self->last, error)
               ? fm_spool_next(&self->waiting, cursor, self->last.size, error)
               : NULL;
}

static bool decide(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    deduper *self = lead->state;
    const size_t count = fm_identity_load(&self->identity, key);
    const uint64_t number = self->count++;
    uint64_t earlier = FM_NO_RECORD;
    if (!fm_finder_add(&self->finder, self->identity.prints, count, number, &earlier, error)) {
        return false;
    }
    if (!self->finder.has_overflowed) {
        return fm_dedupe_put(lead, record, number, earlier, error);
    }
    return add_waiting(self, (waiting_record){lead->place.source, lead->place.line, record.size},
                       record.data, error);
}

static bool put_next_waiting(fm_job *lead, fm_spool_cursor *cursor, uint64_t number,
                             fm_error *error)
{
    deduper *self = lead->state;
    uint64_t earlier = FM_NO_RECORD;
    const char *bytes = take_waiting(self, cursor, error);
    if (bytes == NULL || !fm_verdicts_get(&self->finder.verdicts, number, &earlier, error)) {
        return false;
    }
    lead->place = (fm_record_place){self->last.source, self->last.line};
    const bool ok = fm_dedupe_put(lead, (fm_span){bytes, self->last.size}, number, earlier, error);
    if (!ok && error->kind != FM_ERROR_USAGE) {
        fm_error_locate(error, self->last.source, self->last.line);
    }
    return ok;
}

static bool put_waiting(fm_job *lead, fm_error *error)
{
    enum {
        REPORT_EVERY = 1024
    };
    deduper *self = lead->state;
    fm_finder *finder = &self->finder;
    fm_spool_cursor cursor = {0};
    self->last = (waiting_record){0};
    bool ok = !finder->has_overflowed || fm_finder_settle(finder, error);
    for (uint64_t number = finder->first_waiting; ok && number < finder->end_waiting; number++) {
        if (number % REPORT_EVERY == 0) {
            fm_report_progress(lead->reporter, "writing", cursor.next,
                               fm_spool_size(&self->waiting));
        }
        ok = put_next_waiting(lead, &cursor, number, error);
    }
    fm_buffer_free(&cursor.bytes);
    return ok;
}

static void stop(void *state)
{
    deduper *self = state;
    fm_identity_close(&self->identity);
    fm_finder_close(&self->finder);
    fm_spool_free(&self->waiting);
}

static const fm_option own_options[] = {
    {"by", 0, "FIELD", fm_option_texts, offsetof(fm_identity_settings, by),
     "compare records by this field; may repeat", NULL},
    {"words", 0, NULL, fm_option_flag, offsetof(fm_identity_settings, words),
     "compare strings by their words: no case, accents or punctuation", NULL},
    {"fold-digits", 0, NULL, fm_option_flag, offsetof(fm_identity_settings, fold_digits),
     "all numbers in strings are alike", NULL},
    {"near", 0, NULL, fm_option_flag, offsetof(fm_identity_settings, near),
     "drop similar texts too, found by MinHash", NULL},
    {"ngram", 0, "N", fm_option_positive, offsetof(fm_identity_settings, ngram),
     "compare runs of N words (default 5)", NULL},
    {"bands", 0, "N", fm_option_positive, offsetof(fm_identity_settings, bands),
     "more bands find less similar texts (default 14)", NULL},
    {"band-size", 0, "N", fm_option_positive, offsetof(fm_identity_settings, band_size),
     "larger bands need more similar texts (default 8)", NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"by", .excludes = "at"},
    {"ngram", .needs = "near"},
    {"bands", .needs = "near"},
    {"band-size", .needs = "near"},
    {"task", .needs = "stage",
     .reason = "dedupe needs all the records, and a task has only a share; use --stage, or "
               "feedmill-slurm"},
    {0},
};

const fm_deepmap_verb fm_verb_dedupe = {
    .state_size = sizeof(deduper),
    .start = start,
    .record = hand_over,
    .expect = expect,
    .decide = decide,
    .finish = put_waiting,
    .stop = stop,
    .judges_records = true,
    .keeps_records = true,
    .uses_memory = true,
    .kind = FM_VERB_KEYED,
    .settings_size = sizeof(fm_identity_settings),
    .options = own_options,
    .rules = rules,
    .prepare = prepare,
};
