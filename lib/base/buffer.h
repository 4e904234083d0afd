/*
 * Growing bytes, and growing arrays. A zeroed buffer is empty and ready.
 *
 * Appending returns nothing: a buffer that cannot grow remembers it, through fm_buffer_clear too,
 * and its contents are then incomplete. Compose freely and call fm_buffer_check once, before the
 * bytes are used.
 */
#ifndef FM_BASE_BUFFER_H
#define FM_BASE_BUFFER_H

#include "base/error.h"

#include <stdlib.h>

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} fm_buffer;

bool fm_buffer_grow(fm_buffer *buffer, size_t more);
void fm_buffer_free(fm_buffer *buffer);

/* Room for `more` bytes at the end, or NULL. The caller adds what it wrote there to `size`. */
static inline char *fm_buffer_reserve(fm_buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->size <= more && !fm_buffer_grow(buffer, more)) {
        return NULL;
    }
    return buffer->data + buffer->size;
}

static inline void fm_buffer_add(fm_buffer *buffer, const void *bytes, size_t size)
{
    char *room = fm_buffer_reserve(buffer, size);
    if (room != NULL && size > 0) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

static inline void fm_buffer_add_span(fm_buffer *buffer, fm_span span)
{
    fm_buffer_add(buffer, span.data, span.size);
}

static inline void fm_buffer_add_text(fm_buffer *buffer, const char *text)
{
    fm_buffer_add(buffer, text, strlen(text));
}

static inline void fm_buffer_add_byte(fm_buffer *buffer, char byte)
{
    fm_buffer_add(buffer, &byte, 1);
}

void fm_buffer_add_format(fm_buffer *buffer, const char *format, ...) FM_PRINTF(2, 3);

static inline void fm_buffer_clear(fm_buffer *buffer)
{
    buffer->size = 0;
}

/* Replaces the contents with bytes that lie elsewhere. */
static inline void fm_buffer_set(fm_buffer *buffer, fm_span span)
{
    fm_buffer_clear(buffer);
    fm_buffer_add_span(buffer, span);
}

/* This and fm_buffer_text last until the buffer next changes. */
static inline fm_span fm_buffer_span(const fm_buffer *buffer)
{
    return (fm_span){buffer->data == NULL ? "" : buffer->data, buffer->size};
}

/* The contents with a NUL after them. */
const char *fm_buffer_text(fm_buffer *buffer);

static inline bool fm_buffer_check(const fm_buffer *buffer, fm_error *error)
{
    return !buffer->failed || fm_fail_memory(error);
}

/* Zeroed items for the caller to free; `count` may be 0. NULL has filled the error. */
static inline void *fm_allocate(size_t count, size_t item_size, fm_error *error)
{
    void *items = calloc(FM_MAX(count, (size_t)1), FM_MAX(item_size, (size_t)1));
    if (items == NULL) {
        (void)fm_fail_memory(error);
    }
    return items;
}

/* For FM_RESERVE. On failure the array and `capacity` stay as they were. */
void *fm_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items in a malloc'ed array; false if memory ran out. */
// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers
#define FM_RESERVE(items, capacity, needed)                                 \
    ((needed) <= (capacity) ||                                              \
     ((items) = fm_array_grow(items, &(capacity), needed, sizeof *(items)), \
      (needed) <= (capacity)))
// NOLINTEND(bugprone-sizeof-expression)

/* The same, and a failure fills the error. */
#define FM_MAKE_ROOM(items, capacity, needed, error) \
    (FM_RESERVE(items, capacity, needed) || fm_fail_memory(error))

/* Adds the last argument to such an array and counts it. False has filled the error. */
#define FM_APPEND(items, count, capacity, error, ...)             \
    (FM_MAKE_ROOM(items, capacity, (size_t)(count) + 1, error) && \
     ((items)[count] = (__VA_ARGS__), (count)++, true))

#endif
