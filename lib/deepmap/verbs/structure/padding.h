/*
 * collate's --pad and --mask: the arrays of a column made equal in shape, and a further member that
 * tells their own elements from the padding. A zeroed fm_padding is ready for fm_padding_start.
 */
#ifndef FM_DEEPMAP_VERBS_STRUCTURE_PADDING_H
#define FM_DEEPMAP_VERBS_STRUCTURE_PADDING_H

#include "deepmap/verbs/structure/in_step.h"

typedef enum {
    FM_PAD_UNSAID,
    FM_PAD_LEFT,
    FM_PAD_RIGHT,
} fm_pad_side;

typedef struct {
    fm_texts pads;
    fm_texts masks;
    uint64_t pad_to; /* this and the next are 0 unless given */
    uint64_t pad_multiple;
    fm_pad_side pad_side;
} fm_padding_options;

typedef struct {
    struct fm_padding_rule *rules;
    size_t rule_count;
    fm_scanner scanner;
    const fm_json *value; /* for the fields that no rule names; NULL to leave them */
    uint32_t width;       /* of --pad-to, or 0 */
    uint32_t multiple;    /* 1 or more */
    bool in_front;
    uint32_t lengths[FM_JSON_MAX_DEPTH]; /* what the column's arrays are padded to at each depth */
    size_t rank;
} fm_padding;

/* Free the padding after a failure too. */
bool fm_padding_start(fm_padding *padding, const fm_padding_options *options, fm_error *error);

/* Finds the fields that the rules name, in each row of the next list. */
bool fm_padding_prepare(fm_padding *padding, const fm_json *list, uint64_t position,
                        fm_error *error);

/* Appends a column as a list, padded if a rule says so, and makes its masks. */
bool fm_padding_add_column(fm_padding *padding, fm_job *job, fm_in_step *walk,
                           const fm_json *const *column, const fm_json *sample, fm_error *error);

/* Fails if a rule has matched nothing. */
bool fm_padding_finish(const fm_padding *padding, fm_error *error);

/* Adds what another thread's padding has met. */
void fm_padding_merge(fm_padding *padding, const fm_padding *other);

void fm_padding_free(fm_padding *padding);

#endif
