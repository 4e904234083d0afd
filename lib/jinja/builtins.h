/*
 * Filters, tests, functions and methods. Private to this folder. A new one is a function and a row
 * in its file's table.
 */
#ifndef FM_JINJA_BUILTINS_H
#define FM_JINJA_BUILTINS_H

#include "jinja/renderer.h"

/* Where a name can be used. */
enum {
    BUILTIN_FILTER = 1 << 0,
    BUILTIN_TEST = 1 << 1,
    BUILTIN_GLOBAL = 1 << 2,
    BUILTIN_OF_STRING = 1 << 3,
    BUILTIN_OF_LIST = 1 << 4,
    BUILTIN_OF_DICT = 1 << 5,
    BUILTIN_OF_LOOP = 1 << 6,
    BUILTIN_METHOD = BUILTIN_OF_STRING | BUILTIN_OF_LIST | BUILTIN_OF_DICT | BUILTIN_OF_LOOP,
};

typedef struct {
    fm_jinja_value self; /* what is filtered or tested, or whose method this is */
    const fm_jinja_value *arguments;
    size_t count;
    fm_jinja_value named; /* a dict */
    int variant;          /* from the row */
} fm_jinja_call;

typedef struct fm_jinja_builtin {
    const char *name;
    unsigned uses;
    int variant; /* for a function that serves several rows */

    /*
     * The function gets an argument for each of these names, FM_JINJA_MISSING if none was given.
     * With NULL, it gets the arguments as they come.
     */
    const char *parameters;

    /* NULL for a method that would change its object, which the sandbox hides. */
    fm_jinja_value (*function)(fm_jinja_renderer *renderer, const fm_jinja_call *call);
} fm_jinja_builtin;

/* Each ends with a row that has no name. */
extern const fm_jinja_builtin fm_jinja_string_builtins[];
extern const fm_jinja_builtin fm_jinja_sequence_builtins[];
extern const fm_jinja_builtin fm_jinja_test_builtins[];

/* The one with this name and any of these uses, or NULL. */
const fm_jinja_builtin *fm_jinja_find_builtin(fm_span name, unsigned uses);

fm_jinja_value fm_jinja_call_builtin(fm_jinja_renderer *renderer, const fm_jinja_builtin *builtin,
                                     fm_jinja_call call);

/* Whether an argument was left out or is none. */
static inline bool fm_jinja_is_absent(fm_jinja_value argument)
{
    return argument.kind == FM_JINJA_MISSING || argument.kind == FM_JINJA_NONE;
}

/* An argument that must be of that kind. */
fm_jinja_value fm_jinja_need_string(fm_jinja_renderer *renderer, fm_jinja_value argument);
int64_t fm_jinja_need_integer(fm_jinja_renderer *renderer, fm_jinja_value argument,
                              int64_t if_absent);

typedef enum {
    CASE_LOWER,
    CASE_UPPER,
    CASE_CAPITAL,
    CASE_TITLE,       /* the method: a word is letters */
    CASE_JINJA_TITLE, /* the filter: a word starts after a space, a hyphen or an opening bracket */
} fm_jinja_case;

fm_jinja_value fm_jinja_recase(fm_jinja_renderer *renderer, fm_jinja_value string,
                               fm_jinja_case wanted);

#endif
