/*
 * Sixteen bytes at a time. The compiler turns the operators of its vector types into SSE2 or NEON,
 * which every x86-64 or ARM64 processor has, so nothing is chosen at run time.
 *
 * A comparison gives a vector of matches; fm_vector_bits turns that into a bit for each byte, the
 * first byte lowest. Only that needs code for each processor. FM_PORTABLE forces plain C, for the
 * tests.
 */
#ifndef FM_BASE_VECTOR_H
#define FM_BASE_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    FM_VECTOR_SIZE = 16,
};

typedef signed char fm_vector __attribute__((vector_size(FM_VECTOR_SIZE)));
typedef unsigned char fm_unsigned_vector __attribute__((vector_size(FM_VECTOR_SIZE)));

#if defined(__SSE2__) && !defined(FM_PORTABLE)
#include <emmintrin.h>

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
}

#elif defined(__aarch64__) && !defined(FM_PORTABLE)
#include <arm_neon.h>

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    static const uint8_t weights[] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8((uint8x16_t)matches, vld1q_u8(weights));
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#else

static inline uint32_t fm_vector_bits(fm_vector matches)
{
    uint32_t bits = 0;
    for (int i = 0; i < FM_VECTOR_SIZE; i++) {
        bits |= (uint32_t)(matches[i] != 0) << i;
    }
    return bits;
}

#endif

static inline fm_vector fm_vector_same(fm_vector a, fm_vector b)
{
    return (fm_vector)(a == b);
}

static inline fm_vector fm_vector_equal(fm_vector bytes, char byte)
{
    return (fm_vector)(bytes == (signed char)byte);
}

/* Both count as signed, so all that is not ASCII is below 0. */
static inline fm_vector fm_vector_below(fm_vector bytes, char limit)
{
    return (fm_vector)(bytes < (signed char)limit);
}

/* Matches control characters below a space, and all that is not ASCII. */
static inline fm_vector fm_vector_unusual(fm_vector bytes)
{
    return fm_vector_below(bytes, ' ');
}

/* The same and the double quote. Flipping all bits but one turns those into the highest values. */
static inline fm_vector fm_vector_unusual_or_quote(fm_vector bytes)
{
    return (fm_vector)((bytes ^ ~('"' ^ ' ')) > ~'!');
}

/* The sum turns the digits into the lowest values. */
static inline fm_vector fm_vector_digits(fm_vector bytes)
{
    return (fm_vector)((fm_vector)((fm_unsigned_vector)bytes + (0x80 - '0')) < -0x80 + 10);
}

/* Matches the control characters alone. */
static inline fm_vector fm_vector_control(fm_vector bytes)
{
    return (fm_vector)((fm_unsigned_vector)bytes < ' ');
}

static inline fm_vector fm_vector_or(fm_vector a, fm_vector b)
{
    return a | b;
}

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
