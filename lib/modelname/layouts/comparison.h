/*
 * Judging a save by the saves before it, where no framework says which file comes last. Files are
 * compared by kind: a name with a * for each number in it, so that all ranks have one kind.
 */
#ifndef FM_MODELNAME_LAYOUTS_COMPARISON_H
#define FM_MODELNAME_LAYOUTS_COMPARISON_H

#include "modelname/layouts/layouts.h"

/* It also sets `is_doubtful`. Call it through fm_survey_judge. */
fm_checkpoint_judge fm_judge_by_earlier;

#endif
