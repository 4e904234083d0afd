/*
 * A tokeniser's "normalizer": the changes that are made to text before it is split.
 */
#ifndef FM_TOKEN_NORMALIZER_H
#define FM_TOKEN_NORMALIZER_H

#include "token/charmap.h"
#include "token/split/pattern.h"
#include "token/unicode/forms.h"

typedef enum {
    FM_NORMALIZE_FORM,
    FM_NORMALIZE_CHARACTERS,
    FM_NORMALIZE_STRIP,
    FM_NORMALIZE_REPLACE,
    FM_NORMALIZE_PREPEND,
    FM_NORMALIZE_BYTE_LEVEL,
    FM_NORMALIZE_CHARMAP,
    FM_NORMALIZE_NMT,
} fm_normalize_kind;

/* What is done to each character by itself. Each member is FM_CHARACTER_ bits, tried in turn. */
typedef struct {
    uint32_t dropped;
    uint32_t blanked;
    uint32_t spaced;
    uint32_t lowered;
} fm_character_changes;

typedef struct {
    fm_normalize_kind kind;
    fm_normal_form form;
    fm_character_changes changes;
    bool left;
    bool right;
    fm_token_pattern pattern;
    fm_span content;
    fm_charmap map;
} fm_normalize_step;

typedef struct {
    fm_normalize_step steps[FM_TOKEN_MOST_STEPS];
    size_t count;
} fm_normalizer;

/* One for each thread. A zeroed one is ready. */
typedef struct {
    fm_buffer texts[2];
    fm_buffer codes;
    fm_pattern_matcher matcher;
} fm_normalizing;

/* Into a zeroed normaliser, which must be freed after a failure too. `node` may be NULL. */
bool fm_normalizer_read(fm_normalizer *normalizer, fm_token_file *file, const fm_json *node);

/* Leaves `text` as it is, or points it into the scratch until the next call. */
bool fm_normalize(const fm_normalizer *normalizer, fm_normalizing *scratch, fm_span *text,
                  fm_error *error);

/* Whether a text's first character becomes the same alone as it does with others after it. */
bool fm_normalizer_keeps_start(const fm_normalizer *normalizer);

void fm_normalizer_free(fm_normalizer *normalizer);
void fm_normalizing_free(fm_normalizing *scratch);

#endif
