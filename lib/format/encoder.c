#include "format/encoder.h"

/* A .json file gets a value a line: only --to json gives one array. */
bool fm_encoder_open(fm_encoder *encoder, const fm_destination *destination, fm_error *error)
{
    const fm_format named = fm_format_of_name(destination->path);
    const fm_format format = destination->format                ? destination->format
                             : named && named != FM_FORMAT_JSON ? named
                                                                : FM_FORMAT_JSONL;
    *encoder = (fm_encoder){fm_format_methods_of(format), *destination, .takes_lines = false};
    encoder->destination.format = format;
    if (encoder->methods->encode == NULL) {
        return fm_fail_usage(error, "%s files are only read; give the output another name",
                             fm_format_name(format));
    }
    if (destination->pretty && !encoder->methods->holds_json) {
        return fm_fail_usage(error, "--pretty is for JSON output, and this is %s",
                             fm_format_name(format));
    }
    if (destination->spreadsheet && format != FM_FORMAT_CSV) {
        return fm_fail_usage(error, "--spreadsheet is for CSV output; add --to csv");
    }
    if (destination->columns != NULL && !encoder->methods->has_columns) {
        return fm_fail_usage(error, "--columns is for tables; add --to csv");
    }
    return encoder->methods->start == NULL || encoder->methods->start(encoder, error);
}

bool fm_encoder_follow(fm_encoder *encoder, const fm_encoder *leader, fm_error *error)
{
    *encoder =
        (fm_encoder){leader->methods, leader->destination, .takes_lines = leader->takes_lines};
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
}
