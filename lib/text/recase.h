/*
 * Changing the case of text. Each function appends to `out`; bytes that are not UTF-8 are copied.
 */
#ifndef FM_TEXT_RECASE_H
#define FM_TEXT_RECASE_H

#include "base/buffer.h"

/* By Unicode's full rules for no particular language, so a sharp s becomes SS. */
void fm_add_lower(fm_buffer *out, fm_span text);
void fm_add_upper(fm_buffer *out, fm_span text);

/* As TensorFlow.js spells them; feedmill-verbs(7) has the rules. */
void fm_add_snake(fm_buffer *out, fm_span text);
void fm_add_camel(fm_buffer *out, fm_span text);

#endif
