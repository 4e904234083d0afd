#include "flow/envelope.h"

#include "io/file_kind.h"

#include <stdlib.h>

/* Rows pass through as they are, and are decoded only as they are shown or put. */
typedef struct fm_row_converter {
    fm_stretch table; /* has no records, but says how to read them */
    fm_decoder decoder;
    fm_reporter silent;
    fm_buffer json;
} row_converter;

void fm_input_pass_through(fm_input *input, const char *path, fm_format to, bool names_field)
{
    input->fallback = to ? to : names_field ? FM_FORMAT_JSONL : FM_FORMAT_LINES;
    input->output_path = path;
    input->arrays = FM_ARRAYS_OPEN_SINGLE;
    input->passes_through = true;
    input->doubts_lone_record = true;
    input->skips_cells =
        !names_field &&
        !(fm_packing_of(path, to) != NULL &&
          fm_format_is_table(fm_input_format(input, 0, fm_input_default_format(input))));
}

/* Lines that the user asked for by -f are any bytes, and may go under any name. */
bool fm_envelope_check(const fm_input *input, const char *path, fm_format to, fm_error *error)
{
    if (!to && input->format != FM_FORMAT_LINES && !fm_check_text_name(path, error)) {
        return false;
    }
    const fm_format from = fm_input_format(input, 0, fm_input_default_format(input));
    const fm_format named = from == FM_FORMAT_LINES ? from : fm_format_of_name(path);
    const fm_format wanted = to ? to : named ? named : from;
    if (fm_format_methods_of(wanted)->packing != NULL && from != FM_FORMAT_LINES) {
        return true;
    }
    if (path != NULL && !fm_check_output_name(path, error)) {
        return false;
    }
    return fm_formats_mix(from, wanted) ||
           fm_fail_usage(
               error,
               "the input is %s, and records keep their format, so the output cannot be "
               "%s; convert with 'deepmap cat --to %s', or name the input's format with -f",
               fm_format_name(from), fm_format_name(wanted), fm_format_name(wanted));
}

fm_envelope fm_envelope_of(const fm_reader *reader, const char *path, fm_format to)
{
    const bool stays_array = reader->starts_with_array && fm_format_of_name(path) == FM_FORMAT_JSON;
    return (fm_envelope){fm_buffer_span(&reader->header.bytes),
                         to ? to == FM_FORMAT_JSON : stays_array,
                         .table = reader->header.bytes.size > 0 && !reader->input.table.no_header
                                      ? reader->format
                                      : FM_FORMAT_UNKNOWN};
}

bool fm_envelope_pack(fm_envelope *envelope, const fm_reader *reader,
                      const fm_packing_methods *packs, const fm_parquet_settings *settings,
                      fm_showing showing, fm_error *error)
{
    if (packs == NULL) {
        return true;
    }
    envelope->packing = packs->open(settings, error);
    if (envelope->packing == NULL) {
        return false;
    }
    envelope->packs = packs;
    if (fm_format_is_table(reader->format)) {
        envelope->converter = calloc(1, sizeof *envelope->converter);
        if (envelope->converter == NULL) {
            return fm_fail_memory(error);
        }
        envelope->converter->table = (fm_stretch){
            .methods = fm_format_methods_of(reader->format),
            .facts = {&reader->input, reader->files.header, reader->layout.framer.dialect}};
        envelope->converter->decoder.reporter = &envelope->converter->silent;
    }
    const fm_record_origin origin = {&reader->input, &reader->files.file, true, showing};
    return packs->learn(envelope->packing, &origin, error);
}

static bool convert(row_converter *converter, fm_span *record, fm_error *error)
{
    if (converter == NULL) {
        return true;
    }
    const fm_record row = {*record, 1};
    fm_buffer_clear(&converter->json);
    fm_decoder_set(&converter->decoder, &converter->table, &row);
    const bool ok = fm_decode_into(&converter->decoder, &converter->json, error) &&
                    fm_buffer_check(&converter->json, error);
    converter->decoder.record = NULL;
    *record = fm_buffer_span(&converter->json);
    return ok;
}

bool fm_envelope_show(const fm_envelope *envelope, const fm_reader *reader, const fm_record *last,
                      fm_error *error)
{
    for (const fm_record *record = reader->record; record <= last; record++) {
        const fm_record_place place = {fm_reader_source(reader),
                                       reader->block->lines_before + record->line};
        fm_span json = record->bytes;
        if (!convert(envelope->converter, &json, error)) {
            fm_error_locate(error, place.source, place.line);
            return false;
        }
        if (!envelope->packs->show(envelope->packing, json, place, error)) {
            return false;
        }
    }
    return true;
}

bool fm_envelope_put_packed(const fm_envelope *envelope, fm_span record, fm_error *error)
{
    return convert(envelope->converter, &record, error) &&
           envelope->packs->put(envelope->packer, record, (fm_record_place){0}, error);
}

void fm_envelope_drop(fm_envelope *envelope)
{
    if (envelope->packer != NULL) {
        envelope->packs->drop(envelope->packer);
        envelope->packer = NULL;
    }
}

void fm_envelope_close(fm_envelope *envelope)
{
    if (envelope->packs != NULL && envelope->packs->close != NULL) {
        envelope->packs->close(envelope->packing);
    }
    if (envelope->converter != NULL) {
        fm_decoder_free(&envelope->converter->decoder);
        fm_buffer_free(&envelope->converter->json);
        free(envelope->converter);
    }
    *envelope = (fm_envelope){0};
}

bool fm_envelope_begin(fm_envelope *envelope, fm_sink *sink, fm_error *error)
{
    if (envelope->packs != NULL) {
        envelope->packer = envelope->packs->begin(envelope->packing, sink, error);
        return envelope->packer != NULL;
    }
    fm_format_announce(envelope->is_array ? FM_FORMAT_JSON : envelope->table, sink->descriptor);
    return fm_sink_write(sink, envelope->is_array ? fm_span_of("[") : envelope->header, error);
}

bool fm_envelope_put_element(fm_sink *sink, fm_span record, bool is_first, fm_error *error)
{
    return fm_sink_write(sink, fm_span_of(is_first ? "\n" : ",\n"), error) &&
           fm_sink_write(sink, fm_without_line_end(record), error);
}

bool fm_envelope_end(const fm_envelope *envelope, fm_sink *sink, bool is_empty, fm_error *error)
{
    if (envelope->packs != NULL) {
        return envelope->packs->end(envelope->packer, error);
    }
    return !envelope->is_array ||
           fm_sink_write(sink, fm_span_of(is_empty ? "]\n" : "\n]\n"), error);
}
