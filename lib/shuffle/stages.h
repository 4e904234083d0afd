/*
 * A shuffle across machines. A record's key depends only on its position, so once the records
 * before a task's files are counted, the task needs nothing more from the others.
 */
#ifndef FM_SHUFFLE_STAGES_H
#define FM_SHUFFLE_STAGES_H

#include "shuffle/shuffle.h"
#include "stage/stage.h"

extern const fm_stage_table fm_shuffle_stages;

/* The job's output path is a template, or NULL before gather. Its share must be the whole. */
typedef struct {
    fm_input input;
    fm_destination destination;
    uint64_t memory;
    fm_random random;
    const char *seed; /* and the epoch, from which that was made */
    uint64_t epoch;
} fm_staged_shuffle;

bool fm_shuffle_stage(const fm_staged_shuffle *job, const fm_stage_task *task, fm_error *error);

#endif
