/*
 * A tokeniser's "model", which turns one segment of text into ids: BPE, WordPiece, Unigram or
 * WordLevel.
 */
#ifndef FM_TOKEN_MODEL_MODEL_H
#define FM_TOKEN_MODEL_MODEL_H

#include "token/model/merging.h"
#include "token/model/unigram.h"
#include "token/model/word_piece.h"

enum {
    FM_BYTE_COUNT = 256,
};

typedef enum {
    FM_MODEL_BPE,
    FM_MODEL_WORD_PIECE,
    FM_MODEL_UNIGRAM,
    FM_MODEL_WORD_LEVEL,
} fm_model_kind;

typedef struct {
    fm_model_kind kind;
    fm_token_vocabulary vocabulary;
    const bool *is_special; /* by id; set it before encoding */
    fm_span prefix;         /* on a token that continues a word */
    fm_span suffix;         /* on a token that ends one */
    fm_span unknown;        /* `data` is NULL if the model has no such token */
    uint32_t unknown_id;

    fm_word_piece word_piece;
    fm_unigram unigram;

    fm_merges merges;
    bool fuse_unknown;
    bool ignore_merges;
    bool reads_bytes;                     /* see fm_token_model_take_bytes */
    uint32_t byte_ids[FM_BYTE_COUNT];     /* of a character of one byte, or under `reads_bytes` */
    uint32_t fallback_ids[FM_BYTE_COUNT]; /* of <0x00> to <0xFF>, under byte_fallback */
} fm_token_model;

/*
 * One for each thread. A zeroed one is ready. Large arrays stand here and not on the stack, since
 * perf can unwind only the last 32 KB of that.
 */
typedef struct {
    fm_token_ids ids;
    fm_id_range ranges[FM_SEGMENTS_AT_ONCE];
    uint64_t dropped[FM_SEGMENTS_AT_ONCE]; /* characters with no token, not even an unknown one */
    bool met_special[FM_SEGMENTS_AT_ONCE]; /* the ids may depend on `guard.avoid` */
    fm_vocabulary_search searches[FM_SEGMENTS_AT_ONCE];
    fm_span spellings[FM_SEGMENTS_AT_ONCE];
    fm_special_guard guard;
    fm_buffer text;
    fm_merging merging;
} fm_token_modelling;

/* Into a zeroed model, whose vocabulary must be freed after a failure too. */
bool fm_token_model_read(fm_token_model *model, fm_token_file *file, const fm_json *node);

/*
 * Asks the model to take segments as they are before ByteLevel respells them, which is faster.
 * False if this model cannot.
 */
bool fm_token_model_take_bytes(fm_token_model *model);

/*
 * Whether a segment may be cut between two characters that stand together in no token, with the
 * same ids as a result.
 */
bool fm_token_model_is_local(const fm_token_model *model);

/*
 * Fills in the scratch's ids, ranges and losses for at most FM_SEGMENTS_AT_ONCE segments. None is
 * empty, and sixteen bytes can be read from any place in each.
 */
bool fm_token_model_encode(const fm_token_model *model, fm_token_modelling *scratch,
                           const fm_span *segments, size_t count, fm_error *error);

/* `start` is the ids of the start of a text. How many of the whole text's ids lie within that. */
size_t fm_token_model_count_within(const fm_token_model *model, fm_token_list whole,
                                   fm_token_list start);

void fm_token_modelling_free(fm_token_modelling *scratch);

#endif
