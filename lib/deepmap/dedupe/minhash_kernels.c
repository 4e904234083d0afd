/* The inner loop of MinHash, for each kind of processor. */
#include "deepmap/dedupe/minhash.h"

#include "base/binary.h"

static void lower_plain(const uint32_t *multipliers, const uint64_t *hashes, size_t count,
                        uint32_t *least)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < FM_MINHASH_GROUP; j++) {
            const uint32_t value =
                multipliers[j] * (uint32_t)hashes[i] + (uint32_t)(hashes[i] >> 32);
            least[j] = FM_MIN(least[j], value);
        }
    }
}

#if defined(__x86_64__)
#include <immintrin.h>

__attribute__((target("avx2"))) static void
lower_avx2(const uint32_t *multipliers, const uint64_t *hashes, size_t count, uint32_t *least)
{
    __m256i by[2];
    __m256i lowest[2];
    memcpy(by, multipliers, sizeof by);
    memcpy(lowest, least, sizeof lowest);
    for (size_t i = 0; i < count; i++) {
        const char *halves = (const char *)&hashes[i];
        const __m256i low = _mm256_set1_epi32((int)fm_load32(halves));
        const __m256i high = _mm256_set1_epi32((int)fm_load32(halves + sizeof(uint32_t)));
#pragma GCC unroll 2
        for (size_t j = 0; j < FM_COUNT(by); j++) {
            lowest[j] =
                _mm256_min_epu32(lowest[j], _mm256_add_epi32(_mm256_mullo_epi32(by[j], low), high));
        }
    }
    memcpy(least, lowest, sizeof lowest);
}

/* SSE2 multiplies only the even lanes. `by` has all four, and `all` is one value four times. */
static inline __m128i multiply_sse2(__m128i by, __m128i all)
{
    const __m128i even = _mm_mul_epu32(by, all);
    const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(by, 32), all);
    return _mm_or_si128(_mm_and_si128(even, _mm_set1_epi64x(UINT32_MAX)), _mm_slli_epi64(odd, 32));
}

/* It compares only signed numbers, so all are kept with their top bit flipped. */
static void lower_sse2(const uint32_t *multipliers, const uint64_t *hashes, size_t count,
                       uint32_t *least)
{
    const __m128i top = _mm_set1_epi32(INT32_MIN);
    for (size_t j = 0; j < FM_MINHASH_GROUP; j += 4) {
        const __m128i by = _mm_loadu_si128((const void *)(multipliers + j));
        __m128i lowest = _mm_xor_si128(_mm_loadu_si128((const void *)(least + j)), top);
        for (size_t i = 0; i < count; i++) {
            const __m128i hash = _mm_loadu_si64(&hashes[i]);
            const __m128i value = _mm_add_epi32(multiply_sse2(by, _mm_shuffle_epi32(hash, 0x00)),
                                                _mm_xor_si128(_mm_shuffle_epi32(hash, 0x55), top));
            const __m128i is_less = _mm_cmplt_epi32(value, lowest);
            lowest = _mm_or_si128(_mm_and_si128(is_less, value), _mm_andnot_si128(is_less, lowest));
        }
        _mm_storeu_si128((void *)(least + j), _mm_xor_si128(lowest, top));
    }
}

const fm_minhash_kernel *fm_minhash_kernels(void)
{
    static const fm_minhash_kernel kernels[] = {
        {"AVX2", lower_avx2}, {"SSE2", lower_sse2}, {"plain C", lower_plain}, {0}};
    return __builtin_cpu_supports("avx2") ? kernels : kernels + 1;
}

#elif defined(__aarch64__)
#include <arm_neon.h>

static void lower_neon(const uint32_t *multipliers, const uint64_t *hashes, size_t count,
                       uint32_t *least)
{
    const uint32x4x4_t by = vld1q_u32_x4(multipliers);
    uint32x4x4_t lowest = vld1q_u32_x4(least);
    for (size_t i = 0; i < count; i++) {
        const uint32x4_t high = vdupq_n_u32((uint32_t)(hashes[i] >> 32));
#pragma GCC unroll 4
        for (size_t j = 0; j < FM_COUNT(by.val); j++) {
            lowest.val[j] =
                vminq_u32(lowest.val[j], vmlaq_n_u32(high, by.val[j], (uint32_t)hashes[i]));
        }
    }
    vst1q_u32_x4(least, lowest);
}

const fm_minhash_kernel *fm_minhash_kernels(void)
{
    static const fm_minhash_kernel kernels[] = {
        {"NEON", lower_neon}, {"plain C", lower_plain}, {0}};
    return kernels;
}

#else

const fm_minhash_kernel *fm_minhash_kernels(void)
{
    static const fm_minhash_kernel kernels[] = {{"plain C", lower_plain}, {0}};
    return kernels;
}

#endif
