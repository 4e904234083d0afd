#include "namebatch/entry.h"

#include "namebatch/count.h"
#include "namebatch/normal.h"
#include "text/utf8.h"
#include "json/value.h"

#include <stdlib.h>

bool fm_entry_set_count(fm_list_entry *entry, fm_span cell, fm_error *error)
{
    if (fm_count_is_missing(cell)) {
        entry->spelling.size = 0;
        return true;
    }
    return fm_count_parse(cell, &entry->count, error) || fm_name_trim(entry->spelling).size == 0;
}

/* No key is longer decoded than escaped, so the buffer does not move while they are listed. */
static bool list_keys(fm_json_entries *json, const fm_json *object, fm_error *error)
{
    fm_buffer *text = &json->key_text;
    fm_buffer_clear(text);
    if (!FM_RESERVE(json->keys, json->key_capacity, object->count) ||
        fm_buffer_reserve(text, object->size) == NULL) {
        return fm_fail_memory(error);
    }
    size_t count = 0;
    FM_JSON_EACH_KEY(key, object) {
        const size_t start = text->size;
        fm_json_decode(key, text);
        json->keys[count++] = fm_span_after(fm_buffer_span(text), start);
    }
    return true;
}

static bool find_key(const fm_json_entries *json, const fm_json *object,
                     const fm_column_choice *choice, size_t *key, fm_error *error)
{
    const fm_column_match match = fm_column_choice_find_key(choice, json->keys, object->count);
    *key = match.column;
    return !match.is_repeated || fm_fail(error, "the key '%s' is here twice; remove one",
                                         FM_SHOW(json->keys[match.column]));
}

static const fm_json *member(const fm_json_entries *json, const fm_json *object, size_t key)
{
    return key == FM_NONE ? NULL : fm_json_member(object, json->keys[key]);
}

static fm_span bare_text(const fm_json *value)
{
    return value->type == FM_JSON_STRING ? fm_json_raw_string(value) : fm_json_text(value);
}

/* As in a table's header. Either stays NULL if the object has no such key. */
static bool find_members(const fm_json_entries *json, const fm_json *object,
                         const fm_heading_request *request, const fm_json **name,
                         const fm_json **count, fm_reporter *reporter, fm_error *error)
{
    static const fm_notice synonyms = {FM_NOTE, NULL, NULL};
    size_t name_key = FM_NONE;
    size_t count_key = FM_NONE;
    if (!find_key(json, object, &request->name, &name_key, error) ||
        !find_key(json, object, &request->count, &count_key, error)) {
        return false;
    }
    const bool is_plain = name_key != FM_NONE && count_key != FM_NONE;
    if (name_key == FM_NONE) {
        name_key = fm_column_choice_find_synonym(&request->name, json->keys, 0, object->count);
    }
    if (name_key != FM_NONE && count_key == FM_NONE && !request->count_rows) {
        const size_t key =
            fm_column_choice_find_synonym(&request->count, json->keys, name_key + 1, object->count);
        const fm_json *value = member(json, object, key);
        const bool is_count = value != NULL && (value->type == FM_JSON_NULL ||
                                                fm_count_is_missing(bare_text(value)) ||
                                                fm_cell_is_number(bare_text(value)));
        count_key = is_count ? key : FM_NONE;
    }
    *name = member(json, object, name_key);
    *count = member(json, object, count_key);
    if (!is_plain && *name != NULL && *count != NULL) {
        fm_report_case(reporter, &synonyms, NULL, 0, 1, FM_SYNONYMS_NOTE,
                       FM_SHOW(json->keys[name_key]), FM_SHOW(json->keys[count_key]));
    }
    return true;
}

static bool refuse_keys(const fm_json_entries *json, const fm_json *object,
                        const fm_column_choice *choice, fm_error *error)
{
    fm_fail(error, "no key '%s'", fm_column_choice_show(choice).text);
    fm_column_choice_advise("keys", json->keys, object->count, error);
    return false;
}

static bool read_spelling(fm_json_entries *json, const fm_json *name, fm_list_entry *entry,
                          fm_error *error)
{
    if (name->type == FM_JSON_NULL) {
        return true;
    }
    if (name->type != FM_JSON_STRING) {
        return fm_fail(error, "a name must be a string, and %s is not; put it in quotes",
                       FM_SHOW(fm_json_text(name)));
    }
    entry->spelling = fm_json_string(name, &json->name_text);
    return fm_buffer_check(&json->name_text, error) &&
           (!name->escaped || fm_utf8_valid_size(entry->spelling) == entry->spelling.size ||
            fm_fail(error, "the name %s holds a lone surrogate, which is no character; remove it",
                    FM_SHOW(fm_json_text(name))));
}

static bool check_no_member_counts(const fm_json_entries *json, const fm_json *object,
                                   const fm_json *name, const fm_column_choice *choice,
                                   fm_error *error)
{
    FM_JSON_EACH_KEY(key, object) {
        const fm_json *value = fm_json_value_of(key);
        const fm_span text = bare_text(value);
        if (value != name && fm_cell_is_number(text)) {
            return fm_column_choice_refuse_number(choice, text, "keys", json->keys, object->count,
                                                  error);
        }
    }
    return true;
}

static bool read_object(fm_json_entries *json, const fm_json *object,
                        const fm_heading_request *request, fm_list_entry *entry,
                        fm_reporter *reporter, fm_error *error)
{
    const fm_json *name = NULL;
    const fm_json *count = NULL;
    if (!list_keys(json, object, error) ||
        !find_members(json, object, request, &name, &count, reporter, error)) {
        return false;
    }
    if (name == NULL || (count == NULL && !request->count.has_usual)) {
        return refuse_keys(json, object, name == NULL ? &request->name : &request->count, error);
    }
    if (!read_spelling(json, name, entry, error)) {
        return false;
    }
    if (request->count_rows || entry->spelling.size == 0) {
        return true;
    }
    if (count == NULL) {
        return check_no_member_counts(json, object, name, &request->count, error);
    }
    if (count->type == FM_JSON_NUMBER) {
        return fm_count_of_number(count, &entry->count, error);
    }
    const fm_span text = count->type == FM_JSON_STRING ? fm_json_string(count, &json->count_text)
                         : count->type == FM_JSON_NULL ? fm_span_of("")
                                                       : fm_json_text(count);
    return fm_buffer_check(&json->count_text, error) && fm_entry_set_count(entry, text, error);
}

bool fm_entry_of_value(fm_list_entry *entry, const fm_json *value,
                       const fm_heading_request *request, fm_json_entries *json,
                       fm_reporter *reporter, fm_error *error)
{
    return value->type == FM_JSON_OBJECT ? read_object(json, value, request, entry, reporter, error)
                                         : read_spelling(json, value, entry, error);
}

void fm_json_entries_free(fm_json_entries *json)
{
    free(json->keys);
    fm_buffer_free(&json->key_text);
    fm_buffer_free(&json->name_text);
    fm_buffer_free(&json->count_text);
    *json = (fm_json_entries){0};
}
