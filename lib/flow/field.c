#include "flow/field.h"

#include "format/column_types.h"
#include "format/json/number_lists.h"
#include "format/number_text.h"
#include "text/letter_case.h"
#include "text/number.h"
#include "json/slice.h"
#include "json/value.h"

#include <stdlib.h>

enum {
    MOST_EXPLAINED = 256, /* of the paths into one wide record, since each miss reads every key */
};

bool fm_field_parse(fm_field *field, const char *text, fm_error *error)
{
    *field = (fm_field){.text = text, .column = FM_NONE};
    const bool ok = fm_path_parse(&field->path, text, error);
    field->is_sliced = fm_path_unsliced(&field->path).count < field->path.count;
    return ok;
}

void fm_field_free(fm_field *field)
{
    fm_path_free(&field->path);
    free(field->matches.items);
    fm_scanner_free(&field->scanner);
    fm_buffer_free(&field->scratch);
    fm_buffer_free(&field->slices);
    fm_buffer_free(&field->number);
    fm_buffer_free(&field->miss);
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

/* The column that flattening would give this path; false if it goes to several elements. */
static bool flat_name(const fm_path *path, fm_buffer *name)
{
    fm_buffer_clear(name);
    for (size_t i = 0; i < path->count; i++) {
        const fm_step *step = &path->steps[i];
        fm_buffer_add(name, ".", i > 0);
        if (step->kind == FM_STEP_INDEX) {
            fm_add_signed(name, step->index);
        } else if (fm_step_names_key(step)) {
            fm_buffer_add_span(name, step->key);
        } else {
            return false;
        }
    }
    return true;
}

/* A path that names no one column is left to the row as an object. */
static bool look_up_column(fm_field *field, const fm_header *header, fm_error *error)
{
    const fm_columns *columns = &header->columns;
    const fm_path path = fm_path_unsliced(&field->path);
    const bool is_flat = path.count > 0 && flat_name(&path, &field->scratch);
    if (!fm_buffer_check(&field->scratch, error)) {
        return false;
    }
    size_t column = FM_NONE;
    if (field->path.count > 0 && fm_columns_find(columns, fm_span_of(field->text), &column, NULL)) {
        field->column = column;
        field->is_sliced = false;
    } else if (is_flat &&
               fm_columns_find(columns, fm_buffer_span(&field->scratch), &column, NULL)) {
        field->column = column;
    } else if (is_flat && path.steps->kind != FM_STEP_DESCEND &&
               (field->fallback == NULL || column != FM_NONE)) {
        fm_columns_find(columns, fm_buffer_span(&field->scratch), &column, error);
        fm_error_locate(error, header->source, header->line);
        return false;
    }
    field->knows_column = true;
    return true;
}

static bool know_column(fm_field *field, const fm_header *header, fm_error *error)
{
    return header == NULL || field->knows_column || look_up_column(field, header, error);
}

/* A row that an earlier step made an object still answers to its columns' names in any case. */
static bool select_as_spelt(fm_field *field, const fm_columns *columns, const fm_json *value,
                            fm_json_list *matches, fm_error *error)
{
    const fm_path *path = &field->path;
    size_t column = 0;
    if (!field->knows_spelling && path->count > 0 && path->steps->kind == FM_STEP_KEY &&
        fm_columns_find(columns, path->steps->key, &column, NULL) &&
        fm_same_name(columns->labels[column], path->steps->key)) {
        field->spelling = columns->labels[column];
    }
    field->knows_spelling = true;
    const fm_json *member = field->spelling.data != NULL && value->type == FM_JSON_OBJECT
                                ? fm_json_member(value, field->spelling)
                                : NULL;
    return member == NULL ||
           fm_path_select(&(fm_path){.steps = path->steps + 1, .count = path->count - 1}, member,
                          matches, error);
}

/* Characters of base64 are not the value's bytes. */
static bool check_not_binary(const fm_decoder *decoder, const fm_json *root,
                             const fm_json_list *wholes, size_t start, fm_error *error)
{
    const fm_column_types *types = decoder == NULL ? NULL : fm_decoder_input(decoder)->types;
    fm_json_list binary = {0};
    fm_json_list others = {0};
    bool ok = fm_column_types_find(types, root, &binary, &others, error);
    for (size_t i = start; ok && i < wholes->count; i++) {
        ok = !fm_json_list_has(&binary, wholes->items[i]) ||
             fm_fail(error,
                     "at %s: a binary value has no slices; make it text first, with 'deepmap cast "
                     "string'",
                     fm_path_show(root, wholes->items[i]).text);
    }
    free(binary.items);
    free(others.items);
    return ok;
}

static bool add_matches(fm_field *field, const fm_decoder *decoder, const fm_json *value,
                        fm_json_list *matches, fm_error *error)
{
    const fm_header *header = decoder == NULL ? NULL : fm_decoder_header(decoder);
    if (!know_column(field, header, error)) {
        return false;
    }
    const size_t before = matches->count;
    /* A row is a flat object, with a key and a value for each named column. */
    bool ok = header != NULL && field->column < header->columns.named_count
                  ? fm_json_list_add(matches, value + 2 * (field->column + 1), error)
                  : fm_path_select_with(field->index, &field->path, value, matches, error);
    const fm_columns *columns = decoder == NULL ? NULL : fm_decoder_input(decoder)->first_columns;
    ok = ok && (matches->count > before || header != NULL || columns == NULL ||
                select_as_spelt(field, columns, value, matches, error));
    ok = ok && (!field->is_sliced ||
                (check_not_binary(decoder, value, matches, before, error) &&
                 fm_slice_matches(&field->path, matches, before, &field->slices, error)));
    field->found = matches->count - before;
    field->tried = true;
    field->used |= field->found > 0;
    field->cell = field->column != FM_NONE && field->found == 1 ? matches->items[before] : NULL;
    return ok;
}

bool fm_field_pick(fm_field *field, const fm_decoder *decoder, uint64_t position,
                   const fm_json *value, fm_json_list *matches, fm_error *error)
{
    const bool is_earliest = !field->tried || position < field->tried_at;
    if (!add_matches(field, decoder, value, matches, error)) {
        return false;
    }
    if (!field->used && is_earliest) {
        field->tried_at = position;
        fm_error miss;
        fm_fail(&miss, "matches nothing here or in any later %s",
                decoder != NULL ? "record" : "row");
        if (field->index == NULL || field->index->searches <= MOST_EXPLAINED) {
            fm_path_explain_miss(&field->path, value, &miss);
        }
        fm_buffer_clear(&field->miss);
        fm_buffer_add_text(&field->miss, miss.text);
        return fm_buffer_check(&field->miss, error);
    }
    return true;
}

bool fm_fields_pick(fm_field *fields, size_t count, const fm_decoder *decoder, uint64_t position,
                    const fm_json *value, fm_json_list *matches, fm_error *error)
{
    matches->count = 0;
    if (count <= 1) {
        return count == 0 ? fm_json_list_add(matches, value, error)
                          : fm_field_pick(fields, decoder, position, value, matches, error);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = fm_field_pick(&fields[i], decoder, position, value, matches, error);
    }
    fm_json_list_settle(matches, 0);
    return ok;
}

void fm_field_merge(fm_field *field, const fm_field *other)
{
    if (other->tried && !other->used && (!field->tried || other->tried_at < field->tried_at)) {
        fm_buffer_clear(&field->miss);
        fm_buffer_add_span(&field->miss, fm_buffer_span(&other->miss));
        field->tried_at = other->tried_at;
    }
    field->tried |= other->tried;
    field->used |= other->used;
}

bool fm_field_check_used(const fm_field *field, const char *option, fm_error *error)
{
    const fm_span miss = fm_buffer_span(&field->miss);
    return !field->tried || field->used ||
           (fm_buffer_check(&field->miss, error) &&
            fm_fail(error, "%s '%s' %.*s", option, FM_SHOW(fm_span_of(field->text)), (int)miss.size,
                    miss.size > 0 ? miss.data : ""));
}

const fm_json *fm_field_node(fm_field *field, fm_decoder *decoder, fm_error *error)
{
    const fm_header *header = fm_decoder_header(decoder);
    const fm_json *root = fm_decode_value(decoder, error);
    fm_json_list *matches = &field->matches;
    matches->count = 0;
    if (root == NULL || !add_matches(field, decoder, root, matches, error)) {
        return NULL;
    }
    if (matches->count == 1 || (matches->count == 0 && field->fallback != NULL)) {
        return matches->count == 1 ? matches->items[0] : field->fallback;
    }
    const fm_shown name = fm_show(fm_span_of(field->text));
    if (matches->count > 1) {
        fm_fail(error, "'%s' must be one value but matches %zu, at %s, %s%s", name.text,
                matches->count, fm_path_show(root, matches->items[0]).text,
                fm_path_show(root, matches->items[1]).text, matches->count > 2 ? " and on" : "");
    } else if (header == NULL && !fm_decoder_holds_json(decoder)) {
        fm_fail_usage(error,
                      "lines have no field '%s'; a whole line is the field '.'; for others, use "
                      "-f jsonl, -f csv or -f tsv",
                      name.text);
    } else {
        fm_fail(error, "no field '%s'", name.text);
        fm_path_explain_miss(&field->path, root, error);
        fm_error_append(error, "%s", field->advice != NULL ? field->advice : "");
    }
    return NULL;
}

/* A cell is taken as it stands, with no object made of its row. */
static bool find_value(fm_field *field, fm_decoder *decoder, fm_field_value *value, fm_error *error)
{
    const fm_header *header = fm_decoder_header(decoder);
    *value = (fm_field_value){0};
    if (header != NULL) {
        const fm_cells *cells = fm_decode_cells(decoder, error);
        if (cells == NULL || !know_column(field, header, error)) {
            return false;
        }
        if (field->column != FM_NONE && !field->is_sliced) {
            value->label = cells->items[field->column];
            return true;
        }
    }
    value->json = fm_field_node(field, decoder, error);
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
        fm_decode_canonical(decoder, value->json, &field->scratch);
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
    const fm_table_settings *table = &fm_decoder_input(decoder)->table;
    const bool is_text = value.json == NULL || value.json->type == FM_JSON_STRING;
    const fm_holding holds =
        is_text ? fm_read_number_text(text, table, &field->number) : FM_HOLDS_NUMBER;
    if (!fm_buffer_check(&field->number, error)) {
        return false;
    }
    if (holds == FM_HOLDS_NUMBER &&
        fm_parse_double(is_text ? fm_buffer_span(&field->number) : text, amount) && *amount >= 0) {
        *amount += 0.0; /* -0 becomes 0 */
        return true;
    }
    return fm_fail(error, "'%s' must be a number of 0 or more%s, not '%s'%s", field->text,
                   arrays_count ? ", or an array" : "", FM_SHOW(value.label),
                   holds == FM_HOLDS_TEXT &&
                           fm_span_find(text, table->decimal_comma ? '.' : ',') != FM_NONE
                       ? fm_number_advice(text, table)
                       : "");
}

const fm_json *fm_field_array(fm_field *field, fm_decoder *decoder, fm_error *error)
{
    fm_field_value value;
    field->advice = " (if 'deepmap tokenize' should make it, check its --at)";
    if (!find_value(field, decoder, &value, error)) {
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
