#include "deepmap/engine/fields.h"

#include "deepmap/engine/typing.h"

#include <stdlib.h>

bool fm_fields_open(fm_fields *fields, fm_texts names, const char *fallback, fm_error *error)
{
    const fm_json *value =
        fallback == NULL ? NULL : fm_parse_argument(&fields->scanner, "--default", fallback, error);
    fields->items = calloc(names.count + 1, sizeof *fields->items);
    bool ok =
        (fallback == NULL || value != NULL) && (fields->items != NULL || fm_fail_memory(error));
    for (size_t i = 0; ok && i < names.count; i++) {
        fm_field *field = &fields->items[fields->count++];
        ok = fm_field_parse(field, names.items[i], error);
        field->fallback = value;
        field->advice = "; --default JSON stands in for a missing field";
    }
    return ok;
}

bool fm_fields_find(fm_fields *fields, fm_job *job, fm_error *error)
{
    fields->nodes.count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        fm_field *field = &fields->items[i];
        if (job->takes_specimen) {
            static const fm_json unknown = {"\"\"", 2, 1, .type = FM_JSON_STRING};
            field->fallback = &unknown;
            fm_fit_path_to_specimen(&field->path);
        }
        const fm_json *node = fm_field_node(field, job->decoder, error);
        if (node == NULL || !fm_json_list_add(&fields->nodes, node, error)) {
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
        fm_field_merge(&fields->items[i], &other->items[i]);
    }
}

void fm_fields_warn_of_unused(const fm_fields *fields, const fm_job *lead)
{
    for (size_t i = 0; i < fields->count; i++) {
        const fm_field *field = &fields->items[i];
        if (field->tried && !field->used) {
            fm_report(lead->reporter, FM_WARNING, NULL, 0,
                      "no record has the field '%s', so it is always the --default",
                      FM_SHOW(fm_span_of(field->text)));
        }
    }
}

void fm_fields_free(fm_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_field_free(&fields->items[i]);
    }
    free(fields->items);
    free(fields->nodes.items);
    fm_scanner_free(&fields->scanner);
}
