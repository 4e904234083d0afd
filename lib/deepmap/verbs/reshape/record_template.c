#include "deepmap/verbs/reshape/record_template.h"

#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

void fm_add_escaped(fm_buffer *out, fm_span text)
{
    const size_t start = out->size;
    fm_json_add_string(out, text);
    if (!out->failed) {
        out->size -= 2;
        memmove(out->data + start, out->data + start + 1, out->size - start);
    }
}

static bool add_gap(fm_record_template *template, fm_span name, bool is_in_string, fm_error *error)
{
    size_t field = 0;
    if (!fm_table_add(&template->names, name, &field, error) ||
        !FM_MAKE_ROOM(template->fields, template->field_capacity, field + 1, error)) {
        return false;
    }
    template->fields[field] = template->names.keys[field].data;
    return FM_APPEND(template->gaps, template->gap_count, template->gap_capacity, error,
                     (fm_gap){template->text.size, field, is_in_string});
}

static size_t size_before_brace(fm_span text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] != '{' && text.data[size] != '}') {
        size++;
    }
    return size;
}

/* The FIELD of a text that starts with {FIELD}, or else nothing. */
static fm_span leading_field(fm_span text)
{
    if (!fm_span_starts_with(text, "{")) {
        return (fm_span){0};
    }
    const fm_span name = {text.data + 1, size_before_brace(fm_span_after(text, 1))};
    const bool is_closed = fm_span_starts_with(fm_span_after(text, name.size + 1), "}");
    return is_closed && fm_span_find(name, '\0') == FM_NONE ? name : (fm_span){0};
}

static bool add_parts(fm_record_template *template, fm_span rest, fm_error *error)
{
    while (rest.size > 0) {
        const size_t plain = size_before_brace(rest);
        const fm_span field = leading_field(rest);
        size_t used = 2;
        if (plain > 0) {
            fm_add_escaped(&template->text, (fm_span){rest.data, plain});
            used = plain;
        } else if (rest.size > 1 && rest.data[1] == rest.data[0]) {
            fm_buffer_add_byte(&template->text, rest.data[0]);
        } else if (field.size == 0) {
            return fm_fail_usage(error,
                                 "the template has a stray brace at '%s'; write {FIELD} for a "
                                 "field, and {{ or }} for a brace",
                                 FM_SHOW(rest));
        } else if (add_gap(template, field, true, error)) {
            used += field.size;
        } else {
            return false;
        }
        rest = fm_span_after(rest, used);
    }
    return true;
}

static bool add_string(fm_record_template *template, const fm_json *string, bool is_key,
                       fm_error *error)
{
    const fm_span text = fm_json_string(string, &template->decoded);
    const fm_span field = leading_field(text);
    if (!fm_buffer_check(&template->decoded, error)) {
        return false;
    }
    if (size_before_brace(text) == text.size) {
        fm_json_add(&template->text, string);
        return true;
    }
    if (!is_key && field.size > 0 && field.size + 2 == text.size) {
        return add_gap(template, field, false, error);
    }
    fm_buffer_add_byte(&template->text, '"');
    const bool ok = add_parts(template, text, error);
    fm_buffer_add_byte(&template->text, '"');
    return ok;
}

static bool add_value(fm_record_template *template, const fm_json *value, fm_error *error)
{
    fm_buffer *text = &template->text;
    if (value->type == FM_JSON_STRING) {
        return add_string(template, value, false, error);
    }
    if (!fm_json_is_container(value)) {
        fm_json_add(text, value);
        return true;
    }
    bool ok = true;
    fm_buffer_add_byte(text, value->text[0]);
    for (const fm_json *child = value + 1; ok && child < fm_json_after(value);
         child = fm_json_after(child)) {
        fm_buffer_add(text, ",", child > value + 1);
        if (value->type == FM_JSON_OBJECT) {
            ok = add_string(template, child++, true, error);
            fm_buffer_add_byte(text, ':');
        }
        ok = ok && add_value(template, child, error);
    }
    fm_buffer_add_byte(text, value->text[value->size - 1]);
    return ok;
}

bool fm_record_template_make(fm_record_template *template, const fm_json *value, fm_error *error)
{
    return add_value(template, value, error) && fm_buffer_check(&template->text, error);
}

void fm_record_template_free(fm_record_template *template)
{
    fm_buffer_free(&template->text);
    fm_buffer_free(&template->decoded);
    fm_table_free(&template->names);
    free(template->gaps);
    free(template->fields);
}
