/* What every task does first, and the stages that send to the next. */
#include "stage/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

fm_mark_name fm_stage_mark(const fm_stage_run *run, unsigned stage, uint64_t task)
{
    char name[16];
    snprintf(name, sizeof name, "%s%s", run->is_redone ? "re" : "", fm_stage_name(run, stage));
    return fm_mark_of(name, task);
}

bool fm_stage_was_done(const fm_stage_run *run, unsigned stage, uint64_t task)
{
    return fm_work_had(&run->folder, FM_STAGE_MARK(run, stage, task)) &&
           (stage > 0 || fm_work_had(&run->folder, FM_MARK(FM_TALLY_FILE, task)));
}

bool fm_stage_need(const fm_stage_run *run, unsigned stage, fm_error *error)
{
    const uint64_t tasks = run->task.tasks;
    uint64_t missing = 0;
    uint64_t first = 0;
    for (uint64_t task = 0; task < tasks; task++) {
        if (!fm_stage_was_done(run, stage, task) && missing++ == 0) {
            first = task;
        }
    }
    const char *name = fm_stage_name(run, stage);
    return missing == 0 ||
           fm_fail_at(error, run->folder.name, 0,
                      "the %s stage is unfinished, with %" PRIu64 " of %" PRIu64
                      " tasks to go; run those first, starting with --stage %s --task %" PRIu64
                      "/%" PRIu64 "%s",
                      name, missing, tasks, name, first, tasks,
                      run->is_redone ? " (an older release began this job, and compared otherwise)"
                                     : "");
}

/* The listing may have missed a description that was written while it was being made. */
static bool load_job(fm_stage_run *run, json_t **recorded, fm_error *error)
{
    fm_work_folder *folder = &run->folder;
    if (fm_work_had(folder, FM_WORK_JOB) || fm_work_has(folder, FM_WORK_JOB)) {
        *recorded = fm_work_load(folder, FM_WORK_JOB, error);
        return *recorded != NULL;
    }
    bool has_marks = fm_work_had_marks(folder, FM_TALLY_FILE);
    for (unsigned stage = 0; stage <= run->last_stage; stage++) {
        has_marks |= fm_work_had_marks(folder, fm_stage_name(run, stage));
    }
    if (has_marks) {
        return fm_fail_at(error, folder->name, 0,
                          "holds tasks' files but no " FM_WORK_JOB
                          " to say whose; remove them, or use another work folder");
    }
    const bool is_plan = run->stage == run->last_stage + 1;
    return run->stage == 0 || is_plan || fm_stage_need(run, 0, error);
}

static fm_destination destination_of(const fm_stage_run *run)
{
    const fm_staged_job *job = run->job;
    return (fm_destination){job->outputs[0].template,
                            job->output_format,
                            .insists = job->output_format != FM_FORMAT_UNKNOWN,
                            .is_binary = run->input.format == FM_FORMAT_LINES,
                            .reporter = run->input.reporter,
                            .packing = job->packing};
}

static bool open_share(fm_stage_run *run, fm_error *error)
{
    fm_input *input = &run->input;
    input->has_share = true;
    input->share = fm_share_of(run->files, input->path_count, run->task.task, run->task.tasks);
    bool ok = fm_reader_open(&run->reader, input, error);
    if (ok && input->passes_through) {
        run->stream = fm_reader_stream(&run->reader);
        run->stream.origin.showing = FM_SHOWS_NEVER;
        run->stream.origin.keeps_order = false;
        const fm_destination destination = destination_of(run);
        ok = fm_output_format_open(&run->format, &destination, error) &&
             fm_output_format_learn(&run->format, &run->stream, error);
    }
    return ok;
}

static bool check_format(const fm_stage_run *run, fm_error *error)
{
    const fm_input *input = &run->input;
    const fm_destination destination = destination_of(run);
    return !input->passes_through ||
           fm_check_same_format(fm_input_format(input, 0, fm_input_default_format(input)),
                                &destination, error);
}

/* A new job is recorded only once its first header has been read, so a slip binds no folder. */
static bool prepare(fm_stage_run *run, fm_error *error)
{
    const fm_staged_job *job = run->job;
    const char *path = job->outputs[0].template;
    json_t *recorded = NULL;
    bool ok = fm_stage_parse_templates(run, error) && fm_work_open(&run->folder, error) &&
              load_job(run, &recorded, error) && fm_stage_survey(run, recorded, error) &&
              check_format(run, error);
    const bool is_new = recorded == NULL;
    ok = ok && (is_new || fm_stage_join(run, &recorded, error)) && open_share(run, error) &&
         fm_stage_check_shards(run, error) && (!is_new || fm_stage_join(run, &recorded, error)) &&
         (path == NULL || fm_stage_join_output(run, error));
    json_decref(recorded);
    return ok;
}

/* The first stage that sends has the job's own seed, and each later one has 2^48 more. */
static fm_exchange_identity identify(const fm_stage_run *run, unsigned stage, uint64_t task)
{
    const unsigned first = run->table->send[0] == NULL;
    return (fm_exchange_identity){run->job->seed + ((uint64_t)(stage - first) << 48), task,
                                  run->task.parts, fm_stage_name(run, stage)};
}

/* Each task starts at another file, so that they do not all wait for the same disks. */
bool fm_stage_receive(fm_stage_run *run, uint64_t range, fm_exchange_receiver receiver,
                      fm_error *error)
{
    const uint64_t tasks = run->task.tasks;
    fm_buffer extent = {0};
    bool ok = true;
    for (uint64_t i = 0; ok && i < tasks; i++) {
        const fm_exchange_identity from =
            identify(run, run->stage - 1, (run->task.task + i) % tasks);
        const char *path =
            fm_work_path(&run->folder, FM_STAGE_MARK(run, run->stage - 1, from.task), error);
        ok = path != NULL && fm_exchange_read(path, from, range, &extent, receiver, error);
    }
    fm_buffer_free(&extent);
    return ok;
}

/* The file is its own mark. It is never replaced, since the next stage may be reading it already.
 */
static bool write_exchange(fm_stage_run *run, const char *mark, fm_error *error)
{
    const fm_output_options options = {.keep_existing = true, .durable = true};
    fm_work_folder own_path = {.name = run->folder.name};
    const char *path = fm_work_path(&own_path, mark, error);
    fm_output output = {0};
    fm_exchange_writer writer = {0};
    const bool ok = path != NULL && fm_output_open(&output, path, &options, error) &&
                    fm_exchange_writer_open(&writer, identify(run, run->stage, run->task.task),
                                            run->job->exchange_memory, &output.sink, error) &&
                    run->table->send[run->stage](run, &writer, error) &&
                    fm_exchange_writer_finish(&writer, error) && fm_output_commit(&output, error);
    run->input.reporter->totals.bytes_written = fm_sink_size(&output.sink);
    fm_exchange_writer_close(&writer);
    fm_output_close(&output);
    fm_work_close(&own_path);
    return ok || fm_work_has(&run->folder, mark);
}

static bool send_to_next(fm_stage_run *run, fm_error *error)
{
    const unsigned stage = run->stage;
    const fm_mark_name mark = fm_stage_mark(run, stage, run->task.task);
    const bool has_work = run->table->send[stage] != NULL && !fm_work_had(&run->folder, mark.text);
    return (stage == 0 || fm_stage_need(run, 0, error)) &&
           (has_work ? (stage == 0 || fm_stage_need(run, stage - 1, error)) &&
                           write_exchange(run, mark.text, error)
                     : fm_stage_check_share(run, error)) &&
           fm_work_sweep(&run->folder, mark.text, error) &&
           (stage > 0 || run->table->send[0] == NULL ||
            fm_work_sweep(&run->folder, FM_MARK(FM_TALLY_FILE, run->task.task), error));
}

bool fm_run_task(const fm_stage_table *table, const fm_staged_job *job, const fm_stage_task *task,
                 fm_error *error)
{
    fm_stage_run run = {table,
                        job,
                        *task,
                        .stage = task->stage - 1,
                        .input = job->input,
                        .folder = {.name = task->work_folder}};
    while (strcmp(table->names[run.last_stage + 1], "plan") != 0) {
        run.last_stage++;
    }
    const bool ok = (job->options != NULL || fm_fail_memory(error)) && prepare(&run, error) &&
                    (run.stage < run.last_stage        ? send_to_next(&run, error)
                     : run.stage == run.last_stage     ? fm_stage_write(&run, error)
                     : run.stage == run.last_stage + 1 ? fm_stage_plan(&run, error)
                                                       : fm_stage_finish(&run, error));
    fm_output_format_close(&run.format);
    fm_reader_close(&run.reader);
    fm_work_close(&run.folder);
    fm_arena_free(&run.template_texts);
    free(run.files);
    return ok;
}
