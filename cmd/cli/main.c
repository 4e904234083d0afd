#include "cli/catalog.h"
#include "cli/console.h"
#include "cli/process.h"
#include "io/file_kind.h"
#include "io/path_list.h"
#include "os/memory_limit.h"
#include "os/pipe_marks.h"
#include "os/pool.h"
#include "os/processors.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool fm_cli_random(fm_cli *cli, uint64_t epoch, fm_random *random, fm_error *error)
{
    if (cli->seed == NULL) {
        uint64_t bits = 0;
        if (!fm_random_entropy(&bits, error)) {
            return false;
        }
        snprintf(cli->drawn_seed, sizeof cli->drawn_seed, "%016" PRIx64, bits);
        cli->seed = cli->drawn_seed;
    }
    return fm_random_seed(random, cli->seed, epoch, error);
}

uint64_t fm_cli_memory(const fm_cli *cli)
{
    return cli->buffer_size != 0 ? cli->buffer_size : fm_memory_limit() / 4;
}

static bool print_about(const fm_cli *cli, fm_error *error)
{
    fm_buffer text = {0};
    if (cli->help) {
        fm_add_help(&text, fm_cli_last_step(cli));
    } else if (cli->version) {
        fm_buffer_add_format(&text, "%s (feedmill) %s\n", cli->command->name, FM_VERSION);
    } else {
        fm_add_completions(&text, cli);
    }
    const bool ok = fm_buffer_check(&text, error) && fm_print(fm_buffer_span(&text), error);
    fm_buffer_free(&text);
    return ok;
}

static bool list_files(fm_cli *cli, fm_path_list *list, fm_error *error)
{
    if (cli->operand_count > 0) {
        return fm_fail_usage(error, "--files-from names all the files; add '%s' to the list",
                             FM_SHOW_TEXT(cli->operands[0]));
    }
    const bool ok = fm_path_list_read(list, cli->files_from, error);
    cli->operands = list->paths;
    cli->operand_count = list->count;
    return ok;
}

/* Where Parquet is read, a folder stands for its Parquet files, or under -f text all. */
static bool open_folders(fm_cli *cli, fm_path_list *list, fm_error *error)
{
    if (fm_typed_format() == NULL || cli->operand_count == 0) {
        return true;
    }
    fm_path_list files = {.takes_any_file = cli->input.format == FM_FORMAT_TEXT};
    bool ok = true;
    for (size_t i = 0; ok && i < cli->operand_count; i++) {
        ok = fm_path_list_add_input(&files, cli->operands[i], error);
    }
    bool is_same = ok && files.count == cli->operand_count;
    for (size_t i = 0; is_same && i < files.count; i++) {
        is_same = strcmp(files.paths[i], cli->operands[i]) == 0;
    }
    if (is_same) {
        fm_path_list_free(&files); /* --mix knows its files by the address of their names */
        return true;
    }
    fm_path_list_free(list);
    *list = files;
    cli->operands = list->paths;
    cli->operand_count = list->count;
    return ok;
}

static bool open_bad_records(fm_cli *cli, fm_output *output, fm_error *error)
{
    cli->input.skips_bad = true;
    cli->input.bad_records = &output->sink;
    cli->destination.companion = output;
    return fm_check_text_name(cli->bad_records, error) &&
           fm_output_open(output, cli->bad_records, &(fm_output_options){0}, error);
}

static bool prepare_step(fm_cli *step, fm_error *error)
{
    const fm_command *command = step->command;
    return fm_cli_follows_rules(step, command->rules, error) &&
           (step->verb_settings == NULL ||
            fm_cli_follows_rules(step, command->options_of(step->verb).rules, error)) &&
           (command->prepare == NULL || command->prepare(step, error));
}

/* FEEDMILL_BLOCK_SIZE lets the tests cut blocks anywhere. */
static bool set_up_input(fm_cli *cli, fm_path_list *list, fm_output *bad_records, fm_error *error)
{
    const char *block_size = getenv("FEEDMILL_BLOCK_SIZE");
    uint64_t size = 0;
    if (block_size != NULL && fm_parse_size(fm_span_of(block_size), &size)) {
        cli->input.block_size = (size_t)FM_MIN(size, FM_DEFAULT_MAX_RECORD);
    }
    bool ok = prepare_step(cli->first, error);
    for (fm_cli *step = cli->first->next; ok && step != NULL; step = step->next) {
        ok = prepare_step(step, error);
    }
    cli->operands = cli->first->operands;
    cli->operand_count = cli->first->operand_count;
    ok = ok && (cli->files_from == NULL || list_files(cli, list, error)) &&
         open_folders(cli, list, error);
    cli->input.paths = cli->operands;
    cli->input.path_count = cli->operand_count;
    cli->input.reporter = &cli->reporter;
    return ok && fm_cli_take_share(cli, error) && fm_cli_check_files(cli, error) &&
           (cli->bad_records == NULL || open_bad_records(cli, bad_records, error));
}

/* Parquet compresses its own pages, so it takes --level from the file. */
static bool set_up_packing(fm_cli *cli, fm_error *error)
{
    fm_packing_settings *packing = &cli->destination.packing;
    packing->json_columns = cli->json_columns.items;
    packing->json_column_count = cli->json_columns.count;
    packing->scratch_folder = cli->input.scratch_folder = cli->scratch_folder;
    cli->input.needs_all_types = fm_cli_packs(cli);
    if (fm_cli_packs(cli)) {
        packing->level = cli->destination.level;
        cli->destination.level = 0;
        return true;
    }
    for (const fm_option *option = fm_packing_options; option->name != NULL; option++) {
        if (fm_cli_given(cli, option->name) && !fm_cli_given(fm_cli_last_step(cli), "rejects")) {
            return fm_fail_usage(
                error,
                "--%s is for Parquet output; end the name of -o in .parquet, or add --to parquet",
                option->name);
        }
    }
    return true;
}

static bool work(fm_cli *whole, fm_error *error)
{
    fm_cli *cli = whole->first;
    const fm_command *command = cli->command;
    if (cli != whole && !fm_cli_given(cli, command->alone)) {
        return fm_run_steps(whole, error);
    }
    fm_run *chosen = cli->verb != NULL && cli->verb->run != NULL ? cli->verb->run : command->run;
    return chosen(cli, error);
}

static bool run(fm_cli *cli, fm_console *console, fm_error *error)
{
    const char *path = cli->destination.path;
    fm_path_list list = {0};
    fm_output bad_records = {0};
    cli->destination.reporter = &cli->reporter;
    cli->destination.insists = fm_cli_given(cli, "to");
    fm_pool_set_size(cli->jobs != 0 ? cli->jobs : fm_processor_count());
    const bool ok = set_up_packing(cli, error) &&
                    fm_check_level(fm_compression_of_name(path == NULL ? "" : path),
                                   cli->destination.level, error) &&
                    set_up_input(cli, &list, &bad_records, error) && work(cli, error);
    fm_output_close(&bad_records);
    cli->input.bad_records = NULL;
    cli->destination.companion = NULL;
    fm_pool_end();
    if (ok) {
        fm_report_cases(&cli->reporter);
    }
    fm_path_list_free(&list);
    fm_console_clear(console);
    return ok && (!cli->stats || fm_console_print_stats(console, error));
}

static void free_settings(fm_cli *cli)
{
    for (size_t i = 0; i < cli->given_count; i++) {
        const fm_given_option *given = &cli->given[i];
        if (fm_option_collects(given->option) &&
            (cli == cli->whole || fm_is_for_step(given->scope))) {
            free(((fm_texts *)given->target)->items);
        }
    }
    if (cli != cli->whole && cli->command->release != NULL) {
        cli->command->release(cli);
    }
    for (size_t i = 0; i < FM_COUNT(cli->steps); i++) {
        free(cli->steps[i]);
    }
    free(cli->verb_settings);
}

int fm_main(const fm_command *command, fm_cli *cli, int argc, char **argv)
{
    fm_console console;
    fm_error error;
    cli->command = command;
    fm_process_prepare(command->name);
    const bool parsed = fm_parse_command_line(cli, argc, argv, &error);
    fm_console_attach(&console, cli);
    const bool ok =
        parsed && (fm_cli_only_prints(cli) ? print_about(cli, &error) : run(cli, &console, &error));
    if (!ok) {
        if (!parsed && strchr(error.text, ';') == NULL) {
            fm_error_append(&error, "; see '%s --help'", command->name);
        }
        fm_console_print(&console, "", &error);
    }
    for (fm_cli *step = cli->first, *next = NULL; step != NULL && step != cli; step = next) {
        next = step->next;
        free_settings(step);
        free(step);
    }
    free_settings(cli);
    if (cli->reporter.totals.bytes_written > 0) {
        fm_pipes_pass_on_empty_input();
    }
    fm_pipes_end(ok);
    fm_file_roles_free(&cli->files);
    fm_arena_free(&cli->names);
    cli->reporter = (fm_reporter){0};
    return ok ? 0 : (int)error.kind;
}

int fm_chain_main(const fm_command *command, const fm_command *const *commands, int argc,
                  char **argv)
{
    fm_cli whole = {.step_commands = commands};
    return fm_main(command, &whole, argc, argv);
}
