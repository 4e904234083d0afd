/*
 * What a tokeniser is made of, for the encoder and the decoder. Text goes through the parts in the
 * order that they have here.
 */
#ifndef FM_TOKEN_PARTS_H
#define FM_TOKEN_PARTS_H

#include "token/added.h"
#include "token/cache.h"
#include "token/decoding.h"
#include "token/split/cuts.h"
#include "token/template.h"
#include "token/tokenizer.h"

struct fm_tokenizer {
    fm_added_tokens added;
    fm_normalizer normalizer;
    fm_cuts cuts;
    fm_splitter splitter;
    fm_token_model model;
    fm_token_template template;
    fm_token_cache *cache; /* the one part that changes */

    fm_token_decoding decoding;
    bool decodes; /* else `decoding_fault` says why not; encoding does not need it */
    fm_error decoding_fault;

    fm_arena arena;
};

#endif
