#include "format/decoder.h"

#include "json/write.h"

const fm_cells *fm_decode_cells(fm_decoder *decoder, fm_error *error)
{
    decoder->has_cells =
        decoder->has_cells || fm_row_split(&decoder->portion->facts, decoder->record,
                                           &decoder->cells, decoder->reporter, error);
    return decoder->has_cells ? &decoder->cells : NULL;
}

bool fm_decode_into(fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    if (!fm_decoder_holds_json(decoder)) {
        return decoder->portion->methods->add_value(decoder, out, error);
    }
    const fm_json *value = fm_decode_value(decoder, error);
    if (value != NULL) {
        fm_json_add(out, value);
    }
    return value != NULL && fm_buffer_check(out, error);
}

const fm_json *fm_decode_new_value(fm_decoder *decoder, fm_error *error)
{
    const fm_portion *portion = decoder->portion;
    if (portion->value_count > 0) {
        const uint32_t start = portion->value_starts[decoder->record - portion->records];
        return decoder->value = portion->values.nodes + start;
    }
    fm_span text = fm_decode_text(decoder);
    if (portion->methods->has_lists) {
        text.size = fm_span_find(decoder->record->bytes, '\n');
    }
    if (!fm_decoder_holds_json(decoder)) {
        fm_buffer_clear(&decoder->text);
        if (!fm_decode_into(decoder, &decoder->text, error)) {
            return NULL;
        }
        text = fm_buffer_span(&decoder->text);
    }
    decoder->value = fm_json_parse(&decoder->scanner, text, error);
    if (decoder->value == NULL && decoder->scanner.ran_out) {
        fm_error_append(error, "; if values span lines, use -f json");
    } else if (decoder->value == NULL && portion->starts_file && decoder->record->line == 1) {
        fm_suggest_format(fm_decoder_input(decoder), fm_span_trim(text), error);
    }
    return decoder->value;
}

bool fm_decode_check(fm_decoder *decoder, fm_error *error)
{
    return fm_decoder_header(decoder) != NULL ? fm_decode_cells(decoder, error) != NULL
                                              : fm_decode_value(decoder, error) != NULL;
}

void fm_decoder_free(fm_decoder *decoder)
{
    fm_scanner_free(&decoder->scanner);
    fm_cells_free(&decoder->cells);
    fm_buffer_free(&decoder->text);
    *decoder = (fm_decoder){0};
}
