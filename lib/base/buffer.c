#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *fm_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed > SIZE_MAX / 2 / item_size) {
        return items;
    }
    const size_t wanted = FM_MAX(needed, *capacity + *capacity / 2 + 16);
    void *grown = realloc(items, wanted * item_size);
    if (grown == NULL) {
        return items;
    }
    *capacity = wanted;
    return grown;
}

/* One byte more than asked is kept free, for the NUL of fm_buffer_text. */
bool fm_buffer_grow(fm_buffer *buffer, size_t more)
{
    if (buffer->failed || more > SIZE_MAX / 2 ||
        !FM_RESERVE(buffer->data, buffer->capacity, buffer->size + more + 1)) {
        buffer->failed = true;
    }
    return !buffer->failed;
}

void fm_buffer_free(fm_buffer *buffer)
{
    free(buffer->data);
    *buffer = (fm_buffer){0};
}

void fm_buffer_add_format(fm_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = fm_buffer_reserve(buffer, size < 0 ? SIZE_MAX : (size_t)size);
    if (room != NULL) {
        va_start(arguments, format);
        vsnprintf(room, (size_t)size + 1, format, arguments);
        va_end(arguments);
        buffer->size += (size_t)size;
    }
}

const char *fm_buffer_text(fm_buffer *buffer)
{
    if (buffer->data == NULL) {
        return "";
    }
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}
