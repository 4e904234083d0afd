/*
 * WordPiece cuts a word into the longest token at each place in turn.
 */
#ifndef FM_TOKEN_MODEL_WORD_PIECE_H
#define FM_TOKEN_MODEL_WORD_PIECE_H

#include "token/model/hints.h"

typedef struct {
    fm_token_hints hints;
    size_t longest_word; /* in characters */
} fm_word_piece;

typedef enum {
    FM_WORD_NO_MEMORY,
    FM_WORD_UNKNOWN, /* too long, or with a place where no token starts; nothing was added */
    FM_WORD_ADDED,
} fm_word_result;

/* The hints lie in the file's arena. */
bool fm_word_piece_read(fm_word_piece *word_piece, fm_token_file *file, const fm_json *model,
                        const fm_token_vocabulary *vocabulary);

/* `prefix` is on each token but the first. */
fm_word_result fm_word_piece_add(const fm_word_piece *word_piece,
                                 const fm_token_vocabulary *vocabulary, fm_span prefix,
                                 fm_span word, fm_buffer *scratch, fm_token_ids *ids);

#endif
