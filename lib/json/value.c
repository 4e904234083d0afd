#include "json/value.h"

#include "base/vector.h"
#include "text/letter_case.h"
#include "text/number.h"
#include "text/utf8.h"

#include <math.h>
#include <utf8proc.h>

enum {
    LONGEST_CHARACTER = 4,
    STRIDE = 4 * FM_VECTOR_SIZE,
};

const char *fm_json_type_name(fm_json_type type)
{
    static const char *const names[] = {"null", "boolean", "number", "string", "array", "object"};
    return names[type];
}

static int32_t read_hex(const char *digits)
{
    int32_t code = 0;
    for (int i = 0; i < 4; i++) {
        const char digit = fm_ascii_lower(digits[i]);
        code = code * 16 + (fm_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return code;
}

static inline int32_t take_escape(fm_span *raw)
{
    static const char named[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    if (raw->data[1] != 'u') {
        const char byte = named[raw->data[1] & 0x7f];
        *raw = fm_span_after(*raw, 2);
        return (uint8_t)byte;
    }
    const int32_t high = read_hex(raw->data + 2);
    *raw = fm_span_after(*raw, 6);
    if (high >> 10 != 0xd800 >> 10 || !fm_span_starts_with(*raw, "\\u")) {
        return high;
    }
    const int32_t low = read_hex(raw->data + 2);
    if (low >> 10 != 0xdc00 >> 10) {
        return high;
    }
    *raw = fm_span_after(*raw, 6);
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

/* Takes the next decoded piece off a string: a run with no escape, or one escape, put in `room`. */
static fm_span take_piece(fm_span *raw, char room[LONGEST_CHARACTER])
{
    if (raw->data[0] == '\\') {
        return (fm_span){room, (size_t)utf8proc_encode_char(take_escape(raw), (uint8_t *)room)};
    }
    const size_t escape = fm_span_find(*raw, '\\');
    const fm_span run = {raw->data, FM_MIN(escape, raw->size)};
    *raw = fm_span_after(*raw, run.size);
    return run;
}

/* Copies whole vectors, up to STRIDE bytes, and gives how many bytes come before a backslash. */
static inline size_t copy_plain(char *to, const char *from, size_t size)
{
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i += FM_VECTOR_SIZE) {
        const fm_vector bytes = fm_vector_load(from + i);
        memcpy(to + i, &bytes, sizeof bytes);
        bits |= (uint64_t)fm_vector_bits(fm_vector_equal(bytes, '\\')) << i;
    }
    return bits == 0 ? size : (size_t)__builtin_ctzll(bits);
}

/* No escape is shorter than what it stands for, so the raw size is room enough. */
void fm_json_decode(const fm_json *string, fm_buffer *out)
{
    fm_span raw = fm_json_raw_string(string);
    char *to = fm_buffer_reserve(out, raw.size);
    if (to == NULL) {
        return;
    }
    while (raw.size > 0) {
        if (raw.data[0] == '\\') {
            const int32_t code = take_escape(&raw);
            *to = (char)code;
            to += code < 0x80 ? 1 : utf8proc_encode_char(code, (uint8_t *)to);
        } else if (raw.size < FM_VECTOR_SIZE) {
            *to++ = raw.data[0];
            raw = fm_span_after(raw, 1);
        } else {
            const size_t plain = raw.size >= STRIDE ? copy_plain(to, raw.data, STRIDE)
                                                    : copy_plain(to, raw.data, FM_VECTOR_SIZE);
            to += plain;
            raw = (fm_span){raw.data + plain, raw.size - plain};
        }
    }
    out->size = (size_t)(to - out->data);
}

uint64_t fm_json_length(const fm_json *node, fm_buffer *scratch)
{
    return node->type == FM_JSON_STRING ? fm_utf8_length(fm_json_string(node, scratch))
                                        : node->count;
}

/* `piece` is what is decoded of the other string so far, and `other` its raw rest. */
static bool decodes_alike(fm_span raw, fm_span piece, fm_span other)
{
    char rooms[2][LONGEST_CHARACTER];
    fm_span mine = {0};
    for (;;) {
        mine = mine.size == 0 && raw.size > 0 ? take_piece(&raw, rooms[0]) : mine;
        piece = piece.size == 0 && other.size > 0 ? take_piece(&other, rooms[1]) : piece;
        const size_t shared = FM_MIN(mine.size, piece.size);
        if (shared == 0 || memcmp(mine.data, piece.data, shared) != 0) {
            return mine.size == 0 && piece.size == 0;
        }
        mine = fm_span_after(mine, shared);
        piece = fm_span_after(piece, shared);
    }
}

bool fm_json_decodes_to(const fm_json *string, fm_span bytes)
{
    return decodes_alike(fm_json_raw_string(string), bytes, (fm_span){0});
}

bool fm_json_same_string(const fm_json *a, const fm_json *b)
{
    if (!b->escaped) {
        return fm_json_string_is(a, fm_json_raw_string(b));
    }
    return decodes_alike(fm_json_raw_string(a), (fm_span){0}, fm_json_raw_string(b));
}

double fm_json_number(const fm_json *number)
{
    double value = 0;
    if (fm_parse_double(fm_json_text(number), &value)) {
        return value;
    }
    return number->text[0] == 'N' ? NAN : number->text[0] == '-' ? -INFINITY : INFINITY;
}

const fm_json *fm_json_member(const fm_json *object, fm_span key)
{
    const fm_json *found = NULL;
    if (fm_json_is(object, FM_JSON_OBJECT)) {
        FM_JSON_EACH_KEY(candidate, object) {
            found = fm_json_string_is(candidate, key) ? fm_json_value_of(candidate) : found;
        }
    }
    return found;
}
