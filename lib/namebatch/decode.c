/*
 * The decode verb. Ids come in runs: a batch, or an array or row that stands alone. A 0 ends a name
 * and so does the end of a run, unless a batch's y shows that the name goes on.
 */
#include "flow/reader.h"
#include "namebatch/tally.h"
#include "text/letter_case.h"
#include "text/utf8.h"
#include "json/value.h"
#include "json/write.h"

#include <inttypes.h>
#include <stdlib.h>

/* Where a table that sample or encode wrote has its cells. */
typedef struct {
    size_t batch;
    size_t *x;
    size_t capacity;
    size_t steps; /* 0 in a table of bare ids */
    size_t last_y;
} batch_columns;

typedef struct {
    const fm_namebatch *job;
    fm_alphabet alphabet;
    fm_reader reader;
    fm_writer writer;
    fm_cells cells;
    batch_columns columns;
    fm_buffer name;
    fm_buffer text;
    bool name_is_unknown;
    bool run_is_cut;
    uint64_t batch; /* that the last row of a table was in */
} id_decoder;

static bool skip_name(id_decoder *decoder, const fm_notice *notice, const char *reason,
                      fm_error *error)
{
    fm_report_case(decoder->job->input.reporter, notice, NULL, 0, 1, " skipped %s", reason);
    fm_buffer_clear(&decoder->name);
    decoder->name_is_unknown = false;
    return fm_buffer_check(&decoder->name, error);
}

static bool end_name(id_decoder *decoder, fm_error *error)
{
    static const fm_notice unknown = {FM_NOTE, "name is", "names are"};
    if (decoder->name_is_unknown) {
        return skip_name(decoder, &unknown, "for an unknown id", error);
    }
    const fm_span name = fm_buffer_span(&decoder->name);
    fm_buffer_clear(&decoder->name);
    if (name.size == 0) {
        return fm_buffer_check(&decoder->name, error);
    }
    const bool is_bare = fm_writer_format(&decoder->writer) == FM_FORMAT_LINES;
    fm_buffer *text = &decoder->text;
    fm_buffer_clear(text);
    fm_buffer_add_text(text, is_bare ? "" : "{\"name\":");
    fm_json_add_string(text, name);
    fm_buffer_add(text, "}", !is_bare);
    return fm_buffer_check(&decoder->name, error) && fm_buffer_check(text, error) &&
           fm_writer_put(&decoder->writer, fm_buffer_span(text), error);
}

static bool end_run(id_decoder *decoder, fm_error *error)
{
    static const fm_notice cut = {FM_NOTE, "name is", "names are"};
    const bool is_cut = decoder->run_is_cut && (decoder->name.size > 0 || decoder->name_is_unknown);
    decoder->run_is_cut = false;
    return is_cut ? skip_name(decoder, &cut, "as cut short by the end of a batch", error)
                  : end_name(decoder, error);
}

/* numpy.savetxt writes 13 as 1.300000000000000000e+01. */
static bool parse_id(fm_span text, int64_t *id, fm_error *error)
{
    double value = 0;
    if (fm_parse_signed(text, id)) {
        return true;
    }
    if (fm_parse_double(text, &value) && value > -0x1p53 && value < 0x1p53 &&
        value == (double)(int64_t)value) {
        *id = (int64_t)value;
        return true;
    }
    return fm_fail(error,
                   "'%s' is not an id; decode reads batches, or arrays or rows of whole numbers",
                   FM_SHOW(text));
}

static bool refuse_id(const fm_alphabet *alphabet, int64_t id, fm_error *error)
{
    if (alphabet->ids != NULL) {
        return fm_fail(error,
                       "the id %" PRId64
                       " is not in the vocabulary %s, which ends at %zu; drop such "
                       "names with --skip-unknown",
                       id, alphabet->path, alphabet->size - 1);
    }
    return fm_fail(error,
                   "no character has the id %" PRId64 "; if the ids were made with --vocab FILE, "
                   "give it here too, or drop such names with --skip-unknown",
                   id);
}

static bool take_id(id_decoder *decoder, fm_span text, fm_error *error)
{
    int64_t id = 0;
    if (!parse_id(text, &id, error)) {
        return false;
    }
    if (id == FM_ID_END || id == FM_ID_PADDING) {
        return end_name(decoder, error);
    }
    const uint32_t code = fm_alphabet_code(&decoder->alphabet, id);
    if (code == 0) {
        decoder->name_is_unknown = true;
        return decoder->job->skip_unknown || refuse_id(&decoder->alphabet, id, error);
    }
    fm_utf8_add(&decoder->name, code);
    return true;
}

static bool take_last_y(id_decoder *decoder, fm_span text, fm_error *error)
{
    int64_t id = 0;
    const bool ok = parse_id(text, &id, error);
    decoder->run_is_cut = id > FM_ID_END;
    return ok;
}

static bool take_row(id_decoder *decoder, const fm_json *row, fm_error *error)
{
    FM_JSON_EACH_ELEMENT(id, row) {
        if (!take_id(decoder, fm_json_text(id), error)) {
            return false;
        }
    }
    return true;
}

static bool starts_with_container(const fm_json *array)
{
    return array->count > 0 && fm_json_is_container(array + 1);
}

/* Rows of ids, all of one length. */
static bool is_matrix(const fm_json *array)
{
    FM_JSON_EACH_ELEMENT(row, array) {
        if (row->type != FM_JSON_ARRAY || starts_with_container(row) ||
            row->count != array[1].count) {
            return false;
        }
    }
    return true;
}

static bool take_value(id_decoder *decoder, const fm_json *value, bool in_batch, fm_error *error);

static bool take_batch(id_decoder *decoder, const fm_json *batch, fm_error *error)
{
    const fm_json *x = fm_json_get_typed(batch, "x", FM_JSON_ARRAY);
    const fm_json *y = fm_json_get_typed(batch, "y", FM_JSON_ARRAY);
    if (x == NULL) {
        return fm_fail(error,
                       "a batch needs an array of ids under \"x\"; give other ids as bare arrays");
    }
    const bool has_y = y != NULL && y->count > 0;
    return take_value(decoder, x, true, error) &&
           (!has_y || take_last_y(decoder, fm_json_text(fm_json_after(y) - 1), error)) &&
           end_run(decoder, error);
}

/* The last run is left open. */
static bool take_value(id_decoder *decoder, const fm_json *value, bool in_batch, fm_error *error)
{
    if (value->type == FM_JSON_OBJECT) {
        return take_batch(decoder, value, error);
    }
    if (value->type != FM_JSON_ARRAY) {
        return fm_fail(error, "%s is not a batch or an array of ids; put the ids of a name in [ ]",
                       FM_SHOW(fm_json_text(value)));
    }
    if (!starts_with_container(value)) {
        return take_row(decoder, value, error);
    }
    const fm_batch_layout layout = decoder->job->layout;
    const bool runs_on = layout != FM_BATCH_LAYOUT_PADDED && is_matrix(value);
    FM_JSON_EACH_ELEMENT(part, value) {
        if (runs_on && !in_batch && layout == FM_BATCH_LAYOUT_UNSTATED && decoder->name.size > 0) {
            return fm_fail(error,
                           "a row does not end in 0; use --layout packed if its name runs on "
                           "into the next, or --layout padded if each row stands alone");
        }
        if ((!runs_on && !end_run(decoder, error)) || !take_value(decoder, part, in_batch, error)) {
            return false;
        }
    }
    return true;
}

static bool take_record(id_decoder *decoder, fm_error *error)
{
    const fm_json *value = fm_decode_value(fm_reader_decode(&decoder->reader), error);
    return value != NULL && take_value(decoder, value, false, error) && end_run(decoder, error);
}

/* The N of a column called x.N or y.N, or FM_NONE. */
static size_t find_step(fm_span name, char tensor)
{
    uint64_t step = 0;
    name = fm_span_trim(name);
    return name.size > 2 && fm_ascii_lower(name.data[0]) == tensor && name.data[1] == '.' &&
                   fm_parse_unsigned(fm_span_after(name, 2), &step)
               ? (size_t)step
               : FM_NONE;
}

static bool find_columns(batch_columns *columns, const fm_cells *header, fm_error *error)
{
    if (!FM_RESERVE(columns->x, columns->capacity, header->count)) {
        return fm_fail_memory(error);
    }
    columns->batch = columns->last_y = FM_NONE;
    columns->steps = 0;
    for (size_t i = 0; i < header->count; i++) {
        columns->x[i] = FM_NONE;
        columns->steps += find_step(header->items[i], 'x') != FM_NONE;
    }
    for (size_t i = 0; columns->steps > 0 && i < header->count; i++) {
        const fm_span name = header->items[i];
        const size_t step = find_step(name, 'x');
        if (step != FM_NONE && (step >= columns->steps || columns->x[step] != FM_NONE)) {
            return fm_fail(error,
                           "the columns of x must be x.0 to x.%zu, once each, but one is '%s'",
                           columns->steps - 1, FM_SHOW(name));
        }
        if (step != FM_NONE) {
            columns->x[step] = i;
        }
        columns->last_y = find_step(name, 'y') == columns->steps - 1 ? i : columns->last_y;
        columns->batch = fm_same_name(name, fm_span_of("batch")) ? i : columns->batch;
    }
    return true;
}

static fm_span cell_at(const fm_cells *cells, size_t column)
{
    return column < cells->count ? fm_span_trim(cells->items[column]) : fm_span_of("");
}

static bool take_batch_row(id_decoder *decoder, fm_error *error)
{
    const batch_columns *columns = &decoder->columns;
    const fm_cells *cells = &decoder->cells;
    const fm_span label = cell_at(cells, columns->batch);
    const uint64_t before = decoder->batch;
    if (columns->batch != FM_NONE && !fm_parse_unsigned(label, &decoder->batch)) {
        return fm_fail(error, "the batch '%s' must be a whole number", FM_SHOW(label));
    }
    const bool runs_on = columns->batch != FM_NONE && decoder->batch == before &&
                         decoder->job->layout != FM_BATCH_LAYOUT_PADDED;
    bool ok = runs_on || end_run(decoder, error);
    for (size_t i = 0; ok && i < columns->steps; i++) {
        ok = take_id(decoder, cell_at(cells, columns->x[i]), error);
    }
    return ok && (columns->last_y == FM_NONE ||
                  take_last_y(decoder, cell_at(cells, columns->last_y), error));
}

/* Ids with separators or spaces between. */
static bool take_bare_row(id_decoder *decoder, fm_error *error)
{
    for (size_t i = 0; i < decoder->cells.count; i++) {
        fm_span id;
        for (fm_span rest = cell_at(&decoder->cells, i); fm_span_split(&rest, ' ', &id);) {
            if (id.size > 0 && !take_id(decoder, id, error)) {
                return false;
            }
        }
    }
    return end_run(decoder, error);
}

static bool split_row(id_decoder *decoder, fm_span text, fm_error *error)
{
    fm_dialect dialect = decoder->reader.layout.framer.dialect;
    dialect.separator = dialect.separator.size > 0 ? dialect.separator : fm_separator_of(',');
    return fm_cells_split_row(&decoder->cells, text, &dialect, error);
}

static bool take_table_row(id_decoder *decoder, bool is_first, fm_error *error)
{
    batch_columns *columns = &decoder->columns;
    const fm_span text = fm_decode_text(fm_reader_decode(&decoder->reader));
    if (is_first && (fm_span_find(text, '\0') != FM_NONE || fm_utf8_valid_size(text) < text.size)) {
        return fm_fail(error,
                       "this is not text; decode reads JSON and CSV, so turn npy or bin into "
                       "lists with NumPy's tolist()");
    }
    if (!split_row(decoder, text, error)) {
        return false;
    }
    if (is_first && columns->steps == 0) {
        if (!find_columns(columns, &decoder->cells, error)) {
            return false;
        }
        if (columns->steps > 0) {
            return true;
        }
    }
    return columns->steps > 0 ? take_batch_row(decoder, error) : take_bare_row(decoder, error);
}

static bool read_file(id_decoder *decoder, const fm_input *input, fm_error *error)
{
    fm_reader *reader = &decoder->reader;
    bool ok = fm_reader_open(reader, input, error) &&
              split_row(decoder, reader->header.text, error) &&
              find_columns(&decoder->columns, &decoder->cells, error);
    fm_next next = FM_NEXT_FAILED;
    for (bool is_first = true; ok && (next = fm_reader_next(reader, error)) == FM_NEXT_ITEM;
         is_first = false) {
        ok = (fm_format_is_json(reader->format) ? take_record(decoder, error)
                                                : take_table_row(decoder, is_first, error)) ||
             fm_reader_locate(reader, error);
    }
    fm_reader_close(reader);
    return ok && next == FM_NEXT_END && end_run(decoder, error);
}

bool fm_namebatch_decode(const fm_namebatch *job, fm_error *error)
{
    id_decoder decoder = {.job = job};
    fm_destination destination = job->destination;
    if (destination.format == FM_FORMAT_UNKNOWN) {
        destination.format = destination.pretty ? FM_FORMAT_JSONL : FM_FORMAT_LINES;
    }
    if (fm_format_is_table(destination.format) && destination.columns == NULL) {
        destination.columns = "name";
    }
    bool ok = fm_writer_open(&decoder.writer, &destination, error) &&
              fm_alphabet_load(&decoder.alphabet, job->vocabulary, error);
    for (size_t i = 0; ok && i < fm_input_count(&job->input); i++) {
        fm_input input = fm_list_input(job, i);
        input.table.no_header = input.table.header_row == 0;
        input.before_wait = fm_output_wait_hook(&decoder.writer.output);
        ok = read_file(&decoder, &input, error);
    }
    ok = ok && fm_writer_commit(&decoder.writer, error);
    fm_alphabet_free(&decoder.alphabet);
    fm_writer_close(&decoder.writer);
    fm_cells_free(&decoder.cells);
    fm_buffer_free(&decoder.name);
    fm_buffer_free(&decoder.text);
    free(decoder.columns.x);
    return ok;
}
