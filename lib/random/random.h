/*
 * Seeded random numbers: SplitMix64. Every result here is part of the file formats (see
 * feedmill-formats(5)) and must never change. Only integers and the four exactly rounded
 * operations on doubles are used, never libm, whose last bits vary by processor.
 */
#ifndef FM_RANDOM_RANDOM_H
#define FM_RANDOM_RANDOM_H

#include "text/number.h"

#define FM_RANDOM_STEP UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
    uint64_t state;
} fm_random;

/* The state is the XXH3-64 of the seed text, a NUL, and the epoch in decimal. */
bool fm_random_seed(fm_random *random, const char *seed, uint64_t epoch, fm_error *error);

/* Unseeded bits from the system. */
bool fm_random_entropy(uint64_t *bits, fm_error *error);

/* What the `index`th call of fm_random_next from here would give, counted from 0. */
static inline uint64_t fm_random_at(fm_random random, uint64_t index)
{
    uint64_t z = random.state + (index + 1) * FM_RANDOM_STEP;
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* The inverse: the one index at which these bits come. */
static inline uint64_t fm_random_index_of(fm_random random, uint64_t bits)
{
    uint64_t z = (bits ^ bits >> 31 ^ bits >> 62) * UINT64_C(0x319642b2d24d8ec3);
    z = (z ^ z >> 27 ^ z >> 54) * UINT64_C(0x96de1b173f119089);
    return ((z ^ z >> 30 ^ z >> 60) - random.state) * UINT64_C(0xf1de83e19937733d) - 1;
}

static inline uint64_t fm_random_next(fm_random *random)
{
    const uint64_t bits = fm_random_at(*random, 0);
    random->state += FM_RANDOM_STEP;
    return bits;
}

/* Random bits as a number below `bound`. The bias, bound / 2^64, is too small to observe. */
static inline uint64_t fm_bits_below(uint64_t bits, uint64_t bound)
{
    return (uint64_t)((fm_uint128)bits * bound >> 64);
}

/* Random bits as a number strictly between 0 and 1. */
static inline double fm_bits_fraction(uint64_t bits)
{
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

static inline uint64_t fm_random_below(fm_random *random, uint64_t bound)
{
    return fm_bits_below(fm_random_next(random), bound);
}

/* The natural logarithm of a positive normal number, the same on every machine. */
double fm_exact_log(double value);

#endif
