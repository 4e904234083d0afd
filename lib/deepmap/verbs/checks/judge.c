#include "deepmap/verbs/checks/judge.h"

#include <stdlib.h>

enum {
    SHOWN_SIZE = 100, /* of a value: more than fm_show takes */
};

/* One condition, put to the current record. */
typedef struct {
    fm_judge *judge;
    fm_job *job;
    const fm_criteria *criteria;
    bool explains_each; /* a node that fails is a failure of its own to report */
    fm_node_counts tally;
    const fm_json *first_passed;
    const fm_json *first_failed;
    const fm_path *first_missing;
} trial;

bool fm_tally_holds(fm_node_counts tally, const fm_tests *tests)
{
    const bool holds = tests->any ? tally.passed > 0 || (tally.count == 0 && tests->optional)
                                  : !tally.lacks_path && tally.passed == tally.count;
    return holds != tests->negated;
}

bool fm_judge_report(fm_job *job, const char *source, uint64_t line, const fm_error *failure)
{
    const bool goes_on = fm_checks_of(job)->conditions.keep_going;
    if (goes_on) {
        fm_report(job->reporter, FM_PROBLEM, source, line, "%s", failure->text);
    }
    return goes_on;
}

static void add_entry(fm_judge *judge, fm_entry_kind kind)
{
    fm_buffer_add(&judge->entries, &kind, sizeof kind);
}

/* The error holds the failure. False if that ends the run. */
static bool report(trial *self, const fm_error *error)
{
    fm_job *job = self->job;
    if (job->kind != FM_VERB_KEYED) {
        return fm_judge_report(job, NULL, fm_job_line(job), error);
    }
    add_entry(self->judge, FM_ENTRY_MESSAGE);
    fm_result_add_span(&self->judge->entries, fm_span_of(error->text));
    return true;
}

static void explain_missing(fm_job *job, const fm_path *path, const fm_json *holder,
                            fm_error *message)
{
    const fm_shown wanted = fm_show(fm_span_of(path->text));
    if (holder == job->root) {
        fm_fail(message, "expected a value at '%s', but there is none", wanted.text);
        fm_path_explain_miss(path, holder, message);
    } else {
        fm_job_blame(job, holder, message, "lacks what '%s' expects; --optional allows that",
                     wanted.text);
    }
}

static bool note_missing(trial *self, const fm_path *path, const fm_json *holder, fm_error *error)
{
    self->first_missing = self->tally.lacks_path ? self->first_missing : path;
    self->tally.lacks_path = true;
    if (!self->explains_each) {
        return true;
    }
    explain_missing(self->job, path, holder, error);
    return report(self, error);
}

/* In .messages[].role, each message must have a role: one that has is not enough. */
static bool require_path(trial *self, const fm_field *selector, fm_error *error)
{
    fm_job *job = self->job;
    fm_judge *judge = self->judge;
    const fm_path *path = &selector->path;
    if (selector->found == 0) {
        return note_missing(self, path, job->root, error);
    }
    for (size_t each = 0; each + 1 < path->count; each++) {
        if (!fm_step_fans_out(&path->steps[each])) {
            continue;
        }
        const fm_path before = {.steps = path->steps, .count = each + 1};
        fm_path after = {.steps = path->steps + before.count};
        while (before.count + after.count < path->count &&
               after.steps[after.count].kind <= FM_STEP_INDEX) {
            after.count++;
        }
        judge->holders.count = 0;
        bool ok = fm_path_select_with(selector->index, &before, job->root, &judge->holders, error);
        for (size_t i = 0; ok && i < judge->holders.count; i++) {
            judge->matches.count = 0;
            ok = fm_path_select(&after, judge->holders.items[i], &judge->matches, error) &&
                 (judge->matches.count > 0 ||
                  note_missing(self, path, judge->holders.items[i], error));
        }
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool hand_over_value(trial *self, const fm_json *node, bool passed, fm_error *error)
{
    fm_job *job = self->job;
    fm_judge *judge = self->judge;
    fm_identity *identity = &judge->tester.identity;
    if (!fm_identify_node(identity, job, node, self->criteria->tests->words, error)) {
        return false;
    }
    const fm_value_entry value = {fm_fingerprint_of(fm_buffer_span(&identity->text), 0), passed};
    add_entry(judge, FM_ENTRY_VALUE);
    fm_buffer_add(&judge->entries, &value, sizeof value);
    fm_buffer_clear(&job->scratch);
    if (self->explains_each || fm_checks_of(job)->blames) {
        fm_path_describe_next(&job->trail, job->root, node, &job->scratch);
    }
    fm_result_add_span(&judge->entries, fm_buffer_span(&job->scratch));
    fm_result_add_span(
        &judge->entries,
        (fm_span){node->text, self->explains_each ? FM_MIN(node->size, SHOWN_SIZE) : 0});
    return true;
}

static bool try_node(trial *self, const fm_json *node, fm_error *error)
{
    fm_tester *tester = &self->judge->tester;
    fm_verdict verdict;
    if (!fm_criteria_judge(self->criteria, tester, self->job, node, &verdict, error)) {
        return false;
    }
    self->tally.count++;
    self->first_failed = self->first_failed != NULL ? self->first_failed : verdict.node;
    if (verdict.node == NULL) {
        self->tally.passed++;
        self->first_passed = self->first_passed != NULL ? self->first_passed : node;
    } else if (self->explains_each || (fm_is_doubt(verdict) && !self->judge->failed)) {
        fm_criteria_explain(self->criteria, tester, self->job, verdict, error);
        if (!self->explains_each || !report(self, error)) {
            return false;
        }
    }
    const bool has_no_value =
        node->type == FM_JSON_NULL || (!self->criteria->is_strict && node != self->job->root &&
                                       fm_span_is(fm_json_text(node), "\"\""));
    return !self->criteria->tests->unique || has_no_value ||
           hand_over_value(self, node, verdict.node == NULL, error);
}

/* For a condition with --not or --any, which fails as a whole. */
static bool explain_whole(trial *self, const fm_field *selectors, fm_error *error)
{
    fm_job *job = self->job;
    fm_tester *tester = &self->judge->tester;
    fm_verdict verdict;
    if (self->criteria->tests->negated) {
        fm_job_blame(job, self->first_passed != NULL ? self->first_passed : job->root, error,
                     "passes the tests that --not turns round");
    } else if (job->picks.count == 0) {
        explain_missing(job, &selectors->path, job->root, error);
    } else if (fm_criteria_judge(self->criteria, tester, job, job->picks.items[0], &verdict,
                                 error)) {
        fm_criteria_explain(self->criteria, tester, job, verdict, error);
        if (job->picks.count > 1) {
            fm_error_append(error, "; none of the %zu picked nodes passes", job->picks.count);
        }
    } else {
        return false;
    }
    return report(self, error);
}

/* For filter's report. A path that the record lacks is given as it was typed, but with its dot. */
static void blame(trial *self, const fm_field *selectors)
{
    fm_job *job = self->job;
    const fm_json *node = self->criteria->tests->negated ? self->first_passed : self->first_failed;
    fm_buffer_clear(&job->scratch);
    if (node != NULL || self->criteria->tests->lists[FM_LIST_AT].count == 0) {
        fm_path_describe(job->root, node != NULL ? node : job->root, &job->scratch);
    } else {
        const char *path =
            (self->first_missing != NULL ? self->first_missing : &selectors->path)->text;
        fm_buffer_add(&job->scratch, ".", path[0] != '.');
        fm_buffer_add_text(&job->scratch, path);
    }
    add_entry(self->judge, FM_ENTRY_BLAME);
    fm_result_add_span(&self->judge->entries, fm_buffer_span(&job->scratch));
}

static bool is_decided(const trial *self)
{
    const fm_node_counts tally = self->tally;
    return self->criteria->tests->any ? tally.passed > 0
                                      : tally.lacks_path || tally.passed < tally.count;
}

static bool try_condition(trial *self, size_t number, const fm_field *selectors, fm_error *error)
{
    fm_job *job = self->job;
    fm_judge *judge = self->judge;
    const fm_check_settings *settings = job->settings;
    const fm_tests *tests = self->criteria->tests;
    const bool sees_all = tests->unique || (job->options->report != NULL && !settings->blames);
    if (judge->failed && !settings->explains && !sees_all) {
        return true;
    }
    self->explains_each = settings->explains && !tests->any && !tests->negated;
    bool ok = true;
    for (size_t i = 0; !tests->optional && !tests->any && i < tests->lists[FM_LIST_AT].count; i++) {
        ok = ok && require_path(self, &selectors[i], error);
    }
    if (tests->unique) {
        add_entry(judge, FM_ENTRY_CONDITION);
        fm_buffer_add(&judge->entries, &number, sizeof number);
    }
    for (size_t i = 0;
         ok && i < job->picks.count && (sees_all || self->explains_each || !is_decided(self));
         i++) {
        ok = try_node(self, job->picks.items[i], error);
    }
    if (settings->blames && (tests->unique || !fm_tally_holds(self->tally, tests))) {
        blame(self, selectors);
    }
    if (tests->unique) {
        add_entry(judge, FM_ENTRY_TALLY);
        fm_buffer_add(&judge->entries, &self->tally, sizeof self->tally);
    } else if (ok && !fm_tally_holds(self->tally, tests)) {
        judge->failed = true;
        return !settings->explains || self->explains_each || explain_whole(self, selectors, error);
    }
    return ok;
}

bool fm_judge_start(fm_judge *judge, const fm_job *job, fm_error *error)
{
    const fm_condition_list *conditions = &fm_checks_of(job)->conditions;
    judge->others = fm_allocate(conditions->count, sizeof *judge->others, error);
    bool ok = judge->others != NULL;
    for (size_t i = 0; ok && i < conditions->count; i++) {
        const char *text = conditions->items[i].same_as;
        judge->other_count++;
        ok = text == NULL || fm_field_parse(&judge->others[i], text, error);
        judge->others[i].index = job->selectors->index;
    }
    return ok;
}

bool fm_judge_record(fm_judge *judge, fm_job *job, fm_error *error)
{
    const fm_criteria *conditions = fm_checks_of(job)->criteria;
    judge->failed = false;
    fm_buffer_clear(&judge->entries);
    fm_buffer_clear(&judge->tester.finding);
    fm_field *selectors = job->selectors;
    for (size_t i = 0; i < fm_checks_of(job)->conditions.count; i++) {
        const size_t count = conditions[i].tests->lists[FM_LIST_AT].count;
        trial self = {judge, job, .criteria = &conditions[i]};
        judge->tester.other = &judge->others[i];
        judge->tester.value = NULL;
        /* Every path is tried on every record, so that one which never matches is found out. */
        if (!fm_fields_pick(selectors, count, job->decoder, job->position, job->root, &job->picks,
                            error) ||
            !try_condition(&self, i, selectors, error)) {
            return false;
        }
        selectors += count;
    }
    return fm_buffer_check(&judge->entries, error);
}

void fm_judge_free(fm_judge *judge)
{
    fm_tester_free(&judge->tester);
    for (size_t i = 0; i < judge->other_count; i++) {
        fm_field_free(&judge->others[i]);
    }
    free(judge->others);
    free(judge->holders.items);
    free(judge->matches.items);
    fm_buffer_free(&judge->entries);
}
