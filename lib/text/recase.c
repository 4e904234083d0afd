#include "text/recase.h"

#include "base/vector.h"
#include "text/letter_case.h"
#include "text/utf8.h"

#include <utf8proc.h>

enum {
    DOTTED_CAPITAL_I = 0x130,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
    LONGEST_FOLD = 4,
};

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static char ascii_upper(char byte)
{
    return (char)(fm_is_lower(byte) ? byte - 'a' + 'A' : byte);
}

/* Converts the ASCII at the start of the text, and returns its size. */
static inline size_t add_ascii(fm_buffer *out, fm_span text, bool upper)
{
    const size_t size = (size_t)(fm_skip_ascii(text.data, text.data + text.size) - text.data);
    const signed char first = upper ? 'a' : 'A'; /* of the letters that change */
    const signed char last = upper ? 'z' : 'Z';
    char *room = fm_buffer_reserve(out, size + FM_VECTOR_SIZE);
    for (size_t at = 0; room != NULL && at < size; at += FM_VECTOR_SIZE) {
        fm_vector bytes = {0};
        if (text.size - at >= FM_VECTOR_SIZE) {
            bytes = fm_vector_load(text.data + at);
        } else {
            memcpy(&bytes, text.data + at, size - at);
        }
        bytes ^= (fm_vector)((bytes >= first) & (bytes <= last)) & ('a' - 'A');
        memcpy(room + at, &bytes, sizeof bytes);
    }
    out->size += room == NULL ? 0 : size;
    return size;
}

static bool is_ignored_by_case(int32_t code)
{
    const utf8proc_category_t kind = utf8proc_category(code);
    return kind == UTF8PROC_CATEGORY_MN || kind == UTF8PROC_CATEGORY_ME ||
           kind == UTF8PROC_CATEGORY_CF || kind == UTF8PROC_CATEGORY_LM ||
           kind == UTF8PROC_CATEGORY_SK || code == '\'' || code == '.' || code == ':' ||
           code == 0xb7 || code == 0x387 || code == 0x2018 || code == 0x2019;
}

/* Whether the nearest character that counts, from `at` in this direction, is a cased letter. */
static bool meets_letter(fm_span text, size_t at, int direction)
{
    for (at += (size_t)direction; at < text.size; at += (size_t)direction) {
        uint32_t code = 0;
        if (fm_continues_character(text.data[at])) {
            continue;
        }
        if (fm_utf8_decode(fm_span_after(text, at), &code) == 0) {
            return false;
        }
        if (!is_ignored_by_case((int32_t)code)) {
            const utf8proc_category_t kind = utf8proc_category((int32_t)code);
            return kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_LT;
        }
    }
    return false;
}

static void add_lower_character(fm_buffer *out, fm_span text, size_t at, uint32_t code)
{
    if (code == DOTTED_CAPITAL_I) {
        fm_buffer_add_text(out, "i\xcc\x87");
    } else if (code == CAPITAL_SIGMA && meets_letter(text, at, -1) && !meets_letter(text, at, 1)) {
        fm_utf8_add(out, FINAL_SIGMA);
    } else {
        fm_utf8_add(out, (uint32_t)utf8proc_tolower((int32_t)code));
    }
}

/* utf8proc has no capitals of several letters, but those are the capitals of the case folding. */
static void add_by_folding(fm_buffer *out, int32_t code, fm_letter_case wanted)
{
    int32_t letters[LONGEST_FOLD];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code, letters, LONGEST_FOLD, UTF8PROC_CASEFOLD, NULL);
    if (wanted != FM_CASE_FOLDED &&
        (count < 2 || utf8proc_category(code) == UTF8PROC_CATEGORY_LU)) {
        letters[0] = code;
        count = 1;
    }
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        fm_utf8_add(out,
                    (uint32_t)(wanted == FM_CASE_UPPER             ? utf8proc_toupper(letters[i])
                               : wanted == FM_CASE_TITLE && i == 0 ? utf8proc_totitle(letters[i])
                                                                   : letters[i]));
    }
}

size_t fm_add_character_in_case(fm_buffer *out, fm_span text, size_t at, fm_letter_case wanted)
{
    uint32_t code = 0;
    const size_t size = fm_utf8_decode(fm_span_after(text, at), &code);
    if (size > 0 && wanted == FM_CASE_LOWER) {
        add_lower_character(out, text, at, code);
    } else if (size > 0) {
        add_by_folding(out, (int32_t)code, wanted);
    }
    return size;
}

static inline void add_cased(fm_buffer *out, fm_span text, fm_letter_case wanted)
{
    for (size_t at = 0; at < text.size;) {
        const size_t size = (signed char)text.data[at] >= 0
                                ? add_ascii(out, fm_span_after(text, at), wanted == FM_CASE_UPPER)
                                : fm_add_character_in_case(out, text, at, wanted);
        if (size == 0) {
            fm_buffer_add_byte(out, text.data[at++]);
        }
        at += size;
    }
}

void fm_add_lower(fm_buffer *out, fm_span text)
{
    add_cased(out, text, FM_CASE_LOWER);
}

void fm_add_upper(fm_buffer *out, fm_span text)
{
    add_cased(out, text, FM_CASE_UPPER);
}

void fm_add_folded(fm_buffer *out, fm_span text)
{
    add_cased(out, text, FM_CASE_FOLDED);
}

/* JavaScript's dot matches all but LF, CR and the line and paragraph separators. */
static bool ends_line(fm_span text)
{
    return fm_span_ends_with(text, "\n") || fm_span_ends_with(text, "\r") ||
           fm_span_ends_with(text, "\xe2\x80\xa8") || fm_span_ends_with(text, "\xe2\x80\xa9");
}

static size_t end_of_word(fm_span text, size_t at)
{
    while (at < text.size && (fm_is_lower(text.data[at]) || fm_is_digit(text.data[at]))) {
        at++;
    }
    return at;
}

/* The two patterns' matches in one pass: the second's can be told from the text as it came. */
void fm_add_snake(fm_buffer *out, fm_span text)
{
    fm_buffer_add_text(out, fm_span_starts_with(text, "_") ? "private" : "");
    size_t done = 0;
    size_t matched = 0; /* the first pattern's last match ends here */
    for (size_t at = 1; at < text.size; at++) {
        if (!is_upper(text.data[at])) {
            continue;
        }
        const size_t end = end_of_word(text, at + 1);
        const bool starts_word =
            at > matched && end > at + 1 && !ends_line((fm_span){text.data, at});
        matched = starts_word ? end : matched;
        if (starts_word || fm_is_lower(text.data[at - 1])) {
            fm_add_lower(out, (fm_span){text.data + done, at - done});
            fm_buffer_add_byte(out, '_');
            done = at;
        }
    }
    fm_add_lower(out, fm_span_after(text, done));
}

void fm_add_camel(fm_buffer *out, fm_span text)
{
    for (size_t at = fm_span_is(text, "_") ? FM_NONE : fm_span_find(text, '_'); at != FM_NONE;
         at = fm_span_find(text, '_')) {
        fm_buffer_add(out, text.data, at);
        while (at < text.size && text.data[at] == '_') {
            at++;
        }
        text = fm_span_after(text, at);
        if (text.size > 0 && (fm_is_letter(text.data[0]) || fm_is_digit(text.data[0]))) {
            fm_buffer_add_byte(out, ascii_upper(text.data[0]));
            text = fm_span_after(text, 1);
        } else if (text.size > 0) {
            fm_buffer_add_byte(out, '_');
        }
    }
    fm_buffer_add_span(out, text);
}
