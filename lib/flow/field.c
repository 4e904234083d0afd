#include "flow/field.h"

#include "format/json/number_lists.h"
#include "text/number.h"
#include "json/value.h"

#include <inttypes.h>
#include <stdlib.h>

bool fm_field_parse(fm_field *field, const char *text, fm_error *error)
{
    *field = (fm_field){.text = text, .column = FM_NONE};
    return fm_path_parse(&field->path, text, error);
}

void fm_field_free(fm_field *field)
{
    fm_path_free(&field->path);
    free(field->matches.items);
    fm_scanner_free(&field->scanner);
    fm_buffer_free(&field->scratch);
    *field = (fm_field){0};
}

bool fm_field_takes_lists(const char *text)
{
    fm_path path;
    fm_error ignored;
    bool can = fm_path_parse(&path, text, &ignored);
    for (size_t i = 0; can && i < path.count; i++) {
        can = path.steps[i].kind == FM_STEP_KEY;
    }
    fm_path_free(&path);
    return can;
}

/* The column that flattening would give this path; false if it can match several. */
static bool flat_name(const fm_path *path, fm_buffer *name)
{
    fm_buffer_clear(name);
    for (size_t i = 0; i < path->count; i++) {
        const fm_step *step = &path->steps[i];
        fm_buffer_add(name, ".", i > 0);
        if (step->kind == FM_STEP_INDEX) {
            fm_add_signed(name, step->index);
        } else {
            fm_buffer_add_span(name, step->key);
        }
        if (step->kind == FM_STEP_EACH) {
            return false;
        }
    }
    return path->count > 0 && !name->failed;
}

static bool find_column(fm_field *field, const fm_header *header, fm_error *error)
{
    const fm_columns *columns = &header->columns;
    if (fm_columns_find(columns, fm_span_of(field->text), &field->column, error) ||
        (flat_name(&field->path, &field->scratch) &&
         fm_columns_find(columns, fm_buffer_span(&field->scratch), &field->column, error))) {
        return true;
    }
    field->column = FM_NONE;
    fm_error_locate(error, header->source, header->line);
    return false;
}

static bool find_cell(fm_field *field, fm_decoder *decoder, fm_span *cell, fm_error *error)
{
    const fm_cells *cells = fm_decode_cells(decoder, error);
    if (cells == NULL ||
        (field->column == FM_NONE && !find_column(field, fm_decoder_header(decoder), error))) {
        return false;
    }
    *cell = cells->items[field->column];
    return true;
}

static const fm_json *find_node(fm_field *field, fm_decoder *decoder, fm_error *error)
{
    if (!fm_decoder_holds_json(decoder)) {
        fm_fail_usage(error, "lines have no field '%s'; use -f jsonl, -f csv or -f tsv",
                      field->text);
        return NULL;
    }
    fm_json_list *matches = &field->matches;
    const fm_json *root = fm_decode_value(decoder, error);
    matches->count = 0;
    if (root == NULL || !fm_path_select(&field->path, root, matches, error)) {
        return NULL;
    }
    if (matches->count == 1) {
        return matches->items[0];
    }
    if (matches->count == 0) {
        fm_fail(error, "no field '%s'", field->text);
        fm_path_explain_miss(&field->path, root, error);
    } else {
        fm_fail(error, "'%s' must be one value but matches %zu, at %s, %s%s", field->text,
                matches->count, fm_path_show(root, matches->items[0]).text,
                fm_path_show(root, matches->items[1]).text, matches->count > 2 ? " and on" : "");
    }
    return NULL;
}

static bool find_value(fm_field *field, fm_decoder *decoder, fm_field_value *value, fm_error *error)
{
    *value = (fm_field_value){0};
    const bool is_row = fm_decoder_header(decoder) != NULL;
    if (is_row && strcmp(field->text, ".") != 0) {
        return find_cell(field, decoder, &value->label, error);
    }
    value->json = is_row ? fm_decode_value(decoder, error) : find_node(field, decoder, error);
    if (value->json == NULL) {
        return false;
    }
    value->label = value->json->type == FM_JSON_STRING
                       ? fm_json_string(value->json, &field->scratch)
                       : fm_json_text(value->json);
    return fm_buffer_check(&field->scratch, error);
}

bool fm_field_find(fm_field *field, fm_decoder *decoder, fm_field_value *value, fm_error *error)
{
    if (!find_value(field, decoder, value, error)) {
        return false;
    }
    if (value->json != NULL && value->json->type != FM_JSON_STRING) {
        fm_buffer_clear(&field->scratch);
        fm_json_canonical(value->json, &field->scratch);
        value->label = fm_buffer_span(&field->scratch);
    }
    return fm_buffer_check(&field->scratch, error);
}

bool fm_field_amount(fm_field *field, fm_decoder *decoder, bool arrays_count, double *amount,
                     fm_error *error)
{
    fm_field_value value;
    if (!find_value(field, decoder, &value, error)) {
        return false;
    }
    fm_span list;
    if (arrays_count && value.json != NULL && fm_decode_number_list(decoder, value.json, &list)) {
        *amount = (double)fm_number_list_count(list);
        return true;
    }
    const fm_span text = fm_span_trim(value.label);
    if (arrays_count && fm_span_starts_with(text, "[")) {
        const bool scanned = value.json != NULL && value.json->type == FM_JSON_ARRAY;
        const fm_json *array = scanned ? value.json : fm_json_parse(&field->scanner, text, error);
        if (array != NULL) {
            *amount = array->count;
            return true;
        }
    }
    const bool has_comma = value.json == NULL && fm_decoder_input(decoder)->table.decimal_comma;
    if (has_comma) {
        fm_buffer_clear(&field->scratch);
        fm_add_cell_number(&field->scratch, text, true);
    }
    if (!fm_buffer_check(&field->scratch, error)) {
        return false;
    }
    if (fm_parse_double(has_comma ? fm_buffer_span(&field->scratch) : text, amount) &&
        *amount >= 0) {
        *amount += 0.0; /* -0 becomes 0 */
        return true;
    }
    fm_fail(error, "'%s' must be a number of 0 or more%s, not '%s'", field->text,
            arrays_count ? ", or an array" : "", FM_SHOW(value.label));
    if (has_comma) {
        fm_error_append(error, "; under --decimal-comma a number has no point");
    } else if (text.size > 0 && fm_is_digit(text.data[0]) && fm_span_find(text, ',') != FM_NONE) {
        fm_error_append(error, "; write a decimal point, and no thousands separators%s",
                        value.json == NULL ? ", or use --decimal-comma" : "");
    }
    return false;
}

const fm_json *fm_field_array(fm_field *field, fm_decoder *decoder, fm_error *error)
{
    fm_field_value value;
    if (!find_value(field, decoder, &value, error)) {
        if (decoder->value != NULL && field->matches.count == 0 && !fm_error_is_memory(error)) {
            fm_error_append(error, " (if 'deepmap tokenize' should make it, check its --at)");
        }
        return NULL;
    }
    if (value.json != NULL && value.json->type == FM_JSON_ARRAY) {
        return value.json;
    }
    if (fm_span_starts_with(fm_span_trim(value.label), "[")) {
        const fm_json *array = fm_json_parse(&field->scanner, value.label, error);
        if (array != NULL || fm_error_is_memory(error)) {
            return array;
        }
    }
    fm_fail(error, "'%s' must be an array, not '%s'", field->text, FM_SHOW(value.label));
    if (value.json != NULL && value.json->type == FM_JSON_STRING) {
        fm_error_append(error, "; 'deepmap tokenize' turns text into one");
    }
    return NULL;
}
