/*
 * dedupe across machines, and what that shares with the verb on one.
 */
#ifndef FM_DEEPMAP_DEDUPE_DEDUPE_H
#define FM_DEEPMAP_DEDUPE_DEDUPE_H

#include "deepmap/dedupe/identity.h"
#include "stage/stage.h"

extern const fm_deepmap_verb fm_verb_dedupe;
extern const fm_stage_table fm_dedupe_stages;

/* The verb that these settings ask for. Under --lines, it has `options` borrow --by as --at. */
const fm_deepmap_verb *fm_dedupe_choose(fm_deepmap_options *options,
                                        const fm_identity_settings *settings);

/* The context of the stages. */
typedef struct {
    const fm_deepmap_options *options;
    const fm_identity_settings *settings;
    const fm_destination *destination;
} fm_dedupe_job;

enum {
    FM_DEDUPE_REJECTS = 1, /* among the job's outputs */
    FM_DEDUPE_REPORT = 2,
};

/* The paths of the output, the rejects and the report are templates. */
bool fm_dedupe_stage(const fm_deepmap_options *given, fm_identity_settings *settings,
                     const fm_input *input, const fm_destination *destination,
                     const fm_stage_task *task, fm_error *error);

/* Writes the record numbered `number`: to the output, or as a duplicate of `earlier`. */
bool fm_dedupe_put(fm_job *lead, fm_span record, uint64_t number, uint64_t earlier,
                   fm_error *error);

#endif
