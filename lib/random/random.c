#include "random/random.h"

#include <unistd.h>
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "libxxhash 0.8 is needed. An older XXH3 gives other hashes, and so other seeded results."
#endif

bool fm_random_seed(fm_random *random, const char *seed, uint64_t epoch, fm_error *error)
{
    fm_buffer text = {0};
    fm_buffer_add(&text, seed, strlen(seed) + 1);
    fm_add_unsigned(&text, epoch);
    random->state = XXH3_64bits(text.data, text.size);
    const bool ok = fm_buffer_check(&text, error);
    fm_buffer_free(&text);
    return ok;
}

bool fm_random_entropy(uint64_t *bits, fm_error *error)
{
    return getentropy(bits, sizeof *bits) == 0 || fm_fail_system(error, NULL, "get random bytes");
}

/* With value = m 2^e and m near 1, log m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m-1)/(m+1). */
double fm_exact_log(double value)
{
    const uint64_t fraction_mask = (UINT64_C(1) << 52) - 1;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    double mantissa = 1 + (double)(bits & fraction_mask) * 0x1p-52;
    if (mantissa > 1.4142135623730951) {
        mantissa /= 2;
        exponent++;
    }
    const double s = (mantissa - 1) / (mantissa + 1);
    double series = 0;
#pragma GCC unroll 11
    for (int odd = 21; odd >= 1; odd -= 2) {
        series = series * (s * s) + 1.0 / odd;
    }
    return 2 * s * series + exponent * 0.6931471805599453;
}
