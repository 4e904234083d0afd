/*
 * Sixteen bytes that stand for a text in a hash table, so that a look-up reads only one place in
 * memory. A short text is held whole, filled up with 0xff, which is never in UTF-8. A long one is
 * held as its hash and size, and a match must then be confirmed. No key is all zeros.
 */
#ifndef FM_TOKEN_KEY_H
#define FM_TOKEN_KEY_H

#include "base/span.h"

#include <endian.h>

enum {
    FM_KEY_WHOLE = 15, /* the longest text that is held whole */
};

typedef struct {
    uint64_t low;
    uint64_t high; /* its top two bits are set, and a table may clear them as marks */
} fm_text_key;

/* For a short text from whose start sixteen bytes can be read. */
static inline fm_text_key fm_short_text_key(fm_span text)
{
    static const uint64_t window[] = {0, 0, UINT64_MAX, UINT64_MAX};
    const char *filling = (const char *)window + sizeof(fm_text_key) - text.size;
    uint64_t words[4];
    memcpy(&words[0], text.data, sizeof words[0]);
    memcpy(&words[1], text.data + sizeof words[0], sizeof words[0]);
    memcpy(&words[2], filling, sizeof words[0]);
    memcpy(&words[3], filling + sizeof words[0], sizeof words[0]);
    return (fm_text_key){words[0] | words[2], le64toh(words[1] | words[3])};
}

fm_text_key fm_any_text_key(fm_span text);

/* `readable` bytes from the text's start can be read. */
static inline fm_text_key fm_text_key_of(fm_span text, size_t readable)
{
    return text.size <= FM_KEY_WHOLE && readable >= sizeof(fm_text_key) ? fm_short_text_key(text)
                                                                        : fm_any_text_key(text);
}

static inline bool fm_text_keys_equal(fm_text_key a, fm_text_key b)
{
    return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}

/* Use its top bits. */
static inline uint64_t fm_text_key_hash(fm_text_key key)
{
    const fm_uint128 product = (fm_uint128)(key.low ^ UINT64_C(0x9e3779b97f4a7c15)) *
                               (key.high ^ UINT64_C(0x56e8feb86659fd93));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
