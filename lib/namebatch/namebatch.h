/*
 * The verbs of namebatch, each a whole run from input to committed output. namebatch(1) says what
 * they do.
 *
 * Names pass through these stages: list.h reads files into entries, in the layout that heading.h
 * finds; tally.h normalises, sums and filters them; alphabet.h gives ids; batch.h writes tensors.
 */
#ifndef FM_NAMEBATCH_NAMEBATCH_H
#define FM_NAMEBATCH_NAMEBATCH_H

#include "flow/writer.h"
#include "format/tensor/layout.h"
#include "random/random.h"
#include "text/option.h"

typedef enum {
    FM_BATCH_LAYOUT_UNSTATED, /* packed, but the user did not say so */
    FM_BATCH_LAYOUT_PACKED,
    FM_BATCH_LAYOUT_PADDED,
} fm_batch_layout;

typedef struct {
    fm_input input;
    fm_texts given; /* read in place of the input, if there are any */
    const char *name_column;
    const char *count_column;
    bool count_rows;

    bool fold;
    bool skip_unknown;
    fm_texts excluded;
    uint64_t min_count;
    const char *vocabulary; /* a path, or NULL */

    uint64_t batch_size; /* 0 for the verb's default */
    uint64_t steps;      /* likewise */
    uint64_t batches;
    fm_random random;
    double temperature;
    bool uniform;
    fm_batch_layout layout;

    fm_destination destination;
    fm_tensor_layout tensors; /* with none, text in the destination's format */
} fm_namebatch;

bool fm_namebatch_counts(const fm_namebatch *job, fm_error *error);
bool fm_namebatch_vocab(const fm_namebatch *job, fm_error *error);
bool fm_namebatch_sample(const fm_namebatch *job, fm_error *error);
bool fm_namebatch_encode(const fm_namebatch *job, fm_error *error);
bool fm_namebatch_decode(const fm_namebatch *job, fm_error *error);

#endif
