/*
 * Sixteen bytes at a time, with SSE2, NEON or plain C. Every x86-64 and ARM64 processor has its
 * kind, so nothing is chosen at run time. FM_PORTABLE forces plain C, for the tests.
 *
 * A comparison gives a vector of matches; fm_vector_bits turns that into a bit for each byte, the
 * first byte lowest.
 */
#ifndef FM_BASE_VECTOR_H
#define FM_BASE_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    FM_VECTOR_SIZE = 16,
};

#if defined(__SSE2__) && !defined(FM_PORTABLE)
#include <emmintrin.h>

typedef __m128i fm_vector;

static inline fm_vector fm_vector_equal(fm_vector bytes, char byte)
{
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

static inline fm_vector fm_vector_same(fm_vector a, fm_vector b)
{
    return _mm_cmpeq_epi8(a, b);
}

/* Matches control characters below a space, and all that is not ASCII. */
static inline fm_vector fm_vector_unusual(fm_vector bytes)
{
    return _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '));
}

/* The same and the double quote. Flipping all bits but one turns those into the highest values. */
static inline fm_vector fm_vector_unusual_or_quote(fm_vector bytes)
{
    return _mm_cmpgt_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(~('"' ^ ' '))), _mm_set1_epi8(~'!'));
}

/* Both count as signed, so all that is not ASCII is below 0. */
static inline fm_vector fm_vector_below(fm_vector bytes, char limit)
{
    return _mm_cmplt_epi8(bytes, _mm_set1_epi8(limit));
}

static inline fm_vector fm_vector_digits(fm_vector bytes)
{
    return fm_vector_below(_mm_add_epi8(bytes, _mm_set1_epi8(0x80 - '0')), -0x80 + 10);
}

/* Matches the control characters alone. */
static inline fm_vector fm_vector_control(fm_vector bytes)
{
    return _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)), bytes);
}

static inline fm_vector fm_vector_or(fm_vector a, fm_vector b)
{
    return _mm_or_si128(a, b);
}

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    return (uint32_t)_mm_movemask_epi8(matches);
}

#elif defined(__aarch64__) && !defined(FM_PORTABLE)
#include <arm_neon.h>

typedef uint8x16_t fm_vector;

static inline fm_vector fm_vector_equal(fm_vector bytes, char byte)
{
    return vceqq_u8(bytes, vdupq_n_u8((uint8_t)byte));
}

static inline fm_vector fm_vector_same(fm_vector a, fm_vector b)
{
    return vceqq_u8(a, b);
}

static inline fm_vector fm_vector_unusual(fm_vector bytes)
{
    return vcltq_s8(vreinterpretq_s8_u8(bytes), vdupq_n_s8(' '));
}

static inline fm_vector fm_vector_unusual_or_quote(fm_vector bytes)
{
    return vorrq_u8(fm_vector_unusual(bytes), fm_vector_equal(bytes, '"'));
}

static inline fm_vector fm_vector_below(fm_vector bytes, char limit)
{
    return vcltq_s8(vreinterpretq_s8_u8(bytes), vdupq_n_s8((int8_t)limit));
}

static inline fm_vector fm_vector_digits(fm_vector bytes)
{
    return vcltq_u8(vsubq_u8(bytes, vdupq_n_u8('0')), vdupq_n_u8(10));
}

static inline fm_vector fm_vector_control(fm_vector bytes)
{
    return vcltq_u8(bytes, vdupq_n_u8(' '));
}

static inline fm_vector fm_vector_or(fm_vector a, fm_vector b)
{
    return vorrq_u8(a, b);
}

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    static const uint8_t weights[] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8(matches, vld1q_u8(weights));
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#else

typedef struct {
    uint8_t bytes[FM_VECTOR_SIZE];
} fm_vector;

static inline fm_vector fm_vector_equal(fm_vector bytes, char byte)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = bytes.bytes[i] == (uint8_t)byte;
    }
    return bytes;
}

static inline fm_vector fm_vector_same(fm_vector a, fm_vector b)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        a.bytes[i] = a.bytes[i] == b.bytes[i];
    }
    return a;
}

static inline fm_vector fm_vector_unusual(fm_vector bytes)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = bytes.bytes[i] < ' ' || bytes.bytes[i] >= 0x80;
    }
    return bytes;
}

static inline fm_vector fm_vector_unusual_or_quote(fm_vector bytes)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = (int8_t)bytes.bytes[i] < ' ' || bytes.bytes[i] == '"';
    }
    return bytes;
}

static inline fm_vector fm_vector_below(fm_vector bytes, char limit)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = (int8_t)bytes.bytes[i] < (int8_t)limit;
    }
    return bytes;
}

static inline fm_vector fm_vector_digits(fm_vector bytes)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = bytes.bytes[i] >= '0' && bytes.bytes[i] <= '9';
    }
    return bytes;
}

static inline fm_vector fm_vector_control(fm_vector bytes)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bytes.bytes[i] = bytes.bytes[i] < ' ';
    }
    return bytes;
}

static inline fm_vector fm_vector_or(fm_vector a, fm_vector b)
{
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        a.bytes[i] |= b.bytes[i];
    }
    return a;
}

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    uint32_t bits = 0;
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bits |= (uint32_t)matches.bytes[i] << i;
    }
    return bits;
}

#endif

/* All sixteen bytes must be there. */
static inline fm_vector fm_vector_load(const char *bytes)
{
    fm_vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* The first byte from `at` that is no digit, or `end`; without a branch on each digit. */
static inline const char *fm_skip_digits(const char *at, const char *end)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (uint64_t word = 0; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word ^= '0' * each;
        /* A byte's top bit is set if it is now above 9. A carry can only upset later bytes. */
        const uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
        if (others != 0) {
            return at + __builtin_ctzll(others) / 8;
        }
    }
#endif
    while (at < end && *at >= '0' && *at <= '9') {
        at++;
    }
    return at;
}

/* The first byte from `at` that is not ASCII, or `end`. */
static inline const char *fm_skip_ascii(const char *at, const char *end)
{
    for (; end - at >= FM_VECTOR_SIZE; at += FM_VECTOR_SIZE) {
        const uint32_t bits = fm_vector_bits(fm_vector_below(fm_vector_load(at), 0));
        if (bits != 0) {
            return at + __builtin_ctz(bits);
        }
    }
    while (at < end && (signed char)*at >= 0) {
        at++;
    }
    return at;
}

/* The first byte from `at` that is `one`, `other`, a control character or not ASCII; else `end`. */
static inline const char *fm_skip_plain(const char *at, const char *end, char one, char other)
{
    for (; end - at >= FM_VECTOR_SIZE; at += FM_VECTOR_SIZE) {
        const fm_vector bytes = fm_vector_load(at);
        const fm_vector asked =
            fm_vector_or(fm_vector_equal(bytes, one), fm_vector_equal(bytes, other));
        const uint32_t bits = fm_vector_bits(fm_vector_or(asked, fm_vector_unusual(bytes)));
        if (bits != 0) {
            return at + __builtin_ctz(bits);
        }
    }
    while (at < end && (signed char)*at >= ' ' && *at != one && *at != other) {
        at++;
    }
    return at;
}

#endif
