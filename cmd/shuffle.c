#include "shuffle/shuffle.h"
#include "cli/cli.h"
#include "format/parquet/parquet.h"
#include "shuffle/stages.h"

#include <inttypes.h>

typedef struct {
    fm_cli cli;
    fm_shuffle_job job;
    uint64_t epoch;
    fm_texts sources;
    fm_mix mix;
} settings;

static bool parse_threshold(const fm_option *option, const char *text, void *target,
                            fm_error *error)
{
    return (fm_parse_fixed(fm_span_of(text), FM_THRESHOLD_PLACES, target) &&
            *(uint64_t *)target <= FM_THRESHOLD_ONE) ||
           fm_fail_usage(error, "--%s needs a decimal from 0 to 1, such as 0.9, not '%s'",
                         option->name, text);
}

#define AT(member) offsetof(settings, member)

static const fm_option order_options[] = {
    {"epoch", 0, "E", fm_option_count, AT(epoch),
     "another order for each E under one seed (default 0)", NULL},
    {"repeat", 'r', NULL, fm_option_flag, AT(job.repeat),
     "draw with replacement, for ever or up to -n", NULL},
    {"weight", 'w', "FIELD", fm_option_text, AT(job.weight_field),
     "draw in proportion to this field", NULL},
    {"pool-size", 0, "N", fm_option_positive, AT(job.pool_size),
     "stream endless input through a pool of N records", NULL},
    {"refill-threshold", 0, "F", parse_threshold, AT(job.refill_threshold),
     "refill the pool when F of it is left (default 0.9)", NULL},
    {0},
};

static const fm_option mix_options[] = {
    {"mix", 0, "WEIGHT:FILES", fm_option_texts, AT(sources),
     "a name or glob, and its share of the output; may repeat", NULL},
    {"total", 0, "N", fm_option_positive, AT(mix.total),
     "the size of the mix (default: the most with no repeat)", NULL},
    {"mix-by", 0, "FIELD", fm_option_text, AT(mix.field),
     "count this number or array's length, not records", NULL},
    {0},
};

static const fm_option share_options[] = {
    {"head-count", 'n', "K", fm_option_count, AT(job.share.count),
     "only the first K records of the order", NULL},
    {"fraction", 0, "F", parse_threshold, AT(job.fraction),
     "like -n, with this share of the records, from 0 to 1", NULL},
    {"per", 0, "FIELD", fm_option_text, AT(job.per_field),
     "with -n: the first K of each value of this field", NULL},
    {"skip", 0, "K", fm_option_count, AT(job.share.skip),
     "resume after K records; -n counts from there", NULL},
    {"rank", 0, "R", fm_option_count, AT(job.share.rank),
     "only the records dealt to rank R, from 0", NULL},
    {"world-size", 0, "W", fm_option_positive, AT(job.share.world_size), "deal to W ranks in turn",
     NULL},
    {"drop-last", 0, NULL, fm_option_flag, AT(job.share.drop_last),
     "make the ranks equal by dropping records", NULL},
    {"pad-last", 0, NULL, fm_option_flag, AT(job.share.pad_last),
     "make the ranks equal by repeating records", NULL},
    {0},
};

static const fm_option stage_options[] = {
    {"stage", 0, "STAGE", fm_option_choice, AT(cli.task.stage),
     "run one task of a shuffle across machines", fm_shuffle_stages.names},
    {"parts", 0, "M", fm_option_positive, AT(cli.task.parts),
     "write M shards in all, named by {n} in -o (default N)", NULL},
    {0},
};

static bool check_stage_options(fm_cli *cli, fm_error *error)
{
    return fm_cli_excludes(cli, "stage",
                           "repeat weight pool-size refill-threshold head-count skip rank "
                           "world-size drop-last pad-last fraction per mix",
                           error) &&
           fm_cli_needs(cli, "task", "stage", error) &&
           fm_cli_needs(cli, "parts", "stage", error) && fm_cli_check_stage(cli, error) &&
           fm_cli_needs(cli, "stage", "seed", error) &&
           (cli->task.parts <= FM_MOST_STAGE_PARTS ||
            fm_fail_usage(error, "--parts can be at most %d", FM_MOST_STAGE_PARTS));
}

static bool check_options(const settings *all, fm_error *error)
{
    const fm_cli *cli = &all->cli;
    const fm_share *share = &all->job.share;
    return fm_cli_needs(cli, "epoch", "seed", error) && fm_cli_needs(cli, "skip", "seed", error) &&
           fm_cli_needs(cli, "rank", "seed", error) &&
           fm_cli_needs(cli, "rank", "world-size", error) &&
           fm_cli_needs(cli, "world-size", "rank", error) &&
           fm_cli_needs(cli, "drop-last", "rank", error) &&
           fm_cli_needs(cli, "pad-last", "rank", error) &&
           fm_cli_excludes(cli, "drop-last", "pad-last", error) &&
           fm_cli_needs(cli, "refill-threshold", "pool-size", error) &&
           fm_cli_excludes(cli, "pool-size", "repeat weight", error) &&
           fm_cli_excludes(cli, "fraction", "head-count per pool-size", error) &&
           fm_cli_excludes(cli, "per", "repeat pool-size", error) &&
           fm_cli_needs(cli, "per", "head-count", error) &&
           fm_cli_needs(cli, "total", "mix", error) && fm_cli_needs(cli, "mix-by", "mix", error) &&
           (share->rank < share->world_size ||
            fm_fail_usage(error, "--rank counts from 0, so it must be below --world-size %" PRIu64,
                          share->world_size));
}

static bool find_files(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    if (all->sources.count == 0) {
        return true;
    }
    bool ok =
        fm_cli_excludes(cli, "mix", "repeat weight pool-size per files-from", error) &&
        (cli->operand_count == 0 ||
         fm_fail_usage(error,
                       "--mix names all the files, so '%s' needs a --mix too; put a glob in quotes",
                       FM_SHOW(fm_span_of(cli->operands[0]))));
    for (size_t i = 0; ok && i < all->sources.count; i++) {
        ok = fm_mix_add(&all->mix, all->sources.items[i], error);
    }
    all->job.mix = &all->mix;
    cli->operands = all->mix.files.paths;
    cli->operand_count = all->mix.files.count;
    return ok &&
           (all->mix.total_weight > 0 || fm_fail_usage(error, "--mix needs a weight above 0"));
}

static bool prepare(fm_cli *cli, fm_error *error)
{
    return find_files(cli, error) && check_stage_options(cli, error) &&
           check_options((settings *)cli, error);
}

static void add_stats(const fm_cli *cli, fm_buffer *line)
{
    const fm_mix *mix = ((const settings *)cli)->job.mix;
    if (mix != NULL) {
        fm_mix_add_stats(mix, line);
    }
}

static bool run(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    fm_shuffle_job *job = &all->job;
    job->input = cli->input;
    job->output_path = cli->destination.path;
    job->output_format = cli->destination.format;
    job->memory = fm_cli_memory(cli);
    job->level = cli->destination.level;
    job->parquet = cli->destination.parquet;
    job->scratch_folder = cli->scratch_folder;
    job->has_fraction = fm_cli_given(cli, "fraction");
    const fm_stage_task *task = &cli->task;
    return fm_cli_random(cli, all->epoch, &job->random, error) &&
           (task->stage == 0 ? fm_shuffle(job, error)
                             : fm_shuffle_stage(job, task, cli->seed, all->epoch, error));
}

static const fm_option_group groups[] = {
    {"Order", fm_seed_options, false},
    {NULL, order_options, false},
    {"Mixing", mix_options, false},
    {"Which records", share_options, false},
    {"Input", fm_input_options, false},
    {NULL, fm_list_options, false},
    {NULL, fm_bad_record_options, false},
    {NULL, fm_line_options, false},
    {NULL, fm_table_options, false},
    {NULL, fm_decimal_options, false},
    {"Output", fm_file_options, false},
    {NULL, fm_level_options, false},
    {"Parquet output", fm_parquet_options, false},
    {NULL, fm_format_options, false},
    {"Resources", fm_resource_options, false},
    {NULL, fm_job_options, false},
    {"Across machines", stage_options, false},
    {NULL, fm_task_options, false},
    {NULL, fm_work_options, false},
    {0},
};

static const fm_command command = {
    .name = "shuffle",
    .arguments = "[OPTION]... [FILE...]",
    .summary = "write records in random order, their bytes unchanged",
    .examples = "shuffle -s 1 reviews.csv -o shuffled.csv\n"
                "shuffle -s 1 -S 2G corpus/*.jsonl.gz -o corpus.jsonl.zst\n"
                "shuffle -n 1000 train.jsonl\n"
                "shuffle -n 100 --per label train.jsonl\n"
                "shuffle -s 1 --mix '70:web/*.parquet' --mix 30:code.jsonl.zst -o mix.jsonl\n"
                "shuffle -s run7 --epoch 3 --skip 5000 --rank 0 --world-size 8 train.jsonl\n"
                "shuffle -r -n 100000 --weight quality docs.jsonl\n"
                "tail -f games.jsonl | shuffle --pool-size 100000\n"
                "shuffle --stage count --task 0/8 --work work -s 1 corpus/*.jsonl.gz\n",
    .groups = groups,
    .run = run,
    .prepare = prepare,
    .add_stats = add_stats,
};

int main(int argc, char **argv)
{
    settings all = {.job = {.share = {.count = UINT64_MAX, .world_size = 1},
                            .refill_threshold = FM_THRESHOLD_ONE / 10 * 9}};
    fm_parquet_enable();
    const int status = fm_main(&command, &all.cli, argc, argv);
    fm_mix_free(&all.mix);
    return status;
}
