/*
 * Whether a record meets the conditions, as far as one thread can tell.
 *
 * --unique and --report depend on the records before. Then the job is keyed, and the judge leaves a
 * list of entries from which the lead finishes, in the order of the input. Messages take that way
 * too, so that they keep their order.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_JUDGE_H
#define FM_DEEPMAP_VERBS_CHECKS_JUDGE_H

#include "deepmap/verbs/checks/criteria.h"

/* The settings of filter and check. */
typedef struct {
    fm_condition_list conditions;
    fm_criteria *criteria; /* one for each */
    bool explains;         /* each failure, as check does */
    bool needs_order;
    bool blames; /* --report tells where each dropped record failed, and not what matched */
} fm_check_settings;

static inline const fm_check_settings *fm_checks_of(const fm_job *job)
{
    return job->settings;
}

/* How one condition's nodes fared. */
typedef struct {
    size_t count;
    size_t passed;
    bool lacks_path;
} fm_node_counts;

/* An entry is its kind, and then: */
typedef enum {
    FM_ENTRY_MESSAGE,   /* a span */
    FM_ENTRY_CONDITION, /* the number of one with --unique, as a size_t; its values follow */
    FM_ENTRY_VALUE,     /* an fm_value_entry, and two spans for a message: the path and the text */
    FM_ENTRY_TALLY,     /* that condition's fm_node_counts, as if no value were a repeat */
    FM_ENTRY_BLAME, /* a span: the path at which a condition fails, or before a tally may fail */
} fm_entry_kind;

typedef struct {
    fm_fingerprint print;
    bool passed; /* the other tests */
} fm_value_entry;

/* A zeroed one is ready to be started. */
typedef struct {
    bool failed; /* the current record has, on a condition without --unique */
    fm_buffer entries;
    fm_tester tester;
    fm_field *others; /* of --same-as, one for each condition */
    size_t other_count;
    fm_json_list holders;
    fm_json_list matches;
} fm_judge;

/* Free the judge after a failure too. */
bool fm_judge_start(fm_judge *judge, const fm_job *job, fm_error *error);

/* It picks the nodes itself. */
bool fm_judge_record(fm_judge *judge, fm_job *job, fm_error *error);

bool fm_tally_holds(fm_node_counts tally, const fm_tests *tests);

/* Reports one of check's failures under --keep-going; otherwise it is false, to end the run. */
bool fm_judge_report(fm_job *job, const char *source, uint64_t line, const fm_error *failure);

void fm_judge_free(fm_judge *judge);

#endif
