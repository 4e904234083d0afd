/* Saying why a node failed a test. */
#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/typing.h"
#include "deepmap/verbs/checks/criteria.h"

#include <inttypes.h>

static void add_list(const char *start, fm_texts list, fm_error *error)
{
    for (size_t i = 0; i < list.count; i++) {
        fm_error_append(error, "%s '%s'", i == 0 ? start : " or", FM_SHOW_TEXT(list.items[i]));
    }
}

static void add_expected(const fm_criteria *criteria, const fm_tester *tester, fm_test test,
                         fm_error *error)
{
    const fm_tests *tests = criteria->tests;
    switch (test) {
    case FM_TEST_NOT_NULL:
    case FM_TEST_TYPE:
        fm_error_append(error, "%s",
                        tests->type == NULL ? "a value"
                                            : fm_types_describe(criteria->types, " or ").text);
        break;
    case FM_TEST_LEAF:
        fm_error_append(error, "a %s", criteria->needs_string ? "string" : "single value");
        break;
    case FM_TEST_NUMBER:
        fm_error_append(error, "a number");
        break;
    case FM_TEST_SPELLING:
    case FM_TEST_ZONE:
        fm_error_append(error, "%s '%s'",
                        test == FM_TEST_ZONE ? "a time with a zone, to compare with"
                                             : "a string spelt like",
                        FM_SHOW_TEXT(tests->since != NULL ? tests->since : tests->before));
        break;
    case FM_TEST_POSITIVE_INT:
        fm_error_append(error, "a positive integer or a non-empty list of them");
        break;
    case FM_TEST_ONE_OF:
        fm_error_append(error, "one of %s", FM_SHOW_TEXT(tests->one_of));
        break;
    case FM_TEST_EQUALS:
        fm_error_append(error, "%s", FM_SHOW_TEXT(tests->equals));
        break;
    case FM_TEST_SAME_AS:
        fm_error_append(error, "the value of '%s', %s", FM_SHOW_TEXT(tests->same_as),
                        fm_show_value(tester->value).text);
        break;
    case FM_TEST_ARRAY_OF:
    case FM_TEST_ELEMENT_TYPE:
        fm_error_append(error, "%s%s", test == FM_TEST_ARRAY_OF ? "an array of " : "",
                        fm_types_describe(criteria->element_types, " or ").text);
        break;
    case FM_TEST_MIN:
        fm_error_append(error, "a number of at least %s", tests->min);
        break;
    case FM_TEST_MAX:
        fm_error_append(error, "a number of at most %s", tests->max);
        break;
    case FM_TEST_MIN_LENGTH:
        fm_error_append(error, "a string or array of length %" PRIu64 " or more",
                        tests->min_length);
        break;
    case FM_TEST_MAX_LENGTH:
        fm_error_append(error, "a string or array of length %" PRIu64 " or less",
                        tests->max_length);
        break;
    case FM_TEST_EMPTY:
    case FM_TEST_NOT_EMPTY:
        fm_error_append(error, "%s string, array or object",
                        test == FM_TEST_EMPTY ? "an empty" : "a non-empty");
        break;
    case FM_TEST_STRING:
        fm_error_append(error, "a string");
        break;
    case FM_TEST_SINCE:
        fm_error_append(error, "'%s' or later", FM_SHOW_TEXT(tests->since));
        break;
    case FM_TEST_BEFORE:
        fm_error_append(error, "a string before '%s'", FM_SHOW_TEXT(tests->before));
        break;
    case FM_TEST_MATCH:
        add_list("a string that matches", tests->lists[FM_LIST_MATCH], error);
        break;
    case FM_TEST_CONTAINS_ANY:
        add_list("a string with a phrase of", tests->lists[FM_LIST_CONTAINS_ANY], error);
        break;
    case FM_TEST_HOST_IN:
        add_list("a URL with a host of", tests->lists[FM_LIST_HOST_IN], error);
        break;
    case FM_TEST_URL:
        fm_error_append(error, "a URL");
        break;
    case FM_TEST_IN:
        add_list("a value that is in", tests->lists[FM_LIST_IN], error);
        break;
    case FM_TEST_SCHEMA:
    case FM_TEST_MEASURES:
    case FM_TEST_CELL_TYPE:
    case FM_TEST_NOT_IN:
        break;
    }
}

static void explain_match(fm_item_match match, const fm_json *node, fm_error *message)
{
    fm_error_append(message, "expected a value that is not in '%s', but its item %" PRIu64 " has ",
                    FM_SHOW_TEXT(match.path), match.item);
    if (match.words.size > 0) {
        fm_error_append(message, "the words '%s'", FM_SHOW(match.words));
    } else {
        fm_error_append(message, "%s", fm_show_value(node).text);
    }
}

void fm_criteria_explain(const fm_criteria *criteria, const fm_tester *tester, fm_job *job,
                         fm_verdict verdict, fm_error *message)
{
    const fm_json *node = verdict.node;
    fm_fail(message, "at %s: ", fm_job_path(job, node).text);
    if (verdict.test == FM_TEST_SCHEMA || verdict.test == FM_TEST_CELL_TYPE ||
        verdict.test == FM_TEST_MEASURES) {
        fm_schema_explain(&criteria->schema, &tester->validator, job->root, message);
    } else if (verdict.test == FM_TEST_NOT_IN && criteria->tests->near) {
        fm_error_append(
            message, "expected a text that is near none in '%s', but its item %" PRIu64 " is near",
            FM_SHOW_TEXT(tester->match.path), tester->match.item);
    } else if (verdict.test == FM_TEST_NOT_IN) {
        explain_match(tester->match, node, message);
    } else {
        fm_error_append(message, "expected ");
        add_expected(criteria, tester, verdict.test, message);
        fm_error_append(message, ", not %s", fm_show_value(node).text);
    }
    if (verdict.test == FM_TEST_NOT_NULL) {
        fm_error_append(message, "; --nullable allows that");
    } else if ((verdict.test == FM_TEST_MIN_LENGTH || verdict.test == FM_TEST_MAX_LENGTH) &&
               (node->type == FM_JSON_STRING || node->type == FM_JSON_ARRAY)) {
        fm_error_append(message, " of length %" PRIu64, fm_job_length(job, node));
    } else if (verdict.test == FM_TEST_LEAF && node->type == FM_JSON_OBJECT && node == job->root) {
        fm_error_append(message, "; name a field with --at");
    } else if (verdict.test == FM_TEST_LEAF) {
        fm_error_append(message,
                        "; --at '%s[]' tests each value in it, and with --any one is enough",
                        fm_job_path(job, node).text);
    } else if (verdict.test == FM_TEST_MEASURES) {
        fm_error_append(message,
                        "; %s needs all that 'deepmap measure' adds, so name that, as with --at "
                        "measures, and leave out --only",
                        criteria->tests->schema);
    } else if (verdict.test == FM_TEST_URL) {
        fm_error_append(message, "; name the URL's field with --at");
    } else if (verdict.test == FM_TEST_NUMBER && fm_span_count(fm_json_text(node), ' ') > 3) {
        fm_error_append(message, "; a text's length takes --min-length and --max-length");
    } else if (verdict.test == FM_TEST_NUMBER) {
        fm_error_append(message, "%s", fm_job_number_advice(job, node));
    } else if (verdict.test == FM_TEST_SPELLING) {
        fm_error_append(message, node->type == FM_JSON_STRING
                                     ? "; rewrite dates as 2024-01-31 with 'deepmap replace', or "
                                       "name a missing value with --null TEXT"
                                     : "; numbers take --min and --max");
    } else if (verdict.test == FM_TEST_ZONE) {
        fm_error_append(message, "; leave the zone out of the bound");
    } else if (verdict.test == FM_TEST_CELL_TYPE) {
        fm_error_append(message, "; cells and lines are strings without --numbers");
    }
}
