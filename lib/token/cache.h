/*
 * One thread's memory of the ids that short texts were given. Its size is fixed:
 * a new text may push out an old one, and when the room for long ones is used up it starts afresh.
 *
 * Waiting for memory is most of a look-up's cost, so prefetch the pairs of many keys before
 * looking at any.
 */
#ifndef FM_TOKEN_CACHE_H
#define FM_TOKEN_CACHE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "token/key.h"

enum {
    FM_CACHE_LONGEST = 256, /* of a text */
    FM_CACHE_HELD = 16,     /* bytes of ids that an entry can hold itself */
    FM_CACHE_SIZE_SHIFT = 24,
};

typedef uint32_t fm_cache_lanes __attribute__((vector_size(FM_CACHE_HELD)));

typedef struct {
    fm_text_key key;
    union {
        /* The top byte of the last is their size, or more if they are spilt. */
        fm_cache_lanes ids;
        struct {
            uint32_t place; /* in `spill`: a long text, and then the ids */
            uint32_t size;
        } spilt;
    };
} fm_cache_entry;

typedef struct {
    fm_cache_entry *entries; /* in pairs, which each fill a line of the processor's cache */
    size_t mask;
    char *spill;
    size_t spill_size;
    size_t spilt;
    fm_arena arena;
} fm_token_cache;

/* Makes a zeroed or used cache an empty one of at most about `size` bytes, or leaves it as it is.
 */
bool fm_token_cache_reset(fm_token_cache *cache, size_t size);
void fm_token_cache_free(fm_token_cache *cache);

static inline fm_cache_entry *fm_cache_pair(const fm_token_cache *cache, fm_text_key key)
{
    return cache->entries + (fm_text_key_hash(key) & cache->mask);
}

/* The one of a pair that holds the key, if either does. */
static inline const fm_cache_entry *fm_cache_choose(const fm_cache_entry *pair, fm_text_key key)
{
    return pair + fm_text_keys_equal(pair[1].key, key);
}

static inline size_t fm_cache_size(const fm_cache_entry *entry)
{
    return entry->ids[3] >> FM_CACHE_SIZE_SHIFT;
}

/* Writes FM_CACHE_HELD bytes, of which the entry's ids are the first. */
static inline void fm_cache_unpack(const fm_cache_entry *entry, char *room)
{
    const fm_cache_lanes ids = entry->ids & ((1U << FM_CACHE_SIZE_SHIFT) - 1);
    memcpy(room, &ids, sizeof ids);
}

/* Appends the text's ids, if it is there. */
bool fm_token_cache_get(const fm_token_cache *cache, fm_text_key key, fm_span text, fm_buffer *out);

/* FM_CACHE_HELD + 1 bytes must be readable from the start of `ids`. */
void fm_token_cache_put(fm_token_cache *cache, fm_text_key key, fm_span text, fm_span ids);

#endif
