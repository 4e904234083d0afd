/* The names of a job's outputs, and the other files that they might harm or be taken for. */
#include "stage/run.h"

#include "io/file_kind.h"
#include "os/folder.h"
#include "store/shards/stale.h"

#define EXAMPLE "such as 'out/part-{n}.jsonl.zst'"

bool fm_part_paths_fill(fm_part_paths *paths, const fm_stage_run *run, uint64_t part,
                        fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < FM_MOST_STAGE_OUTPUTS; i++) {
        if (run->templates[i].text != NULL) {
            fm_buffer_clear(&paths->texts[i]);
            fm_template_fill(&run->templates[i], &(fm_slot_values){.number = part},
                             &paths->texts[i]);
            paths->paths[i] = fm_buffer_text(&paths->texts[i]);
            ok = fm_buffer_check(&paths->texts[i], error);
        }
    }
    return ok;
}

void fm_part_paths_free(fm_part_paths *paths)
{
    for (size_t i = 0; i < FM_MOST_STAGE_OUTPUTS; i++) {
        fm_buffer_free(&paths->texts[i]);
    }
}

/* A name that the last stage would refuse is refused before the work. */
static bool check_extension(const fm_stage_run *run, const char *name, fm_error *error)
{
    const bool insists = run->job->output_format != FM_FORMAT_UNKNOWN ||
                         (run->input.passes_through && run->input.format == FM_FORMAT_LINES);
    const fm_format format = fm_format_of_name(name);
    return (format != FM_FORMAT_UNKNOWN && fm_format_methods_of(format)->packing != NULL) ||
           (fm_check_output_name(name, error) && (insists || fm_check_text_name(name, error)));
}

/* Where each task writes one part, {task} is the same as {n}. */
static bool parse_template(fm_stage_run *run, fm_stage_output output, fm_template *template,
                           fm_error *error)
{
    fm_buffer filled = {0};
    const bool names_task = fm_fill_task(output.template, "{n}", &filled);
    const char *text =
        filled.failed ? NULL : fm_arena_copy(&run->template_texts, fm_buffer_span(&filled));
    fm_buffer_free(&filled);
    if (!(text != NULL || fm_fail_memory(error)) || !fm_template_parse(template, text, error) ||
        !fm_check_shard_template(template, error) || !check_extension(run, text, error)) {
        return false;
    }
    const char *refused = names_task && run->task.parts != run->task.tasks ? "{task}" : NULL;
    for (fm_slot slot = 0; slot < FM_SLOT_COUNT; slot++) {
        refused = slot != FM_SLOT_NUMBER && template->has[slot] ? fm_slot_name(slot) : refused;
    }
    if (refused != NULL) {
        return fm_fail_usage(error, "%s cannot hold %s here; shards are named by {n} alone",
                             output.option, refused);
    }
    return template->has[FM_SLOT_NUMBER] || run->task.parts == 1 ||
           fm_fail_usage(error, "with --stage, %s needs a file name with {n} in it, " EXAMPLE,
                         output.option);
}

bool fm_stage_parse_templates(fm_stage_run *run, fm_error *error)
{
    const fm_stage_output *outputs = run->job->outputs;
    fm_file_roles distinct = {0};
    bool ok = outputs[0].template != NULL || run->stage < run->last_stage ||
              fm_fail_usage(error, "--stage %s needs -o with the shards' names, " EXAMPLE,
                            fm_stage_name(run, run->stage));
    for (size_t i = 0; ok && i < FM_MOST_STAGE_OUTPUTS; i++) {
        ok = outputs[i].template == NULL ||
             (parse_template(run, outputs[i], &run->templates[i], error) &&
              fm_file_roles_add(
                  &distinct,
                  (fm_file_use){FM_ROLE_OUTPUT, outputs[i].option, run->templates[i].text}, error));
    }
    fm_file_roles_free(&distinct);
    return ok;
}

/* `output` is the path's place among the job's outputs. */
typedef bool path_visitor(void *context, size_t output, const char *path, fm_error *error);

static bool visit_parts(const fm_stage_run *run, uint64_t first, uint64_t end, path_visitor *visit,
                        void *context, fm_error *error)
{
    fm_part_paths names = {0};
    bool ok = true;
    for (uint64_t part = first; ok && part < end; part++) {
        ok = fm_part_paths_fill(&names, run, part, error);
        for (size_t i = 0; ok && i < FM_MOST_STAGE_OUTPUTS; i++) {
            ok = names.paths[i] == NULL || visit(context, i, names.paths[i], error);
        }
    }
    fm_part_paths_free(&names);
    return ok;
}

/* A task has its own parts, and the two steps have them all. */
static bool visit_own(const fm_stage_run *run, path_visitor *visit, void *context, fm_error *error)
{
    const bool all = run->stage > run->last_stage;
    return visit_parts(run, all ? 0 : fm_stage_first_part(run, run->task.task),
                       all ? run->task.parts : fm_stage_first_part(run, run->task.task + 1), visit,
                       context, error);
}

static bool check_not_input(void *context, size_t output, const char *path, fm_error *error)
{
    const fm_stage_run *run = context;
    return !fm_file_roles_hold(run->input.files, path) ||
           fm_fail_at(error, path, 0,
                      "is an input, which a task that is run again would need; give %s other names",
                      run->job->outputs[output].option);
}

bool fm_stage_check_shards(fm_stage_run *run, fm_error *error)
{
    return visit_own(run, check_not_input, run, error);
}

bool fm_part_paths_make_folders(const fm_part_paths *names, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < FM_MOST_STAGE_OUTPUTS; i++) {
        ok = names->paths[i] == NULL ||
             fm_make_folder(fm_folder_of(fm_span_of(names->paths[i])), NULL, error);
    }
    return ok;
}

static bool keep_shard(void *stale, size_t output, const char *path, fm_error *error)
{
    (void)output;
    return fm_stale_keep(stale, fm_span_of(path), error);
}

/* A task that writes shards lets pass what --force would remove, since finish may be given that. */
bool fm_stage_review_stale(fm_stage_run *run, bool removes, fm_error *error)
{
    const bool is_finish = run->stage > run->last_stage + 1;
    fm_stale stale = {&run->input, run->task.force || run->stage == run->last_stage,
                      .warns = is_finish};
    bool ok = visit_parts(run, 0, run->task.parts, keep_shard, &stale, error);
    const fm_slot_values next = {.number = run->task.parts};
    for (size_t i = 0; ok && i < FM_MOST_STAGE_OUTPUTS; i++) {
        const fm_template *template = &run->templates[i];
        ok = template->text == NULL || (fm_stale_follow(&stale, template, next, error) &&
                                        fm_stale_check(&stale, template, error));
    }
    ok = ok && (!removes || !run->task.force || fm_stale_remove(&stale, error));
    fm_stale_free(&stale);
    return ok;
}

static bool add_leftovers(void *leftovers, size_t output, const char *path, fm_error *error)
{
    (void)output;
    return fm_leftovers_add(leftovers, path, error);
}

bool fm_stage_sweep_shards(fm_stage_run *run, fm_error *error)
{
    fm_leftovers leftovers = {.is_all_over = run->stage > run->last_stage};
    const bool ok =
        visit_own(run, add_leftovers, &leftovers, error) && fm_leftovers_sweep(&leftovers, error);
    fm_leftovers_free(&leftovers);
    return ok;
}
