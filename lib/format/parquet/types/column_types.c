/* Asking about column types, and changing them by paths. */
#include "format/parquet/types/merge.h"
#include "format/parquet/types/types.h"
#include "json/value.h"

#include <stdlib.h>

static fm_parquet_node *root_of(const fm_column_types *types)
{
    return types == NULL ? NULL : types->schema.root;
}

bool fm_column_types_copy(const fm_column_types *types, fm_column_types **copy, fm_error *error)
{
    *copy = types == NULL ? NULL : calloc(1, sizeof **copy);
    if (*copy == NULL) {
        return types == NULL || fm_fail_memory(error);
    }
    (*copy)->lost = types->lost;
    (*copy)->has_label = types->has_label;
    return fm_parquet_schema_copy(&(*copy)->schema, &types->schema, error);
}

void fm_column_types_free(fm_column_types *types)
{
    if (types != NULL) {
        fm_parquet_schema_free(&types->schema);
        free(types);
    }
}

static bool review(fm_parquet_node *node)
{
    const fm_parquet_meaning meaning = node->type.meaning;
    node->hides_values = (node->hides_values && node->claims.texts[FM_CLAIM_CONFLICT].size > 0) ||
                         (meaning >= FM_MEANS_DATE && meaning <= FM_MEANS_TIMESTAMP) ||
                         meaning >= FM_MEANS_UUID || fm_parquet_is_range(node);
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        node->hides_values |= review(child);
    }
    return node->hides_values;
}

void fm_column_types_review(fm_column_types *types)
{
    fm_parquet_node *root = types->schema.root;
    types->has_label = false;
    if (root != NULL) {
        review(root);
        for (const fm_parquet_node *node = root->first; node != NULL; node = node->next) {
            types->has_label |= root->shape == FM_SHAPE_STRUCT && fm_parquet_is_range(node);
        }
    }
}

static void add_marks(const fm_parquet_node *node, fm_pipe_marks *marks)
{
    marks->has_encoded |=
        node->shape == FM_SHAPE_VALUE && node->hides_values && !fm_parquet_is_range(node);
    marks->lost_types |= marks->has_encoded || node->type.meaning == FM_MEANS_DECIMAL ||
                         fm_parquet_is_duration(node) || node->claims.code_bits > 0 ||
                         node->claims.is_special;
    for (node = node->first; node != NULL; node = node->next) {
        add_marks(node, marks);
    }
}

fm_pipe_marks fm_column_types_marks(const fm_column_types *types)
{
    fm_pipe_marks marks = types == NULL ? (fm_pipe_marks){0} : types->lost;
    if (root_of(types) != NULL) {
        add_marks(root_of(types), &marks);
    }
    return marks;
}

bool fm_column_types_lost_encoded(const fm_column_types *types)
{
    return types != NULL && types->lost.has_encoded;
}

bool fm_column_types_hide_values(const fm_column_types *types)
{
    return root_of(types) != NULL && root_of(types)->hides_values;
}

bool fm_is_label(const fm_column_types *types, fm_span name)
{
    const fm_parquet_node *node = types != NULL && types->has_label
                                      ? fm_parquet_find_child(types->schema.root, NULL, name)
                                      : NULL;
    return node != NULL && fm_parquet_is_range(node);
}

static bool is_label_key(const fm_column_types *types, const fm_json *key)
{
    const fm_parquet_node *node = types->schema.root->first;
    while (node != NULL && !(fm_parquet_is_range(node) && fm_json_string_is(key, node->name))) {
        node = node->next;
    }
    return node != NULL;
}

fm_span fm_column_types_unlabel(const fm_column_types *types, const fm_json *row, fm_span line,
                                fm_buffer *room)
{
    if (types == NULL || !types->has_label || row->type != FM_JSON_OBJECT) {
        return line;
    }
    FM_JSON_EACH_KEY(key, row) {
        if (is_label_key(types, key)) {
            fm_buffer_clear(room);
            fm_buffer_add_span(room, fm_span_between(row->text, key->text - (key > row + 1)));
            fm_buffer_add_text(room, "}\n");
            return fm_buffer_span(room);
        }
    }
    return line;
}

void fm_column_types_canonical(const fm_column_types *types, const fm_json *record, fm_buffer *out)
{
    if (types == NULL || !types->has_label || record->type != FM_JSON_OBJECT) {
        fm_json_canonical(record, out);
        return;
    }
    fm_json *copy = malloc(record->extent * sizeof *record);
    if (copy == NULL) {
        out->failed = true;
        return;
    }
    *copy = (fm_json){record->text, record->size, 1, .type = FM_JSON_OBJECT};
    FM_JSON_EACH_KEY(key, record) {
        if (!is_label_key(types, key)) {
            memcpy(copy + copy->extent, key, (1 + (size_t)key[1].extent) * sizeof *key);
            copy->extent += 1 + key[1].extent;
            copy->count++;
        }
    }
    fm_json_canonical(copy, out);
    free(copy);
}

typedef struct {
    fm_json_list *binary;
    fm_json_list *others;
    fm_error *error;
} finder;

static bool find(const finder *state, const fm_parquet_node *node, const fm_json *value);

/* Of a struct, of a map that is an object, or of an entry of any other map. */
static bool find_in_members(const finder *state, const fm_parquet_node *node, const fm_json *object)
{
    const fm_parquet_node *likely = node->first;
    FM_JSON_EACH_KEY(key, object) {
        const fm_parquet_node *child = likely;
        if (node->shape == FM_SHAPE_MAP) {
            child = !fm_parquet_map_is_object(node) && fm_json_string_is(key, fm_span_of("key"))
                        ? node->first
                        : node->last;
        } else if (child == NULL || !fm_json_string_is(key, child->name)) {
            for (child = node->first; child != NULL && !fm_json_string_is(key, child->name);) {
                child = child->next;
            }
        }
        likely = child == NULL ? likely : child->next;
        if (child != NULL && child->hides_values && !find(state, child, fm_json_value_of(key))) {
            return false;
        }
    }
    return true;
}

static bool find(const finder *state, const fm_parquet_node *node, const fm_json *value)
{
    if (node->claims.texts[FM_CLAIM_CONFLICT].size > 0) {
        return fm_parquet_check_agreed(node, state->error);
    }
    if (node->shape == FM_SHAPE_VALUE) {
        return value->type != (fm_parquet_is_range(node) ? FM_JSON_NUMBER : FM_JSON_STRING) ||
               fm_json_list_add(node->type.meaning == FM_MEANS_BINARY ? state->binary
                                                                      : state->others,
                                value, state->error);
    }
    if (value->type == FM_JSON_OBJECT) {
        return node->shape == FM_SHAPE_LIST || find_in_members(state, node, value);
    }
    if (value->type == FM_JSON_ARRAY && node->shape != FM_SHAPE_STRUCT) {
        FM_JSON_EACH_ELEMENT(element, value) {
            if (!find(state, node->shape == FM_SHAPE_MAP ? node : node->first, element)) {
                return false;
            }
        }
    }
    return true;
}

bool fm_column_types_find(const fm_column_types *types, const fm_json *record, fm_json_list *binary,
                          fm_json_list *others, fm_error *error)
{
    return !fm_column_types_hide_values(types) ||
           find(&(finder){binary, others, error}, types->schema.root, record);
}

/* Whether the first `count` steps lead to the node. With `all`, to each of its values. */
static bool is_at(const fm_parquet_node *node, const fm_step *steps, size_t count, bool all)
{
    const fm_parquet_node *parent = node->parent;
    if (count > 0 && steps[count - 1].kind == FM_STEP_SLICE) {
        return !all && is_at(node, steps, count - 1, all);
    }
    if (count == 0 || parent == NULL) {
        return count == 0 && parent == NULL;
    }
    const fm_step *step = &steps[count - 1];
    const bool is_member = parent->shape == FM_SHAPE_STRUCT;
    const bool names = fm_step_names_key(step);
    if ((parent->shape == FM_SHAPE_MAP && node == parent->first) ||
        (all && step->kind == FM_STEP_WHERE) ||
        (!fm_step_fans_out(step) &&
         (is_member ? !names || !fm_span_equal(step->key, node->name)
                    : all || names != (parent->shape == FM_SHAPE_MAP)))) {
        return false;
    }
    bool found = is_at(parent, steps, count - 1, all);
    while (!found && step->kind == FM_STEP_DESCEND && (parent = parent->parent) != NULL) {
        found = is_at(parent, steps, count - 1, all);
    }
    return found;
}

static bool is_at_map(const fm_parquet_node *node, const fm_step *steps, size_t count)
{
    bool found = node->shape == FM_SHAPE_MAP && fm_parquet_map_is_object(node) &&
                 is_at(node, steps, count, false);
    for (node = node->first; !found && node != NULL; node = node->next) {
        found = node->hides_values && is_at_map(node, steps, count);
    }
    return found;
}

/* A specimen has one element in each list, and one made-up key in a map. */
void fm_column_types_fit_path(const fm_column_types *types, fm_path *path)
{
    for (size_t i = 0; i < path->count; i++) {
        fm_step *step = &path->steps[i];
        if (step->kind == FM_STEP_WHERE ||
            (step->kind == FM_STEP_KEY && is_at_map(root_of(types), path->steps, i))) {
            step->kind = FM_STEP_EACH;
        }
        step->index = 0;
        step->end = 1;
    }
}

typedef struct {
    fm_parquet_schema *schema;
    const fm_path *at;
    bool all;
    fm_span name;
    fm_error *error;
} editor;

typedef bool node_edit(const editor *state, fm_parquet_node *node);

/* From the inside out. A node that an edit adds after its own is passed over. */
static bool edit_each(const editor *state, fm_parquet_node *node, node_edit *edit)
{
    for (fm_parquet_node *child = node->first, *next = NULL; child != NULL; child = next) {
        next = child->next;
        if (!edit_each(state, child, edit)) {
            return false;
        }
    }
    return !is_at(node, state->at->steps, state->at->count, state->all) || edit(state, node);
}

static bool edit_all(fm_column_types *types, editor state, node_edit *edit)
{
    if (root_of(types) == NULL) {
        return true;
    }
    state.schema = &types->schema;
    const bool done = edit_each(&state, types->schema.root, edit);
    fm_column_types_review(types);
    return done;
}

static bool is_member(const fm_parquet_node *node)
{
    return node->parent != NULL && node->parent->shape == FM_SHAPE_STRUCT;
}

static bool rename_node(const editor *state, fm_parquet_node *node)
{
    if (!is_member(node)) {
        return true;
    }
    fm_parquet_retract(node->parent);
    node->name = (fm_span){fm_arena_copy(&state->schema->arena, state->name), state->name.size};
    return node->name.data != NULL || fm_fail_memory(state->error);
}

static bool copy_node(const editor *state, fm_parquet_node *node)
{
    if (!is_member(node)) {
        return true;
    }
    fm_parquet_node *parent = node->parent;
    fm_parquet_node *last = parent->last;
    fm_parquet_node *copy = fm_parquet_add_tree(state->schema, parent, node, state->error);
    if (copy == NULL) {
        return false;
    }
    if (last != node) {
        copy->next = node->next;
        node->next = copy;
        last->next = NULL;
        parent->last = last;
    }
    copy->has_id = false;
    copy->claims.index_level = 0;
    copy->made.kind = FM_MADE_NOT;
    return rename_node(state, copy);
}

bool fm_column_types_name(fm_column_types *types, const fm_path *at, fm_span name, bool copies,
                          fm_error *error)
{
    return edit_all(types, (editor){.at = at, .name = name, .error = error},
                    copies ? copy_node : rename_node);
}

static bool drop_node(const editor *state, fm_parquet_node *node)
{
    (void)state;
    fm_parquet_retract(node);
    if (is_member(node) && node->parent->child_count > 1) {
        fm_parquet_remove_node(node);
    } else {
        *node = (fm_parquet_node){.name = node->name,
                                  .optional = true,
                                  .type = fm_parquet_null,
                                  .parent = node->parent,
                                  .next = node->next};
    }
    return true;
}

void fm_column_types_drop(fm_column_types *types, const fm_path *at)
{
    edit_all(types, (editor){.at = at, .all = true}, drop_node);
}

static bool overwrite_node(const editor *state, fm_parquet_node *node)
{
    if (node->claims.code_bits > 0) {
        node->claims.code_bits = 0;
        fm_parquet_retract(node);
    }
    for (node = node->first; node != NULL; node = node->next) {
        overwrite_node(state, node);
    }
    return true;
}

void fm_column_types_overwrite(fm_column_types *types, const fm_path *at)
{
    edit_all(types, (editor){.at = at}, overwrite_node);
}

static bool round_node(const editor *state, fm_parquet_node *node)
{
    if (node->type.meaning == FM_MEANS_FLOAT) {
        fm_parquet_retract(node);
        node->type = fm_parquet_int64;
        node->claims = (fm_parquet_claims){.index_level = node->claims.index_level};
    }
    for (node = node->first; node != NULL; node = node->next) {
        round_node(state, node);
    }
    return true;
}

void fm_column_types_round(fm_column_types *types, const fm_path *at)
{
    edit_all(types, (editor){.at = at, .all = true}, round_node);
}

static bool decode_node(const editor *state, fm_parquet_node *node)
{
    const fm_path *at = state->at;
    if (node->type.meaning == FM_MEANS_BINARY &&
        (node->parent == NULL || node->parent->shape == FM_SHAPE_LIST ||
         at->steps[at->count - 1].kind != FM_STEP_EACH)) {
        fm_parquet_retract(node);
        node->type = fm_parquet_string;
        node->claims = (fm_parquet_claims){.index_level = node->claims.index_level};
    }
    return true;
}

void fm_column_types_decode(fm_column_types *types, const fm_path *at)
{
    edit_all(types, (editor){.at = at}, decode_node);
}

/* Whether a path may lead to it, or into it. What a JSON column or a map holds is not known. */
static bool is_kept(const fm_parquet_node *node, const fm_path *paths, size_t count)
{
    const bool is_closed = node->shape == FM_SHAPE_MAP || node->type.meaning == FM_MEANS_JSON;
    bool found = false;
    for (const fm_path *path = paths; !found && path < paths + count; path++) {
        for (size_t used = is_closed ? 0 : path->count; !found && used <= path->count; used++) {
            found = is_at(node, path->steps, used, false);
        }
    }
    return found;
}

static bool prune(fm_parquet_node *node, const fm_path *paths, size_t count)
{
    if (is_kept(node, paths, count)) {
        return true;
    }
    const size_t before = node->child_count;
    bool is_left = false;
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (prune(child, paths, count)) {
            is_left = true;
        } else if (node->shape == FM_SHAPE_STRUCT) {
            fm_parquet_remove_node(child);
        }
    }
    if ((is_left || node->parent == NULL) && node->child_count < before) {
        fm_parquet_retract(node);
    }
    return is_left;
}

void fm_column_types_keep(fm_column_types *types, const fm_path *paths, size_t count)
{
    if (root_of(types) != NULL) {
        prune(types->schema.root, paths, count);
        fm_column_types_review(types);
    }
}
