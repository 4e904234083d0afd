#include "format/lines/lines.h"

#include "format/decoder.h"
#include "format/encoder.h"
#include "text/utf8.h"
#include "json/value.h"
#include "json/write.h"

enum {
    BATCH = 512, /* 12 KiB of records, which stay in the first cache */
    LOOK_AHEAD = 256 << 10,
};

static bool check_length(const fm_input *input, const fm_record *record, fm_error *error)
{
    const fm_span bytes = record->bytes;
    if (FM_MIN(bytes.size - 1, fm_without_line_end(bytes).size) <= input->max_record) {
        return true;
    }
    fm_refuse_long_record(input->max_record, error);
    error->line = record->line;
    return false;
}

bool fm_lines_check_unfinished(const fm_input_file *file, const fm_framer *framer, size_t size,
                               fm_error *error)
{
    if (size <= file->input->max_record + 1) {
        return true;
    }
    fm_refuse_long_record(file->input->max_record, error);
    error->line = FM_MAX(framer->line, framer->quote_line);
    if (framer->quote_line != 0) {
        fm_error_append(error, ", unless the quote that opens here is never closed");
    }
    return false;
}

/* The records before one that is too long are kept. */
bool fm_lines_frame(fm_framer *framer, fm_span text, bool final, fm_portion *portion, size_t *used,
                    fm_error *error)
{
    *used = 0;
    if (!FM_RESERVE(portion->records, portion->capacity, portion->count + BATCH)) {
        return fm_fail_memory(error);
    }
    const fm_input *input = portion->facts.input;
    fm_frames frames = {.records = portion->records + portion->count, .capacity = BATCH};
    if (!fm_frame(framer, text, final, &frames, error)) {
        return false;
    }
    for (size_t i = 0; frames.used > input->max_record && i < frames.count; i++) {
        if (!check_length(input, &frames.records[i], error)) {
            *used = (size_t)(frames.records[i].bytes.data - text.data);
            portion->count += i;
            return false;
        }
    }
    portion->count += frames.count;
    *used = frames.used;
    return true;
}

fm_next fm_lines_find(fm_portion *portion, fm_decoder *decoder, fm_error *error)
{
    (void)decoder;
    size_t used = 0;
    if (!fm_lines_frame(&portion->framer, fm_span_after(portion->text, portion->used), true,
                        portion, &used, error)) {
        return FM_NEXT_FAILED;
    }
    portion->used += used;
    return used > 0 ? FM_NEXT_ITEM : FM_NEXT_END;
}

fm_cutting fm_lines_cut(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_cut_rule any_line_end = {0};
    const fm_source *source = file->source;
    portion->framer = file->layout.framer;
    if (!fm_cut_unread(file, portion, any_line_end)) {
        if (fm_file_wants_more(file)) {
            return FM_CUT_NEEDS_MORE;
        }
        const size_t place = fm_cut_place(file, any_line_end);
        if (place == 0) {
            const fm_framer *framer = &portion->framer;
            file->line = framer->line;
            if (!fm_lines_check_unfinished(file, framer, source->window.size, error)) {
                return FM_CUT_FAILED;
            }
            return !source->ended ? FM_CUT_NEEDS_MORE
                   : fm_lines_end(file, portion, (fm_span){&framer->terminator, 1}, error)
                       ? FM_CUT_ENDED
                       : FM_CUT_FAILED;
        }
        if (!fm_cut_at(file, portion, place, 0, error)) {
            return FM_CUT_FAILED;
        }
    }
    file->skips_unread = true;
    file->layout.framer.line = 1;
    return FM_CUT_MADE;
}

bool fm_lines_end(fm_input_file *file, fm_portion *portion, fm_span line_end, fm_error *error)
{
    const fm_span window = file->source->window;
    if (window.size == 0) {
        return true;
    }
    fm_buffer_add_span(&portion->bytes, window);
    fm_buffer_add_span(&portion->bytes, line_end);
    fm_source_consume(file->source, window.size);
    const fm_record last = {fm_buffer_span(&portion->bytes), portion->framer.line};
    portion->text = last.bytes;
    portion->used = last.bytes.size;
    return fm_buffer_check(&portion->bytes, error) && check_length(file->input, &last, error) &&
           fm_portion_add(portion, last, error);
}

static fm_next peek(fm_input_file *file, fm_record *record, fm_framer *framer, fm_error *error)
{
    fm_source *source = file->source;
    for (;;) {
        const fm_span text = {source->window.data,
                              FM_MIN(source->window.size, framer->searched + LOOK_AHEAD)};
        const bool whole = text.size == source->window.size;
        const bool final = whole && source->ended;
        fm_frames frames = {.records = record, .capacity = 1};
        if (!fm_frame(framer, text, final, &frames, error)) {
            return FM_NEXT_FAILED;
        }
        if (frames.count == 0 && final) {
            *record = (fm_record){text, framer->line};
            framer->searched = 0;
        }
        if (frames.count > 0 || final) {
            return text.size == 0                             ? FM_NEXT_END
                   : check_length(file->input, record, error) ? FM_NEXT_ITEM
                                                              : FM_NEXT_FAILED;
        }
        if (!fm_lines_check_unfinished(file, framer, text.size, error)) {
            return FM_NEXT_FAILED;
        }
        if (whole && !fm_source_fill(source, error)) {
            fm_error_locate(error, source->name, framer->line + framer->inner_lines);
            return FM_NEXT_FAILED;
        }
    }
}

fm_next fm_lines_peek(fm_input_file *file, fm_record *record, fm_framer *after, fm_error *error)
{
    *after = file->layout.framer;
    const fm_next next = peek(file, record, after, error);
    if (next == FM_NEXT_FAILED) {
        fm_error_locate(error, file->source->name, 1);
    }
    return next;
}

static bool add_value(fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const fm_span text = fm_decode_text(decoder);
    if (!fm_utf8_check(text, error)) {
        return false;
    }
    fm_add_cell_value(out, text, &fm_decoder_input(decoder)->table);
    return fm_buffer_check(out, error);
}

/* A string is written bare. */
static bool encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error)
{
    (void)encoder;
    const size_t start = out->size;
    if (value->type != FM_JSON_STRING) {
        fm_json_add(out, value);
    } else {
        fm_json_decode(value, out);
    }
    const fm_span line = fm_span_after(fm_buffer_span(out), start);
    if (value->escaped &&
        (fm_span_find(line, '\n') != FM_NONE || fm_utf8_valid_size(line) < line.size)) {
        return fm_fail(error,
                       "'%s' holds a line break or lone surrogate, so is no line; use --to jsonl",
                       FM_SHOW(line));
    }
    fm_buffer_add_byte(out, '\n');
    return true;
}

const fm_format_methods fm_lines_format = {
    .cut = fm_lines_cut, .find = fm_lines_find, .add_value = add_value, .encode = encode};
