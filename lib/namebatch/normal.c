#include "namebatch/normal.h"

#include "text/letter_case.h"
#include "text/utf8.h"

#include <stdlib.h>
#include <utf8proc.h>

enum {
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
    /* Unicode's stream-safe limit (UAX #15). Sorting a longer run of marks takes quadratic time. */
    MOST_MARKS = 30,
};

/* The Latin letters that Unicode does not decompose, as they are usually written in a-z. */
static const struct {
    const char *letters;
    const char *plain;
} foldings[] = {
    {"ß", "ss"}, {"æ", "ae"}, {"œ", "oe"}, {"þ", "th"},  {"øɔɵ", "o"}, {"łƚ", "l"}, {"đðɖɗ", "d"},
    {"ıɨ", "i"}, {"ħ", "h"},  {"ŧʈ", "t"}, {"əǝɛ", "e"}, {"ŋɲ", "n"},  {"ɓƀ", "b"}, {"ƙĸ", "k"},
    {"ƴ", "y"},  {"ƒ", "f"},  {"ǥɣ", "g"}, {"ʉ", "u"},   {"ƶʒ", "z"},  {"ʋ", "v"},  {"ȷ", "j"},
};

fm_span fm_name_trim(fm_span text)
{
    return fm_utf8_trim(text, true);
}

static bool is_mark(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static bool check_characters(fm_normaliser *normaliser, fm_span text, fm_error *error)
{
    size_t marks = 0;
    for (fm_span rest = text; rest.size > 0;) {
        uint32_t code = 0;
        const size_t size = fm_utf8_decode(rest, &code);
        if (size == 0) {
            return fm_utf8_check(text, error);
        }
        if (code == 0) {
            return fm_fail(error,
                           "the name '%s' holds a NUL; remove it, or if this is UTF-16 use "
                           "--encoding utf-16le",
                           FM_SHOW(text));
        }
        normaliser->has_control |= fm_code_is_control(code) && !normaliser->folds;
        if (normaliser->has_control && !normaliser->passes_controls) {
            return fm_fail(error,
                           "the name '%s' holds the control character U+%04X; remove it, drop such "
                           "names with --skip-unknown, or use --fold",
                           FM_SHOW(text), code);
        }
        marks = is_mark((int32_t)code) ? marks + 1 : 0;
        if (marks > MOST_MARKS) {
            return fm_fail(error, "the name '%s' has more than %d combining marks in a row",
                           FM_SHOW(text), MOST_MARKS);
        }
        rest = fm_span_after(rest, size);
    }
    return true;
}

/* Puts the text into `codes`, in the normal form that the options name. */
static bool load(fm_normaliser *normaliser, fm_span text, utf8proc_option_t options, size_t *count,
                 fm_error *error)
{
    utf8proc_ssize_t needed = (utf8proc_ssize_t)text.size + 1;
    do {
        if (!FM_RESERVE(normaliser->codes, normaliser->capacity, (size_t)needed)) {
            return fm_fail_memory(error);
        }
        needed = utf8proc_decompose((const uint8_t *)text.data, (utf8proc_ssize_t)text.size,
                                    normaliser->codes, (utf8proc_ssize_t)normaliser->capacity,
                                    options | UTF8PROC_STABLE);
    } while (needed > (utf8proc_ssize_t)normaliser->capacity);
    if (needed >= 0) {
        needed = utf8proc_normalize_utf32(normaliser->codes, needed, options | UTF8PROC_STABLE);
    }
    *count = (size_t)needed;
    return needed >= 0 ||
           fm_fail(error, "cannot normalise '%s': %s", FM_SHOW(text), utf8proc_errmsg(needed));
}

/* Whether the nearest character in that direction, accents and apostrophes aside, has case. */
static bool borders_letter(const int32_t *codes, size_t count, size_t at, size_t step)
{
    for (at += step; at < count; at += step) {
        if (!is_mark(codes[at]) && codes[at] != '\'' && codes[at] != 0x2019) {
            const utf8proc_category_t category = utf8proc_category(codes[at]);
            return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
        }
    }
    return false;
}

/* Composing first makes İ one letter, and so i. Composing again catches those like ǰ with no
 * capital. */
static bool lower(fm_normaliser *normaliser, fm_span text, fm_error *error)
{
    size_t count = 0;
    if (!load(normaliser, text, UTF8PROC_COMPOSE, &count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t *codes = normaliser->codes;
        const bool ends_word = codes[i] == CAPITAL_SIGMA &&
                               borders_letter(codes, count, i, (size_t)-1) &&
                               !borders_letter(codes, count, i, 1);
        fm_utf8_add(&normaliser->text,
                    (uint32_t)(ends_word ? FINAL_SIGMA : utf8proc_tolower(codes[i])));
    }
    if (!fm_buffer_check(&normaliser->text, error) ||
        !load(normaliser, fm_buffer_span(&normaliser->text), UTF8PROC_COMPOSE, &count, error)) {
        return false;
    }
    fm_buffer_clear(&normaliser->text);
    for (size_t i = 0; i < count; i++) {
        fm_utf8_add(&normaliser->text, (uint32_t)normaliser->codes[i]);
    }
    return true;
}

static bool fold(fm_normaliser *normaliser, fm_span text, fm_error *error)
{
    size_t count = 0;
    if (!load(normaliser, text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, &count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t code = utf8proc_tolower(normaliser->codes[i]);
        char letter[5] = "";
        utf8proc_encode_char(code, (uint8_t *)letter);
        fm_buffer_add(&normaliser->text, letter, code >= 'a' && code <= 'z');
        for (size_t row = 0; code >= 0x80 && row < FM_COUNT(foldings); row++) {
            if (strstr(foldings[row].letters, letter) != NULL) {
                fm_buffer_add_text(&normaliser->text, foldings[row].plain);
            }
        }
    }
    return true;
}

static bool is_printable_ascii(fm_span text)
{
    bool printable = true;
    for (size_t i = 0; i < text.size; i++) {
        printable &= text.data[i] >= ' ' && text.data[i] <= '~';
    }
    return printable;
}

bool fm_normalise(fm_normaliser *normaliser, fm_span spelling, fm_span *name, fm_error *error)
{
    const fm_span text = fm_name_trim(spelling);
    fm_buffer_clear(&normaliser->text);
    normaliser->has_control = false;
    if (is_printable_ascii(text)) {
        for (size_t i = 0; i < text.size; i++) {
            const char byte = fm_ascii_lower(text.data[i]);
            fm_buffer_add(&normaliser->text, &byte,
                          !normaliser->folds || (byte >= 'a' && byte <= 'z'));
        }
    } else if (!check_characters(normaliser, text, error) ||
               !(normaliser->folds ? fold : lower)(normaliser, text, error)) {
        return false;
    }
    *name = fm_buffer_span(&normaliser->text);
    return fm_buffer_check(&normaliser->text, error);
}

void fm_normaliser_free(fm_normaliser *normaliser)
{
    fm_buffer_free(&normaliser->text);
    free(normaliser->codes);
    *normaliser = (fm_normaliser){0};
}
