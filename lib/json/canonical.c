#include "text/decimal.h"
#include "json/value.h"
#include "json/write.h"

enum {
    FEW_KEYS = 32,
    FEW_DIGITS = 20,
};

/* Short, with no exponent and no final zero, as most are. */
static inline bool is_plain_number(fm_span text)
{
    bool is_plain = text.size <= FEW_DIGITS && text.data[text.size - 1] != '0';
    for (size_t i = 0; is_plain && i < text.size; i++) {
        is_plain = text.data[i] <= '9';
    }
    return is_plain;
}

static void add_number(fm_span text, fm_buffer *out)
{
    fm_decimal number;
    if (is_plain_number(text) || !fm_decimal_parse(text, '.', &number) ||
        number.has_vast_exponent ||
        (number.exponent.size == 0 &&
         number.whole.size + number.fraction.size == (size_t)number.count)) {
        /* Or NaN, an infinity, an exponent past all use, or no zero to drop. */
        fm_buffer_add_span(out, text);
    } else {
        fm_add_decimal(out, &number);
    }
}

/* Only the escapes of a code or of a slash can be spelt otherwise. */
static bool is_canonical(const fm_json *string)
{
    fm_span rest = string->escaped ? fm_json_raw_string(string) : fm_span_of("");
    for (size_t at = fm_span_find(rest, '\\'); at != FM_NONE; at = fm_span_find(rest, '\\')) {
        if (rest.data[at + 1] == 'u' || rest.data[at + 1] == '/') {
            return false;
        }
        rest = fm_span_after(rest, at + 2);
    }
    return true;
}

static void add_string(const fm_json *string, fm_buffer *out)
{
    if (is_canonical(string)) {
        fm_buffer_add_span(out, fm_json_text(string));
        return;
    }
    fm_buffer decoded = {0};
    fm_json_add_string(out, fm_json_string(string, &decoded));
    out->failed |= decoded.failed;
    fm_buffer_free(&decoded);
}

/* Only short whole numbers and commas, as in a list of token ids, so it is canonical already. */
static bool is_plain_list(const fm_json *array)
{
    bool is_plain = array->extent == array->count + 1;
    for (size_t i = 1; is_plain && i < array->extent; i++) {
        is_plain = array[i].type == FM_JSON_NUMBER && array[i].size <= FEW_DIGITS;
    }
    unsigned others = 0;
    for (size_t i = 1; is_plain && i + 1 < array->size; i++) {
        others |= (unsigned)((uint8_t)(array->text[i] - '0') > 9) & (array->text[i] != ',');
    }
    return is_plain && others == 0;
}

typedef struct {
    fm_span name;
    const fm_json *key;
} named_key;

/* Duplicate keys stay in their order, which decides their meaning. */
static int compare_keys(const void *a, const void *b)
{
    const named_key *left = a;
    const named_key *right = b;
    const int order = fm_span_compare(left->name, right->name);
    return order != 0 ? order : FM_COMPARE(left->key, right->key);
}

/* Gives the count. Decoding never lengthens a string, so `names` is sized once and never moves. */
static size_t sort_keys(const fm_json *object, named_key *keys, fm_buffer *names)
{
    size_t escaped_size = 0;
    FM_JSON_EACH_KEY(key, object) {
        escaped_size += key->escaped ? key->size : 0;
    }
    if (escaped_size > 0 && fm_buffer_reserve(names, escaped_size) == NULL) {
        return 0;
    }
    size_t count = 0;
    FM_JSON_EACH_KEY(key, object) {
        keys[count] = (named_key){fm_json_raw_string(key), key};
        if (key->escaped) {
            const size_t start = names->size;
            fm_json_decode(key, names);
            keys[count].name = fm_span_after(fm_buffer_span(names), start);
        }
        count++;
    }
    if (count > FEW_KEYS) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return count;
    }
    /* For a few keys, qsort's calls take longer than the sorting. */
    for (size_t i = 1; i < count; i++) {
        const named_key next = keys[i];
        size_t place = i;
        for (; place > 0 && fm_span_compare(keys[place - 1].name, next.name) > 0; place--) {
            keys[place] = keys[place - 1];
        }
        keys[place] = next;
    }
    return count;
}

static void add_object(const fm_json *object, fm_buffer *out)
{
    named_key few[FEW_KEYS];
    named_key *keys = object->count <= FEW_KEYS ? few : calloc(object->count, sizeof *keys);
    if (keys == NULL) {
        out->failed = true;
        return;
    }
    fm_buffer names = {0};
    const size_t count = sort_keys(object, keys, &names);
    out->failed |= names.failed;
    fm_buffer_add_byte(out, '{');
    for (size_t i = 0; i < count; i++) {
        fm_buffer_add(out, ",", i > 0);
        add_string(keys[i].key, out);
        fm_buffer_add_byte(out, ':');
        fm_json_canonical(fm_json_value_of(keys[i].key), out);
    }
    fm_buffer_add_byte(out, '}');
    fm_buffer_free(&names);
    if (keys != few) {
        free(keys);
    }
}

void fm_json_canonical(const fm_json *node, fm_buffer *out)
{
    switch ((fm_json_type)node->type) {
    case FM_JSON_NULL:
    case FM_JSON_BOOLEAN:
        fm_buffer_add_span(out, fm_json_text(node));
        break;
    case FM_JSON_NUMBER:
        add_number(fm_json_text(node), out);
        break;
    case FM_JSON_STRING:
        add_string(node, out);
        break;
    case FM_JSON_ARRAY:
        if (is_plain_list(node)) {
            fm_buffer_add_span(out, fm_json_text(node));
            break;
        }
        fm_buffer_add_byte(out, '[');
        FM_JSON_EACH_ELEMENT(element, node) {
            fm_buffer_add(out, ",", element != node + 1);
            fm_json_canonical(element, out);
        }
        fm_buffer_add_byte(out, ']');
        break;
    case FM_JSON_OBJECT:
        add_object(node, out);
        break;
    }
}
