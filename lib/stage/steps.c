/* The two steps that stand around the stages: plan and finish. */
#include "stage/run.h"

#include <inttypes.h>
#include <unistd.h>

static void add_to_do(const fm_stage_run *run, unsigned stage, uint64_t task, fm_buffer *to_do)
{
    fm_buffer_add_format(to_do, "%s %" PRIu64 "\n", fm_stage_name(run, stage), task);
}

/* Appends the manifest lines of the last stage's tasks that are done, and lists the others. */
static bool review_shards(fm_stage_run *run, fm_buffer *manifest, fm_buffer *to_do, fm_error *error)
{
    for (uint64_t task = 0; task < run->task.tasks; task++) {
        bool done = false;
        if (!fm_stage_written(run, task, manifest, &done, error)) {
            return false;
        }
        if (!done) {
            add_to_do(run, run->last_stage, task, to_do);
        }
    }
    return fm_buffer_check(to_do, error);
}

/* The first shard's folder is made now, so that one that cannot be is known before the work. */
bool fm_stage_plan(fm_stage_run *run, fm_error *error)
{
    fm_buffer manifest = {0};
    fm_buffer last = {0};
    fm_buffer text = {0};
    fm_part_paths first = {0};
    bool ok =
        fm_stage_review_stale(run, false, error) && fm_part_paths_fill(&first, run, 0, error) &&
        fm_part_paths_make_folders(&first, error) && review_shards(run, &manifest, &last, error);
    for (unsigned stage = 0; last.size > 0 && stage < run->last_stage; stage++) {
        for (uint64_t task = 0; task < run->task.tasks; task++) {
            if (!fm_stage_was_done(run, stage, task)) {
                add_to_do(run, stage, task, &text);
            }
        }
    }
    fm_buffer_add_span(&text, fm_buffer_span(&last));
    ok = ok && fm_buffer_check(&text, error) && fm_print(fm_buffer_span(&text), error);
    fm_buffer_free(&manifest);
    fm_buffer_free(&last);
    fm_buffer_free(&text);
    fm_part_paths_free(&first);
    return ok;
}

static bool remove_marks(fm_stage_run *run, const char *stage, fm_leftovers *leftovers,
                         fm_error *error)
{
    bool ok = true;
    for (uint64_t task = 0; ok && task < run->task.tasks; task++) {
        ok = fm_work_remove(&run->folder, FM_MARK(stage, task), leftovers, error);
    }
    return ok;
}

static bool remove_stage(fm_stage_run *run, unsigned stage, fm_leftovers *leftovers,
                         fm_error *error)
{
    bool ok = remove_marks(run, fm_stage_name(run, stage), leftovers, error);
    for (uint64_t task = 0; ok && run->is_redone && task < run->task.tasks; task++) {
        ok = fm_work_remove(&run->folder, FM_STAGE_MARK(run, stage, task), leftovers, error);
    }
    return ok;
}

/* The large files go first and the job's description last, so what is left can always resume. */
static bool clear_folder(fm_stage_run *run, fm_error *error)
{
    fm_leftovers leftovers = {.is_all_over = true};
    bool ok = true;
    for (unsigned stage = 0; ok && stage < run->last_stage; stage++) {
        ok = run->table->send[stage] == NULL || remove_stage(run, stage, &leftovers, error);
    }
    ok = ok && remove_marks(run, FM_TALLY_FILE, &leftovers, error) &&
         remove_stage(run, run->last_stage, &leftovers, error) &&
         fm_work_remove(&run->folder, FM_WORK_OUTPUT, &leftovers, error) &&
         fm_work_remove(&run->folder, FM_WORK_JOB, &leftovers, error) &&
         fm_leftovers_sweep(&leftovers, error);
    fm_leftovers_free(&leftovers);
    if (ok) {
        rmdir(run->folder.name);
    }
    return ok;
}

/* Nothing of the job is removed until the manifest is out. */
bool fm_stage_finish(fm_stage_run *run, fm_error *error)
{
    fm_buffer manifest = {0};
    fm_buffer to_do = {0};
    const bool ok = fm_stage_need(run, run->last_stage, error) &&
                    review_shards(run, &manifest, &to_do, error) &&
                    (to_do.size == 0 ||
                     fm_fail_at(error, run->folder.name, 0,
                                "a shard has been removed or changed; run the %s stage again",
                                fm_stage_name(run, run->last_stage))) &&
                    fm_stage_sweep_shards(run, error) && fm_stage_review_stale(run, true, error) &&
                    fm_print(fm_buffer_span(&manifest), error) && clear_folder(run, error);
    fm_buffer_free(&manifest);
    fm_buffer_free(&to_do);
    return ok;
}
