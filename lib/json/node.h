/*
 * A scanned JSON value: an array of nodes in the order of the text, each a span of that text.
 * Nothing is decoded or copied, so whatever is written from a span keeps its bytes.
 *
 * A container's node is followed by all that is inside it. In an object, each key is a string node
 * followed by its value; order and duplicates are kept. Nodes last as long as both the scanner's
 * last scan and the text.
 */
#ifndef FM_JSON_NODE_H
#define FM_JSON_NODE_H

#include "base/buffer.h"

typedef enum {
    FM_JSON_NULL,
    FM_JSON_BOOLEAN,
    FM_JSON_NUMBER, /* NaN, Infinity and -Infinity too */
    FM_JSON_STRING,
    FM_JSON_ARRAY,
    FM_JSON_OBJECT,
} fm_json_type;

typedef struct {
    const char *text; /* the whole value, with its quotes or brackets */
    uint32_t size;
    uint32_t extent; /* nodes in this value, itself included */
    uint32_t count;  /* elements or members */
    uint8_t type;    /* an fm_json_type */
    bool escaped;    /* a string with a backslash in it */
    bool spaced;     /* a container with white space between its tokens, at any depth */
    uint8_t slicing; /* an fm_slicing: see slice.h */
} fm_json;

static inline fm_span fm_json_text(const fm_json *node)
{
    return (fm_span){node->text, node->size};
}

/* What stands between a string's quotes, escapes and all. */
static inline fm_span fm_json_raw_string(const fm_json *string)
{
    return (fm_span){string->text + 1, string->size - 2};
}

/* The node after this value and all inside it. */
static inline const fm_json *fm_json_after(const fm_json *node)
{
    return node + node->extent;
}

static inline const fm_json *fm_json_value_of(const fm_json *key)
{
    return key + 1;
}

/* False for NULL. */
static inline bool fm_json_is(const fm_json *node, fm_json_type type)
{
    return node != NULL && node->type == type;
}

static inline bool fm_json_is_container(const fm_json *node)
{
    return node->type >= FM_JSON_ARRAY;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare
#define FM_JSON_EACH_ELEMENT(element, array)                                   \
    for (const fm_json *element = (array) + 1; element < fm_json_after(array); \
         element = fm_json_after(element))

#define FM_JSON_EACH_KEY(key, object)                                    \
    for (const fm_json *key = (object) + 1; key < fm_json_after(object); \
         key = fm_json_after(fm_json_value_of(key)))
// NOLINTEND(bugprone-macro-parentheses)

/* A growing list of nodes. A zeroed one is ready; free `items`. */
typedef struct {
    const fm_json **items;
    size_t count;
    size_t capacity;
} fm_json_list;

static inline bool fm_json_list_add(fm_json_list *list, const fm_json *node, fm_error *error)
{
    return FM_APPEND(list->items, list->count, list->capacity, error, node);
}

#endif
