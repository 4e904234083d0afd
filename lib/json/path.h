/*
 * Paths into a JSON value, in jq's notation: . .a.b .a[0] .a[-1] .a[] .["odd key"] ."odd key" and
 * .a[1:3]; also ..name for a key at any depth, and .a[key=value] for the elements that have such a
 * member. Text that does not start with a dot is one top-level key, as it
 * stands. Keys compare decoded. A step that does not apply matches nothing and is no error.
 */
#ifndef FM_JSON_PATH_H
#define FM_JSON_PATH_H

#include "base/arena.h"
#include "json/index.h"

typedef enum {
    FM_STEP_KEY,
    FM_STEP_INDEX,
    FM_STEP_EACH,    /* every element or member */
    FM_STEP_DESCEND, /* this key at any depth */
    FM_STEP_WHERE,   /* those of FM_STEP_EACH that have this key with this value */
    FM_STEP_SLICE,   /* the path's end, or before a step that goes to elements */
} fm_step_kind;

typedef struct {
    fm_step_kind kind;
    fm_span key;
    int64_t index; /* from the end if negative */
    int64_t end;   /* of a slice, likewise */
    fm_span value;
    bool is_quoted; /* so the value can only be a string */
} fm_step;

static inline bool fm_step_names_key(const fm_step *step)
{
    return step->kind == FM_STEP_KEY || step->kind == FM_STEP_DESCEND;
}

/* Whether it may go to several elements or members. */
static inline bool fm_step_fans_out(const fm_step *step)
{
    return step->kind == FM_STEP_EACH || step->kind == FM_STEP_WHERE;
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

/* The path without the slices that it ends in. It borrows the steps. */
static inline fm_path fm_path_unsliced(const fm_path *path)
{
    fm_path whole = {path->text, path->steps, .count = path->count};
    while (whole.count > 0 && whole.steps[whole.count - 1].kind == FM_STEP_SLICE) {
        whole.count--;
    }
    return whole;
}

/*
 * Adds the nodes that match to the list, each once and in the order of the text. Slices at the end
 * of the path are left to fm_slice_matches. Many paths into one value should share an index.
 */
bool fm_path_select_with(fm_json_index *index, const fm_path *path, const fm_json *root,
                         fm_json_list *matches, fm_error *error);

static inline bool fm_path_select(const fm_path *path, const fm_json *root, fm_json_list *matches,
                                  fm_error *error)
{
    return fm_path_select_with(NULL, path, root, matches, error);
}

/* Sorts the nodes of one value from position `start` on into text order, and drops repeats.
 * A slice comes right after the value that it is of. */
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
