/* --task, and the options that go with --stage. */
#include "cli/cli.h"

#include "os/folder.h"
#include "stage/share.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool parse_task(const fm_option *option, const char *text, void *target, fm_error *error)
{
    fm_stage_task *task = target;
    fm_span rest = fm_span_of(text);
    fm_span number;
    if (!fm_span_split(&rest, '/', &number) || !fm_parse_unsigned(number, &task->task) ||
        !fm_parse_unsigned(rest, &task->tasks) || task->task >= task->tasks) {
        return fm_fail_usage(error, "--%s needs I/N with I from 0 to N-1, such as 0/8, not '%s'",
                             option->name, FM_SHOW(fm_span_of(text)));
    }
    return task->tasks <= FM_MOST_TASKS ||
           fm_fail_usage(error, "--task allows at most %d tasks", FM_MOST_TASKS);
}

#define AT(member) offsetof(fm_cli, member)

const fm_option fm_task_options[] = {
    {"task", 0, "I/N", parse_task, AT(task), "be task I of N, from 0, with its share of the files",
     NULL},
    {0},
};

const fm_option fm_work_options[] = {
    {"work", 0, "DIR", fm_option_text, AT(task.work_folder), "the folder that all tasks share",
     NULL},
    {"force", 0, NULL, fm_option_flag, AT(task.force),
     "remove the stale shards of a run that had more", NULL},
    {0},
};

bool fm_cli_check_stage(fm_cli *cli, fm_error *error)
{
    fm_stage_task *task = &cli->whole->task;
    task->parts = task->parts != 0 ? task->parts : task->tasks;
    return fm_cli_needs(cli, "work", "stage", error) &&
           fm_cli_needs(cli, "force", "stage", error) &&
           fm_cli_needs(cli, "stage", "task", error) && fm_cli_needs(cli, "stage", "work", error) &&
           (task->work_folder == NULL || task->work_folder[0] != '\0' ||
            fm_fail_usage(error, "--work needs the name of a folder"));
}

static bool reads_only_standard_input(const fm_input *input)
{
    return fm_input_count(input) == 1 && fm_is_standard_stream(fm_input_path(input, 0));
}

bool fm_cli_take_share(fm_cli *cli, fm_error *error)
{
    fm_input *input = &cli->input;
    input->is_task = cli->task.tasks != 0;
    if (cli->task.stage != 0 &&
        (cli->provenance.source != NULL || cli->provenance.number != NULL)) {
        return fm_fail_usage(error, "--stage cannot be used with --source or --number; add those "
                                    "first, with 'deepmap cat --task I/N'");
    }
    if (cli->task.stage != 0) {
        return cli->bad_records == NULL ||
               fm_fail_usage(error, "--stage cannot be used with --bad-records; set those aside "
                                    "first, with 'deepmap cat --task I/N --bad-records FILE'");
    }
    if (cli->task.tasks == 0 || reads_only_standard_input(input)) {
        return true;
    }
    for (size_t i = 0; i < input->path_count; i++) {
        if (fm_is_standard_stream(input->paths[i])) {
            return fm_fail_usage(error, "--task cannot share out standard input among files");
        }
    }
    fm_weighed_file *files = fm_weigh_files(input, "--task shares files out by size", error);
    if (files == NULL) {
        return false;
    }
    input->has_share = true;
    input->share = fm_share_of(files, input->path_count, cli->task.task, cli->task.tasks);
    free(files);
    return true;
}

/* The last number in the name that could be a task's, or `tasks` if there is none. */
static uint64_t task_in_name(const char *name, uint64_t tasks)
{
    uint64_t task = tasks;
    for (fm_span rest = fm_span_of(name); rest.size > 0;) {
        const fm_span digits = fm_leading_digits(rest);
        uint64_t number = 0;
        if (fm_parse_unsigned(digits, &number) && number < tasks) {
            task = number;
        }
        rest = fm_span_after(rest, FM_MAX(digits.size, (size_t)1));
    }
    return task;
}

/* A script may have put the number in the name itself. Each name belongs to one task at most. */
static bool check_own_name(const fm_stage_task *task, const char *name, fm_error *error)
{
    struct stat status;
    const uint64_t owner = task_in_name(name, task->tasks);
    if (owner == task->task || task->tasks < 2 || fm_is_standard_stream(name) ||
        fm_names_descriptor(name) || (stat(name, &status) == 0 && !S_ISREG(status.st_mode))) {
        return true;
    }
    if (owner < task->tasks) {
        return fm_fail_usage(error,
                             "'%s' would be the name of task %" PRIu64
                             ", so the tasks could write over each other; put {task} in the name",
                             FM_SHOW(fm_span_of(name)), owner);
    }
    return fm_fail_usage(error,
                         "'%s' has no task number, so the tasks would write over each other; put "
                         "{task} in the name",
                         FM_SHOW(fm_span_of(name)));
}

bool fm_cli_fill_task(fm_cli *cli, const char **name, fm_name_kind kind, fm_error *error)
{
    if (*name == NULL || cli->task.stage != 0 || (cli->task.tasks == 0 && kind == FM_NAME_PLAIN)) {
        return true;
    }
    char number[24];
    snprintf(number, sizeof number, "%05" PRIu64, cli->task.task);
    fm_buffer filled = {0};
    const bool has_slot = fm_fill_task(*name, number, &filled);
    *name = filled.failed ? NULL : fm_arena_copy(&cli->names, fm_buffer_span(&filled));
    fm_buffer_free(&filled);
    if (*name == NULL) {
        return fm_fail_memory(error);
    }
    if (!has_slot) {
        return check_own_name(&cli->task, *name, error);
    }
    return (cli->task.tasks != 0 || fm_fail_usage(error, "{task} needs --task I/N")) &&
           (kind == FM_NAME_TEMPLATE ||
            fm_make_folder(fm_folder_of(fm_span_of(*name)), NULL, error));
}
