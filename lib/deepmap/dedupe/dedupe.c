/* The verb dedupe, on one machine. */
#include "deepmap/dedupe/dedupe.h"

#include "deepmap/dedupe/finder.h"
#include "deepmap/dedupe/line_list.h"
#include "deepmap/dedupe/waiting_list.h"

enum {
    LINES_AHEAD = 8, /* whose places in the table are being fetched */
    REPORT_EVERY = 1024,
};

typedef struct {
    fm_identity identity;
    fm_line_list lines;

    /* For the lead alone. */
    uint64_t count;
    uint64_t line_count;
    fm_finder finder;
    fm_waiting_list waiting;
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
    const fm_identity_settings *own = job->settings;
    deduper *self = job->state;
    self->finder.memory = options->memory;
    self->finder.scratch_folder = self->waiting.spool.scratch.folder = options->scratch_folder;
    self->finder.seen.keeps_records = options->report != NULL && !own->lines;
    return fm_identity_open(&self->identity, own, error);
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

static bool decide(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    deduper *self = lead->state;
    const uint64_t number = self->count++;
    uint64_t earlier = FM_NO_RECORD;
    return fm_finder_make_room(&self->finder, number, error) &&
           fm_finder_add(&self->finder, key, number, &earlier, error) &&
           (self->finder.has_overflowed
                ? fm_waiting_list_add(&self->waiting, lead->place, (fm_span){0}, record, error)
                : fm_dedupe_put(lead, record, number, earlier, error));
}

static bool hand_over_lines(fm_job *job, fm_error *error)
{
    deduper *self = job->state;
    fm_buffer_clear(&job->out);
    if (!fm_line_list_find(&self->lines, &self->identity, job, true, &job->out, error)) {
        return false;
    }
    fm_job_hand_over(job, fm_buffer_span(&job->out));
    return true;
}

/* The finder overflows only between records, so a record's lines all wait, or none does. */
static bool decide_on_lines(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    const size_t size = sizeof(fm_fingerprint);
    deduper *self = lead->state;
    const uint64_t number = self->count++;
    fm_span prints = key;
    bool ok = fm_line_list_load(&self->lines, &prints, error) &&
              fm_finder_make_room(&self->finder, self->line_count, error);
    const size_t count = self->lines.head.count;
    for (size_t i = 0; ok && i < count; i++) {
        if (i % LINES_AHEAD == 0) {
            expect(lead, (fm_span){prints.data + i * size,
                                   FM_MIN(count - i, (size_t)2 * LINES_AHEAD) * size});
        }
        uint64_t earlier = FM_NO_RECORD;
        ok = fm_finder_add(&self->finder, (fm_span){prints.data + i * size, size},
                           self->line_count++, &earlier, error);
        self->lines.items[i].is_repeat = earlier != FM_NO_RECORD;
    }
    return ok && (self->finder.has_overflowed
                      ? fm_waiting_list_add(&self->waiting, lead->place,
                                            fm_span_between(key.data, prints.data), record, error)
                      : fm_line_list_put(&self->lines, lead, record, number, error));
}

static bool put_next_waiting(fm_job *lead, uint64_t number, fm_error *error)
{
    deduper *self = lead->state;
    fm_verdicts *verdicts = &self->finder.verdicts;
    fm_span text;
    if (!fm_waiting_list_take(&self->waiting, &text, error)) {
        return false;
    }
    lead->place = self->waiting.taken;
    uint64_t earlier = FM_NO_RECORD;
    const bool ok =
        self->identity.settings->lines
            ? fm_line_list_load(&self->lines, &text, error) &&
                  fm_line_list_judge(&self->lines, verdicts, &self->line_count, error) &&
                  fm_line_list_put(&self->lines, lead, text, number, error)
            : fm_verdicts_get(verdicts, number, &earlier, error) &&
                  fm_dedupe_put(lead, text, number, earlier, error);
    if (!ok && error->kind != FM_ERROR_USAGE) {
        fm_error_locate(error, lead->place.source, lead->place.line);
    }
    return ok;
}

static bool put_waiting(fm_job *lead, fm_error *error)
{
    deduper *self = lead->state;
    const fm_waiting_list *waiting = &self->waiting;
    bool ok = !self->finder.has_overflowed || fm_finder_settle(&self->finder, error);
    self->line_count = self->finder.verdicts.first_record;
    for (uint64_t number = self->count - waiting->count; ok && number < self->count; number++) {
        if (number % REPORT_EVERY == 0) {
            fm_report_progress(lead->reporter, "writing", waiting->spool.next,
                               fm_spool_size(&waiting->spool));
        }
        ok = put_next_waiting(lead, number, error);
    }
    return ok;
}

static void stop(void *state)
{
    deduper *self = state;
    fm_identity_close(&self->identity);
    fm_finder_close(&self->finder);
    fm_line_list_free(&self->lines);
    fm_spool_free(&self->waiting.spool);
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
    {"lines", 0, NULL, fm_option_flag, offsetof(fm_identity_settings, lines),
     "remove from each text the lines that came earlier", NULL},
    {"min-length", 0, "N", fm_option_count, offsetof(fm_identity_settings, min_length),
     "spare the lines of fewer than N characters", NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"lines", .excludes = "near verbatim"},
    {"min-length", .needs = "lines"},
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
    .effect = FM_READS_TEXT,
    .settings_size = sizeof(fm_identity_settings),
    .options = own_options,
    .rules = rules,
    .prepare = prepare,
};

/* It changes records, so the engine must know it for another verb. */
static const fm_deepmap_verb dedupe_lines = {
    .state_size = sizeof(deduper),
    .start = start,
    .record = hand_over_lines,
    .decide = decide_on_lines,
    .finish = put_waiting,
    .stop = stop,
    .judges_records = true,
    .uses_memory = true,
    .kind = FM_VERB_KEYED,
    .effect = FM_READS_TEXT,
};

const fm_deepmap_verb *fm_dedupe_choose(fm_deepmap_options *options,
                                        const fm_identity_settings *settings)
{
    if (settings->lines && settings->by.count > 0) {
        options->at = settings->by;
    }
    return settings->lines ? &dedupe_lines : &fm_verb_dedupe;
}
