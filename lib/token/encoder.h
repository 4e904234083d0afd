/*
 * Text to ids, for one thread.
 *
 * Memory is the cache, plus a multiple of the longest text. No result depends on what is cached.
 */
#ifndef FM_TOKEN_ENCODER_H
#define FM_TOKEN_ENCODER_H

#include "token/ids.h"
#include "token/tokenizer.h"

typedef struct fm_token_encoder fm_token_encoder;

typedef struct {
    bool bare;             /* without the ids that the tokeniser itself puts around a text */
    bool special_tokens;   /* a special token's text becomes the token */
    const uint32_t *first; /* ids to put before all others */
    size_t first_count;
    const uint32_t *last;
    size_t last_count;
    size_t max_length;     /* of all the ids together, or 0; only the texts' are cut */
    bool is_pair;          /* two texts are encoded together */
    fm_token_list guarded; /* added tokens that stay text in a plain range, as special ones do */
} fm_token_encoding;

/* What was met in one text. */
typedef struct {
    uint64_t specials;   /* special tokens' texts that stayed text */
    fm_span special;     /* the first of them; lasts as long as the tokeniser */
    bool special_at_end; /* one of them is at the start or the end, but for white space */
    uint64_t cut;        /* ids, for `max_length` */
    uint64_t dropped;    /* characters that the tokeniser has no id for */
    fm_token_list types; /* for a pair: which text each id belongs to */
} fm_token_findings;

/* Fails if a pair or a length is asked for that this tokeniser cannot give. */
bool fm_token_encoding_check(const fm_tokenizer *tokenizer, const fm_token_encoding *options,
                             fm_error *error);

/* With options that have passed that check; `guarded` must last. NULL if memory runs out. */
fm_token_encoder *fm_token_encoder_open(const fm_tokenizer *tokenizer,
                                        const fm_token_encoding *options);

typedef struct {
    size_t start;
    size_t end;
} fm_byte_range;

/*
 * For an encoder with `special_tokens` that adds no ids. Both lists are in rising order, and their
 * offsets lie between characters. Places change no id. Each costs as much as encoding the text
 * between it and the added token before it.
 */
typedef struct {
    const fm_byte_range *plain; /* a special token that overlaps one of these stays text */
    size_t plain_count;
    size_t *places; /* each offset is replaced by the number of ids that end at or before it */
    size_t place_count;
} fm_token_marks;

/*
 * Encodes one text, or the two of a pair. They are UTF-8, but for lone surrogates (json/value.h),
 * which fail. `marks` may be NULL. The ids and types belong to the encoder, and last until it is
 * next called.
 */
bool fm_token_encode(fm_token_encoder *encoder, const fm_span *texts, const fm_token_marks *marks,
                     fm_token_list *ids, fm_token_findings *findings, fm_error *error);

/* Harmless on NULL. */
void fm_token_encoder_close(fm_token_encoder *encoder);

#endif
