#include "json/schema/keywords.h"

#include "text/spelling.h"
#include "json/write.h"

static const char *const form_names[] = {
    [FM_FORM_BOOLEAN] = "true or false",
    [FM_FORM_NUMBER] = "a number",
    [FM_FORM_DIVISOR] = "a number above 0, of 37 digits at most",
    [FM_FORM_COUNT] = "an integer of 0 or more",
    [FM_FORM_STRING] = "a string",
    [FM_FORM_ARRAY] = "an array",
    [FM_FORM_TYPE_NAMES] =
        "null, boolean, integer, number, string, array or object, or an array of those",
    [FM_FORM_NAMES] = "an array of strings",
    [FM_FORM_NAMES_BY_NAME] = "an object of arrays of strings",
    [FM_FORM_SCHEMA] = "a schema, which is an object, true or false",
    [FM_FORM_SCHEMAS] = "an array of one schema or more",
    [FM_FORM_SCHEMAS_BY_NAME] = "an object of schemas",
};

static const fm_known_keyword keywords[] = {
    {"type", FM_FORM_TYPE_NAMES, FM_KEYWORD_TYPE, FM_TYPES_ANY},
    {"const", FM_FORM_ANYTHING, FM_KEYWORD_CONST, FM_TYPES_ANY},
    {"enum", FM_FORM_ARRAY, FM_KEYWORD_ENUM, FM_TYPES_ANY},
    {"$ref", FM_FORM_STRING, FM_KEYWORD_REF, FM_TYPES_ANY},
    {"allOf", FM_FORM_SCHEMAS, FM_KEYWORD_ALL_OF, FM_TYPES_ANY},
    {"anyOf", FM_FORM_SCHEMAS, FM_KEYWORD_ANY_OF, FM_TYPES_ANY},
    {"oneOf", FM_FORM_SCHEMAS, FM_KEYWORD_ONE_OF, FM_TYPES_ANY},
    {"not", FM_FORM_SCHEMA, FM_KEYWORD_NOT, FM_TYPES_ANY},
    {"if", FM_FORM_SCHEMA, FM_KEYWORD_IF, FM_TYPES_ANY},
    {"minimum", FM_FORM_NUMBER, FM_KEYWORD_MINIMUM, FM_TYPES_NUMBER},
    {"maximum", FM_FORM_NUMBER, FM_KEYWORD_MAXIMUM, FM_TYPES_NUMBER},
    {"exclusiveMinimum", FM_FORM_NUMBER, FM_KEYWORD_EXCLUSIVE_MINIMUM, FM_TYPES_NUMBER},
    {"exclusiveMaximum", FM_FORM_NUMBER, FM_KEYWORD_EXCLUSIVE_MAXIMUM, FM_TYPES_NUMBER},
    {"multipleOf", FM_FORM_DIVISOR, FM_KEYWORD_MULTIPLE_OF, FM_TYPES_NUMBER},
    {"minLength", FM_FORM_COUNT, FM_KEYWORD_MIN_SIZE, FM_TYPES_STRING},
    {"maxLength", FM_FORM_COUNT, FM_KEYWORD_MAX_SIZE, FM_TYPES_STRING},
    {"pattern", FM_FORM_STRING, FM_KEYWORD_PATTERN, FM_TYPES_STRING},
    {"minItems", FM_FORM_COUNT, FM_KEYWORD_MIN_SIZE, FM_TYPES_ARRAY},
    {"maxItems", FM_FORM_COUNT, FM_KEYWORD_MAX_SIZE, FM_TYPES_ARRAY},
    {"prefixItems", FM_FORM_SCHEMAS, FM_KEYWORD_PREFIX_ITEMS, FM_TYPES_ARRAY},
    {"items", FM_FORM_SCHEMA, FM_KEYWORD_ITEMS, FM_TYPES_ARRAY},
    {"contains", FM_FORM_SCHEMA, FM_KEYWORD_CONTAINS, FM_TYPES_ARRAY},
    {"uniqueItems", FM_FORM_BOOLEAN, FM_KEYWORD_UNIQUE_ITEMS, FM_TYPES_ARRAY},
    {"minProperties", FM_FORM_COUNT, FM_KEYWORD_MIN_SIZE, FM_TYPES_OBJECT},
    {"maxProperties", FM_FORM_COUNT, FM_KEYWORD_MAX_SIZE, FM_TYPES_OBJECT},
    {"properties", FM_FORM_SCHEMAS_BY_NAME, FM_KEYWORD_PROPERTIES, FM_TYPES_OBJECT},
    {"patternProperties", FM_FORM_SCHEMAS_BY_NAME, FM_KEYWORD_PATTERN_PROPERTIES, FM_TYPES_OBJECT},
    {"additionalProperties", FM_FORM_SCHEMA, FM_KEYWORD_ADDITIONAL_PROPERTIES, FM_TYPES_OBJECT},
    {"propertyNames", FM_FORM_SCHEMA, FM_KEYWORD_PROPERTY_NAMES, FM_TYPES_OBJECT},
    {"required", FM_FORM_NAMES, FM_KEYWORD_REQUIRED, FM_TYPES_OBJECT},
    {"dependentRequired", FM_FORM_NAMES_BY_NAME, FM_KEYWORD_DEPENDENT_REQUIRED, FM_TYPES_OBJECT},
    {"then", .form = FM_FORM_SCHEMA},
    {"else", .form = FM_FORM_SCHEMA},
    {"minContains", .form = FM_FORM_COUNT},
    {"maxContains", .form = FM_FORM_COUNT},
    {"$defs", .form = FM_FORM_SCHEMAS_BY_NAME},
    {"definitions", .form = FM_FORM_SCHEMAS_BY_NAME},
    {"$id", .form = FM_FORM_STRING},
    {"$anchor", .form = FM_FORM_STRING},
    {.name = "$schema"},
    {.name = "$comment"},
    {.name = "title"},
    {.name = "description"},
    {.name = "default"},
    {.name = "examples"},
    {.name = "deprecated"},
    {.name = "readOnly"},
    {.name = "writeOnly"},
    {.name = "format"},
    {.name = "contentEncoding"},
    {.name = "contentMediaType"},
    {.name = "contentSchema"},
    {.name = "example"}, /* these two are OpenAPI's, which Pydantic writes too */
    {.name = "discriminator"},
};

_Static_assert(FM_COUNT(keywords) <= 64, "the keywords of one schema are a bit each");

static fm_types type_named(const fm_json *name)
{
    for (fm_json_type type = FM_JSON_NULL; type <= FM_JSON_OBJECT; type++) {
        if (fm_json_is_text(name, fm_json_type_name(type))) {
            return 1U << type | (type == FM_JSON_NUMBER ? FM_TYPES_NUMBER : 0);
        }
    }
    return fm_json_is_text(name, "integer") ? FM_TYPES_INTEGER : 0;
}

fm_types fm_keyword_types(const fm_json *names)
{
    if (names->type != FM_JSON_ARRAY) {
        return type_named(names);
    }
    fm_types types = 0;
    FM_JSON_EACH_ELEMENT(name, names) {
        if (type_named(name) == 0) {
            return 0;
        }
        types |= type_named(name);
    }
    return types;
}

/* Ten times a remainder must fit in 128 bits. */
static bool is_divisor(fm_span text)
{
    fm_decimal number;
    return fm_decimal_parse(text, '.', &number) && !number.is_negative && number.count > 0 &&
           number.count <= 37;
}

static bool has_form(const fm_json *value, fm_keyword_form form)
{
    const fm_span text = fm_json_text(value);
    const bool is_number = value->type == FM_JSON_NUMBER && fm_is_finite(text);
    bool ok = true;
    switch (form) {
    case FM_FORM_ANYTHING:
        break;
    case FM_FORM_BOOLEAN:
        return value->type == FM_JSON_BOOLEAN;
    case FM_FORM_NUMBER:
        return is_number;
    case FM_FORM_DIVISOR:
        return is_number && is_divisor(text);
    case FM_FORM_COUNT:
        return is_number && fm_is_integer(text) && fm_compare_numbers(text, fm_span_of("0")) >= 0;
    case FM_FORM_STRING:
        return value->type == FM_JSON_STRING;
    case FM_FORM_ARRAY:
        return value->type == FM_JSON_ARRAY;
    case FM_FORM_TYPE_NAMES:
        return fm_keyword_types(value) != 0;
    case FM_FORM_SCHEMA:
        return value->type == FM_JSON_OBJECT || value->type == FM_JSON_BOOLEAN;
    case FM_FORM_NAMES:
    case FM_FORM_SCHEMAS:
        if (value->type != FM_JSON_ARRAY) {
            return false;
        }
        FM_JSON_EACH_ELEMENT(element, value) {
            ok &= has_form(element, form == FM_FORM_NAMES ? FM_FORM_STRING : FM_FORM_SCHEMA);
        }
        return ok && (form == FM_FORM_NAMES || value->count > 0);
    case FM_FORM_NAMES_BY_NAME:
    case FM_FORM_SCHEMAS_BY_NAME:
        if (value->type != FM_JSON_OBJECT) {
            return false;
        }
        FM_JSON_EACH_KEY(key, value) {
            ok &= has_form(fm_json_value_of(key),
                           form == FM_FORM_NAMES_BY_NAME ? FM_FORM_NAMES : FM_FORM_SCHEMA);
        }
    }
    return ok;
}

/* To ignore a keyword that is not known would let records pass that it was meant to stop. */
static void refuse_keyword(const fm_schema *schema, const fm_json *key, fm_error *error)
{
    fm_spelling spelling = {.word = fm_json_raw_string(key)};
    for (size_t i = 0; i < FM_COUNT(keywords); i++) {
        fm_spelling_offer(&spelling, fm_span_of(keywords[i].name));
    }
    fm_schema_refuse(schema, key, error,
                     "the keyword '%s' is not supported; deepmap(1) lists those that are",
                     FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
}

bool fm_keyword_refuse_repeat(const fm_schema *schema, const fm_json *key, fm_error *error)
{
    return fm_schema_refuse(schema, key, error, "the key %s is there twice; remove one",
                            FM_SHOW(fm_json_text(key)));
}

bool fm_keyword_check_schema(const fm_schema *schema, const fm_json *node, fm_error *error)
{
    return has_form(node, FM_FORM_SCHEMA) ||
           fm_schema_refuse(schema, node, error, "expected %s, not %s", form_names[FM_FORM_SCHEMA],
                            fm_show_value(node).text);
}

const fm_known_keyword *fm_keyword_read(const fm_schema *schema, const fm_json *key, uint64_t *met,
                                        fm_error *error)
{
    static const fm_known_keyword extension = {.name = "x-"};
    size_t number = 0;
    while (number < FM_COUNT(keywords) && !fm_json_is_text(key, keywords[number].name)) {
        number++;
    }
    const fm_json *value = fm_json_value_of(key);
    if (fm_span_starts_with(fm_json_raw_string(key), extension.name)) {
        return &extension;
    }
    if (number == FM_COUNT(keywords)) {
        refuse_keyword(schema, key, error);
    } else if ((*met >> number & 1) != 0) {
        fm_keyword_refuse_repeat(schema, key, error);
    } else if (!has_form(value, keywords[number].form)) {
        fm_schema_refuse(schema, key, error, "'%s' needs %s, not %s", keywords[number].name,
                         form_names[keywords[number].form], fm_show_value(value).text);
    } else {
        *met |= UINT64_C(1) << number;
        return &keywords[number];
    }
    return NULL;
}
