#include "deepmap/dedupe/fingerprint.h"

#include <endian.h>
#include <xxhash.h>

/* With this, libxxhash uses AVX2 where there is one. The hashes are the same. */
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

fm_fingerprint fm_fingerprint_of(fm_span bytes, uint64_t seed)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    return (fm_fingerprint){hash.high64 + (hash.high64 == 0), hash.low64};
}

fm_fingerprint fm_fingerprint_join(fm_fingerprint first, fm_fingerprint second)
{
    const uint64_t halves[] = {htole64(first.high), htole64(first.low), htole64(second.high),
                               htole64(second.low)};
    return fm_fingerprint_of((fm_span){(const char *)halves, sizeof halves}, 0);
}
