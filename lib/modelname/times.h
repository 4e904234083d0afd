/*
 * What file times add to numbers. A copy changes times, so they never overrule a number unasked:
 * where the two disagree, the user must choose.
 */
#ifndef FM_MODELNAME_TIMES_H
#define FM_MODELNAME_TIMES_H

#include "modelname/survey.h"

/*
 * Replaces `latest`, which may be NULL, with a complete last.pt, hpc_ckpt_1.ckpt or the like that
 * is further on.
 */
bool fm_weigh_unnumbered(fm_survey *survey, fm_checkpoint **latest, fm_error *error);

/*
 * The newest checkpoint whose time says that `highest` may not be the one to resume from, or NULL.
 * With `any_series` it may replace `highest` with one of another series that states a later step.
 */
bool fm_find_rival(fm_survey *survey, bool any_series, fm_checkpoint **highest,
                   fm_checkpoint **rival, fm_error *error);

bool fm_refuse_rival(const fm_survey *survey, const fm_checkpoint *highest,
                     const fm_checkpoint *rival, fm_error *error);

#endif
