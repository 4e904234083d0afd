/*
 * A Hugging Face tokenizer.json. Its ids are exactly those of the `tokenizers` library; a file
 * with a part that we cannot do exactly is refused.
 *
 *     fm_tokenizer *tokenizer = fm_tokenizer_open(path, reporter, error);
 *     on each thread, an encoder (encoder.h) or a decoder (decoder.h);
 *     fm_tokenizer_close(tokenizer);
 *
 * Threads share a tokeniser, and through it the words that each has learnt (cache.h).
 */
#ifndef FM_TOKEN_TOKENIZER_H
#define FM_TOKEN_TOKENIZER_H

#include "base/reporter.h"

typedef struct fm_tokenizer fm_tokenizer;

/* `path` is the file or its folder. NULL on failure. */
fm_tokenizer *fm_tokenizer_open(const char *path, fm_reporter *reporter, fm_error *error);

/* The same for a file's text, which need not last. `name` is for messages. */
fm_tokenizer *fm_tokenizer_parse(fm_span text, const char *name, fm_reporter *reporter,
                                 fm_error *error);

/* The id of an added token, or else of a token as the vocabulary spells it. */
bool fm_tokenizer_find(const fm_tokenizer *tokenizer, fm_span token, uint32_t *id);

bool fm_tokenizer_has_id(const fm_tokenizer *tokenizer, uint64_t id);

typedef enum {
    FM_TEXT_START,
    FM_TEXT_END,
} fm_text_end;

/* Whether the tokeniser itself puts this id at that end of every text. */
bool fm_tokenizer_adds(const fm_tokenizer *tokenizer, fm_text_end end, uint32_t id);

typedef struct {
    fm_span content;
    uint32_t id;
    bool special;
    bool normalized;
    bool single_word;
    bool strips_left;
    bool strips_right;
} fm_added_token;

/* One of the "added_tokens", counted from 0; NULL after the last. */
const fm_added_token *fm_tokenizer_added(const fm_tokenizer *tokenizer, size_t place);

/* Harmless on NULL. */
void fm_tokenizer_close(fm_tokenizer *tokenizer);

#endif
