/* Between strings and other values: parse and stringify, split and join, and length. */
#include "deepmap/engine/typing.h"
#include "text/utf8.h"
#include "json/slice.h"

typedef struct {
    fm_scanner scanner;
    fm_buffer text;
} converter;

static void stop(void *state)
{
    converter *self = state;
    fm_scanner_free(&self->scanner);
    fm_buffer_free(&self->text);
}

static bool keep(fm_job *job, const fm_json *node)
{
    fm_json_add(&job->out, node);
    return true;
}

/* What is no string has been parsed already, as happens where files were merged. An empty
 * string, such as an empty cell, is a missing value. */
static bool parse(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_STRING) {
        return node == job->root && node->type == FM_JSON_OBJECT
                   ? fm_refuse(job, node, error, "is not a string; name one with --at")
                   : keep(job, node);
    }
    const fm_span text = fm_json_string(node, &job->decoded);
    if (fm_span_trim(text).size == 0) {
        fm_buffer_add_text(&job->out, "null");
        return true;
    }
    const fm_json *value = fm_json_parse(&((converter *)job->state)->scanner, text, error);
    if (value == NULL && !fm_error_is_memory(error)) {
        const fm_error cause = *error;
        return fm_refuse(job, node, error, "holds %s", cause.text);
    }
    return value != NULL && keep(job, value);
}

static bool stringify(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type == FM_JSON_NULL) {
        return keep(job, node);
    }
    fm_buffer_clear(&job->scratch);
    fm_json_add(&job->scratch, node);
    fm_json_add_string(&job->out, fm_buffer_span(&job->scratch));
    return fm_job_allow(job, 0, 0, error);
}

static bool check_separator(fm_job *job, fm_error *error)
{
    return fm_check_argument(job->options->verb, job->options->argument, error);
}

/* Under --numbers, a cell with one piece may have become a number. */
static bool split(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_STRING && node->type != FM_JSON_NUMBER) {
        return fm_keep_null(job, node, "is not a string; name one with --at", error);
    }
    const fm_span separator = fm_span_of(job->options->argument);
    fm_span rest =
        node->type == FM_JSON_STRING ? fm_json_string(node, &job->decoded) : fm_json_text(node);
    fm_buffer_add_byte(&job->out, '[');
    for (bool goes_on = rest.size > 0; goes_on && job->out.size <= job->limit;) {
        const char *end = rest.data + rest.size;
        const char *cut = memmem(rest.data, rest.size, separator.data, separator.size);
        if (separator.size == 0) {
            for (cut = rest.data + 1; cut < end && fm_continues_character(*cut); cut++) {
            }
        }
        goes_on = cut != NULL && cut < end;
        fm_json_add_string(&job->out, fm_span_between(rest.data, goes_on ? cut : end));
        fm_buffer_add(&job->out, ",", goes_on);
        rest = goes_on ? fm_span_between(cut + separator.size, end) : rest;
    }
    fm_buffer_add_byte(&job->out, ']');
    return fm_job_allow(job, 0, 0, error);
}

static bool join(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type != FM_JSON_ARRAY) {
        return fm_keep_null(job, node, "is not a list; name one with --at", error);
    }
    const fm_span separator = fm_span_of(job->options->argument);
    fm_buffer *joined = &((converter *)job->state)->text;
    fm_buffer_clear(joined);
    if (!fm_job_allow(job, node->count - (node->count > 0), separator.size, error)) {
        return false;
    }
    /* Only the record's own nodes are known to be binary. */
    const fm_json *first = node->count > 0 ? fm_json_original(node + 1) : node;
    for (const fm_json *element = first; element < first + node->extent - 1;
         element = fm_json_after(element)) {
        fm_span text = fm_json_text(element);
        if (fm_json_is_container(element) || element->type == FM_JSON_NULL) {
            return fm_refuse(job, element, error, "is not a string; %s it first",
                             element->type == FM_JSON_NULL ? "drop or set" : "stringify");
        }
        if (element->type == FM_JSON_STRING && !fm_job_text(job, element, &text, error)) {
            return false;
        }
        fm_buffer_add(joined, separator.data, element > first ? separator.size : 0);
        fm_buffer_add_span(joined, text);
    }
    fm_json_add_string(&job->out, fm_buffer_span(joined));
    return fm_buffer_check(joined, error) && fm_job_allow(job, 0, 0, error);
}

static bool length(fm_job *job, const fm_json *node, fm_error *error)
{
    if (node->type < FM_JSON_STRING) {
        return fm_keep_null(job, node, "is not a list or a string, so it has no length", error);
    }
    fm_add_unsigned(&job->out, fm_job_length(job, node));
    return true;
}

const fm_deepmap_verb fm_verb_parse = {sizeof(converter), .make = parse, .stop = stop,
                                       .effect = FM_READS_TEXT, .changes_types = true};
const fm_deepmap_verb fm_verb_stringify = {.make = stringify, .changes_types = true};
const fm_deepmap_verb fm_verb_split = {
    .start = check_separator, .make = split, .effect = FM_READS_TEXT, .changes_types = true};
const fm_deepmap_verb fm_verb_join = {sizeof(converter), check_separator, .make = join,
                                      .stop = stop, .changes_types = true};
const fm_deepmap_verb fm_verb_length = {.make = length, .changes_types = true};
