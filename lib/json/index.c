#include "json/index.h"

#include "base/table.h"
#include "json/value.h"

#include <stdlib.h>

enum {
    FEWEST_CHILDREN = 64,
    FREE_SEARCHES = 32, /* to index a member costs about as much as to pass it so many times */
};

/* A key is a container's address, then 0 for the container, or 1 and a child's name or position. */
typedef struct fm_json_children {
    fm_table keys;
    fm_json_list nodes; /* by the key's number; NULL under a repeated key */
    fm_buffer key;
    fm_buffer decoded;
    bool has_failed;
} children;

static fm_span spell(children *self, const fm_json *container, bool is_child, fm_span name)
{
    fm_buffer_clear(&self->key);
    fm_buffer_add(&self->key, &(uintptr_t){(uintptr_t)container}, sizeof(uintptr_t));
    fm_buffer_add_byte(&self->key, (char)is_child);
    fm_buffer_add_span(&self->key, name);
    self->has_failed |= self->key.failed || self->decoded.failed;
    return fm_buffer_span(&self->key);
}

static void add(children *self, fm_span key, const fm_json *node)
{
    fm_error ignored;
    size_t number = 0;
    if (self->has_failed || !fm_table_add(&self->keys, key, &number, &ignored)) {
        self->has_failed = true;
    } else if (number < self->nodes.count) {
        self->nodes.items[number] = NULL;
    } else {
        self->has_failed = !fm_json_list_add(&self->nodes, node, &ignored);
    }
}

static void add_container(children *self, const fm_json *container)
{
    add(self, spell(self, container, false, fm_span_of("")), container);
    const fm_json *child = container + 1;
    for (uint32_t i = 0; i < container->count; i++, child = fm_json_after(child)) {
        const fm_span name = container->type == FM_JSON_OBJECT
                                 ? fm_json_string(child++, &self->decoded)
                                 : (fm_span){(const char *)&i, sizeof i};
        add(self, spell(self, container, true, name), child);
    }
}

static bool find(fm_json_index *index, const fm_json *container, fm_span name,
                 const fm_json **child)
{
    if (container->count < FEWEST_CHILDREN || index == NULL || ++index->searches <= FREE_SEARCHES) {
        return false;
    }
    if (index->children == NULL) {
        index->children = calloc(1, sizeof *index->children);
    }
    children *self = index->children;
    if (self == NULL || self->has_failed) {
        return false;
    }
    if (fm_table_find(&self->keys, spell(self, container, false, fm_span_of(""))) == FM_NONE) {
        add_container(self, container);
    }
    const size_t number = fm_table_find(&self->keys, spell(self, container, true, name));
    *child = number == FM_NONE || self->has_failed ? NULL : self->nodes.items[number];
    return !self->has_failed && (number == FM_NONE || *child != NULL);
}

bool fm_json_index_knows(fm_json_index *index, const fm_json *object, fm_span key,
                         const fm_json **value)
{
    return object->type == FM_JSON_OBJECT && find(index, object, key, value);
}

const fm_json *fm_json_index_member(fm_json_index *index, const fm_json *object, fm_span key)
{
    const fm_json *value = NULL;
    return fm_json_index_knows(index, object, key, &value) ? value : fm_json_member(object, key);
}

const fm_json *fm_json_index_element(fm_json_index *index, const fm_json *array, uint32_t position)
{
    const fm_json *element = NULL;
    if (array->extent == array->count + 1) {
        return array + 1 + position;
    }
    if (!find(index, array, (fm_span){(const char *)&position, sizeof position}, &element)) {
        for (element = array + 1; position-- > 0;) {
            element = fm_json_after(element);
        }
    }
    return element;
}

void fm_json_index_free(fm_json_index *index)
{
    children *self = index->children;
    if (self != NULL) {
        fm_table_free(&self->keys);
        free(self->nodes.items);
        fm_buffer_free(&self->key);
        fm_buffer_free(&self->decoded);
        free(self);
    }
    *index = (fm_json_index){0};
}
