#include "format/parquet/writer.h"

#include "format/parquet/write/row_group.h"

#include <stdlib.h>

enum {
    MOST_CELLS = 1024 * 1024, /* in a batch, since a short record has a level in every column */
};

/* Apart, so that threads do not share a cache line. */
typedef struct {
    fm_shredder shredder;
    char gap[128];
} thread_scratch;

struct fm_parquet_writer {
    const fm_shredding *shredding;
    fm_line_batches batches;
    fm_parquet_metadata metadata;
    fm_row_group group;
    size_t thread_count;
    thread_scratch scratch[];
};

static bool shred_batch(void *context, fm_line_batch *batch, size_t thread, fm_error *error)
{
    fm_parquet_writer *writer = context;
    batch->result = fm_shred(&writer->scratch[thread].shredder, writer->shredding, batch, error);
    return batch->result != NULL;
}

static bool add_batch(void *context, fm_line_batch *batch, fm_error *error)
{
    fm_parquet_writer *writer = context;
    return (writer->shredding->schema->column_count > 0 ||
            fm_fail(error, "a Parquet file needs a column; add a key")) &&
           fm_row_group_add(&writer->group, batch->result, error);
}

fm_parquet_writer *fm_parquet_writer_open(fm_parquet_plan *plan, fm_sink *sink, fm_error *error)
{
    static const fm_parquet_codec codecs[] = {
        [FM_CODEC_DEFAULT] = FM_PARQUET_SNAPPY,    [FM_CODEC_SNAPPY] = FM_PARQUET_SNAPPY,
        [FM_CODEC_ZSTD] = FM_PARQUET_ZSTD,         [FM_CODEC_GZIP] = FM_PARQUET_GZIP,
        [FM_CODEC_NONE] = FM_PARQUET_UNCOMPRESSED,
    };
    const fm_packing_settings *settings = fm_parquet_plan_settings(plan);
    const fm_shredding *shredding = fm_parquet_plan_settle(plan, error);
    if (shredding == NULL || !fm_sink_write(sink, fm_span_of(FM_PARQUET_MAGIC), error)) {
        return NULL;
    }
    fm_parquet_writer *writer =
        calloc(1, sizeof *writer + fm_pool_size() * sizeof *writer->scratch);
    if (writer == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    writer->shredding = shredding;
    writer->thread_count = fm_pool_size();
    writer->batches =
        (fm_line_batches){.work = shred_batch,
                          .commit = add_batch,
                          .release = fm_shreds_release,
                          .context = writer,
                          .most_rows = MOST_CELLS / (shredding->schema->column_count + 1) + 1,
                          .takes_raw_rows = fm_parquet_plan_has_own_rows(plan)};
    writer->metadata =
        (fm_parquet_metadata){.schema = shredding->schema, .codec = codecs[settings->codec]};
    writer->group =
        (fm_row_group){.metadata = &writer->metadata,
                       .sink = sink,
                       .level = settings->level,
                       .checks_claims = !shredding->is_known,
                       .most_bytes = settings->row_group_bytes > 0 ? settings->row_group_bytes
                                                                   : FM_DEFAULT_ROW_GROUP_BYTES};
    return writer;
}

bool fm_parquet_write(fm_parquet_writer *writer, fm_span lines, fm_error *error)
{
    return fm_line_batches_add(&writer->batches, lines, (fm_record_place){0}, error);
}

bool fm_parquet_writer_catch_up(fm_parquet_writer *writer, fm_error *error)
{
    return fm_line_batches_catch_up(&writer->batches, error);
}

bool fm_parquet_writer_finish(fm_parquet_writer *writer, fm_error *error)
{
    fm_buffer footer = {0};
    const bool done = fm_line_batches_drain(&writer->batches, error) &&
                      fm_row_group_write(&writer->group, error) &&
                      fm_parquet_metadata_finish(&writer->metadata, &footer, error) &&
                      fm_sink_write(writer->group.sink, fm_buffer_span(&footer), error);
    fm_buffer_free(&footer);
    return done;
}

void fm_parquet_writer_close(fm_parquet_writer *writer)
{
    if (writer == NULL) {
        return;
    }
    fm_line_batches_free(&writer->batches);
    fm_row_group_free(&writer->group);
    for (size_t i = 0; i < writer->thread_count; i++) {
        fm_shredder_free(&writer->scratch[i].shredder);
    }
    fm_buffer_free(&writer->metadata.groups);
    free(writer);
}
