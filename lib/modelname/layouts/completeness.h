/*
 * Each framework's sign that a save has finished, for the table of layouts. Call them through
 * fm_survey_judge.
 */
#ifndef FM_MODELNAME_LAYOUTS_COMPLETENESS_H
#define FM_MODELNAME_LAYOUTS_COMPLETENESS_H

#include "modelname/layouts/layouts.h"

fm_checkpoint_judge fm_judge_minigo;
fm_checkpoint_judge fm_judge_tensorflow;
fm_checkpoint_judge fm_judge_transformers;
fm_checkpoint_judge fm_judge_accelerate;
fm_checkpoint_judge fm_judge_lightning;
fm_checkpoint_judge fm_judge_orbax;
fm_checkpoint_judge fm_judge_olmo;
fm_checkpoint_judge fm_judge_tracked; /* Megatron, DeepSpeed and nanotron */
fm_checkpoint_judge fm_judge_plain;

/* What --marker asks of a folder, in any layout. */
fm_checkpoint_judge fm_judge_marker;

#endif
