/* items: a record for each element of a list. */
#include "deepmap/engine/walk.h"
#include "json/slice.h"

#include <stdlib.h>

static bool keeps_rest(const fm_job *job)
{
    return *(const bool *)job->settings;
}

/* Lists that stand side by side give their elements together. `next` gets the first of each. */
static bool line_up(fm_job *job, fm_json_list *next, fm_error *error)
{
    const fm_json *const *lists = job->picks.items;
    for (size_t i = 0; i < job->selector_count; i++) {
        if (job->selectors[i].found > 1) {
            return fm_fail(error,
                           "--at '%s' matches %zu lists, and --keep needs one; take one level at a "
                           "time, with items --keep for each",
                           FM_SHOW_TEXT(job->selectors[i].text), job->selectors[i].found);
        }
    }
    next->count = 0;
    for (size_t i = 0; i < job->picks.count; i++) {
        if (i > 0 && (lists[i]->count != lists[0]->count ||
                      fm_json_original(lists[i]) < fm_json_after(fm_json_original(lists[i - 1])))) {
            return fm_refuse(job, lists[i], error,
                             "must lie beside %s and have its length, %u, to go in step with it; "
                             "or run items --keep once for each",
                             fm_job_path(job, lists[i - 1]).text, lists[0]->count);
        }
        if (!fm_json_list_add(next, lists[i] + 1, error)) {
            return false;
        }
    }
    return true;
}

static bool put_with_rest(fm_job *job, fm_error *error)
{
    static const fm_notice left_out = {FM_NOTE, "record is", "records are"};
    fm_json_list *next = job->state;
    const fm_json *root = job->root;
    const uint32_t count = job->picks.count > 0 ? job->picks.items[0]->count : 0;
    bool ok = line_up(job, next, error);
    if (ok && count == 0) {
        fm_report_case(job->reporter, &left_out, NULL, fm_job_line(job), 1,
                       " left out, as the list is empty or missing");
    }
    for (uint32_t done = 0; ok && done < count; done++) {
        fm_rewind(job);
        for (size_t i = 0; i < next->count; i++) {
            fm_json_add(fm_replace(job, fm_json_original(job->picks.items[i])), next->items[i]);
            next->items[i] = fm_json_after(next->items[i]);
        }
        fm_cut(job, (fm_span){root->text + root->size, 0});
        ok = fm_job_emit(job, error);
    }
    return ok;
}

static bool put_items(fm_job *job, fm_error *error)
{
    if (fm_json_stream_in_array(&job->decoder->portion->stream)) {
        return fm_job_pass(job, error);
    }
    for (size_t i = 0; i < job->picks.count; i++) {
        const fm_json *list = job->picks.items[i];
        if (list->type != FM_JSON_ARRAY && list->type != FM_JSON_NULL) {
            return fm_refuse(job, list, error, "is not an array; %s",
                             list->type == FM_JSON_STRING && list != job->root
                                 ? "deepmap parse or split makes one of a string"
                                 : "name one with --at, or use cat");
        }
        if (keeps_rest(job)) {
            continue;
        }
        FM_JSON_EACH_ELEMENT(element, list) {
            if (!fm_job_put_node(job, element, error)) {
                return false;
            }
        }
    }
    return !keeps_rest(job) || put_with_rest(job, error);
}

static bool start(fm_job *job, fm_error *error)
{
    (void)error;
    job->needs_rest = keeps_rest(job);
    return true;
}

static void stop(void *state)
{
    free(((fm_json_list *)state)->items);
}

static const fm_option options[] = {
    {"keep", 0, NULL, fm_option_flag, 0, "put each in place of its list, in a copy of the record",
     NULL},
    {0},
};

static const fm_option_rule rules[] = {{"keep", .needs = "at"}, {0}};

const fm_deepmap_verb fm_verb_items = {
    .state_size = sizeof(fm_json_list),
    .start = start,
    .record = put_items,
    .stop = stop,
    .opens_arrays = true,
    .effect = FM_MOVES_VALUES,
    .settings_size = sizeof(bool),
    .options = options,
    .rules = rules,
};
