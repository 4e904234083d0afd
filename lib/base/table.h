/*
 * A string table numbers distinct byte strings 0, 1, 2... in the order they first come. What
 * belongs to each goes in the caller's own array, under that number. A zeroed table is ready.
 */
#ifndef FM_BASE_TABLE_H
#define FM_BASE_TABLE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    fm_span *keys; /* the table's own copies, each with a NUL after it; the bytes never move */
    size_t count;
    size_t key_capacity;
    struct fm_table_slot *slots;
    size_t slot_count;
    fm_arena arena;
} fm_table;

/* The key's number, or FM_NONE. */
size_t fm_table_find(const fm_table *table, fm_span key);

enum {
    FM_TABLE_BATCH = 32,
};

/* The same for up to FM_TABLE_BATCH keys. In a large table, their waits for memory overlap. */
void fm_table_find_batch(const fm_table *table, const fm_span *keys, size_t count, size_t *numbers);

/* Finds the key or adds a copy. It was new if `count` has grown. */
bool fm_table_add(fm_table *table, fm_span key, size_t *number, fm_error *error);

/* The table is empty and ready afterwards. */
void fm_table_free(fm_table *table);

#endif
