#include "chunk/keys.h"

#include "text/label.h"
#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

bool fm_key_value_find(fm_field *field, fm_decoder *decoder, fm_key_value *value, fm_error *error)
{
    fm_field_value found;
    if (!fm_field_find(field, decoder, &found, error)) {
        return false;
    }
    const fm_json_type type = found.json == NULL ? FM_JSON_STRING : found.json->type;
    *value = (fm_key_value){type, found.label,
                            type == FM_JSON_STRING ? found.label : fm_json_text(found.json)};
    if (type == FM_JSON_NULL || value->label.size == 0) {
        return fm_fail(
            error, "'%s' is %s, so it cannot name a file; fill it in, or filter such records out",
            field->text, type == FM_JSON_NULL ? "null" : "empty");
    }
    return type < FM_JSON_ARRAY ||
           fm_fail(error, "'%s' is an %s, so it cannot name a file; give a path to one value in it",
                   field->text, fm_json_type_name(type));
}

static bool add_key(fm_keys *keys, size_t number, const fm_key_value *value, fm_error *error)
{
    const fm_span name = value->name;
    fm_buffer_clear(&keys->text);
    if (value->type == FM_JSON_STRING) {
        fm_json_add_string(&keys->text, name);
    } else {
        fm_buffer_add_span(&keys->text, name);
    }
    const fm_key key = {
        {fm_arena_copy(&keys->arena, name), name.size},
        {fm_arena_copy(&keys->arena, fm_buffer_span(&keys->text)), keys->text.size}};
    if (key.name.data == NULL || key.json.data == NULL ||
        !FM_RESERVE(keys->keys, keys->capacity, number + 1)) {
        return fm_fail_memory(error);
    }
    keys->keys[number] = key;
    return fm_buffer_check(&keys->text, error);
}

bool fm_keys_find(fm_keys *keys, const fm_key_value *value, uint32_t *number, fm_error *error)
{
    const size_t known = keys->values.count;
    size_t found = 0;
    fm_buffer_clear(&keys->text);
    fm_buffer_add_byte(&keys->text, (char)value->type);
    fm_buffer_add_span(&keys->text, fm_plain_label(value->label));
    const bool ok = fm_buffer_check(&keys->text, error) &&
                    fm_table_add(&keys->values, fm_buffer_span(&keys->text), &found, error) &&
                    (found < known || add_key(keys, found, value, error));
    *number = (uint32_t)found;
    return ok;
}

void fm_keys_free(fm_keys *keys)
{
    fm_table_free(&keys->values);
    free(keys->keys);
    fm_arena_free(&keys->arena);
    fm_buffer_free(&keys->text);
}
