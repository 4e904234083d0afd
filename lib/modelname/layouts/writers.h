/*
 * Which framework wrote folders whose names do not say, such as step_200. They keep the layout of
 * their names, and are judged by that framework's rule.
 */
#ifndef FM_MODELNAME_LAYOUTS_WRITERS_H
#define FM_MODELNAME_LAYOUTS_WRITERS_H

#include "modelname/survey.h"

/* Sets each checkpoint's `rule`. */
bool fm_find_writers(fm_survey *survey, fm_error *error);

/* Whether anything shows that a dated checkpoint is one, and not a folder of samples. */
bool fm_is_known_save(fm_survey *survey, const fm_checkpoint *checkpoint, bool *is_known,
                      fm_error *error);

#endif
