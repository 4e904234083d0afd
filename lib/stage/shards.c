/* The last stage of a job, which writes the shards. */
#include "stage/run.h"

#include <unistd.h>

enum {
    LARGEST_MARK = 1 << 30,
};

static bool write_shards(fm_stage_run *run, fm_buffer *manifest, fm_error *error)
{
    const uint64_t task = run->task.task;
    fm_part_paths names = {0};
    bool ok = fm_stage_need(run, run->last_stage - 1, error);
    for (uint64_t part = fm_stage_first_part(run, task);
         ok && part < fm_stage_first_part(run, task + 1); part++) {
        ok = fm_part_paths_fill(&names, run, part, error) &&
             fm_part_paths_make_folders(&names, error) &&
             run->table->write(run, part, names.paths, manifest, error);
    }
    fm_part_paths_free(&names);
    return ok && fm_buffer_check(manifest, error) &&
           fm_work_replace(&run->folder, FM_STAGE_MARK(run, run->last_stage, task),
                           fm_buffer_span(manifest), error);
}

/* A shard that has been removed or cut since is not done. */
static bool is_in_place(const fm_part_paths *names, const json_t *entry)
{
    for (size_t i = 1; i < FM_MOST_STAGE_OUTPUTS; i++) {
        if (names->paths[i] != NULL && access(names->paths[i], F_OK) != 0) {
            return false;
        }
    }
    const char *path = names->paths[0];
    const char *listed = json_string_value(json_object_get(entry, "path"));
    struct stat status;
    return listed != NULL && strcmp(listed, path) == 0 && stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) ||
            status.st_size == json_integer_value(json_object_get(entry, "bytes")));
}

bool fm_stage_written(fm_stage_run *run, uint64_t task, fm_buffer *manifest, bool *done,
                      fm_error *error)
{
    *done = fm_work_has(&run->folder, FM_STAGE_MARK(run, run->last_stage, task));
    const char *mark = fm_work_path(&run->folder, FM_STAGE_MARK(run, run->last_stage, task), error);
    fm_buffer text = {0};
    fm_part_paths names = {0};
    bool ok = mark != NULL && (!*done || fm_read_file(mark, LARGEST_MARK, &text, error));
    fm_span rest = fm_buffer_span(&text);
    for (uint64_t part = fm_stage_first_part(run, task);
         ok && *done && part < fm_stage_first_part(run, task + 1); part++) {
        fm_span line;
        json_t *entry = NULL;
        ok = fm_part_paths_fill(&names, run, part, error) &&
             (!fm_span_split(&rest, '\n', &line) || fm_work_parse(line, &entry, error));
        *done = ok && is_in_place(&names, entry);
        json_decref(entry);
    }
    *done = ok && *done && rest.size == 0;
    if (*done) {
        fm_buffer_add_span(manifest, fm_buffer_span(&text));
    }
    fm_buffer_free(&text);
    fm_part_paths_free(&names);
    return ok && fm_buffer_check(manifest, error);
}

/* Another attempt at this task that finishes first takes our hidden files for leftovers. */
static bool was_overtaken(fm_stage_run *run, fm_buffer *manifest)
{
    fm_error ignored;
    bool done = false;
    fm_buffer_clear(manifest);
    return fm_stage_written(run, run->task.task, manifest, &done, &ignored) && done;
}

bool fm_stage_write(fm_stage_run *run, fm_error *error)
{
    const uint64_t task = run->task.task;
    fm_work_folder *folder = &run->folder;
    fm_buffer manifest = {0};
    bool done = false;
    const bool ok =
        fm_stage_need(run, 0, error) && fm_stage_check_share(run, error) &&
        fm_stage_written(run, task, &manifest, &done, error) &&
        (done || fm_stage_review_stale(run, false, error)) &&
        (done || write_shards(run, &manifest, error) || was_overtaken(run, &manifest)) &&
        fm_stage_sweep_shards(run, error) &&
        (task + 1 < run->task.tasks || fm_stage_review_stale(run, true, error)) &&
        fm_work_sweep(folder, FM_STAGE_MARK(run, run->last_stage, task), error) &&
        fm_print(fm_buffer_span(&manifest), error);
    fm_buffer_free(&manifest);
    return ok;
}
