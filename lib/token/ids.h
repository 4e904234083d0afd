/*
 * Lists of token ids.
 */
#ifndef FM_TOKEN_IDS_H
#define FM_TOKEN_IDS_H

#include "base/buffer.h"

/* Ids that belong to something else. */
typedef struct {
    const uint32_t *items;
    size_t count;
} fm_token_list;

/* A growing list of ids. A zeroed one is ready; free `items`. */
typedef struct {
    uint32_t *items;
    size_t count;
    size_t capacity;
} fm_token_ids;

static inline bool fm_token_ids_add(fm_token_ids *ids, uint32_t id, fm_error *error)
{
    return FM_APPEND(ids->items, ids->count, ids->capacity, error, id);
}

#endif
