#include "format/parquet/schema.h"

#include "json/path.h"
#include "json/write.h"

#include <stdio.h>
#include <stdlib.h>

const fm_parquet_type fm_parquet_null = {.physical = FM_PHYSICAL_INT32,
                                         .meaning = FM_MEANS_NULL,
                                         .width = 4,
                                         .converted = FM_CONVERTED_NONE,
                                         FM_PARQUET_ANNOTATION("\xbc\0")};
const fm_parquet_type fm_parquet_int64 = {.physical = FM_PHYSICAL_INT64,
                                          .meaning = FM_MEANS_SIGNED,
                                          .width = 8,
                                          .precision = 64,
                                          .converted = FM_CONVERTED_NONE};
const fm_parquet_type fm_parquet_string = {.physical = FM_PHYSICAL_BYTES,
                                           .meaning = FM_MEANS_STRING,
                                           .converted = FM_CONVERTED_UTF8,
                                           FM_PARQUET_ANNOTATION("\x1c\0")};
const fm_parquet_type fm_parquet_json = {.physical = FM_PHYSICAL_BYTES,
                                         .meaning = FM_MEANS_JSON,
                                         .converted = FM_CONVERTED_JSON,
                                         FM_PARQUET_ANNOTATION("\xcc\0")};
const fm_parquet_node fm_parquet_root = {FM_SHAPE_STRUCT, .name = {"schema", sizeof "schema" - 1}};

static bool own(fm_parquet_schema *schema, fm_span *span, fm_error *error)
{
    if (span->data == NULL) {
        return true;
    }
    span->data = fm_arena_copy(&schema->arena, *span);
    return span->data != NULL || fm_fail_memory(error);
}

bool fm_parquet_take_type(fm_parquet_schema *schema, fm_parquet_node *node,
                          const fm_parquet_node *like, fm_error *error)
{
    node->type = like->type;
    node->claims = like->claims;
    bool done = own(schema, &node->type.logical, error);
    for (size_t i = 0; done && i < FM_CLAIM_TEXTS; i++) {
        done = own(schema, &node->claims.texts[i], error);
    }
    return done;
}

bool fm_parquet_claim(fm_parquet_schema *schema, fm_parquet_node *node, fm_claim_text which,
                      const fm_buffer *text, fm_error *error)
{
    node->claims.texts[which] = text->size > 0 ? fm_buffer_span(text) : (fm_span){0};
    return own(schema, &node->claims.texts[which], error) && fm_buffer_check(text, error);
}

void fm_parquet_touch(fm_parquet_node *node)
{
    for (; node != NULL; node = node->parent) {
        node->changed = true;
    }
}

void fm_parquet_retract(fm_parquet_node *node)
{
    for (; node != NULL; node = node->parent) {
        node->changed = true;
        node->claims.is_special = false;
        memset(node->claims.texts, 0, (FM_CLAIM_GEO + 1) * sizeof *node->claims.texts);
        if (node->shape == FM_SHAPE_STRUCT) {
            node->type.logical = (fm_span){0};
        }
    }
}

void fm_parquet_free_length(fm_parquet_node *list)
{
    list->claims.length = 0;
    if (list->claims.arrow.kind == FM_ARROW_FIXED_LIST) {
        list->claims.arrow = (fm_arrow_type){0};
    }
    fm_parquet_retract(list);
}

bool fm_parquet_is_full_list(const fm_parquet_node *node)
{
    const fm_parquet_node *column = node;
    while (column->first != NULL) {
        column = column->first;
    }
    return node->claims.arrow.kind == FM_ARROW_FIXED_LIST && !column->claims.has_nulls;
}

void fm_parquet_expect_nulls(fm_parquet_node *node)
{
    if (node->shape == FM_SHAPE_STRUCT) {
        for (node = node->first; node != NULL; node = node->next) {
            fm_parquet_expect_nulls(node);
        }
    } else if (fm_parquet_is_full_list(node)) {
        fm_parquet_free_length(node);
    }
}

void fm_parquet_remove_node(fm_parquet_node *node)
{
    fm_parquet_node *parent = node->parent;
    fm_parquet_node *before = NULL;
    for (fm_parquet_node *child = parent->first; child != node; child = child->next) {
        before = child;
    }
    *(before == NULL ? &parent->first : &before->next) = node->next;
    parent->last = parent->last == node ? before : parent->last;
    parent->child_count--;
}

fm_parquet_node *fm_parquet_add_node(fm_parquet_schema *schema, fm_parquet_node *parent,
                                     const fm_parquet_node *like, fm_error *error)
{
    fm_parquet_node *node = fm_arena_allocate(&schema->arena, sizeof *node);
    if (node == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    *node = *like;
    node->parent = parent;
    node->first = node->last = node->next = NULL;
    node->child_count = 0;
    if (parent == NULL) {
        schema->root = node;
    } else {
        *(parent->last == NULL ? &parent->first : &parent->last->next) = node;
        parent->last = node;
        parent->child_count++;
    }
    return own(schema, &node->name, error) && own(schema, &node->made.text, error) &&
                   fm_parquet_take_type(schema, node, node, error)
               ? node
               : NULL;
}

fm_parquet_node *fm_parquet_add_tree(fm_parquet_schema *schema, fm_parquet_node *parent,
                                     const fm_parquet_node *like, fm_error *error)
{
    fm_parquet_node *node = fm_parquet_add_node(schema, parent, like, error);
    for (const fm_parquet_node *child = like->first; node != NULL && child != NULL;
         child = child->next) {
        if (fm_parquet_add_tree(schema, node, child, error) == NULL) {
            return NULL;
        }
    }
    return node;
}

bool fm_parquet_add_key(fm_parquet_schema *schema, fm_parquet_key key, fm_error *error)
{
    return own(schema, &key.name, error) && own(schema, &key.value, error) &&
           FM_APPEND(schema->keys, schema->key_count, schema->key_capacity, error, key);
}

fm_span fm_parquet_find_key(const fm_parquet_schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->key_count; i++) {
        if (fm_span_is(schema->keys[i].name, name)) {
            return schema->keys[i].value;
        }
    }
    return (fm_span){0};
}

fm_parquet_node *fm_parquet_find_child(const fm_parquet_node *parent, fm_parquet_node *likely,
                                       fm_span name)
{
    for (fm_parquet_node *child = likely; child != NULL; child = child->next) {
        if (fm_span_equal(child->name, name)) {
            return child;
        }
    }
    for (fm_parquet_node *child = parent->first; child != likely; child = child->next) {
        if (fm_span_equal(child->name, name)) {
            return child;
        }
    }
    return NULL;
}

typedef struct {
    fm_parquet_schema *schema;
    size_t capacity;
    fm_buffer key;
} numberer;

bool fm_parquet_make_key(fm_span *key, fm_span name, fm_arena *arena, fm_buffer *scratch,
                         fm_error *error)
{
    fm_buffer_clear(scratch);
    fm_buffer_add_byte(scratch, ',');
    fm_json_add_string(scratch, name);
    fm_buffer_add_byte(scratch, ':');
    key->size = scratch->size;
    fm_buffer_add(scratch, (char[FM_PARQUET_PADDING]){0}, FM_PARQUET_PADDING);
    key->data = scratch->failed ? NULL : fm_arena_copy(arena, fm_buffer_span(scratch));
    return key->data != NULL || fm_fail_memory(error);
}

static bool number_node(numberer *state, fm_parquet_node *node, unsigned defined, unsigned depth,
                        fm_error *error)
{
    fm_parquet_schema *schema = state->schema;
    const bool repeats = node->shape == FM_SHAPE_LIST || node->shape == FM_SHAPE_MAP;
    node->defined = (fm_parquet_level)(defined + node->optional);
    node->depth = (fm_parquet_level)(depth + repeats);
    node->number = schema->node_count++;
    node->first_column = schema->column_count;
    if (!fm_parquet_make_key(&node->key, node->name, &schema->arena, &state->key, error) ||
        (node->shape == FM_SHAPE_VALUE &&
         !FM_APPEND(schema->columns, schema->column_count, state->capacity, error, node))) {
        return false;
    }
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (!number_node(state, child, (unsigned)node->defined + repeats, node->depth, error)) {
            return false;
        }
    }
    node->column_count = schema->column_count - node->first_column;
    return true;
}

bool fm_parquet_schema_finish(fm_parquet_schema *schema, fm_error *error)
{
    numberer state = {.schema = schema};
    schema->node_count = schema->column_count = 0;
    const bool done = number_node(&state, schema->root, 0, 0, error);
    fm_buffer_free(&state.key);
    return done;
}

bool fm_parquet_schema_copy(fm_parquet_schema *to, const fm_parquet_schema *from, fm_error *error)
{
    bool done = from->root == NULL || fm_parquet_add_tree(to, NULL, from->root, error) != NULL;
    for (size_t i = 0; done && i < from->key_count; i++) {
        done = fm_parquet_add_key(to, from->keys[i], error);
    }
    return done;
}

void fm_parquet_schema_free(fm_parquet_schema *schema)
{
    free(schema->columns);
    free(schema->keys);
    fm_arena_free(&schema->arena);
    *schema = (fm_parquet_schema){0};
}

void fm_parquet_add_step(fm_buffer *path, fm_span name)
{
    if (name.data == NULL) {
        fm_buffer_add_text(path, "[]");
        return;
    }
    fm_buffer quoted = {0};
    fm_json_add_string(&quoted, name);
    if (!quoted.failed) {
        const fm_json key = {.text = quoted.data, .size = (uint32_t)quoted.size};
        fm_path_add_key(&key, path->size == 0, path);
    }
    fm_buffer_free(&quoted);
}

void fm_parquet_add_path(fm_buffer *out, const fm_parquet_node *node)
{
    const fm_parquet_node *parent = node->parent;
    if (parent == NULL) {
        return;
    }
    fm_parquet_add_path(out, parent);
    fm_parquet_add_step(out, parent->shape == FM_SHAPE_STRUCT ? node->name : (fm_span){0});
    if (parent->shape == FM_SHAPE_MAP && !fm_parquet_map_is_object(parent)) {
        fm_buffer_add_text(out, node == parent->first ? ".key" : ".value");
    }
}

fm_shown fm_parquet_show_path(const fm_parquet_node *node)
{
    fm_buffer path = {0};
    fm_parquet_add_path(&path, node);
    const fm_shown shown = fm_show(path.size > 0 ? fm_buffer_span(&path) : fm_span_of("."));
    fm_buffer_free(&path);
    return shown;
}

fm_shown fm_parquet_show_type(const fm_parquet_node *node)
{
    static const char *const shapes[] = {NULL, "struct", "list", "map"};
    static const char *const meanings[] = {"null",    "boolean", "int",   "uint",      "float",
                                           "decimal", "date",    "time",  "timestamp", "string",
                                           "JSON",    "UUID",    "binary"};
    static const char *const units[] = {"s", "ms", "us", "ns"};
    const fm_parquet_type *type = &node->type;
    const char *name =
        node->shape == FM_SHAPE_VALUE ? meanings[type->meaning] : shapes[node->shape];
    fm_shown shown;
    if (fm_parquet_is_duration(node)) {
        snprintf(shown.text, sizeof shown.text, "duration(%s)",
                 units[node->claims.arrow.settings[0]]);
        return shown;
    }
    switch (node->shape == FM_SHAPE_VALUE ? type->meaning : FM_MEANS_NULL) {
    case FM_MEANS_SIGNED:
    case FM_MEANS_UNSIGNED:
        snprintf(shown.text, sizeof shown.text, "%s%u", name, type->precision);
        break;
    case FM_MEANS_FLOAT:
        snprintf(shown.text, sizeof shown.text, "%s%u", name, 8 * type->width);
        break;
    case FM_MEANS_DECIMAL:
        snprintf(shown.text, sizeof shown.text, "%s(%u,%u)", name, type->precision, type->scale);
        break;
    case FM_MEANS_TIME:
    case FM_MEANS_TIMESTAMP:
        snprintf(shown.text, sizeof shown.text, "%s(%s%s)", name, units[type->scale / 3],
                 type->utc ? ", UTC" : "");
        break;
    case FM_MEANS_BINARY:
        snprintf(shown.text, sizeof shown.text, type->width > 0 ? "%s(%u)" : "%s", name,
                 type->width);
        break;
    default:
        snprintf(shown.text, sizeof shown.text, "%s", name);
    }
    return shown;
}
