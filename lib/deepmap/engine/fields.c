#include "deepmap/engine/fields.h"

#include "text/label.h"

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
    bool ok = true;
    fields->nodes.count = 0;
    for (size_t i = 0; ok && i < fields->count; i++) {
        fm_field *field = &fields->items[i];
        if (job->engine.takes_specimen) {
            static const fm_json unknown = {"\"\"", 2, 1, .type = FM_JSON_STRING};
            field->fallback = &unknown;
            field->used = true;
            fm_column_types_fit_path(job->column_types, &field->path);
        }
        field->index = &job->index;
        const fm_json *node = fm_field_node(field, job->decoder, error);
        ok = node != NULL && fm_json_list_add(&fields->nodes, node, error);
    }
    return ok;
}

/* Returns whether a string lost its fraction of zeros. */
static bool spell(const fm_fields *fields, fm_job *job, bool is_plain, fm_buffer *text)
{
    bool is_respelt = false;
    fm_buffer_clear(text);
    for (size_t i = 0; i < fields->count; i++) {
        const fm_json *node = fields->nodes.items[i];
        const fm_span whole = is_plain && node->type == FM_JSON_STRING
                                  ? fm_json_string(node, &job->decoded)
                                  : (fm_span){0};
        const fm_span plain = fm_plain_label(whole);
        fm_buffer_add(text, i == 0 ? "[" : ",", fields->count > 1);
        if (plain.size < whole.size) {
            fm_json_add_string(text, plain);
            is_respelt = true;
        } else {
            fm_json_canonical(node, text);
        }
    }
    fm_buffer_add(text, "]", fields->count > 1);
    return is_respelt;
}

fm_span fm_fields_label(fm_fields *fields, fm_job *job)
{
    fields->is_respelt = spell(fields, job, true, &fields->label);
    return fm_buffer_span(&fields->label);
}

void fm_merge_spelling(fm_span *shortest, fm_span other)
{
    if (shortest->size == 0 || other.size < shortest->size ||
        (other.size == shortest->size && other.data != NULL &&
         fm_span_compare(other, *shortest) < 0)) {
        *shortest = other;
    }
}

bool fm_fields_note_spelling(fm_fields *fields, fm_job *job, fm_span *shortest, fm_error *error)
{
    size_t number = 0;
    if (!fields->is_respelt) {
        *shortest = (fm_span){NULL, fields->label.size};
        return fm_buffer_check(&fields->label, error);
    }
    spell(fields, job, false, &job->scratch);
    if (!fm_buffer_check(&fields->label, error) ||
        !fm_table_add(&fields->spellings, fm_buffer_span(&job->scratch), &number, error)) {
        return false;
    }
    fm_merge_spelling(shortest, fields->spellings.keys[number]);
    return true;
}

void fm_fields_merge(fm_fields *fields, const fm_fields *other)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_field_merge(&fields->items[i], &other->items[i]);
    }
}

bool fm_fields_check_used(const fm_fields *fields, const fm_job *lead, fm_error *error)
{
    for (size_t i = 0; !lead->options->optional && i < fields->count; i++) {
        const fm_field *field = &fields->items[i];
        if (field->tried && !field->used) {
            return fm_fail(error,
                           "no record has the field '%s', so it would always be the --default; "
                           "'deepmap shape' lists the fields, and --optional allows that",
                           FM_SHOW(fm_span_of(field->text)));
        }
    }
    return true;
}

void fm_fields_free(fm_fields *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        fm_field_free(&fields->items[i]);
    }
    free(fields->items);
    free(fields->nodes.items);
    fm_scanner_free(&fields->scanner);
    fm_buffer_free(&fields->label);
    fm_table_free(&fields->spellings);
}
