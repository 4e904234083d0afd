/*
 * What the files of lib/stage share. Commands use stage.h.
 */
#ifndef FM_STAGE_RUN_H
#define FM_STAGE_RUN_H

#include "stage/stage.h"

/* What a task's tally is named after. */
#define FM_TALLY_FILE "count"

static inline const char *fm_stage_name(const fm_stage_run *run, unsigned stage)
{
    return run->table->names[stage];
}

/* A stage that is redone has marks of another name, so no task needs to remove the old ones. */
fm_mark_name fm_stage_mark(const fm_stage_run *run, unsigned stage, uint64_t task);

#define FM_STAGE_MARK(run, stage, task) (fm_stage_mark(run, stage, task).text)

/* Whether the task's mark was there when this one began. */
bool fm_stage_was_done(const fm_stage_run *run, unsigned stage, uint64_t task);

/* Refuses unless that holds for every task of the stage. */
bool fm_stage_need(const fm_stage_run *run, unsigned stage, fm_error *error);

/*
 * The job's description in the work folder. The first fills `files` and refuses all but regular
 * ones; it may settle the input's format. The second records the job if it is new, and else
 * refuses a task that disagrees with it.
 */
bool fm_stage_survey(fm_stage_run *run, json_t *recorded, fm_error *error);
bool fm_stage_join(fm_stage_run *run, json_t **recorded, fm_error *error);

/* The same for -o and --to, which only the last stage must be given. */
bool fm_stage_join_output(fm_stage_run *run, fm_error *error);

/* Reads the share and settles its tally, unless that is recorded and no file's time has changed. */
bool fm_stage_check_share(fm_stage_run *run, fm_error *error);

/* The paths of one part's outputs, NULL for those not given. A zeroed value is ready. */
typedef struct {
    const char *paths[FM_MOST_STAGE_OUTPUTS];
    fm_buffer texts[FM_MOST_STAGE_OUTPUTS];
} fm_part_paths;

bool fm_part_paths_fill(fm_part_paths *paths, const fm_stage_run *run, uint64_t part,
                        fm_error *error);
bool fm_part_paths_make_folders(const fm_part_paths *names, fm_error *error);
void fm_part_paths_free(fm_part_paths *paths);

/* A task's parts run from its first up to the next task's. */
static inline uint64_t fm_stage_first_part(const fm_stage_run *run, uint64_t task)
{
    return task * run->task.parts / run->task.tasks;
}

bool fm_stage_parse_templates(fm_stage_run *run, fm_error *error);

/* Refuses an output that is an input. A task looks at its own shards, and the two steps at all. */
bool fm_stage_check_shards(fm_stage_run *run, fm_error *error);

/* A task of the last stage. */
bool fm_stage_write(fm_stage_run *run, fm_error *error);

/* Sets `done` if such a task's mark and shards are there, and then appends its manifest lines. */
bool fm_stage_written(fm_stage_run *run, uint64_t task, fm_buffer *manifest, bool *done,
                      fm_error *error);

/* Removes what killed attempts left beside a task's own shards, or for the two steps beside all. */
bool fm_stage_sweep_shards(fm_stage_run *run, fm_error *error);

/* Refuses an earlier run's shards that would stay. With `removes` and --force, the others go. */
bool fm_stage_review_stale(fm_stage_run *run, bool removes, fm_error *error);

/* Prints the tasks that are still to run. */
bool fm_stage_plan(fm_stage_run *run, fm_error *error);

/* Prints the manifest and clears the work folder. */
bool fm_stage_finish(fm_stage_run *run, fm_error *error);

#endif
