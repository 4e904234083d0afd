#include "deepmap/verbs/checks/tests.h"

#include <stdlib.h>

/* clang-format off */
#define TEST(name, kind, member) name, fm_option_##kind, offsetof(fm_condition_list, current.member)

static bool end_condition(fm_condition_list *list, bool is_alone, fm_error *error);

static bool parse_and(const fm_option *option, const char *text, void *list, fm_error *error)
{
    (void)option;
    (void)text;
    return end_condition(list, false, error);
}

const fm_option fm_test_options[] = {
    {"type", 0, TEST("T,...", text, type), "is null, boolean, number, integer, string, array, object...", NULL},
    {"one-of", 0, TEST("A,B,...", text, one_of), "is one of these", NULL},
    {"equals", 0, TEST("JSON", text, equals), "is this value", NULL},
    {"same-as", 0, TEST("FIELD", text, same_as), "equals this field of the same record", NULL},
    {"min", 0, TEST("X", text, min), "is a number, X or more", NULL},
    {"max", 0, TEST("X", text, max), "is a number, X or less", NULL},
    {"positive-int", 0, TEST(NULL, flag, positive_int), "is an integer above 0, or a non-empty list of such", NULL},
    {"array-of", 0, TEST("T,...", text, array_of), "is an array of these types", NULL},
    {"min-length", 0, TEST("N", count, min_length), "has N elements or characters, or more", NULL},
    {"max-length", 0, TEST("N", count, max_length), "has N elements or characters, or fewer", NULL},
    {"empty", 0, TEST(NULL, flag, empty), "is an empty string, array or object", NULL},
    {"not-empty", 0, TEST(NULL, flag, not_empty), "is a string, array or object, and not empty", NULL},
    {"match", 0, TEST("PATTERN", texts, lists[FM_LIST_MATCH]), "is a string with a match; may repeat", NULL},
    {"contains-any", 0, TEST("FILE", inputs, lists[FM_LIST_CONTAINS_ANY]), "is a string that contains a line of FILE; may repeat", NULL},
    {"host-in", 0, TEST("FILE", inputs, lists[FM_LIST_HOST_IN]), "is a URL at or under a host in FILE; may repeat", NULL},
    {"ignore-case", 0, TEST(NULL, flag, ignore_case), "in patterns and phrases", NULL},
    {"since", 0, TEST("TEXT", text, since), "is a string, TEXT or later, as a date 2024-01-31", NULL},
    {"before", 0, TEST("TEXT", text, before), "is a string before TEXT", NULL},
    {"schema", 0, TEST("FILE", input, schema), "fits this JSON Schema, or the rules gopher or fineweb", NULL},
    {"unique", 0, TEST(NULL, flag, unique), "has not been picked before", NULL},
    {"in", 0, TEST("FILE", inputs, lists[FM_LIST_IN]), "is at the same path in FILE; may repeat", NULL},
    {"not-in", 0, TEST("FILE", inputs, lists[FM_LIST_NOT_IN]), "is not; may repeat", NULL},
    {"their", 0, TEST("PATH", texts, lists[FM_LIST_THEIR]), "the path in that FILE, if it is another; may repeat", NULL},
    {"words", 0, TEST(NULL, flag, words), "compare strings by their words: no case, accents or punctuation", NULL},
    {"ngram", 0, TEST("N", positive, ngram), "compare runs of N words", NULL},
    {"near", 0, TEST(NULL, flag, near), "a similar text in FILE counts, as for dedupe", NULL},
    {"bands", 0, TEST("N", positive, bands), "more bands find less similar texts (default 14)", NULL},
    {"band-size", 0, TEST("N", positive, band_size), "larger bands need more similar texts (default 8)", NULL},
    {"fold-digits", 0, TEST(NULL, flag, fold_digits), "for --near, all numbers in strings are alike", NULL},
    {"optional", 0, TEST(NULL, flag, optional), "a record may lack the path", NULL},
    {"nullable", 0, TEST(NULL, flag, nullable), "null passes", NULL},
    {"any", 0, TEST(NULL, flag, any), "one picked node that passes is enough", NULL},
    {"not", 0, TEST(NULL, flag, negated), "the condition must not hold", NULL},
    {"and", 0, NULL, parse_and, 0, "start another condition, with its own --at and tests", NULL},
    {0},
};
/* clang-format on */

const fm_option_rule fm_test_rules[] = {
    {"unique", .excludes = "task",
     .reason = "it needs all the records, and a task has only a share"},
    {0},
};

static const char test_names[] =
    "type one-of array-of equals min max positive-int empty not-empty min-length max-length since "
    "before schema match contains-any in not-in unique host-in same-as";

static bool end_condition(fm_condition_list *list, bool is_alone, fm_error *error)
{
    if (list->current.count == 0 && list->current.lists[FM_LIST_AT].count == 0 && !is_alone) {
        return fm_fail_usage(error, "--and needs an --at or a test on each side");
    }
    if (!FM_RESERVE(list->items, list->capacity, list->count + 1)) {
        return fm_fail_memory(error);
    }
    fm_tests *tests = &list->items[list->count++];
    *tests = list->current;
    tests->max_length = tests->has_max_length ? tests->max_length : UINT64_MAX;
    list->current = (fm_tests){0};
    list->has_late_path = false;
    return true;
}

bool fm_condition_list_note(void *settings, const char *name, fm_error *error)
{
    fm_condition_list *list = settings;
    fm_tests *tests = &list->current;
    const bool is_path = strcmp(name, "at") == 0;
    const bool is_test = fm_span_is_among(fm_span_of(name), test_names);
    tests->lists[FM_LIST_AT].count += is_path;
    if (list->has_late_path && is_test) {
        return fm_fail_usage(
            error,
            "--%s would apply to every --at, and so would the tests before; to give "
            "a path tests of its own put --and before it, or else give all paths first",
            name);
    }
    list->has_late_path |= is_path && tests->count > 0;
    tests->count += is_test;
    tests->has_max_length |= strcmp(name, "max-length") == 0;
    tests->tests_length |= tests->has_max_length || strcmp(name, "min-length") == 0;
    return true;
}

bool fm_condition_list_finish(fm_condition_list *list, fm_texts paths, fm_error *error)
{
    if (!end_condition(list, list->count == 0, error)) {
        return false;
    }
    for (size_t i = 0, used = 0; i < list->count; i++) {
        fm_texts *own = &list->items[i].lists[FM_LIST_AT];
        own->items = own->count > 0 ? paths.items + used : NULL;
        used += own->count;
    }
    return true;
}

void fm_condition_list_free(fm_condition_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        for (size_t kind = FM_LIST_AT + 1; kind < FM_TEST_LISTS; kind++) {
            free(list->items[i].lists[kind].items);
        }
    }
    free(list->items);
}
