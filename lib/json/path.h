/*
 * Paths into a JSON value, in jq's notation: . .a.b .a[0] .a[-1] .a[] .["odd key"] ."odd key" and
 * ..name for a key at any depth. Text that does not start with a dot is one top-level key, as it
 * stands. Keys compare decoded. A step that does not apply matches nothing and is no error.
 */
#ifndef FM_JSON_PATH_H
#define FM_JSON_PATH_H

#include "base/arena.h"
#include "json/node.h"

typedef enum {
    FM_STEP_KEY,
    FM_STEP_INDEX,
    FM_STEP_EACH,    /* every element or member */
    FM_STEP_DESCEND, /* this key at any depth */
} fm_step_kind;

typedef struct {
    fm_step_kind kind;
    fm_span key;
    int64_t index; /* from the end if negative */
} fm_step;

static inline bool fm_step_names_key(const fm_step *step)
{
    return step->kind == FM_STEP_KEY || step->kind == FM_STEP_DESCEND;
}

typedef struct {
    const char *text; /* borrowed */
    fm_step *steps;
    size_t count;
    size_t capacity;
    fm_arena keys;
} fm_path;

/* Bad notation is a usage error. Free the path after a failure too. */
bool fm_path_parse(fm_path *path, const char *text, fm_error *error);
void fm_path_free(fm_path *path);

/* Adds the nodes that match to the list, each once and in the order of the text. */
bool fm_path_select(const fm_path *path, const fm_json *root, fm_json_list *matches,
                    fm_error *error);

/* Sorts the nodes of one value from position `start` on into text order, and drops repeats. */
void fm_json_list_settle(fm_json_list *list, size_t start);

/* Whether a list in the order of the text has this node. */
bool fm_json_list_has(const fm_json_list *list, const fm_json *node);

/* Appends the step to a key's value. `first` says that the path is empty so far. */
void fm_path_add_key(const fm_json *key, bool first, fm_buffer *out);

/* Appends the path from `root` to a node inside it; for a key, the path of its value. */
void fm_path_describe(const fm_json *root, const fm_json *node, fm_buffer *out);

/* The way to the node last described. Zero `count` for each new value, and free `turns`. */
typedef struct {
    struct fm_path_turn *turns;
    size_t count;
    size_t capacity;
} fm_path_trail;

/* The same, going on from the last node, so that many in the order of the text take linear time. */
void fm_path_describe_next(fm_path_trail *trail, const fm_json *root, const fm_json *node,
                           fm_buffer *out);

/* The path, shortened for a message as by fm_show. */
fm_shown fm_path_show(const fm_json *root, const fm_json *node);

/*
 * Adds to an error why a path matches nothing: how far it got, what is there, and the nearest
 * spelling.
 */
void fm_path_explain_miss(const fm_path *path, const fm_json *root, fm_error *error);

#endif
