#include "token/split/known.h"

#include "token/unicode/character.h"

enum {
    LETTER = FM_CHARACTER_LETTER,
    MARK = FM_CHARACTER_MARK,
    NUMBER = FM_CHARACTER_NUMBER,
    SPACE = FM_CHARACTER_SPACE,
    SIGN = FM_CHARACTER_SIGN,
    EITHER_CASE = FM_CHARACTER_CASELESS | MARK,
};

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* 's|'t|'re|'ve|'m|'ll|'d */
static const char *contraction(const char *at, const char *end, bool any_case)
{
    if (end - at < 2 || at[0] != '\'') {
        return at;
    }
    const int fold = any_case ? 'a' - 'A' : 0;
    const int first = at[1] | fold;
    if (first == 's' || first == 't' || first == 'm' || first == 'd') {
        return at + 2;
    }
    if (end - at < 3) {
        return at;
    }
    const int second = at[2] | fold;
    const bool long_s = any_case && memcmp(at + 1, "\u017f", 2) == 0;
    const bool found = ((first == 'r' || first == 'v') && second == 'e') ||
                       (first == 'l' && second == 'l') || long_s;
    return found ? at + 3 : at;
}

/* \p{N}{1,most} */
static const char *digits(const char *at, const char *end, int most)
{
    for (; most > 0 && at < end && (fm_character_at(at).is & NUMBER); most--) {
        at += fm_character_at(at).size;
    }
    return at;
}

/* \s+(?!\S)|\s+, and before those \s*[\r\n]+ if `by_line`. */
static const char *spaces(const char *at, const char *end, bool by_line)
{
    const char *stop = fm_skip_characters(at, end, SPACE);
    for (const char *back = stop; by_line && back > at; back--) {
        if (is_line_end(back[-1])) {
            return back;
        }
    }
    if (stop == end || stop == at) {
        return stop;
    }
    const char *last = stop - fm_character_before(stop).size;
    return last > at ? last : stop;
}

static const char *after_one_space(const char *at, const char *end)
{
    return at + (*at == ' ' && end - at > 1);
}

/* [\r\n]*, with `also` in the class. */
static const char *line_ends(const char *at, const char *end, char also)
{
    while (at < end && (is_line_end(*at) || *at == also)) {
        at++;
    }
    return at;
}

/* " ?[^\s\p{L}\p{N}]+[\r\n]*", or else white space. `letters` stands for \p{L}. */
static const char *signs_or_spaces(const char *at, const char *end, uint32_t letters, char also)
{
    const char *start = after_one_space(at, end);
    const char *stop = fm_find_character(start, end, SPACE | letters | NUMBER);
    return stop > start ? line_ends(stop, end, also) : spaces(at, end, true);
}

static const char *match_gpt2(const char *at, const char *end)
{
    const char *stop = contraction(at, end, false);
    if (stop > at) {
        return stop;
    }
    const char *start = after_one_space(at, end);
    const uint32_t is = fm_character_at(start).is;
    if (is & (LETTER | NUMBER)) {
        return fm_skip_characters(start, end, is & NUMBER ? NUMBER : LETTER);
    }
    return is & SPACE ? spaces(at, end, false)
                      : fm_find_character(start, end, SPACE | LETTER | NUMBER);
}

static const char *match_llama_like(const char *at, const char *end, uint32_t letters,
                                    int most_digits)
{
    const char *stop = contraction(at, end, true);
    if (stop > at) {
        return stop;
    }
    const fm_character first = fm_character_at(at);
    if (first.is & NUMBER) {
        return digits(at, end, most_digits);
    }
    if (!is_line_end(*at)) {
        stop = fm_skip_characters(at + first.size, end, letters);
        if (stop > at + first.size || (first.is & letters)) {
            return stop;
        }
    }
    return signs_or_spaces(at, end, letters, '\n');
}

static const char *match_llama3(const char *at, const char *end)
{
    return match_llama_like(at, end, LETTER, 3);
}

static const char *match_qwen(const char *at, const char *end)
{
    return match_llama_like(at, end, LETTER, 1);
}

static const char *match_qwen35(const char *at, const char *end)
{
    return match_llama_like(at, end, LETTER | MARK, 1);
}

/* UPPER*LOWER+, where letters with no case and marks count as both. */
static const char *ending_in_lower_case(const char *at, const char *end)
{
    const char *back = fm_skip_characters(at, end, FM_CHARACTER_UPPER | EITHER_CASE);
    const char *stop = fm_skip_characters(back, end, FM_CHARACTER_LOWER | EITHER_CASE);
    if (stop > back) {
        return stop;
    }
    while (back > at && !(fm_character_before(back).is & EITHER_CASE)) {
        back -= fm_character_before(back).size;
    }
    return back;
}

static const char *match_by_case(const char *at, const char *end, bool contractions,
                                 int most_digits)
{
    const fm_character first = fm_character_at(at);
    if (first.is & NUMBER) {
        return digits(at, end, most_digits);
    }
    const char *start = (first.is & LETTER) || is_line_end(*at) ? at : at + first.size;
    const char *stop = ending_in_lower_case(start, end);
    const bool lone_mark = stop == start && (first.is & MARK); /* which is a word by itself */
    if (stop == start && !lone_mark) {
        stop = fm_skip_characters(start, end, FM_CHARACTER_UPPER);
    }
    if (stop == start && !lone_mark) {
        return signs_or_spaces(at, end, LETTER, '/');
    }
    return contractions ? contraction(stop, end, true) : stop;
}

static const char *match_o200k(const char *at, const char *end)
{
    return match_by_case(at, end, true, 3);
}

static const char *match_tekken(const char *at, const char *end)
{
    return match_by_case(at, end, false, 1);
}

static const char *ascii_letters(const char *at, const char *end)
{
    while (at < end && fm_is_letter(*at)) {
        at++;
    }
    return at;
}

static const char *match_deepseek(const char *at, const char *end)
{
    const fm_character first = fm_character_at(at);
    const char *second = at + first.size;
    const char *stop = second;
    if (first.is & SIGN) {
        stop = first.size == 1 ? ascii_letters(second, end) : second;
    } else if (!is_line_end(*at)) {
        stop = fm_skip_characters(second, end, LETTER | MARK);
    }
    if (stop > second || (first.is & (LETTER | MARK))) {
        return stop;
    }
    const char *start = after_one_space(at, end);
    stop = fm_skip_characters(start, end, SIGN);
    return stop > start ? line_ends(stop, end, '\n') : spaces(at, end, true);
}

static const char *match_three_digits(const char *at, const char *end)
{
    return digits(at, end, 3);
}

static const char *match_han_and_kana(const char *at, const char *end)
{
    for (; at < end && ((uint8_t)*at & 0xf0) == 0xe0; at += 3) {
        const uint32_t code = fm_character_at(at).code;
        if (!(code >= 0x4e00 && code <= 0x9fa5) && !(code >= 0x3040 && code <= 0x30ff)) {
            break;
        }
    }
    return at;
}

/* \w+|[^\w\s]+ */
static const char *match_words(const char *at, const char *end)
{
    const char *stop = fm_skip_characters(at, end, FM_CHARACTER_WORD);
    return stop > at ? stop : fm_find_character(at, end, FM_CHARACTER_WORD | SPACE);
}

#define CONTRACTIONS "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
#define BEFORE_WORD "[^\\r\\n\\p{L}\\p{N}]?"
#define UPPER "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]"
#define LOWER "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]"
#define SIGNS " ?[^\\s\\p{L}\\p{N}]+"
#define SPACES "\\s+(?!\\S)|\\s+"
#define LINES "\\s*[\\r\\n]+|" SPACES

static const struct {
    fm_known_matcher *match;
    const char *regex;
} patterns[] = {
    [FM_KNOWN_GPT2] = {match_gpt2, "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+|" SIGNS "|" SPACES},
    [FM_KNOWN_LLAMA3] = {match_llama3, CONTRACTIONS "|" BEFORE_WORD "\\p{L}+|\\p{N}{1,3}|" SIGNS
                                                    "[\\r\\n]*|" LINES},
    [FM_KNOWN_QWEN] = {match_qwen,
                       CONTRACTIONS "|" BEFORE_WORD "\\p{L}+|\\p{N}|" SIGNS "[\\r\\n]*|" LINES},
    [FM_KNOWN_QWEN35] = {match_qwen35, CONTRACTIONS "|" BEFORE_WORD "[\\p{L}\\p{M}]+|\\p{N}|"
                                                    " ?[^\\s\\p{L}\\p{M}\\p{N}]+[\\r\\n]*|" LINES},
    [FM_KNOWN_TEKKEN] = {match_tekken, BEFORE_WORD UPPER "*" LOWER "+|" BEFORE_WORD UPPER "+" LOWER
                                                         "*|\\p{N}|" SIGNS "[\\r\\n/]*|" LINES},
    [FM_KNOWN_O200K] = {match_o200k, BEFORE_WORD UPPER
                        "*" LOWER "+" CONTRACTIONS "?|" BEFORE_WORD UPPER "+" LOWER "*" CONTRACTIONS
                        "?|\\p{N}{1,3}|" SIGNS "[\\r\\n/]*|" LINES},
    [FM_KNOWN_DEEPSEEK] = {match_deepseek, "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|"
                                           "[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+|"
                                           " ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|" SPACES},
    [FM_KNOWN_THREE_DIGITS] = {match_three_digits, "\\p{N}{1,3}"},
    [FM_KNOWN_HAN_AND_KANA] = {match_han_and_kana, "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+"},
    [FM_KNOWN_WORDS] = {match_words, NULL},
};

fm_known_pattern fm_known_pattern_of(fm_span regex)
{
    for (size_t i = 0; i < FM_COUNT(patterns); i++) {
        if (patterns[i].regex != NULL && fm_span_is(regex, patterns[i].regex)) {
            return (fm_known_pattern)i;
        }
    }
    return FM_KNOWN_NONE;
}

fm_known_matcher *fm_known_matcher_of(fm_known_pattern pattern)
{
    return patterns[pattern].match;
}
