/*
 * Saves that are several files side by side, such as model_100.pt, optim_100_rank0.pt and DONE_100.
 * What joins a checkpoint is removed with it, so a file in doubt stays out.
 */
#ifndef FM_MODELNAME_LAYOUTS_SETS_H
#define FM_MODELNAME_LAYOUTS_SETS_H

#include "modelname/survey.h"

/* Makes such files members of the checkpoint that holds the weights. Rules must have been set. */
bool fm_gather_sets(fm_survey *survey, fm_error *error);

#endif
