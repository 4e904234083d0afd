/*
 * What the parts of the renderer share. Private to this folder.
 *
 * All that a rendering makes is in the renderer's arena or on its stack of text, so a fault needs
 * no cleaning up on the way out: fm_jinja_stop fills the error and jumps straight back to
 * fm_jinja_render. Any function here that takes the renderer may stop it.
 *
 * Work that grows with a value's size must be paid for with fm_jinja_spend, and a function that
 * calls itself must go through fm_jinja_descend. That is what bounds a stranger's template.
 */
#ifndef FM_JINJA_RENDERER_H
#define FM_JINJA_RENDERER_H

#include "jinja/syntax.h"
#include "text/utf8.h"

enum {
    FM_JINJA_DEEPEST = 500,
    FM_JINJA_STEP_BYTES = 16,
};

/* The runs of a composed string. All substrings that are cut from it share them. */
typedef struct fm_jinja_origins {
    const char *base;
    size_t count;
    fm_jinja_run runs[];
} fm_jinja_origins;

typedef struct fm_jinja_binding {
    size_t name;
    fm_jinja_value value;
    struct fm_jinja_binding *next;
} fm_jinja_binding;

/* The variables of a block, or the members of a namespace. The outermost scope is NULL. */
typedef struct fm_jinja_scope {
    fm_jinja_binding *bindings;
    struct fm_jinja_scope *outer;
} fm_jinja_scope;

/* A loop's condition is tried on an item only when that is needed, since the body may change it. */
typedef struct fm_jinja_loop {
    const fm_jinja_node *target;
    const fm_jinja_node *condition;
    fm_jinja_scope *trial; /* where it is tried */
    fm_jinja_value source;
    size_t tried;
    fm_jinja_value *kept; /* with a condition, the items that met it */
    size_t count;
    size_t index;
} fm_jinja_loop;

/* Where a text that is being composed starts on the stack. The result is the lowest text. */
typedef struct {
    size_t size;
    size_t run_count;
    size_t outer_floor;
} fm_jinja_mark;

struct fm_jinja_renderer {
    const fm_jinja_template *template;
    const fm_jinja_request *request;
    fm_jinja_value *globals; /* for each of the template's names */
    fm_jinja_scope *scope;
    uint32_t line;
    unsigned depth;
    int64_t steps_left;
    size_t bytes_left;

    char *first_room; /* serves most renderings alone, so that they call no allocator */
    size_t first_used;
    fm_arena arena;

    fm_buffer text;
    fm_jinja_run *runs;
    size_t run_count;
    size_t run_capacity;
    size_t run_floor; /* runs below this belong to outer texts */
    fm_buffer scratch;

    fm_error *error;
    jmp_buf escape;
};

/* renderer.c: limits, memory and composing text. */

_Noreturn void fm_jinja_stop(fm_jinja_renderer *renderer, const char *format, ...) FM_PRINTF(2, 3);

/* Stops with "cannot ACTION a list", or with the name that is undefined. */
_Noreturn void fm_jinja_cannot(fm_jinja_renderer *renderer, const char *action,
                               fm_jinja_value value);

const char *fm_jinja_kind_name(fm_jinja_value value);

static inline void fm_jinja_spend(fm_jinja_renderer *renderer, size_t steps)
{
    renderer->steps_left -= (int64_t)steps;
    if (renderer->steps_left < 0) {
        fm_jinja_stop(renderer, "the template takes more than the limit of %llu steps",
                      (unsigned long long)renderer->request->most_steps);
    }
}

/* The caller lowers `depth` again. */
static inline void fm_jinja_descend(fm_jinja_renderer *renderer)
{
    fm_jinja_spend(renderer, 1);
    if (++renderer->depth > FM_JINJA_DEEPEST) {
        fm_jinja_stop(renderer, "calls or values are nested more than %d deep", FM_JINJA_DEEPEST);
    }
}

void *fm_jinja_allocate(fm_jinja_renderer *renderer, size_t count, size_t size);

fm_jinja_mark fm_jinja_begin(fm_jinja_renderer *renderer);
void fm_jinja_add_bytes(fm_jinja_renderer *renderer, fm_span text);
void fm_jinja_add_string(fm_jinja_renderer *renderer, fm_jinja_value string);

/* Adds `text` with the origin of `replaced`, which is one character. */
void fm_jinja_add_instead(fm_jinja_renderer *renderer, fm_span text, fm_jinja_value replaced);

/* Takes all that was added since the mark off the stack, as a string. */
fm_jinja_value fm_jinja_finish(fm_jinja_renderer *renderer, fm_jinja_mark mark);

static inline void fm_jinja_add_text(fm_jinja_renderer *renderer, const char *text)
{
    fm_jinja_add_bytes(renderer, fm_span_of(text));
}

/* Bytes `start` to `end` of a string. */
static inline fm_jinja_value fm_jinja_substring(fm_jinja_value string, size_t start, size_t end)
{
    string.text += start;
    string.size = (uint32_t)(end - start);
    return string;
}

/* The character that starts at this byte. */
static inline fm_jinja_value fm_jinja_character(fm_jinja_value string, size_t start)
{
    size_t end = start + 1;
    while (end < string.size && fm_continues_character(string.text[end])) {
        end++;
    }
    return fm_jinja_substring(string, start, end);
}

static inline fm_jinja_value fm_jinja_undefined(fm_span name)
{
    return (fm_jinja_value){
        .kind = FM_JINJA_UNDEFINED, .size = (uint32_t)name.size, .text = name.data};
}

static inline fm_jinja_value fm_jinja_as(fm_jinja_kind kind, fm_jinja_value value)
{
    value.kind = (uint8_t)kind;
    return value;
}

static inline bool fm_jinja_has_items(fm_jinja_value value)
{
    return value.kind >= FM_JINJA_LIST && value.kind <= FM_JINJA_GENERATOR;
}

static inline bool fm_jinja_is_whole(fm_jinja_value value)
{
    return value.kind == FM_JINJA_BOOLEAN || value.kind == FM_JINJA_INTEGER;
}

static inline bool fm_jinja_is_number(fm_jinja_value value)
{
    return value.kind >= FM_JINJA_BOOLEAN && value.kind <= FM_JINJA_FLOAT;
}

static inline double fm_jinja_real(fm_jinja_value number)
{
    return number.kind == FM_JINJA_FLOAT ? number.real : (double)number.integer;
}

static inline bool fm_jinja_is_true(fm_jinja_value value)
{
    if (value.kind <= FM_JINJA_FLOAT) {
        return fm_jinja_is_number(value) && fm_jinja_real(value) != 0;
    }
    return value.size > 0 || value.kind == FM_JINJA_GENERATOR || value.kind > FM_JINJA_DICT;
}

/* statements.c */

void fm_jinja_run_template(fm_jinja_renderer *renderer);
fm_jinja_scope *fm_jinja_new_scope(fm_jinja_renderer *renderer, fm_jinja_scope *outer);
void fm_jinja_bind(fm_jinja_renderer *renderer, fm_jinja_scope *scope, size_t name,
                   fm_jinja_value value);

/* The text of statements that are run in `scope`. */
fm_jinja_value fm_jinja_capture(fm_jinja_renderer *renderer, const fm_jinja_node *statements,
                                fm_jinja_scope *scope);

/* The loop's item at this index, or NULL. */
const fm_jinja_value *fm_jinja_loop_item(fm_jinja_renderer *renderer, fm_jinja_loop *loop,
                                         size_t index);

/* evaluate.c */

fm_jinja_value fm_jinja_evaluate(fm_jinja_renderer *renderer, const fm_jinja_node *node);

/* Adds the value's text, with no copy in between. */
void fm_jinja_add_evaluated(fm_jinja_renderer *renderer, const fm_jinja_node *node);

/* operators.c */

fm_jinja_value fm_jinja_calculate(fm_jinja_renderer *renderer, fm_jinja_operation operation,
                                  fm_jinja_value a, fm_jinja_value b);
bool fm_jinja_compare(fm_jinja_renderer *renderer, fm_jinja_operation operation, fm_jinja_value a,
                      fm_jinja_value b);

/* The first place of `part` in `text` from byte `from`, or FM_NONE. */
size_t fm_jinja_search(fm_jinja_renderer *renderer, fm_jinja_value text, size_t from,
                       fm_jinja_value part);

/* access.c */

/* Where a dict has this key, or its size if it has none. */
size_t fm_jinja_key_place(fm_jinja_renderer *renderer, fm_jinja_value dict, fm_jinja_value key);

/* Of members with equal keys, the first keeps its place and takes the last value. */
fm_jinja_value fm_jinja_make_dict(fm_jinja_renderer *renderer, fm_jinja_member *members,
                                  size_t count);

/* object.name, for a NODE_ATTRIBUTE */
fm_jinja_value fm_jinja_attribute(fm_jinja_renderer *renderer, fm_jinja_value object,
                                  const fm_jinja_node *node);

/* object[key] */
fm_jinja_value fm_jinja_item(fm_jinja_renderer *renderer, fm_jinja_value object,
                             fm_jinja_value key);
fm_jinja_value fm_jinja_slice(fm_jinja_renderer *renderer, fm_jinja_value object,
                              const fm_jinja_value bounds[3]);

/* What a loop over the value would see, as a list. */
fm_jinja_value fm_jinja_iterate(fm_jinja_renderer *renderer, fm_jinja_value value);

/* print.c */

typedef struct {
    fm_jinja_value indent; /* a string, or else all goes on one line */
    fm_jinja_value comma;
    fm_jinja_value colon;
    bool only_ascii;
    bool sorts_keys;
} fm_jinja_json_style;

/* As Python's str and json.dumps. */
void fm_jinja_add_value(fm_jinja_renderer *renderer, fm_jinja_value value);
void fm_jinja_add_json(fm_jinja_renderer *renderer, fm_jinja_value value,
                       const fm_jinja_json_style *style, size_t level);
fm_jinja_value fm_jinja_to_string(fm_jinja_renderer *renderer, fm_jinja_value value);

/* With HTML's five characters escaped, unless it is markup already. */
fm_jinja_value fm_jinja_to_markup(fm_jinja_renderer *renderer, fm_jinja_value value);

/* pattern % arguments */
fm_jinja_value fm_jinja_percent(fm_jinja_renderer *renderer, fm_jinja_value pattern,
                                fm_jinja_value arguments);

/* sequences.c */

/* Sorts by key, and keeps the order of equals. */
void fm_jinja_sort(fm_jinja_renderer *renderer, fm_jinja_member *members, size_t count,
                   bool reverse);

#endif
