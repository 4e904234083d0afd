/*
 * The ids that short texts were given, shared by all the threads that use one tokeniser.
 *
 * An entry of a table is written once, so reading takes no lock. When the table is full, one thread
 * makes the next: a larger one with all the entries, or at the largest size one with only those
 * that were used. The others go on with the old table until they next call fm_cache_refresh.
 *
 * Waiting for memory is most of a look-up's cost, so prefetch the pairs of many keys before
 * looking at any.
 */
#ifndef FM_TOKEN_CACHE_H
#define FM_TOKEN_CACHE_H

#include "token/ids.h"
#include "token/key.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    FM_CACHE_ROOM = 8, /* ids that fm_cache_unpack writes */
    FM_CACHE_COUNT_SHIFT = 24,
};

typedef uint32_t fm_cache_lanes __attribute__((vector_size(16)));

typedef struct {
    _Atomic uint64_t high; /* of the key; written last, and marked until the entry is first used */
    _Atomic uint64_t low;
    /*
     * Four ids, and if all fit 16 bits three more in the upper halves. The top byte of the last
     * lane is their count, or FM_CACHE_ROOM if they are in the table's spill.
     */
    fm_cache_lanes ids;
} fm_cache_entry;

/* What a look-up needs of a table. */
typedef struct {
    fm_cache_entry *entries; /* in pairs, which each fill a line of the processor's cache */
    unsigned shift;          /* from a hash to its pair */
    uint32_t id_mask;
} fm_cache_view;

typedef struct {
    pthread_mutex_t lock; /* for changing tables */
    struct fm_cache_table *_Atomic current;
    size_t table_count; /* at most two */
    size_t user_count;
    size_t largest; /* bytes of entries in a table, for any number of users; two pairs or more */
    bool narrow;    /* every id fits 16 bits */
} fm_token_cache;

/* One thread's hold on the cache. */
typedef struct {
    fm_token_cache *cache;
    struct fm_cache_table *table;
    fm_cache_view view;
    size_t added;    /* entries that the table has not been told of */
    size_t spill_at; /* this user's own part of the spill */
    size_t spill_end;
} fm_cache_user;

/* Every id is below `id_limit`. No memory is taken until the first user joins. */
void fm_token_cache_start(fm_token_cache *cache, size_t id_limit);

/* False if memory runs out. The last user to leave frees the cache's memory. */
bool fm_cache_join(fm_cache_user *user, fm_token_cache *cache);
void fm_cache_leave(fm_cache_user *user);

/* Call it often. It may change the user's view. */
void fm_cache_refresh(fm_cache_user *user);

static inline fm_cache_entry *fm_cache_pair(const fm_cache_view *view, fm_text_key key)
{
    return view->entries + 2 * (fm_text_key_hash(key) >> view->shift);
}

/* Stands for an entry that is not at hand. Its count is FM_CACHE_ROOM. */
extern const fm_cache_entry fm_cache_elsewhere;

/* The key's entry, if it is in this pair and has been used, or else fm_cache_elsewhere. */
static inline const fm_cache_entry *fm_cache_choose(const fm_cache_entry *pair, fm_text_key key)
{
    const fm_cache_entry *entry =
        pair + (atomic_load_explicit(&pair->low, memory_order_relaxed) != key.low);
    const uint64_t high = atomic_load_explicit(&entry->high, memory_order_acquire);
    const uint64_t low = atomic_load_explicit(&entry->low, memory_order_relaxed);
    return __builtin_expect_with_probability(((high ^ key.high) | (low ^ key.low)) == 0, true, 0.5)
               ? entry
               : &fm_cache_elsewhere;
}

static inline size_t fm_cache_count(const fm_cache_entry *entry)
{
    return entry->ids[3] >> FM_CACHE_COUNT_SHIFT;
}

/* Writes FM_CACHE_ROOM ids, of which the entry's are the first. */
static inline void fm_cache_unpack(const fm_cache_view *view, const fm_cache_entry *entry,
                                   uint32_t *room)
{
    const fm_cache_lanes first = entry->ids & view->id_mask;
    const fm_cache_lanes second = entry->ids >> 16;
    memcpy(room, &first, sizeof first);
    memcpy(room + FM_CACHE_ROOM / 2, &second, sizeof second);
}

/* A long text seldom comes again, unless it is a row of spaces or signs. */
static inline bool fm_cache_takes(fm_span text)
{
    return text.size <= 48 ||
           (text.size <= 256 && text.data[text.size / 2] == text.data[text.size / 2 + 1]);
}

/* Starts to fetch what fm_cache_get will read besides the key's pair. */
void fm_cache_prefetch_rest(const fm_cache_user *user, const fm_cache_entry *pair, fm_text_key key);

/* Appends the text's ids, if it is there. */
bool fm_cache_get(const fm_cache_user *user, fm_text_key key, fm_span text, fm_buffer *out);

/* FM_CACHE_ROOM ids must be readable from the start of `ids`. */
void fm_cache_put(fm_cache_user *user, fm_text_key key, fm_span text, fm_token_list ids);

#endif
