/*
 * A long string is checked 64 bytes at a time, with no branch for each escape or character. Real
 * text has one of those every few dozen bytes, and mispredicting them was half the time of a scan.
 */
#include "json/string_scan.h"

#include "text/letter_case.h"
#include "text/utf8.h"

enum {
    STRIDE = 64,
};

#define BITS(test, at, byte)                                                 \
    ((uint64_t)fm_vector_bits(test(fm_vector_load(at), byte)) |              \
     (uint64_t)fm_vector_bits(test(fm_vector_load((at) + 16), byte)) << 16 | \
     (uint64_t)fm_vector_bits(test(fm_vector_load((at) + 32), byte)) << 32 | \
     (uint64_t)fm_vector_bits(test(fm_vector_load((at) + 48), byte)) << 48)

/*
 * The bytes that a backslash escapes. In a run of backslashes those are every second one, and the
 * byte after the run if its length is odd. Adding its first bit to a run carries past its end.
 */
static inline uint64_t escaped_bits(uint64_t backslashes)
{
    const uint64_t even = UINT64_C(0x5555555555555555);
    const uint64_t after = backslashes << 1;
    const uint64_t odd_starts = backslashes & ~after & ~even;
    const uint64_t even_runs = backslashes & (backslashes + odd_starts);
    const uint64_t odd_runs = backslashes & ~even_runs;
    return ((even_runs & even) | (odd_runs & ~even)) << 1;
}

/* The bytes that are not part of a character of two or three bytes that needs no closer look. */
static inline uint64_t doubtful_wide_bits(const char *at, uint64_t wide, uint64_t *inner)
{
    *inner = BITS(fm_vector_below, at, (char)0xc0);
    const uint64_t below_three = BITS(fm_vector_below, at, (char)0xe0);
    const uint64_t two = below_three & ~BITS(fm_vector_below, at, (char)0xc2);
    const uint64_t three = BITS(fm_vector_below, at, (char)0xf0) &
                           ~BITS(fm_vector_below, at, (char)0xe1) &
                           ~BITS(fm_vector_equal, at, (char)0xed);
    return (wide & ~(*inner | two | three)) | (*inner ^ ((two | three) << 1 | three << 2));
}

static inline bool stride_is_plain(const char *at)
{
    return fm_vector_bits(
               fm_vector_or(fm_vector_or(fm_string_marks(at), fm_string_marks(at + 16)),
                            fm_vector_or(fm_string_marks(at + 32), fm_string_marks(at + 48)))) == 0;
}

/*
 * How many of the next STRIDE bytes are surely valid: up to the closing quote, or else up
 * to their last character. 0 if they hold a rarer escape or character, or a fault.
 */
static inline size_t take_stride(const char *at, bool *escaped)
{
    const uint64_t quotes = BITS(fm_vector_equal, at, '"');
    const uint64_t backslashes = BITS(fm_vector_equal, at, '\\');
    const uint64_t unusual = BITS(fm_vector_below, at, ' ');
    if (((backslashes | unusual) & (quotes ^ (quotes - 1))) == 0) {
        return quotes == 0 ? STRIDE : (size_t)__builtin_ctzll(quotes);
    }
    const uint64_t wide = BITS(fm_vector_below, at, 0);
    const uint64_t escapes = escaped_bits(backslashes);
    const uint64_t usual =
        quotes | backslashes | BITS(fm_vector_equal, at, 'n') | BITS(fm_vector_equal, at, 't');
    uint64_t inner = 0;
    const uint64_t doubtful = (unusual & ~wide) | (escapes & ~usual) |
                              (wide == 0 ? 0 : doubtful_wide_bits(at, wide, &inner));
    const uint64_t closing = quotes & ~escapes;
    const int size =
        closing != 0 ? __builtin_ctzll(closing) : 63 - __builtin_clzll(~(escapes | inner) | 1);
    if (doubtful << (63 - size) != 0) {
        return 0;
    }
    *escaped |= (backslashes & ((UINT64_C(1) << size) - 1)) != 0;
    return (size_t)size;
}

static inline char peek(const char *at, const char *end)
{
    return (char)(at < end ? *at : '\0');
}

/* 0 if there is no valid escape. */
static inline size_t escape_size(const char *at, const char *end)
{
    const char kind = peek(at + 1, end);
    if (kind != 'u') {
        return kind == 'n' || kind == '"' || kind == '\\' || fm_is_one_of(kind, "/bfrt") ? 2 : 0;
    }
    bool is_hex = true;
    for (int i = 2; i < 6; i++) {
        const char digit = fm_ascii_lower(peek(at + i, end));
        is_hex &= fm_is_digit(digit) | ((digit >= 'a') & (digit <= 'f'));
    }
    return is_hex ? 6 : 0;
}

/* Moves over a run of characters beyond ASCII, as far as they are valid. */
static const char *skip_wide(const char *at, const char *end)
{
    while (at < end && (signed char)*at < 0) {
        uint32_t code = 0;
        const size_t size = fm_utf8_decode(fm_span_between(at, end), &code);
        if (size == 0) {
            break;
        }
        at += size;
    }
    return at;
}

const char *fm_json_skip_string(const char *at, const char *end, bool *escaped)
{
    for (const char *careful_until = at;;) {
        while (at >= careful_until && end - at >= STRIDE) {
            if (stride_is_plain(at)) {
                at += STRIDE;
                continue;
            }
            const size_t size = take_stride(at, escaped);
            careful_until = size == 0 ? at + FM_MIN(end - at, 4 * STRIDE) : at;
            at += size;
            if (at < end && *at == '"') {
                return at;
            }
        }
        at = fm_skip_plain(at, end, '"', '\\');
        const char byte = peek(at, end);
        const char *next = byte == '\\' ? at + escape_size(at, end) : skip_wide(at, end);
        if (next == at) {
            return at;
        }
        *escaped |= byte == '\\';
        at = next;
    }
}
