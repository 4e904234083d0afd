/*
 * The json format: values in any layout. Most such input is JSON Lines, which is cut without being
 * scanned. All else is scanned as it is cut, and the portion keeps the nodes.
 */
#include "format/decoder.h"
#include "format/encoder.h"
#include "json/write.h"

enum {
    MOST_NODES = 8 << 10, /* after which a portion takes no more values */
    LARGE_OBJECT = 128 << 10,
    LARGEST_BATCH = 4 << 20, /* how far to look for the end of a first array */
};

/*
 * A line end never stands in a string, and inside a container one of the tokens beside it is
 * punctuation. So where neither is, the text is between two top-level values, or else is invalid at
 * this very place, which the portion before it then reports.
 */
static bool is_between_values(fm_span text, size_t at)
{
    const char next = text.data[at];
    if (fm_is_space(next) || next == ',' || next == ':' || next == ']' || next == '}') {
        return false;
    }
    while (at > 0 && fm_is_space(text.data[at - 1])) {
        at--;
    }
    return at > 0 && !fm_is_one_of(text.data[at - 1], ",:[{");
}

static const fm_cut_rule between_values = {is_between_values, FM_JSON_LOOK_AHEAD};

/* A value that passes through needs a line of its own. Often it has one, and is not copied. */
static bool give_line(fm_portion *portion, const fm_json_stream *stream, const fm_scanner *scanner,
                      fm_span *rest, size_t end, fm_record *record, fm_error *error)
{
    const bool one_line = scanner->line_ends == 0;
    const size_t line_end = fm_span_starts_with(*rest, "\n")     ? 1
                            : fm_span_starts_with(*rest, "\r\n") ? 2
                                                                 : 0;
    if (one_line && line_end > 0 && !fm_json_stream_in_array(stream)) {
        record->bytes.size += line_end;
        return true;
    }
    fm_buffer *line = &portion->changed;
    fm_buffer_clear(line);
    if (one_line) {
        fm_buffer_add_span(line, record->bytes);
    } else {
        fm_json_add(line, scanner->nodes);
    }
    fm_buffer_add_byte(line, '\n');
    record->bytes = (fm_span){fm_portion_copy(portion, fm_buffer_span(line), end), line->size};
    return (record->bytes.data != NULL && !line->failed) || fm_fail_memory(error);
}

/* Takes the value at `rest`, a part of `text`, and adds it to the portion. */
static fm_stream_status take_value(fm_portion *portion, fm_json_stream *stream, const char *text,
                                   fm_span *rest, bool final, fm_scanner *scanner, fm_error *error)
{
    const uint64_t line = stream->line;
    const fm_stream_status status = fm_json_stream_take(stream, rest, final, scanner, error);
    if (status == FM_STREAM_FAILED && error->line != 0 && portion->starts_file && line == 1) {
        fm_suggest_format(portion->facts.input, *rest, error);
    }
    if (status != FM_STREAM_FOUND) {
        return status;
    }
    fm_record record = {fm_json_text(scanner->nodes), line};
    const size_t size = record.bytes.size;
    if (stream->wants_line_end &&
        !give_line(portion, stream, scanner, rest, (size_t)(rest->data - text), &record, error)) {
        return FM_STREAM_FAILED;
    }
    if (record.bytes.data == scanner->nodes->text && record.bytes.size > size) {
        *rest = fm_span_after(*rest, record.bytes.size - size);
        stream->line++;
    }
    return fm_portion_add(portion, record, error) ? FM_STREAM_FOUND : FM_STREAM_FAILED;
}

static void place_error(const fm_json_stream *stream, fm_error *error)
{
    error->line = stream->line + (error->line == 0 ? 0 : error->line - 1);
}

static fm_next find(fm_portion *portion, fm_decoder *decoder, fm_error *error)
{
    fm_json_stream *stream = &portion->stream;
    const fm_span text = {portion->text.data, portion->text.size + portion->look_ahead};
    fm_span rest = fm_span_after(text, portion->used);
    fm_stream_status status = fm_json_stream_seek(stream, &rest, true, portion->look_ahead, error);
    if (status == FM_STREAM_FOUND) {
        status = take_value(portion, stream, text.data, &rest, true, &decoder->scanner, error);
    }
    portion->used = text.size - rest.size;
    portion->framer.line = stream->line;
    if (status == FM_STREAM_FOUND) {
        decoder->scanned = portion->records[portion->count - 1].bytes.data;
        return FM_NEXT_ITEM;
    }
    if (status == FM_STREAM_FAILED) {
        place_error(stream, error);
    }
    return status == FM_STREAM_ENDED ? FM_NEXT_END : FM_NEXT_FAILED;
}

/* The first value's nodes are not copied, as it may be of any size. */
static bool keep_nodes(fm_portion *portion, fm_scanner *scanner, fm_error *error)
{
    fm_scanner *kept = &portion->values;
    const size_t count = portion->value_count;
    const uint32_t last = count == 0 ? 0 : portion->value_starts[count - 1];
    const uint32_t start = count == 0 ? 0 : last + kept->nodes[last].extent;
    if (!FM_RESERVE(portion->value_starts, portion->value_capacity, count + 1) ||
        (count > 0 &&
         !FM_RESERVE(kept->nodes, kept->capacity, (size_t)start + scanner->nodes->extent))) {
        portion->count--;
        return fm_fail_memory(error);
    }
    if (count == 0) {
        const fm_scanner spare = *kept;
        *kept = *scanner;
        *scanner = spare;
    } else {
        memcpy(kept->nodes + start, scanner->nodes, scanner->nodes->extent * sizeof(fm_json));
    }
    portion->value_starts[portion->value_count++] = start;
    return true;
}

/* Scans more values while they are whole, small, and inside or outside an array like the first. */
static void scan_more(fm_input_file *file, fm_portion *portion, fm_span *rest)
{
    const fm_span window = file->source->window;
    const size_t limit = FM_MIN(window.size, 2 * file->wanted);
    fm_error ignored;
    while (portion->value_starts[portion->value_count - 1] < MOST_NODES &&
           window.size - rest->size < file->wanted) {
        fm_json_stream stream = file->stream;
        fm_span part = fm_span_between(rest->data, window.data + limit);
        if (fm_json_stream_seek(&stream, &part, false, 0, &ignored) != FM_STREAM_FOUND ||
            fm_json_stream_in_array(&stream) != fm_json_stream_in_array(&portion->stream) ||
            take_value(portion, &stream, window.data, &part, false, &file->scanner, &ignored) !=
                FM_STREAM_FOUND ||
            !keep_nodes(portion, &file->scanner, &ignored)) {
            return; /* the next portion starts with that value, and reports any fault in it */
        }
        file->stream = stream;
        *rest = fm_span_between(part.data, window.data + window.size);
    }
}

static fm_stream_status seek_in_file(fm_input_file *file, fm_error *error)
{
    fm_source *source = file->source;
    fm_span rest = source->window;
    const fm_stream_status status =
        fm_json_stream_seek(&file->stream, &rest, source->ended, 0, error);
    file->searched -= FM_MIN(file->searched, source->window.size - rest.size);
    fm_source_consume(source, source->window.size - rest.size);
    return status;
}

/* Decides, by its size alone, whether the file's first value is an object to go down into. */
static fm_stream_status start_descent(fm_input_file *file, fm_error *error)
{
    const fm_source *source = file->source;
    const fm_span part = {source->window.data, FM_MIN(source->window.size, (size_t)LARGE_OBJECT)};
    if (file->stream.place != FM_STREAM_START || file->input->list == NULL || part.data[0] != '{' ||
        fm_json_scan(&file->scanner, part, false, error) != FM_SCAN_INCOMPLETE) {
        return FM_STREAM_FOUND;
    }
    if (part.size < LARGE_OBJECT) {
        return source->ended ? FM_STREAM_FOUND : FM_STREAM_NEEDS_MORE;
    }
    file->descent =
        (fm_json_descent){file->input->list, true, file->stream.line, .place = FM_AT_VALUE};
    file->stream.is_nested = true;
    file->stream.place = FM_STREAM_AFTER_ARRAY;
    return FM_STREAM_ENDED;
}

/* Ends with the stream still nested only when the object has closed. */
static fm_stream_status seek_or_descend(fm_input_file *file, fm_error *error)
{
    fm_source *source = file->source;
    fm_stream_status status = seek_in_file(file, error);
    status = status == FM_STREAM_FOUND ? start_descent(file, error) : status;
    while (status == FM_STREAM_ENDED && file->stream.is_nested) {
        fm_span rest = source->window;
        status = fm_json_descend(&file->descent, &file->stream, &rest, source->ended,
                                 &file->scanner, error);
        fm_source_consume(source, source->window.size - rest.size);
        if (status != FM_STREAM_FOUND) {
            break;
        }
        status = seek_in_file(file, error);
    }
    return status;
}

static fm_cutting cut_outline(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    fm_buffer_add_span(&portion->bytes, fm_buffer_span(&file->descent.outline));
    portion->text = fm_buffer_span(&portion->bytes);
    portion->is_found = true;
    file->stream.is_nested = false;
    file->stream.place = FM_STREAM_VALUES;
    portion->stream = file->stream;
    portion->framer.line = file->stream.line;
    file->stream.line = 1;
    return fm_buffer_check(&portion->bytes, error) &&
                   fm_portion_add(portion, (fm_record){portion->text, file->descent.line}, error)
               ? FM_CUT_MADE
               : FM_CUT_FAILED;
}

static fm_cutting cut_by_scanning(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_source *source = file->source;
    fm_stream_status status = seek_or_descend(file, error);
    fm_span rest = source->window;
    if (status == FM_STREAM_ENDED && file->stream.is_nested) {
        return cut_outline(file, portion, error);
    }
    if (status == FM_STREAM_FOUND) {
        status = take_value(portion, &file->stream, rest.data, &rest, source->ended, &file->scanner,
                            error);
    }
    file->line = file->stream.line;
    if (status == FM_STREAM_NEEDS_MORE || status == FM_STREAM_ENDED) {
        return status == FM_STREAM_ENDED ? FM_CUT_ENDED : FM_CUT_NEEDS_MORE;
    }
    if (status == FM_STREAM_FAILED || !keep_nodes(portion, &file->scanner, error)) {
        place_error(&file->stream, error);
        return FM_CUT_FAILED;
    }
    portion->stream = file->stream;
    scan_more(file, portion, &rest);
    portion->is_found = true;
    portion->framer.line = file->stream.line;
    file->stream.line = file->descent.line = 1;
    file->skips_unread = false;
    return fm_cut_at(file, portion, source->window.size - rest.size, 0, error) ? FM_CUT_MADE
                                                                               : FM_CUT_FAILED;
}

static fm_cutting cut(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    portion->framer = file->layout.framer;
    portion->stream = file->stream;
    if (!fm_cut_unread(file, portion, between_values)) {
        if (fm_file_wants_more(file)) {
            return FM_CUT_NEEDS_MORE;
        }
        const size_t place =
            file->stream.place == FM_STREAM_VALUES ? fm_cut_place(file, between_values) : 0;
        if (place == 0) {
            return cut_by_scanning(file, portion, error);
        }
        if (!fm_cut_at(file, portion, place, FM_JSON_LOOK_AHEAD, error)) {
            return FM_CUT_FAILED;
        }
    }
    portion->stream.finder = file->stream.finder = (fm_end_finder){0};
    file->stream.line = 1;
    file->skips_unread = true;
    return FM_CUT_MADE;
}

/* A file with an array on each line, as batches are written, may be named .json too. */
static bool find_array_of_objects(fm_input_file *file, fm_error *error)
{
    fm_source *source = file->source;
    const bool is_named = fm_format_of_name(source->name) == FM_FORMAT_JSON;
    while (is_named || file->is_piped_array) {
        const fm_span text = fm_span_trim(source->window);
        const fm_span inside = fm_span_trim(fm_span_after(text, text.size > 0));
        if (inside.size > 0 &&
            (text.data[0] != '[' || (inside.data[0] != '{' && inside.data[0] != ']'))) {
            break;
        }
        if (source->ended || source->window.size >= LARGEST_BATCH ||
            (inside.size > 0 && !is_named)) {
            const fm_span start = {source->window.data,
                                   FM_MIN(source->window.size, (size_t)LARGEST_BATCH)};
            file->is_array_of_objects = !is_named || !fm_json_has_second_value(start);
            break;
        }
        if (!fm_source_fill(source, error)) {
            return fm_failed_at(error, source->name, 1);
        }
    }
    return true;
}

/* Reads as far as the first value, to learn whether the file is an array. */
static bool open_file(fm_input_file *file, fm_error *error)
{
    const bool opens_objects = file->stream.arrays == FM_ARRAYS_OPEN_OBJECTS;
    if (opens_objects || file->stream.arrays == FM_ARRAYS_KEPT) {
        if (!find_array_of_objects(file, error)) {
            return false;
        }
        file->stream.arrays =
            opens_objects && file->is_array_of_objects ? FM_ARRAYS_OPEN_SINGLE : FM_ARRAYS_KEPT;
    }
    fm_stream_status status = FM_STREAM_FAILED;
    while ((status = seek_in_file(file, error)) == FM_STREAM_NEEDS_MORE &&
           fm_source_fill(file->source, error)) {
    }
    if (status == FM_STREAM_FAILED || status == FM_STREAM_NEEDS_MORE) {
        return fm_failed_at(error, file->source->name, file->stream.line);
    }
    file->is_empty = status == FM_STREAM_ENDED && !file->stream.opened_array;
    return true;
}

/* Written out, it is one array. Each element brings the comma before it. */
static bool encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error)
{
    (void)error;
    fm_buffer_add_text(out, encoder->destination.pretty ? ",\n  " : ",\n");
    if (encoder->destination.pretty) {
        fm_json_add_pretty(out, value, 1);
    } else {
        fm_json_add(out, value);
    }
    return true;
}

const fm_format_methods fm_json_format = {
    .extensions = {".json"},
    .holds_json = true,
    .is_array = true,
    .open = open_file,
    .cut = cut,
    .find = find,
    .encode = encode,
};
