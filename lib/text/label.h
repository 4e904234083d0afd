/*
 * Labels: the texts by which records are grouped or looked up.
 */
#ifndef FM_TEXT_LABEL_H
#define FM_TEXT_LABEL_H

#include "base/span.h"

/*
 * A whole number without its fraction of zeros, which pandas adds in a column that has a gap. So
 * 7.0 and -7.00 give 7 and -7. Any other text is given back whole, as 007, 1.10 and v1.0 are.
 */
static inline fm_span fm_plain_label(fm_span text)
{
    size_t end = text.size;
    while (end > 0 && text.data[end - 1] == '0') {
        end--;
    }
    if (end == text.size || end < 2 || text.data[--end] != '.') {
        return text;
    }
    const size_t sign = text.data[0] == '-';
    size_t at = sign;
    while (at < end && fm_is_digit(text.data[at])) {
        at++;
    }
    return at == end && end > sign ? (fm_span){text.data, end} : text;
}

#endif
