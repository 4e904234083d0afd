#include "deepmap/engine/walk.h"

#include "base/vector.h"
#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/naming.h"
#include "deepmap/engine/renamer.h"
#include "deepmap/engine/slices.h"
#include "deepmap/engine/typing.h"

/* The text starts and ends outside any string. */
static void add_compacted(fm_buffer *out, const char *at, const char *end)
{
    char *to = fm_buffer_reserve(out, (size_t)(end - at));
    if (to == NULL) {
        return;
    }
    while (at < end) {
        if (*at != '"') {
            *to = *at;
            to += !fm_is_space(*at++);
            continue;
        }
        const char *start = at++;
        while (*(at = fm_skip_plain(at, end, '"', '\\')) != '"') {
            at += *at == '\\' ? 2 : 1;
        }
        at++;
        memcpy(to, start, (size_t)(at - start));
        to += at - start;
    }
    out->size = (size_t)(to - out->data);
}

static inline fm_buffer *cut(fm_job *job, fm_span piece)
{
    if (job->root->spaced) {
        add_compacted(&job->out, job->engine.copied, piece.data);
    } else {
        fm_buffer_add_span(&job->out, fm_span_between(job->engine.copied, piece.data));
    }
    job->engine.copied = piece.data + piece.size;
    return &job->out;
}

fm_buffer *fm_cut(fm_job *job, fm_span piece)
{
    return cut(job, piece);
}

void fm_add_changed_string(fm_job *job, const fm_json *string, void (*change)(fm_buffer *, fm_span))
{
    const fm_span text = fm_json_string(string, &job->decoded);
    fm_buffer_clear(&job->scratch);
    change(&job->scratch, text);
    if (fm_span_equal(fm_buffer_span(&job->scratch), text)) {
        fm_json_add(&job->out, string);
    } else {
        fm_json_add_string(&job->out, fm_buffer_span(&job->scratch));
    }
}

/* One comma goes with it: the one before, or if nothing before it is left, the one after. */
void fm_drop(fm_job *job, const fm_json *node, fm_place place)
{
    const bool is_member = place.parent != NULL && place.parent->type == FM_JSON_OBJECT;
    fm_buffer *out = cut(
        job, fm_span_between(is_member ? place.key->text : node->text, node->text + node->size));
    if (out->size > 0 && out->data[out->size - 1] == ',') {
        out->size--;
    } else if (place.parent != NULL && fm_json_after(node) < fm_json_after(place.parent)) {
        job->engine.copied = fm_json_after(node)->text;
    }
}

static inline bool offer(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    return (!fm_json_is_container(node) &&
            (!fm_types_hold(job->types, node) ||
             (job->engine.finds_hidden && fm_passes_over(job, node)))) ||
           job->verb->visit(job, node, place, error);
}

static bool descend_renaming(fm_job *job, const fm_json *object, fm_error *error)
{
    fm_renamer *renamer = job->renamer;
    const size_t start = renamer->plan_count;
    if (!fm_renamer_plan(job, object, error)) {
        return false;
    }
    size_t planned = start;
    FM_JSON_EACH_KEY(key, object) {
        const fm_span name = renamer->plan[planned++];
        if (name.data != NULL) {
            fm_buffer_add_span(cut(job, fm_json_text(key)), name);
        }
        if (!offer(job, fm_json_value_of(key), (fm_place){object, key}, error)) {
            return false;
        }
    }
    renamer->plan_count = start;
    return true;
}

bool fm_descend(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (node->type == FM_JSON_OBJECT) {
        if (job->renamer != NULL) {
            return descend_renaming(job, node, error);
        }
        FM_JSON_EACH_KEY(key, node) {
            if (!offer(job, fm_json_value_of(key), (fm_place){node, key}, error)) {
                return false;
            }
        }
    } else if (job->types != 0 || node->extent > node->count + 1) {
        FM_JSON_EACH_ELEMENT(element, node) {
            if (!offer(job, element, (fm_place){node, place.key}, error)) {
                return false;
            }
        }
    }
    return true;
}

bool fm_visit_leaves(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (!fm_types_hold(job->types, node)) {
        return fm_descend(job, node, place, error);
    }
    job->found_leaf = true;
    fm_replace(job, node);
    return job->verb->make(job, node, error) &&
           (job->out.size <= job->limit || fm_job_allow(job, 0, 0, error));
}

/* Without --at, only a string that holds a number shows that the verb was meant for it. */
static void note_other_leaves(fm_job *job, const fm_json *node)
{
    const size_t keys = node->type == FM_JSON_OBJECT;
    for (const fm_json *next = node + 1; next < fm_json_after(node);
         next = fm_json_after(next + keys)) {
        note_other_leaves(job, next + keys);
    }
    fm_json room;
    job->engine.met_other_leaf |=
        job->selector_count > 0 ? fm_types_hold(FM_TYPES_LEAF, node)
                                : node->type == FM_JSON_STRING &&
                                      fm_job_as_number(job, node, &room)->type == FM_JSON_NUMBER;
}

bool fm_check_leaves(fm_job *job, fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    return job->found_leaf || !job->engine.met_other_leaf || options->optional ||
           options->type != NULL ||
           fm_fail(error, "%s changed nothing, as it met no %s; %s; --optional allows that",
                   options->verb, fm_types_describe(job->types, " or ").text,
                   (job->types & FM_TYPES_NUMBER) != 0
                       ? "strings that --at does not name, and cells without --numbers, are text"
                       : "convert the values with 'deepmap cast'");
}

static bool has_pick(const fm_job *job, const fm_json *node)
{
    return job->engine.next_pick < job->picks.count &&
           job->picks.items[job->engine.next_pick] < fm_json_after(node);
}

static bool seek(fm_job *job, const fm_json *node, fm_place place, fm_error *error);

static bool seek_inside(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    const bool is_object = node->type == FM_JSON_OBJECT;
    for (const fm_json *child = node + 1; has_pick(job, node); child = fm_json_after(child)) {
        const fm_place inner = {node, is_object ? child++ : place.key};
        if (has_pick(job, child) && !seek(job, child, inner, error)) {
            return false;
        }
    }
    return true;
}

/* job->engine.inner_text stands for the pick. */
static bool make_from_text(fm_job *job, const fm_json *node, fm_error *error)
{
    job->remade = node;
    const bool ok =
        fm_buffer_check(&job->engine.inner_text, error) &&
        fm_json_parse(&job->engine.inner, fm_buffer_span(&job->engine.inner_text), error) != NULL &&
        job->verb->make(job, job->engine.inner.nodes, error);
    job->remade = NULL;
    return ok;
}

static bool make_from_inside(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    const size_t start = cut(job, (fm_span){node->text, 0})->size;
    if (!seek_inside(job, node, place, error) ||
        !fm_buffer_check(cut(job, (fm_span){node->text + node->size, 0}), error)) {
        return false;
    }
    fm_buffer_clear(&job->engine.inner_text);
    fm_buffer_add_span(&job->engine.inner_text, fm_span_after(fm_buffer_span(&job->out), start));
    job->out.size = start;
    return make_from_text(job, node, error);
}

/* A column is binary or text as a whole. */
static bool picks_whole_columns(const fm_job *job)
{
    bool does = true;
    for (const fm_field *at = job->selectors; at < job->selectors + job->selector_count; at++) {
        for (size_t i = 0; i < at->path.count; i++) {
            does &= fm_step_names_key(&at->path.steps[i]) || at->path.steps[i].kind == FM_STEP_EACH;
        }
    }
    return does;
}

static bool make_from_binary(fm_job *job, const fm_json *node, fm_error *error)
{
    if (job->options->into == NULL && !picks_whole_columns(job)) {
        return fm_refuse(job, node, error,
                         "is binary, and cannot become text while the rest of its column does "
                         "not; make all of it text first, with 'deepmap cast string'");
    }
    fm_span text;
    if (!fm_job_text(job, node, &text, error)) {
        return fm_job_locate(job, node, error);
    }
    fm_buffer_clear(&job->engine.inner_text);
    fm_json_add_string(&job->engine.inner_text, text);
    fm_replace(job, node);
    job->found_leaf = true;
    return make_from_text(job, node, error);
}

static bool seek(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (job->picks.items[job->engine.next_pick] != node) {
        return seek_inside(job, node, place, error);
    }
    job->engine.next_pick++;
    if (fm_names_results(job) && !fm_name_result(job, node, place, error)) {
        return false;
    }
    const fm_slice *slice = job->engine.slices.count > 0 ? fm_picked_slice(job, node) : NULL;
    if (slice != NULL) {
        return fm_is_opened(job, slice) ? seek_inside(job, node, place, error)
                                        : fm_walk_slice(job, slice, error);
    }
    if (job->engine.finds_hidden && fm_passes_over(job, node)) {
        if (!fm_is_named_outright(job, place)) {
            return true;
        }
        if (job->effect == FM_READS_TEXT && fm_is_binary(job, node) &&
            (job->verb->visit == NULL || fm_types_hold(job->types, node))) {
            return make_from_binary(job, node, error);
        }
    }
    /* A program's answers come later, so there is nothing yet to make an outer pick from. */
    if (job->verb->visit == NULL && job->exec == NULL && has_pick(job, node)) {
        return make_from_inside(job, node, place, error);
    }
    while (has_pick(job, node)) {
        job->engine.next_pick++;
    }
    if (job->verb->visit != NULL) {
        return job->verb->visit(job, node, place, error);
    }
    fm_replace(job, node);
    return job->verb->make(job, node, error);
}

static bool start_walk(fm_job *job, fm_error *error)
{
    job->engine.copied = job->root->text;
    job->engine.next_pick = 0;
    bool has_slices = false;
    for (size_t i = 0; i < job->selector_count; i++) {
        has_slices |= job->selectors[i].is_sliced;
    }
    return !has_slices || fm_open_slices(job, error);
}

static bool end_walk(fm_job *job, fm_error *error)
{
    const fm_json *root = job->root;
    if (job->engine.copied == root->text && job->exec == NULL) {
        return fm_job_pass(job, error);
    }
    const bool dropped = cut(job, (fm_span){root->text + root->size, 0})->size == 0;
    return dropped || fm_job_emit(job, error);
}

bool fm_walk(fm_job *job, fm_error *error)
{
    if (!start_walk(job, error) ||
        (job->picks.count > 0 && !seek(job, job->root, (fm_place){0}, error))) {
        return false;
    }
    job->engine.next_slice = 0;
    for (size_t i = 0;
         !job->found_leaf && !job->engine.met_other_leaf && job->types != 0 && i < job->picks.count;
         i++) {
        const fm_slice *slice = fm_picked_slice(job, job->picks.items[i]);
        note_other_leaves(job, slice != NULL ? slice->nodes : job->picks.items[i]);
    }
    return end_walk(job, error);
}

bool fm_walk_whole(fm_job *job, fm_error *error)
{
    return start_walk(job, error) && job->verb->visit(job, job->root, (fm_place){0}, error) &&
           end_walk(job, error);
}
