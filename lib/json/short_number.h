/*
 * Most numbers are a few digits with perhaps a point, and one vector finds their parts.
 */
#ifndef FM_JSON_SHORT_NUMBER_H
#define FM_JSON_SHORT_NUMBER_H

#include "base/binary.h"
#include "base/vector.h"

typedef struct {
    const char *digits;
    const char *end;
    unsigned whole_size; /* before the point */
    unsigned places;     /* after it; 0 if there is none */
    bool is_negative;
} fm_short_number;

/*
 * Whether a JSON number starts here that has no exponent, and under FM_VECTOR_SIZE bytes after its
 * sign. That many must be readable there, and one more if all are digits.
 */
static inline __attribute__((always_inline)) bool fm_short_number_at(const char *at,
                                                                     fm_short_number *number)
{
    const bool is_negative = *at == '-';
    at += is_negative;
    const uint32_t others = ~fm_vector_bits(fm_vector_digits(fm_vector_load(at)));
    const unsigned whole_size = (unsigned)__builtin_ctz(others);
    unsigned size = whole_size;
    unsigned places = 0;
    if (size != 1 && (size == 0 || *at == '0')) {
        return false;
    }
    if (at[size] == '.') {
        size = (unsigned)__builtin_ctz(others & (others - 1));
        places = size - whole_size - 1;
        if (places == 0) {
            return false;
        }
    }
    *number = (fm_short_number){at, at + size, whole_size, places, is_negative};
    return size < FM_VECTOR_SIZE && (at[size] == ',' || (at[size] | 0x20) != 'e');
}

/* Of the top bytes of a word, which are digits; the others are 0. */
static inline uint64_t fm_value_of_digits(uint64_t word)
{
    word = (word & UINT64_C(0x0f0f0f0f0f0f0f0f)) * (10 << 8 | 1) >> 8;
    word = (word & UINT64_C(0x00ff00ff00ff00ff)) * (100 << 16 | 1) >> 16;
    return (word & UINT64_C(0x0000ffff0000ffff)) * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* Of the `count` digits from `at` on, at most 8, of which the last `places` follow a point. */
static inline __attribute__((always_inline)) uint64_t
fm_short_number_part(const char *at, unsigned count, unsigned places)
{
    const uint64_t before = fm_load64(at) << (64 - 8 * count);
    const uint64_t after = fm_load64(at + 1) << (64 - 8 * count);
    return fm_value_of_digits(after ^ ((before ^ after) & UINT64_MAX >> 8 * places));
}

/* All its digits as one integer. */
static inline __attribute__((always_inline)) uint64_t
fm_short_number_digits(const fm_short_number *number)
{
    const char *const at = number->digits;
    const unsigned places = number->places;
    const unsigned count = number->whole_size + places;
    if (__builtin_expect(count <= 8, true)) {
        return fm_short_number_part(at, count, places);
    }
    const uint64_t high = fm_short_number_part(at, count - 8, places > 8 ? places - 8 : 0);
    return high * 100000000 + (places < 8 ? fm_short_number_part(at + count - 8, 8, places)
                                          : fm_short_number_part(number->end - 8, 8, 0));
}

#endif
