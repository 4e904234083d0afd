/*
 * A tokeniser's "added_tokens", which are found in the text before anything else is done to it, or
 * right after the normaliser if they are "normalized". The leftmost is taken, and then the longest.
 */
#ifndef FM_TOKEN_ADDED_H
#define FM_TOKEN_ADDED_H

#include "base/table.h"
#include "token/model/model.h"
#include "token/normalizer.h"
#include "token/tokenizer.h"

/* A tree of texts, a byte to an edge. */
typedef struct {
    struct fm_added_edge *edges; /* a hash table; NULL if there are no tokens */
    size_t mask;
    uint8_t *starts; /* whether a token can start with each pair of bytes */
    int only_start;  /* the byte that every token starts with, or -1 */
} fm_added_finder;

typedef struct {
    fm_table contents;
    fm_added_token *tokens; /* for each of `contents` */
    fm_added_finder in_raw;
    fm_added_finder in_normalized;
    bool renumbered; /* the file gives one an id that the reference does not use */
} fm_added_tokens;

/*
 * Into a zeroed value, whose `contents` must be freed after a failure too. Names the new ids in the
 * vocabulary. `list` may be NULL.
 */
bool fm_added_tokens_read(fm_added_tokens *added, fm_token_file *file, const fm_json *list,
                          const fm_normalizer *normalizer, fm_token_vocabulary *vocabulary);

/* The next token in `text` from `from`, or NULL. `found` is where, without any spaces around it. */
const fm_added_token *fm_added_find(const fm_added_finder *finder, fm_span text, const char *from,
                                    fm_span *found);

#endif
