/*
 * Which checkpoint to resume from.
 */
#ifndef FM_MODELNAME_LATEST_H
#define FM_MODELNAME_LATEST_H

#include "base/reporter.h"
#include "modelname/survey.h"

/*
 * Gives NULL only if nothing in the folder suggests that a run has saved there. Where something
 * does but cannot serve, it fails: starting afresh would overwrite or waste that run.
 */
bool fm_find_latest(fm_survey *survey, fm_reporter *reporter, fm_checkpoint **latest,
                    fm_error *error);

/* For a survey that found nothing: fails if a name in the folder suggests saved weights. */
bool fm_refuse_lookalikes(fm_survey *survey, fm_error *error);

/* Fails if a layout in the folder has a tracker, and that names no complete checkpoint. */
bool fm_find_tracked(fm_survey *survey, fm_layout_id id, fm_checkpoint **target, fm_error *error);

/*
 * Opens Megatron's folder non_persistent as `inner`, a zeroed survey that the caller closes, and
 * says whether Megatron would resume from there.
 */
bool fm_open_non_persistent(fm_survey *survey, fm_survey *inner, bool *is_ahead, fm_error *error);

#endif
