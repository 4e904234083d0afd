/*
 * A verb of deepmap as a step of a chain. The manual says what each verb does, and engine/job.h how
 * one is written.
 */
#ifndef FM_DEEPMAP_DEEPMAP_H
#define FM_DEEPMAP_DEEPMAP_H

#include "flow/step.h"
#include "text/option.h"

/* What the engine does for any verb that lists the option. Texts are NULL if not given. */
typedef struct {
    const char *verb;
    const char *argument;
    const char *second_argument;
    fm_texts at;
    const char *type;
    const char *as;
    const char *into;
    const char *rejects;
    const char *report;
    bool verbatim;
    bool optional;
    bool has_colour; /* what it draws goes straight to a terminal */

    uint64_t jobs;   /* 0 unless given */
    uint64_t memory; /* the engine sets these two */
    const char *scratch_folder;
    bool reads_share; /* of a stage, so a path of --at may match in other tasks' records alone */
} fm_deepmap_options;

typedef struct fm_deepmap_verb fm_deepmap_verb;

/*
 * `settings` are the verb's own, with its options parsed into them. The step borrows them, and
 * the caller calls the verb's `release` in the end. NULL if memory ran out.
 */
fm_chain_step *fm_deepmap_step(const fm_deepmap_verb *verb, const fm_deepmap_options *options,
                               void *settings);

/* Sets up an input as the verb would have it read for this destination. */
bool fm_deepmap_shape_input(const fm_deepmap_verb *verb, const fm_deepmap_options *options,
                            const fm_destination *destination, fm_input *input, fm_error *error);

/* Whether all the files are tables of this format, so that their rows can keep their bytes. */
bool fm_deepmap_reads_only(const fm_input *input, fm_format table);

#endif
