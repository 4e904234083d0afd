/*
 * What the formats whose records end in a line end have in common.
 */
#ifndef FM_FORMAT_LINES_LINES_H
#define FM_FORMAT_LINES_LINES_H

#include "format/portion.h"

/* The methods `cut` and `find`. The first serves only where every line end ends a record. */
fm_cutting fm_lines_cut(fm_input_file *file, fm_portion *portion, fm_error *error);
fm_next fm_lines_find(fm_portion *portion, fm_decoder *decoder, fm_error *error);

/* The method `encode` of JSON Lines, which a packing takes too. */
bool fm_json_lines_encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out,
                          fm_error *error);

/* Adds the next records that the framer finds in `text` to the portion, and gives their bytes. */
bool fm_lines_frame(fm_framer *framer, fm_span text, bool final, fm_portion *portion, size_t *used,
                    fm_error *error);

/* The window starts with an unfinished record: an error if it is too long already. */
bool fm_lines_check_unfinished(const fm_input_file *file, const fm_framer *framer, size_t size,
                               fm_error *error);

/* Makes what is left of a file its last record, with this line end added. */
bool fm_lines_end(fm_input_file *file, fm_portion *portion, fm_span line_end, fm_error *error);

/*
 * For `open`: the window's first record, read as needed but not consumed. `after` is the framer as
 * it would be after it. An error says where it is.
 */
fm_next fm_lines_peek(fm_input_file *file, fm_record *record, fm_framer *after, fm_error *error);

#endif
