#include "token/cache.h"

enum {
    LINE_SIZE = 2 * sizeof(fm_cache_entry),
    SMALLEST_SPILL = 4096,
    SPILT = 0x7f,
};

static void clear(fm_token_cache *cache)
{
    memset(cache->entries, 0, (cache->mask + 2) * sizeof *cache->entries);
    cache->spilt = 0;
}

bool fm_token_cache_reset(fm_token_cache *cache, size_t size)
{
    size_t table_size = LINE_SIZE;
    while (table_size * 4 <= size) {
        table_size *= 2;
    }
    const size_t spill_size = FM_MAX(table_size, (size_t)SMALLEST_SPILL);
    fm_arena arena = {0};
    char *room = fm_arena_bytes(&arena, LINE_SIZE + table_size + spill_size + LINE_SIZE);
    if (room == NULL) {
        return false;
    }
    fm_token_cache_free(cache);
    *cache = (fm_token_cache){
        .mask = table_size / sizeof *cache->entries - 2, .spill_size = spill_size, .arena = arena};
    room += LINE_SIZE - (uintptr_t)room % LINE_SIZE;
    cache->entries = (fm_cache_entry *)(void *)room;
    cache->spill = room + table_size;
    clear(cache);
    return true;
}

void fm_token_cache_free(fm_token_cache *cache)
{
    fm_arena_free(&cache->arena);
}

bool fm_token_cache_get(const fm_token_cache *cache, fm_text_key key, fm_span text, fm_buffer *out)
{
    const fm_cache_entry *entry = fm_cache_choose(fm_cache_pair(cache, key), key);
    if (!fm_text_keys_equal(entry->key, key)) {
        return false;
    }
    if (fm_cache_size(entry) != SPILT) {
        char *room = fm_buffer_reserve(out, FM_CACHE_HELD + 1);
        if (room != NULL) {
            fm_cache_unpack(entry, room);
            out->size += fm_cache_size(entry);
        }
        return true;
    }
    const char *spilt = cache->spill + entry->spilt.place;
    const size_t text_size = text.size > FM_KEY_WHOLE ? text.size : 0;
    if (memcmp(spilt, text.data, text_size) != 0) {
        return false;
    }
    fm_buffer_add(out, spilt + text_size, entry->spilt.size);
    return true;
}

static void pack(fm_cache_entry *entry, const char *ids, size_t size)
{
    memcpy(&entry->ids, ids, sizeof entry->ids);
    entry->ids &= (1U << FM_CACHE_SIZE_SHIFT) - 1;
    entry->ids[3] |= (uint32_t)size << FM_CACHE_SIZE_SHIFT;
}

/* The first of a pair keeps the text that came first, which is likely the more common. */
void fm_token_cache_put(fm_token_cache *cache, fm_text_key key, fm_span text, fm_span ids)
{
    const size_t text_size = text.size > FM_KEY_WHOLE ? text.size : 0;
    const bool held = text_size == 0 && ids.size <= FM_CACHE_HELD;
    if (text.size > FM_CACHE_LONGEST || text_size + ids.size > cache->spill_size) {
        return;
    }
    if (!held && cache->spilt + text_size + ids.size > cache->spill_size) {
        clear(cache);
    }
    fm_cache_entry *entry = fm_cache_pair(cache, key);
    if (fm_text_keys_equal(fm_cache_choose(entry, key)->key, key)) {
        return;
    }
    entry += entry->key.high != 0;
    entry->key = key;
    if (held) {
        pack(entry, ids.data, ids.size);
        return;
    }
    memcpy(cache->spill + cache->spilt, text.data, text_size);
    memcpy(cache->spill + cache->spilt + text_size, ids.data, ids.size);
    entry->spilt.place = (uint32_t)cache->spilt;
    entry->spilt.size = (uint32_t)ids.size;
    entry->ids[3] = SPILT << FM_CACHE_SIZE_SHIFT;
    cache->spilt += text_size + ids.size;
}
