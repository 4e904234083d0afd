#include "modelname/latest.h"

#include "modelname/prune/references.h"
#include "modelname/times.h"

#include <fcntl.h>

enum {
    SEARCH_DEPTH = 4, /* reaches lightning_logs/version_0/checkpoints/NAME.ckpt */
};

bool fm_find_tracked(fm_survey *survey, fm_layout_id id, fm_checkpoint **target, fm_error *error)
{
    const fm_tracker *tracker = &survey->trackers[id];
    const char *reason = "there is no such checkpoint";
    for (size_t i = survey->count; i-- > 0;) {
        *target = &survey->checkpoints[i];
        if ((*target)->rule == id && (*target)->is_tracked) {
            if (!fm_survey_judge(survey, *target, error)) {
                return false;
            }
            reason = (*target)->reason;
            if (reason == NULL) {
                return true;
            }
        }
    }
    const char *path = fm_survey_path(survey, fm_checkpoint_layouts[id].tracker, NULL, error);
    if (path == NULL) {
        return false;
    }
    if (tracker->state == FM_FILE_WHOLE) {
        fm_fail_at(error, path, 0, "says %s, but %s", FM_SHOW(tracker->tag), reason);
    } else {
        fm_fail_at(error, path, 0, "%s, so every checkpoint counts as unfinished",
                   fm_file_state_text(tracker->state));
    }
    fm_error_append(error, "; write the %s of a whole checkpoint into this file",
                    id == FM_LAYOUT_DEEPSPEED ? "folder name" : "iteration");
    return false;
}

static fm_walk_step refuse_lookalike(void *context, const fm_tree_node *node, fm_error *error)
{
    const fm_survey *survey = context;
    const bool is_folder = S_ISDIR(node->status.st_mode);
    const bool is_link = S_ISLNK(node->status.st_mode);
    const fm_span name = fm_span_of(node->name);
    if (node->depth == 0) {
        return FM_WALK_ON;
    }
    if (name.data[0] == '.') {
        return FM_WALK_PAST;
    }
    /* Deeper down, a folder called 0 or epoch_1 is as likely to hold images. */
    const bool looks_so =
        (!is_folder && fm_looks_like_checkpoint(name, false)) ||
        ((is_folder || is_link) && node->depth == 1 && fm_looks_like_checkpoint(name, true));
    if (!looks_so) {
        return is_folder && node->depth < SEARCH_DEPTH && !fm_is_private(node) ? FM_WALK_ON
                                                                               : FM_WALK_PAST;
    }
    const bool is_narrowed = survey->options.pattern != NULL || survey->options.layout;
    fm_fail_at(error, node->path, 0, "looks like %s; for a new run, use a folder without it",
               node->depth > 1 ? "part of a checkpoint, but lies further down; name the folder "
                                 "that holds the checkpoints, or describe them with --pattern"
               : is_narrowed   ? "a checkpoint, but fits no layout or pattern given; mend "
                                 "--layout or --pattern"
                               : "a checkpoint, but fits no layout; describe its name with "
                                 "--pattern, as in 'weights.{n}-*.keras'");
    return FM_WALK_FAILED;
}

bool fm_refuse_lookalikes(fm_survey *survey, fm_error *error)
{
    const fm_tree_walk walk = {refuse_lookalike, NULL, survey, .follows_start = true};
    return fm_walk_tree(&walk, AT_FDCWD, survey->path, survey->path, error);
}

bool fm_open_non_persistent(fm_survey *survey, fm_survey *inner, bool *is_ahead, fm_error *error)
{
    static const char folder[] = "non_persistent";
    bool has_tracker = false;
    *is_ahead = false;
    if (!fm_survey_holds(survey, folder, fm_checkpoint_layouts[FM_LAYOUT_MEGATRON].tracker,
                         &has_tracker, error)) {
        return false;
    }
    if (!has_tracker) {
        return true;
    }
    const char *path = fm_survey_keep_path(survey, folder, error);
    if (path == NULL || !fm_survey_open(inner, path, &survey->options, error)) {
        return false;
    }
    const fm_tracker *own = &inner->trackers[FM_LAYOUT_MEGATRON];
    const fm_tracker *outer = &survey->trackers[FM_LAYOUT_MEGATRON];
    const bool is_behind = own->has_number && outer->has_number && own->number < outer->number;
    *is_ahead = inner->count > 0 && !is_behind;
    return true;
}

/* Numbers of different layouts do not compare, so a framework's own checkpoints come first. */
static bool competes(const fm_checkpoint *checkpoint, bool only_specific)
{
    return !only_specific || fm_layout_is_specific(checkpoint->layout);
}

static bool find_highest(fm_survey *survey, bool only_specific, fm_checkpoint **highest,
                         fm_error *error)
{
    for (size_t i = survey->count; i-- > 0;) {
        *highest = &survey->checkpoints[i];
        if (!competes(*highest, only_specific) || fm_checkpoint_is_last(*highest)) {
            continue;
        }
        if (fm_checkpoint_layouts[(*highest)->rule].tracker != NULL) {
            return fm_find_tracked(survey, (*highest)->rule, highest, error);
        }
        if (!fm_survey_judge(survey, *highest, error)) {
            return false;
        }
        if ((*highest)->reason == NULL) {
            return true;
        }
    }
    *highest = NULL;
    return true;
}

/* MiniGo saves through TensorFlow, but itself goes by number. */
static bool choose(fm_survey *survey, bool only_specific, fm_checkpoint **latest, fm_error *error)
{
    fm_checkpoint *rival = NULL;
    fm_checkpoint *pointed = NULL;
    if (!find_highest(survey, only_specific, latest, error) ||
        (*latest != NULL && !(*latest)->is_tracked &&
         (!fm_find_rival(survey, true, latest, &rival, error) ||
          !fm_find_pointed(survey, &pointed, error)))) {
        return false;
    }
    if (pointed != NULL && (rival != NULL || pointed->layout != FM_LAYOUT_MINIGO)) {
        *latest = pointed;
        return true;
    }
    return rival != NULL ? fm_refuse_rival(survey, *latest, rival, error)
                         : fm_weigh_unnumbered(survey, latest, error);
}

/* Notes each unfinished one above `latest`. Without a `latest`, the first is an error. */
static bool report_passed(fm_survey *survey, const fm_checkpoint *latest, bool only_specific,
                          fm_reporter *reporter, fm_error *error)
{
    for (size_t i = survey->count; i-- > 0;) {
        fm_checkpoint *passed = &survey->checkpoints[i];
        const bool is_above = latest == NULL || latest->is_special || passed > latest ||
                              fm_checkpoint_is_last(passed);
        if (!is_above || !competes(passed, only_specific)) {
            continue;
        }
        if (!fm_survey_judge(survey, passed, error)) {
            return false;
        }
        if (passed->reason != NULL && latest == NULL) {
            return fm_fail_at(error, survey->path, 0,
                              "holds only unfinished checkpoints, such as %s (%s); if no save is "
                              "under way, move them aside to start afresh, or say how to read them "
                              "with --layout or --pattern",
                              FM_SHOW(passed->stem), passed->reason);
        }
        if (passed->reason != NULL) {
            fm_report(reporter, FM_NOTE, passed->path, 0, "passed over as unfinished: %s",
                      passed->reason);
        }
    }
    return true;
}

bool fm_find_latest(fm_survey *survey, fm_reporter *reporter, fm_checkpoint **latest,
                    fm_error *error)
{
    *latest = NULL;
    if (survey->count == 0) {
        return fm_refuse_lookalikes(survey, error);
    }
    bool only_specific = false;
    for (size_t i = 0; i < survey->count; i++) {
        const fm_checkpoint *checkpoint = &survey->checkpoints[i];
        only_specific |= fm_layout_is_specific(checkpoint->layout) &&
                         !fm_checkpoint_is_last(checkpoint) && !checkpoint->has_metric;
    }
    only_specific &= survey->options.pattern == NULL && survey->options.by != FM_BY_TIME;
    return choose(survey, only_specific, latest, error) &&
           report_passed(survey, *latest, only_specific, reporter, error);
}
