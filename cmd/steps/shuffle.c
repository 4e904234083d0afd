#include "shuffle/shuffle.h"
#include "shuffle/stages.h"
#include "steps/steps.h"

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

static const fm_option_rule rules[] = {
    {"stage", "seed",
     .excludes = "repeat weight pool-size refill-threshold head-count skip rank world-size "
                 "drop-last pad-last fraction per mix"},
    {"task", "stage", .reason = "a shuffle needs all the records, and a task has only a share"},
    {"parts", .needs = "stage"},
    {"epoch", .needs = "seed"},
    {"skip", .needs = "seed"},
    {"rank", .needs = "seed"},
    {"rank", .needs = "world-size"},
    {"world-size", .needs = "rank"},
    {"drop-last", "rank", .excludes = "pad-last"},
    {"pad-last", .needs = "rank"},
    {"refill-threshold", .needs = "pool-size"},
    {"pool-size", .excludes = "repeat weight"},
    {"fraction", .excludes = "head-count per pool-size"},
    {"per", .excludes = "repeat pool-size"},
    {"per", .needs = "head-count"},
    {"total", .needs = "mix"},
    {"mix-by", .needs = "mix"},
    {"mix", .excludes = "repeat weight pool-size per files-from"},
    {0},
};

static bool find_files(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    if (all->sources.count == 0) {
        return true;
    }
    if (cli != cli->whole->first) {
        return fm_fail_usage(error,
                             "--mix names the input, so that shuffle must be the first step");
    }
    bool ok =
        (cli->operand_count == 0 ||
         fm_fail_usage(error,
                       "--mix names all the files, so '%s' needs a --mix too; put a glob in quotes",
                       FM_SHOW_TEXT(cli->operands[0])));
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
    const fm_share *share = &((const settings *)cli)->job.share;
    cli->whole->files.is_shared |= share->world_size > 1;
    return find_files(cli, error) && fm_cli_check_stage(cli, error) &&
           (cli->whole->task.parts <= FM_MOST_STAGE_PARTS ||
            fm_fail_usage(error, "--parts can be at most %d", FM_MOST_STAGE_PARTS)) &&
           (share->rank < share->world_size ||
            fm_fail_usage(error, "--rank counts from 0, so it must be below --world-size %" PRIu64,
                          share->world_size));
}

static void add_stats(const fm_cli *cli, fm_buffer *line)
{
    const fm_mix *mix = ((const settings *)cli)->job.mix;
    if (mix != NULL) {
        fm_mix_add_stats(mix, line);
    }
}

static bool add_steps(fm_cli *cli, fm_error *error)
{
    settings *all = (settings *)cli;
    all->job.has_fraction = fm_cli_given(cli, "fraction");
    cli->steps[0] = fm_shuffle_step(&all->job);
    return fm_cli_random(cli, all->epoch, &all->job.random, error);
}

static bool run_stage(fm_cli *cli, fm_error *error)
{
    const fm_cli *whole = cli->whole;
    fm_staged_shuffle job = {whole->input, whole->destination, fm_cli_memory(whole),
                             .seed = cli->seed, .epoch = ((const settings *)cli)->epoch};
    return fm_cli_random(cli, job.epoch, &job.random, error) &&
           fm_shuffle_stage(&job, &whole->task, error);
}

static void release(fm_cli *cli)
{
    fm_mix_free(&((settings *)cli)->mix);
}

static const fm_option_group groups[] = {
    {"Order", fm_seed_options, FM_OF_STEP},
    {NULL, order_options, FM_OF_STEP},
    {"Mixing", mix_options, FM_OF_STEP},
    {"Which records", share_options, FM_OF_STEP},
    {"Input", fm_input_options, FM_OF_INPUT},
    {NULL, fm_list_options, FM_OF_INPUT},
    {NULL, fm_bad_record_options, FM_OF_INPUT},
    {NULL, fm_provenance_options, FM_OF_INPUT},
    {NULL, fm_line_options, FM_OF_INPUT},
    {NULL, fm_table_options, FM_OF_INPUT},
    {NULL, fm_object_options, FM_OF_INPUT},
    {NULL, fm_decimal_options, FM_OF_INPUT},
    {"Output", fm_file_options, FM_OF_OUTPUT},
    {NULL, fm_level_options, FM_OF_OUTPUT},
    {"Parquet output", fm_packing_options, FM_OF_OUTPUT},
    {NULL, fm_format_options, FM_OF_OUTPUT},
    {"Resources", fm_resource_options, FM_OF_CHAIN},
    {NULL, fm_job_options, FM_OF_CHAIN},
    {"Across machines", stage_options, FM_OF_CHAIN},
    {NULL, fm_task_options, FM_OF_CHAIN},
    {NULL, fm_work_options, FM_OF_CHAIN},
    {0},
};

static const settings defaults = {.job = {.share = {.count = UINT64_MAX, .world_size = 1},
                                          .refill_threshold = FM_THRESHOLD_ONE / 10 * 9}};

const fm_command fm_shuffle_command = {
    .name = "shuffle",
    .arguments = "[OPTION]... [FILE...] [then STEP]...",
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
    .run = run_stage,
    .rules = rules,
    .prepare = prepare,
    .add_stats = add_stats,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .alone = "stage",
    .add_steps = add_steps,
    .release = release,
};
