/* truncate: the start of a list or a string. */
#include "chat/labels.h"
#include "deepmap/engine/walk.h"
#include "text/utf8.h"

#include <inttypes.h>

typedef struct {
    uint64_t wholes; /* lists or strings that were too long */
    uint64_t parts;  /* elements or characters that they lost */
} losses;

typedef struct {
    uint64_t most;
    losses lists;
    losses strings;
} state;

static bool start(fm_job *job, fm_error *error)
{
    const fm_span text = fm_span_of(job->options->argument);
    return fm_parse_unsigned(text, &((state *)job->state)->most) ||
           fm_fail_usage(error, "truncate needs a whole number of 0 or more, not '%s'",
                         FM_SHOW(text));
}

static void add_losses(losses *total, losses more)
{
    total->wholes += more.wholes;
    total->parts += more.parts;
}

static void truncate_list(fm_job *job, const fm_json *list)
{
    state *self = job->state;
    if (list->count <= self->most) {
        fm_json_add(&job->out, list);
        return;
    }
    const fm_json *element = list + 1;
    fm_buffer_add_byte(&job->out, '[');
    for (uint64_t i = 0; i < self->most; i++, element = fm_json_after(element)) {
        fm_buffer_add(&job->out, ",", i > 0);
        fm_json_add(&job->out, element);
    }
    fm_buffer_add_byte(&job->out, ']');
    add_losses(&self->lists, (losses){1, list->count - self->most});
}

static void truncate_string(fm_job *job, const fm_json *string)
{
    state *self = job->state;
    const fm_span text =
        string->size <= self->most ? fm_span_of("") : fm_json_string(string, &job->decoded);
    uint64_t count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += !fm_continues_character(text.data[i]);
        kept += count <= self->most;
    }
    if (count <= self->most) {
        fm_json_add(&job->out, string);
        return;
    }
    fm_json_add_string(&job->out, (fm_span){text.data, kept});
    add_losses(&self->strings, (losses){1, count - self->most});
}

static bool make(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type == FM_JSON_ARRAY) {
        truncate_list(job, node);
    } else if (node->type == FM_JSON_STRING) {
        truncate_string(job, node);
    } else {
        return fm_keep_null(job, node, "is not a list or a string; name one with --at", error);
    }
    return true;
}

/* Whether this member of the object holds the labels, or a mask, of a picked list of ids. */
static bool labels_a_pick(const fm_job *job, const fm_json *object, const fm_json *key)
{
    const fm_json *list = fm_json_value_of(key);
    if (!fm_may_label_ids(list) || fm_list_kind_of(fm_json_raw_string(key)) == FM_LIST_OTHER ||
        fm_json_list_has(&job->picks, list)) {
        return false;
    }
    FM_JSON_EACH_KEY(other, object) {
        const fm_json *ids = fm_json_value_of(other);
        if (fm_may_label_ids(ids) && ids->count == list->count &&
            fm_list_kind_of(fm_json_raw_string(other)) == FM_LIST_OTHER &&
            fm_json_list_has(&job->picks, ids) && fm_goes_with_ids(object, key, ids)) {
            return true;
        }
    }
    return false;
}

/* Whether the first element that is trained on will be cut off. */
static bool loses_all(const fm_json *key, uint64_t most)
{
    const fm_json *list = fm_json_value_of(key);
    const char *untrained = fm_untrained_pad(fm_json_raw_string(key));
    uint64_t place = 0;
    FM_JSON_EACH_ELEMENT(element, list) {
        if (!fm_span_is(fm_json_text(element), untrained)) {
            return place >= most;
        }
        place++;
    }
    return false;
}

static bool pick_labels(fm_job *job, fm_error *error)
{
    static const fm_notice untrained = {FM_NOTE, "record has", "records have"};
    bool is_untrained = false;
    job->companions.count = 0;
    for (const fm_json *node = job->root; node < fm_json_after(job->root); node++) {
        if (node->type != FM_JSON_OBJECT) {
            continue;
        }
        FM_JSON_EACH_KEY(key, node) {
            if (!labels_a_pick(job, node, key)) {
                continue;
            }
            is_untrained |= loses_all(key, ((const state *)job->state)->most);
            if (!fm_json_list_add(&job->companions, fm_json_value_of(key), error)) {
                return false;
            }
        }
    }
    if (is_untrained) {
        fm_report_case(
            job->reporter, &untrained, NULL, fm_job_line(job), 1,
            " no label left, starting here; 'deepmap chat --max-length' drops such chats");
    }
    for (size_t i = 0; i < job->companions.count; i++) {
        if (!fm_json_list_add(&job->picks, job->companions.items[i], error)) {
            return false;
        }
    }
    fm_json_list_settle(&job->companions, 0);
    fm_json_list_settle(&job->picks, 0);
    return true;
}

/* Under --into the ids stay whole, so their labels do too. */
static bool truncate_record(fm_job *job, fm_error *error)
{
    return (job->options->into != NULL || pick_labels(job, error)) && fm_walk(job, error);
}

static bool merge(fm_job *lead, fm_job *other, fm_error *error)
{
    (void)error;
    state *total = lead->state;
    const state *more = other->state;
    add_losses(&total->lists, more->lists);
    add_losses(&total->strings, more->strings);
    return true;
}

static void report(fm_job *job, losses lost, const char *part, const char *whole)
{
    if (lost.wholes > 0) {
        fm_report(job->reporter, FM_NOTE, NULL, 0, "cut %" PRIu64 " %s%s from %" PRIu64 " %s%s",
                  lost.parts, part, fm_plural(lost.parts), lost.wholes, whole,
                  fm_plural(lost.wholes));
    }
}

static bool finish(fm_job *job, fm_error *error)
{
    (void)error;
    const state *self = job->state;
    report(job, self->lists, "element", "list");
    report(job, self->strings, "character", "string");
    return true;
}

const fm_deepmap_verb fm_verb_truncate = {
    .state_size = sizeof(state),
    .start = start,
    .record = truncate_record,
    .make = make,
    .finish = finish,
    .merge = merge,
    .keeps_order = true,
    .effect = FM_READS_TEXT,
};
