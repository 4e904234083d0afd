/*
 * Making all the numbers in a text alike.
 */
#ifndef FM_TEXT_DIGITS_H
#define FM_TEXT_DIGITS_H

#include "base/buffer.h"

/*
 * The text with 0 for each number: digits of any script, with single points or commas among them.
 * It is put in `out`, which the caller checks.
 */
fm_span fm_fold_digits(fm_span text, fm_buffer *out);

#endif
