/*
 * A tokeniser's "pre_tokenizer": steps that each turn a segment of text into segments for the next.
 * The model encodes each final segment by itself.
 */
#ifndef FM_TOKEN_SPLIT_SPLITTER_H
#define FM_TOKEN_SPLIT_SPLITTER_H

#include "token/split/pattern.h"

typedef enum {
    FM_SPLIT_AT_PATTERN,
    FM_SPLIT_MARK_SPACES, /* puts `mark` for each space, and perhaps at the start */
    FM_SPLIT_BYTE_LEVEL,  /* only respells */
} fm_split_kind;

/* What becomes of a match. */
typedef enum {
    FM_MATCH_REMOVED,
    FM_MATCH_ISOLATED,
    FM_MATCH_WITH_PREVIOUS,
    FM_MATCH_WITH_NEXT,
    FM_MATCH_CONTIGUOUS,
} fm_match_behavior;

typedef enum {
    FM_PREPEND_NEVER,
    FM_PREPEND_FIRST, /* to a segment that comes from the text's first character */
    FM_PREPEND_ALWAYS,
} fm_prepend_scheme;

typedef struct {
    fm_split_kind kind;
    fm_token_pattern pattern;
    fm_match_behavior behavior;
    bool invert;
    fm_span mark;
    fm_prepend_scheme prepend;
    bool keeps_spaces; /* the mark is a space, or the model reads a space as the mark */
} fm_split_step;

typedef struct {
    fm_split_step steps[FM_TOKEN_MOST_STEPS];
    size_t count;
    bool needs_start; /* a step has FM_PREPEND_FIRST */
} fm_splitter;

/* The segments that one step makes of one text. Start it with only `text` set. */
typedef struct {
    fm_span text;
    size_t done;
    fm_span match;
    bool searched; /* `match` is the first at or after `done`, or NULL if there is none */
} fm_segments;

/* Into a zeroed splitter, which must be freed after a failure too. `node` may be NULL. */
bool fm_splitter_read(fm_splitter *splitter, fm_token_file *file, const fm_json *node);

/* Reads the settings that the pre-tokeniser Metaspace shares with its decoder. */
void fm_metaspace_read(fm_split_step *step, fm_token_file *file, const fm_json *node);

/* The next segment, never empty, of a step that is FM_SPLIT_AT_PATTERN. */
fm_next fm_segments_next(fm_segments *segments, const fm_split_step *step,
                         fm_pattern_matcher *matcher, fm_span *segment, fm_error *error);

/* What any other step makes of a segment: the segment itself, or all of `out`, rewritten. */
fm_span fm_split_rewrite(const fm_split_step *step, fm_span segment, bool first, fm_buffer *out);

void fm_splitter_free(fm_splitter *splitter);

#endif
