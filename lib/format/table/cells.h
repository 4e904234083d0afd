/*
 * The cells of one CSV or TSV row, and quoting a cell. Nothing is trimmed. A zeroed fm_cells is
 * ready; its cells last until the next split, and no longer than the row.
 */
#ifndef FM_FORMAT_TABLE_CELLS_H
#define FM_FORMAT_TABLE_CELLS_H

#include "base/buffer.h"
#include "format/lines/dialect.h"

typedef struct {
    fm_span *items;
    size_t count;
    size_t capacity;

    fm_buffer decoded;
    bool failed;
} fm_cells;

/* The row is one that fm_frame found, without its line end. It has at least one cell. */
bool fm_cells_split_row(fm_cells *cells, fm_span row, const fm_dialect *dialect, fm_error *error);

/* The same for commas and quotes, as in a list on the command line. */
bool fm_cells_split(fm_cells *cells, fm_span row, fm_error *error);

void fm_cells_free(fm_cells *cells);

/* Whether a cell holds more than spaces. */
static inline bool fm_cell_is_filled(fm_span cell)
{
    return cell.size > 0 && (!fm_is_space(cell.data[0]) || fm_span_trim(cell).size > 0);
}

/* The number of cells up to the last filled one. */
size_t fm_cells_filled_width(const fm_cells *cells);

/* Whether no cell of a row is filled. It looks no further than the first that is. */
bool fm_row_is_blank(fm_span row, const fm_dialect *dialect);

/* Whether a cell starts with spaces and a quote that it does not close. */
bool fm_cells_have_spaced_quote(const fm_cells *cells);

#define FM_SPACED_QUOTE_ADVICE \
    "a space stands before a quoted cell, so its quotes are read as text; remove the space"

/* Whether a cell would be misread without quotes. */
bool fm_cell_needs_quotes(fm_span cell, char separator);

void fm_cell_add_quoted(fm_buffer *out, fm_span cell);

#endif
