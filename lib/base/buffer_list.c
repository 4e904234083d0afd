#include "base/buffer_list.h"

#include <stdlib.h>

enum {
    USUAL_SIZE = 120 << 10, /* from 128 KiB on, malloc may map and unmap each */
};

char *fm_buffer_list_add(fm_buffer_list *list, size_t size)
{
    const size_t count = list->count;
    if (count == 0 || list->items[count - 1].capacity - list->items[count - 1].size < size) {
        if (!FM_RESERVE(list->items, list->capacity, list->count + 1)) {
            return NULL;
        }
        const size_t capacity = FM_MAX(size, (size_t)USUAL_SIZE);
        list->items[count] = (fm_buffer){malloc(capacity), .capacity = capacity};
        if (list->items[count].data == NULL) {
            return NULL;
        }
        list->count++;
    }
    fm_buffer *last = &list->items[list->count - 1];
    list->size += size;
    last->size += size;
    return last->data + last->size - size;
}

bool fm_buffer_list_take(fm_buffer_list *list, fm_buffer *buffer)
{
    if (buffer->size == 0) {
        return true;
    }
    if (!FM_RESERVE(list->items, list->capacity, list->count + 1)) {
        return false;
    }
    /* Bytes past its size may be in use too, as those of a source's window are. */
    list->items[list->count++] = (fm_buffer){buffer->data, buffer->size, buffer->size, false};
    list->size += buffer->size;
    *buffer = (fm_buffer){0};
    return true;
}

bool fm_buffer_list_take_all(fm_buffer_list *list, fm_buffer_list *other)
{
    for (size_t i = 0; i < other->count; i++) {
        if (!fm_buffer_list_take(list, &other->items[i])) {
            return false;
        }
    }
    fm_buffer_list_free(other);
    return true;
}

void fm_buffer_list_clear(fm_buffer_list *list)
{
    const size_t kept = list->count > 0 && list->items->capacity == USUAL_SIZE;
    while (list->count > kept) {
        fm_buffer_free(&list->items[--list->count]);
    }
    if (kept > 0) {
        fm_buffer_clear(list->items);
    }
    list->size = 0;
}

void fm_buffer_list_free(fm_buffer_list *list)
{
    while (list->count > 0) {
        fm_buffer_free(&list->items[--list->count]);
    }
    free(list->items);
    *list = (fm_buffer_list){0};
}
