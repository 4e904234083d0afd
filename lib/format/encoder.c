#include "format/encoder.h"

#include <stdlib.h>

typedef struct fm_row_reader {
    fm_portion table; /* has no records, but says how to read them */
    fm_decoder decoder;
    fm_reporter silent;
} row_reader;

/* A .json file gets a value a line: only --to json gives one array. */
bool fm_encoder_open(fm_encoder *encoder, const fm_destination *destination, fm_error *error)
{
    const fm_format named = fm_format_of_name(destination->path);
    const fm_format format = destination->format                ? destination->format
                             : named && named != FM_FORMAT_JSON ? named
                                                                : FM_FORMAT_JSONL;
    const bool is_packed = fm_format_methods_of(format)->packing != NULL;
    *encoder = (fm_encoder){fm_format_methods_of(format), *destination,
                            .takes_lines =
                                is_packed || (format == FM_FORMAT_JSONL && !destination->pretty)};
    encoder->destination.format = format;
    if (encoder->methods->encode == NULL && !is_packed) {
        return fm_fail_usage(error, "this command writes no %s files; give the output another name",
                             fm_format_name(format));
    }
    if (destination->pretty && (!encoder->methods->holds_json || is_packed)) {
        return fm_fail_usage(error, "--pretty is for JSON output, and this is %s",
                             fm_format_name(format));
    }
    if (destination->spreadsheet && format != FM_FORMAT_CSV) {
        return fm_fail_usage(error, "--spreadsheet is for CSV output; add --to csv");
    }
    if (destination->columns != NULL && !encoder->methods->has_columns) {
        return fm_fail_usage(error, "--columns is for tables; add --to csv");
    }
    if (encoder->methods->has_columns) {
        const bool is_csv = format == FM_FORMAT_CSV;
        encoder->rows = (fm_rows){is_csv ? ',' : '\t', is_csv, destination->spreadsheet,
                                  .column_list = destination->columns};
        encoder->awaits_first = true;
    }
    return true;
}

bool fm_stream_makes_array(const fm_stream *stream, const fm_destination *destination)
{
    return destination->format != FM_FORMAT_UNKNOWN
               ? destination->format == FM_FORMAT_JSON
               : stream->was_array && fm_format_of_name(destination->path) == FM_FORMAT_JSON;
}

void fm_encoder_take_stream(fm_encoder *encoder, const fm_stream *stream)
{
    fm_destination *destination = &encoder->destination;
    const fm_format_methods *own = fm_stream_methods(stream);
    encoder->stream = stream;
    encoder->rows.quotes_are_text = stream->facts.input->table.no_quoted;
    if ((!stream->is_composed || (stream->was_array && encoder->methods->holds_json)) &&
        encoder->methods->packing == NULL) {
        const fm_destination given = {
            destination->path, destination->insists ? destination->format : FM_FORMAT_UNKNOWN,
            .level = 0};
        destination->format = !own->holds_json                        ? stream->format
                              : fm_stream_makes_array(stream, &given) ? FM_FORMAT_JSON
                                                                      : FM_FORMAT_JSONL;
        encoder->methods = fm_format_methods_of(destination->format);
        encoder->awaits_first = false;
        encoder->takes_lines &= !encoder->methods->is_array;
    }
    if (encoder->methods->is_array && !destination->pretty) {
        encoder->copying = FM_COPY_ELEMENT;
    } else if (stream->is_composed) {
        encoder->copying = encoder->takes_lines ? FM_COPY_BYTES : FM_COPY_ENCODED;
    } else {
        encoder->copying =
            encoder->methods->packing != NULL && own->has_columns ? FM_COPY_DECODED : FM_COPY_BYTES;
    }
}

static bool decode_row(fm_encoder *encoder, fm_span bytes, fm_buffer *out, fm_error *error)
{
    row_reader *reader = encoder->row_reader;
    if (reader == NULL) {
        reader = encoder->row_reader = calloc(1, sizeof *reader);
        if (reader == NULL) {
            return fm_fail_memory(error);
        }
        reader->table.methods = fm_stream_methods(encoder->stream);
        reader->table.facts = encoder->stream->facts;
        reader->decoder.reporter = &reader->silent;
    }
    const fm_record row = {bytes, 1};
    fm_decoder_set(&reader->decoder, &reader->table, &row);
    const bool ok = fm_decode_into(&reader->decoder, out, error);
    reader->decoder.record = NULL;
    fm_buffer_add_byte(out, '\n');
    return ok;
}

bool fm_encode_record(fm_encoder *encoder, fm_span *record, fm_buffer *scratch, fm_error *error)
{
    bool ok = true;
    fm_buffer_clear(scratch);
    switch (encoder->copying) {
    case FM_COPY_BYTES:
        return true;
    case FM_COPY_ELEMENT:
        fm_buffer_add_text(scratch, ",\n");
        fm_buffer_add_span(scratch, fm_without_line_end(*record));
        break;
    case FM_COPY_DECODED:
        ok = decode_row(encoder, *record, scratch, error);
        break;
    case FM_COPY_ENCODED:
        ok = fm_encode_text(encoder, fm_without_line_end(*record), scratch, error);
    }
    *record = fm_buffer_span(scratch);
    return ok && fm_buffer_check(scratch, error);
}

bool fm_encoder_follow(fm_encoder *encoder, const fm_encoder *leader, fm_error *error)
{
    *encoder =
        (fm_encoder){leader->methods, leader->destination, .takes_lines = leader->takes_lines,
                     .copying = leader->copying, .stream = leader->stream};
    return fm_rows_follow(&encoder->rows, &leader->rows, error);
}

bool fm_encode_fully(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error)
{
    const size_t start = out->size;
    if (!encoder->methods->encode(encoder, value, out, error)) {
        out->size = start;
        return false;
    }
    encoder->awaits_first = false;
    return true;
}

void fm_encoder_free(fm_encoder *encoder)
{
    fm_scanner_free(&encoder->scanner);
    fm_rows_free(&encoder->rows);
    if (encoder->row_reader != NULL) {
        fm_decoder_free(&encoder->row_reader->decoder);
        free(encoder->row_reader);
    }
}
