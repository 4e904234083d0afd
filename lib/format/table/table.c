/* The csv and tsv formats. Their portions always know their lines, since messages name several. */
#include "format/decoder.h"
#include "format/encoder.h"
#include "format/lines/lines.h"

/* A header that ends the file has no line end, and is given one. */
static bool take_first_row(fm_input_file *file, const fm_input *input, fm_record row,
                           fm_error *error)
{
    fm_buffer ended = {0};
    if (fm_without_line_end(row.bytes).size == row.bytes.size) {
        fm_buffer_add_span(&ended, row.bytes);
        fm_buffer_add_span(&ended, fm_header_line_end(file->header));
        row.bytes = fm_buffer_span(&ended);
    }
    const bool ok = fm_buffer_check(&ended, error) &&
                    fm_header_take(file->header, input, file->format, &file->layout,
                                   file->source->name, &row, error);
    fm_buffer_free(&ended);
    return ok;
}

/* With no header, the first row gives the columns and is left to be a record. */
static bool open_file(fm_input_file *file, fm_error *error)
{
    fm_input input = *file->input;
    input.reporter = file->reporter;
    /* Rows that pass through must all be read as the first file's are. */
    if (input.passes_through && file->header->source != NULL) {
        input.table.quoted = file->header->dialect.quotes;
        input.table.no_quoted = !input.table.quoted;
    }
    if (!fm_layout_find(&file->layout, file->source, &input, file->format, error)) {
        return false;
    }
    input.table.no_header = !file->layout.has_header;
    fm_record row;
    fm_framer after;
    fm_next next = FM_NEXT_FAILED;
    for (bool is_first = false; !is_first;) {
        next = fm_lines_peek(file, &row, &after, error);
        if (next != FM_NEXT_ITEM) {
            break;
        }
        is_first = fm_row_can_be_first(&input, &after.dialect, row.bytes);
        if (is_first && !take_first_row(file, &input, row, error)) {
            return false;
        }
        if (!is_first || !input.table.no_header) {
            fm_source_consume(file->source, row.bytes.size);
            file->layout.framer = after;
        }
    }
    file->is_empty = next == FM_NEXT_END;
    return next != FM_NEXT_FAILED;
}

/* With no quote in the text, every line end ends a row, and the rows can be found later. */
static size_t place_without_quotes(fm_input_file *file, fm_framer *later)
{
    const fm_framer *framer = &file->layout.framer;
    if (framer->searched > 0 || framer->dialect.cr_ends_line) {
        return 0;
    }
    const fm_span text = {file->source->window.data, fm_cut_place(file, (fm_cut_rule){0})};
    if (framer->dialect.quotes && fm_span_find(text, '"') != FM_NONE) {
        return 0;
    }
    /* Lines are found faster than rows. */
    later->dialect.quotes = framer->dialect.quotes && fm_span_find(text, '\r') != FM_NONE;
    return text.size;
}

/* For --bad-records: a fault within a row's first line ends with that line. */
static fm_cutting cut_faulty_line(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_span window = file->source->window;
    fm_framer *framer = &file->layout.framer;
    const size_t end = fm_span_find(window, '\n');
    if (end == FM_NONE && !file->source->ended) {
        return fm_lines_check_unfinished(file, framer, window.size, error) ? FM_CUT_NEEDS_MORE
                                                                           : FM_CUT_FAILED;
    }
    portion->fault = "its quotes or its line end are not those of CSV";
    *framer = (fm_framer){
        .terminator = framer->terminator, .dialect = framer->dialect, .line = framer->line + 1};
    const fm_record line = {{window.data, end + 1}, portion->framer.line};
    const bool ok = end == FM_NONE
                        ? fm_lines_end(file, portion, fm_header_line_end(file->header), error)
                        : fm_portion_add(portion, line, error) &&
                              fm_cut_at(file, portion, line.bytes.size, 0, error);
    return ok ? FM_CUT_MADE : FM_CUT_FAILED;
}

static bool can_set_aside(const fm_input_file *file, const fm_error *fault)
{
    const fm_framer *framer = &file->layout.framer;
    return file->input->skips_bad && fault->line == framer->line && framer->inner_lines == 0 &&
           !framer->dialect.cr_ends_line && framer->searched <= file->input->max_record;
}

static fm_cutting cut_by_framing(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_source *source = file->source;
    fm_framer *framer = &file->layout.framer;
    size_t size = 0;
    bool ok = true;
    for (bool goes_on = true; ok && goes_on;) {
        const fm_span rest = fm_span_after(source->window, size);
        const fm_span text = {rest.data, FM_MIN(rest.size, framer->searched + file->wanted + 2)};
        const bool whole = text.size == rest.size;
        size_t used = 0;
        ok = fm_lines_frame(framer, text, whole && source->ended, portion, &used, error) &&
             (used > 0 || fm_lines_check_unfinished(file, framer, text.size, error));
        size += used;
        goes_on = used > 0 ? size < file->wanted : size == 0 && !whole;
    }
    file->line = framer->line + framer->inner_lines;
    portion->is_found = true;
    if (size > 0) {
        fm_error memory;
        if (!fm_cut_at(file, portion, size, 0, &memory)) {
            *error = memory;
            return FM_CUT_FAILED;
        }
        return ok || can_set_aside(file, error) ? FM_CUT_MADE : FM_CUT_FAILED;
    }
    if (!ok && can_set_aside(file, error)) {
        return cut_faulty_line(file, portion, error);
    }
    if (ok && !source->ended) {
        return FM_CUT_NEEDS_MORE;
    }
    return ok && fm_lines_end(file, portion, fm_header_line_end(file->header), error)
               ? FM_CUT_ENDED
               : FM_CUT_FAILED;
}

static fm_cutting cut_rows(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    if (fm_file_wants_more(file)) {
        return FM_CUT_NEEDS_MORE;
    }
    portion->lines_are_known = true;
    portion->is_found = false;
    portion->framer = file->layout.framer;
    portion->facts.dialect = file->layout.framer.dialect;
    const size_t place = place_without_quotes(file, &portion->framer);
    if (place == 0) {
        return cut_by_framing(file, portion, error);
    }
    file->layout.framer.line += fm_span_count((fm_span){file->source->window.data, place}, '\n');
    return fm_cut_at(file, portion, place, 0, error) ? FM_CUT_MADE : FM_CUT_FAILED;
}

static fm_cutting cut(fm_input_file *file, fm_portion *portion, fm_error *error)
{
    const fm_cutting result = cut_rows(file, portion, error);
    if (result == FM_CUT_NEEDS_MORE || portion->facts.dialect.quotes ||
        file->input->table.no_quoted ||
        fm_quote_watch_follow(&file->quotes, &portion->facts, &portion->text, portion->framer.line,
                              error)) {
        return result;
    }
    while (portion->count > 0 && portion->records[portion->count - 1].line >= error->line) {
        portion->count--;
    }
    return FM_CUT_FAILED;
}

static fm_next judge(fm_decoder *decoder, fm_error *error)
{
    return fm_row_judge(&decoder->portion->facts, decoder->record, &decoder->cells,
                        decoder->reporter, error);
}

static bool add_value(fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const fm_header *header = fm_decoder_header(decoder);
    const fm_cells *cells = fm_decode_cells(decoder, error);
    if (cells == NULL) {
        return false;
    }
    if (!fm_columns_check_names(&header->columns, error)) {
        return fm_failed_at(error, header->source, header->line);
    }
    fm_columns_add_object(&header->columns, cells, &fm_decoder_input(decoder)->table, out);
    return fm_buffer_check(out, error);
}

static bool encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error)
{
    return fm_rows_add(&encoder->rows, value, out, error);
}

static bool end(fm_encoder *encoder, fm_sink *sink, fm_error *error)
{
    fm_buffer header = {0};
    const bool ok = fm_rows_finish(&encoder->rows, &header, error) &&
                    fm_sink_write(sink, fm_buffer_span(&header), error);
    fm_buffer_free(&header);
    return ok;
}

#define TABLE_FORMAT(extension)                                                          \
    {                                                                                    \
        .extensions = {extension}, .has_columns = true, .open = open_file, .cut = cut,   \
        .find = fm_lines_find, .judge = judge, .add_value = add_value, .encode = encode, \
        .end = end,                                                                      \
    }

const fm_format_methods fm_csv_format = TABLE_FORMAT(".csv");
const fm_format_methods fm_tsv_format = TABLE_FORMAT(".tsv");
