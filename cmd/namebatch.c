#include "namebatch/namebatch.h"
#include "cli/cli.h"
#include "format/parquet/parquet.h"

/* The record formats keep their numbers, and the binary ones follow. */
typedef enum {
    TO_UNSTATED = FM_FORMAT_UNKNOWN,
    TO_NPY = FM_FORMAT_TSV + 1,
    TO_BIN,
} output_choice;

static const char *const output_names[] = {"lines", "jsonl", "json", "csv",
                                           "tsv",   "npy",   "bin",  NULL};
static const char *const layout_names[] = {"packed", "padded", NULL};

typedef struct {
    fm_cli cli;
    fm_namebatch job;
    output_choice to;
} settings;

typedef struct {
    bool (*work)(const fm_namebatch *job, fm_error *error);
    bool writes_ids;
} verb_work;

#define AT(member) offsetof(settings, member)

static const fm_option list_options[] = {
    {"name", 0, "NAME", fm_option_texts, AT(job.given),
     "encode this name and read no file; repeatable", NULL},
    {"name-column", 0, "COLUMN", fm_option_text, AT(job.name_column),
     "a name, alternatives (A,B) or a number (default Name)", NULL},
    {"count-column", 0, "COLUMN", fm_option_text, AT(job.count_column), "likewise (default Count)",
     NULL},
    {"count-rows", 0, NULL, fm_option_flag, AT(job.count_rows),
     "each row counts 1, whatever numbers it holds", NULL},
    {"exclude", 0, "NAME", fm_option_texts, AT(job.excluded),
     "drop this name, in any case; repeatable", NULL},
    {"min-count", 0, "N", fm_option_count, AT(job.min_count),
     "drop names whose counts add up to less than N", NULL},
    {"fold", 0, NULL, fm_option_flag, AT(job.fold), "reduce names to a-z", NULL},
    {0},
};

static const fm_option id_options[] = {
    {"vocab", 0, "FILE", fm_option_input, AT(job.vocabulary),
     "use the compact ids of 'namebatch vocab'", NULL},
    {"skip-unknown", 0, NULL, fm_option_flag, AT(job.skip_unknown),
     "drop names with a control character or one outside it", NULL},
    {0},
};

static const fm_option batch_options[] = {
    {"batch-size", 'b', "N", fm_option_positive, AT(job.batch_size),
     "rows in a batch (default 20; in encode 1)", NULL},
    {"steps", 0, "N", fm_option_positive, AT(job.steps),
     "ids in a row (default 20; padded or in encode, to fit)", NULL},
    {"batches", 'n', "N", fm_option_count, AT(job.batches), "how many batches (default 100)", NULL},
    {"layout", 0, "LAYOUT", fm_option_choice, AT(job.layout),
     "names run on (the default), or each has a row", layout_names},
    {"temperature", 0, "T", fm_option_number, AT(job.temperature),
     "draw by count^(1/T): above 1 flattens", NULL},
    {"uniform", 0, NULL, fm_option_flag, AT(job.uniform), "draw every distinct name equally often",
     NULL},
    {0},
};

static const fm_option output_options[] = {
    {"to", 0, "FORMAT", fm_option_choice, AT(to),
     "the output's format (default: by -o, else jsonl; decode: lines)", output_names},
    {0},
};

static const fm_option_rule rules[] = {
    {"uniform", .excludes = "temperature"},
    {"count-rows", .excludes = "count-column"},
    {"name", .excludes = "name-column count-column"},
    {0},
};

static bool choose_output(const settings *all, fm_namebatch *job, fm_error *error)
{
    const char *path = job->destination.path;
    const output_choice to = all->to;
    job->tensors = to == TO_UNSTATED ? fm_tensor_layout_of_name(path)
                   : to == TO_NPY    ? FM_TENSOR_NPY
                   : to == TO_BIN    ? FM_TENSOR_BIN
                                     : FM_TENSOR_NONE;
    if (job->tensors != FM_TENSOR_NONE) {
        return ((const verb_work *)all->cli.verb->data)->writes_ids ||
               fm_fail_usage(error, "%s writes text; only sample and encode write %s",
                             all->cli.verb->name, fm_tensor_rules_of(job->tensors)->name);
    }
    const fm_format named = fm_format_of_name(path);
    job->destination.format = to != TO_UNSTATED          ? (fm_format)to
                              : fm_format_is_json(named) ? FM_FORMAT_JSONL
                                                         : named;
    return true;
}

static bool check_options(const fm_cli *cli, const fm_namebatch *job, fm_error *error)
{
    if (job->temperature <= 0) {
        return fm_fail_usage(error, "--temperature needs a number above 0");
    }
    return job->given.count == 0 || cli->operand_count == 0 ||
           fm_fail_usage(error,
                         "give either --name or files, not both; repeat --name for more names");
}

static bool run(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    fm_namebatch *job = &all->job;
    job->input = cli->input;
    job->destination = cli->destination;
    return check_options(cli, job, error) && choose_output(all, job, error) &&
           ((const verb_work *)cli->verb->data)->work(job, error);
}

static bool run_sample(fm_cli *cli, fm_error *error)
{
    return fm_cli_random(cli, 0, &((settings *)cli)->job.random, error) && run(cli, error);
}

static const verb_work counts_work = {fm_namebatch_counts, false};
static const verb_work sample_work = {fm_namebatch_sample, true};
static const verb_work encode_work = {fm_namebatch_encode, true};
static const verb_work decode_work = {fm_namebatch_decode, false};
static const verb_work vocab_work = {fm_namebatch_vocab, false};

#define LIST_OPTIONS "name-column count-column count-rows exclude min-count fold"

static const fm_verb verbs[] = {
    {"counts", "[FILE...]", "the distinct names, with their counts summed", LIST_OPTIONS,
     .data = &counts_work},
    {"sample", "[FILE...]", "training batches of names drawn by their counts",
     LIST_OPTIONS " batch-size steps batches layout temperature uniform seed", run_sample,
     .data = &sample_work},
    {"encode", "[FILE...]", "a batch for each name, for scoring",
     LIST_OPTIONS " name batch-size steps layout", .data = &encode_work},
    {"decode", "[FILE...]", "batches or arrays of ids back to names", "layout",
     .data = &decode_work},
    {"vocab", "[FILE...]", "a compact vocabulary of the names' characters", LIST_OPTIONS,
     .data = &vocab_work},
    {0},
};

static const fm_option_group groups[] = {
    {"Names", list_options, FM_OF_VERB},       {"Ids", id_options, FM_OF_STEP},
    {"Batches", batch_options, FM_OF_VERB},    {NULL, fm_seed_options, FM_OF_VERB},
    {"Input", fm_input_options, FM_OF_STEP},   {NULL, fm_list_options, FM_OF_STEP},
    {NULL, fm_bad_record_options, FM_OF_STEP}, {NULL, fm_table_options, FM_OF_STEP},
    {"Output", fm_file_options, FM_OF_STEP},   {NULL, output_options, FM_OF_STEP},
    {NULL, fm_compose_options, FM_OF_STEP},    {NULL, fm_level_options, FM_OF_STEP},
    {"Resources", fm_job_options, FM_OF_STEP}, {0},
};

static const fm_command command = {
    .name = "namebatch",
    .arguments = "VERB [OPTION]... [FILE...]",
    .summary = "turn lists of names into tensors for a character model",
    .examples = "namebatch counts yob*.txt > names.jsonl\n"
                "namebatch counts --name-column vorname --count-column anzahl berlin.csv\n"
                "namebatch sample -s 1 -b 32 --steps 16 -n 1000 names.jsonl -o train.npy\n"
                "namebatch sample -s 1 --fold --layout padded names.jsonl\n"
                "namebatch vocab names.jsonl -o vocab.json\n"
                "namebatch encode --vocab vocab.json --name mary\n"
                "echo '[13,1,18,25,0]' | namebatch decode --vocab vocab.json\n",
    .groups = groups,
    .verbs = verbs,
    .run = run,
    .rules = rules,
};

int main(int argc, char **argv)
{
    settings all = {.job = {.batches = 100, .temperature = 1}};
    fm_parquet_enable();
    return fm_main(&command, &all.cli, argc, argv);
}
