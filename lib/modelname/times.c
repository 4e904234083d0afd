#include "modelname/times.h"

#include "modelname/files/pickle.h"

static bool read_step(fm_survey *survey, const fm_checkpoint *checkpoint, uint64_t *step,
                      bool *is_stated, fm_error *error)
{
    const char *path = fm_survey_path(survey, checkpoint->stem.data,
                                      checkpoint->is_folder ? FM_LIGHTNING_METADATA : NULL, error);
    if (path == NULL) {
        return false;
    }
    fm_file_window window;
    const bool ok = fm_file_window_open(&window, path, error);
    *is_stated = ok && fm_pickled_global_step(&window, step);
    return fm_file_window_close(&window, error) && ok;
}

/* `order` means something only if both files state their step, as Lightning's do. */
static bool compare_steps(fm_survey *survey, const fm_checkpoint *a, const fm_checkpoint *b,
                          bool *are_stated, int *order, fm_error *error)
{
    uint64_t step_a = 0;
    uint64_t step_b = 0;
    const bool ok = read_step(survey, a, &step_a, are_stated, error) &&
                    (!*are_stated || read_step(survey, b, &step_b, are_stated, error));
    *order = FM_COMPARE(step_a, step_b);
    return ok;
}

static bool is_requeued(const fm_checkpoint *checkpoint)
{
    return fm_span_starts_with(checkpoint->stem, FM_REQUEUE_PREFIX);
}

/* Lightning saves last.ckpt again just after each numbered one, and itself prefers a requeue's. */
static bool is_further(fm_survey *survey, fm_checkpoint *a, fm_checkpoint *b, bool *further,
                       fm_error *error)
{
    bool are_stated = false;
    int order = 0;
    if (!fm_survey_date(survey, a, error) || !fm_survey_date(survey, b, error) ||
        !compare_steps(survey, a, b, &are_stated, &order, error)) {
        return false;
    }
    const bool are_close = !fm_is_later(a->saved_at, b->saved_at, FM_MINUTE) &&
                           !fm_is_later(b->saved_at, a->saved_at, FM_MINUTE);
    if (are_stated && (are_close || order == 0)) {
        *further = order > 0 || (order == 0 && is_requeued(a));
    } else if (are_close && is_requeued(a) != is_requeued(b)) {
        *further = is_requeued(a);
    } else {
        *further = fm_is_later(a->saved_at, b->saved_at, 0);
    }
    return true;
}

bool fm_weigh_unnumbered(fm_survey *survey, fm_checkpoint **latest, fm_error *error)
{
    if (*latest != NULL && ((*latest)->is_tracked || survey->options.by == FM_BY_NUMBER)) {
        return true;
    }
    bool has_requeued = false;
    for (size_t i = survey->count; i-- > 0;) {
        fm_checkpoint *other = &survey->checkpoints[i];
        if (!fm_checkpoint_is_last(other) || (has_requeued && is_requeued(other))) {
            continue;
        }
        bool further = true;
        if (!fm_survey_judge(survey, other, error) ||
            (other->reason == NULL && *latest != NULL &&
             !is_further(survey, other, *latest, &further, error))) {
            return false;
        }
        has_requeued |= other->reason == NULL && is_requeued(other);
        *latest = other->reason == NULL && further ? other : *latest;
    }
    return true;
}

/* Numbers of two series may count different things, so there the highest must be plainly newest. */
static bool weigh_other_series(fm_survey *survey, fm_checkpoint *other, fm_checkpoint **highest,
                               bool *disputes, fm_error *error)
{
    bool are_stated = false;
    int order = 0;
    if (!fm_survey_judge(survey, other, error) ||
        (other->reason == NULL &&
         !compare_steps(survey, other, *highest, &are_stated, &order, error))) {
        return false;
    }
    if (are_stated && order >= 0) {
        *highest = order > 0 ? other : *highest;
        *disputes = false;
    } else {
        *disputes |=
            other->reason == NULL && !are_stated && !other->has_metric && !(*highest)->has_metric &&
            fm_layout_is_specific(other->layout) == fm_layout_is_specific((*highest)->layout);
    }
    return true;
}

bool fm_find_rival(fm_survey *survey, bool any_series, fm_checkpoint **highest,
                   fm_checkpoint **rival, fm_error *error)
{
    *rival = NULL;
    if (survey->options.by != FM_BY_DEFAULT || (*highest)->is_tracked) {
        return true;
    }
    for (size_t i = survey->count; i-- > 0;) {
        fm_checkpoint *other = &survey->checkpoints[i];
        const bool is_same = fm_survey_same_series(survey, other, *highest);
        if (other->is_special || (is_same ? other->number >= (*highest)->number : !any_series)) {
            continue;
        }
        if (!fm_survey_date(survey, other, error) || !fm_survey_date(survey, *highest, error)) {
            return false;
        }
        bool disputes = fm_is_later(other->saved_at, (*highest)->saved_at, FM_MINUTE);
        if (!is_same && !fm_is_later((*highest)->saved_at, other->saved_at, FM_MINUTE) &&
            !weigh_other_series(survey, other, highest, &disputes, error)) {
            return false;
        }
        if (disputes && (*rival == NULL || fm_is_later(other->saved_at, (*rival)->saved_at, 0))) {
            *rival = other;
        }
    }
    return true;
}

bool fm_refuse_rival(const fm_survey *survey, const fm_checkpoint *highest,
                     const fm_checkpoint *rival, fm_error *error)
{
    if (fm_survey_same_series(survey, highest, rival)) {
        return fm_fail_at(error, survey->path, 0,
                          "%s is over a minute newer than the highest, %s; give --by time if a new "
                          "run has begun here, or --by number if the files were copied",
                          FM_SHOW(rival->stem), FM_SHOW(highest->stem));
    }
    return fm_fail_at(error, survey->path, 0,
                      "mixes two series, and %s may be further on than the highest, %s; give "
                      "--by time or --by number, or choose one series with --pattern",
                      FM_SHOW(rival->stem), FM_SHOW(highest->stem));
}
