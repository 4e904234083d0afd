/*
 * The tests that one condition of check or filter puts to a node. Criteria do not change once they
 * are prepared, so threads share them. Each thread judges with an fm_tester of its own.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_CRITERIA_H
#define FM_DEEPMAP_VERBS_CHECKS_CRITERIA_H

#include "deepmap/verbs/checks/dates.h"
#include "deepmap/verbs/checks/files.h"
#include "deepmap/verbs/checks/item_set.h"
#include "deepmap/verbs/checks/phrase_list.h"

typedef enum {
    FM_TEST_NOT_NULL,
    FM_TEST_TYPE,
    FM_TEST_POSITIVE_INT,
    FM_TEST_ONE_OF,
    FM_TEST_EQUALS,
    FM_TEST_SAME_AS,
    FM_TEST_ARRAY_OF,
    FM_TEST_ELEMENT_TYPE,
    FM_TEST_MIN,
    FM_TEST_MAX,
    FM_TEST_MIN_LENGTH,
    FM_TEST_MAX_LENGTH,
    FM_TEST_EMPTY,
    FM_TEST_NOT_EMPTY,
    FM_TEST_STRING, /* which the next five need */
    FM_TEST_SINCE,
    FM_TEST_BEFORE,
    FM_TEST_MATCH,
    FM_TEST_CONTAINS_ANY,
    FM_TEST_HOST_IN,
    FM_TEST_SCHEMA,
    FM_TEST_IN,
    FM_TEST_NOT_IN,

    /* The rest are doubts: a test cannot be put to the node, which so neither passes nor fails. */
    FM_TEST_LEAF,
    FM_TEST_NUMBER,
    FM_TEST_SPELLING,
    FM_TEST_ZONE,
    FM_TEST_URL,
    FM_TEST_MEASURES,  /* which gopher and fineweb are for */
    FM_TEST_CELL_TYPE, /* the schema wants a number, which the cell would be under --numbers */
} fm_test;

typedef struct {
    const fm_json *node; /* the one tested or one inside it; NULL if all tests pass */
    fm_test test;
} fm_verdict;

static inline bool fm_is_doubt(fm_verdict verdict)
{
    return verdict.test >= FM_TEST_LEAF;
}

typedef struct {
    const fm_tests *tests;
    fm_types types;
    fm_types element_types;
    fm_table choices;
    fm_table number_choices; /* canonical */
    fm_buffer equal;         /* canonical */
    fm_bound since;
    fm_bound before;
    bool is_strict; /* about JSON's types, as check is; set before the rest is prepared */
    bool allows_null;
    bool needs_number;
    bool takes_number; /* it needs one, or one may pass --type or --equals */
    bool needs_string;
    fm_pattern *patterns;
    size_t pattern_count;
    fm_phrase_list phrases;
    fm_hosts hosts;
    fm_buffer schema_text;
    fm_schema schema;
    bool needs_measures;
    fm_item_set wanted;
    fm_item_set unwanted;
} fm_criteria;

/* A zeroed one is ready. */
typedef struct {
    fm_pattern_matcher matcher;
    fm_schema_validator validator;
    fm_identity identity;
    fm_identity near;
    fm_field *other;      /* of the current condition's --same-as */
    const fm_json *value; /* its value in this record, or NULL until that is needed */
    fm_buffer meaning;    /* of that value */
    fm_item_match match;  /* of the last search */
    fm_buffer finding;    /* for --report: the members that tell of the record's first match */
} fm_tester;

/* The criteria start zeroed. Free them after a failure too. */
bool fm_criteria_prepare(fm_criteria *criteria, fm_job *lead, const fm_tests *tests,
                         fm_error *error);

/* Fails if there is no telling, as when a pattern runs away. */
bool fm_criteria_judge(const fm_criteria *criteria, fm_tester *tester, fm_job *job,
                       const fm_json *node, fm_verdict *verdict, fm_error *error);

/* For the tester's last verdict: the path, what was expected and what is there. */
void fm_criteria_explain(const fm_criteria *criteria, const fm_tester *tester, fm_job *job,
                         fm_verdict verdict, fm_error *message);

void fm_criteria_free(fm_criteria *criteria);
void fm_tester_free(fm_tester *tester);

#endif
