/*
 * Writing one Parquet file from JSON Lines or raw rows, as a packer of packing.h. Until the plan is
 * settled, the records are put aside. The work is done on the pool, but the bytes depend only on
 * the records and the settings. It never seeks, so the sink may be a pipe.
 */
#include "format/parquet/parquet.h"
#include "format/parquet/plan.h"
#include "format/parquet/write/row_group.h"
#include "io/spool.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_RUNS = 1024 * 1024,   /* of levels in a batch, which its text alone does not bound */
    ASIDE_MEMORY = 384 * 1024, /* so that a small output needs no scratch file */
};

/* Apart, so that threads do not share a cache line. */
typedef struct {
    fm_shredder shredder;
    char gap[128];
} thread_scratch;

typedef struct fm_packer {
    fm_parquet_plan *plan;
    fm_spool aside;
    bool is_started;
    fm_line_batches batches;
    fm_row_group group;
    size_t thread_count;
    thread_scratch scratch[];
} parquet_writer;

static bool shred_batch(void *context, fm_line_batch *batch, size_t thread, fm_error *error)
{
    parquet_writer *writer = context;
    batch->result =
        fm_shred(&writer->scratch[thread].shredder, &writer->plan->shredding, batch, error);
    return batch->result != NULL;
}

static bool add_batch(void *context, fm_line_batch *batch, fm_error *error)
{
    parquet_writer *writer = context;
    return (writer->plan->schema.column_count > 0 ||
            fm_fail(error, "a Parquet file needs a column; add a key")) &&
           fm_row_group_add(&writer->group, batch->result, error);
}

/*
 * How many runs of levels a row can add beyond one for each of its keys. A null adds one to every
 * column under it, but a key that is missing from row after row needs few.
 */
static size_t runs_in_row(const fm_parquet_node *node)
{
    if (node->shape != FM_SHAPE_STRUCT || (node->optional && !node->is_never_null)) {
        return FM_MAX(node->column_count, (size_t)1) - 1;
    }
    size_t runs = node->child_count / FM_LONGEST_LEVEL_RUN;
    for (node = node->first; node != NULL; node = node->next) {
        runs += runs_in_row(node);
    }
    return runs;
}

static bool start(parquet_writer *writer, fm_error *error)
{
    fm_parquet_plan *plan = writer->plan;
    if (!fm_parquet_plan_settle(plan, error)) {
        return false;
    }
    writer->is_started = true;
    writer->batches =
        (fm_line_batches){.work = shred_batch,
                          .commit = add_batch,
                          .release = fm_shreds_release,
                          .context = writer,
                          .most_rows = MOST_RUNS / (runs_in_row(plan->schema.root) + 1) + 1,
                          .takes_raw_rows = fm_parquet_plan_has_own_rows(plan)};
    writer->group.checks_claims = !plan->shredding.is_known;
    return fm_sink_write(writer->group.sink, fm_span_of(FM_PARQUET_MAGIC), error);
}

static void drop(parquet_writer *writer)
{
    if (writer == NULL) {
        return;
    }
    fm_line_batches_free(&writer->batches);
    fm_row_group_free(&writer->group);
    for (size_t i = 0; i < writer->thread_count; i++) {
        fm_shredder_free(&writer->scratch[i].shredder);
    }
    fm_spool_free(&writer->aside);
    free(writer);
}

static parquet_writer *begin(fm_parquet_plan *plan, fm_sink *sink, fm_error *error)
{
    static const fm_parquet_codec codecs[] = {
        [FM_CODEC_DEFAULT] = FM_PARQUET_SNAPPY,    [FM_CODEC_SNAPPY] = FM_PARQUET_SNAPPY,
        [FM_CODEC_ZSTD] = FM_PARQUET_ZSTD,         [FM_CODEC_GZIP] = FM_PARQUET_GZIP,
        [FM_CODEC_NONE] = FM_PARQUET_UNCOMPRESSED,
    };
    const fm_packing_settings *settings = &plan->settings;
    if (isatty(sink->descriptor)) {
        fm_fail_usage(error, "Parquet is not text, so it is not written to a terminal; use -o");
        return NULL;
    }
    parquet_writer *writer =
        fm_allocate(1, sizeof *writer + fm_pool_size() * sizeof *writer->scratch, error);
    if (writer == NULL) {
        return NULL;
    }
    writer->plan = plan;
    writer->thread_count = fm_pool_size();
    writer->aside = (fm_spool){ASIDE_MEMORY, .scratch.folder = settings->scratch_folder};
    writer->group =
        (fm_row_group){.metadata = {.schema = &plan->schema, .codec = codecs[settings->codec]},
                       .sink = sink,
                       .level = settings->level,
                       .most_bytes = settings->row_group_bytes > 0 ? settings->row_group_bytes
                                                                   : FM_DEFAULT_ROW_GROUP_BYTES};
    if ((plan->showing == FM_SHOWS_FIRST || fm_parquet_plan_is_settled(plan)) &&
        !start(writer, error)) {
        drop(writer);
        return NULL;
    }
    return writer;
}

static bool put(parquet_writer *writer, fm_span lines, fm_record_place place, fm_error *error)
{
    if (writer->is_started) {
        return fm_line_batches_add(&writer->batches, lines, (fm_record_place){0}, error);
    }
    const fm_span parts[] = {lines, {"\n", !fm_span_ends_with(lines, "\n")}};
    return fm_parquet_plan_see(writer->plan, lines, place, error) &&
           fm_spool_add_frame(&writer->aside, parts, FM_COUNT(parts), error);
}

static bool put_stored(parquet_writer *writer, fm_error *error)
{
    bool ok = true;
    for (fm_span lines; ok && writer->aside.next < fm_spool_size(&writer->aside);) {
        ok = fm_spool_next_frame(&writer->aside, &lines, error) &&
             put(writer, lines, (fm_record_place){0}, error);
    }
    fm_spool_free(&writer->aside);
    return ok;
}

static bool end(parquet_writer *writer, fm_error *error)
{
    fm_buffer footer = {0};
    const bool done = (writer->is_started || (start(writer, error) && put_stored(writer, error))) &&
                      fm_line_batches_drain(&writer->batches, error) &&
                      fm_row_group_write(&writer->group, error) &&
                      fm_parquet_metadata_finish(&writer->group.metadata, &footer, error) &&
                      fm_sink_write(writer->group.sink, fm_buffer_span(&footer), error);
    fm_buffer_free(&footer);
    return done;
}

static bool ask_for_raw(fm_parquet_plan *plan, fm_input *input, fm_error *error)
{
    if (!fm_parquet_plan_has_own_rows(plan) || input->skips_bad) {
        return true;
    }
    input->raw_rows_for = plan;
    input->doubts_lone_record = false;
    return fm_parquet_plan_settle(plan, error);
}

static bool catch_up(fm_parquet_plan *plan, parquet_writer *writer, fm_error *error)
{
    return fm_line_batches_catch_up(&plan->batches, error) &&
           (writer == NULL || fm_line_batches_catch_up(&writer->batches, error));
}

const fm_packing_methods fm_parquet_packing = {
    .open = fm_parquet_plan_open,
    .learn = fm_parquet_plan_learn,
    .is_settled = fm_parquet_plan_is_settled,
    .show = fm_parquet_plan_see,
    .close = fm_parquet_plan_close,
    .begin = begin,
    .put = put,
    .end = end,
    .drop = drop,
    .ask_for_raw = ask_for_raw,
    .catch_up = catch_up,
};
