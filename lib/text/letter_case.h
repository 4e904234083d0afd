/*
 * Comparing text as people mean it, whatever its letter case. Nothing here depends on the locale.
 */
#ifndef FM_TEXT_LETTER_CASE_H
#define FM_TEXT_LETTER_CASE_H

#include "base/span.h"

static inline char fm_ascii_lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

/*
 * Whether two names are the same but for Unicode case, composition and outer spaces. Text that is
 * not UTF-8, or is over a thousand letters beyond ASCII, must be equal byte for byte.
 */
bool fm_same_name(fm_span a, fm_span b);

/* Names that are the same in that way have the same hash. */
uint64_t fm_name_hash(fm_span name);

#endif
