/* check and filter: what follows from whether a record passes. */
#include "deepmap/verbs/checks/repeats.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fm_judge judge;
    fm_buffer key;
    uint64_t failed_records;

    /* For the lead of a keyed job. */
    fm_repeat_finder repeats;
    uint64_t decided;
} checker;

static bool prepare_filter(fm_job *lead, void *settings, fm_error *error)
{
    fm_check_settings *self = settings;
    fm_condition_list *conditions = &self->conditions;
    if (!fm_condition_list_finish(conditions, lead->options->at, error)) {
        return false;
    }
    self->needs_order = self->blames = lead->options->report != NULL;
    for (size_t i = 0; i < conditions->count; i++) {
        self->needs_order |= conditions->items[i].unique;
        self->blames &= !fm_tests_other_files(&conditions->items[i]);
    }
    if (self->blames && self->explains) {
        return fm_fail_usage(error,
                             "--report needs --in or --not-in; --keep-going lists all failures");
    }
    self->criteria = fm_allocate(conditions->count, sizeof *self->criteria, error);
    bool ok = self->criteria != NULL;
    for (size_t i = 0; ok && i < conditions->count; i++) {
        self->criteria[i].is_strict = self->explains;
        ok = fm_criteria_prepare(&self->criteria[i], lead, &conditions->items[i], error);
    }
    return ok;
}

static bool prepare_check(fm_job *lead, void *settings, fm_error *error)
{
    ((fm_check_settings *)settings)->explains = true;
    return prepare_filter(lead, settings, error);
}

static void release(void *settings)
{
    fm_check_settings *self = settings;
    for (size_t i = 0; self->criteria != NULL && i < self->conditions.count; i++) {
        fm_criteria_free(&self->criteria[i]);
    }
    free(self->criteria);
    fm_condition_list_free(&self->conditions);
}

static bool start(fm_job *job, fm_error *error)
{
    const fm_check_settings *settings = job->settings;
    const fm_tests *first = settings->conditions.items;
    /* With no path, tests may be meant for a list, and check's for a whole file. */
    job->sees_array = job->options->at.count == 0 && !first->unique &&
                      !fm_tests_other_files(first) &&
                      (settings->explains || first->tests_length || first->array_of != NULL ||
                       (first->type != NULL && strcmp(first->type, "array") == 0));
    job->must_finish = settings->conditions.keep_going;
    job->kind = settings->needs_order ? FM_VERB_KEYED : FM_VERB_MAP;
    return fm_judge_start(&((checker *)job->state)->judge, job, error);
}

static fm_channel settle(fm_job *job, bool failed)
{
    const fm_check_settings *settings = job->settings;
    ((checker *)job->state)->failed_records += failed;
    return settings->explains || failed == settings->conditions.invert ? FM_TO_OUTPUT
                                                                       : FM_TO_REJECTS;
}

static bool take_record(fm_job *job, fm_error *error)
{
    checker *self = job->state;
    fm_judge *judge = &self->judge;
    if (!fm_judge_record(judge, job, error)) {
        return false;
    }
    if (job->kind != FM_VERB_KEYED) {
        return fm_job_pass_to(job, settle(job, judge->failed), error);
    }
    fm_buffer_clear(&self->key);
    fm_buffer_add(&self->key, &judge->failed, sizeof judge->failed);
    fm_result_add_span(&self->key, fm_buffer_span(&judge->tester.finding));
    fm_buffer_add_span(&self->key, fm_buffer_span(&judge->entries));
    if (!fm_buffer_check(&self->key, error)) {
        return false;
    }
    fm_job_hand_over(job, fm_buffer_span(&self->key));
    return true;
}

static bool report_finding(fm_job *lead, uint64_t record, fm_span finding, fm_error *error)
{
    fm_buffer *line = &lead->out;
    fm_buffer_clear(line);
    fm_buffer_add_format(line, "{\"record\":%" PRIu64 ",", record);
    fm_buffer_add_span(line, finding);
    fm_buffer_add_byte(line, '}');
    return fm_buffer_check(line, error) && fm_job_report(lead, fm_buffer_span(line), error);
}

/* Under --invert, a record is dropped although no path has failed. */
static bool report_path(fm_job *lead, uint64_t record, fm_span path, fm_error *error)
{
    fm_buffer *member = &lead->scratch;
    fm_buffer_clear(member);
    fm_json_add_key(member, "path");
    if (path.size > 0) {
        fm_json_add_string(member, path);
    } else {
        fm_buffer_add_text(member, "null");
    }
    return fm_buffer_check(member, error) &&
           report_finding(lead, record, fm_buffer_span(member), error);
}

/* A check that fails leaves no output, but its report is wanted most then. */
static bool fail_with_report(fm_job *lead)
{
    lead->report_stands = true;
    return false;
}

static bool decide(fm_job *lead, fm_span key, fm_span record, fm_error *error)
{
    checker *self = lead->state;
    bool failed = false;
    fm_result_take(&key, &failed, sizeof failed);
    const fm_span finding = fm_result_take_span(&key);
    const uint64_t number = self->decided++;
    if (finding.size > 0 && !report_finding(lead, number, finding, error)) {
        return false;
    }
    if (!fm_repeat_finder_follow(&self->repeats, lead, key, &failed, error)) {
        return self->repeats.stopped && fail_with_report(lead);
    }
    const fm_channel channel = settle(lead, failed);
    return (channel == FM_TO_OUTPUT || !fm_checks_of(lead)->blames ||
            report_path(lead, number, self->repeats.blamed, error)) &&
           fm_job_put_handed(lead, channel, record, error);
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    (void)error;
    ((checker *)lead->state)->failed_records += ((const checker *)other->state)->failed_records;
    return true;
}

static bool finish_check(fm_job *job, fm_error *error)
{
    const checker *self = job->state;
    if (job->records == 0 && !job->input->is_task) {
        return fm_fail(error, "the input is empty, so there is nothing to check");
    }
    if (self->failed_records == 0) {
        return true;
    }
    fm_fail(error, "%" PRIu64 " of %" PRIu64 " records failed", self->failed_records, job->records);
    return fail_with_report(job);
}

static void stop(void *state)
{
    checker *self = state;
    fm_judge_free(&self->judge);
    fm_buffer_free(&self->key);
    fm_repeat_finder_free(&self->repeats);
}

static const fm_option check_options[] = {
    {"keep-going", 0, NULL, fm_option_flag, offsetof(fm_condition_list, keep_going),
     "report every failure, not only the first", NULL},
    {0},
};

static const fm_option filter_options[] = {
    {"invert", 0, NULL, fm_option_flag, offsetof(fm_condition_list, invert),
     "keep the records that fail", NULL},
    {0},
};

#define JUDGING_VERB                                                                               \
    sizeof(checker), start,                                                                        \
        .record = take_record, .stop = stop, .judges_records = true, .keeps_records = true,        \
        .picks_itself = true, .effect = FM_READS_TEXT, .settings_size = sizeof(fm_check_settings), \
        .more_options = fm_test_options, .rules = fm_test_rules,                                   \
        .note_option = fm_condition_list_note, .release = release, .decide = decide

const fm_deepmap_verb fm_verb_check = {
    JUDGING_VERB,   .options = check_options, .prepare = prepare_check,
    .merge = merge, .finish = finish_check,   .keeps_order = true};
const fm_deepmap_verb fm_verb_filter = {JUDGING_VERB, .options = filter_options,
                                        .prepare = prepare_filter};
