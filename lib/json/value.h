/*
 * What scanned JSON means: decoded strings, numbers, members, and equality by value.
 *
 * A lone surrogate decodes to the three bytes that its number would have in UTF-8, and
 * fm_json_add_string turns those back into an escape, so such a string survives the round trip.
 */
#ifndef FM_JSON_VALUE_H
#define FM_JSON_VALUE_H

#include "json/node.h"

/* "null", "boolean", "number", "string", "array" or "object". */
const char *fm_json_type_name(fm_json_type type);

/* Appends a string's decoded bytes. */
void fm_json_decode(const fm_json *string, fm_buffer *out);

/* A string's decoded bytes: the text itself, or if it has escapes, all of `scratch`, rewritten. */
static inline fm_span fm_json_string(const fm_json *string, fm_buffer *scratch)
{
    if (!string->escaped) {
        return fm_json_raw_string(string);
    }
    fm_buffer_clear(scratch);
    fm_json_decode(string, scratch);
    return fm_buffer_span(scratch);
}

/* Elements, members or characters; 0 for anything else. `scratch` may be rewritten. */
uint64_t fm_json_length(const fm_json *node, fm_buffer *scratch);

/* Whether a string decodes to these bytes. */
bool fm_json_decodes_to(const fm_json *string, fm_span bytes);

/* The same, with no call unless it has an escape. */
static inline bool fm_json_string_is(const fm_json *string, fm_span bytes)
{
    return string->escaped ? fm_json_decodes_to(string, bytes)
                           : fm_span_equal_short(fm_json_raw_string(string), bytes);
}

/* Whether a node, which may be NULL, is a string that decodes to this text. */
static inline bool fm_json_is_text(const fm_json *node, const char *text)
{
    return fm_json_is(node, FM_JSON_STRING) && fm_json_string_is(node, fm_span_of(text));
}

/* Whether two strings decode alike. */
bool fm_json_same_string(const fm_json *a, const fm_json *b);

/* A number's nearest double; an infinity if it is too large for one. */
double fm_json_number(const fm_json *number);

static inline bool fm_json_is_true(const fm_json *node)
{
    return node->text[0] == 't';
}

/* The value under a key, the last of several; NULL if none, or `object` is NULL or no object. */
const fm_json *fm_json_member(const fm_json *object, fm_span key);

static inline const fm_json *fm_json_get(const fm_json *object, const char *key)
{
    return fm_json_member(object, fm_span_of(key));
}

/* NULL too if the value is null. */
static inline const fm_json *fm_json_get_given(const fm_json *object, const char *key)
{
    const fm_json *value = fm_json_get(object, key);
    return fm_json_is(value, FM_JSON_NULL) ? NULL : value;
}

/* NULL too if the value has another type. */
static inline const fm_json *fm_json_get_typed(const fm_json *object, const char *key,
                                               fm_json_type type)
{
    const fm_json *value = fm_json_get(object, key);
    return fm_json_is(value, type) ? value : NULL;
}

/*
 * Appends the one JSON text that all equal values share: compare or hash that. Strings are equal
 * if they decode alike, numbers if they are exactly the same decimal (1, 1.0 and 1e0; NaN equals
 * NaN), and objects whatever the order of their keys. Seeded splits hash this text, so it must
 * never change.
 */
void fm_json_canonical(const fm_json *node, fm_buffer *out);

#endif
