/*
 * The ids of a text or a pair, cut to a length, between the tokeniser's and the user's own.
 */
#ifndef FM_TOKEN_FRAMING_H
#define FM_TOKEN_FRAMING_H

#include "token/encoder.h"
#include "token/template.h"

typedef struct {
    fm_token_layout layout;
    size_t room; /* for the texts' ids */
    bool is_pair;
    const bool *is_special; /* by id; NULL if special tokens in a text stay text */
    fm_token_ids ids;
    fm_token_ids types;
} fm_token_framing;

/* Into a zeroed one. False if memory runs out; it must be freed then too. */
bool fm_token_framing_start(fm_token_framing *framing, const fm_tokenizer *tokenizer,
                            const fm_token_encoding *options);

/* Gives the ids, which may be the text's own, and sets `cut` and `types`. False without memory. */
bool fm_token_frame(fm_token_framing *framing, fm_token_list texts[2], fm_token_list *ids,
                    fm_token_findings *findings);

void fm_token_framing_free(fm_token_framing *framing);

#endif
