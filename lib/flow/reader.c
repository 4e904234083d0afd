#include "flow/reader.h"

#include "flow/no_records.h"

static bool open_whole(fm_reader *reader, const fm_input *input, fm_error *error)
{
    *reader = (fm_reader){.input = *input};
    reader->input.max_record = input->max_record == 0 ? FM_DEFAULT_MAX_RECORD : input->max_record;
    fm_files *files = &reader->files;
    files->input = &reader->input;
    files->header = &reader->header;
    files->end = fm_input_count(input);
    if (!fm_input_check(input, &reader->size, error)) {
        return false;
    }
    do {
        if (files->file.source != NULL) {
            input->reporter->totals.bytes += files->file.source->consumed;
            fm_files_drop(files);
        }
        if (!fm_files_open_next(files, input->reporter, error)) {
            return false;
        }
    } while (files->file.is_empty && files->next < files->end);
    reader->first_source = files->file.source->name;
    reader->format = files->file.format;
    reader->layout = files->file.layout;
    reader->starts_with_array = files->file.stream.opened_array;
    reader->is_whole_array =
        files->file.is_array_of_objects && !reader->starts_with_array && fm_input_count(input) == 1;
    const fm_format_methods *typed = fm_typed_format();
    if (input->types != NULL || typed == NULL) {
        return true;
    }
    const bool ok = typed->describe(&reader->input, &files->file, &reader->types, error);
    reader->input.types = reader->types;
    return ok;
}

bool fm_reader_open(fm_reader *reader, const fm_input *input, fm_error *error)
{
    if (!input->has_share) {
        return open_whole(reader, input, error);
    }
    fm_reporter silent = {0};
    fm_input whole = *input;
    whole.reporter = &silent;
    bool ok = open_whole(reader, &whole, error);
    fm_files_drop(&reader->files);
    reader->input.reporter = input->reporter;
    reader->input.doubts_lone_record &= fm_input_count(input) == 1;
    reader->files.next = input->share.first;
    reader->files.end = input->share.end;
    reader->files.position = reader->size.bytes = 0;
    for (size_t i = input->share.first; ok && i < input->share.end; i++) {
        struct stat status;
        ok = fm_source_status(input->paths[i], &status, error);
        reader->size.bytes += ok ? (uint64_t)status.st_size : 0;
    }
    return ok;
}

fm_stream fm_reader_stream(const fm_reader *reader)
{
    return (fm_stream){reader->format,
                       {&reader->input, &reader->header, reader->layout.framer.dialect},
                       .was_array = reader->starts_with_array,
                       .is_whole_array = reader->is_whole_array,
                       .origin = {&reader->input, &reader->files.file, true, FM_SHOWS_NONE,
                                  reader->types, reader->types, true}};
}

/* Lines that pass through are not parsed, but a download that broke off shows in the last. */
static bool check_last_line(fm_reader *reader, fm_error *error)
{
    const fm_block *block = reader->block;
    if (block->end > block->first) {
        const fm_record *last = &block->portion.records[block->end - 1];
        fm_buffer_set(&reader->last_line, fm_span_trim(last->bytes));
        reader->last_line_number = block->lines_before + last->line;
    }
    if (!block->ends_file || reader->last_line.failed) {
        return fm_buffer_check(&reader->last_line, error);
    }
    const fm_span line = fm_buffer_span(&reader->last_line);
    fm_scanner *scanner = &reader->decoder.scanner;
    fm_buffer_clear(&reader->last_line);
    if (line.size == 0 || fm_json_parse(scanner, line, error) != NULL) {
        return true;
    }
    if (fm_error_is_memory(error)) {
        return false;
    }
    const bool opens = line.data[0] == '{' || line.data[0] == '[' || line.data[0] == '"';
    return !opens || fm_json_scan(scanner, line, false, error) != FM_SCAN_INCOMPLETE ||
           fm_fail_at(error, block->portion.source, reader->last_line_number,
                      "the last line ends in the middle of a value, so the file was cut short; get "
                      "the whole file, or set the line aside with --bad-records FILE");
}

fm_next fm_reader_next_block(fm_reader *reader, fm_error *error)
{
    reader->record = reader->last = NULL;
    if (reader->pipeline == NULL) {
        const fm_block_source source = fm_files_as_blocks(&reader->files);
        reader->pipeline = fm_pipeline_new(&source, &reader->work, &reader->input);
        if (reader->pipeline == NULL) {
            fm_fail_memory(error);
            return FM_NEXT_FAILED;
        }
    }
    const fm_next next = fm_pipeline_next(reader->pipeline, &reader->block, error);
    if (next != FM_NEXT_ITEM) {
        reader->block = NULL;
        const fm_lone_record lone = reader->lone;
        reader->lone.source = NULL;
        fm_sink *bad_records = reader->input.bad_records;
        reader->input.empty_pipe = reader->files.empty_pipe;
        return next == FM_NEXT_END && fm_lone_record_judge(&lone, &reader->input, error) &&
                       fm_check_input_end(&reader->input, reader->has_records, error) &&
                       (bad_records == NULL || fm_sink_flush(bad_records, error))
                   ? FM_NEXT_END
                   : FM_NEXT_FAILED;
    }
    fm_block *block = reader->block;
    if (block->checks_last_line && !reader->work.forgets_records && !block->failed &&
        !check_last_line(reader, error)) {
        return FM_NEXT_FAILED;
    }
    if (reader->input.doubts_lone_record &&
        !fm_lone_record_note(&reader->lone, block, &reader->decoder.scanner, error)) {
        return FM_NEXT_FAILED;
    }
    fm_reporter *reporter = reader->input.reporter;
    reader->has_records |= block->record_count > 0;
    reporter->totals.records += block->record_count;
    reporter->totals.bytes += block->bytes;
    block->bytes = 0;
    reader->results = fm_buffer_span(&block->outputs[0]);
    fm_report_progress(reporter, "reading", block->position,
                       reader->size.all_regular ? reader->size.bytes : 0);
    return FM_NEXT_ITEM;
}

fm_next fm_reader_next_batch(fm_reader *reader, fm_error *error)
{
    fm_next next = FM_NEXT_FAILED;
    while ((next = fm_reader_next_block(reader, error)) == FM_NEXT_ITEM) {
        const fm_block *block = reader->block;
        if (block->end > block->first) {
            reader->record = block->portion.records + block->first;
            reader->last = block->portion.records + block->end - 1;
            break;
        }
    }
    return next;
}

bool fm_reader_locate(const fm_reader *reader, fm_error *error)
{
    if (error->kind != FM_ERROR_USAGE && reader->record != NULL) {
        fm_error_locate(error, fm_reader_source(reader), fm_reader_line(reader));
    }
    return false;
}

int fm_reader_descriptor(const fm_reader *reader)
{
    const fm_files *files = &reader->files;
    return (files->file.source != NULL ? files->file.source : files->latest)->descriptor;
}

void fm_reader_end(fm_reader *reader)
{
    if (reader->record != NULL) {
        fm_totals *totals = &reader->input.reporter->totals;
        totals->records -= (uint64_t)(reader->last - reader->record);
        totals->bytes -= fm_portion_after(&reader->block->portion, reader->record);
        fm_pipeline_stop(reader->pipeline, reader->record->line);
        reader->record = reader->last = NULL;
    }
    fm_pipeline_free(reader->pipeline);
    reader->pipeline = NULL;
    reader->block = NULL;
}

void fm_reader_close(fm_reader *reader)
{
    fm_reader_end(reader);
    fm_files_close(&reader->files);
    if (reader->types != NULL) {
        fm_typed_format()->forget(reader->types);
    }
    fm_header_free(&reader->header);
    fm_decoder_free(&reader->decoder);
    fm_buffer_free(&reader->last_line);
    *reader = (fm_reader){0};
}
