#include "chunk/chunk.h"
#include "chunk/verify.h"
#include "steps/steps.h"

typedef struct {
    fm_cli cli;
    fm_chunk_job job;
    const char *manifest;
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
    unsigned choice = 0;
    const bool ok = fm_option_choice(option, text, &choice, error);
    *(fm_format *)target =
        (fm_format)(choice >= FM_FORMAT_WET ? choice - FM_FORMAT_WET + FM_FORMAT_NPY : choice);
    return ok;
}

#define AT(member) offsetof(settings, member)

static const fm_option limit_options[] = {
    {"records", 'l', "N", fm_option_positive, AT(job.records), "at most N records", NULL},
    {"max-bytes", 'C', "SIZE", fm_option_size, AT(job.max_bytes),
     "at most SIZE bytes, before compression", NULL},
    {"sum", 0, "FIELD=MAX", fm_option_texts, AT(job.sums),
     "FIELD adds up to at most MAX; an array is its length", NULL},
    {"padded", 0, "FIELD=MAX", fm_option_texts, AT(job.paddeds),
     "records times the largest FIELD is at most MAX", NULL},
    {"window", 0, "N", fm_option_positive, AT(job.window),
     "sort each N records for --padded, or fit them for --fit", NULL},
    {"step", 0, "K", fm_option_positive, AT(job.step),
     "start a batch of -l N at every Kth record; only full ones", NULL},
    {"drop-last", 0, NULL, fm_option_flag, AT(job.drop_last), "drop a short last group", NULL},
    {"pad-last", 0, NULL, fm_option_flag, AT(job.pad_last),
     "fill a short last group with repeats; adds no batches", NULL},
    {"chunks", 'n', NULL, refuse_number, 0, NULL, NULL},
    {0},
};

static const char *const overlong_names[] = {"split", "truncate", "drop", NULL};

static const fm_option pack_options[] = {
    {"pack", 0, "FIELD=N", fm_option_texts, AT(job.pack.fields),
     "join FIELD's arrays into sequences of N; may repeat", NULL},
    {"fit", 0, NULL, fm_option_flag, AT(job.pack.fit),
     "keep documents whole, within --window (default 10000)", NULL},
    {"overlong", 0, "ACTION", fm_option_choice, AT(job.pack.overlong),
     "what --fit does with a document over N", overlong_names},
    {"pad", 0, "[FIELD=]JSON", fm_option_texts, AT(job.pack.pads),
     "fill sequences to N with this value", NULL},
    {"positions", 0, NULL, fm_option_flag, AT(job.pack.positions),
     "add position_ids that restart at each document", NULL},
    {0},
};

static const fm_option output_options[] = {
    {"output", 'o', "TEMPLATE", fm_option_text, AT(cli.destination.path),
     "write files named with {n} {split} {fold} {key} {task}", NULL},
    {"to", 0, "FORMAT", choose_output, AT(cli.destination.format),
     "the files' format; the last four need --tensor", output_names},
    {"allow-empty", 0, NULL, fm_option_flag, AT(cli.input.allows_empty),
     "accept input with no records", NULL},
    {0},
};

static const fm_option file_options[] = {
    {"parts", 0, "N", fm_option_positive, AT(job.parts), "deal records into exactly N files", NULL},
    {"by", 0, "FIELD", fm_option_text, AT(job.by), "a file for each value of FIELD", NULL},
    {"force", 0, NULL, fm_option_flag, AT(job.force), "replace files, and remove stale shards",
     NULL},
    {"tensor", 0, "FIELD", fm_option_text, AT(job.tensor.field),
     "write only this array, as binary numbers", NULL},
    {"dtype", 0, "TYPE", fm_option_choice, AT(job.tensor.dtype),
     "the type of those numbers (default uint16)", fm_dtype_names},
    {0},
};

static const char *const balance_rules[] = {"auto", "absolute", "relative", NULL};
static const char *const duplicate_rules[] = {"together", "ignore", NULL};

static const fm_option split_options[] = {
    {"split", 0, "NAME=W,...", fm_option_text, AT(job.split),
     "assign records at random, in these proportions", NULL},
    {"folds", 0, "K", fm_option_positive, AT(job.folds),
     "a train and a val split for each of K folds", NULL},
    {"group", 0, "FIELD", fm_option_texts, AT(job.groups), "keep each value of FIELD in one split",
     NULL},
    {"compound-group", 0, NULL, fm_option_flag, AT(job.compound_group),
     "keep only combinations of the --group fields whole", NULL},
    {"stratify", 0, "FIELD", fm_option_texts, AT(job.strata),
     "give each split the same mix of FIELD", NULL},
    {"balance", 0, "RULE", fm_option_choice, AT(job.balance),
     "relative lets rare strata count as much as common ones", balance_rules},
    {"duplicates", 0, "RULE", fm_option_choice, AT(job.duplicates),
     "whether equal records go to one split", duplicate_rules},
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
    {"verify", 0, "MANIFEST", fm_option_text, AT(manifest),
     "check the size and checksum of each file listed", NULL},
    {0},
};

static bool take_manifest(fm_cli *cli, fm_error *error)
{
    const settings *all = (const settings *)cli;
    for (size_t i = 0; i < cli->given_count; i++) {
        const char *name = cli->given[i].option->name;
        if (!fm_span_is_among(fm_span_of(name),
                              "verify allow-empty from jobs quiet progress stats")) {
            return fm_cli_excludes(cli, "verify", name, error);
        }
    }
    if (cli->operand_count > 0) {
        return fm_fail_usage(error, "--verify takes one manifest; for several, use "
                                    "'cat MANIFEST... | chunk --verify -'");
    }
    cli->operands = &all->manifest;
    cli->operand_count = 1;
    return true;
}

static bool verify(fm_cli *cli, fm_error *error)
{
    return fm_chunk_verify(&cli->whole->input, cli->whole->input.allows_empty, error);
}

static const fm_option_rule rules[] = {
    {"parts", .needs = "output"},
    {"by", .needs = "output"},
    {"split", .needs = "output"},
    {"folds", .needs = "output"},
    {"force", .needs = "output"},
    {"to", .needs = "output"},
    {"group", .needs = "split folds"},
    {"stratify", .needs = "split folds"},
    {"stable", .needs = "split folds"},
    {"compound-group", .needs = "group"},
    {"balance", .needs = "split folds"},
    {"duplicates", .needs = "split folds"},
    {"pad-last", .needs = "records"},
    {"step", .needs = "records"},
    {"step", .excludes = "max-bytes sum padded pack pad-last task"},
    {"step", .excludes = "output",
     .reason = "it makes batches; for files of them, add 'then chunk -o'"},
    {"drop-last", .needs = "records max-bytes sum padded pack"},
    {"tensor", .needs = "output"},
    {"dtype", .needs = "tensor"},
    {"fit", .needs = "pack"},
    {"overlong", .needs = "fit"},
    {"pad", .needs = "pack"},
    {"positions", .needs = "pack"},
    {"window", .needs = "padded fit"},
    {"in-order", .needs = "split folds"},
    {"gap", .needs = "in-order"},
    {"split", .excludes = "folds"},
    {"stable", .excludes = "stratify balance"},
    {"drop-last", .excludes = "pad-last fit pad"},
    {"in-order", .excludes = "stable stratify balance duplicates"},
    {"parts", .excludes = "records max-bytes sum padded"},
    {0},
};

static bool settle_tensor(fm_tensor_settings *tensor, const fm_destination *output, fm_error *error)
{
    if (output->format >= FM_FORMAT_NPY) {
        tensor->layout = (fm_tensor_layout)(FM_TENSOR_NPY + output->format - FM_FORMAT_NPY);
    }
    if (tensor->field == NULL) {
        return tensor->layout == FM_TENSOR_NONE ||
               fm_fail_usage(error, "--to %s needs --tensor FIELD, to say which array to write",
                             fm_tensor_rules_of(tensor->layout)->name);
    }
    if (output->format == FM_FORMAT_UNKNOWN) {
        tensor->layout = fm_tensor_layout_of_name(output->path);
    }
    tensor->dtype = tensor->dtype != FM_DTYPE_UNKNOWN ? tensor->dtype : FM_DTYPE_UINT16;
    if (fm_format_of_name(output->path) != FM_FORMAT_UNKNOWN) {
        return fm_fail_usage(
            error,
            "--tensor writes bare numbers, which '%s' would hide; end the template in .bin or .npy",
            output->path);
    }
    return tensor->layout != FM_TENSOR_NONE ||
           fm_fail_usage(error, "--tensor needs a template that ends in .bin or .npy, or --to bin, "
                                "npy, llmc or megatron");
}

static bool check_job(const fm_chunk_job *job, bool has_files, fm_error *error)
{
    if (!has_files && !fm_chunk_has_limit(job) && job->pack.fields.count == 0) {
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
               "could link two splits; give one field, or add --compound-group to hash them "
               "together");
}

static bool check_combinations(const fm_cli *cli, fm_error *error)
{
    const bool packs = fm_cli_given(cli, "pack");
    const bool has_files = fm_cli_given(cli, "output");
    if (!has_files && !fm_cli_excludes(cli, "pack", "records max-bytes sum padded", error)) {
        fm_error_append(error, "; add -o for shards, or 'then chunk' for batches of sequences");
        return false;
    }
    return (packs || fm_cli_excludes(cli, "window", "output", error)) &&
           (!packs || fm_cli_needs(cli, "window", "fit", error)) &&
           (packs || fm_cli_packs(cli->whole) ||
            (fm_cli_excludes(cli, "numbers", "output", error) &&
             fm_cli_excludes(cli, "null", "output", error)));
}

static bool prepare(fm_cli *cli, fm_error *error)
{
    const fm_chunk_job *job = &((const settings *)cli)->job;
    if (cli->whole->task.tasks != 0 && (job->split != NULL || job->folds != 0) && !job->stable) {
        return fm_fail_usage(error, "exact splits need all the records, and --task gives only a "
                                    "share; add --stable, or split in one run");
    }
    return fm_cli_given(cli, "verify") ? take_manifest(cli, error)
                                       : check_combinations(cli, error) &&
                                             check_job(job, fm_cli_given(cli, "output"), error);
}

/* With --pack and -o there are two steps, and what is said of the input holds for the first. */
static bool add_steps(fm_cli *cli, fm_error *error)
{
    const fm_cli *whole = cli->whole;
    fm_chunk_job job = ((const settings *)cli)->job;
    fm_chain_step **step = cli->steps;
    if (job.pack.fields.count > 0) {
        *step++ = fm_chunk_pack(&job);
        job.take = job.expect = UINT64_MAX;
        job.drop_last = false;
        job.window = 0;
    }
    if (!fm_cli_given(cli, "output")) {
        *step = job.pack.fields.count == 0 ? fm_chunk_batches(&job) : NULL;
        return true;
    }
    /* A task's share may be empty, and so may what an earlier step has left of it. */
    job.allow_empty = whole->input.allows_empty || whole->input.is_task;
    const bool splits = job.split != NULL || job.folds != 0;
    cli->seed = cli->seed == NULL && splits ? "0" : cli->seed;
    return settle_tensor(&job.tensor, &whole->destination, error) &&
           (!splits || fm_cli_random(cli, 0, &job.random, error)) &&
           ((*step = fm_chunk_files(&job)) != NULL || fm_fail_memory(error));
}

static const fm_option_group groups[] = {
    {"Where a group ends", limit_options, FM_OF_STEP},
    {"Packed sequences", pack_options, FM_OF_STEP},
    {"Files", output_options, FM_OF_OUTPUT},
    {NULL, file_options, FM_OF_STEP},
    {NULL, fm_level_options, FM_OF_OUTPUT},
    {"Parquet output", fm_packing_options, FM_OF_OUTPUT},
    {"Splits (the seed is 0 unless given)", split_options, FM_OF_STEP},
    {NULL, fm_seed_options, FM_OF_STEP},
    {"Checking files", verify_options, FM_OF_STEP},
    {"Input", count_options, FM_OF_STEP},
    {NULL, fm_input_options, FM_OF_INPUT},
    {NULL, fm_list_options, FM_OF_INPUT},
    {NULL, fm_bad_record_options, FM_OF_INPUT},
    {NULL, fm_provenance_options, FM_OF_INPUT},
    {NULL, fm_line_options, FM_OF_INPUT},
    {NULL, fm_table_options, FM_OF_INPUT},
    {NULL, fm_object_options, FM_OF_INPUT},
    {NULL, fm_decimal_options, FM_OF_INPUT},
    {"Resources", fm_resource_options, FM_OF_CHAIN},
    {NULL, fm_job_options, FM_OF_CHAIN},
    {"Across machines", fm_task_options, FM_OF_CHAIN},
    {0},
};

static const settings defaults = {.job = {.take = UINT64_MAX, .expect = UINT64_MAX}};

const fm_command fm_chunk_command = {
    .name = "chunk",
    .arguments = "[OPTION]... [FILE...] [then STEP]...",
    .summary =
        "group records into batches, packed sequences, shards and train, val and test splits",
    .examples =
        "chunk -l 32 train.jsonl | deepmap collate\n"
        "chunk --padded input_ids=4096 tokens.jsonl\n"
        "chunk --pack ids=2048 --drop-last --tensor ids -l 5000 tokens.jsonl -o 'train-{n}.bin'\n"
        "chunk -C 500MB corpus.jsonl -o 'out/part-{n}.jsonl.zst'\n"
        "chunk --split train=80,val=10,test=10 --group user reviews.csv -o 'out/{split}.csv'\n"
        "chunk --folds 5 --stratify label reviews.csv -o 'cv/{fold}/{split}.csv'\n"
        "chunk --by language docs.jsonl -o 'out/{key}.jsonl'\n",
    .groups = groups,
    .run = verify,
    .rules = rules,
    .prepare = prepare,
    .writes_shards = true,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .alone = "verify",
    .add_steps = add_steps,
};
