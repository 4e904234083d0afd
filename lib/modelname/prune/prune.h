/*
 * Deciding which checkpoints may go. Nothing here changes the folder. Whatever is in doubt either
 * stays or makes the plan fail.
 */
#ifndef FM_MODELNAME_PRUNE_PRUNE_H
#define FM_MODELNAME_PRUNE_PRUNE_H

#include "base/reporter.h"
#include "modelname/survey.h"
#include "text/option.h"

typedef struct {
    uint64_t keep;       /* at least 1 */
    uint64_t keep_every; /* 0 for none */
    fm_texts protected_names;
    bool deletes;
} fm_prune_options;

/* Judges every checkpoint and sets its `goes`. After a failure, those mean nothing. */
bool fm_plan_prune(fm_survey *survey, const fm_prune_options *options, fm_reporter *reporter,
                   fm_error *error);

#endif
