/* Driving a chain on the main thread: taking blocks, stopping, finishing and committing. */
#include "flow/chain_run.h"

#include "os/clock.h"

#include <stdlib.h>

/* A later segment has earlier records, so its fault comes first. */
static bool fail_in(fm_segment *segment, const fm_chain_step *step, const fm_error *error)
{
    fm_running_chain *run = segment->run;
    if (!segment->is_abandoned && (run->failed == NULL || segment > run->failed)) {
        run->failed = segment;
        run->culprit = step;
        run->error = *error;
    }
    return false;
}

bool fm_segment_fail(fm_segment *segment, const fm_block *block, const fm_error *error)
{
    size_t number = block == NULL ? 0 : segment->station_count - 1;
    while (number > 0 && !((const fm_station_tally *)block->extra)[number].failed) {
        number--;
    }
    return fail_in(segment, segment->stations[number].step, error);
}

static fm_chain_step *last_of(const fm_segment *segment)
{
    return segment->stations[segment->station_count - 1].step;
}

/* The segments before it stop too, as far back as one that must finish. */
static void stop_segment(fm_segment *segment)
{
    fm_running_chain *run = segment->run;
    segment->is_stopped = true;
    while (segment > run->segments && !segment[-1].ordered->must_finish) {
        segment--;
        segment->is_stopped = segment->is_abandoned = true;
        segment->reporter->notice_count = 0;
        run->failed = run->failed == segment ? NULL : run->failed;
    }
}

/* A fault is left in the run. */
static void drain(fm_segment *segment)
{
    const fm_running_chain *run = segment->run;
    fm_error ignored;
    if (segment > run->segments && (run->failed == NULL || run->failed < segment)) {
        fm_link_drain(&segment->link, &ignored);
    }
}

static void count_records(const fm_segment *segment, const fm_block *block)
{
    fm_station_tally *tallies = block->extra;
    tallies->records = tallies->counted + block->record_count;
    tallies->first_line = block->first_line;
    tallies->seconds = block->seconds;
    for (size_t i = 0; i < segment->station_count; i++) {
        fm_station_tally *tally = &tallies[i];
        fm_chain_step *step = segment->stations[i].step;
        if (segment->stations[i].is_step) {
            if (step->records == 0) {
                step->first = (fm_record_place){block->portion.source,
                                                block->lines_before + tally->first_line};
            }
            step->records += tally->records - tally->counted;
        }
        step->seconds += tally->seconds - (i + 1 < segment->station_count ? tally[1].seconds : 0);
        tally->counted = tally->records;
        tally->seconds = 0;
    }
}

static fm_record_batch batch_of(fm_segment *segment, fm_block *block, fm_portion *format)
{
    const fm_portion *portion = &block->portion;
    fm_record_batch batch = {.results = fm_buffer_span(&block->outputs[FM_RESULTS]),
                             .source = portion->source,
                             .lines_before = block->lines_before,
                             .last_line = UINT64_MAX,
                             .portion = portion,
                             .decoder = &segment->decoder};
    segment->decoder.reporter = &block->reporter;
    if (segment->station_count > 1 && block->outputs[FM_LIST].size > 0) {
        const fm_stream *stream = segment->stations[segment->station_count - 1].stream;
        *format = (fm_portion){fm_stream_methods(stream), .facts = stream->facts};
        batch.portion = format;
        batch.record = (const fm_record *)block->outputs[FM_LIST].data;
        batch.end = batch.record + block->outputs[FM_LIST].size / sizeof(fm_record);
    } else if (segment->station_count == 1 && segment->ordered->needs_records &&
               block->end > block->first) {
        batch.record = portion->records + block->first;
        batch.end = portion->records + block->end;
        batch.lasts = portion->lasting && portion->copies.size == 0;
    }
    return batch;
}

/* What a step leaves of a batch when it has had enough does not count as read. */
static void leave_rest(const fm_segment *segment, const fm_block *block,
                       const fm_record_batch *batch)
{
    if (batch->record == batch->end) {
        return;
    }
    const uint64_t left = (uint64_t)(batch->end - batch->record) - 1;
    segment->ordered->records -= left;
    if (segment == segment->run->segments && segment->station_count == 1) {
        segment->reporter->totals.records -= left;
        segment->reporter->totals.bytes -= fm_portion_after(&block->portion, batch->record);
    }
}

static bool give_batch(fm_segment *segment, fm_block *block, uint64_t *line, fm_error *error)
{
    fm_chain_step *step = segment->ordered;
    const fm_chain *chain = segment->run->chain;
    fm_output_format *output = segment->run->output.writer.format;
    fm_portion format;
    fm_record_batch batch = batch_of(segment, block, &format);
    if (step->reads_all_first && step == chain->steps[chain->count - 1] &&
        !fm_output_format_show(output, &batch, batch.end, error)) {
        return false;
    }
    const bool ok = step->methods->take(step, &batch, error);
    if (!ok || step->has_enough) {
        *line = batch.record < batch.end ? batch.record->line : batch.last_line;
    }
    if (!ok && *line != UINT64_MAX && error->kind != FM_ERROR_USAGE && !fm_error_is_memory(error)) {
        fm_error_locate(error, batch.source, batch.lines_before + *line);
    }
    if (ok && step->has_enough) {
        leave_rest(segment, block, &batch);
    }
    return ok;
}

/* The clock of a step, which stands still while later segments have the main thread. */
static double clock_of(const fm_segment *segment)
{
    return fm_clock_seconds() - (segment->next != NULL ? segment->next->link.seconds : 0);
}

bool fm_segment_take(fm_segment *segment, fm_pipeline *pipeline, fm_block *block, fm_error *error)
{
    const double start = clock_of(segment);
    uint64_t line = UINT64_MAX;
    count_records(segment, block);
    const bool ok = (segment->ordered != NULL ? give_batch(segment, block, &line, error)
                                              : fm_write_runs(block, FM_RESULTS, &line, error)) &&
                    fm_write_runs(block, FM_SIDE_TEXT, &line, error);
    /* After a failure too, since the records that have been put still go on. */
    fm_error lost;
    const bool kept = segment->next == NULL || fm_link_keep(&segment->next->link, block, &lost);
    last_of(segment)->seconds += clock_of(segment) - start;
    if (!ok || !kept) {
        *error = ok ? lost : *error;
        fm_pipeline_stop(pipeline, segment->is_abandoned ? 0 : line);
        return fail_in(segment, last_of(segment), error);
    }
    if (segment->ordered != NULL && segment->ordered->has_enough) {
        fm_pipeline_stop(pipeline, line);
        stop_segment(segment);
        /* What it has lent may lie in blocks that will now be dropped. */
        for (fm_segment *later = segment->next; later != NULL; later = later->next) {
            drain(later);
        }
        return fm_fail(error, "no more records are needed");
    }
    if (!fm_pipeline_release(pipeline, error)) {
        fm_pipeline_stop(pipeline, 0);
        return fm_segment_fail(segment, block, error);
    }
    return true;
}

bool fm_segment_flush(fm_segment *segment, fm_error *error)
{
    fm_running_chain *run = segment->run;
    fm_chain_step *step = segment->ordered;
    fm_outlet *out = step != NULL ? step->out : &run->output.outlet;
    const int descriptor = run->descriptor;
    run->descriptor = -1; /* a step that waits here flushes, and that is no time for others to */
    bool ok = out == NULL || fm_outlet_flush(out, error);
    ok = ok && (descriptor < 0 || step == NULL || step->methods->idle == NULL ||
                step->methods->idle(step, descriptor, error));
    return ok || fail_in(segment, last_of(segment), error);
}

static bool before_wait(void *context, fm_error *error)
{
    fm_running_chain *run = context;
    bool ok = true;
    for (fm_segment *segment = run->segment_count > 0 ? run->segments : NULL;
         ok && segment != NULL && !segment->is_stopped; segment = segment->next) {
        run->descriptor = fm_reader_descriptor(&run->reader);
        ok = fm_segment_flush(segment, error);
    }
    return ok;
}

static bool read_all(fm_segment *first, fm_reader *reader, fm_error *error)
{
    reader->work = fm_segment_work(first);
    fm_next next = FM_NEXT_END;
    while (!first->is_stopped && (next = fm_reader_next_block(reader, error)) == FM_NEXT_ITEM) {
        if (!fm_segment_take(first, reader->pipeline, reader->block, error)) {
            return first->is_stopped && first->run->failed == NULL;
        }
    }
    return first->is_stopped || next == FM_NEXT_END || fm_segment_fail(first, NULL, error);
}

static void report_writing(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)activity;
    fm_report_progress(context, "writing", done, total);
}

fm_input fm_chain_input_again(const fm_running_chain *run, fm_reporter *reporter)
{
    fm_input input = run->chain->steps[0]->input;
    input.reporter = reporter;
    input.bad_records = NULL;
    input.types = run->reader.input.types;
    return input;
}

/* All that there is to say of the input has been said. */
static bool read_again(fm_running_chain *run, fm_error *error)
{
    fm_segment *first = run->segments;
    fm_chain_step *step = first->ordered;
    fm_reporter without_notes = {.progress = report_writing, .context = first->reporter};
    const fm_input input = fm_chain_input_again(run, &without_notes);
    first->reporter = &without_notes;
    const uint64_t records = step->records;
    fm_reader_end(&run->reader);
    fm_reader reader;
    step->reads_again = step->has_enough = first->is_stopped = false;
    const bool ok = fm_reader_open(&reader, &input, error) && read_all(first, &reader, error);
    fm_reader_close(&reader);
    first->reporter = without_notes.context;
    step->records = records;
    return ok && step->methods->finish(step, error);
}

static bool finish_step(fm_segment *segment, size_t station, fm_error *error)
{
    fm_running_chain *run = segment->run;
    fm_chain_step *step = segment->stations[station].step;
    const fm_pipeline *pipeline =
        segment == run->segments ? run->reader.pipeline : segment->link.pipeline;
    const double start = clock_of(segment);
    bool ok = step->records > 0 ||
              fm_chain_find_columns(run, run->chain->count - 1, step->files_format, false, error);
    for (size_t thread = 0;
         ok && pipeline != NULL && step->methods->merge != NULL && thread < fm_pool_size();
         thread++) {
        void *scratch = fm_pipeline_scratch(pipeline, thread);
        ok = scratch == NULL ||
             step->methods->merge(step, fm_segment_state(scratch, station), error);
    }
    ok = ok && (step->methods->finish == NULL || step->methods->finish(step, error)) &&
         (!step->reads_again || read_again(run, error));
    step->seconds += clock_of(segment) - start;
    return ok || fail_in(segment, step, error);
}

/* Of a segment that has been stopped, only the step that stopped it has seen all that it needs. */
static void finish_segment(fm_segment *segment, fm_error *error)
{
    const fm_running_chain *run = segment->run;
    drain(segment);
    for (size_t i = 0; i < segment->station_count; i++) {
        const fm_station *station = &segment->stations[i];
        if (run->failed == NULL && station->is_step && !segment->is_abandoned &&
            (!segment->is_stopped || station->step == segment->ordered)) {
            finish_step(segment, i, error);
        }
    }
}

/* A packed format works on its records later, so it may not yet have said that one is at fault. */
static bool catch_up(fm_writer *writer, fm_error *error)
{
    const fm_output_format *format = writer->format;
    return format == NULL || format->packs == NULL || format->packs->catch_up == NULL ||
           format->packs->catch_up(format->packing, writer->packer, error);
}

static void prefer_earlier_fault(fm_running_chain *run, fm_error *error)
{
    fm_chain_step *last = run->chain->steps[run->chain->count - 1];
    fm_error earlier;
    if (fm_error_is_memory(error)) {
        return;
    }
    bool ok = catch_up(&run->output.writer, &earlier);
    for (size_t i = 0; ok && i < run->chain->count; i++) {
        ok = catch_up(&run->parts[i].rejects.writer, &earlier) &&
             catch_up(&run->parts[i].report.writer, &earlier);
    }
    if (!ok || !catch_up(&(fm_writer){.format = last->files_format}, &earlier)) {
        *error = earlier;
        run->culprit = NULL;
    }
}

static bool run_segments(fm_running_chain *run, fm_error *error)
{
    fm_segment *first = run->segments;
    for (fm_segment *segment = first;
         segment < first + run->segment_count && segment->ordered != NULL; segment++) {
        if (segment->ordered->has_enough) {
            stop_segment(segment);
        }
    }
    read_all(first, &run->reader, error);
    for (fm_segment *segment = first; segment != NULL; segment = segment->next) {
        finish_segment(segment, error);
    }
    /* Even after a failure: a file that was cut is the cause of whatever else went wrong. */
    if (!fm_files_check_mapped(&run->reader.files, error)) {
        run->culprit = run->chain->steps[0];
        return false;
    }
    if (run->failed != NULL) {
        *error = run->error;
        prefer_earlier_fault(run, error);
    }
    return run->failed == NULL;
}

static bool end_empty(const fm_running_chain *run, size_t step_count, fm_writer *writer,
                      fm_error *error)
{
    return writer->count > 0 ||
           fm_chain_find_columns(run, step_count, writer->format, run->chain->input.is_task, error);
}

static bool commit(fm_running_chain *run, fm_error *error)
{
    const fm_chain *chain = run->chain;
    fm_chain_step *last = chain->steps[chain->count - 1];
    fm_output *bad_records = chain->destination.companion;
    fm_writer *writer = &run->output.writer;
    fm_commit files = {0};
    run->culprit = NULL;
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->steps[i]->methods->release != NULL) {
            chain->steps[i]->methods->release(chain->steps[i]);
        }
    }
    bool ok = last->writes_files ||
              (end_empty(run, chain->count, writer, error) && fm_writer_finish(writer, error));
    for (size_t i = 0; ok && i < chain->count; i++) {
        ok = end_empty(run, i, &run->parts[i].rejects.writer, error) &&
             fm_writer_add_to_commit(&run->parts[i].rejects.writer, &files, error) &&
             fm_writer_add_to_commit(&run->parts[i].report.writer, &files, error);
    }
    return ok && (bad_records == NULL || fm_commit_add(&files, bad_records, error)) &&
           (last->writes_files
                ? last->methods->commit(last, &files, error)
                : fm_writer_add_to_commit(writer, &files, error) && fm_commit_all(&files, error));
}

/* A report that says why a step failed is wanted most then. */
static void explain_failure(fm_running_chain *run, fm_error *error)
{
    const fm_chain *chain = run->chain;
    for (size_t i = 0; run->culprit != NULL && i < chain->count; i++) {
        const fm_chain_step *step = chain->steps[i];
        fm_error cause = *error;
        if (step != run->culprit) {
            continue;
        }
        if (step->report.stands && step->report.path != NULL &&
            !fm_writer_commit(&run->parts[i].report.writer, &cause)) {
            *error = cause;
        } else if (step->number > 0 && !fm_error_is_memory(error)) {
            fm_error_set(error, cause.kind, cause.source, cause.line, "step %zu (%s): %s",
                         step->number, step->name, cause.text);
        }
    }
}

/* No thread may be at work on memory that is freed, and later blocks point into earlier ones. */
static void close_run(fm_running_chain *run, bool ok)
{
    const fm_chain *chain = run->chain;
    for (size_t i = run->segment_count; i-- > 0;) {
        fm_link_close(&run->segments[i].link);
        fm_decoder_free(&run->segments[i].decoder);
    }
    fm_reader_end(&run->reader);
    for (size_t i = 0; ok && i < run->segment_count; i++) {
        fm_report_cases(run->segments[i].reporter);
    }
    for (size_t i = 0; i < chain->count; i++) {
        fm_chain_step *step = chain->steps[i];
        if (!step->writes_files) {
            step->records_written =
                i + 1 < chain->count ? chain->steps[i + 1]->records : run->output.writer.count;
        }
        if (step->methods->close != NULL) {
            step->methods->close(step);
        }
        if (run->parts != NULL) {
            fm_writer_close(&run->parts[i].rejects.writer);
            fm_writer_close(&run->parts[i].report.writer);
        }
    }
    fm_writer_close(&run->output.writer);
    fm_reader_close(&run->reader);
    free(run->segments);
    free(run->stations);
    free(run->parts);
}

bool fm_chain_run(const fm_chain *chain, fm_error *error)
{
    fm_running_chain run = {chain, .descriptor = -1};
    fm_chain_step *first = chain->steps[0];
    bool ok = fm_chain_prepare(&run, error);
    if (ok) {
        fm_input input = first->input;
        input.before_wait = (fm_wait_hook){before_wait, &run};
        run.culprit = first;
        ok = fm_reader_open(&run.reader, &input, error) && fm_chain_begin(&run, error) &&
             run_segments(&run, error) && commit(&run, error);
    }
    if (!ok) {
        explain_failure(&run, error);
    }
    close_run(&run, ok);
    return ok;
}
