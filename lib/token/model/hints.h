/*
 * Most of the texts that WordPiece and Unigram would try are no token. A small table, by a hash
 * that grows a byte at a time, rules out nearly all of those without a look at the vocabulary.
 */
#ifndef FM_TOKEN_MODEL_HINTS_H
#define FM_TOKEN_MODEL_HINTS_H

#include "token/model/vocabulary.h"

enum {
    FM_MAY_START_TOKEN = 1,
    FM_MAY_BE_TOKEN = 2,
};

typedef struct {
    uint8_t *items;
    size_t mask;
} fm_token_hints;

/* They lie in the file's arena. */
bool fm_token_hints_make(fm_token_hints *hints, fm_token_file *file,
                         const fm_token_vocabulary *vocabulary);

/* Adds a byte to a hash that starts at 0, and gives the hint for the text so far. */
static inline uint8_t *fm_token_hint(const fm_token_hints *hints, uint64_t *hash, char byte)
{
    *hash = (*hash + (uint8_t)byte + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return &hints->items[*hash >> 32 & hints->mask];
}

#endif
