#include "deepmap/engine/slices.h"

#include "deepmap/engine/naming.h"
#include "deepmap/engine/walk.h"

bool fm_is_opened(const fm_job *job, const fm_slice *slice)
{
    return slice->whole->type != FM_JSON_STRING && job->verb->visit != NULL &&
           !fm_names_results(job);
}

/* The picks are in order, so those in or of the same value are its neighbours. */
static bool check_alone(fm_job *job, const fm_json_list *picks, size_t place, fm_error *error)
{
    const fm_json *whole = fm_json_original(picks->items[place]);
    if ((place > 0 && picks->items[place - 1] == whole) ||
        (place + 1 < picks->count &&
         fm_json_original(picks->items[place + 1]) < fm_json_after(whole))) {
        return fm_refuse(job, whole, error,
                         "has a slice picked, and something else too; run the verb once for each");
    }
    return true;
}

bool fm_open_slices(fm_job *job, fm_error *error)
{
    fm_json_list *picks = &job->picks;
    const size_t count = picks->count;
    job->engine.slices.count = job->engine.next_slice = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const fm_json *pick = picks->items[i];
        const fm_slice *slice = fm_slice_of(pick);
        ok = fm_json_list_add(picks, fm_json_original(pick), error);
        if (!ok || slice == NULL) {
            continue;
        }
        const fm_json_list given = {picks->items, .count = count};
        if (!fm_is_opened(job, slice)) {
            ok = check_alone(job, &given, i, error) &&
                 fm_json_list_add(&job->engine.slices, pick, error);
        } else if (!fm_json_list_has(&given, slice->whole)) {
            ok = fm_json_list_add(&job->engine.slices, pick, error);
            const fm_json *element = slice->first;
            for (uint32_t k = 0; ok && k < pick->count; k++, element = fm_json_after(element)) {
                ok = fm_json_list_add(picks, element, error);
            }
        }
    }
    picks->count -= count;
    memmove(picks->items, picks->items + count, picks->count * sizeof(const fm_json *));
    fm_json_list_settle(picks, 0);
    return ok;
}

const fm_slice *fm_picked_slice(fm_job *job, const fm_json *node)
{
    for (; job->engine.next_slice < job->engine.slices.count; job->engine.next_slice++) {
        const fm_slice *slice = fm_slice_of(job->engine.slices.items[job->engine.next_slice]);
        if (slice->whole >= node) {
            return slice->whole == node ? slice : NULL;
        }
    }
    return NULL;
}

static bool add_result(fm_job *job, const fm_json *node, fm_error *error)
{
    if (job->verb->visit == NULL) {
        return job->verb->make(job, node, error);
    }
    const char *copied = job->engine.copied;
    job->engine.copied = node->text;
    const bool ok = job->verb->visit(job, node, (fm_place){0}, error);
    fm_cut(job, (fm_span){node->text + node->size, 0});
    job->engine.copied = copied;
    return ok;
}

static void add_elements(fm_buffer *out, size_t start, const fm_json *first, const fm_json *end)
{
    for (const fm_json *element = first; element < end; element = fm_json_after(element)) {
        fm_buffer_add(out, ",", out->size > start);
        fm_json_add(out, element);
    }
}

/* Writes the whole from `start` on, with `middle` in place of the slice. */
static void splice(fm_buffer *out, size_t start, const fm_slice *slice, fm_span middle)
{
    const fm_json *whole = slice->whole;
    const char *closer = whole->text + whole->size - 1;
    out->size = start;
    if (whole->type == FM_JSON_STRING) {
        fm_buffer_add_span(out, fm_span_between(whole->text + 1, slice->text.data));
        fm_buffer_add_span(out, middle);
        fm_buffer_add_span(out, fm_span_between(slice->text.data + slice->text.size, closer));
    } else {
        const fm_json *first = whole + 1;
        for (uint32_t i = 0; i < slice->from; i++) {
            first = fm_json_after(first);
        }
        add_elements(out, start, whole + 1, first);
        fm_buffer_add(out, ",", out->size > start && middle.size > 0);
        fm_buffer_add_span(out, middle);
        add_elements(out, start, first + slice->nodes->extent - 1, fm_json_after(whole));
    }
    fm_buffer_add_byte(out, *closer);
}

bool fm_walk_slice(fm_job *job, const fm_slice *slice, fm_error *error)
{
    const fm_json *whole = slice->whole;
    if (fm_names_results(job)) {
        fm_replace(job, whole);
        return add_result(job, slice->nodes, error);
    }
    if (whole->type == FM_JSON_NULL) {
        return true;
    }
    if (job->exec != NULL) {
        return fm_refuse(job, slice->nodes, error,
                         "is a slice of a string; say where its result goes, with --as or --into");
    }
    fm_buffer *out = fm_replace(job, whole);
    fm_buffer_add_byte(out, whole->text[0]);
    const size_t start = out->size;
    if (!add_result(job, slice->nodes, error) || !fm_buffer_check(out, error)) {
        return false;
    }
    const fm_span result = fm_span_after(fm_buffer_span(out), start);
    if (result.size > 0 && result.data[0] != whole->text[0]) {
        return fm_fail(error,
                       "at %s: a slice can be replaced only by another %s, not by %s; to put the "
                       "result elsewhere, use --as or --into if the verb has them, or run 'deepmap "
                       "pick' or 'deepmap build' first",
                       fm_job_path(job, slice->nodes).text, fm_json_type_name(whole->type),
                       FM_SHOW(result));
    }
    fm_buffer_clear(&job->scratch);
    fm_buffer_add(&job->scratch, result.data + 1, FM_MAX(result.size, (size_t)2) - 2);
    splice(out, start, slice, fm_buffer_span(&job->scratch));
    return true;
}
