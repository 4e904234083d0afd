#include "text/signs.h"

#include "text/utf8.h"

#include <utf8proc.h>

typedef enum {
    ROLE_NONE,
    ROLE_SIGN,
    ROLE_MINUS,
    ROLE_POINT,
    ROLE_RATIO,
    ROLE_NOT,
    ROLE_BRACKET,
} role;

/* A byte beyond ASCII is looked at by role_of. */
static const uint8_t ascii_roles[128] = {
    ['#'] = ROLE_SIGN, ['$'] = ROLE_SIGN,    ['%'] = ROLE_SIGN,    ['&'] = ROLE_SIGN,
    ['*'] = ROLE_SIGN, ['+'] = ROLE_SIGN,    ['/'] = ROLE_SIGN,    ['<'] = ROLE_SIGN,
    ['='] = ROLE_SIGN, ['>'] = ROLE_SIGN,    ['^'] = ROLE_SIGN,    ['|'] = ROLE_SIGN,
    ['~'] = ROLE_SIGN, ['-'] = ROLE_MINUS,   ['.'] = ROLE_POINT,   [':'] = ROLE_RATIO,
    ['!'] = ROLE_NOT,  ['('] = ROLE_BRACKET, [')'] = ROLE_BRACKET,
};

/* May change `code` to the character that it is a form of, as the wide plus is of +. */
static role role_of(uint32_t *code)
{
    const utf8proc_property_t *property = utf8proc_get_property((utf8proc_int32_t)*code);
    if (property->decomp_type != 0) {
        utf8proc_int32_t parts[FM_LONGEST_EXPANSION] = {0};
        int boundary = 0;
        utf8proc_decompose_char((utf8proc_int32_t)*code, parts, FM_LONGEST_EXPANSION,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, &boundary);
        if (parts[1] != 0) {
            return ROLE_NONE;
        }
        *code = (uint32_t)parts[0];
        property = utf8proc_get_property(parts[0]);
    }
    if ((*code >= 0x2010 && *code <= 0x2013) || *code == 0x2212) {
        *code = '-';
    }
    if (*code < FM_COUNT(ascii_roles)) {
        return ascii_roles[*code];
    }
    return property->category == UTF8PROC_CATEGORY_SM ||
                   property->category == UTF8PROC_CATEGORY_SC ||
                   property->category == UTF8PROC_CATEGORY_SO
               ? ROLE_SIGN
               : ROLE_NONE;
}

/* Outside the text there are spaces. A place before its start has wrapped around. */
static char byte_at(fm_span text, size_t place)
{
    return (char)(place < text.size ? text.data[place] : ' ');
}

/* A hyphen joins words, and a dash parts them. A minus stands before a number or a variable. */
static bool is_minus(fm_span text, size_t start, size_t end)
{
    const char before = byte_at(text, start - 1);
    if (fm_is_letter(before) && fm_is_letter(byte_at(text, start - 2))) {
        return false;
    }
    size_t next = end;
    while (next < text.size && fm_is_space(text.data[next])) {
        next++;
    }
    const char after = byte_at(text, next);
    const char second = byte_at(text, next + 1);
    return fm_is_digit(after) || after == '(' ||
           ((after == '.' || after == '$') && fm_is_digit(second)) ||
           (next == end && fm_is_letter(after) && !fm_is_letter(second) && !fm_is_letter(before) &&
            !fm_is_digit(before));
}

/* Of a character that stands from `start` to `end`. Brackets are left to the caller. */
static bool counts(role kind, fm_span text, size_t start, size_t end)
{
    const char before = byte_at(text, start - 1);
    const char after = byte_at(text, end);
    switch (kind) {
    case ROLE_MINUS:
        return is_minus(text, start, end);
    case ROLE_POINT:
        return fm_is_digit(after) && !fm_is_letter(before) && before != '.';
    case ROLE_RATIO:
        return fm_is_digit(before) && fm_is_digit(after);
    case ROLE_NOT:
        return after == '=';
    default:
        return kind == ROLE_SIGN;
    }
}

typedef struct {
    size_t start;
    size_t end;
    uint32_t code;
} sign;

/* Passes over ASCII that has no role, eight bytes at a time. */
static size_t skip_plain(fm_span text, size_t at)
{
    for (; text.size - at > 8; at += 8) {
        const uint8_t *bytes = (const uint8_t *)text.data + at;
        unsigned others = 0;
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            others |= (unsigned)((ascii_roles[bytes[i] & 0x7F] | (bytes[i] & 0x80)) != 0) << i;
        }
        if (others != 0) {
            return at + (size_t)__builtin_ctz(others);
        }
    }
    return at;
}

/* Moves on to the next sign, if there is one. */
static bool find_sign(fm_span text, bool brackets_count, sign *found)
{
    for (size_t start = found->end, size = 1; start < text.size; start += size) {
        start = (text.data[start] & 0x80) == 0 ? skip_plain(text, start) : start;
        uint32_t code = (uint8_t)text.data[start];
        role kind = ROLE_NONE;
        size = 1;
        if (code < FM_COUNT(ascii_roles)) {
            kind = ascii_roles[code];
        } else if ((size = fm_utf8_decode(fm_span_after(text, start), &code)) > 0) {
            kind = role_of(&code);
        } else {
            size = 1;
        }
        if (kind != ROLE_NONE &&
            (kind == ROLE_BRACKET ? brackets_count : counts(kind, text, start, start + size))) {
            *found = (sign){start, start + size, code};
            return true;
        }
    }
    return false;
}

static bool add_sign(fm_word_list *words, uint32_t code, fm_error *error)
{
    if (!FM_RESERVE(words->starts, words->capacity, words->count + 2)) {
        return fm_fail_memory(error);
    }
    fm_utf8_add(&words->text, code);
    fm_buffer_add_byte(&words->text, ' ');
    words->starts[++words->count] = (uint32_t)words->text.size;
    return true;
}

bool fm_word_list_set_whole(fm_word_list *words, fm_span text, fm_error *error)
{
    const bool has_signs = find_sign(text, false, &(sign){0});
    size_t signs = 0;
    size_t done = 0;
    fm_word_list_clear(words);
    for (sign next = {0}; has_signs && find_sign(text, true, &next); done = next.end, signs++) {
        if (!fm_word_list_add(words, (fm_span){text.data + done, next.start - done}, error) ||
            !add_sign(words, next.code, error)) {
            return false;
        }
    }
    const bool ok = fm_word_list_add(words, fm_span_after(text, done), error);
    if (words->count == signs) {
        fm_word_list_clear(words);
    }
    return ok;
}
