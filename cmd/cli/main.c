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

static bool print_about(const fm_cli *cli, const fm_catalog *catalog, fm_error *error)
{
    fm_buffer text = {0};
    if (cli->help) {
        fm_add_help(&text, cli->command, cli->verb, catalog);
    } else if (cli->version) {
        fm_buffer_add_format(&text, "%s (feedmill) %s\n", cli->command->name, FM_VERSION);
    } else {
        fm_add_completions(&text, cli->completions, cli->command, catalog);
    }
    const bool ok = fm_buffer_check(&text, error) && fm_print(fm_buffer_span(&text), error);
    fm_buffer_free(&text);
    return ok;
}

static bool list_files(fm_cli *cli, fm_path_list *list, fm_error *error)
{
    if (cli->operand_count > 0) {
        return fm_fail_usage(error, "--files-from names all the files; add '%s' to the list",
                             FM_SHOW(fm_span_of(cli->operands[0])));
    }
    const bool ok = fm_path_list_read(list, cli->files_from, error);
    cli->operands = list->paths;
    cli->operand_count = list->count;
    return ok;
}

static bool open_bad_records(fm_cli *cli, fm_output *output, fm_error *error)
{
    cli->input.skips_bad = true;
    cli->input.bad_records = &output->sink;
    return fm_output_open(output, cli->bad_records, &(fm_output_options){0}, error);
}

/* FEEDMILL_BLOCK_SIZE lets the tests cut blocks anywhere. */
static bool set_up_input(fm_cli *cli, fm_path_list *list, fm_output *bad_records, fm_error *error)
{
    const char *block_size = getenv("FEEDMILL_BLOCK_SIZE");
    uint64_t size = 0;
    if (block_size != NULL && fm_parse_size(fm_span_of(block_size), &size)) {
        cli->input.block_size = (size_t)FM_MIN(size, FM_DEFAULT_MAX_RECORD);
    }
    const bool ok = (cli->command->prepare == NULL || cli->command->prepare(cli, error)) &&
                    (cli->files_from == NULL || list_files(cli, list, error));
    cli->input.paths = cli->operands;
    cli->input.path_count = cli->operand_count;
    cli->input.reporter = &cli->reporter;
    return ok && fm_cli_take_share(cli, error) && fm_cli_check_files(cli, error) &&
           (cli->bad_records == NULL || open_bad_records(cli, bad_records, error));
}

/* Parquet compresses its own pages, so it takes --level from the file. */
static bool set_up_parquet(fm_cli *cli, fm_error *error)
{
    fm_parquet_settings *parquet = &cli->destination.parquet;
    parquet->json_columns = cli->json_columns.items;
    parquet->json_column_count = cli->json_columns.count;
    parquet->scratch_folder = cli->input.scratch_folder = cli->scratch_folder;
    if (fm_cli_packs(cli)) {
        parquet->level = cli->destination.level;
        cli->destination.level = 0;
        return true;
    }
    for (const fm_option *option = fm_parquet_options; option->name != NULL; option++) {
        if (fm_cli_given(cli, option->name) && !fm_cli_given(cli, "rejects")) {
            return fm_fail_usage(
                error,
                "--%s is for Parquet output; end the name of -o in .parquet, or add --to parquet",
                option->name);
        }
    }
    return true;
}

static bool run(fm_cli *cli, fm_console *console, fm_error *error)
{
    fm_run *const work =
        cli->verb != NULL && cli->verb->run != NULL ? cli->verb->run : cli->command->run;
    const char *path = cli->destination.path;
    fm_path_list list = {0};
    fm_output bad_records = {0};
    cli->destination.reporter = &cli->reporter;
    cli->destination.insists = fm_cli_given(cli, "to");
    fm_pool_set_size(cli->jobs != 0 ? cli->jobs : fm_processor_count());
    const bool ok = set_up_parquet(cli, error) &&
                    fm_check_level(fm_compression_of_name(path == NULL ? "" : path),
                                   cli->destination.level, error) &&
                    set_up_input(cli, &list, &bad_records, error) && work(cli, error) &&
                    (cli->bad_records == NULL || fm_output_commit(&bad_records, error));
    fm_output_close(&bad_records);
    fm_pool_end();
    if (ok) {
        fm_report_cases(&cli->reporter);
    }
    fm_path_list_free(&list);
    fm_console_clear(console);
    return ok && (!cli->stats || fm_console_print_stats(console, error));
}

int fm_main(const fm_command *command, fm_cli *cli, int argc, char **argv)
{
    fm_catalog catalog;
    fm_console console;
    fm_error error;
    cli->command = command;
    fm_process_prepare(command->name);
    fm_catalog_list(&catalog, command);
    const bool parsed = fm_parse_command_line(cli, &catalog, argc, argv, &error);
    fm_console_attach(&console, cli);
    const bool only_prints = cli->help || cli->version || cli->completions != FM_SHELL_NONE;
    const bool ok =
        parsed && (only_prints ? print_about(cli, &catalog, &error) : run(cli, &console, &error));
    if (!ok) {
        if (!parsed && strchr(error.text, ';') == NULL) {
            fm_error_append(&error, "; see '%s --help'", command->name);
        }
        fm_console_print(&console, "", &error);
    }
    for (size_t i = 0; i < cli->given_count; i++) {
        if (cli->given[i]->parse == fm_option_texts || cli->given[i]->parse == fm_option_inputs) {
            free(((fm_texts *)((char *)cli + cli->given[i]->offset))->items);
        }
    }
    fm_pipes_end(ok);
    fm_file_roles_free(&cli->files);
    fm_arena_free(&cli->names);
    cli->reporter = (fm_reporter){0};
    return ok ? 0 : (int)error.kind;
}
