/*
 * The values of other files, for --in and --not-in. An item is a record of such a file. The set
 * does not change once it is read, so threads share it; each brings its own fm_identity to search
 * with.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_ITEM_SET_H
#define FM_DEEPMAP_VERBS_CHECKS_ITEM_SET_H

#include "deepmap/dedupe/identity.h"
#include "deepmap/dedupe/seen.h"
#include "deepmap/verbs/checks/tests.h"
#include "io/path_list.h"
#include "text/word_runs.h"

typedef struct {
    const fm_tests *tests;
    fm_path_list files;
    fm_table labels; /* with --ngram, of the values that are too short for a run */
    uint64_t *tags;  /* the first item with each label */
    size_t tag_capacity;
    bool has_kind[2];  /* by whether it is a container */
    fm_word_runs runs; /* with --ngram */
    fm_identity_settings near;
    fm_seen prints; /* with --near, each with its first item */
} fm_item_set;

typedef struct {
    const char *path; /* NULL if the value is in no file */
    uint64_t item;    /* from 0 in that file */
    fm_span words;    /* that matched, if words were compared; they last until the next search */
} fm_item_match;

/* The set starts zeroed. Free it after a failure too. */
bool fm_item_set_read(fm_item_set *set, fm_job *lead, const fm_tests *tests, fm_test_list files,
                      fm_error *error);

bool fm_item_set_find(const fm_item_set *set, fm_identity *scratch, fm_job *job,
                      const fm_json *node, fm_item_match *match, fm_error *error);

void fm_item_set_free(fm_item_set *set);

#endif
