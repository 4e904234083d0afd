/*
 * A text's tokens: its words and its punctuation marks, by the rule in feedmill-crawl(7). That
 * stands in for spaCy's English tokeniser, which datatrove uses.
 */
#ifndef FM_QUALITY_TOKENS_H
#define FM_QUALITY_TOKENS_H

#include "base/buffer.h"

/* A zeroed value is ready. Keep it from text to text, so that its memory is used again. */
typedef struct {
    size_t count;
    uint64_t *hashes;
    size_t hash_capacity;
    uint32_t *starts; /* the characters in all the tokens before each, and last in all */
    size_t start_capacity;

    size_t words; /* tokens that are not all punctuation */
    size_t word_characters;
    size_t with_letter;
    unsigned stop_words; /* a bit for each that is there */
} fm_quality_tokens;

/* The text is under 4 GiB. */
bool fm_quality_tokens_find(fm_quality_tokens *tokens, fm_span text, fm_error *error);

void fm_quality_tokens_free(fm_quality_tokens *tokens);

#endif
