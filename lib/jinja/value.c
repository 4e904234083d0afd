#include "jinja/value.h"

#include "base/table.h"
#include "text/number.h"
#include "text/utf8.h"
#include "json/value.h"

enum {
    FEW_MEMBERS = 32, /* up to here, looking at each earlier key is quicker than hashing */
};

size_t fm_jinja_space_size(fm_span text)
{
    if (text.size == 0) {
        return 0;
    }
    uint32_t code = (uint8_t)text.data[0];
    if (code < 0x80) {
        return (code >= '\t' && code <= '\r') || (code >= 0x1c && code <= ' ');
    }
    const size_t size = fm_utf8_decode(text, &code);
    const bool is_space = code == 0x85 || code == 0xa0 || code == 0x1680 ||
                          (code >= 0x2000 && code <= 0x200a) || code == 0x2028 || code == 0x2029 ||
                          code == 0x202f || code == 0x205f || code == 0x3000;
    return is_space ? size : 0;
}

static fm_jinja_value number_from(const fm_json *node)
{
    const fm_span text = fm_json_text(node);
    int64_t integer = 0;
    if (fm_parse_signed(text, &integer)) {
        return fm_jinja_integer(integer);
    }
    const fm_span rest = fm_span_after(text, text.data[0] == '-');
    if (fm_leading_digits(rest).size < rest.size) {
        return (fm_jinja_value){.kind = FM_JINJA_FLOAT, .real = fm_json_number(node)};
    }
    return (fm_jinja_value){.kind = FM_JINJA_LONG, .size = node->size, .text = node->text};
}

static bool string_from(const fm_jinja_import *import, const fm_json *node, fm_jinja_value *value)
{
    fm_span text = fm_json_string(node, import->scratch);
    if (node->escaped) {
        text.data = fm_arena_copy(import->arena, text);
    }
    *value = fm_jinja_string(text, import->origin);
    return text.data != NULL && !import->scratch->failed;
}

static bool list_from(const fm_jinja_import *import, const fm_json *node, fm_jinja_value *value)
{
    fm_jinja_value *items = fm_arena_allocate(import->arena, node->count * sizeof *items);
    *value = fm_jinja_list(items, node->count);
    FM_JSON_EACH_ELEMENT(element, node) {
        if (items == NULL || !fm_jinja_from_json(import, element, items++)) {
            return false;
        }
    }
    return true;
}

/* A key that comes twice keeps its first place and takes its last value. */
static bool dict_from(const fm_jinja_import *import, const fm_json *node, fm_jinja_value *value)
{
    fm_jinja_member *members = fm_arena_allocate(import->arena, node->count * sizeof *members);
    fm_table seen = {0};
    fm_error error;
    size_t count = 0;
    bool ok = members != NULL;
    FM_JSON_EACH_KEY(key, node) {
        if (import->drops_nulls && fm_json_value_of(key)->type == FM_JSON_NULL) {
            continue;
        }
        ok = ok && string_from(import, key, &members[count].key);
        if (!ok) {
            break;
        }
        const fm_span name = fm_jinja_span(members[count].key);
        size_t place = 0;
        if (node->count > FEW_MEMBERS) {
            ok = fm_table_add(&seen, name, &place, &error);
        } else {
            while (place < count && !fm_span_equal_short(fm_jinja_span(members[place].key), name)) {
                place++;
            }
        }
        ok = ok && fm_jinja_from_json(import, fm_json_value_of(key), &members[place].value);
        count += place == count;
    }
    if (node->count > FEW_MEMBERS) {
        fm_table_free(&seen);
    }
    *value = fm_jinja_dict(members, count);
    return ok;
}

bool fm_jinja_from_json(const fm_jinja_import *import, const fm_json *node, fm_jinja_value *value)
{
    switch ((fm_json_type)node->type) {
    case FM_JSON_NULL:
        *value = fm_jinja_none();
        return true;
    case FM_JSON_BOOLEAN:
        *value = fm_jinja_boolean(fm_json_is_true(node));
        return true;
    case FM_JSON_NUMBER:
        *value = number_from(node);
        return true;
    case FM_JSON_STRING:
        return string_from(import, node, value);
    case FM_JSON_ARRAY:
        return list_from(import, node, value);
    default:
        return dict_from(import, node, value);
    }
}
