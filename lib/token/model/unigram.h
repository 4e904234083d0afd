/*
 * Unigram cuts a segment into the tokens whose scores have the highest sum. Of equal sums up to a
 * place, the one whose last token is longest wins.
 */
#ifndef FM_TOKEN_MODEL_UNIGRAM_H
#define FM_TOKEN_MODEL_UNIGRAM_H

#include "token/model/hints.h"

typedef struct {
    fm_token_hints hints;
    double *scores;       /* by id */
    double unknown_score; /* of a character that is no token */
} fm_unigram;

/* The best cutting up to a place in the segment. */
typedef struct {
    double score;
    uint32_t id;   /* of its last token; FM_NO_TOKEN for a character that is none */
    uint32_t size; /* of that token, in bytes */
} fm_unigram_step;

/* The special tokens that the model itself could find in a text, as Unigram and WordLevel can. */
typedef struct {
    const bool *is_special; /* by id */
    bool avoid;             /* act as if they were not in the vocabulary */
    bool met;               /* set when `avoid` could make a difference */
} fm_special_guard;

static inline uint32_t fm_guard_id(fm_special_guard *guard, uint32_t id)
{
    const bool is_special = id != FM_NO_TOKEN && guard->is_special[id];
    guard->met |= is_special;
    return is_special && guard->avoid ? FM_NO_TOKEN : id;
}

/* `list` is the "vocab" that the vocabulary was read from. All lies in the file's arena. */
bool fm_unigram_read(fm_unigram *unigram, fm_token_file *file, const fm_json *list,
                     const fm_token_vocabulary *vocabulary);

/*
 * Fills in the step at the start of each token of the best cutting. `steps` has room for one more
 * than the segment's bytes. Sixteen bytes can be read from any place in the segment.
 */
void fm_unigram_cut(const fm_unigram *unigram, const fm_token_vocabulary *vocabulary,
                    fm_span segment, fm_special_guard *guard, fm_unigram_step *steps);

#endif
