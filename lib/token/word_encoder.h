/*
 * Normalised text with no added token in it, to ids in a backlog. The text is cut into words
 * (split/cuts.h), and only a word that is not in the cache goes through the splitter.
 */
#ifndef FM_TOKEN_WORD_ENCODER_H
#define FM_TOKEN_WORD_ENCODER_H

#include "token/backlog.h"
#include "token/parts.h"

typedef struct {
    const fm_tokenizer *tokenizer;
    fm_token_backlog backlog;
    struct fm_word_batch *batch;
    fm_pattern_matcher matcher;
    fm_buffer rewritten[FM_TOKEN_MOST_STEPS];
    const char *start; /* a segment that starts before this comes from the text's first character */
    fm_error *error;
} fm_word_encoder;

/* Into a zeroed one. False if memory runs out; it must be freed then too. */
bool fm_word_encoder_start(fm_word_encoder *encoder, const fm_tokenizer *tokenizer);

/* The text is not empty. */
bool fm_word_encoder_add(fm_word_encoder *encoder, fm_span text, fm_error *error);

void fm_word_encoder_free(fm_word_encoder *encoder);

#endif
