/* The scatter stage: a task's records get their keys and go to its file of ranges. */
#include "shuffle/range_file.h"
#include "shuffle/stage_run.h"

static bool deal_share(fm_stage_run *run, fm_sink *sink, fm_error *error)
{
    const fm_range_identity identity = {run->job->random, run->task.task, run->task.parts};
    fm_reader *reader = &run->reader;
    fm_tally tally = fm_tally_start(reader);
    fm_range_writer writer;
    fm_next next = FM_NEXT_END;
    uint64_t first = 0;
    /* The last quarter is left for the reader and the list of inputs. */
    bool ok = fm_range_writer_open(&writer, identity, run->job->memory / 4 * 3, sink, error) &&
              fm_stage_first_record(run, &first, error);
    while (ok && (next = fm_reader_next(reader, error)) == FM_NEXT_ITEM) {
        const fm_span record = reader->record->bytes;
        const uint64_t key = fm_random_at(identity.random, first + tally.records);
        fm_tally_add(&tally, record);
        ok = fm_range_writer_add(&writer, key, record, error);
    }
    ok = ok && next == FM_NEXT_END && fm_stage_check_share(run, &tally, error) &&
         fm_range_writer_finish(&writer, error);
    fm_range_writer_close(&writer);
    run->input.reporter->totals.records_written = tally.records;
    run->input.reporter->totals.bytes_written = fm_sink_size(sink);
    return ok;
}

/* The file is its own mark. It is never replaced, since gather tasks may be reading it already. */
static bool write_ranges(fm_stage_run *run, const char *mark, fm_error *error)
{
    const fm_output_options options = {.keep_existing = true, .durable = true};
    fm_work_folder own_path = {.name = run->folder.name};
    const char *path = fm_work_path(&own_path, mark, error);
    fm_output output = {0};
    const bool ok = path != NULL && fm_output_open(&output, path, &options, error) &&
                    deal_share(run, &output.sink, error) && fm_output_commit(&output, error);
    fm_output_close(&output);
    fm_work_close(&own_path);
    return ok || fm_work_has(&run->folder, mark);
}

bool fm_stage_scatter(fm_stage_run *run, fm_error *error)
{
    fm_work_folder *folder = &run->folder;
    const fm_mark_name mark = fm_mark_of(FM_STAGE_SCATTER, run->task.task);
    return fm_work_need_stage(folder, FM_STAGE_COUNT, run->task.tasks, error) &&
           (fm_work_had(folder, mark.text) ? fm_stage_check_share(run, NULL, error)
                                           : write_ranges(run, mark.text, error)) &&
           fm_work_sweep(folder, mark.text, error);
}
