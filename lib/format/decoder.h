/*
 * What a record holds. Each thread has a decoder of its own, and points it at one record after
 * another. A record is decoded at most once, and only when asked. What is decoded lasts until the
 * next record. An error is left to be located, unless it is about the header.
 *
 * A zeroed decoder is ready once `reporter` is set.
 */
#ifndef FM_FORMAT_DECODER_H
#define FM_FORMAT_DECODER_H

#include "format/portion.h"

struct fm_decoder {
    const fm_portion *portion;
    const fm_record *record;
    fm_reporter *reporter; /* for messages with the record's line and no source */

    const fm_json *value;
    const char *scanned; /* the record whose nodes `find` left in the scanner, or NULL */
    bool has_cells;
    fm_scanner scanner;
    fm_cells cells;
    fm_buffer text;
};

static inline void fm_decoder_set(fm_decoder *decoder, const fm_portion *portion,
                                  const fm_record *record)
{
    decoder->portion = portion;
    decoder->record = record;
    decoder->value = decoder->scanned == record->bytes.data ? decoder->scanner.nodes : NULL;
    decoder->scanned = NULL;
    decoder->has_cells = false;
}

static inline const fm_input *fm_decoder_input(const fm_decoder *decoder)
{
    return decoder->portion->facts.input;
}

static inline bool fm_decoder_holds_json(const fm_decoder *decoder)
{
    return decoder->portion->methods->holds_json;
}

/* The header of the table that the record is a row of, or NULL. */
static inline const fm_header *fm_decoder_header(const fm_decoder *decoder)
{
    return decoder->portion->methods->has_columns ? decoder->portion->facts.header : NULL;
}

/* The record without its line end, or with -z its NUL. */
static inline fm_span fm_decode_text(const fm_decoder *decoder)
{
    const fm_span bytes = decoder->record->bytes;
    return fm_decoder_input(decoder)->zero_terminated ? (fm_span){bytes.data, bytes.size - 1}
                                                      : fm_without_line_end(bytes);
}

/* A table row's cells, in valid UTF-8 and at least as many as there are columns; or NULL. */
const fm_cells *fm_decode_cells(fm_decoder *decoder, fm_error *error);

const fm_json *fm_decode_new_value(fm_decoder *decoder, fm_error *error);

/* Any record as JSON, or NULL: a line is a string and a table row an object. */
static inline const fm_json *fm_decode_value(fm_decoder *decoder, fm_error *error)
{
    return decoder->value != NULL ? decoder->value : fm_decode_new_value(decoder, error);
}

/* Appends the compact text of that value, which for lines and rows is quicker than scanning it. */
bool fm_decode_into(fm_decoder *decoder, fm_buffer *out, fm_error *error);

/* Appends the text that all values equal to this one, which is in the record, share. */
static inline void fm_decode_canonical(const fm_decoder *decoder, const fm_json *node,
                                       fm_buffer *out)
{
    fm_column_types_canonical(node == decoder->value ? fm_decoder_input(decoder)->types : NULL,
                              node, out);
}

/* Whether the record can be decoded, at the least cost. */
bool fm_decode_check(fm_decoder *decoder, fm_error *error);

void fm_decoder_free(fm_decoder *decoder);

#endif
