/*
 * modelname's verbs. Each opens its output, does its work and commits. Messages go to the reporter
 * of the output's destination.
 */
#ifndef FM_MODELNAME_VERBS_H
#define FM_MODELNAME_VERBS_H

#include "modelname/printer.h"
#include "modelname/prune/prune.h"

typedef struct {
    const char *path;
    fm_survey_options survey;
    fm_print_options print;
} fm_folder_job;

bool fm_modelname_list(const fm_folder_job *job, bool all, fm_error *error);
bool fm_modelname_latest(const fm_folder_job *job, bool require, fm_error *error);

/* Nothing is removed until the whole list is written. */
bool fm_modelname_prune(const fm_folder_job *job, const fm_prune_options *options, fm_error *error);

/* With a path in the job, the number is claimed there instead. */
bool fm_modelname_new(const fm_folder_job *job, uint64_t number, const char *seed, fm_error *error);

bool fm_modelname_dirs(const fm_folder_job *job, bool create, fm_error *error);

/* These two take input->paths as their texts or files, and without any read standard input. */
bool fm_modelname_parse(const fm_input *input, const fm_survey_options *names,
                        const fm_print_options *print, fm_error *error);
bool fm_modelname_result(const fm_input *input, bool from_sgf, bool tally,
                         const fm_print_options *print, fm_error *error);

#endif
