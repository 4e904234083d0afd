#include "record/reader.h"

#include "json/write.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    BATCH = 512,            /* 12 KiB of records, which stay in the first cache */
    LOOK_AHEAD = 256 << 10, /* so do their bytes in the second, when the whole file is mapped */
    MOST_MAPPED = 10000,    /* Linux allows a process 65,530 mappings */
    REPORT_EVERY = 64 << 10,
};

static void count_bytes(fm_reader *reader)
{
    const fm_source *source = &reader->source;
    reader->input.reporter->totals.bytes += source->consumed - reader->bytes_counted;
    reader->bytes_counted = source->consumed;
    if (source->consumed >= reader->report_at) {
        reader->report_at = source->consumed + REPORT_EVERY;
        fm_report_progress(reader->input.reporter, "reading",
                           reader->earlier_file_bytes + fm_source_position(source),
                           reader->size.all_regular ? reader->size.bytes : 0);
    }
}

static bool locate(const fm_reader *reader, uint64_t line, fm_error *error)
{
    fm_error_locate(error, reader->source.name, line);
    return false;
}

static fm_next fail_at(const fm_reader *reader, uint64_t line, fm_error *error)
{
    locate(reader, line, error);
    return FM_NEXT_FAILED;
}

static fm_next refuse_long(const fm_reader *reader, uint64_t line, fm_error *error)
{
    fm_refuse_long_record(reader->input.max_record, error);
    if (reader->layout.framer.quote_line >= line && reader->layout.framer.line == line) {
        line = reader->layout.framer.quote_line;
        fm_error_append(error, ", unless the quote that opens here is never closed");
    }
    return fail_at(reader, line, error);
}

/* A table's last row gets the line end of its header, so that a CRLF file stays one. */
static bool end_last_record(fm_reader *reader, fm_frames *frames, fm_error *error)
{
    const fm_span header = fm_buffer_span(&reader->header);
    const fm_span line_end = fm_span_after(header, fm_without_line_end(header).size);
    fm_framer *framer = &reader->layout.framer;
    frames->used = reader->source.window.size;
    fm_buffer_clear(&reader->copy);
    fm_buffer_add_span(&reader->copy, reader->source.window);
    fm_buffer_add_span(&reader->copy, fm_format_is_table(reader->format) && line_end.size > 0
                                          ? line_end
                                          : (fm_span){&framer->terminator, 1});
    frames->records[frames->count++] = (fm_record){fm_buffer_span(&reader->copy), framer->line};
    framer->searched = 0;
    reader->lasting = false;
    return fm_buffer_check(&reader->copy, error);
}

static fm_next check_lengths(const fm_reader *reader, const fm_frames *frames, fm_error *error)
{
    for (size_t i = 0; frames->used > reader->input.max_record && i < frames->count; i++) {
        const fm_span bytes = frames->records[i].bytes;
        if (FM_MIN(bytes.size - 1, fm_without_line_end(bytes).size) > reader->input.max_record) {
            return refuse_long(reader, frames->records[i].line, error);
        }
    }
    return FM_NEXT_ITEM;
}

/* The next lines or rows of the current file, blank ones too. */
static fm_next read_frames(fm_reader *reader, fm_frames *frames, fm_error *error)
{
    fm_source *source = &reader->source;
    fm_framer *framer = &reader->layout.framer;
    reader->lasting = source->mapping != NULL;
    for (;;) {
        const fm_span text = {source->window.data,
                              FM_MIN(source->window.size, framer->searched + LOOK_AHEAD)};
        const bool whole = text.size == source->window.size;
        const bool final = whole && source->ended;
        if (!fm_frame(framer, text, final, frames, error)) {
            return fail_at(reader, 1, error);
        }
        if (frames->count == 0 && final && text.size == 0) {
            return FM_NEXT_END;
        }
        if (frames->count == 0 && final && !end_last_record(reader, frames, error)) {
            return FM_NEXT_FAILED;
        }
        if (frames->count > 0) {
            fm_source_consume(source, frames->used);
            return check_lengths(reader, frames, error);
        }
        if (text.size > reader->input.max_record + 1) {
            return refuse_long(reader, framer->line, error);
        }
        if (whole && !fm_source_fill(source, error)) {
            return fail_at(reader, framer->line + framer->inner_lines, error);
        }
    }
}

static bool is_blank(const fm_reader *reader, fm_span bytes)
{
    const fm_framer *framer = &reader->layout.framer;
    const char first = bytes.data[0];
    if (reader->format == FM_FORMAT_JSONL) {
        return fm_is_space(first) && fm_span_trim(bytes).size == 0;
    }
    if (reader->input.skips_cells) {
        return (first == '\n' || first == '\r') && fm_without_line_end(bytes).size == 0;
    }
    return fm_row_is_blank(bytes, framer->separator, framer->quotes);
}

static fm_next read_lines(fm_reader *reader, size_t *count, fm_error *error)
{
    *count = 0;
    while (*count == 0) {
        fm_frames frames = {.records = reader->batch, .capacity = BATCH};
        const fm_next next = read_frames(reader, &frames, error);
        if (next != FM_NEXT_ITEM || reader->format == FM_FORMAT_LINES) {
            *count = frames.count;
            return next;
        }
        for (size_t i = 0; i < frames.count; i++) {
            reader->batch[*count] = reader->batch[i];
            *count += !is_blank(reader, reader->batch[i].bytes);
        }
    }
    return FM_NEXT_ITEM;
}

/* A value that passes through needs a line of its own. Often it has one, and is not copied. */
static bool give_line(fm_reader *reader, fm_error *error)
{
    const fm_span rest = reader->source.window;
    const bool one_line = reader->scanner.line_ends == 0;
    const size_t line_end = fm_span_starts_with(rest, "\n")     ? 1
                            : fm_span_starts_with(rest, "\r\n") ? 2
                                                                : 0;
    if (one_line && line_end > 0 && !fm_json_stream_in_array(&reader->stream)) {
        reader->batch->bytes.size += line_end;
        return true;
    }
    fm_buffer_clear(&reader->copy);
    if (one_line) {
        fm_buffer_add_span(&reader->copy, reader->batch->bytes);
    } else {
        fm_json_add(&reader->copy, reader->value);
    }
    fm_buffer_add_byte(&reader->copy, '\n');
    reader->batch->bytes = fm_buffer_span(&reader->copy);
    reader->lasting = false;
    return fm_buffer_check(&reader->copy, error);
}

static fm_next read_value(fm_reader *reader, size_t *count, fm_error *error)
{
    fm_json_stream *stream = &reader->stream;
    const fm_next next = fm_json_stream_seek(stream, &reader->source, error);
    const uint64_t line = stream->line;
    if (next == FM_NEXT_END) {
        return next;
    }
    if (next == FM_NEXT_FAILED ||
        !fm_json_stream_take(stream, &reader->source, &reader->scanner, error)) {
        return fail_at(reader, line, error);
    }
    *count = 1;
    *reader->batch = (fm_record){fm_json_text(reader->scanner.nodes), line};
    reader->value = reader->scanner.nodes;
    reader->decoded_line = line;
    reader->lasting = reader->source.mapping != NULL;
    return !reader->input.passes_through || give_line(reader, error) ? FM_NEXT_ITEM
                                                                     : FM_NEXT_FAILED;
}

/* Rows that pass through are not rewritten, so they must be saved the way the first file's are. */
static bool check_same_layout(const fm_reader *reader, fm_error *error)
{
    const fm_framer *first = &reader->first_layout.framer;
    const fm_framer *later = &reader->layout.framer;
    if (!reader->input.passes_through ||
        (first->separator == later->separator && first->cr_ends_line == later->cr_ends_line)) {
        return true;
    }
    return fm_fail(error, "the %s not as in %s; convert one file with 'deepmap cat --to %s'",
                   first->separator != later->separator ? "separator is" : "line ends are",
                   reader->header_source, fm_format_name(reader->format));
}

static bool take_first_row(fm_reader *reader, const fm_record *row, fm_error *error)
{
    const fm_framer *framer = &reader->layout.framer;
    const bool is_header = !reader->input.no_header;
    if (is_header && reader->input.encoding == NULL && fm_span_find(row->bytes, '\0') != FM_NONE) {
        return fm_fail(error,
                       "the header holds a NUL byte; if this is UTF-16, use --encoding utf-16le");
    }
    if (!fm_cells_split(&reader->cells, fm_without_line_end(row->bytes), framer->separator,
                        framer->quotes, error)) {
        return false;
    }
    if (reader->header_source != NULL) {
        return (!is_header || fm_columns_check_same(&reader->columns, &reader->cells,
                                                    reader->header_source, error)) &&
               check_same_layout(reader, error);
    }
    reader->header_source = reader->source.name;
    reader->header_line = row->line;
    reader->first_layout = reader->layout;
    fm_buffer_add(&reader->header, row->bytes.data, is_header ? row->bytes.size : 0);
    return fm_buffer_check(&reader->header, error) &&
           fm_columns_set(&reader->columns, &reader->cells, is_header, error);
}

/* With no header, the first row is a record, and is met in the first batch. */
static bool start_table(fm_reader *reader, fm_error *error)
{
    if (!fm_layout_find(&reader->layout, &reader->source, &reader->input, reader->format, error)) {
        return locate(reader, error->line != 0, error);
    }
    const fm_framer *framer = &reader->layout.framer;
    reader->awaits_first_row = reader->input.no_header;
    while (!reader->input.no_header) {
        fm_frames frames = {.records = reader->batch, .capacity = 1};
        const fm_next next = read_frames(reader, &frames, error);
        if (next != FM_NEXT_ITEM) {
            return next == FM_NEXT_END;
        }
        if (!fm_row_is_blank(reader->batch->bytes, framer->separator, framer->quotes)) {
            return take_first_row(reader, reader->batch, error) ||
                   locate(reader, reader->batch->line, error);
        }
    }
    return true;
}

static bool detect_format(fm_reader *reader, fm_error *error)
{
    fm_source *source = &reader->source;
    while (fm_span_trim(source->window).size == 0 && !source->ended &&
           source->window.size < LOOK_AHEAD) {
        if (!fm_source_fill(source, error)) {
            return locate(reader, 1, error);
        }
    }
    const fm_span start = fm_span_trim(source->window);
    if (fm_span_starts_with(start, "{") || fm_span_starts_with(start, "[")) {
        reader->format = fm_format_is_json(reader->format) ? reader->format : FM_FORMAT_JSON;
    } else if (start.size > 0) {
        const fm_span line = {start.data, FM_MIN(start.size, fm_span_find(start, '\n'))};
        const bool fits = fm_format_is_json(reader->format) ? start.data[0] == '"'
                                                            : fm_span_find(line, '\t') != FM_NONE;
        reader->format = fits ? reader->format : FM_FORMAT_CSV;
    }
    return true;
}

static bool open_file(fm_reader *reader, fm_error *error)
{
    const fm_input *input = &reader->input;
    const char *path = fm_input_path(input, reader->next_file);
    const fm_source_options options = {input->encoding, input->format == FM_FORMAT_LINES,
                                       input->maps_files && reader->mapped_count < MOST_MAPPED,
                                       input->before_wait};
    reader->format = fm_input_format(input, reader->next_file++, reader->default_format);
    reader->layout = (fm_layout){.framer = {input->zero_terminated ? '\0' : '\n', .line = 1}};
    reader->stream =
        (fm_json_stream){input->arrays, input->max_record, input->passes_through, .line = 1};
    reader->file_is_open = true;
    reader->awaits_first_row = false;
    if (!fm_source_open(&reader->source, path, &options, error)) {
        return false;
    }
    if (reader->source.mapping != NULL) {
        if (!FM_RESERVE(reader->mapped, reader->mapped_capacity, reader->mapped_count + 1)) {
            return fm_fail_memory(error);
        }
        reader->mapped[reader->mapped_count++] =
            (fm_mapped_file){path, reader->source.mapping, reader->source.status};
        reader->source.keeps_mapping = true;
    }
    if (input->by_content && !input->format && !detect_format(reader, error)) {
        return false;
    }
    return !fm_format_is_table(reader->format) || start_table(reader, error);
}

static void close_file(fm_reader *reader)
{
    if (reader->file_is_open) {
        count_bytes(reader);
        reader->earlier_file_bytes += fm_source_position(&reader->source);
        reader->bytes_counted = 0;
        reader->report_at = 0;
        reader->file_is_open = false;
        fm_source_close(&reader->source);
    }
}

bool fm_reader_open(fm_reader *reader, const fm_input *input, fm_error *error)
{
    *reader = (fm_reader){.input = *input, .default_format = fm_input_default_format(input)};
    reader->input.max_record = input->max_record == 0 ? FM_DEFAULT_MAX_RECORD : input->max_record;
    if (!fm_input_check(input, &reader->size, error)) {
        return false;
    }
    reader->batch = malloc(BATCH * sizeof *reader->batch);
    if (reader->batch == NULL) {
        return fm_fail_memory(error);
    }
    bool is_empty = true;
    while (is_empty && reader->next_file < fm_input_count(input)) {
        close_file(reader);
        if (!open_file(reader, error)) {
            return false;
        }
        is_empty =
            fm_format_is_table(reader->format) && !input->no_header && reader->header.size == 0;
        if (reader->format == FM_FORMAT_JSON) {
            const fm_next next = fm_json_stream_seek(&reader->stream, &reader->source, error);
            if (next == FM_NEXT_FAILED) {
                return locate(reader, reader->stream.line, error);
            }
            reader->starts_with_array = reader->stream.opened_array;
            is_empty = next == FM_NEXT_END && !reader->starts_with_array;
        }
    }
    return true;
}

bool fm_reader_open_part(fm_reader *reader, const fm_input *input, size_t first, size_t end,
                         fm_error *error)
{
    fm_reporter silent = {0};
    fm_input whole = *input;
    whole.reporter = &silent;
    /* With no header, it is the first row that later files must be like. */
    bool ok = fm_reader_open(reader, &whole, error) &&
              (!reader->awaits_first_row || fm_reader_next_batch(reader, error) != FM_NEXT_FAILED);
    close_file(reader);
    reader->record = reader->last = NULL;
    reader->input.reporter = input->reporter;
    reader->input.path_count = end;
    reader->next_file = first < end ? first : fm_input_count(&reader->input);
    reader->earlier_file_bytes = reader->size.bytes = 0;
    for (size_t i = first; ok && i < end; i++) {
        struct stat status;
        ok = fm_source_status(input->paths[i], &status, error);
        reader->size.bytes += ok ? (uint64_t)status.st_size : 0;
    }
    return ok;
}

fm_next fm_reader_next_batch(fm_reader *reader, fm_error *error)
{
    size_t count = 0;
    fm_next next = FM_NEXT_END;
    reader->record = reader->last = NULL;
    reader->decoded_line = 0;
    while (next == FM_NEXT_END) {
        if (!reader->file_is_open && reader->next_file == fm_input_count(&reader->input)) {
            return FM_NEXT_END;
        }
        if (!reader->file_is_open && !open_file(reader, error)) {
            return FM_NEXT_FAILED;
        }
        next = reader->format == FM_FORMAT_JSON ? read_value(reader, &count, error)
                                                : read_lines(reader, &count, error);
        if (next == FM_NEXT_END) {
            close_file(reader);
        }
    }
    if (next == FM_NEXT_FAILED) {
        return next;
    }
    if (reader->awaits_first_row && !take_first_row(reader, reader->batch, error)) {
        return fail_at(reader, reader->batch->line, error);
    }
    reader->awaits_first_row = false;
    reader->record = reader->batch;
    reader->last = reader->batch + count - 1;
    reader->input.reporter->totals.records += count;
    count_bytes(reader);
    return FM_NEXT_ITEM;
}

bool fm_reader_locate(const fm_reader *reader, fm_error *error)
{
    if (error->kind != FM_ERROR_USAGE && reader->record != NULL) {
        fm_error_locate(error, reader->source.name, reader->record->line);
    }
    return false;
}

/* Past the new end a read faults, but within its last page it would just give zeros. */
bool fm_reader_check_mapped(const fm_reader *reader, fm_error *error)
{
    for (size_t i = 0; i < reader->mapped_count; i++) {
        const fm_mapped_file *file = &reader->mapped[i];
        struct stat now;
        fm_error gone;
        if (fm_source_status(file->path, &now, &gone) && now.st_dev == file->status.st_dev &&
            now.st_ino == file->status.st_ino && now.st_size < file->status.st_size) {
            return fm_fail_at(
                error, fm_source_name(file->path), 0,
                "shrank while it was being read; run again once nothing writes to it");
        }
    }
    return true;
}

void fm_reader_close(fm_reader *reader)
{
    if (reader->record != NULL) {
        /* Records of the batch that the caller never came to were not read, as users see it. */
        fm_totals *totals = &reader->input.reporter->totals;
        for (const fm_record *unread = reader->record + 1; unread <= reader->last; unread++) {
            totals->records--;
            totals->bytes -= unread->bytes.size;
        }
    }
    close_file(reader);
    for (size_t i = 0; i < reader->mapped_count; i++) {
        munmap(reader->mapped[i].bytes, (size_t)reader->mapped[i].status.st_size);
    }
    free(reader->mapped);
    free(reader->batch);
    fm_buffer_free(&reader->header);
    fm_buffer_free(&reader->copy);
    fm_buffer_free(&reader->value_text);
    fm_columns_free(&reader->columns);
    fm_cells_free(&reader->cells);
    fm_scanner_free(&reader->scanner);
    *reader = (fm_reader){0};
}
