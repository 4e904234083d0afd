#include "format/parquet/parquet.h"

#include "format/encoder.h"
#include "format/lines/lines.h"
#include "format/parquet/raw_row.h"
#include "format/parquet/types/types.h"
#include "os/scratch.h"
#include "json/write.h"

#include <stdlib.h>

typedef struct {
    fm_parquet_reader *reader;
    fm_scratch copy; /* of a file that cannot be read at any offset */
    bool is_started;
    bool has_raw_rows;
} open_input;

/* A row that cannot be made fails only once the rows before it have been found. */
typedef struct {
    fm_parquet_batch *batch;
    bool are_raw;
    bool failed;
    fm_error error;
} cut_rows;

static bool copy_whole(fm_source *source, fm_scratch *copy, fm_parquet_file *file, fm_error *error)
{
    for (;;) {
        if (!fm_scratch_write(copy, file->size, source->window, error)) {
            return false;
        }
        file->descriptor = copy->descriptor;
        file->size += source->window.size;
        fm_source_consume(source, source->window.size);
        if (source->ended) {
            return true;
        }
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
}

static bool is_in_place(const fm_source *source)
{
    return S_ISREG(source->status.st_mode) && source->stage_count == 0;
}

static bool open_file(fm_input_file *file, fm_error *error)
{
    const fm_input *input = file->input;
    fm_source *source = file->source;
    open_input *state = calloc(1, sizeof *state);
    if (state == NULL) {
        return fm_fail_memory(error);
    }
    file->state = state;
    state->copy.folder = input->scratch_folder;
    fm_parquet_file bytes = {
        .descriptor = source->descriptor, .max_record = input->max_record, .path = source->name};
    bool ok = true;
    if (is_in_place(source)) {
        bytes.start = source->start;
        bytes.size = (uint64_t)source->status.st_size - source->start;
    } else if (source->packed_as != NULL) {
        ok = copy_whole(source, &state->copy, &bytes, error);
    } else {
        ok = fm_fail(error, "the data is not Parquet, which starts with PAR1; check what produces "
                            "it, or name its format with -f");
    }
    state->reader = ok ? fm_parquet_open(&bytes, error) : NULL;
    if (state->reader == NULL) {
        fm_error_locate(error, source->name, 0);
        return false;
    }
    return true;
}

static void close_file(fm_input_file *file)
{
    open_input *state = file->state;
    fm_parquet_close(state->reader);
    fm_scratch_close(&state->copy);
    free(state);
}

const fm_parquet_reader *fm_parquet_reader_of(const fm_input_file *file)
{
    const open_input *state = file->format == FM_FORMAT_PARQUET ? file->state : NULL;
    return state == NULL ? NULL : state->reader;
}

static bool load(fm_portion *records, fm_error *error)
{
    (void)error;
    cut_rows *rows = records->state;
    rows->failed = !fm_parquet_batch_text(rows->batch, &records->bytes, &rows->error);
    records->text = fm_buffer_span(&records->bytes);
    return true;
}

static void release(void *state)
{
    fm_parquet_batch_free(((cut_rows *)state)->batch);
    free(state);
}

/* Columns are not read in the order of the file, so progress goes by the rows. */
static void note_progress(fm_source *source, uint64_t rows, const fm_parquet_footer *footer)
{
    if (is_in_place(source)) {
        const uint64_t size = (uint64_t)source->status.st_size - source->start;
        source->consumed =
            rows == footer->row_count
                ? size
                : (uint64_t)((double)rows / (double)footer->row_count * (double)size);
    }
}

/* Not on opening, since the first file is open before the run knows what it wants of the rows. */
static bool start_rows(const fm_input *input, open_input *state, fm_error *error)
{
    fm_parquet_reader *reader = state->reader;
    state->is_started = true;
    if (!fm_parquet_follow_types(reader, input->types, error)) {
        return false;
    }
    if (input->skips_bad) {
        fm_parquet_keep_bad_strings(reader); /* and all columns, for a row that is set aside */
    } else {
        fm_parquet_keep_paths(reader, input->wanted_paths, input->wanted_path_count);
    }
    state->has_raw_rows =
        input->raw_rows_for != NULL &&
        fm_raw_rows_fit(fm_parquet_footer_of(reader)->schema.root, input->raw_rows_for->raw_root);
    if (state->has_raw_rows) {
        fm_parquet_make_raw_rows(reader);
    }
    return true;
}

static fm_cutting cut(fm_input_file *file, fm_portion *records, fm_error *error)
{
    open_input *state = file->state;
    fm_parquet_reader *reader = state->reader;
    const fm_parquet_footer *footer = fm_parquet_footer_of(reader);
    cut_rows *rows = malloc(sizeof *rows);
    records->framer = file->layout.framer;
    records->lines_are_known = true;
    if (rows == NULL) {
        fm_fail_memory(error);
        return FM_CUT_FAILED;
    }
    const fm_next next = state->is_started || start_rows(file->input, state, error)
                             ? fm_parquet_cut(reader, file->wanted, &rows->batch, error)
                             : FM_NEXT_FAILED;
    if (next != FM_NEXT_ITEM) {
        free(rows);
        if (next == FM_NEXT_FAILED) {
            fm_error_locate(error, file->source->name, 0);
            return FM_CUT_FAILED;
        }
        note_progress(file->source, footer->row_count, footer);
        return FM_CUT_ENDED;
    }
    rows->are_raw = state->has_raw_rows;
    records->state = rows;
    records->release = release;
    records->load = load;
    records->text.size = fm_parquet_batch_size(rows->batch);
    file->layout.framer.line += fm_parquet_batch_count(rows->batch);
    note_progress(file->source, file->layout.framer.line - 1, footer);
    return FM_CUT_MADE;
}

static fm_next find_raw(fm_portion *records, fm_error *error)
{
    const fm_next next = records->used < records->text.size ? FM_NEXT_ITEM : FM_NEXT_END;
    while (records->used < records->text.size) {
        const char *start = records->text.data + records->used;
        const fm_record row = {{start, fm_raw_row_size(start)}, records->framer.line++};
        if (!fm_portion_add(records, row, error)) {
            return FM_NEXT_FAILED;
        }
        records->used += row.bytes.size;
    }
    return next;
}

static fm_next find(fm_portion *records, fm_decoder *decoder, fm_error *error)
{
    const cut_rows *rows = records->state;
    const fm_next next =
        rows->are_raw ? find_raw(records, error) : fm_lines_find(records, decoder, error);
    if (next != FM_NEXT_END || !rows->failed) {
        return next;
    }
    *error = rows->error;
    fm_error_locate(error, records->source, 0);
    return FM_NEXT_FAILED;
}

static bool start(fm_encoder *encoder, fm_error *error)
{
    encoder->takes_lines = true;
    return !encoder->destination.pretty ||
           fm_fail_usage(error, "--pretty is for JSON output, and this is parquet");
}

static bool encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error)
{
    (void)encoder;
    (void)error;
    fm_json_add(out, value);
    fm_buffer_add_byte(out, '\n');
    return true;
}

static const fm_format_methods parquet_format = {
    .extensions = {".parquet"},
    .holds_json = true,
    .has_types = true,
    .open = open_file,
    .cut = cut,
    .close = close_file,
    .find = find,
    .start = start,
    .encode = encode,
    .describe = fm_parquet_describe,
    .forget = fm_column_types_free,
    .packing = &fm_parquet_packing,
};

void fm_parquet_enable(void)
{
    fm_format_link(FM_FORMAT_PARQUET, &parquet_format);
}
