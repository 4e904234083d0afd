/* Following values through a step, by running it on a made-up record. */
#include "format/parquet/types/types.h"
#include "text/number.h"
#include "json/scan.h"
#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

#define TAG "\\u0001" /* on both sides of the number of a leaf, in the order of the text */

/* A map is opened only where a value that is taken out of it would pass for text. */
static bool is_leaf(const fm_parquet_node *node)
{
    return node->shape == FM_SHAPE_VALUE || (node->shape == FM_SHAPE_MAP && !node->hides_values);
}

static void add_specimen(fm_buffer *out, const fm_parquet_node *node, size_t *count)
{
    if (is_leaf(node)) {
        fm_buffer_add_format(out, "\"" TAG "%zu" TAG "\"", (*count)++);
        return;
    }
    if (node->shape == FM_SHAPE_MAP) {
        const bool is_object = fm_parquet_map_is_object(node);
        fm_buffer_add_text(out, is_object ? "{" : "[{\"key\":");
        add_specimen(out, node->first, count);
        fm_buffer_add_text(out, is_object ? ":" : ",\"value\":");
        add_specimen(out, node->last, count);
        fm_buffer_add_text(out, is_object ? "}" : "}]");
        return;
    }
    const bool is_struct = node->shape == FM_SHAPE_STRUCT;
    fm_buffer_add_byte(out, is_struct ? '{' : '[');
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (is_struct) {
            fm_buffer_add(out, ",", child != node->first);
            fm_json_add_string(out, child->name);
            fm_buffer_add_byte(out, ':');
        }
        add_specimen(out, child, count);
    }
    fm_buffer_add_byte(out, is_struct ? '}' : ']');
}

bool fm_column_types_add_specimen(const fm_column_types *types, fm_buffer *out)
{
    if (types == NULL || types->schema.root == NULL) {
        return false;
    }
    add_specimen(out, types->schema.root, &(size_t){0});
    return true;
}

static const fm_json null = {"null", 4, 1, .type = FM_JSON_NULL};

typedef struct {
    fm_parquet_schema *schema;
    const fm_parquet_node **leaves;
    size_t count;
    size_t capacity;
    fm_buffer name;
    fm_buffer map;
    bool loses_binary; /* some would go where the new types do not say so */
    fm_error *error;
} tracer;

static bool list_leaves(tracer *state, const fm_parquet_node *node)
{
    if (is_leaf(node)) {
        if (!FM_RESERVE(state->leaves, state->capacity, state->count + 1)) {
            return fm_fail_memory(state->error);
        }
        state->leaves[state->count++] = node;
        return true;
    }
    bool done = true;
    for (node = node->first; done && node != NULL; node = node->next) {
        done = list_leaves(state, node);
    }
    return done;
}

/* FM_NONE for any other value. */
static size_t number_of(const tracer *state, const fm_json *value)
{
    const size_t side = strlen(TAG);
    const fm_span text = value->type == FM_JSON_STRING ? fm_json_raw_string(value) : fm_span_of("");
    uint64_t number = 0;
    return text.size > 2 * side && fm_span_starts_with(text, TAG) && fm_span_ends_with(text, TAG) &&
                   fm_parse_unsigned((fm_span){text.data + side, text.size - 2 * side}, &number) &&
                   number < state->count
               ? (size_t)number
               : FM_NONE;
}

/* The old leaf that the value is, or the old map if it is all of one; else NULL. */
static const fm_parquet_node *source_of(tracer *state, const fm_json *value)
{
    const fm_json *first = value;
    size_t number = FM_NONE;
    while (first < fm_json_after(value) && (number = number_of(state, first)) == FM_NONE) {
        first++;
    }
    const fm_parquet_node *node = number == FM_NONE ? NULL : state->leaves[number];
    if (node == NULL || first == value) {
        return node;
    }
    if (node->parent == NULL || node->parent->shape != FM_SHAPE_MAP) {
        return NULL;
    }
    fm_buffer_clear(&state->map);
    add_specimen(&state->map, node->parent, &number);
    return fm_span_equal(fm_buffer_span(&state->map), fm_json_text(value)) ? node->parent : NULL;
}

static bool is_binary(const tracer *state, const fm_json *value)
{
    const size_t number = number_of(state, value);
    return number != FM_NONE && state->leaves[number]->type.meaning == FM_MEANS_BINARY;
}

/* For two values that will have one type. */
static void compare_binary(tracer *state, const fm_json *a, const fm_json *b)
{
    for (size_t i = 0; i < FM_MAX(a->extent, b->extent); i++) {
        state->loses_binary |= (i < a->extent && is_binary(state, a + i)) !=
                               (i < b->extent && is_binary(state, b + i));
    }
}

/* flatten names a column for each element of a list, and a specimen shows only the first. */
static bool names_element(fm_span name, const fm_parquet_node *leaf)
{
    bool has_zero = false;
    for (fm_span part; fm_span_split(&name, '.', &part);) {
        has_zero |= fm_span_is(part, "0");
    }
    while (leaf != NULL && (leaf->shape == FM_SHAPE_VALUE || leaf->shape == FM_SHAPE_STRUCT)) {
        leaf = leaf->parent;
    }
    return has_zero && leaf != NULL;
}

static bool has_tag(const fm_json *value)
{
    return memmem(value->text, value->size, TAG, strlen(TAG)) != NULL;
}

/* A node, and the old one that it is a whole copy of, or NULL. */
typedef struct {
    fm_parquet_node *node;
    const fm_parquet_node *source;
} traced;

static bool trace(tracer *state, fm_parquet_node *parent, fm_span name, const fm_json *value,
                  traced *made);

/* Gives the old node whose children these are, if they are all there under their names. */
static bool trace_members(tracer *state, const fm_json *object, traced *made)
{
    const fm_parquet_node *expected = NULL;
    bool is_whole = true;
    FM_JSON_EACH_KEY(key, object) {
        traced child;
        if (has_tag(key)) {
            is_whole = false; /* the data makes this key */
            compare_binary(state, key + 1, &null);
            continue;
        }
        if (!trace(state, made->node, fm_json_string(key, &state->name), key + 1, &child)) {
            return false;
        }
        state->loses_binary |=
            is_binary(state, key + 1) && names_element(child.node->name, child.source);
        if (key == object + 1 && child.source != NULL && child.source->parent != NULL) {
            made->source = child.source->parent;
            expected = made->source->first;
        }
        is_whole &= expected != NULL && child.source == expected &&
                    fm_span_equal(expected->name, child.node->name);
        expected = expected == NULL ? NULL : expected->next;
    }
    if (!is_whole || expected != NULL || made->source == NULL ||
        made->source->shape != FM_SHAPE_STRUCT) {
        made->source = NULL;
    }
    if (made->node->first == NULL && made->node->parent != NULL) {
        made->node->shape = FM_SHAPE_VALUE;
        made->node->type = fm_parquet_null;
    }
    return true;
}

/* The first element that is no padding gives the type. A list keeps what it can of its own, such as
 * its length. */
static bool trace_elements(tracer *state, const fm_json *array, traced *made)
{
    const fm_json *first = array->count > 0 ? array + 1 : &null;
    FM_JSON_EACH_ELEMENT(element, array) {
        first = has_tag(first) ? first : element;
        if (has_tag(element)) {
            compare_binary(state, first, element);
        }
    }
    traced child;
    if (!trace(state, made->node, fm_span_of("element"), first, &child)) {
        return false;
    }
    const fm_parquet_node *old = child.source == NULL ? NULL : child.source->parent;
    if (array->count == 1 && old != NULL && old->shape == FM_SHAPE_LIST) {
        made->source = old;
        child.node->name = (fm_span){fm_arena_copy(&state->schema->arena, child.source->name),
                                     child.source->name.size};
    }
    return child.node->name.data != NULL || fm_fail_memory(state->error);
}

static bool trace(tracer *state, fm_parquet_node *parent, fm_span name, const fm_json *value,
                  traced *made)
{
    const fm_parquet_node *leaf = source_of(state, value);
    fm_parquet_node like = {.optional = parent != NULL, .changed = true};
    if (leaf != NULL) {
        like = *leaf;
    } else if (fm_json_is_container(value)) {
        like.shape = value->type == FM_JSON_OBJECT ? FM_SHAPE_STRUCT : FM_SHAPE_LIST;
    } else {
        like.type = value->type == FM_JSON_STRING ? fm_parquet_string : fm_parquet_null;
    }
    like.name = name;
    *made = (traced){fm_parquet_add_tree(state->schema, parent, &like, state->error), leaf};
    if (made->node == NULL || leaf != NULL || !fm_json_is_container(value)) {
        return made->node != NULL;
    }
    if (!(value->type == FM_JSON_OBJECT ? trace_members : trace_elements)(state, value, made)) {
        return false;
    }
    const fm_parquet_node *source = made->source;
    if (source == NULL) {
        return true;
    }
    made->node->optional = parent != NULL && (source->optional || source->parent == NULL);
    made->node->changed = source->changed;
    return fm_parquet_take_type(state->schema, made->node, source, state->error);
}

bool fm_column_types_of_specimen(const fm_column_types *types, fm_span results,
                                 fm_column_types **made, fm_error *error)
{
    *made = types == NULL ? NULL : calloc(1, sizeof **made);
    if (*made == NULL) {
        return types == NULL || fm_fail_memory(error);
    }
    const fm_parquet_schema *old = &types->schema;
    if (fm_span_is(results, "[]") || old->root == NULL) {
        (*made)->lost = fm_column_types_marks(types);
        return true;
    }
    tracer state = {.schema = &(*made)->schema, .error = error};
    traced root;
    fm_scanner scanner = {0};
    const fm_json *list = fm_json_parse(&scanner, results, error);
    bool done = list != NULL && list_leaves(&state, old->root) &&
                trace(&state, NULL, old->root->name, list + 1, &root) &&
                fm_buffer_check(&state.name, error) && fm_buffer_check(&state.map, error);
    for (size_t i = 0; done && i < old->key_count; i++) {
        done = fm_parquet_add_key(state.schema, old->keys[i], error);
    }
    if (done) {
        root.node->changed |= root.source != old->root;
        root.node->optional = false;
        FM_JSON_EACH_ELEMENT(result, list) {
            compare_binary(&state, list + 1, result);
        }
        (*made)->lost = types->lost;
        (*made)->lost.lost_types |= state.loses_binary;
        (*made)->lost.has_encoded |= state.loses_binary;
        fm_column_types_review(*made);
    }
    fm_scanner_free(&scanner);
    free(state.leaves);
    fm_buffer_free(&state.name);
    fm_buffer_free(&state.map);
    return done;
}

bool fm_column_types_of_lists(const fm_column_types *types, fm_column_types **made, fm_error *error)
{
    fm_buffer list = {0};
    fm_buffer_add_text(&list, "[[");
    fm_column_types_add_specimen(types, &list);
    fm_buffer_add_text(&list, "]]");
    const bool done = fm_buffer_check(&list, error) &&
                      fm_column_types_of_specimen(types, fm_buffer_span(&list), made, error);
    fm_buffer_free(&list);
    return done;
}
