/*
 * Which split each record goes to, for --split and --folds.
 *
 *     with --stable: fm_plan_hash for each record;
 *     else: fm_plan_note for each record, fm_plan_settle, then fm_plan_next for each again.
 *
 * What is noted of each record and group goes through sorters and spools, so memory grows only with
 * the strata, the kinds of group and, where several --group fields link, their values.
 */
#ifndef FM_CHUNK_SPLIT_PLAN_H
#define FM_CHUNK_SPLIT_PLAN_H

#include "chunk/split/census.h"
#include "chunk/split/labels.h"
#include "chunk/split/links.h"
#include "format/stream.h"

typedef struct {
    const fm_chunk_job *job;
    fm_shares shares;
    uint64_t sizes[FM_MOST_SPLITS]; /* records given to each so far */
    fm_random random;
    uint64_t memory;     /* for each sorter and spool */
    uint64_t count;      /* of the records noted */
    bool may_be_aligned; /* lines, or one column */
    bool has_respelt;    /* some group's label has a fraction of zeros */
    fm_repeats repeats;  /* it has the memory of the stores that only groups need */
    fm_table strata;
    fm_links links;
    fm_census census;
    fm_sorter by_group;
    fm_sorter by_position;
    fm_spool kinds;   /* of each group in turn */
    fm_spool members; /* their records' positions; before that, the linked records' notes */
} fm_plan;

/* Close the plan after a failure too. */
bool fm_plan_open(fm_plan *plan, const fm_chunk_job *job, uint64_t memory, fm_error *error);

/* Refuses options that do not fit such records. */
bool fm_plan_begin(fm_plan *plan, const fm_stream *stream, fm_error *error);

size_t fm_plan_hash(fm_plan *plan, const fm_labels *record);

bool fm_plan_note(fm_plan *plan, const fm_labels *record, fm_error *error);
bool fm_plan_settle(fm_plan *plan, fm_error *error);
bool fm_plan_next(fm_plan *plan, size_t *split, fm_error *error);

/* As fm_shares_review. */
bool fm_plan_review(const fm_plan *plan, fm_error *error);

/* Harmless on a zeroed plan. */
void fm_plan_close(fm_plan *plan);

#endif
