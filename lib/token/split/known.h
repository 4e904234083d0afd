/*
 * The split patterns that most tokenisers use, written by hand. They are several times as fast as
 * PCRE2, and have the reference's character classes where PCRE2 has older ones.
 */
#ifndef FM_TOKEN_SPLIT_KNOWN_H
#define FM_TOKEN_SPLIT_KNOWN_H

#include "base/span.h"

typedef enum {
    FM_KNOWN_NONE,
    FM_KNOWN_GPT2,
    FM_KNOWN_LLAMA3,
    FM_KNOWN_QWEN,
    FM_KNOWN_QWEN35,
    FM_KNOWN_TEKKEN,
    FM_KNOWN_O200K,
    FM_KNOWN_DEEPSEEK,
    FM_KNOWN_THREE_DIGITS,
    FM_KNOWN_HAN_AND_KANA,
    FM_KNOWN_WORDS, /* the pre-tokeniser Whitespace */
} fm_known_pattern;

/* The end of the match that starts at `at`, which is before `end`; `at` if there is none. */
typedef const char *fm_known_matcher(const char *at, const char *end);

/* Whether it leaves nothing between its matches. */
static inline bool fm_known_pattern_covers(fm_known_pattern pattern)
{
    return pattern >= FM_KNOWN_GPT2 && pattern <= FM_KNOWN_O200K;
}

fm_known_pattern fm_known_pattern_of(fm_span regex);
fm_known_matcher *fm_known_matcher_of(fm_known_pattern pattern);

#endif
