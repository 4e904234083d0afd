/*
 * What the files of lib/quality share. Each function fills some of the `values`. `length` is the
 * text's, in characters.
 */
#ifndef FM_QUALITY_PARTS_H
#define FM_QUALITY_PARTS_H

#include "quality/quality.h"

static inline double fm_share(size_t part, size_t whole)
{
    return whole == 0 ? 0 : (double)part / (double)whole;
}

/* bullet_lines and ellipsis_lines. */
void fm_measure_line_marks(fm_quality *quality, fm_span text);

/* The duplicate lines and paragraphs. */
bool fm_measure_duplicates(fm_quality *quality, fm_span text, size_t length, fm_error *error);

/* punctuated_lines, short_lines and repeated_line_chars. */
bool fm_measure_filled_lines(fm_quality *quality, fm_span text, size_t length, fm_error *error);

/* The n-grams of the tokens, from 2 to `longest`. */
bool fm_measure_ngrams(fm_quality *quality, size_t longest, size_t length, fm_error *error);

#endif
