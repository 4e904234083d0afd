#include "chunk/chunk.h"
#include "chunk/verify.h"
#include "cli/cli.h"
#include "format/parquet/parquet.h"

typedef struct {
    fm_cli cli;
    fm_chunk_job job;
    fm_texts sums;
    fm_texts paddeds;
    fm_texts groups;
    fm_texts strata;
    const char *manifest;
    fm_texts packs;
    fm_texts pads;
} settings;

/* split(1) and head(1) mean different things by -n, so a guess would be wrong for half of users. */
static bool refuse_number(const fm_option *option, const char *text, void *target, fm_error *error)
{
    (void)option;
    (void)text;
    (void)target;
    return fm_fail_usage(error, "there is no -n; use --parts N for N files, --take K for the first "
                                "K records, or -l N for N records a group");
}

/* The record formats keep their numbers, and the tensor layouts follow in their order. */
static const char *const output_names[] = {"lines", "jsonl", "json", "csv",      "tsv", "parquet",
                                           "npy",   "bin",   "llmc", "megatron", NULL};

static bool choose_output(const fm_option *option, const char *text, void *target, fm_error *error)
{
    settings *all = target;
    unsigned choice = 0;
    const bool ok = fm_option_choice(option, text, &choice, error);
    const bool is_layout = choice > FM_FORMAT_PARQUET;
    all->cli.destination.format = is_layout ? FM_FORMAT_UNKNOWN : (fm_format)choice;
    all->job.tensor.layout =
        is_layout ? (fm_tensor_layout)(choice - FM_FORMAT_PARQUET) : FM_TENSOR_NONE;
    return ok;
}

#define AT(member) offsetof(settings, member)

static const fm_option limit_options[] = {
    {"records", 'l', "N", fm_option_positive, AT(job.records), "at most N records", NULL},
    {"max-bytes", 'C', "SIZE", fm_option_size, AT(job.max_bytes),
     "at most SIZE bytes, before compression", NULL},
    {"sum", 0, "FIELD=MAX", fm_option_texts, AT(sums),
     "FIELD adds up to at most MAX; an array is its length", NULL},
    {"padded", 0, "FIELD=MAX", fm_option_texts, AT(paddeds),
     "records times the largest FIELD is at most MAX", NULL},
    {"window", 0, "N", fm_option_positive, AT(job.window),
     "sort each N records for --padded, or fit them for --fit", NULL},
    {"drop-last", 0, NULL, fm_option_flag, AT(job.drop_last), "drop a short last group", NULL},
    {"pad-last", 0, NULL, fm_option_flag, AT(job.pad_last),
     "fill a short last group with repeats; adds no batches", NULL},
    {"number", 'n', NULL, refuse_number, 0, NULL, NULL},
    {0},
};

static const char *const overlong_names[] = {"split", "truncate", "drop", NULL};

static const fm_option pack_options[] = {
    {"pack", 0, "FIELD=N", fm_option_texts, AT(packs),
     "join FIELD's arrays into sequences of N; may repeat", NULL},
    {"fit", 0, NULL, fm_option_flag, AT(job.pack.fit),
     "keep documents whole, within --window (default 10000)", NULL},
    {"overlong", 0, "ACTION", fm_option_choice, AT(job.pack.overlong),
     "what --fit does with a document over N", overlong_names},
    {"pad", 0, "[FIELD=]JSON", fm_option_texts, AT(pads), "fill sequences to N with this value",
     NULL},
    {"positions", 0, NULL, fm_option_flag, AT(job.pack.positions),
     "add position_ids that restart at each document", NULL},
    {0},
};

static const fm_option output_options[] = {
    {"to", 0, "FORMAT", choose_output, 0, "the files' format; the last four need --tensor",
     output_names},
    {"tensor", 0, "FIELD", fm_option_text, AT(job.tensor.field),
     "write only this array, as binary numbers", NULL},
    {"dtype", 0, "TYPE", fm_option_choice, AT(job.tensor.dtype),
     "the type of those numbers (default uint16)", fm_dtype_names},
    {0},
};

static const fm_option file_options[] = {
    {"output", 'o', "TEMPLATE", fm_option_text, AT(cli.destination.path),
     "write files named with {n} {split} {fold} {key} {task}", NULL},
    {"parts", 0, "N", fm_option_positive, AT(job.parts), "deal records into exactly N files", NULL},
    {"by", 0, "FIELD", fm_option_text, AT(job.by), "a file for each value of FIELD", NULL},
    {"force", 0, NULL, fm_option_flag, AT(job.force), "replace files, and remove stale shards",
     NULL},
    {"allow-empty", 0, NULL, fm_option_flag, AT(cli.input.allows_empty),
     "accept input with no records", NULL},
    {0},
};

static const char *const balance_rules[] = {"absolute", "relative", NULL};

static const fm_option split_options[] = {
    {"split", 0, "NAME=W,...", fm_option_text, AT(job.split),
     "assign records at random, in these proportions", NULL},
    {"folds", 0, "K", fm_option_positive, AT(job.folds),
     "a train and a val split for each of K folds", NULL},
    {"group", 0, "FIELD", fm_option_texts, AT(groups), "keep each value of FIELD in one split",
     NULL},
    {"compound-group", 0, NULL, fm_option_flag, AT(job.compound_group),
     "keep only combinations of the --group fields whole", NULL},
    {"stratify", 0, "FIELD", fm_option_texts, AT(strata), "give each split the same mix of FIELD",
     NULL},
    {"balance", 0, "RULE", fm_option_choice, AT(job.balance),
     "relative lets rare strata count as much as common ones", balance_rules},
    {"in-order", 0, NULL, fm_option_flag, AT(job.in_order),
     "cut consecutive stretches, as for a time series", NULL},
    {"gap", 0, "N", fm_option_count, AT(job.gap), "leave out the N records before each such cut",
     NULL},
    {"stable", 0, NULL, fm_option_flag, AT(job.stable),
     "decide by hash, so nothing moves as the data grows", NULL},
    {0},
};

static const fm_option count_options[] = {
    {"take", 0, "K", fm_option_count, AT(job.take), "read only the first K records", NULL},
    {"expect", 0, "N", fm_option_count, AT(job.expect), "fail unless there are exactly N records",
     NULL},
    {0},
};

static const fm_option verify_options[] = {
    {"verify", 0, "MANIFEST", fm_option_input, AT(manifest),
     "check the size and checksum of each file listed", NULL},
    {0},
};

static bool verify(const settings *all, fm_error *error)
{
    static const char *const allowed[] = {"verify", "allow-empty", "from", "jobs",
                                          "quiet",  "progress",    "stats"};
    const fm_cli *cli = &all->cli;
    for (size_t i = 0; i < cli->given_count; i++) {
        bool is_allowed = false;
        for (size_t j = 0; j < FM_COUNT(allowed); j++) {
            is_allowed |= strcmp(cli->given[i]->name, allowed[j]) == 0;
        }
        if (!is_allowed) {
            return fm_cli_excludes(cli, "verify", cli->given[i]->name, error);
        }
    }
    if (cli->operand_count > 0) {
        return fm_fail_usage(error, "--verify takes one manifest; for several, use "
                                    "'cat MANIFEST... | chunk --verify -'");
    }
    fm_input input = cli->input;
    input.paths = &all->manifest;
    input.path_count = 1;
    return fm_chunk_verify(&input, input.allows_empty, error);
}

static bool check_combinations(const fm_cli *cli, fm_error *error)
{
    static const char *const needs[][2] = {
        {"parts", "output"},
        {"by", "output"},
        {"split", "output"},
        {"folds", "output"},
        {"force", "output"},
        {"to", "output"},
        {"group", "split folds"},
        {"stratify", "split folds"},
        {"stable", "split folds"},
        {"compound-group", "group"},
        {"balance", "split folds"},
        {"pad-last", "records"},
        {"drop-last", "records max-bytes sum padded pack"},
        {"tensor", "output"},
        {"dtype", "tensor"},
        {"fit", "pack"},
        {"overlong", "fit"},
        {"pad", "pack"},
        {"positions", "pack"},
        {"window", "padded fit"},
        {"in-order", "split folds"},
        {"gap", "in-order"},
    };
    static const char *const excludes[][2] = {
        {"split", "folds"},
        {"stable", "stratify balance"},
        {"drop-last", "pad-last fit pad"},
        {"window", "output"},
        {"in-order", "stable stratify balance"},
        {"parts", "records max-bytes sum padded"},
    };
    if (!fm_cli_excludes(cli, "pack", "records max-bytes sum padded pad-last output tensor",
                         error)) {
        fm_error_append(error, "; pipe the sequences into a second chunk");
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < FM_COUNT(needs); i++) {
        ok = fm_cli_needs(cli, needs[i][0], needs[i][1], error);
    }
    for (size_t i = 0; ok && i < FM_COUNT(excludes); i++) {
        ok = fm_cli_excludes(cli, excludes[i][0], excludes[i][1], error);
    }
    return ok && (fm_cli_packs(cli) || (fm_cli_excludes(cli, "numbers", "output", error) &&
                                        fm_cli_excludes(cli, "null", "output", error)));
}

static bool settle_tensor(fm_chunk_job *job, fm_error *error)
{
    fm_tensor_settings *tensor = &job->tensor;
    if (tensor->field == NULL) {
        return tensor->layout == FM_TENSOR_NONE ||
               fm_fail_usage(error, "--to %s needs --tensor FIELD, to say which array to write",
                             fm_tensor_rules_of(tensor->layout)->name);
    }
    if (tensor->layout == FM_TENSOR_NONE && job->output_format == FM_FORMAT_UNKNOWN) {
        tensor->layout = fm_tensor_layout_of_name(job->template);
    }
    tensor->dtype = tensor->dtype != FM_DTYPE_UNKNOWN ? tensor->dtype : FM_DTYPE_UINT16;
    if (fm_format_of_name(job->template) != FM_FORMAT_UNKNOWN) {
        return fm_fail_usage(
            error,
            "--tensor writes bare numbers, which '%s' would hide; end the template in .bin or .npy",
            job->template);
    }
    return tensor->layout != FM_TENSOR_NONE ||
           fm_fail_usage(error, "--tensor needs a template that ends in .bin or .npy, or --to bin, "
                                "npy, llmc or megatron");
}

static bool check_job(const fm_chunk_job *job, fm_error *error)
{
    if (job->template == NULL && !fm_chunk_has_limit(job) && job->pack.fields.count == 0) {
        return fm_fail_usage(
            error, "say where a batch ends with -l, -C, --sum or --padded, or write files with -o");
    }
    if (job->parts > FM_MOST_PARTS) {
        return fm_fail_usage(error, "--parts can be at most %d", FM_MOST_PARTS);
    }
    if (job->folds == 1 || job->folds > FM_MOST_SPLITS) {
        return fm_fail_usage(error, "--folds must be from 2 to %d", FM_MOST_SPLITS);
    }
    return !job->stable || job->groups.count < 2 || job->compound_group ||
           fm_fail_usage(
               error,
               "--stable cannot keep the values of several --group fields apart, as a new record "
               "could "
               "link two splits; give one field, or add --compound-group to hash them together");
}

static bool prepare(fm_cli *cli, fm_error *error)
{
    const fm_chunk_job *job = &((settings *)cli)->job;
    return cli->task.tasks == 0 || (job->split == NULL && job->folds == 0) || job->stable ||
           fm_fail_usage(error, "exact splits need all the records, and --task gives only a "
                                "share; add --stable, or split in one run");
}

static fm_arguments arguments_of(fm_texts texts)
{
    return (fm_arguments){texts.items, texts.count};
}

static bool run(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    fm_chunk_job *job = &all->job;
    if (all->manifest != NULL) {
        return verify(all, error);
    }
    /* A task's share may be empty, and so may what an earlier command of the task has left of it.
     */
    job->allow_empty = cli->input.allows_empty || cli->input.is_task;
    job->input = cli->input;
    job->template = cli->destination.path;
    job->output_format = cli->destination.format;
    job->scratch_folder = cli->scratch_folder;
    job->sums = arguments_of(all->sums);
    job->paddeds = arguments_of(all->paddeds);
    job->groups = arguments_of(all->groups);
    job->strata = arguments_of(all->strata);
    job->pack.fields = arguments_of(all->packs);
    job->pack.pads = arguments_of(all->pads);
    if (!check_combinations(cli, error) || !check_job(job, error) || !settle_tensor(job, error)) {
        return false;
    }
    job->memory = fm_cli_memory(cli);
    if (job->template == NULL) {
        return job->pack.fields.count > 0 ? fm_chunk_pack(job, error)
                                          : fm_chunk_batches(job, error);
    }
    job->level = cli->destination.level;
    job->parquet = cli->destination.parquet;
    if (job->split == NULL && job->folds == 0) {
        return fm_chunk_files(job, error);
    }
    cli->seed = cli->seed != NULL ? cli->seed : "0";
    return fm_cli_random(cli, 0, &job->random, error) && fm_chunk_files(job, error);
}

static const fm_option_group groups[] = {
    {"Where a group ends", limit_options, false},
    {"Packed sequences", pack_options, false},
    {"Files", file_options, false},
    {NULL, output_options, false},
    {NULL, fm_level_options, false},
    {"Parquet output", fm_parquet_options, false},
    {"Splits (the seed is 0 unless given)", split_options, false},
    {NULL, fm_seed_options, false},
    {"Checking files", verify_options, false},
    {"Input", count_options, false},
    {NULL, fm_input_options, false},
    {NULL, fm_list_options, false},
    {NULL, fm_bad_record_options, false},
    {NULL, fm_line_options, false},
    {NULL, fm_table_options, false},
    {NULL, fm_object_options, false},
    {NULL, fm_decimal_options, false},
    {"Resources", fm_resource_options, false},
    {NULL, fm_job_options, false},
    {"Across machines", fm_task_options, false},
    {0},
};

static const fm_command command = {
    .name = "chunk",
    .arguments = "[OPTION]... [FILE...]",
    .summary =
        "group records into batches, packed sequences, shards and train, val and test splits",
    .examples =
        "chunk -l 32 train.jsonl | deepmap collate\n"
        "chunk --padded input_ids=4096 tokens.jsonl\n"
        "chunk --pack ids=2048 --drop-last tokens.jsonl | chunk --tensor ids -l 5000 -o "
        "'train-{n}.bin'\n"
        "chunk -C 500MB corpus.jsonl -o 'out/part-{n}.jsonl.zst'\n"
        "chunk --split train=80,val=10,test=10 --group user reviews.csv -o 'out/{split}.csv'\n"
        "chunk --folds 5 --stratify label reviews.csv -o 'cv/{fold}/{split}.csv'\n"
        "chunk --by language docs.jsonl -o 'out/{key}.jsonl'\n",
    .groups = groups,
    .run = run,
    .prepare = prepare,
    .writes_shards = true,
};

int main(int argc, char **argv)
{
    settings all = {.job = {.take = UINT64_MAX, .expect = UINT64_MAX}};
    fm_parquet_enable();
    return fm_main(&command, &all.cli, argc, argv);
}
