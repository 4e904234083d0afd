/* Checking a condition's options, and reading the files and patterns that they name. */
#include "deepmap/verbs/checks/criteria.h"

#include <stdlib.h>

static bool add_choices(fm_criteria *criteria, fm_job *job, fm_error *error)
{
    fm_cells cells = {0};
    bool ok = fm_cells_split(&cells, fm_span_of(criteria->tests->one_of), error);
    for (size_t i = 0; ok && i < cells.count; i++) {
        size_t number = 0;
        ok = fm_table_add(&criteria->choices, cells.items[i], &number, error);
        if (ok && fm_json_is_number(cells.items[i])) {
            fm_buffer_clear(&job->decoded);
            fm_add_plain_number(&job->decoded, cells.items[i]);
            ok = fm_table_add(&criteria->number_choices, fm_buffer_span(&job->decoded), &number,
                              error);
        }
    }
    fm_cells_free(&cells);
    return ok;
}

static bool check_bound(const char *option, const char *text, fm_error *error)
{
    double value = 0;
    return text == NULL || fm_parse_double(fm_span_of(text), &value) ||
           fm_fail_usage(error, "%s needs a number, not '%s'", option, FM_SHOW_TEXT(text));
}

static bool check_bounds(const fm_tests *tests, fm_error *error)
{
    if (!check_bound("--min", tests->min, error) || !check_bound("--max", tests->max, error)) {
        return false;
    }
    if (tests->min != NULL && tests->max != NULL &&
        fm_compare_numbers(fm_span_of(tests->min), fm_span_of(tests->max)) > 0) {
        return fm_fail_usage(error, "--min is above --max, so nothing could pass");
    }
    return tests->min_length <= tests->max_length ||
           fm_fail_usage(error, "--min-length is above --max-length, so nothing could pass");
}

static bool read_bounds(fm_criteria *criteria, fm_error *error)
{
    const fm_tests *tests = criteria->tests;
    if ((tests->since != NULL && !fm_check_argument("--since", tests->since, error)) ||
        (tests->before != NULL && !fm_check_argument("--before", tests->before, error)) ||
        !fm_bound_parse(&criteria->since, "--since", tests->since, error) ||
        !fm_bound_parse(&criteria->before, "--before", tests->before, error)) {
        return false;
    }
    return tests->since == NULL || tests->before == NULL ||
           criteria->since.time.has_zone != criteria->before.time.has_zone ||
           fm_bound_side_of(&criteria->before, criteria->since.text) != FM_SIDE_SINCE ||
           fm_fail_usage(error, "--since is not before --before, so nothing could pass");
}

static bool check_partners(const fm_tests *tests, fm_error *error)
{
    const fm_texts *lists = tests->lists;
    const bool compares = fm_tests_other_files(tests);
    if (tests->empty && tests->not_empty) {
        return fm_fail_usage(error, "--empty and --not-empty cannot be used together");
    }
    if (tests->ignore_case && lists[FM_LIST_MATCH].count + lists[FM_LIST_CONTAINS_ANY].count == 0) {
        return fm_fail_usage(error, "--ignore-case needs --match or --contains-any in its "
                                    "condition; for --in and --unique, use --words");
    }
    if (!tests->near && (tests->bands != 0 || tests->band_size != 0 || tests->fold_digits)) {
        return fm_fail_usage(error, "--%s needs --near in its condition",
                             tests->fold_digits  ? "fold-digits"
                             : tests->bands != 0 ? "bands"
                                                 : "band-size");
    }
    if (!compares && (tests->near || tests->ngram != 0 || lists[FM_LIST_THEIR].count > 0)) {
        return fm_fail_usage(error, "--%s needs --in or --not-in in its condition",
                             tests->near         ? "near"
                             : tests->ngram != 0 ? "ngram"
                                                 : "their");
    }
    return !tests->words || compares || tests->unique || tests->same_as != NULL ||
           fm_fail_usage(error,
                         "--words needs --in, --not-in, --unique or --same-as in its condition");
}

static bool compile_patterns(fm_criteria *criteria, fm_error *error)
{
    const fm_texts sources = criteria->tests->lists[FM_LIST_MATCH];
    const unsigned flags = criteria->tests->ignore_case ? FM_PATTERN_IGNORE_CASE : FM_PATTERN_PLAIN;
    criteria->patterns = fm_allocate(sources.count, sizeof *criteria->patterns, error);
    bool ok = criteria->patterns != NULL;
    for (size_t i = 0; ok && i < sources.count; i++) {
        ok = fm_pattern_compile(&criteria->patterns[criteria->pattern_count++],
                                fm_span_of(sources.items[i]), flags, error);
    }
    return ok;
}

static bool read_files(fm_criteria *criteria, fm_job *lead, fm_error *error)
{
    const fm_tests *tests = criteria->tests;
    const fm_texts phrases = tests->lists[FM_LIST_CONTAINS_ANY];
    criteria->needs_measures = tests->schema != NULL && fm_is_quality_schema(tests->schema);
    criteria->phrases.ignores_case = tests->ignore_case;
    return (phrases.count == 0 ||
            fm_phrase_list_read(&criteria->phrases, phrases, lead->limit, error)) &&
           (tests->schema == NULL || fm_read_schema(&criteria->schema, &criteria->schema_text,
                                                    tests->schema, lead->limit, error)) &&
           fm_read_hosts(&criteria->hosts, tests->lists[FM_LIST_HOST_IN], error) &&
           fm_item_set_read(&criteria->wanted, lead, tests, FM_LIST_IN, error) &&
           fm_item_set_read(&criteria->unwanted, lead, tests, FM_LIST_NOT_IN, error);
}

bool fm_criteria_prepare(fm_criteria *criteria, fm_job *lead, const fm_tests *tests,
                         fm_error *error)
{
    criteria->tests = tests;
    const bool ok =
        check_partners(tests, error) &&
        (tests->type == NULL || fm_types_parse("--type", tests->type, &criteria->types, error)) &&
        check_bounds(tests, error) &&
        (tests->one_of == NULL || add_choices(criteria, lead, error)) &&
        (tests->array_of == NULL ||
         fm_types_parse("--array-of", tests->array_of, &criteria->element_types, error)) &&
        (tests->equals == NULL ||
         fm_canonical_argument("--equals", tests->equals, &criteria->equal, error)) &&
        read_bounds(criteria, error) && compile_patterns(criteria, error) &&
        read_files(criteria, lead, error);
    criteria->allows_null = tests->nullable || (criteria->types & FM_TYPES_NULL) != 0 ||
                            fm_span_is(fm_buffer_span(&criteria->equal), "null");
    criteria->needs_number = tests->min != NULL || tests->max != NULL || tests->positive_int;
    criteria->takes_number =
        criteria->needs_number || (criteria->types & FM_TYPES_NUMBER) != 0 ||
        (criteria->equal.size > 0 && fm_json_is_number(fm_buffer_span(&criteria->equal)));
    criteria->needs_string = tests->since != NULL || tests->before != NULL ||
                             criteria->pattern_count > 0 || criteria->hosts.count > 0 ||
                             tests->lists[FM_LIST_CONTAINS_ANY].count > 0;
    return ok && fm_buffer_check(&lead->decoded, error);
}

void fm_criteria_free(fm_criteria *criteria)
{
    fm_table_free(&criteria->choices);
    fm_table_free(&criteria->number_choices);
    fm_buffer_free(&criteria->equal);
    for (size_t i = 0; i < criteria->pattern_count; i++) {
        fm_pattern_free(&criteria->patterns[i]);
    }
    free(criteria->patterns);
    fm_phrases_free(&criteria->phrases.phrases);
    fm_hosts_free(&criteria->hosts);
    fm_schema_free(&criteria->schema);
    fm_buffer_free(&criteria->schema_text);
    fm_item_set_free(&criteria->wanted);
    fm_item_set_free(&criteria->unwanted);
}
