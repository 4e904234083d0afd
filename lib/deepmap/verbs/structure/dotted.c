/*
 * flatten and unflatten. In a dotted key, a backslash makes a dot or backslash part of the name,
 * and tells the key "0" from the first place of an array. Both verbs work on keys as they are
 * written, so that JSON's own escapes stay as they are.
 */
#include "deepmap/engine/job.h"
#include "deepmap/engine/numbering.h"

#include <stdlib.h>

/* The next character of a string as written, or the next byte of one. */
typedef struct {
    fm_span text;
    char meaning; /* a dot, a backslash or a zero, however it is spelt; else NUL */
} unit;

static unit take_unit(fm_span *raw)
{
    unit next = {{raw->data, 1}, raw->data[0]};
    if (next.meaning == '\\') {
        next.text.size = raw->data[1] == 'u' ? 6 : 2;
        const fm_span code = fm_span_after(next.text, 1);
        const bool is_backslash =
            fm_span_is(code, "\\") || fm_span_is(code, "u005c") || fm_span_is(code, "u005C");
        next.meaning = (char)(is_backslash                                             ? '\\'
                              : fm_span_is(code, "u002e") || fm_span_is(code, "u002E") ? '.'
                              : fm_span_is(code, "u0030")                              ? '0'
                                                                                       : '\0');
    } else if (next.meaning != '.' && next.meaning != '0') {
        next.meaning = '\0';
    }
    *raw = fm_span_after(*raw, next.text.size);
    return next;
}

static void add_escaped_key(fm_buffer *name, fm_span key)
{
    const char *done = key.data;
    for (fm_span rest = key; rest.size > 0;) {
        const unit next = take_unit(&rest);
        if (next.meaning != '\0' && (next.meaning != '0' || next.text.size == key.size)) {
            fm_buffer_add_span(name, fm_span_between(done, next.text.data));
            fm_buffer_add_text(name, "\\\\");
            done = next.text.data;
        }
    }
    fm_buffer_add_span(name, fm_span_between(done, key.data + key.size));
}

static bool add_member(void *context, fm_span name, const fm_json *leaf, fm_error *error)
{
    fm_job *job = context;
    fm_buffer_add_byte(&job->out, '"');
    fm_buffer_add_span(&job->out, name);
    fm_buffer_add_text(&job->out, "\":");
    fm_json_add(&job->out, leaf);
    fm_buffer_add_byte(&job->out, ',');
    return fm_job_allow(job, 0, 0, error);
}

static bool flatten(fm_job *job, const fm_json *node, fm_error *error)
{
    fm_flattener *flattener = job->state;
    if (node->count == 0) {
        fm_json_add(&job->out, node);
        return true;
    }
    flattener->visit = add_member;
    flattener->context = job;
    flattener->add_key = add_escaped_key;
    flattener->keeps_escapes = true;
    fm_buffer_add_byte(&job->out, '{');
    if (!fm_flatten(flattener, node, error)) {
        return false;
    }
    job->out.data[job->out.size - 1] = '}';
    return true;
}

static void stop_flatten(void *state)
{
    fm_flattener_free(state);
}

const fm_deepmap_verb fm_verb_flatten = {sizeof(fm_flattener), .make = flatten,
                                         .stop = stop_flatten, .makes_rows = true,
                                         .effect = FM_MOVES_VALUES};

/* A place in the value being rebuilt. The root is number 0, which in a link means none. */
typedef struct {
    const fm_json *key;   /* the first dotted key that came through here */
    const fm_json *value; /* NULL if it has children */
    size_t name_start;
    size_t name_size;
    uint64_t index; /* if its name is one; else UINT64_MAX */
    size_t first;
    size_t last;
    size_t next;
    size_t count;
    size_t zero; /* its child 0, which makes it an array */
} branch;

typedef struct {
    const fm_json *object;
    branch *branches;
    size_t capacity;
    fm_numbering places; /* a branch's parent and name give its number less one */
    fm_buffer names;     /* in JSON's quotes */
    size_t *order;
    size_t order_capacity;
} rebuilder;

/* Appends the next name in quotes. Returns whether a dot follows it. */
static bool take_name(fm_span *raw, fm_buffer *names, bool *was_escaped)
{
    bool more = false;
    fm_buffer_add_byte(names, '"');
    while (raw->size > 0 && !more) {
        unit next = take_unit(raw);
        more = next.meaning == '.';
        if (next.meaning == '\\' && raw->size > 0) {
            fm_span after = *raw;
            const unit escaped = take_unit(&after);
            if (escaped.meaning != '\0') {
                *was_escaped = true;
                *raw = after;
                next = escaped;
            }
        }
        fm_buffer_add(names, next.text.data, more ? 0 : next.text.size);
    }
    fm_buffer_add_byte(names, '"');
    return more;
}

static bool refuse_conflict(fm_job *job, const fm_json *one, const fm_json *other, const char *why,
                            fm_error *error)
{
    return fm_fail(error, "at %s: the keys %s and %s conflict: %s; rename or drop one",
                   fm_job_path(job, ((rebuilder *)job->state)->object).text,
                   fm_show_value(FM_MIN(one, other)).text, fm_show_value(FM_MAX(one, other)).text,
                   why);
}

/* Moves from the branch `at` to its child of the name that starts at `start` in the names. */
static bool enter(fm_job *job, size_t *at, const fm_json *key, size_t start, bool was_escaped,
                  fm_error *error)
{
    rebuilder *self = job->state;
    const fm_json name = {.text = self->names.data + start,
                          .size = (uint32_t)(self->names.size - start)};
    const size_t known = self->places.count;
    size_t number = 0;
    fm_buffer_clear(&job->scratch);
    fm_buffer_add(&job->scratch, at, sizeof *at);
    fm_json_decode(&name, &job->scratch);
    if (!fm_buffer_check(&job->scratch, error) ||
        !fm_numbering_add(&self->places, fm_buffer_span(&job->scratch), &number, error) ||
        !FM_MAKE_ROOM(self->branches, self->capacity, known + 2, error)) {
        return false;
    }
    branch *parent = &self->branches[*at];
    *at = number + 1;
    if (number < known) {
        self->names.size = start;
        return true;
    }
    const fm_span digits = fm_span_after(fm_buffer_span(&job->scratch), sizeof *at);
    uint64_t index = 0;
    if (was_escaped || !fm_parse_unsigned(digits, &index) ||
        (digits.size > 1 && digits.data[0] == '0')) {
        index = UINT64_MAX;
    }
    self->branches[*at] = (branch){key, NULL, start, name.size, .index = index};
    *(parent->count++ == 0 ? &parent->first : &self->branches[parent->last].next) = *at;
    parent->last = *at;
    parent->zero = index == 0 ? *at : parent->zero;
    return true;
}

static bool place_member(fm_job *job, const fm_json *key, fm_error *error)
{
    rebuilder *self = job->state;
    fm_span raw = fm_json_raw_string(key);
    size_t at = 0;
    bool more = true;
    for (size_t depth = 0; more; depth++) {
        const size_t start = self->names.size;
        bool was_escaped = false;
        if (depth == FM_JSON_MAX_DEPTH) {
            return fm_refuse(job, key, error, "would be nested deeper than the limit of %d levels",
                             FM_JSON_MAX_DEPTH);
        }
        more = take_name(&raw, &self->names, &was_escaped);
        if (!fm_buffer_check(&self->names, error) ||
            !enter(job, &at, key, start, was_escaped, error)) {
            return false;
        }
        const branch *reached = &self->branches[at];
        if (reached->value != NULL || (!more && reached->count > 0)) {
            return refuse_conflict(job, reached->key, key, "both need the same place", error);
        }
    }
    self->branches[at].value = fm_json_value_of(key);
    return true;
}

/* Links an array's children in the order of their indexes. */
static bool sort_elements(fm_job *job, branch *array, fm_error *error)
{
    rebuilder *self = job->state;
    if (!FM_RESERVE(self->order, self->order_capacity, array->count + 1)) {
        return fm_fail_memory(error);
    }
    for (size_t child = array->first; child != 0; child = self->branches[child].next) {
        const branch *element = &self->branches[child];
        if (element->index >= array->count) {
            return refuse_conflict(job, self->branches[array->zero].key, element->key,
                                   element->index == UINT64_MAX
                                       ? "0 starts an array, which has no named places"
                                       : "0 starts an array, and that would have a gap",
                                   error);
        }
        self->order[element->index] = child;
    }
    array->first = 0;
    for (size_t i = array->count; i-- > 0;) {
        self->branches[self->order[i]].next = array->first;
        array->first = self->order[i];
    }
    return true;
}

static bool add_branch(fm_job *job, branch *parent, fm_error *error)
{
    rebuilder *self = job->state;
    const bool is_array = parent->zero != 0;
    if (parent->value != NULL) {
        fm_json_add(&job->out, parent->value);
        return true;
    }
    if (is_array && !sort_elements(job, parent, error)) {
        return false;
    }
    fm_buffer_add_byte(&job->out, is_array ? '[' : '{');
    for (size_t at = parent->first; at != 0; at = self->branches[at].next) {
        branch *child = &self->branches[at];
        fm_buffer_add(&job->out, ",", at != parent->first);
        if (!is_array) {
            fm_buffer_add(&job->out, self->names.data + child->name_start, child->name_size);
            fm_buffer_add_byte(&job->out, ':');
        }
        if (!add_branch(job, child, error)) {
            return false;
        }
    }
    fm_buffer_add_byte(&job->out, is_array ? ']' : '}');
    return true;
}

static bool unflatten(fm_job *job, const fm_json *node, fm_error *error)
{
    rebuilder *self = job->state;
    if (node->type != FM_JSON_OBJECT) {
        fm_json_add(&job->out, node);
        return true;
    }
    if (!FM_RESERVE(self->branches, self->capacity, 1)) {
        return fm_fail_memory(error);
    }
    self->object = node;
    self->branches[0] = (branch){0};
    fm_buffer_clear(&self->names);
    fm_numbering_restart(&self->places);
    FM_JSON_EACH_KEY(key, node) {
        if (!place_member(job, key, error)) {
            return false;
        }
    }
    return add_branch(job, self->branches, error);
}

static void stop_unflatten(void *state)
{
    rebuilder *self = state;
    free(self->branches);
    free(self->order);
    fm_numbering_free(&self->places);
    fm_buffer_free(&self->names);
}

const fm_deepmap_verb fm_verb_unflatten = {sizeof(rebuilder), .make = unflatten,
                                           .stop = stop_unflatten, .makes_rows = true,
                                           .effect = FM_MOVES_VALUES};
