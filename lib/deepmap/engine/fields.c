#include "deepmap/engine/fields.h"

#include "deepmap/engine/typing.h"

#include <stdlib.h>

bool fm_fields_open(fm_fields *fields, fm_texts names, const char *fallback, fm_error *error)
{
    fields->selectors = calloc(names.count + 1, sizeof *fields->selectors);
    bool ok = fields->selectors != NULL || fm_fail_memory(error);
    for (size_t i = 0; ok && i < names.count; i++) {
        ok = fm_selector_parse(&fields->selectors[fields->count++], "the field", names.items[i],
                               error);
    }
    if (!ok || fallback == NULL) {
        return ok;
    }
    fields->fallback = fm_parse_argument(&fields->scanner, "--default", fallback, error);
    return fields->fallback != NULL;
}

static bool refuse_missing(const fm_job *job, const fm_path *path, fm_error *error)
{
    fm_fail(error, "no field '%s'", FM_SHOW(fm_span_of(path->text)));
    fm_path_explain_miss(path, job->root, error);
    const bool is_line =
        !fm_decoder_holds_json(job->decoder) && fm_decoder_header(job->decoder) == NULL;
    fm_error_append(error, is_line ? "; a whole line is the field '.'"
                                   : "; --default JSON stands in for a missing field");
    return false;
}

static bool refuse_several(const fm_job *job, const fm_selector *selector,
                           const fm_json *const *nodes, fm_error *error)
{
    return fm_fail(error, "'%s' must be one value but matches %zu, at %s, %s%s",
                   FM_SHOW(fm_span_of(selector->path.text)), selector->found,
                   fm_path_show(job->root, nodes[0]).text, fm_path_show(job->root, nodes[1]).text,
                   selector->found > 2 ? " and on" : "");
}

/* A column that is not there is an error for a selector. The first such error is its miss. */
static bool pick_or_miss(fm_fields *fields, fm_selector *selector, const fm_job *job,
                         fm_error *error)
{
    const bool lacks_column =
        selector->tried && selector->column == FM_NONE && selector->miss.source[0] != '\0';
    selector->found = 0;
    if ((lacks_column && fm_decoder_header(job->decoder) != NULL) ||
        fm_selector_pick(selector, job->decoder, job->position, job->root, &fields->nodes, error)) {
        return true;
    }
    selector->tried = true;
    selector->miss = *error;
    return fields->fallback != NULL && !fm_error_is_memory(error);
}

bool fm_fields_find(fm_fields *fields, fm_job *job, fm_error *error)
{
    fields->nodes.count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        fm_selector *selector = &fields->selectors[i];
        if (job->takes_specimen) {
            static const fm_json unknown = {"\"\"", 2, 1, .type = FM_JSON_STRING};
            fields->fallback = &unknown;
            fm_fit_path_to_specimen(&selector->path);
        }
        if (!pick_or_miss(fields, selector, job, error)) {
            return false;
        }
        if (selector->found > 1) {
            return refuse_several(job, selector, fields->nodes.items + i, error);
        }
        if (selector->found == 0 &&
            !(fields->fallback != NULL ? fm_json_list_add(&fields->nodes, fields->fallback, error)
                                       : refuse_missing(job, &selector->path, error))) {
            return false;
        }
    }
    return true;
}

fm_span fm_fields_canonical(const fm_fields *fields, fm_job *job)
{
    fm_buffer *text = &job->scratch;
    fm_buffer_clear(text);
    for (size_t i = 0; i < fields->count; i++) {
        fm_buffer_add(text, i == 0 ? "[" : ",", fields->count > 1);
        fm_json_canonical(fields->nodes.items[i], text);
    }
    fm_buffer_add(text, "]", fields->count > 1);
    return fm_buffer_span(text);
}

void fm_fields_merge(fm_fields *fields, const fm_fields *other)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_selector_merge(&fields->selectors[i], &other->selectors[i]);
    }
}

void fm_fields_warn_of_unused(const fm_fields *fields, const fm_job *lead)
{
    for (size_t i = 0; i < fields->count; i++) {
        const fm_selector *selector = &fields->selectors[i];
        if (selector->tried && !selector->used) {
            fm_report(lead->reporter, FM_WARNING, NULL, 0,
                      "no record has the field '%s', so it is always the --default",
                      FM_SHOW(fm_span_of(selector->path.text)));
        }
    }
}

void fm_fields_free(fm_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_selector_free(&fields->selectors[i]);
    }
    free(fields->selectors);
    free(fields->nodes.items);
    fm_scanner_free(&fields->scanner);
}
