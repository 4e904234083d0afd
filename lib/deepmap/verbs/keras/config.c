/* Reading a Keras config, which may be in Python's spelling or in TensorFlow.js's. */
#include "deepmap/verbs/keras/keras.h"

#include "text/letter_case.h"

static bool is_camel_of(fm_span text, fm_span name)
{
    size_t at = 0;
    for (size_t i = 0; i < name.size; i++, at++) {
        const bool starts_word = name.data[i] == '_' && i + 1 < name.size;
        i += starts_word;
        if (at == text.size || (text.data[at] != name.data[i]) != starts_word ||
            (starts_word && fm_ascii_lower(text.data[at]) != name.data[i])) {
            return false;
        }
    }
    return at == text.size;
}

static bool is_among(const fm_json *string, const char *names, bool camel_too)
{
    if (!fm_json_is(string, FM_JSON_STRING)) {
        return false;
    }
    fm_span name;
    for (fm_span rest = fm_span_of(names); fm_span_split(&rest, ' ', &name);) {
        if (fm_json_string_is(string, name) ||
            (camel_too && is_camel_of(fm_json_raw_string(string), name))) {
            return true;
        }
    }
    return false;
}

bool fm_string_is_among(const fm_json *string, const char *names)
{
    return is_among(string, names, false);
}

bool fm_keras_is_among(const fm_json *string, const char *names)
{
    return is_among(string, names, true);
}

const fm_json *fm_keras_member(const fm_json *object, const char *name)
{
    if (!fm_json_is(object, FM_JSON_OBJECT)) {
        return NULL;
    }
    const fm_json *value = NULL;
    FM_JSON_EACH_KEY(key, object) {
        value = fm_keras_is_among(key, name) ? fm_json_value_of(key) : value;
    }
    return value != NULL && value->type != FM_JSON_NULL ? value : NULL;
}

const fm_json *fm_keras_array(const fm_json *object, const char *name)
{
    const fm_json *value = fm_keras_unwrap(fm_keras_member(object, name));
    return fm_json_is(value, FM_JSON_ARRAY) ? value : NULL;
}

const fm_json *fm_keras_setting(const fm_json *object, const char *name)
{
    return fm_keras_member(fm_keras_member(object, "config"), name);
}

bool fm_keras_is_a(const fm_json *object, const char *classes)
{
    return fm_string_is_among(fm_keras_member(object, "class_name"), classes);
}

static const fm_json *boxed_number(const fm_json *node)
{
    const fm_json *value = fm_string_is_among(fm_keras_member(node, "type"), "ndarray")
                               ? fm_keras_member(node, "value")
                               : NULL;
    return fm_json_is(value, FM_JSON_NUMBER) ? value : NULL;
}

const fm_json *fm_keras_unwrap(const fm_json *node)
{
    const fm_json *value = boxed_number(node);
    if (fm_keras_is_a(node, "__tuple__ __numpy__ __tensor__")) {
        value = fm_keras_member(node, "items");
        value = value != NULL ? value : fm_keras_setting(node, "value");
    }
    return value != NULL ? value : node;
}

bool fm_unbox_scalar(fm_job *job, const fm_json *node, fm_place place)
{
    const bool is_member = fm_json_is(place.parent, FM_JSON_OBJECT);
    const fm_json *value = is_member ? boxed_number(node) : NULL;
    if (value != NULL) {
        fm_json_add(fm_replace(job, node), value);
    }
    return value != NULL;
}
