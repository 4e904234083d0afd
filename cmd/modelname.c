#include "cli/cli.h"
#include "modelname/naming.h"
#include "modelname/verbs.h"

#include <inttypes.h>

typedef struct {
    fm_cli cli;
    fm_folder_job job;
    fm_name_pattern pattern;
    fm_prune_options prune;
    const char *pattern_text;
    const char *chars;
    uint64_t length;
    bool all;
    bool require;
    bool create;
    bool sgf;
    bool tally;
} settings;

/* Completes the job from what all verbs share. */
static bool prepare(settings *all, fm_error *error)
{
    const char *marker = all->job.survey.marker;
    all->job.print.destination = all->cli.destination;
    all->job.print.zero_terminated = all->cli.input.zero_terminated;
    if (strcmp(all->cli.verb->arguments, "DIR") == 0) {
        all->job.path = all->cli.arguments[0];
    }
    if (marker != NULL &&
        (marker[0] == '\0' || marker[0] == '/' || strstr(marker, "../") != NULL)) {
        return fm_fail_usage(error, "--marker needs a file's name within a checkpoint, not '%s'",
                             FM_SHOW_TEXT(marker));
    }
    all->job.survey.pattern = all->pattern_text != NULL ? &all->pattern : NULL;
    return fm_cli_excludes(&all->cli, "print", "to pretty columns spreadsheet", error) &&
           (all->pattern_text == NULL ||
            fm_name_pattern_parse(&all->pattern, fm_span_of(all->pattern_text), error));
}

static bool run_latest(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    return prepare(all, error) && fm_modelname_latest(&all->job, all->require, error);
}

static bool run_list(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    return prepare(all, error) && fm_modelname_list(&all->job, all->all, error);
}

static bool run_prune(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    if (all->prune.keep == 0) {
        return fm_fail_usage(error, "prune needs --keep N: how many of the highest to keep");
    }
    all->job.survey.locks = all->prune.deletes;
    return prepare(all, error) && fm_modelname_prune(&all->job, &all->prune, error);
}

static bool run_new(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    uint64_t number = 0;
    if (cli->operand_count + (all->job.path != NULL) != 1) {
        return fm_fail_usage(error, "new needs either one NUMBER or --next DIR");
    }
    if (cli->operand_count == 1 && !fm_parse_model_number(fm_span_of(cli->operands[0]), &number)) {
        return fm_fail_usage(error, "new needs a whole number from 0 to %" PRIu64 ", not '%s'",
                             FM_LARGEST_MODEL_NUMBER, FM_SHOW_TEXT(cli->operands[0]));
    }
    fm_random unused; /* the call draws a seed if none was given */
    return fm_cli_needs(cli, "layout", "next", error) &&
           fm_cli_needs(cli, "pattern", "next", error) && prepare(all, error) &&
           fm_cli_random(cli, 0, &unused, error) &&
           fm_modelname_new(&all->job, number, cli->seed, error);
}

static bool run_random(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    fm_print_options *print = &all->job.print;
    if (print->field == NULL && !cli->destination.format && !cli->destination.pretty &&
        !fm_format_of_name(cli->destination.path)) {
        print->field = "text";
    }
    fm_random random;
    fm_buffer text = {0};
    fm_printer printer = {0};
    const fm_span set = fm_span_of(all->chars != NULL ? all->chars : FM_NAME_CHARACTERS);
    const bool ok =
        prepare(all, error) && fm_cli_random(cli, 0, &random, error) &&
        fm_add_random_text(&text, set, all->length, &random, error) &&
        fm_printer_open(&printer, print, "text", error) &&
        fm_printer_put(&printer, (fm_datum[]){fm_text_datum(true, fm_buffer_span(&text))}, error);
    fm_buffer_free(&text);
    return fm_printer_close(&printer, ok, error);
}

static bool run_parse(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    return fm_cli_excludes(cli, "pattern", "layout", error) && prepare(all, error) &&
           fm_modelname_parse(&cli->input, &all->job.survey, &all->job.print, error);
}

static bool run_dirs(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    all->job.path = cli->arguments[0];
    return prepare(all, error) && fm_modelname_dirs(&all->job, all->create, error);
}

static bool run_result(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    for (size_t i = 0; !all->sgf && i < cli->operand_count; i++) {
        if (fm_span_ends_with(fm_span_of(cli->operands[i]), ".sgf")) {
            return fm_fail_usage(error, "'%s' is a file's name and not a result; add --sgf",
                                 FM_SHOW_TEXT(cli->operands[i]));
        }
    }
    return prepare(all, error) &&
           fm_modelname_result(&cli->input, all->sgf, all->tally, &all->job.print, error);
}

static bool name_files(fm_cli *cli, fm_error *error)
{
    (void)error;
    cli->operands_are_files = ((const settings *)cli)->sgf;
    return true;
}

static const fm_verb verbs[] = {
    {"latest", "DIR", "the checkpoint to resume from", "require by layout pattern marker",
     .run = run_latest},
    {"list", "DIR", "complete checkpoints, by ascending number", "all by layout pattern marker",
     .run = run_list},
    {"prune", "DIR", "list old checkpoints; with --delete, remove them",
     "keep keep-every protect delete by layout pattern marker", .run = run_prune},
    {"new", "[NUMBER]", "a name such as 000017-x7Kq2B", "next seed layout pattern", .run = run_new},
    {"parse", "[NAME...]", "the number and name in a name or path",
     "layout pattern encoding max-record", .run = run_parse},
    {"random", "", "just the random text", "length chars seed", .run = run_random},
    {"dirs", "BASE", "MiniGo's folders", "create", .run = run_dirs},
    {"result", "[TEXT...]", "who won a game of Go", "sgf tally encoding max-record files-from",
     .run = run_result},
    {0},
};

#define AT(member) offsetof(settings, member)

static const char *const orders[] = {"number", "time", NULL};

static const fm_option finding_options[] = {
    {"layout", 0, "NAME", fm_option_choice, AT(job.survey.layout), "only this layout's checkpoints",
     fm_layout_names},
    {"pattern", 0, "PATTERN", fm_option_text, AT(pattern_text),
     "only names like 'weights.{n}-*.keras'", NULL},
    {"marker", 0, "FILE", fm_option_text, AT(job.survey.marker),
     "a folder is complete only if it holds FILE", NULL},
    {"all", 0, NULL, fm_option_flag, AT(all), "list unfinished checkpoints too, and why", NULL},
    {"by", 0, "ORDER", fm_option_choice, AT(job.survey.by),
     "what decides where numbers and file times disagree", orders},
    {"require", 0, NULL, fm_option_flag, AT(require), "fail if there is no checkpoint", NULL},
    {0},
};

static const fm_option pruning_options[] = {
    {"keep", 0, "N", fm_option_positive, AT(prune.keep), "keep the N highest complete ones", NULL},
    {"keep-every", 0, "K", fm_option_positive, AT(prune.keep_every),
     "also keep numbers that are multiples of K", NULL},
    {"protect", 0, "NAME", fm_option_texts, AT(prune.protected_names),
     "also keep NAME; may be repeated", NULL},
    {"delete", 0, NULL, fm_option_flag, AT(prune.deletes), "remove what is listed", NULL},
    {0},
};

static const fm_option naming_options[] = {
    {"next", 0, "DIR", fm_option_text, AT(job.path), "claim the number after the highest in DIR",
     NULL},
    {"length", 0, "N", fm_option_positive, AT(length), "characters to draw (default 6)", NULL},
    {"chars", 0, "SET", fm_option_text, AT(chars), "draw from these (default a-zA-Z0-9)", NULL},
    {0},
};

static const fm_option minigo_options[] = {
    {"create", 0, NULL, fm_option_flag, AT(create), "make the folders", NULL},
    {"sgf", 0, NULL, fm_option_flag, AT(sgf), "the arguments are SGF files", NULL},
    {"tally", 0, NULL, fm_option_flag, AT(tally), "count games and wins instead", NULL},
    {0},
};

static const fm_option reading_options[] = {
    {"encoding", 0, "NAME", fm_option_text, AT(cli.input.encoding),
     "convert lines or games from this encoding to UTF-8", NULL},
    {"max-record", 0, "SIZE", fm_option_size, AT(cli.input.max_record),
     "the longest line or SGF file (default 256M)", NULL},
    {0},
};

static const fm_option printing_options[] = {
    {"print", 'p', "FIELD", fm_option_text, AT(job.print.field),
     "print only this field, bare; null is an empty line", NULL},
    {0},
};

static const fm_option_group groups[] = {
    {"Finding", finding_options, FM_OF_VERB},
    {"Pruning", pruning_options, FM_OF_VERB},
    {"Naming", naming_options, FM_OF_VERB},
    {NULL, fm_seed_options, FM_OF_VERB},
    {"MiniGo", minigo_options, FM_OF_VERB},
    {"Input", reading_options, FM_OF_VERB},
    {NULL, fm_list_options, FM_OF_VERB},
    {"Output", printing_options, FM_OF_STEP},
    {NULL, fm_line_options, FM_OF_STEP},
    {NULL, fm_file_options, FM_OF_STEP},
    {NULL, fm_format_options, FM_OF_STEP},
    {NULL, fm_compose_options, FM_OF_STEP},
    {NULL, fm_level_options, FM_OF_STEP},
    {NULL, fm_job_options, FM_OF_STEP},
    {0},
};

static const fm_command command = {
    .name = "modelname",
    .arguments = "VERB [OPTION]... [ARGUMENT...]",
    .summary = "name, find and prune model checkpoints",
    .examples = "resume=$(modelname latest runs/a -p path)\n"
                "modelname list runs/a --all --to csv\n"
                "modelname prune runs/a --keep 3 --keep-every 10000 --delete\n"
                "name=$(modelname new --next models -p name)\n"
                "modelname parse models/000017-black-prince.meta\n"
                "modelname random --length 8 --chars 0-9a-f\n"
                "modelname dirs minigo --create\n"
                "modelname result --tally --sgf minigo/sgf/evaluate/*.sgf\n",
    .groups = groups,
    .verbs = verbs,
    .prepare = name_files,
};

int main(int argc, char **argv)
{
    settings all = {.length = FM_NAME_LENGTH};
    return fm_main(&command, &all.cli, argc, argv);
}
