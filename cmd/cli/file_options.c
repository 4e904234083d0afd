/* Options that name files, and the one check of all the files on a command line. */
#include "cli/catalog.h"

#include "io/output.h"
#include "io/path_list.h"
#include "os/folder.h"
#include "os/mount.h"

#include <stdio.h>

bool fm_cli_note_file(fm_cli *cli, const fm_option *option, const char *text, void *target,
                      fm_error *error)
{
    const bool is_read = option->parse == fm_option_input || option->parse == fm_option_inputs;
    if (!is_read && option->parse != fm_option_side_output) {
        return true;
    }
    fm_named_file **last = &cli->named_files;
    for (; *last != NULL; last = &(*last)->next) {
        if (!is_read && (*last)->target == target) {
            return true;
        }
    }
    *last = fm_arena_allocate(&cli->names, sizeof **last);
    if (*last == NULL) {
        return fm_fail_memory(error);
    }
    **last = (fm_named_file){option, text, is_read ? NULL : target, NULL};
    return true;
}

/* Standard input can be read only once, be it a pipe or a file. */
static bool add_use(fm_cli *whole, fm_file_use use, fm_error *error)
{
    if (!fm_file_is_written(use) && fm_is_standard_stream(use.path)) {
        if (whole->reads_standard_input && use.role == FM_ROLE_READ) {
            return fm_fail_usage(
                error, "standard input can be read only once; give %s a file's name", use.option);
        }
        whole->reads_standard_input = true;
    }
    return fm_file_roles_add(&whole->files, use, error);
}

static bool add_named(fm_cli *cli, fm_file_role role, const fm_option *option, const char *path,
                      fm_error *error)
{
    char name[64];
    snprintf(name, sizeof name, "--%s", option->name);
    return add_use(cli, (fm_file_use){role, name, path}, error);
}

/* A pattern that matches nothing is for the option's own reader to report. */
static bool add_read(fm_cli *cli, const fm_named_file *file, fm_error *error)
{
    fm_path_list matches = {0};
    bool ok = fm_path_list_find(&matches, "", file->text, error) || !fm_error_is_memory(error);
    for (size_t i = 0; ok && i < matches.count; i++) {
        ok = add_named(cli, FM_ROLE_READ, file->option, matches.paths[i], error);
    }
    fm_path_list_free(&matches);
    return ok;
}

/* The word for an argument in the verb's row says whether it is a file, @FILE or a model. */
static bool add_argument(const fm_cli *step, fm_span word, const char *text, fm_error *error)
{
    static const char *const parts[] = {"",
                                        "/tokenizer.json",
                                        "/tokenizer_config.json",
                                        "/special_tokens_map.json",
                                        "/generation_config.json",
                                        "/config.json",
                                        "/chat_template.jinja",
                                        "/chat_template.json",
                                        "/additional_chat_templates/tool_use.jinja"};
    const bool is_model = fm_span_is(word, "TOKENIZER") || fm_span_is(word, "MODEL");
    const bool has_at = fm_span_is(word, "TEMPLATE") && text[0] == '@';
    const size_t count = is_model ? FM_COUNT(parts) : has_at || fm_span_is(word, "FILE");
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const fm_system_path path = fm_format_path("%s%s", text + has_at, parts[i]);
        ok = add_use(step->whole, (fm_file_use){FM_ROLE_READ, step->verb->name, path.text}, error);
    }
    return ok;
}

static bool add_all_read(fm_cli *cli, fm_error *error)
{
    const fm_verb *verb = cli->first->verb;
    const char *usage = verb != NULL ? verb->arguments : cli->command->arguments;
    const bool names_files = cli->operands_are_files || strstr(usage, "[FILE...]") != NULL;
    bool ok = true;
    for (size_t i = 0; ok && names_files && i < fm_input_count(&cli->input); i++) {
        const fm_file_use use = {FM_ROLE_INPUT, "", fm_input_path(&cli->input, i)};
        ok = add_use(cli, use, error);
    }
    for (const fm_cli *step = cli->first; step != NULL; step = step->next) {
        fm_span rest = fm_span_of(step->verb != NULL ? step->verb->arguments : "");
        fm_span word;
        for (size_t i = 0; ok && i < step->argument_count && fm_span_split(&rest, ' ', &word);
             i++) {
            ok = add_argument(step, word, step->arguments[i], error);
        }
    }
    for (const fm_named_file *file = cli->named_files; ok && file != NULL; file = file->next) {
        ok = file->target != NULL || add_read(cli, file, error);
    }
    return ok;
}

/* A template's slots lead to folders that do not exist, so the one above them is tried. */
static bool check_mount(const char *path, fm_error *error)
{
    struct stat status;
    if (fm_is_standard_stream(path) || fm_names_descriptor(path) ||
        (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
        return true;
    }
    fm_buffer stem = {0};
    const bool ok = fm_output_hidden_stem(path, &stem, error) &&
                    fm_mount_check_rename(fm_buffer_span(&stem), error);
    fm_buffer_free(&stem);
    return ok;
}

static bool check_mounts(const fm_cli *cli, fm_error *error)
{
    bool ok = check_mount(cli->destination.path, error) &&
              (cli->scratch_folder == NULL || fm_mount_check_scratch(cli->scratch_folder, error));
    for (const fm_named_file *file = cli->named_files; ok && file != NULL; file = file->next) {
        ok = file->target == NULL || check_mount(*file->target, error);
    }
    return ok;
}

bool fm_cli_check_files(fm_cli *cli, fm_error *error)
{
    const bool has_stages = cli->task.stage != 0;
    const fm_name_kind kind = has_stages || fm_cli_last_step(cli)->command->writes_shards
                                  ? FM_NAME_TEMPLATE
                                  : FM_NAME_PLAIN;
    const char **output = &cli->destination.path;
    cli->files.is_shared |= cli->input.has_share && cli->task.tasks > 1;
    cli->input.files = &cli->files;
    bool ok = add_all_read(cli, error) && fm_cli_fill_task(cli, output, kind, error);
    if (ok && *output == NULL) {
        ok = add_use(cli, (fm_file_use){FM_ROLE_OUTPUT, "the records", "-"}, error);
    } else if (ok && kind == FM_NAME_PLAIN) {
        ok = add_use(cli, (fm_file_use){FM_ROLE_OUTPUT, "-o", *output}, error);
    } else if (ok) {
        ok = add_use(cli, (fm_file_use){FM_ROLE_SIDE_OUTPUT, "the manifest", "-"}, error);
    }
    for (const fm_named_file *file = cli->named_files; ok && file != NULL; file = file->next) {
        ok = file->target == NULL || has_stages ||
             (fm_cli_fill_task(cli, file->target, FM_NAME_PLAIN, error) &&
              add_named(cli, FM_ROLE_SIDE_OUTPUT, file->option, *file->target, error));
    }
    return ok && check_mounts(cli, error);
}
