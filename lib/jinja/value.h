/*
 * What a template computes with: Python's values, none of which can change but a namespace. A value
 * is a small handle to memory that something else owns, usually an arena.
 *
 * Every byte of a string has an origin: a number that the caller gave to the string that it came
 * from, or 0 for the template's own text. Origins follow the bytes through all that a template
 * does, so the caller learns which bytes of the result are whose.
 */
#ifndef FM_JINJA_VALUE_H
#define FM_JINJA_VALUE_H

#include "base/arena.h"
#include "json/node.h"

typedef enum {
    FM_JINJA_MISSING, /* no value at all: a variable never set, or an argument left out */
    FM_JINJA_UNDEFINED,
    FM_JINJA_NONE,
    FM_JINJA_BOOLEAN,
    FM_JINJA_INTEGER,
    FM_JINJA_FLOAT,
    FM_JINJA_LONG, /* an integer beyond 64 bits, as its digits. It can only be printed */
    FM_JINJA_STRING,
    FM_JINJA_LIST,
    FM_JINJA_TUPLE,
    FM_JINJA_RANGE,
    FM_JINJA_VIEW,      /* of a dict's keys, values or items */
    FM_JINJA_GENERATOR, /* what select and map give */
    FM_JINJA_DICT,
    FM_JINJA_NAMESPACE,
    FM_JINJA_LOOP,
    FM_JINJA_MACRO,
    FM_JINJA_FUNCTION,
} fm_jinja_kind;

/* Bytes of one origin other than 0. It is empty where an empty string stands. */
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t origin;
} fm_jinja_run;

typedef struct fm_jinja_member fm_jinja_member;

typedef struct fm_jinja_value {
    uint8_t kind;   /* an fm_jinja_kind */
    bool is_mixed;  /* a string that has `origins` in place of `origin` */
    bool is_markup; /* a string that has been through the filter `safe` */
    uint32_t size;  /* bytes, items or members */
    union {
        int64_t integer; /* a boolean too */
        double real;
        const char *text; /* for an undefined value, the name that was asked for */
        const struct fm_jinja_value *items;
        const fm_jinja_member *members;
        struct fm_jinja_scope *scope; /* a namespace's members, or where a macro was defined */
        struct fm_jinja_loop *loop;
        const struct fm_jinja_builtin *builtin;
    };
    union {
        uint32_t origin;
        const struct fm_jinja_origins *origins;
        const struct fm_jinja_node *macro;
        const struct fm_jinja_value *self; /* of a method */
    };
} fm_jinja_value;

struct fm_jinja_member {
    fm_jinja_value key;
    fm_jinja_value value;
};

/* The text must be shorter than 4 GiB. */
static inline fm_jinja_value fm_jinja_string(fm_span text, uint32_t origin)
{
    return (fm_jinja_value){
        .kind = FM_JINJA_STRING, .size = (uint32_t)text.size, .text = text.data, .origin = origin};
}

/* A string of the template's own. */
static inline fm_jinja_value fm_jinja_literal(const char *text)
{
    return fm_jinja_string(fm_span_of(text), 0);
}

static inline fm_jinja_value fm_jinja_boolean(bool truth)
{
    return (fm_jinja_value){.kind = FM_JINJA_BOOLEAN, .integer = truth};
}

static inline fm_jinja_value fm_jinja_integer(int64_t number)
{
    return (fm_jinja_value){.kind = FM_JINJA_INTEGER, .integer = number};
}

static inline fm_jinja_value fm_jinja_none(void)
{
    return (fm_jinja_value){.kind = FM_JINJA_NONE};
}

static inline fm_jinja_value fm_jinja_list(const fm_jinja_value *items, size_t count)
{
    return (fm_jinja_value){.kind = FM_JINJA_LIST, .size = (uint32_t)count, .items = items};
}

/* No two keys may be equal. */
static inline fm_jinja_value fm_jinja_dict(const fm_jinja_member *members, size_t count)
{
    return (fm_jinja_value){.kind = FM_JINJA_DICT, .size = (uint32_t)count, .members = members};
}

static inline fm_span fm_jinja_span(fm_jinja_value string)
{
    return (fm_span){string.text, string.size};
}

/* The value under a key that is a string; NULL if there is none, or this is no dict. */
static inline const fm_jinja_value *fm_jinja_find(fm_jinja_value dict, fm_span key)
{
    for (size_t i = 0; dict.kind == FM_JINJA_DICT && i < dict.size; i++) {
        const fm_jinja_member *member = &dict.members[i];
        if (member->key.kind == FM_JINJA_STRING &&
            fm_span_equal_short(fm_jinja_span(member->key), key)) {
            return &member->value;
        }
    }
    return NULL;
}

/* How scanned JSON becomes a value. */
typedef struct {
    fm_arena *arena;
    fm_buffer *scratch;
    uint32_t origin;  /* of every string, keys too */
    bool drops_nulls; /* a member that is null is left out, at any depth */
} fm_jinja_import;

/* As Python's json.loads. The value points into the JSON's text. False if memory runs out. */
bool fm_jinja_from_json(const fm_jinja_import *import, const fm_json *node, fm_jinja_value *value);

/* The size of the white space character, by Python's rule, that starts the text; or 0. */
size_t fm_jinja_space_size(fm_span text);

#endif
