#include "base/table.h"

#include "base/buffer.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct fm_table_slot {
    uint32_t hash;
    uint32_t entry; /* the key's number plus one; 0 in a free slot */
};

#define MOST_KEYS ((size_t)1 << 31)

static inline uint32_t hash_key(fm_span key)
{
    return (uint32_t)XXH3_64bits(key.data, key.size);
}

/* The key's slot, or the free one where it belongs. */
static inline struct fm_table_slot *find_slot(const fm_table *table, fm_span key, uint32_t hash)
{
    const size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct fm_table_slot *slot = &table->slots[at];
        if (slot->entry == 0 ||
            (slot->hash == hash && fm_span_equal_short(table->keys[slot->entry - 1], key))) {
            return slot;
        }
    }
}

static bool double_slots(fm_table *table)
{
    const size_t count = FM_MAX(table->slot_count * 2, (size_t)16);
    struct fm_table_slot *slots = calloc(count, sizeof *slots);
    if (slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < table->slot_count; i++) {
        if (table->slots[i].entry != 0) {
            size_t at = table->slots[i].hash & (count - 1);
            while (slots[at].entry != 0) {
                at = (at + 1) & (count - 1);
            }
            slots[at] = table->slots[i];
        }
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

size_t fm_table_find(const fm_table *table, fm_span key)
{
    const uint32_t entry = table->count == 0 ? 0 : find_slot(table, key, hash_key(key))->entry;
    return entry == 0 ? FM_NONE : entry - 1;
}

void fm_table_find_batch(const fm_table *table, const fm_span *keys, size_t count, size_t *numbers)
{
    const size_t mask = table->slot_count - 1;
    const size_t sought = table->count == 0 ? 0 : count;
    uint32_t hashes[FM_TABLE_BATCH];
    for (size_t i = 0; i < sought; i++) {
        hashes[i] = hash_key(keys[i]);
        __builtin_prefetch(&table->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < sought; i++) {
        size_t at = hashes[i] & mask;
        while (table->slots[at].hash != hashes[i] && table->slots[at].entry != 0) {
            at = (at + 1) & mask;
        }
        numbers[i] = FM_MAX(table->slots[at].entry, 1U) - 1;
        __builtin_prefetch(&table->keys[numbers[i]]);
    }
    for (size_t i = 0; i < sought; i++) {
        __builtin_prefetch(table->keys[numbers[i]].data);
    }
    for (size_t i = 0; i < count; i++) {
        if (sought == 0 || !fm_span_equal_short(table->keys[numbers[i]], keys[i])) {
            numbers[i] = fm_table_find(table, keys[i]);
        }
    }
}

bool fm_table_add(fm_table *table, fm_span key, size_t *number, fm_error *error)
{
    if (table->count == MOST_KEYS) {
        return fm_fail(error, "more than %zu distinct values", MOST_KEYS);
    }
    if (table->count * 2 >= table->slot_count && !double_slots(table)) {
        return fm_fail_memory(error);
    }
    const uint32_t hash = hash_key(key);
    struct fm_table_slot *slot = find_slot(table, key, hash);
    if (slot->entry == 0) {
        const char *copy = fm_arena_copy(&table->arena, key);
        if (copy == NULL || !FM_RESERVE(table->keys, table->key_capacity, table->count + 1)) {
            return fm_fail_memory(error);
        }
        table->keys[table->count++] = (fm_span){copy, key.size};
        *slot = (struct fm_table_slot){hash, (uint32_t)table->count};
    }
    *number = slot->entry - 1;
    return true;
}

void fm_table_free(fm_table *table)
{
    free(table->keys);
    free(table->slots);
    fm_arena_free(&table->arena);
    *table = (fm_table){0};
}
