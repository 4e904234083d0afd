/*
 * Memory that stays in place, and that can change its owner without a copy. A zeroed list is empty
 * and ready.
 */
#ifndef FM_BASE_BUFFER_LIST_H
#define FM_BASE_BUFFER_LIST_H

#include "base/buffer.h"

typedef struct {
    fm_buffer *items;
    size_t count;
    size_t capacity;
    size_t size; /* of all the buffers' contents */
} fm_buffer_list;

/* Adds `size` bytes for the caller to fill, or gives NULL. */
char *fm_buffer_list_add(fm_buffer_list *list, size_t size);

/* Each leaves what it takes from empty. Without memory, it is false and has taken part at most. */
bool fm_buffer_list_take(fm_buffer_list *list, fm_buffer *buffer);
bool fm_buffer_list_take_all(fm_buffer_list *list, fm_buffer_list *other);

/* The first keeps one buffer's memory for the next bytes. */
void fm_buffer_list_clear(fm_buffer_list *list);
void fm_buffer_list_free(fm_buffer_list *list);

#endif
