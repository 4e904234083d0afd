/*
 * Changing the case of text. Each function appends to `out`; bytes that are not UTF-8 are copied.
 */
#ifndef FM_TEXT_RECASE_H
#define FM_TEXT_RECASE_H

#include "base/buffer.h"

/* By Unicode's full rules for no particular language, so a sharp s becomes SS. */
void fm_add_lower(fm_buffer *out, fm_span text);
void fm_add_upper(fm_buffer *out, fm_span text);
void fm_add_folded(fm_buffer *out, fm_span text);

typedef enum {
    FM_CASE_LOWER,
    FM_CASE_UPPER,
    FM_CASE_TITLE,  /* as at the start of a word */
    FM_CASE_FOLDED, /* for comparing */
} fm_letter_case;

/* The same for the one character at byte `at`. Returns its size; if that is 0, nothing is added. */
size_t fm_add_character_in_case(fm_buffer *out, fm_span text, size_t at, fm_letter_case wanted);

/* As TensorFlow.js spells them; feedmill-verbs(7) has the rules. */
void fm_add_snake(fm_buffer *out, fm_span text);
void fm_add_camel(fm_buffer *out, fm_span text);

#endif
