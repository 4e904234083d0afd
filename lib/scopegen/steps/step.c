#include "scopegen/steps/step.h"

#include "scopegen/names/op_name.h"
#include "text/spelling.h"
#include "text/utf8.h"
#include "json/types.h"
#include "json/value.h"

#include <stdlib.h>

typedef enum {
    KEY_OP,
    KEY_NAME,
    KEY_INPUTS,
    KEY_ID,
    KEY_SCOPE,
    KEY_BODY,
    KEY_ATTRS,
    KEY_DTYPE,
    KEY_SHAPE,
    KEY_VALUE,
    KEY_DEVICE,
    KEY_KERNEL,
    KEY_XLA_CLUSTER,
    KEY_AFTER,
    KEY_CLEAR_AFTER,
    KEY_RESERVE,
    KEY_EXACT,
    KEY_IN,
    KEY_REPEAT,
    KEY_COUNT,
} step_key;

static const struct {
    const char *name;
    const char *wanted;
    fm_types types;
    bool needs_op;
} keys[KEY_COUNT] = {
    [KEY_OP] = {"op", "an op's type, such as \"MatMul\"", FM_TYPES_STRING, false},
    [KEY_NAME] = {"name", "a string", FM_TYPES_STRING, false},
    [KEY_INPUTS] = {"inputs", "a list of names and @labels", FM_TYPES_STRING | FM_TYPES_ARRAY,
                    true},
    [KEY_ID] = {"id", "a label with no colon, such as \"w\"", FM_TYPES_STRING, false},
    [KEY_SCOPE] = {"scope", "a string", FM_TYPES_STRING, false},
    [KEY_BODY] = {"body", "a list of steps", FM_TYPES_ARRAY, false},
    [KEY_ATTRS] = {"attrs", "an object", FM_TYPES_OBJECT, true},
    [KEY_DTYPE] = {"dtype", "", FM_TYPES_ANY, true},
    [KEY_SHAPE] = {"shape", "", FM_TYPES_ANY, true},
    [KEY_VALUE] = {"value", "", FM_TYPES_ANY, true},
    [KEY_DEVICE] = {"device", "a string", FM_TYPES_STRING, false},
    [KEY_KERNEL] = {"kernel", "a string", FM_TYPES_STRING, false},
    [KEY_XLA_CLUSTER] = {"xla_cluster", "a string", FM_TYPES_STRING, false},
    [KEY_AFTER] = {"after", "a list of names and @labels", FM_TYPES_STRING | FM_TYPES_ARRAY, false},
    [KEY_CLEAR_AFTER] = {"clear_after", "true or false", FM_TYPES_BOOLEAN, false},
    [KEY_RESERVE] = {"reserve", "the name to take, or true", FM_TYPES_STRING | FM_TYPES_BOOLEAN,
                     false},
    [KEY_EXACT] = {"exact", "true or false", FM_TYPES_BOOLEAN, false},
    [KEY_IN] = {"in", "a scope's label, such as \"@L\"", FM_TYPES_STRING, false},
    [KEY_REPEAT] = {"repeat", "a whole number of 0 or more", FM_TYPES_NUMBER, false},
};

/* NULL where the step does not have the key. */
typedef struct {
    const fm_json *of[KEY_COUNT];
} step_values;

static bool refuse_value(step_key key, const fm_json *value, fm_error *error)
{
    return fm_fail(error, "'%s' needs %s, not %s", keys[key].name, keys[key].wanted,
                   FM_SHOW(fm_json_text(value)));
}

static bool refuse_key(const fm_json *key, fm_error *error)
{
    fm_spelling spelling = {.word = fm_json_raw_string(key)};
    for (step_key known = 0; known < KEY_COUNT; known++) {
        fm_spelling_offer(&spelling, fm_span_of(keys[known].name));
    }
    fm_fail(error, "unknown key '%s'", FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
    for (step_key known = 0; known < KEY_COUNT && !fm_spelling_is_close(&spelling); known++) {
        fm_error_append(error, "%s%s", known == 0 ? "; the keys are " : ", ", keys[known].name);
    }
    return false;
}

/* A null is as good as no key, but for the shape of unknown rank. */
static bool list_values(const fm_json *step, step_values *values, fm_error *error)
{
    if (step->type == FM_JSON_STRING) {
        values->of[KEY_OP] = step;
        return true;
    }
    if (step->type != FM_JSON_OBJECT) {
        return fm_fail(error, "a step is an object or an op's type in quotes, not %s",
                       FM_SHOW(fm_json_text(step)));
    }
    FM_JSON_EACH_KEY(name, step) {
        step_key key = 0;
        while (key < KEY_COUNT && !fm_json_is_text(name, keys[key].name)) {
            key++;
        }
        if (key == KEY_COUNT) {
            return refuse_key(name, error);
        }
        if (fm_json_get(step, keys[key].name) != fm_json_value_of(name)) {
            return fm_fail(error, "the key '%s' is given twice; drop one", keys[key].name);
        }
        const fm_json *value = fm_json_value_of(name);
        if (value->type == FM_JSON_NULL && key != KEY_SHAPE) {
            continue;
        }
        if (!fm_types_hold(keys[key].types, value)) {
            return refuse_value(key, value, error);
        }
        values->of[key] = value;
    }
    return true;
}

/* Leaves `text` alone unless the value is a string. */
static bool read_text(fm_step_tree *tree, const fm_json *value, fm_span *text, fm_error *error)
{
    if (!fm_json_is(value, FM_JSON_STRING)) {
        return true;
    }
    *text = fm_json_string(value, &tree->scratch);
    if (!value->escaped) {
        return true;
    }
    if (fm_utf8_valid_size(*text) < text->size) {
        return fm_fail(error, "%s holds a lone surrogate; remove it", FM_SHOW(fm_json_text(value)));
    }
    text->data = fm_arena_copy(&tree->graph->arena, *text);
    return (text->data != NULL && !tree->scratch.failed) || fm_fail_memory(error);
}

static bool read_link(fm_step_tree *tree, fm_build_step *step, step_key key, const fm_json *value,
                      fm_error *error)
{
    fm_span text = {0};
    if (!read_text(tree, value, &text, error)) {
        return false;
    }
    if (text.size == 0) {
        return refuse_value(key, value, error);
    }
    const bool is_control = fm_span_take(&text, "^");
    fm_node_link link = {.kind = key == KEY_AFTER ? FM_LINK_AFTER
                                 : is_control     ? FM_LINK_OWN_AFTER
                                                  : FM_LINK_INPUT};
    link.is_label = fm_span_take(&text, "@");
    link.target = fm_split_output(text, &link.output);
    step->has_after |= link.kind == FM_LINK_AFTER;
    step->has_own_after |= link.kind == FM_LINK_OWN_AFTER;
    step->link_count++;
    return FM_APPEND(tree->links, tree->link_count, tree->link_capacity, error, link);
}

static bool read_links(fm_step_tree *tree, fm_build_step *step, const step_values *values,
                       step_key key, fm_error *error)
{
    const fm_json *list = values->of[key];
    if (list == NULL || list->type == FM_JSON_STRING) {
        return list == NULL || read_link(tree, step, key, list, error);
    }
    FM_JSON_EACH_ELEMENT(element, list) {
        if (!read_link(tree, step, key, element, error)) {
            return false;
        }
    }
    return true;
}

static bool read_texts(fm_step_tree *tree, fm_build_step *step, const step_values *values,
                       fm_error *error)
{
    const struct {
        step_key key;
        fm_span *text;
    } texts[] = {
        {KEY_OP, &step->default_name},
        {KEY_RESERVE, &step->default_name},
        {KEY_NAME, &step->name},
        {KEY_SCOPE, &step->scope},
        {KEY_ID, &step->id},
        {KEY_IN, &step->in},
        {KEY_DEVICE, &step->device},
        {KEY_KERNEL, &step->kernel},
        {KEY_XLA_CLUSTER, &step->xla_cluster},
    };
    for (size_t i = 0; i < FM_COUNT(texts); i++) {
        if (!read_text(tree, values->of[texts[i].key], texts[i].text, error)) {
            return false;
        }
    }
    fm_span_take_byte(&step->in, '@');
    fm_span_take_byte(&step->id, '@');
    if (step->id.data != NULL && (step->id.size == 0 || fm_span_find(step->id, ':') != FM_NONE)) {
        return refuse_value(KEY_ID, values->of[KEY_ID], error);
    }
    return (fm_op_name_may_follow(step->name) || fm_op_name_refuse(step->name, error)) &&
           (fm_op_name_may_follow(step->scope) || fm_op_name_refuse(step->scope, error));
}

static bool is_true(const fm_json *value)
{
    return value != NULL && fm_json_is_true(value);
}

static bool read_settings(fm_build_step *step, const step_values *values, fm_error *error)
{
    const fm_json *reserve = values->of[KEY_RESERVE];
    const fm_json *repeat = values->of[KEY_REPEAT];
    int64_t times = 1;
    if (repeat != NULL && (!fm_element_integer(repeat, &times) || times < 0)) {
        return refuse_value(KEY_REPEAT, repeat, error);
    }
    step->repeat = (uint64_t)times;
    step->clear_after = is_true(values->of[KEY_CLEAR_AFTER]);
    step->sets_exact = values->of[KEY_EXACT] != NULL;
    step->exact = is_true(values->of[KEY_EXACT]);
    step->reserves = fm_json_is(reserve, FM_JSON_STRING) || is_true(reserve);
    if (fm_json_is(reserve, FM_JSON_STRING) && values->of[KEY_OP] != NULL) {
        return fm_fail(error, "a step either makes a node or reserves a name; make two steps");
    }
    return true;
}

static bool check_without_node(const fm_build_step *step, const step_values *values,
                               fm_error *error)
{
    for (step_key key = 0; key < KEY_COUNT; key++) {
        if (keys[key].needs_op && values->of[key] != NULL) {
            return fm_fail(error, "'%s' is for a step that makes a node; %s", keys[key].name,
                           step->reserves ? "drop it or 'reserve'" : "add 'op'");
        }
    }
    return step->reserves || step->scope.data != NULL || step->id.data != NULL ||
           values->of[KEY_BODY] != NULL ||
           fm_fail(error, "this step does nothing; add 'op', or put the steps that it is for in "
                          "its 'body'");
}

static bool read_operation(fm_step_tree *tree, fm_build_step *step, const step_values *values,
                           fm_error *error)
{
    if (step->default_name.size == 0) {
        return refuse_value(KEY_OP, values->of[KEY_OP], error);
    }
    fm_operation_request request = {step->default_name,    values->of[KEY_ATTRS],
                                    values->of[KEY_DTYPE], values->of[KEY_SHAPE],
                                    values->of[KEY_VALUE], .origin = step->origin};
    for (size_t i = 0; i < step->link_count; i++) {
        request.input_count += tree->links[step->first_link + i].kind == FM_LINK_INPUT;
    }
    step->operation = fm_operations_make(&tree->graph->operations, &request, error);
    return step->operation != NULL;
}

static bool read_step(fm_step_tree *tree, const fm_json *json, fm_error *error)
{
    tree->fault = json->text;
    fm_build_step step = {.origin = json->text, .first_link = tree->link_count};
    step_values values = {0};
    const bool is_graphdef = tree->graph->operations.syntax != FM_PROTO_NONE;
    if (!list_values(json, &values, error) || !read_texts(tree, &step, &values, error) ||
        !read_settings(&step, &values, error) ||
        !read_links(tree, &step, &values, KEY_INPUTS, error) ||
        !read_links(tree, &step, &values, KEY_AFTER, error) ||
        (is_graphdef && !fm_op_device_check(step.device, error)) ||
        !(values.of[KEY_OP] != NULL && !step.reserves
              ? read_operation(tree, &step, &values, error)
              : check_without_node(&step, &values, error))) {
        return false;
    }
    if (!FM_RESERVE(tree->steps, tree->capacity, tree->count + 1)) {
        return fm_fail_memory(error);
    }
    const size_t index = tree->count++;
    if (values.of[KEY_BODY] != NULL) {
        FM_JSON_EACH_ELEMENT(inner, values.of[KEY_BODY]) {
            if (!read_step(tree, inner, error)) {
                return false;
            }
        }
    }
    step.extent = tree->count - index;
    tree->steps[index] = step;
    return true;
}

bool fm_step_tree_read(fm_step_tree *tree, const fm_json *step, fm_error *error)
{
    tree->count = 0;
    tree->link_count = 0;
    return read_step(tree, step, error);
}

void fm_step_tree_free(fm_step_tree *tree)
{
    free(tree->steps);
    free(tree->links);
    fm_buffer_free(&tree->scratch);
    *tree = (fm_step_tree){0};
}
