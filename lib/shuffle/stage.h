/*
 * A shuffle in stages, each run as independent tasks over one shared folder. A record's key depends
 * only on its position, so once the records before a task's files are counted, the task needs
 * nothing more from the others.
 *
 * A task may be killed, run again, or run twice at once. One that is done is skipped.
 */
#ifndef FM_SHUFFLE_STAGE_H
#define FM_SHUFFLE_STAGE_H

#include "shuffle/shuffle.h"

typedef enum {
    FM_STAGE_NONE,
    FM_STAGE_COUNT,
    FM_STAGE_SCATTER,
    FM_STAGE_GATHER,
    FM_STAGE_PLAN,   /* prints the tasks that are still to run */
    FM_STAGE_FINISH, /* prints the manifest and clears the work folder */
} fm_stage;

/* From FM_STAGE_COUNT on, and ended by NULL. */
extern const char *const fm_stage_names[];

static inline const char *fm_stage_name(fm_stage stage)
{
    return fm_stage_names[stage - FM_STAGE_COUNT];
}

enum {
    FM_MOST_TASKS = 100000,
    FM_MOST_PARTS = 1000000,
};

typedef struct {
    fm_stage stage;
    uint64_t task;
    uint64_t tasks;
    uint64_t parts;
    const char *work_folder;
    const char *seed;
    uint64_t epoch;
} fm_stage_task;

/* The job's output path is a template, or NULL before gather. Its share must be the whole. */
bool fm_shuffle_stage(const fm_shuffle_job *job, const fm_stage_task *task, fm_error *error);

#endif
