#include "format/parquet/parquet.h"

#include "format/lines/lines.h"
#include "format/parquet/plan.h"
#include "format/parquet/raw_row.h"
#include "os/scratch.h"

#include <stdlib.h>

typedef struct {
    fm_parquet_reader reader;
    fm_scratch copy; /* of a file that cannot be read at any offset */
} open_input;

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
    return (ok && fm_parquet_open(&state->reader, &bytes, error)) ||
           fm_failed_at(error, source->name, 0);
}

static void close_file(fm_input_file *file)
{
    open_input *state = file->state;
    fm_parquet_close(&state->reader);
    fm_scratch_close(&state->copy);
    free(state);
}

const fm_parquet_reader *fm_parquet_reader_of(const fm_input_file *file)
{
    const open_input *state = file->format == FM_FORMAT_PARQUET ? file->state : NULL;
    return state == NULL ? NULL : &state->reader;
}

/* A row that cannot be made fails only once the rows before it have been found. */
static bool load(fm_portion *records, fm_error *error)
{
    (void)error;
    fm_parquet_add_rows(records->state, &records->bytes);
    records->text = fm_buffer_span(&records->bytes);
    return true;
}

/* Columns are not read in the order of the file, so progress goes by the rows. */
static void note_progress(fm_source *source, const fm_parquet_reader *reader)
{
    const uint64_t size = reader->pages.file.size;
    const uint64_t all = reader->footer.row_count;
    if (is_in_place(source)) {
        source->consumed = reader->next_row == all
                               ? size
                               : (uint64_t)((double)reader->next_row / (double)all * (double)size);
    }
}

/* Not on opening, since the first file is open before the run knows what it wants of the rows. */
static bool start_rows(fm_parquet_reader *reader, const fm_input *input, fm_error *error)
{
    const fm_row_request request = {
        .types = input->types,
        .paths = input->wanted_paths,
        /* A row that is set aside must be whole. */
        .path_count = input->skips_bad ? 0 : input->wanted_path_count,
        .keeps_bad_strings = input->skips_bad,
        .raw_root = input->raw_rows_for == NULL ? NULL : input->raw_rows_for->schema.root};
    return fm_parquet_start(reader, &request, error);
}

static fm_cutting cut(fm_input_file *file, fm_portion *records, fm_error *error)
{
    fm_parquet_reader *reader = &((open_input *)file->state)->reader;
    fm_parquet_rows *rows = NULL;
    records->framer = file->layout.framer;
    records->lines_are_known = true;
    if ((reader->form == NULL && !start_rows(reader, file->input, error)) ||
        fm_parquet_cut(reader, file->wanted, &rows, error) == FM_NEXT_FAILED) {
        fm_error_locate(error, file->source->name, 0);
        return FM_CUT_FAILED;
    }
    note_progress(file->source, reader);
    if (rows == NULL) {
        return FM_CUT_ENDED;
    }
    records->state = rows;
    records->release = fm_parquet_rows_free;
    records->load = load;
    records->text.size = rows->size;
    file->layout.framer.line += rows->count;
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
    const fm_parquet_rows *rows = records->state;
    const fm_next next =
        rows->form->is_raw ? find_raw(records, error) : fm_lines_find(records, decoder, error);
    if (next != FM_NEXT_END || !rows->failed) {
        return next;
    }
    *error = rows->error;
    fm_error_locate(error, records->source, 0);
    return FM_NEXT_FAILED;
}

static const fm_format_methods parquet_format = {
    .extensions = {".parquet"},
    .holds_json = true,
    .has_types = true,
    .open = open_file,
    .cut = cut,
    .close = close_file,
    .find = find,
    .encode = fm_json_lines_encode,
    .describe = fm_parquet_describe,
    .forget = fm_column_types_free,
    .packing = &fm_parquet_packing,
};

void fm_parquet_enable(void)
{
    fm_format_link(FM_FORMAT_PARQUET, &parquet_format);
}
