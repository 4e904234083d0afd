#include "scopegen/steps/tensor.h"

#include "text/number.h"
#include "json/path.h"
#include "json/value.h"

enum {
    MOST_DIMENSIONS = 254, /* TensorFlow's own limit */
    UNKNOWN = -1,
};

typedef struct {
    int rank;
    int64_t sizes[MOST_DIMENSIONS];
} tensor_shape;

static bool read_size(const fm_json *dimension, int64_t *size)
{
    *size = dimension->type == FM_JSON_OBJECT ? 0 : UNKNOWN;
    if (dimension->type == FM_JSON_OBJECT) {
        const fm_json *given = fm_json_get(dimension, "size");
        if (given == NULL) {
            return dimension->count == 0;
        }
        return given->type == FM_JSON_STRING ? fm_parse_signed(fm_json_raw_string(given), size)
                                             : fm_element_integer(given, size);
    }
    return dimension->type == FM_JSON_NULL || fm_element_integer(dimension, size);
}

static bool read_sizes(const fm_json *value, tensor_shape *shape)
{
    shape->rank = value->type == FM_JSON_NULL ? UNKNOWN : 0;
    if (value->type == FM_JSON_OBJECT && value->count == 1) {
        const fm_json *key = value + 1;
        const fm_span name = fm_json_raw_string(key);
        if (fm_span_is_among(name, "unknownRank unknown_rank")) {
            shape->rank = UNKNOWN;
            return fm_json_is_true(fm_json_value_of(key));
        }
        return fm_span_is_among(name, "dim shape") && read_sizes(fm_json_value_of(key), shape);
    }
    if (value->type != FM_JSON_ARRAY) {
        return value->type == FM_JSON_NULL || (value->type == FM_JSON_OBJECT && value->count == 0);
    }
    FM_JSON_EACH_ELEMENT(dimension, value) {
        int64_t size = 0;
        if (shape->rank == MOST_DIMENSIONS || !read_size(dimension, &size) || size < UNKNOWN) {
            return false;
        }
        shape->sizes[shape->rank++] = size;
    }
    return true;
}

/* Of the known sizes. False if TensorFlow, which multiplies in this order, would overflow. */
static bool count_elements(const tensor_shape *shape, int64_t *count)
{
    *count = 1;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->sizes[i] != UNKNOWN && __builtin_mul_overflow(*count, shape->sizes[i], count)) {
            return false;
        }
    }
    return true;
}

static bool read_shape(const fm_json *value, tensor_shape *shape, fm_error *error)
{
    int64_t count = 0;
    if (!read_sizes(value, shape)) {
        return fm_fail(error, "%s is not a shape; give a list of up to %d sizes, such as [null,2]",
                       FM_SHOW(fm_json_text(value)), MOST_DIMENSIONS);
    }
    return count_elements(shape, &count) ||
           fm_fail(error, "the shape %s has 2^63 elements or more; make it smaller",
                   FM_SHOW(fm_json_text(value)));
}

static void add_shape(fm_proto *proto, const char *field, const tensor_shape *shape)
{
    fm_proto_open(proto, field);
    if (shape->rank == UNKNOWN) {
        fm_proto_add_literal(proto, "unknown_rank", fm_span_of("true"));
    } else if (shape->rank > 0) {
        fm_proto_open_list(proto, "dim");
        for (int i = 0; i < shape->rank; i++) {
            fm_proto_open(proto, "dim");
            fm_proto_add_int64(proto, "size", shape->sizes[i]);
            fm_proto_close(proto);
        }
        fm_proto_close_list(proto);
    }
    fm_proto_close(proto);
}

bool fm_tensor_add_shape(fm_proto *proto, const fm_json *shape, fm_error *error)
{
    tensor_shape read;
    if (!read_shape(shape, &read, error)) {
        return false;
    }
    add_shape(proto, "shape", &read);
    return true;
}

/* The first part of a value that does not have the sizes from `depth` on, or NULL. */
static const fm_json *find_ragged(const fm_json *part, const tensor_shape *shape, int depth)
{
    if (part->type != FM_JSON_ARRAY) {
        return depth == shape->rank ? NULL : part;
    }
    if (depth == shape->rank || part->count != shape->sizes[depth]) {
        return part;
    }
    FM_JSON_EACH_ELEMENT(element, part) {
        const fm_json *ragged = find_ragged(element, shape, depth + 1);
        if (ragged != NULL) {
            return ragged;
        }
    }
    return NULL;
}

static bool measure(const fm_json *value, tensor_shape *shape, fm_error *error)
{
    shape->rank = 0;
    for (const fm_json *first = value; first->type == FM_JSON_ARRAY; first++) {
        if (shape->rank == MOST_DIMENSIONS) {
            return fm_fail(error, "the value has more than the limit of %d dimensions",
                           MOST_DIMENSIONS);
        }
        shape->sizes[shape->rank++] = first->count;
        if (first->count == 0) {
            break;
        }
    }
    const fm_json *ragged = find_ragged(value, shape, 0);
    return ragged == NULL ||
           fm_fail(error, "the value is ragged at %s, which is %s; give all rows the same size",
                   fm_path_show(value, ragged).text, FM_SHOW(fm_json_text(ragged)));
}

/* Checks the value's own shape against the one asked for, which a flat list then takes. */
static bool fit_shape(tensor_shape *shape, const fm_json *asked, fm_error *error)
{
    tensor_shape wanted;
    if (!read_shape(asked, &wanted, error)) {
        return false;
    }
    bool agrees = wanted.rank == shape->rank || wanted.rank == UNKNOWN;
    bool all_known = true;
    for (int i = 0; i < wanted.rank; i++) {
        all_known &= wanted.sizes[i] != UNKNOWN;
        agrees = agrees && (wanted.sizes[i] == UNKNOWN || wanted.sizes[i] == shape->sizes[i]);
    }
    int64_t count = 0;
    int64_t wanted_count = 0;
    if (!agrees && all_known && shape->rank <= 1 && count_elements(shape, &count) &&
        count_elements(&wanted, &wanted_count) && count == wanted_count) {
        *shape = wanted;
        return true;
    }
    if (!agrees) {
        fm_fail(error, "the value has the shape [");
        for (int i = 0; i < shape->rank; i++) {
            fm_error_append(error, "%s%lld", i == 0 ? "" : ",", (long long)shape->sizes[i]);
        }
        fm_error_append(
            error, "], which does not match the shape %s; %s", FM_SHOW(fm_json_text(asked)),
            shape->rank == 0 ? "list every element, or use the op Fill" : "change one of them");
    }
    return agrees;
}

/* The first element from `at` on, or `end`. */
static const fm_json *next_element(const fm_json *at, const fm_json *end)
{
    while (at < end && at->type == FM_JSON_ARRAY) {
        at++;
    }
    return at;
}

/* As tf.constant chooses. In a mixed list the first element sets the kind. */
static const char *natural_type(const fm_json *value)
{
    const fm_json *end = fm_json_after(value);
    const fm_json *first = next_element(value, end);
    if (first < end && first->type != FM_JSON_NUMBER && fm_json_get(first, "real") == NULL) {
        return first->type == FM_JSON_BOOLEAN ? "bool"
               : first->type == FM_JSON_NULL  ? "float32"
                                              : "string";
    }
    bool is_wide = false;
    bool is_whole = first < end;
    for (const fm_json *at = first; at < end; at = next_element(fm_json_after(at), end)) {
        int64_t integer = 0;
        if (fm_json_get(at, "real") != NULL) {
            return "complex128";
        }
        if (at->type == FM_JSON_NUMBER) {
            is_whole = is_whole && fm_element_is_written_whole(at);
            is_wide = is_wide || !fm_element_integer(at, &integer) || integer != (int32_t)integer;
        }
    }
    return !is_whole ? "float32" : is_wide ? "int64" : "int32";
}

/* Takes the parts of {"tensor":...} and {"value":...,"dtype":...,"shape":...}. */
static bool unwrap(fm_tensor_literal *literal, fm_error *error)
{
    const fm_json *tagged =
        literal->value->count == 1 ? fm_json_get(literal->value, "tensor") : NULL;
    const fm_json *object = tagged != NULL ? tagged : literal->value;
    literal->value = object;
    if (object->type != FM_JSON_OBJECT || fm_json_get(object, "real") != NULL ||
        fm_json_get(object, "base64") != NULL) {
        return true;
    }
    const fm_tensor_literal inner = {fm_json_get(object, "value"), fm_json_get(object, "dtype"),
                                     fm_json_get(object, "shape")};
    if (inner.value == NULL ||
        object->count != 1U + (inner.dtype != NULL) + (inner.shape != NULL)) {
        return fm_fail(error,
                       "%s is not a tensor; write it like {\"dtype\":\"int64\",\"value\":[1,2]}",
                       FM_SHOW(fm_json_text(object)));
    }
    if (inner.dtype != NULL && literal->dtype != NULL &&
        fm_element_type_of(inner.dtype) != fm_element_type_of(literal->dtype)) {
        return fm_fail(error, "the tensor and its node have different dtypes; drop one");
    }
    if (inner.shape != NULL && literal->shape != NULL) {
        return fm_fail(error, "the tensor and its node both have a shape; drop one");
    }
    *literal = (fm_tensor_literal){inner.value, inner.dtype != NULL ? inner.dtype : literal->dtype,
                                   inner.shape != NULL ? inner.shape : literal->shape};
    return true;
}

const fm_element_type *fm_tensor_add(fm_proto *proto, fm_tensor_literal literal, fm_error *error)
{
    tensor_shape shape;
    if (!unwrap(&literal, error) || !measure(literal.value, &shape, error) ||
        (literal.shape != NULL && !fit_shape(&shape, literal.shape, error))) {
        return NULL;
    }
    const fm_element_type *type =
        literal.dtype != NULL ? fm_element_type_read(literal.dtype, error)
                              : fm_element_type_named(fm_span_of(natural_type(literal.value)));
    if (type == NULL) {
        return NULL;
    }
    if (type->field == NULL) {
        fm_fail(error, "a value of the type %s cannot be written out; use another", type->name);
        return NULL;
    }
    fm_proto_open(proto, "tensor");
    fm_proto_add_word(proto, "dtype", fm_span_of(type->constant));
    add_shape(proto, "tensor_shape", &shape);
    fm_proto_open_list(proto, type->field);
    const fm_json *end = fm_json_after(literal.value);
    for (const fm_json *at = next_element(literal.value, end); at < end;
         at = next_element(fm_json_after(at), end)) {
        if (!fm_element_add(proto, type->field, type, at, error)) {
            return NULL;
        }
    }
    fm_proto_close_list(proto);
    fm_proto_close(proto);
    return type;
}
