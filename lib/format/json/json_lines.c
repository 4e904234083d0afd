/* The jsonl format: a value on each line. */
#include "format/decoder.h"
#include "format/encoder.h"
#include "format/lines/lines.h"
#include "json/write.h"

/* Lines pass through unparsed, so the first is the only chance to notice another format. */
static bool check_first_line(fm_input_file *file, const fm_record *record, fm_scanner *scanner,
                             fm_error *error)
{
    const fm_span line = fm_span_trim(record->bytes);
    const bool is_json = fm_json_parse(scanner, line, error) != NULL;
    file->checks_last_line = is_json || line.data[0] == '{' || line.data[0] == '[';
    if (is_json || file->input->format != FM_FORMAT_UNKNOWN) {
        return is_json || error->line != 0;
    }
    const bool goes_on = fm_is_one_of(line.data[line.size - 1], "{[,");
    if (error->line == 0 || (scanner->ran_out && goes_on)) {
        return error->line != 0 &&
               fm_fail_at(error, file->source->name, record->line,
                          "this value goes on in the next line, so taking lines would tear it; "
                          "use -f json");
    }
    /* Only --to gives another fallback. */
    return file->input->fallback != FM_FORMAT_LINES ||
           fm_fail_at(error, file->source->name, record->line,
                      "this is not JSON, but a file's name says JSON Lines; for plain lines, end "
                      "the names in .txt or use -f lines, and for a table use -f csv");
}

/* Else --bad-records would set aside all the lines of a file that is merely something else. */
static bool check_is_json_lines(const fm_input_file *file, const fm_record *record,
                                fm_scanner *scanner, fm_error *error)
{
    const fm_span line = fm_span_trim(record->bytes);
    const bool is_named = fm_format_of_name(file->source->name) == FM_FORMAT_JSONL;
    if (file->input->format != FM_FORMAT_UNKNOWN || fm_json_parse(scanner, line, error) != NULL) {
        return true;
    }
    return !fm_error_is_memory(error) &&
           ((is_named && !fm_span_is(line, "{") && !fm_span_is(line, "[")) ||
            fm_fail_at(
                error, file->source->name, record->line,
                "--bad-records takes the input for JSON Lines, but this first line is not a "
                "JSON value; name the format with -f, or use -f jsonl to set this line aside"));
}

static bool look_at_first_line(fm_input_file *file, fm_error *error)
{
    fm_record record;
    fm_framer after;
    fm_next next = FM_NEXT_FAILED;
    while ((next = fm_lines_peek(file, &record, &after, error)) == FM_NEXT_ITEM &&
           fm_span_trim(record.bytes).size == 0) {
        fm_source_consume(file->source, record.bytes.size);
        file->layout.framer = after;
    }
    fm_scanner scanner = {0};
    bool ok = next != FM_NEXT_FAILED;
    if (next == FM_NEXT_ITEM) {
        ok = file->input->skips_bad ? check_is_json_lines(file, &record, &scanner, error)
                                    : check_first_line(file, &record, &scanner, error);
    }
    fm_scanner_free(&scanner);
    return ok;
}

/* To JSON a CR is only white space, so lines that end in one are read as a stream of values. */
static bool open_file(fm_input_file *file, fm_error *error)
{
    bool ends_in_cr = false;
    if (!fm_first_line_ends_in_cr(file->source, &ends_in_cr, error)) {
        return fm_failed_at(error, file->source->name, 1);
    }
    if (ends_in_cr) {
        file->format = FM_FORMAT_JSON;
        file->stream.arrays = FM_ARRAYS_KEPT;
        return true;
    }
    return (!file->input->skips_cells && !file->input->skips_bad) ||
           look_at_first_line(file, error);
}

static fm_next judge(fm_decoder *decoder, fm_error *error)
{
    (void)error;
    const fm_span bytes = decoder->record->bytes;
    return fm_is_space(bytes.data[0]) && fm_span_trim(bytes).size == 0 ? FM_NEXT_END : FM_NEXT_ITEM;
}

bool fm_json_lines_encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out,
                          fm_error *error)
{
    (void)error;
    if (encoder->destination.pretty) {
        fm_json_add_pretty(out, value, 0);
    } else {
        fm_json_add(out, value);
    }
    fm_buffer_add_byte(out, '\n');
    return true;
}

const fm_format_methods fm_json_lines_format = {
    .extensions = {".jsonl", ".ndjson"},
    .holds_json = true,
    .open = open_file,
    .cut = fm_lines_cut,
    .find = fm_lines_find,
    .judge = judge,
    .encode = fm_json_lines_encode,
};
