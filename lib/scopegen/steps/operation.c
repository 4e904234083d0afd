#include "scopegen/steps/operation.h"

#include "scopegen/names/op_name.h"
#include "scopegen/steps/attribute.h"
#include "scopegen/steps/tensor.h"
#include "text/utf8.h"
#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

typedef struct fm_given_attribute {
    fm_span name;
    const fm_json *value;
} given_attribute;

/* Where the output type of an op that is not known is most often found, the likeliest first. */
static const char *const output_attrs[] = {"out_type", "output_type", "Tout", "dtype", "T"};

static fm_operation *start_operation(fm_operations *operations, fm_span op, fm_error *error)
{
    const size_t known = operations->ops.count;
    fm_signature found;
    size_t number = 0;
    if (!FM_MAKE_ROOM(operations->signatures, operations->signature_capacity, known + 1, error) ||
        !fm_table_add(&operations->ops, op, &number, error)) {
        return NULL;
    }
    const bool is_found =
        number == known && operations->syntax != FM_PROTO_NONE && fm_signature_find(op, &found);
    fm_signature *signature = is_found ? fm_arena_allocate(&operations->arena, sizeof found) : NULL;
    fm_operation *operation = fm_arena_allocate(&operations->arena, sizeof *operation);
    if (operation == NULL || (is_found && signature == NULL)) {
        fm_fail_memory(error);
        return NULL;
    }
    if (is_found) {
        *signature = found;
    }
    operations->signatures[known] = signature;
    *operation = (fm_operation){.op = operations->ops.keys[number],
                                .signature = operations->signatures[number],
                                .output_repeats = 1};
    return operation;
}

static bool gather_one(fm_operations *operations, fm_table *names, fm_span name,
                       const fm_json *value, fm_error *error)
{
    size_t number = 0;
    if (value == NULL) {
        return true;
    }
    if (name.size == 0 || fm_utf8_valid_size(name) < name.size) {
        return fm_fail(error, "'%s' cannot name an attribute; rename it", FM_SHOW(name));
    }
    if (!fm_table_add(names, name, &number, error)) {
        return false;
    }
    if (number < operations->attribute_count) {
        return fm_fail(error, "the attribute '%s' is given twice; drop one", FM_SHOW(name));
    }
    return FM_APPEND(operations->attributes, operations->attribute_count,
                     operations->attribute_capacity, error,
                     (given_attribute){names->keys[number], value});
}

/* Lists the shorthands and `attrs` as one. `names` owns their names. */
static bool gather(fm_operations *operations, fm_table *names, const fm_operation_request *request,
                   fm_error *error)
{
    operations->attribute_count = 0;
    bool ok = gather_one(operations, names, fm_span_of("dtype"), request->dtype, error) &&
              gather_one(operations, names, fm_span_of("shape"), request->shape, error) &&
              gather_one(operations, names, fm_span_of("value"), request->value, error);
    if (request->attrs != NULL) {
        FM_JSON_EACH_KEY(key, request->attrs) {
            const fm_span name = fm_json_string(key, &operations->text);
            ok = ok && fm_buffer_check(&operations->text, error) &&
                 gather_one(operations, names, name, fm_json_value_of(key), error);
        }
    }
    return ok;
}

static const fm_json *find(const fm_operations *operations, fm_span name)
{
    for (size_t i = 0; i < operations->attribute_count; i++) {
        if (fm_span_equal(operations->attributes[i].name, name)) {
            return operations->attributes[i].value;
        }
    }
    return NULL;
}

static bool blame(fm_span name, fm_error *error)
{
    const fm_error cause = *error;
    return fm_fail(error, "attribute '%s': %s", FM_SHOW(name), cause.text);
}

static const fm_element_type *add_constant(const fm_operations *operations, fm_proto *proto,
                                           fm_error *error)
{
    const fm_tensor_literal literal = {find(operations, fm_span_of("value")),
                                       find(operations, fm_span_of("dtype")),
                                       find(operations, fm_span_of("shape"))};
    fm_proto_open_attr(proto, fm_span_of("value"));
    const fm_element_type *type = fm_tensor_add(proto, literal, error);
    fm_proto_close_attr(proto);
    return type;
}

/* Attributes pass through as they were written, once the shorthands have been found sound. */
static bool compose_plain(fm_operations *operations, const fm_operation_request *request,
                          fm_error *error)
{
    fm_buffer *text = &operations->text;
    fm_proto unused = {text, FM_PROTO_JSON, 0, 0, 0};
    if ((request->dtype != NULL && fm_element_type_read(request->dtype, error) == NULL) ||
        (request->shape != NULL && !fm_tensor_add_shape(&unused, request->shape, error)) ||
        (fm_span_is(request->op, "Const") && find(operations, fm_span_of("value")) != NULL &&
         add_constant(operations, &unused, error) == NULL)) {
        return false;
    }
    fm_buffer_clear(text);
    for (size_t i = 0; i < operations->attribute_count; i++) {
        fm_buffer_add_byte(text, i == 0 ? '{' : ',');
        fm_json_add_string(text, operations->attributes[i].name);
        fm_buffer_add_byte(text, ':');
        fm_json_add(text, operations->attributes[i].value);
    }
    fm_buffer_add(text, "}", operations->attribute_count > 0);
    return true;
}

static bool check_input_count(const fm_operations *operations, const fm_operation *operation,
                              fm_error *error)
{
    const fm_ports *inputs = &operation->signature->inputs;
    const bool repeats = inputs->repeats.size > 0;
    const size_t least = inputs->count + fm_span_is(operation->op, "ConcatV2");
    if (repeats ? operation->input_count < least : operation->input_count != least) {
        return fm_fail(error, "%s takes %s%zu input%s, not %zu; control dependencies go in 'after'",
                       operation->op.data, repeats ? "at least " : "", least, fm_plural(least),
                       operation->input_count);
    }
    const fm_json *given = repeats ? find(operations, inputs->repeats) : NULL;
    int64_t count = 0;
    return given == NULL ||
           (fm_attribute_integer(given, &count) &&
            count == (int64_t)(operation->input_count - inputs->count + 1)) ||
           fm_fail(error, "the attribute '%s' does not match the inputs; leave it out",
                   FM_SHOW(inputs->repeats));
}

static bool check_required(const fm_operations *operations, const fm_operation *operation,
                           fm_error *error)
{
    fm_span name;
    for (fm_span rest = fm_span_of(operation->signature->required);
         rest.size > 0 && fm_span_split(&rest, ' ', &name);) {
        if (find(operations, name) == NULL) {
            return fm_fail(error, "%s needs the attribute '%s'; add it", operation->op.data,
                           FM_SHOW(name));
        }
    }
    return true;
}

static size_t type_attr_number(const fm_signature *signature, fm_span name)
{
    for (size_t i = 0; signature != NULL && i < signature->type_attr_count; i++) {
        if (fm_span_equal(signature->type_attrs[i], name)) {
            return i;
        }
    }
    return FM_NONE;
}

/* Keeps what an attribute says about the types and the number of the outputs. */
static void learn(fm_operation *operation, size_t *best_output, fm_span name, const fm_json *value)
{
    const fm_signature *signature = operation->signature;
    const size_t number = type_attr_number(signature, name);
    if (number != FM_NONE) {
        operation->given[number] = fm_element_type_of(value);
    } else if (signature != NULL && name.size > 0 &&
               fm_span_equal(signature->outputs.repeats, name)) {
        fm_attribute_integer(value, &operation->output_repeats);
    }
    for (size_t i = 0; i < FM_COUNT(output_attrs) && i < *best_output; i++) {
        if (fm_span_is(name, output_attrs[i])) {
            *best_output = i;
            operation->likely_output = fm_element_type_of(value);
        }
    }
}

static bool compose_attribute(const fm_operations *operations, fm_operation *operation,
                              fm_proto *proto, const given_attribute *given, fm_error *error)
{
    const fm_signature *signature = operation->signature;
    const bool is_constant = fm_span_is(operation->op, "Const");
    if (is_constant && fm_span_is(given->name, "value")) {
        operation->given[0] = add_constant(operations, proto, error);
        return operation->given[0] != NULL;
    }
    if (type_attr_number(signature, given->name) != FM_NONE) {
        return fm_element_type_read(given->value, error) != NULL || blame(given->name, error);
    }
    if ((is_constant && fm_span_is(given->name, "shape")) ||
        (signature != NULL && fm_span_equal(signature->inputs.repeats, given->name))) {
        return true;
    }
    operation->has_kernel |= fm_span_is(given->name, "_kernel");
    operation->has_xla_cluster |= fm_span_is(given->name, "_XlaCluster");
    return fm_attribute_add(proto, given->name, given->value, error) || blame(given->name, error);
}

static bool compose_graphdef(fm_operations *operations, fm_operation *operation, fm_error *error)
{
    if (!fm_op_type_is_valid(operation->op)) {
        fm_fail(error, "'%s' cannot be an op's type; use only letters, digits, _ and >",
                FM_SHOW(operation->op));
        fm_signature_suggest(fm_span_trim(operation->op), error);
        return false;
    }
    if (operation->signature != NULL && !(check_input_count(operations, operation, error) &&
                                          check_required(operations, operation, error))) {
        return false;
    }
    fm_buffer_clear(&operations->text);
    fm_proto proto = {&operations->text, operations->syntax, .indent = 1};
    size_t best_output = FM_NONE;
    for (size_t i = 0; i < operations->attribute_count; i++) {
        const given_attribute *given = &operations->attributes[i];
        learn(operation, &best_output, given->name, given->value);
        if (!compose_attribute(operations, operation, &proto, given, error)) {
            return false;
        }
    }
    return true;
}

static bool keep_text(fm_operations *operations, fm_operation *operation, fm_error *error)
{
    const fm_span text = fm_buffer_span(&operations->text);
    operation->attrs = (fm_span){fm_arena_copy(&operations->arena, text), text.size};
    return (operation->attrs.data != NULL && !operations->text.failed) || fm_fail_memory(error);
}

const fm_operation *fm_operations_make(fm_operations *operations,
                                       const fm_operation_request *request, fm_error *error)
{
    if (request->value != NULL && !fm_span_is(request->op, "Const")) {
        fm_fail(error, "'value' is for Const, not %s; make a Const and use it as an input",
                FM_SHOW(request->op));
        return NULL;
    }
    fm_operation *operation = start_operation(operations, request->op, error);
    if (operation == NULL) {
        return NULL;
    }
    operation->origin = request->origin;
    operation->input_count = request->input_count;
    const bool is_plain = operations->syntax == FM_PROTO_NONE;
    fm_table names = {0};
    const bool ok = gather(operations, &names, request, error) &&
                    (is_plain ? compose_plain(operations, request, error)
                              : compose_graphdef(operations, operation, error)) &&
                    keep_text(operations, operation, error);
    fm_table_free(&names);
    if (ok && !is_plain && operation->signature == NULL && request->attrs == NULL &&
        request->input_count > 0 && operations->attribute_count == 0) {
        fm_fail(
            error,
            "types are not inferred for the op '%s', so give them in 'attrs', as {} if it has none",
            FM_SHOW(request->op));
        fm_signature_suggest(request->op, error);
        return NULL;
    }
    return ok ? operation : NULL;
}

const fm_operation *fm_operations_adopt(fm_operations *operations, fm_span op, const fm_json *attr,
                                        fm_error *error)
{
    fm_operation *operation = start_operation(operations, op, error);
    size_t best_output = FM_NONE;
    if (operation != NULL && fm_json_is(attr, FM_JSON_OBJECT)) {
        FM_JSON_EACH_KEY(key, attr) {
            learn(operation, &best_output, fm_json_raw_string(key), fm_json_value_of(key));
        }
    }
    return operation;
}

void fm_operations_free(fm_operations *operations)
{
    fm_table_free(&operations->ops);
    free(operations->signatures);
    free(operations->attributes);
    fm_buffer_free(&operations->text);
    fm_arena_free(&operations->arena);
    *operations = (fm_operations){0};
}
