#include "modelname/prune/prune.h"

#include "modelname/latest.h"
#include "modelname/layouts/writers.h"
#include "modelname/prune/references.h"
#include "modelname/times.h"
#include "text/spelling.h"

#include <stdlib.h>

enum {
    SERIES_SHOWN = 4,
    MOST_DOUBTS = 2,  /* saves that shrink more often than this are meant to */
    SMALL = 64 << 10, /* bytes by which saves of the same things may differ, however small */
};

/* Whether it may count towards --keep, or go. A link may not: its target may go with another run.
 */
static bool is_prunable(const fm_checkpoint *checkpoint, bool only_metrics)
{
    return !checkpoint->is_special && checkpoint->has_metric == only_metrics &&
           checkpoint->reason == NULL && !checkpoint->is_link;
}

static bool refuse_mix(const fm_survey *survey, fm_error *error)
{
    const fm_checkpoint *examples[SERIES_SHOWN];
    size_t count = 0;
    for (size_t i = 0; i < survey->count && count < SERIES_SHOWN; i++) {
        const fm_checkpoint *checkpoint = &survey->checkpoints[i];
        size_t known = 0;
        while (known < count && !fm_survey_same_series(survey, examples[known], checkpoint)) {
            known++;
        }
        if (known == count && !checkpoint->is_special && !checkpoint->has_metric) {
            examples[count++] = checkpoint;
        }
    }
    if (count < 2) {
        return true;
    }
    bool layouts_differ = false;
    fm_fail_at(error, survey->path, 0, "mixes");
    for (size_t i = 0; i < count; i++) {
        layouts_differ |= examples[i]->layout != examples[0]->layout;
        fm_error_append(error, "%s '%s' (%s)",
                        i == 0          ? ""
                        : i + 1 < count ? ","
                                        : " and",
                        FM_SHOW_TEXT(examples[i]->series), fm_layout_name(examples[i]->layout));
    }
    fm_error_append(error, "; choose one with %s--pattern", layouts_differ ? "--layout or " : "");
    return false;
}

static bool judge_all(fm_survey *survey, bool *only_metrics, fm_error *error)
{
    bool tracker_checked[FM_LAYOUT_COUNT] = {false};
    *only_metrics = true;
    for (size_t i = 0; i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        const fm_layout_id id = checkpoint->rule;
        fm_checkpoint *target = NULL;
        if (!fm_survey_judge(survey, checkpoint, error) ||
            !fm_survey_date(survey, checkpoint, error) ||
            (fm_checkpoint_layouts[id].tracker != NULL && !tracker_checked[id] &&
             !fm_find_tracked(survey, id, &target, error))) {
            return false;
        }
        tracker_checked[id] = true;
        *only_metrics &= !is_prunable(checkpoint, false);
    }
    return true;
}

/* Where counting starts: at the highest, or if times dispute that, where a pointer file says. */
static bool find_top(fm_survey *survey, bool only_metrics, fm_checkpoint **top, fm_error *error)
{
    *top = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        *top = is_prunable(&survey->checkpoints[i], only_metrics) ? &survey->checkpoints[i] : *top;
    }
    fm_checkpoint *rival = NULL;
    fm_checkpoint *pointed = NULL;
    if (*top != NULL && (!fm_find_rival(survey, false, top, &rival, error) ||
                         (rival != NULL && !fm_find_pointed(survey, &pointed, error)))) {
        return false;
    }
    *top = pointed != NULL ? pointed : *top;
    return rival == NULL || pointed != NULL || fm_refuse_rival(survey, *top, rival, error);
}

/* Without the files that were added to it later. */
typedef struct {
    uint64_t all;
    uint64_t state;
} save_size;

static save_size size_of(const fm_checkpoint *checkpoint)
{
    save_size size = {0};
    /* A metric in its name makes a file look like a result, and so it is not among `files`. */
    if (checkpoint->files == NULL && !checkpoint->is_folder) {
        size.all = (uint64_t)checkpoint->members->entry->status.st_size;
    }
    for (const fm_saved_file *file = checkpoint->files; file != NULL; file = file->next) {
        if (!fm_was_added(file->time, file->size, checkpoint->saved_at)) {
            size.all += (uint64_t)file->size;
            size.state += file->role == FM_ROLE_STATE ? (uint64_t)file->size : 0;
        }
    }
    return size;
}

/* Adam's state in 8 bits, beside weights in 32, is still a third of a save. */
static bool is_much_more(uint64_t bytes, uint64_t later)
{
    return bytes > later + FM_MAX(later / 3, SMALL);
}

/*
 * Whether a save holds what no later one does, so that it may be the last that can be resumed from.
 * Sizes tell that even where the optimizer has an unusual name, or shares a file with the weights.
 */
static bool holds_more(save_size own, save_size later)
{
    return is_much_more(own.all, later.all) || is_much_more(own.state, later.state) ||
           (own.state > 0 && later.state == 0);
}

/*
 * Those of one number and version count as one. Whatever is plainly newer than the top stays, which
 * happens only under a pointer.
 */
static void keep_highest(fm_survey *survey, const fm_prune_options *options, bool only_metrics,
                         const fm_checkpoint *top, fm_reporter *reporter)
{
    uint64_t kept = 0;
    unsigned doubts = 0;
    save_size fullest = {0}; /* of the later ones that stay */
    const fm_checkpoint *counted = NULL;
    for (size_t i = (size_t)(top - survey->checkpoints) + 1; i-- > 0;) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        if (!is_prunable(checkpoint, only_metrics)) {
            continue;
        }
        const bool ties = counted != NULL && counted->number == checkpoint->number &&
                          counted->version == checkpoint->version;
        const bool is_milestone =
            options->keep_every != 0 && checkpoint->number % options->keep_every == 0;
        const bool is_newer = survey->options.by == FM_BY_DEFAULT &&
                              fm_is_later(checkpoint->saved_at, top->saved_at, FM_MINUTE);
        const save_size size = size_of(checkpoint);
        checkpoint->goes =
            kept >= options->keep && !ties && !is_milestone && !is_newer && !checkpoint->is_tracked;
        if (checkpoint->goes && holds_more(size, fullest)) {
            checkpoint->goes = false;
            fm_report(reporter, FM_NOTE, checkpoint->path, 0,
                      "kept, since later saves hold much less and may lack the trainer's state");
        }
        if (!checkpoint->goes) {
            fullest = (save_size){FM_MAX(fullest.all, size.all), FM_MAX(fullest.state, size.state)};
        }
        if (kept < options->keep && !ties && (!checkpoint->is_doubtful || ++doubts > MOST_DOUBTS)) {
            kept++;
            counted = checkpoint;
        }
    }
}

/* Fails if one that would go might be the best model, or no checkpoint at all. */
static bool check_going(fm_survey *survey, fm_error *error)
{
    for (size_t i = 0; i < survey->count; i++) {
        fm_checkpoint *checkpoint = &survey->checkpoints[i];
        bool is_known = true;
        if (checkpoint->goes && checkpoint->has_metric) {
            return fm_fail_at(error, survey->path, 0,
                              "its names hold a metric, so any may be the best model; to remove "
                              "some, give --pattern '%s', and --protect the best",
                              FM_SHOW_TEXT(checkpoint->series));
        }
        if (checkpoint->goes && !fm_is_known_save(survey, checkpoint, &is_known, error)) {
            return false;
        }
        if (!is_known) {
            return fm_fail_at(error, checkpoint->path, 0,
                              "holds no file that is named like weights; if it is a checkpoint, "
                              "--delete needs --marker FILE, the file that a save writes last");
        }
    }
    return true;
}

/* Says whether the names stand for any checkpoint. */
static bool keep_named(fm_survey *survey, const fm_table *names)
{
    bool found = false;
    for (size_t i = 0; i < survey->count; i++) {
        if (fm_names_checkpoint(names, &survey->checkpoints[i])) {
            survey->checkpoints[i].goes = false;
            found = true;
        }
    }
    return found;
}

static bool any_goes(const fm_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        if (survey->checkpoints[i].goes) {
            return true;
        }
    }
    return false;
}

/* A name that fits nothing is most likely a slip for one of those that would go. */
static bool keep_protected(fm_survey *survey, const char *typed, bool may_remove,
                           fm_reporter *reporter, fm_error *error)
{
    fm_table names = {0};
    fm_spelling spelling = {.word = fm_base_name(fm_span_of(typed))};
    const bool ok = fm_add_reference(&names, fm_span_of(typed), error);
    const bool found = ok && (keep_named(survey, &names) ||
                              fm_table_find(&survey->names, spelling.word) != FM_NONE);
    fm_table_free(&names);
    if (!ok || found) {
        return ok;
    }
    fm_fail_at(error, survey->path, 0, "holds no '%s' for --protect; give a name that 'list' shows",
               FM_SHOW(spelling.word));
    for (size_t i = 0; i < survey->count; i++) {
        fm_spelling_offer(&spelling, survey->checkpoints[i].stem);
    }
    fm_spelling_suggest(&spelling, error);
    if (!may_remove) {
        fm_report(reporter, FM_WARNING, error->source, 0, "%s", error->text);
    }
    return !may_remove;
}

/* A checkpoint that stays may link into another, which then stays and may link further. */
static bool keep_referenced(fm_survey *survey, fm_error *error)
{
    fm_references references = {0};
    bool *searched = fm_allocate(survey->count, sizeof *searched, error);
    bool ok = searched != NULL && fm_references_gather(&references, survey, error);
    for (size_t known = FM_NONE; ok && known != references.names.count;) {
        known = references.names.count;
        keep_named(survey, &references.names);
        const bool matters = any_goes(survey);
        for (size_t i = 0; ok && matters && i < survey->count; i++) {
            if (!survey->checkpoints[i].goes && !searched[i]) {
                searched[i] = true;
                ok = fm_references_add_inner(&references, &survey->checkpoints[i], error);
            }
        }
    }
    free(searched);
    fm_references_free(&references);
    return ok;
}

bool fm_plan_prune(fm_survey *survey, const fm_prune_options *options, fm_reporter *reporter,
                   fm_error *error)
{
    bool only_metrics = false;
    fm_checkpoint *top = NULL;
    if ((survey->count == 0 && !fm_refuse_lookalikes(survey, error)) ||
        !refuse_mix(survey, error) || !judge_all(survey, &only_metrics, error) ||
        !find_top(survey, only_metrics, &top, error)) {
        return false;
    }
    if (top != NULL) {
        keep_highest(survey, options, only_metrics, top, reporter);
    }
    const bool may_remove = any_goes(survey);
    for (size_t i = 0; i < options->protected_names.count; i++) {
        if (!keep_protected(survey, options->protected_names.items[i], may_remove, reporter,
                            error)) {
            return false;
        }
    }
    return keep_referenced(survey, error) && check_going(survey, error);
}
