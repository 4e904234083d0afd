#include "flow/output_format.h"

#include "io/file_kind.h"

void fm_input_pass_through(fm_input *input, const fm_destination *destination, bool names_field)
{
    const char *path = destination->path;
    const fm_format to = destination->format;
    input->fallback = to ? to : names_field ? FM_FORMAT_JSONL : FM_FORMAT_LINES;
    input->output_path = path;
    input->arrays = FM_ARRAYS_OPEN_SINGLE;
    input->passes_through = true;
    input->doubts_lone_record = true;
    input->needs_many_records = !names_field;
    input->skips_cells =
        !names_field &&
        !(fm_packing_of(path, to) != NULL &&
          fm_format_is_table(fm_input_format(input, 0, fm_input_default_format(input))));
}

fm_format fm_plain_table_format(const fm_destination *destination)
{
    const fm_format format = fm_destination_format(destination);
    return fm_format_is_table(format) && destination->columns == NULL && !destination->spreadsheet
               ? format
               : FM_FORMAT_UNKNOWN;
}

/* Lines are any bytes, and may go under the name of any text. */
bool fm_check_same_format(fm_format from, const fm_destination *destination, fm_error *error)
{
    const char *path = destination->path;
    const fm_format named = from == FM_FORMAT_LINES ? from : fm_format_of_name(path);
    const fm_format wanted = destination->format ? destination->format : named ? named : from;
    if (fm_format_methods_of(wanted)->packing != NULL && from != FM_FORMAT_LINES) {
        return true;
    }
    return (path == NULL || fm_check_output_name(path, error)) &&
           (fm_formats_mix(from, wanted) ||
            fm_fail_usage(
                error,
                "the input is %s, and records keep their format, so the output cannot be "
                "%s; convert with 'deepmap cat --to %s', or name the input's format with -f",
                fm_format_name(from), fm_format_name(wanted), fm_format_name(wanted)));
}

static bool check_name(const fm_destination *destination, fm_error *error)
{
    const fm_format named = fm_format_of_name(destination->path);
    if (destination->is_binary || destination->insists) {
        return true;
    }
    return fm_check_text_name(destination->path, error) &&
           (destination->format != FM_FORMAT_LINES || named == FM_FORMAT_UNKNOWN ||
            fm_fail_usage(error, "'%s' would get plain lines; end the name in .txt, or add --to %s",
                          FM_SHOW_TEXT(destination->path), fm_format_name(named)));
}

bool fm_output_format_open(fm_output_format *format, const fm_destination *destination,
                           fm_error *error)
{
    *format = (fm_output_format){0};
    if (!fm_encoder_open(&format->encoder, destination, error) ||
        !check_name(&format->encoder.destination, error)) {
        return false;
    }
    const fm_packing_methods *packs = format->encoder.methods->packing;
    if (packs != NULL && packs->open != NULL &&
        (format->packing = packs->open(&destination->packing, error)) == NULL) {
        return false;
    }
    format->packs = packs;
    return true;
}

bool fm_output_format_learn(fm_output_format *format, const fm_stream *stream, fm_error *error)
{
    fm_encoder_take_stream(&format->encoder, stream);
    if (format->packs == NULL && !stream->is_composed) {
        fm_buffer_add_span(&format->header, fm_buffer_span(&stream->facts.header->bytes));
    }
    format->is_shown_first = stream->origin.showing == FM_SHOWS_FIRST;
    return fm_buffer_check(&format->header, error) &&
           (format->packs == NULL || format->packs->learn(format->packing, &stream->origin, error));
}

bool fm_output_format_show(fm_output_format *format, const fm_record_batch *batch,
                           const fm_record *end, fm_error *error)
{
    for (const fm_record *record = batch->record; record < end && fm_output_format_must_see(format);
         record++) {
        const fm_record_place place = {batch->source, batch->lines_before + record->line};
        fm_span json = record->bytes;
        if (!fm_encode_record(&format->encoder, &json, &format->text, error)) {
            return fm_failed_at(error, place.source, place.line);
        }
        if (!format->packs->show(format->packing, json, place, error)) {
            return false;
        }
    }
    return true;
}

/* A table's first row comes with the header before it, and the second time without. */
bool fm_output_format_recode(fm_output_format *format, fm_span *record, fm_error *error)
{
    fm_encoder *encoder = &format->encoder;
    const bool is_first = encoder->awaits_first;
    fm_span with_header = *record;
    const bool ok =
        (!is_first || fm_encode_record(encoder, &with_header, &format->header, error)) &&
        fm_encode_record(encoder, record, &format->text, error);
    format->header.size -= ok && is_first ? record->size : 0;
    return ok;
}

void fm_output_format_close(fm_output_format *format)
{
    if (format->packs != NULL && format->packs->close != NULL) {
        format->packs->close(format->packing);
    }
    fm_encoder_free(&format->encoder);
    fm_buffer_free(&format->header);
    fm_buffer_free(&format->text);
    fm_buffer_free(&format->document);
    *format = (fm_output_format){0};
}
