/*
 * Text to ids, for one thread.
 *
 * Memory is the cache, plus a multiple of the longest text. No result depends on what is cached.
 */
#ifndef FM_TOKEN_ENCODER_H
#define FM_TOKEN_ENCODER_H

#include "base/buffer.h"
#include "token/tokenizer.h"

typedef struct fm_token_encoder fm_token_encoder;

typedef struct {
    bool bare;             /* without the ids that the tokeniser itself puts around a text */
    bool special_tokens;   /* a special token's text becomes the token */
    const uint32_t *first; /* ids to put before all others */
    size_t first_count;
    const uint32_t *last;
    size_t last_count;
    size_t cache_size; /* in bytes */
} fm_token_encoding;

/* Ids that belong to the encoder, and last until it is next called. */
typedef struct {
    const uint32_t *items;
    size_t count;
} fm_token_list;

/* What was met in one text. */
typedef struct {
    uint64_t specials; /* special tokens' texts that stayed text */
    fm_span special;   /* the first of them; lasts as long as the tokeniser */
    uint64_t dropped;  /* characters that the tokeniser has no id for */
} fm_token_findings;

/* The tokeniser and the ids in `options` must outlive it. NULL if memory runs out. */
fm_token_encoder *fm_token_encoder_open(const fm_tokenizer *tokenizer,
                                        const fm_token_encoding *options);

/* The text is UTF-8, but for lone surrogates (json/value.h), which fail. */
bool fm_token_encode(fm_token_encoder *encoder, fm_span text, fm_token_list *ids,
                     fm_token_findings *findings, fm_error *error);

/* Harmless on NULL. */
void fm_token_encoder_close(fm_token_encoder *encoder);

#endif
