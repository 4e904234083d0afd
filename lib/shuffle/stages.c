#include "shuffle/stages.h"

#include "io/file_kind.h"
#include "os/pool.h"
#include "store/sort/sorter.h"

#include <inttypes.h>

enum {
    REPORT_EVERY = 256, /* records */
};

/* Each record gets its key, and goes to the range that holds it. */
static bool scatter(fm_stage_run *run, fm_exchange_writer *next_stage, fm_error *error)
{
    const fm_staged_shuffle *job = run->job->context;
    fm_reader *reader = &run->reader;
    fm_share_tally tally = fm_tally_start(run);
    fm_next next = FM_NEXT_END;
    uint64_t first = 0;
    bool ok = fm_stage_first_record(run, &first, error);
    while (ok && (next = fm_reader_next(reader, error)) == FM_NEXT_ITEM) {
        const fm_span record = reader->record->bytes;
        const uint64_t key = fm_random_at(job->random, first + tally.records);
        fm_tally_add(&tally, fm_tally_hash(record));
        ok = fm_exchange_writer_add(next_stage, fm_bits_below(key, run->task.parts), key, record,
                                    error);
    }
    run->input.reporter->totals.records_written = tally.records;
    return ok && next == FM_NEXT_END && fm_stage_settle_tally(run, &tally, error);
}

typedef struct {
    fm_sorter sorter;
    uint64_t parts;
} gathering;

/* The range's number is the high half of key times parts, so the low half orders what is in it. */
static bool sort_record(void *context, uint64_t key, fm_span record, fm_error *error)
{
    gathering *range = context;
    return fm_sorter_add(&range->sorter, key * range->parts, record, false, error);
}

/* The count stage has checked lines for an array only if it was told of the array. */
static bool check_element(fm_scanner *scanner, fm_span record, fm_error *error)
{
    if (fm_json_parse(scanner, record, error) != NULL) {
        return true;
    }
    error->line = 0;
    fm_error_append(error, ", in the record '%s', so it cannot be part of an array",
                    FM_SHOW(fm_without_line_end(record)));
    return false;
}

static bool write_sorted(fm_stage_run *run, fm_sorter *sorter, fm_writer *shard, fm_error *error)
{
    fm_reporter *reporter = run->input.reporter;
    fm_scanner scanner = {0};
    fm_sorted item;
    fm_next next = FM_NEXT_END;
    bool ok = true;
    while (ok && (next = fm_sorter_next(sorter, &item, error)) == FM_NEXT_ITEM) {
        if (shard->count % REPORT_EVERY == 0) {
            fm_report_progress(reporter, "writing",
                               reporter->totals.bytes_written + fm_sink_size(&shard->output.sink),
                               0);
        }
        ok = (run->format.encoder.copying != FM_COPY_ELEMENT ||
              check_element(&scanner, item.bytes, error)) &&
             fm_writer_put_record(shard, item.bytes, error);
    }
    fm_scanner_free(&scanner);
    return ok && next == FM_NEXT_END;
}

/* One range is collected from every scatter task, and ordered. */
static bool gather(fm_stage_run *run, uint64_t part, const char *const *paths, fm_buffer *manifest,
                   fm_error *error)
{
    const fm_staged_shuffle *job = run->job->context;
    const uint64_t compressor =
        fm_pool_size() *
        fm_compressor_size(fm_compression_of_name(job->destination.path), job->destination.level);
    const uint64_t aside = FM_MIN(job->memory / 2, compressor + 2 * FM_LARGEST_EXTENT);
    const fm_sorter_options sorting = {.memory = job->memory - aside,
                                       .scratch_folder = job->input.scratch_folder};
    const fm_output_options writing = {.durable = true, .level = job->destination.level};
    gathering range = {.parts = run->task.parts};
    fm_writer shard = {0};
    const bool ok =
        fm_sorter_open(&range.sorter, &sorting, error) &&
        fm_writer_open_shard(&shard, paths[0], &run->format, writing, error) &&
        fm_stage_receive(run, part, (fm_exchange_receiver){sort_record, &range}, error) &&
        write_sorted(run, &range.sorter, &shard, error) && fm_writer_commit(&shard, error);
    if (ok) {
        fm_shard_list(&shard, (fm_manifest_entry){0}, manifest);
    }
    fm_sorter_close(&range.sorter);
    fm_writer_close(&shard);
    return ok;
}

const fm_stage_table fm_shuffle_stages = {
    .names = {"count", "scatter", "gather", FM_STAGE_STEPS},
    .send = {NULL, scatter},
    .write = gather,
};

bool fm_shuffle_stage(const fm_staged_shuffle *job, const fm_stage_task *task, fm_error *error)
{
    fm_staged_job staged = {
        .input = job->input,
        .outputs = {{"-o", job->destination.path}},
        .output_format = job->destination.format,
        .packing = job->destination.packing,
        .options = json_pack("{soso}", "seed", fm_stage_text(job->seed), "epoch",
                             json_sprintf("%" PRIu64, job->epoch)),
        .seed = job->random.state,
        .exchange_memory = job->memory / 4 * 3, /* the rest is for the reader and its inputs */
        .context = job,
    };
    fm_input_pass_through(&staged.input, &job->destination, false);
    const bool ok = fm_run_task(&fm_shuffle_stages, &staged, task, error);
    json_decref(staged.options);
    return ok;
}
