/*
 * One condition of filter or check, as the command line gives it: the options from one --and to the
 * next. Texts are as the user typed them, and NULL if not given.
 *
 * Each option is parsed into `current`, and --and moves that to the list.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_TESTS_H
#define FM_DEEPMAP_VERBS_CHECKS_TESTS_H

#include "deepmap/deepmap.h"

/* The options that may be repeated. */
typedef enum {
    FM_LIST_AT,
    FM_LIST_MATCH,
    FM_LIST_CONTAINS_ANY,
    FM_LIST_HOST_IN,
    FM_LIST_IN,
    FM_LIST_NOT_IN,
    FM_LIST_THEIR,
    FM_TEST_LISTS,
} fm_test_list;

typedef struct {
    fm_texts lists[FM_TEST_LISTS]; /* that of --at is a part of the verb's */
    size_t count;                  /* of tests */
    bool negated;
    bool any;
    bool optional;
    bool nullable;

    const char *type;
    const char *one_of;
    const char *array_of;
    const char *equals;
    const char *same_as;
    const char *min;
    const char *max;
    bool positive_int;
    bool empty;
    bool not_empty;
    bool tests_length;
    bool has_max_length;
    uint64_t min_length;
    uint64_t max_length; /* UINT64_MAX for no limit, once the condition has ended */

    bool ignore_case;
    const char *since;
    const char *before;
    const char *schema;
    bool unique;
    bool words;
    bool near;
    bool fold_digits;
    uint64_t ngram; /* these three are 0 unless given */
    uint64_t bands;
    uint64_t band_size;
} fm_tests;

static inline bool fm_tests_other_files(const fm_tests *tests)
{
    return tests->lists[FM_LIST_IN].count + tests->lists[FM_LIST_NOT_IN].count > 0;
}

/* The options of filter and check. A zeroed one is ready. */
typedef struct {
    fm_tests current;
    fm_tests *items;
    size_t count;
    size_t capacity;
    bool has_late_path; /* in the current condition, after a test */
    bool keep_going;
    bool invert;
} fm_condition_list;

/* With their offsets in an fm_condition_list. */
extern const fm_option fm_test_options[];
extern const fm_option_rule fm_test_rules[];

/* The verbs' `note_option`. */
bool fm_condition_list_note(void *settings, const char *name, fm_error *error);

/* Ends the last condition, and shares out the paths of --at. */
bool fm_condition_list_finish(fm_condition_list *list, fm_texts paths, fm_error *error);

void fm_condition_list_free(fm_condition_list *list);

#endif
