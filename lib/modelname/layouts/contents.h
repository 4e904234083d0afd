/*
 * The signs of an unfinished save that count in every layout. Call them through fm_survey_judge.
 */
#ifndef FM_MODELNAME_LAYOUTS_CONTENTS_H
#define FM_MODELNAME_LAYOUTS_CONTENTS_H

#include "modelname/layouts/layouts.h"

/* A temporary name, or a file that a trainer keeps only while it saves. */
fm_checkpoint_judge fm_judge_notices;

/* Weights that are cut, and shards that are missing, beside the weights or in a folder. */
fm_checkpoint_judge fm_judge_contents;

#endif
