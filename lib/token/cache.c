#include "token/cache.h"

#include "os/memory_limit.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Sizes are bytes of entries. The spill is half as large, and is touched only as it is used. */
enum {
    FIRST_SIZE = 256 << 10, /* a large table takes time to clear */
    GROWTH = 8,
    ALONE_SIZE = 16 << 20,
    SIZE_PER_USER = 8 << 20, /* with several users there are two tables for a moment */
    LARGEST_SIZE = 128 << 20,
    HUGE_PAGE = 2 << 20,
    WINDOW = 4,         /* an entry lies this near to the start of its pair */
    SPILL_CHUNK = 1024, /* ids that a user takes at once */
    WORTH_TELLING = 64, /* entries; threads would otherwise contend for the count */
    BEING_WRITTEN = 1,
};

/* Clear in an entry's key until the entry is first used. */
#define USED (UINT64_C(1) << 62)

const fm_cache_entry fm_cache_elsewhere = {.ids = {0, 0, 0, FM_CACHE_ROOM << FM_CACHE_COUNT_SHIFT}};

typedef struct fm_cache_table {
    fm_cache_view view;
    size_t size;
    uint32_t *spill; /* for each entry that needs it: its text if that is long, and then its ids */
    size_t user_count;
    _Atomic size_t added;
    _Atomic size_t spilt;
} table;

static size_t entry_count(const table *self)
{
    return self->size / sizeof(fm_cache_entry);
}

static size_t spill_count(const table *self)
{
    return self->size / 2 / sizeof *self->spill;
}

static table *make_table(fm_token_cache *cache, size_t size)
{
    table *self = calloc(1, sizeof *self);
    char *room = self == NULL ? MAP_FAILED
                              : mmap(NULL, size + size / 2, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) {
        free(self);
        return NULL;
    }
    madvise(room, size, MADV_HUGEPAGE);
    self->size = size;
    self->spill = (void *)(room + size);
    self->view = (fm_cache_view){(void *)room, 65 - (unsigned)__builtin_ctzll(entry_count(self)),
                                 cache->narrow ? UINT16_MAX : (1U << FM_CACHE_COUNT_SHIFT) - 1};
    cache->table_count++;
    return self;
}

static void free_table(fm_token_cache *cache, table *self)
{
    munmap(self->view.entries, self->size + self->size / 2);
    free(self);
    cache->table_count--;
}

/* Under the lock. `next` may be NULL. */
static void move_user(fm_cache_user *user, table *next)
{
    fm_token_cache *cache = user->cache;
    table *old = user->table;
    *user = (fm_cache_user){.cache = cache, .table = next};
    if (next != NULL) {
        next->user_count++;
        user->view = next->view;
    }
    if (old != NULL && --old->user_count == 0 && old != atomic_load(&cache->current)) {
        free_table(cache, old);
    }
}

void fm_token_cache_start(fm_token_cache *cache, size_t id_limit)
{
    *cache = (fm_token_cache){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .largest = LARGEST_SIZE,
                              .narrow = id_limit <= UINT16_MAX + 1};
}

bool fm_cache_join(fm_cache_user *user, fm_token_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    if (atomic_load(&cache->current) == NULL) {
        cache->current = make_table(cache, FM_MIN((size_t)FIRST_SIZE, cache->largest));
    }
    *user = (fm_cache_user){.cache = cache};
    move_user(user, cache->current);
    cache->user_count += user->table != NULL;
    pthread_mutex_unlock(&cache->lock);
    return user->table != NULL;
}

void fm_cache_leave(fm_cache_user *user)
{
    fm_token_cache *cache = user->cache;
    if (user->table == NULL) {
        return;
    }
    pthread_mutex_lock(&cache->lock);
    move_user(user, NULL);
    if (--cache->user_count == 0) {
        free_table(cache, atomic_exchange(&cache->current, NULL));
    }
    pthread_mutex_unlock(&cache->lock);
}

/* The key's entry, used or not, or else the free one where it belongs; NULL if there is neither. */
static inline fm_cache_entry *search(const fm_cache_user *user, fm_text_key key, uint64_t *high)
{
    fm_cache_entry *entry = fm_cache_pair(&user->view, key);
    const fm_cache_entry *end =
        FM_MIN(entry + WINDOW, (fm_cache_entry *)(void *)user->table->spill);
    for (; entry < end; entry++) {
        *high = atomic_load_explicit(&entry->high, memory_order_acquire);
        if (*high == 0 || ((*high | USED) == key.high &&
                           atomic_load_explicit(&entry->low, memory_order_relaxed) == key.low)) {
            return entry;
        }
    }
    return NULL;
}

/* How many ids' room a text takes in the spill. */
static size_t text_room(size_t size)
{
    return size > FM_KEY_WHOLE ? (size + sizeof(uint32_t) - 1) / sizeof(uint32_t) : 0;
}

void fm_cache_prefetch_rest(const fm_cache_user *user, const fm_cache_entry *pair, fm_text_key key)
{
    const fm_cache_entry *entry = fm_cache_choose(pair, key);
    const bool is_full = atomic_load_explicit(&pair[1].high, memory_order_relaxed) != 0;
    __builtin_prefetch(user->table->spill + entry->ids[0]);
    __builtin_prefetch(pair + 2 * (is_full & (entry == &fm_cache_elsewhere)));
}

bool fm_cache_get(const fm_cache_user *user, fm_text_key key, fm_span text, fm_buffer *out)
{
    uint64_t high = 0;
    fm_cache_entry *entry = search(user, key, &high);
    if (entry == NULL || high == 0) {
        return false;
    }
    if (!(high & USED)) {
        atomic_store_explicit(&entry->high, key.high, memory_order_release);
    }
    if (fm_cache_count(entry) < FM_CACHE_ROOM) {
        void *room = fm_buffer_reserve(out, FM_CACHE_ROOM * sizeof(uint32_t));
        if (room != NULL) {
            fm_cache_unpack(&user->view, entry, room);
            out->size += fm_cache_count(entry) * sizeof(uint32_t);
        }
        return true;
    }
    const uint32_t *spilt = user->table->spill + entry->ids[0];
    if (text.size > FM_KEY_WHOLE && memcmp(spilt, text.data, text.size) != 0) {
        return false;
    }
    fm_buffer_add(out, spilt + entry->ids[1], entry->ids[2] * sizeof *spilt);
    return true;
}

/* Finds room for the lanes of a spilt entry: its place, its text's room and its count. */
static uint32_t *take_spill(fm_cache_user *user, fm_cache_lanes *lanes)
{
    const size_t count = (*lanes)[1] + (*lanes)[2];
    if (count > user->spill_end - user->spill_at) {
        const size_t taken = FM_MAX(count, (size_t)SPILL_CHUNK);
        const size_t at =
            atomic_fetch_add_explicit(&user->table->spilt, taken, memory_order_relaxed);
        if (at + taken > spill_count(user->table)) {
            return NULL;
        }
        user->spill_at = at;
        user->spill_end = at + taken;
    }
    (*lanes)[0] = (uint32_t)user->spill_at;
    user->spill_at += count;
    return user->table->spill + (*lanes)[0];
}

static void fill(fm_cache_entry *entry, fm_text_key key, fm_cache_lanes lanes)
{
    entry->ids = lanes;
    atomic_store_explicit(&entry->low, key.low, memory_order_relaxed);
    atomic_store_explicit(&entry->high, key.high, memory_order_release);
}

void fm_cache_put(fm_cache_user *user, fm_text_key key, fm_span text, fm_token_list ids)
{
    uint64_t high = 0;
    fm_cache_entry *entry = search(user, key, &high);
    user->added += entry == NULL || high == 0;
    if (entry == NULL || high != 0) {
        return;
    }
    const bool narrow = user->view.id_mask == UINT16_MAX;
    fm_cache_lanes lanes = {0, (uint32_t)text_room(text.size), (uint32_t)ids.count,
                            FM_CACHE_ROOM << FM_CACHE_COUNT_SHIFT};
    if (text.size <= FM_KEY_WHOLE &&
        ids.count <= (narrow ? FM_CACHE_ROOM - 1 : FM_CACHE_ROOM / 2)) {
        fm_cache_lanes halves[2];
        memcpy(halves, ids.items, sizeof halves);
        halves[1][3] = 0;
        lanes = (halves[0] & user->view.id_mask) | ((halves[1] << 16) & (narrow ? UINT32_MAX : 0));
        lanes[3] |= (uint32_t)ids.count << FM_CACHE_COUNT_SHIFT;
    } else {
        uint32_t *room = take_spill(user, &lanes);
        if (room == NULL) {
            return;
        }
        memcpy(room, text.data, lanes[1] > 0 ? text.size : 0);
        memcpy(room + lanes[1], ids.items, ids.count * sizeof *room);
    }
    if (atomic_compare_exchange_strong(&entry->high, &high, BEING_WRITTEN)) {
        fill(entry, (fm_text_key){key.low, key.high & ~USED}, lanes);
    }
}

/* Nobody else has the table yet, so the entry need not be claimed. */
static void copy_entry(fm_cache_user *to, const table *old, fm_text_key key, fm_cache_lanes lanes,
                       uint64_t marked)
{
    uint64_t high = 0;
    fm_cache_entry *entry = search(to, key, &high);
    if (entry == NULL || high != 0) {
        return;
    }
    if (lanes[3] >> FM_CACHE_COUNT_SHIFT == FM_CACHE_ROOM) {
        const uint32_t *spilt = old->spill + lanes[0];
        uint32_t *room = take_spill(to, &lanes);
        if (room == NULL) {
            return;
        }
        memcpy(room, spilt, (lanes[1] + lanes[2]) * sizeof *room);
    }
    fill(entry, (fm_text_key){key.low, marked}, lanes);
    to->added++;
}

/* Whether the entries up to this place have taken at most half of their share of the table. */
static bool has_room(const fm_cache_user *to, const fm_cache_entry *entry, size_t place)
{
    const size_t share = (place + WINDOW) / 2;
    const size_t spill_per_entry = sizeof *entry / 2 / sizeof(uint32_t);
    return to->added <= share &&
           (fm_cache_count(entry) < FM_CACHE_ROOM || to->spill_at <= share * spill_per_entry);
}

/*
 * Entries lie in the order of their hashes, so both tables are gone through once from the start.
 * One of the same size is left at most half full. A user that is `alone` gives back the old as it
 * goes.
 */
static void copy_entries(table *next, const table *old, bool alone)
{
    const size_t page_count = HUGE_PAGE / sizeof(fm_cache_entry);
    const size_t growth = next->size / old->size;
    const bool grows = growth > 1;
    fm_cache_user to = {.table = next, .view = next->view};
    for (size_t i = 0, touched = 0; i < entry_count(old); i++) {
        /* Some kernels break up a huge page that is read before it is written. */
        for (; touched <= i * growth; touched += page_count) {
            atomic_compare_exchange_strong(&next->view.entries[touched].high, &(uint64_t){0}, 0);
        }
        fm_cache_entry *entry = &old->view.entries[i];
        const uint64_t high = atomic_load_explicit(&entry->high, memory_order_acquire);
        if (high > BEING_WRITTEN && (grows || ((high & USED) && has_room(&to, entry, i)))) {
            const fm_text_key key = {atomic_load_explicit(&entry->low, memory_order_relaxed),
                                     high | USED};
            copy_entry(&to, old, key, entry->ids, grows ? high : high & ~USED);
        }
        if (alone && (i + 1) % page_count == 0) {
            madvise(entry + 1 - page_count, HUGE_PAGE, MADV_DONTNEED);
        }
    }
    next->added = to.added;
}

static size_t next_size(const fm_token_cache *cache, size_t size)
{
    /* Two tables and their spills take at most an eighth of the memory. */
    const uint64_t wanted =
        FM_MAX((uint64_t)ALONE_SIZE, (uint64_t)cache->user_count * SIZE_PER_USER);
    const uint64_t most = FM_MIN(FM_MIN(wanted, (uint64_t)cache->largest), fm_memory_limit() / 24);
    size_t next = size;
    while (next < size * GROWTH && next * 2 <= most) {
        next *= 2;
    }
    return next;
}

/* If memory runs out, the old table stays as it is. */
static void renew(fm_token_cache *cache, table *old)
{
    table *next = make_table(cache, next_size(cache, old->size));
    if (next != NULL) {
        copy_entries(next, old, old->user_count == 1);
        cache->current = next;
    }
}

void fm_cache_refresh(fm_cache_user *user)
{
    fm_token_cache *cache = user->cache;
    table *held = user->table;
    bool full = false;
    if (user->added >= WORTH_TELLING) {
        full = atomic_fetch_add(&held->added, user->added) + user->added >=
                   entry_count(held) / 4 * 3 ||
               atomic_load(&held->spilt) > spill_count(held);
        user->added = 0;
    }
    if ((full || held != atomic_load(&cache->current)) &&
        pthread_mutex_trylock(&cache->lock) == 0) {
        if (held == atomic_load(&cache->current) && cache->table_count == 1) {
            renew(cache, held);
        }
        if (held != atomic_load(&cache->current)) {
            move_user(user, cache->current);
        }
        pthread_mutex_unlock(&cache->lock);
    }
}
