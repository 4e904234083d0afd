/* Putting the tests to a node. */
#include "deepmap/verbs/checks/criteria.h"

#include "deepmap/engine/cell_number.h"
#include "deepmap/engine/typing.h"
#include "format/table/value.h"
#include "text/label.h"

/* Whether strings may stand for numbers and for missing values. */
static bool reads_text(const fm_criteria *criteria, const fm_job *job)
{
    return !criteria->is_strict || !fm_decoder_holds_json(job->decoder);
}

static const fm_json *first_not_positive(const fm_criteria *criteria, fm_job *job,
                                         const fm_json *list)
{
    for (const fm_json *node = list; node < fm_json_after(list); node++) {
        fm_json room;
        const fm_json *number =
            reads_text(criteria, job) ? fm_job_as_number(job, node, &room) : node;
        const fm_span text = fm_json_text(number);
        const bool passes = node->type == FM_JSON_ARRAY
                                ? node->count > 0
                                : number->type == FM_JSON_NUMBER && fm_is_integer(text) &&
                                      fm_compare_numbers(text, fm_span_of("0")) > 0;
        if (!passes) {
            return node;
        }
    }
    return NULL;
}

static bool is_choice(const fm_criteria *criteria, fm_job *job, const fm_json *node)
{
    if (node->type == FM_JSON_NUMBER) {
        return fm_table_find(&criteria->number_choices, fm_job_canonical(job, node)) != FM_NONE;
    }
    const fm_span text =
        node->type == FM_JSON_STRING ? fm_json_string(node, &job->decoded) : fm_json_text(node);
    return fm_table_find(&criteria->choices, text) != FM_NONE ||
           (criteria->number_choices.count > 0 && reads_text(criteria, job) &&
            fm_table_find(&criteria->number_choices, fm_plain_label(text)) != FM_NONE);
}

static bool is_within(const fm_json *node, const char *bound, int side)
{
    return bound == NULL || (node->type == FM_JSON_NUMBER && !fm_is_nan(fm_json_text(node)) &&
                             fm_compare_numbers(fm_json_text(node), fm_span_of(bound)) * side >= 0);
}

static fm_verdict judge_size(const fm_criteria *criteria, fm_job *job, const fm_json *node)
{
    const fm_tests *tests = criteria->tests;
    if (tests->tests_length) {
        const bool has_length = node->type == FM_JSON_STRING || node->type == FM_JSON_ARRAY;
        const uint64_t length = fm_job_length(job, node);
        if (length < tests->min_length || (!has_length && tests->max_length == UINT64_MAX)) {
            return (fm_verdict){node, FM_TEST_MIN_LENGTH};
        }
        if (length > tests->max_length || !has_length) {
            return (fm_verdict){node, FM_TEST_MAX_LENGTH};
        }
    }
    const bool can_be_empty = node->type >= FM_JSON_STRING;
    const bool is_empty = node->type == FM_JSON_STRING ? node->size == 2 : node->count == 0;
    if ((tests->empty || tests->not_empty) && (!can_be_empty || is_empty != tests->empty)) {
        return (fm_verdict){node, tests->empty ? FM_TEST_EMPTY : FM_TEST_NOT_EMPTY};
    }
    return (fm_verdict){0};
}

/* A cell has no type of its own. It is a number if --numbers would make it one, as 007 is not. */
static bool has_type(const fm_criteria *criteria, const fm_job *job, const fm_json *node,
                     const fm_json *number)
{
    return criteria->tests->type == NULL || fm_types_hold(criteria->types, node) ||
           (fm_is_text_cell(job, node) && number->type == FM_JSON_NUMBER &&
            number->size + 2 == node->size && fm_types_hold(criteria->types, number));
}

static fm_verdict judge_number(const fm_criteria *criteria, fm_job *job, const fm_json *node,
                               const fm_json *number)
{
    const fm_tests *tests = criteria->tests;
    if (number->type == FM_JSON_STRING && reads_text(criteria, job)) {
        return (fm_verdict){node, FM_TEST_NUMBER};
    }
    if (!is_within(number, tests->min, 1) || !is_within(number, tests->max, -1)) {
        return (fm_verdict){node, is_within(number, tests->min, 1) ? FM_TEST_MAX : FM_TEST_MIN};
    }
    return (fm_verdict){tests->positive_int ? first_not_positive(criteria, job, node) : NULL,
                        FM_TEST_POSITIVE_INT};
}

static fm_verdict judge_value(const fm_criteria *criteria, fm_job *job, const fm_json *node,
                              const fm_json *number)
{
    const fm_tests *tests = criteria->tests;
    if (!has_type(criteria, job, node, number)) {
        return (fm_verdict){node, FM_TEST_TYPE};
    }
    if (fm_json_is_container(node) && (criteria->needs_string || tests->one_of != NULL ||
                                       tests->min != NULL || tests->max != NULL)) {
        return (fm_verdict){node, FM_TEST_LEAF};
    }
    if (tests->one_of != NULL && !is_choice(criteria, job, node)) {
        return (fm_verdict){node, FM_TEST_ONE_OF};
    }
    const fm_span equal = fm_buffer_span(&criteria->equal);
    if (tests->equals != NULL && !fm_span_equal(fm_job_canonical(job, node), equal) &&
        (number->type != FM_JSON_NUMBER || !fm_span_equal(fm_job_canonical(job, number), equal))) {
        return (fm_verdict){node, FM_TEST_EQUALS};
    }
    if (tests->array_of != NULL) {
        if (node->type != FM_JSON_ARRAY) {
            return (fm_verdict){node, FM_TEST_ARRAY_OF};
        }
        FM_JSON_EACH_ELEMENT(element, node) {
            if (!fm_types_hold(criteria->element_types, element)) {
                return (fm_verdict){element, FM_TEST_ELEMENT_TYPE};
            }
        }
    }
    return judge_size(criteria, job, node);
}

static fm_verdict judge_bound(const fm_bound *bound, fm_test test, fm_job *job, const fm_json *node)
{
    if (bound->text.data == NULL) {
        return (fm_verdict){0};
    }
    const fm_side side = node->type == FM_JSON_STRING
                             ? fm_bound_side_of(bound, fm_json_string(node, &job->decoded))
                             : FM_SIDE_OTHER_SPELLING;
    if (side == FM_SIDE_OTHER_SPELLING || side == FM_SIDE_LACKS_ZONE) {
        return (fm_verdict){node, side == FM_SIDE_LACKS_ZONE ? FM_TEST_ZONE : FM_TEST_SPELLING};
    }
    return (fm_verdict){(side == FM_SIDE_SINCE) == (test == FM_TEST_SINCE) ? NULL : node, test};
}

/* These come last, so that the other tests can keep out the values that they would doubt. */
static fm_verdict judge_ranges(const fm_criteria *criteria, fm_job *job, const fm_json *node,
                               const fm_json *number)
{
    fm_verdict verdict =
        criteria->needs_number ? judge_number(criteria, job, node, number) : (fm_verdict){0};
    if (verdict.node == NULL) {
        verdict = judge_bound(&criteria->since, FM_TEST_SINCE, job, node);
    }
    return verdict.node != NULL ? verdict
                                : judge_bound(&criteria->before, FM_TEST_BEFORE, job, node);
}

static bool judge_string(const fm_criteria *criteria, fm_tester *tester, fm_job *job,
                         const fm_json *node, fm_verdict *verdict, fm_error *error)
{
    fm_span text = fm_json_text(node);
    if (node->type == FM_JSON_STRING && !fm_job_text(job, node, &text, error)) {
        return false;
    }
    if (node->type != FM_JSON_STRING && !reads_text(criteria, job)) {
        *verdict = (fm_verdict){node, FM_TEST_STRING};
    } else if (criteria->tests->lists[FM_LIST_CONTAINS_ANY].count > 0 &&
               !fm_phrase_list_finds(&criteria->phrases, text, &job->scratch)) {
        *verdict = (fm_verdict){node, FM_TEST_CONTAINS_ANY};
    } else if (criteria->hosts.count > 0 && !fm_hosts_has(&criteria->hosts, text, &job->scratch)) {
        *verdict = (fm_verdict){node, fm_is_prose(text) ? FM_TEST_URL : FM_TEST_HOST_IN};
    } else if (criteria->pattern_count > 0) {
        fm_next found = FM_NEXT_END;
        for (size_t i = 0; found == FM_NEXT_END && i < criteria->pattern_count; i++) {
            found = fm_pattern_find(&criteria->patterns[i], &tester->matcher, text, 0, error);
        }
        *verdict = (fm_verdict){found == FM_NEXT_ITEM ? NULL : node, FM_TEST_MATCH};
        return found != FM_NEXT_FAILED;
    }
    return true;
}

static bool judge_by_schema(const fm_criteria *criteria, fm_tester *tester, const fm_job *job,
                            const fm_json *node, fm_verdict *verdict, fm_error *error)
{
    const bool ok = fm_schema_validate(&criteria->schema, &tester->validator, node, error);
    const fm_json *miss = tester->validator.miss.node;
    const bool wants_number = ok && miss != NULL && fm_is_text_cell(job, miss) &&
                              fm_schema_wanted_number(&criteria->schema, &tester->validator) &&
                              fm_json_is_number(fm_json_raw_string(miss));
    *verdict = (fm_verdict){miss, wants_number ? FM_TEST_CELL_TYPE : FM_TEST_SCHEMA};
    /* A page that breaks a rule fails at one measure. Only what lacks them fails as a whole. */
    if (criteria->needs_measures && miss == node && node->type != FM_JSON_NULL) {
        verdict->test = FM_TEST_MEASURES;
    }
    return ok;
}

static void add_finding(fm_buffer *out, fm_item_match match, const fm_json *node)
{
    fm_buffer_add_text(out, "\"file\":");
    fm_json_add_string(out, fm_span_of(match.path));
    fm_json_add_key(out, "item");
    fm_add_unsigned(out, match.item);
    fm_json_add_key(out, match.words.size > 0 ? "words" : "value");
    if (match.words.size > 0) {
        fm_json_add_string(out, match.words);
    } else {
        fm_json_add(out, node);
    }
}

/* --report tells of a match even if the node has failed another test. */
static bool judge_by_items(const fm_item_set *set, fm_test test, fm_tester *tester, fm_job *job,
                           const fm_json *node, fm_verdict *verdict, fm_error *error)
{
    const bool awaits_finding = job->options->report != NULL && tester->finding.size == 0;
    if (verdict->node != NULL && !awaits_finding) {
        return true;
    }
    fm_item_match match;
    fm_identity *scratch = set->tests->near ? &tester->near : &tester->identity;
    if (!fm_item_set_find(set, scratch, job, node, &match, error)) {
        return false;
    }
    if (match.path != NULL && awaits_finding) {
        add_finding(&tester->finding, match, node);
    }
    if (verdict->node == NULL && (match.path != NULL) != (test == FM_TEST_IN)) {
        tester->match = match;
        *verdict = (fm_verdict){node, test};
    }
    return fm_buffer_check(&tester->finding, error);
}

static bool is_missing(const fm_criteria *criteria, fm_job *job, const fm_json *node,
                       const fm_json *number)
{
    if (node->type != FM_JSON_STRING || !(criteria->since.is_date || criteria->before.is_date)) {
        return (criteria->needs_number ? number : node)->type == FM_JSON_NULL;
    }
    const fm_span text = fm_json_string(node, &job->decoded);
    return reads_text(criteria, job) &&
           (fm_is_missing_mark(text) || fm_cell_is_null(text, &job->input->table));
}

/* Leaves in tester->identity.text what equal values share. */
static bool find_meaning(const fm_tests *tests, fm_tester *tester, fm_job *job, const fm_json *node,
                         fm_error *error)
{
    if (tests->words || !fm_is_text_cell(job, node)) {
        return fm_identify_node(&tester->identity, job, node, tests->words, error);
    }
    fm_buffer_set(&tester->identity.text, fm_plain_label(fm_json_string(node, &job->decoded)));
    return fm_buffer_check(&tester->identity.text, error);
}

static bool judge_by_other(const fm_tests *tests, fm_tester *tester, fm_job *job,
                           const fm_json *node, fm_verdict *verdict, fm_error *error)
{
    if (tester->value == NULL) {
        tester->value = fm_field_node(tester->other, job->decoder, error);
        if (tester->value == NULL || !find_meaning(tests, tester, job, tester->value, error)) {
            return false;
        }
        const fm_buffer spare = tester->meaning;
        tester->meaning = tester->identity.text;
        tester->identity.text = spare;
    }
    const bool ok = find_meaning(tests, tester, job, node, error);
    const bool is_same =
        fm_span_equal(fm_buffer_span(&tester->identity.text), fm_buffer_span(&tester->meaning));
    *verdict = (fm_verdict){is_same ? NULL : node, FM_TEST_SAME_AS};
    return ok;
}

static bool judge(const fm_criteria *criteria, fm_tester *tester, fm_job *job, const fm_json *node,
                  fm_verdict *verdict, fm_error *error)
{
    const fm_tests *tests = criteria->tests;
    fm_json room;
    const fm_json *number = criteria->takes_number && reads_text(criteria, job)
                                ? fm_job_as_number(job, node, &room)
                                : node;
    if (is_missing(criteria, job, node, number)) {
        if (tests->same_as != NULL && tests->count == 1 && !criteria->allows_null) {
            return judge_by_other(tests, tester, job, node, verdict, error);
        }
        *verdict = (fm_verdict){criteria->allows_null ? NULL : node, FM_TEST_NOT_NULL};
        return criteria->allows_null || tests->schema == NULL || node->type != FM_JSON_NULL ||
               judge_by_schema(criteria, tester, job, node, verdict, error);
    }
    *verdict = judge_value(criteria, job, node, number);
    if (verdict->node == NULL && criteria->needs_string &&
        !judge_string(criteria, tester, job, node, verdict, error)) {
        return false;
    }
    *verdict = verdict->node != NULL ? *verdict : judge_ranges(criteria, job, node, number);
    return (verdict->node != NULL || tests->same_as == NULL ||
            judge_by_other(tests, tester, job, node, verdict, error)) &&
           (verdict->node != NULL || tests->schema == NULL ||
            judge_by_schema(criteria, tester, job, node, verdict, error)) &&
           (criteria->wanted.files.count == 0 ||
            judge_by_items(&criteria->wanted, FM_TEST_IN, tester, job, node, verdict, error)) &&
           (criteria->unwanted.files.count == 0 ||
            judge_by_items(&criteria->unwanted, FM_TEST_NOT_IN, tester, job, node, verdict, error));
}

bool fm_criteria_judge(const fm_criteria *criteria, fm_tester *tester, fm_job *job,
                       const fm_json *node, fm_verdict *verdict, fm_error *error)
{
    return judge(criteria, tester, job, node, verdict, error) || fm_job_locate(job, node, error);
}

void fm_tester_free(fm_tester *tester)
{
    fm_pattern_matcher_free(&tester->matcher);
    fm_schema_validator_free(&tester->validator);
    fm_identity_close(&tester->identity);
    fm_identity_close(&tester->near);
    fm_buffer_free(&tester->finding);
    fm_buffer_free(&tester->meaning);
}
