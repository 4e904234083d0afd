#include "scopegen/steps/attribute.h"

#include "scopegen/steps/tensor.h"
#include "text/number.h"
#include "text/utf8.h"
#include "json/value.h"

typedef enum {
    KIND_STRING,
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_BOOLEAN,
    KIND_TYPE,
    KIND_SHAPE,
    KIND_TENSOR,
    KIND_FUNCTION,
    KIND_LIST,
    KIND_UNKNOWN,
} attribute_kind;

/* The fields of AttrValue, which are also the tags. */
static const char *const fields[] = {"s", "i", "f", "b", "type", "shape", "tensor", "func", "list"};

/* Names that have one kind in all of TensorFlow 2.19's ops. */
static const char float_names[] =
    "alpha beta beta1 beta2 bias boundaries epsilon variance_epsilon exponential_avg_factor "
    "leakyrelu_alpha forget_bias cell_clip dropout min max min_range max_range input_min "
    "input_max tolerance iou_threshold extrapolation_value pooling_ratio l1 l2";
static const char type_names[] = "T dtype dtypes SrcT DstT Index out_idx U K V S R";
static const char shape_names[] = "shape value_shape element_shape full_shape";

static bool names_type(fm_span name, const fm_json *string)
{
    if (fm_span_is_among(name, type_names)) {
        return true;
    }
    const bool may = fm_span_starts_with(name, "T") || fm_span_ends_with(name, "T") ||
                     fm_span_contains(name, "type") ||
                     fm_span_starts_with(fm_json_raw_string(string), "DT_");
    return may && fm_element_type_of(string) != NULL;
}

/* If the value is tagged, this moves it to what the tag holds. */
static attribute_kind take_tag(const fm_json **value)
{
    const fm_json *key = *value + 1;
    if ((*value)->type != FM_JSON_OBJECT || (*value)->count != 1) {
        return KIND_UNKNOWN;
    }
    if (fm_json_is_text(key, "base64")) {
        return KIND_STRING;
    }
    for (attribute_kind kind = 0; kind < KIND_UNKNOWN; kind++) {
        if (fm_json_is_text(key, fields[kind])) {
            *value = fm_json_value_of(key);
            return kind;
        }
    }
    return KIND_UNKNOWN;
}

static attribute_kind take_kind(fm_span name, const fm_json **value, bool in_list)
{
    const bool is_shape =
        in_list ? fm_span_ends_with(name, "shapes") : fm_span_is_among(name, shape_names);
    switch ((fm_json_type)(*value)->type) {
    case FM_JSON_BOOLEAN:
        return KIND_BOOLEAN;
    case FM_JSON_NUMBER:
        return is_shape ? KIND_SHAPE
               : fm_element_is_written_whole(*value) && !fm_span_is_among(name, float_names)
                   ? KIND_INTEGER
                   : KIND_FLOAT;
    case FM_JSON_STRING:
        return is_shape ? KIND_SHAPE : names_type(name, *value) ? KIND_TYPE : KIND_STRING;
    case FM_JSON_NULL:
        return is_shape ? KIND_SHAPE : KIND_UNKNOWN;
    case FM_JSON_ARRAY:
        return is_shape || in_list ? KIND_SHAPE : KIND_LIST;
    case FM_JSON_OBJECT:
        break;
    }
    const attribute_kind kind = take_tag(value);
    return kind == KIND_UNKNOWN && is_shape ? KIND_SHAPE : kind;
}

static bool refuse(const fm_json *value, fm_error *error)
{
    return fm_fail(
        error,
        "%s is no value that TensorFlow has; give a string, number, boolean or a list of "
        "one kind, or tag it with s, i, f, b, type, shape, tensor, func or list, as in "
        "{\"shape\":[2,3]}",
        FM_SHOW(fm_json_text(value)));
}

static bool read_text(const fm_json *string, fm_buffer *scratch, fm_span *text, fm_error *error)
{
    *text = fm_json_string(string, scratch);
    return fm_buffer_check(scratch, error) &&
           (fm_utf8_valid_size(*text) == text->size || refuse(string, error));
}

/* "name", or {"name":...,"attr":{...}}. */
static bool add_function(fm_proto *proto, const fm_json *value, fm_error *error)
{
    const bool is_object = value->type == FM_JSON_OBJECT;
    const fm_json *name = is_object ? fm_json_get(value, "name") : value;
    const fm_json *attrs = fm_json_get(value, "attr");
    if (!fm_json_is(name, FM_JSON_STRING) || (is_object && value->count != 1U + (attrs != NULL)) ||
        (attrs != NULL && attrs->type != FM_JSON_OBJECT)) {
        return fm_fail(error,
                       "%s is not a function; give its name, or {\"name\":...,\"attr\":{...}}",
                       FM_SHOW(fm_json_text(value)));
    }
    if (proto->levels > FM_PROTO_MOST_LEVELS / 2) {
        return fm_fail(error, "functions are nested too deeply in it; flatten them");
    }
    fm_buffer scratch = {0};
    fm_span text;
    bool ok = read_text(name, &scratch, &text, error);
    fm_proto_open(proto, "func");
    fm_proto_add_string(proto, "name", text);
    if (attrs != NULL) {
        fm_proto_open_attrs(proto);
        FM_JSON_EACH_KEY(key, attrs) {
            ok = ok && read_text(key, &scratch, &text, error) &&
                 fm_attribute_add(proto, text, fm_json_value_of(key), error);
        }
        fm_proto_close_attrs(proto);
    }
    fm_proto_close(proto);
    fm_buffer_free(&scratch);
    return ok;
}

bool fm_attribute_integer(const fm_json *value, int64_t *integer)
{
    if (value->type == FM_JSON_OBJECT && take_tag(&value) != KIND_INTEGER) {
        return false;
    }
    return value->type == FM_JSON_STRING ? fm_parse_signed(fm_json_raw_string(value), integer)
                                         : fm_element_integer(value, integer);
}

static bool add_as(fm_proto *proto, attribute_kind kind, const char *type, const fm_json *value,
                   fm_error *error)
{
    return fm_element_add(proto, fields[kind], fm_element_type_named(fm_span_of(type)), value,
                          error);
}

static bool add_single(fm_proto *proto, attribute_kind kind, const fm_json *value, fm_error *error)
{
    const fm_element_type *type = NULL;
    int64_t integer = 0;
    switch (kind) {
    case KIND_STRING:
        return add_as(proto, kind, "string", value, error);
    case KIND_FLOAT:
        return add_as(proto, kind, "float32", value, error);
    case KIND_BOOLEAN:
        return add_as(proto, kind, "bool", value, error);
    case KIND_INTEGER:
        if (!fm_attribute_integer(value, &integer)) {
            return add_as(proto, kind, "int64", value, error);
        }
        fm_proto_add_int64(proto, fields[kind], integer);
        return true;
    case KIND_TYPE:
        type = fm_element_type_read(value, error);
        if (type != NULL) {
            fm_proto_add_word(proto, fields[kind], fm_span_of(type->constant));
        }
        return type != NULL;
    case KIND_SHAPE:
        return fm_tensor_add_shape(proto, value, error);
    case KIND_TENSOR:
        return fm_tensor_add(proto, (fm_tensor_literal){.value = value}, error) != NULL;
    case KIND_FUNCTION:
        return add_function(proto, value, error);
    case KIND_LIST:
    case KIND_UNKNOWN:
        break;
    }
    return refuse(value, error);
}

static bool is_number(attribute_kind kind)
{
    return kind == KIND_INTEGER || kind == KIND_FLOAT;
}

/* The one kind of a list's elements, where a float among integers makes them all floats. */
static attribute_kind common_kind(fm_span name, const fm_json *list)
{
    attribute_kind common = KIND_UNKNOWN;
    FM_JSON_EACH_ELEMENT(element, list) {
        const fm_json *value = element;
        const attribute_kind kind = take_kind(name, &value, true);
        if (element != list + 1 && kind != common && !(is_number(kind) && is_number(common))) {
            return KIND_UNKNOWN;
        }
        common = common == KIND_FLOAT ? common : kind;
    }
    return common;
}

/* A plain list, or ListValue's own JSON, such as {"i":[1,2]}. */
static bool add_list(fm_proto *proto, fm_span name, const fm_json *value, fm_error *error)
{
    const fm_json *list = value;
    const bool is_plain = list->type == FM_JSON_ARRAY;
    const attribute_kind kind = is_plain ? common_kind(name, list) : take_tag(&list);
    const bool is_empty = fm_json_is_container(list) && list->count == 0;
    if (!is_empty && (list->type != FM_JSON_ARRAY || kind >= KIND_LIST)) {
        return refuse(value, error);
    }
    fm_proto_open(proto, "list");
    if (!is_empty) {
        fm_proto_open_list(proto, fields[kind]);
        FM_JSON_EACH_ELEMENT(element, list) {
            const fm_json *bare = element;
            if (is_plain) {
                take_tag(&bare);
            }
            if (!add_single(proto, kind, bare, error)) {
                return false;
            }
        }
        fm_proto_close_list(proto);
    }
    fm_proto_close(proto);
    return true;
}

bool fm_attribute_add(fm_proto *proto, fm_span name, const fm_json *value, fm_error *error)
{
    const attribute_kind kind = take_kind(name, &value, false);
    fm_proto_open_attr(proto, name);
    const bool ok = kind == KIND_LIST ? add_list(proto, name, value, error)
                                      : add_single(proto, kind, value, error);
    fm_proto_close_attr(proto);
    return ok;
}

void fm_attribute_add_type(fm_proto *proto, fm_span name, const fm_element_type *type)
{
    fm_proto_open_attr(proto, name);
    fm_proto_add_word(proto, "type", fm_span_of(type->constant));
    fm_proto_close_attr(proto);
}
