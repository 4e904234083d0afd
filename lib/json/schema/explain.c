/* Saying what a schema expected of a value. */
#include "text/spelling.h"
#include "json/path.h"
#include "json/schema/parts.h"
#include "json/write.h"

#include <inttypes.h>

/* The keywords whose expectation is some words and then their own value. */
static const char *const expectations[] = {
    [FM_KEYWORD_CONST] = "",
    [FM_KEYWORD_ENUM] = "one of ",
    [FM_KEYWORD_NOT] = "a value that does not fit ",
    [FM_KEYWORD_MINIMUM] = "a number of at least ",
    [FM_KEYWORD_MAXIMUM] = "a number of at most ",
    [FM_KEYWORD_EXCLUSIVE_MINIMUM] = "a number above ",
    [FM_KEYWORD_EXCLUSIVE_MAXIMUM] = "a number below ",
    [FM_KEYWORD_MULTIPLE_OF] = "a multiple of ",
    [FM_KEYWORD_PATTERN] = "a string that matches ",
};

static void explain_count(fm_schema_miss miss, uint64_t bound, fm_error *message)
{
    fm_error_append(message, "%s %" PRIu64 " %s%s", miss.count < bound ? "at least" : "at most",
                    bound,
                    miss.node->type == FM_JSON_STRING  ? "character"
                    : miss.node->type == FM_JSON_ARRAY ? "element"
                                                       : "member",
                    fm_plural(bound));
}

static void explain_missing(fm_schema_miss miss, fm_error *message)
{
    fm_error_append(message, "the key %s, but there is none", fm_show_value(miss.detail).text);
    fm_spelling spelling = {.word = fm_json_raw_string(miss.detail)};
    FM_JSON_EACH_KEY(key, miss.node) {
        fm_spelling_offer(&spelling, fm_json_raw_string(key));
    }
    if (fm_spelling_is_close(&spelling)) {
        fm_error_append(message, "; the nearest is \"%s\"", FM_SHOW(spelling.nearest));
    }
}

static void explain_unlisted(const fm_schema_choices *names, const fm_json *key, fm_error *message)
{
    fm_error_append(message, "only the keys that the schema names, not %s",
                    fm_show_value(key).text);
    fm_spelling spelling = {.word = fm_json_raw_string(key)};
    for (size_t i = 0; names != NULL && i < names->texts.count; i++) {
        fm_spelling_offer(&spelling, names->texts.keys[i]);
    }
    fm_spelling_suggest(&spelling, message);
}

static void explain(const fm_schema *schema, fm_schema_miss miss, fm_error *message)
{
    const fm_schema_part *part = fm_schema_part_of(schema, miss.rule);
    fm_error_append(message, "expected ");
    switch (part->keyword) {
    case FM_KEYWORD_NONE:
        fm_error_append(message, "nothing here");
        break;
    case FM_KEYWORD_TYPE:
        fm_error_append(message, "%s", fm_types_describe(part->types, " or ").text);
        break;
    case FM_KEYWORD_ANY_OF:
    case FM_KEYWORD_ONE_OF:
        fm_error_append(message, "a value that fits %s of the %" PRIu32 " choices of %s",
                        miss.count == 0 ? "one" : "only one", fm_json_value_of(miss.rule)->count,
                        part->keyword == FM_KEYWORD_ANY_OF ? "anyOf" : "oneOf");
        break;
    case FM_KEYWORD_MIN_SIZE:
    case FM_KEYWORD_MAX_SIZE:
        explain_count(miss, part->size, message);
        fm_error_append(message, ", not %" PRIu64, miss.count);
        return;
    case FM_KEYWORD_CONTAINS:
        explain_count(
            miss, miss.count < part->contains.least ? part->contains.least : part->contains.most,
            message);
        fm_error_append(message, " to fit %s, not %" PRIu64,
                        fm_show_value(fm_json_value_of(miss.rule)).text, miss.count);
        return;
    case FM_KEYWORD_UNIQUE_ITEMS:
        fm_error_append(message, "no element twice, but %s is repeated",
                        fm_show_value(miss.detail).text);
        return;
    case FM_KEYWORD_ADDITIONAL_PROPERTIES:
        explain_unlisted(part->covered.names, miss.detail, message);
        return;
    case FM_KEYWORD_REQUIRED:
    case FM_KEYWORD_DEPENDENT_REQUIRED:
        explain_missing(miss, message);
        return;
    default:
        fm_error_append(message, "%s%s", expectations[part->keyword],
                        fm_show_value(fm_json_value_of(miss.rule)).text);
    }
    fm_error_append(message, ", not %s", fm_show_value(miss.node).text);
}

void fm_schema_explain(const fm_schema *schema, const fm_schema_validator *validator,
                       const fm_json *root, fm_error *message)
{
    explain(schema, validator->miss, message);
    if (validator->closest.node != NULL) {
        fm_error_append(message, "; the closest, at %s, ",
                        fm_path_show(root, validator->closest.node).text);
        explain(schema, validator->closest, message);
    }
}

bool fm_schema_wanted_number(const fm_schema *schema, const fm_schema_validator *validator)
{
    const fm_schema_part *part = fm_schema_part_of(schema, validator->miss.rule);
    return part->keyword == FM_KEYWORD_TYPE && (part->types & FM_TYPES_NUMBER) != 0;
}
