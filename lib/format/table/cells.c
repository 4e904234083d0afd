#include "format/table/cells.h"

#include "base/vector.h"

#include <csv.h>
#include <stdlib.h>

static inline void add_cell(fm_cells *cells, fm_span cell)
{
    if (FM_RESERVE(cells->items, cells->capacity, cells->count + 1)) {
        cells->items[cells->count++] = cell;
    } else {
        cells->failed = true;
    }
}

static inline bool ends_cell(fm_span rest, const fm_separator *separator)
{
    return rest.size == 0 || fm_starts_with_separator(rest, separator);
}

/* The position of the first quote or escape, or else the text's size. */
static inline size_t find_special(fm_span text, char escape)
{
    if (escape == 0) {
        const size_t quote = fm_span_find(text, '"');
        return FM_MIN(quote, text.size);
    }
    size_t at = 0;
    while (at < text.size && text.data[at] != '"' && text.data[at] != escape) {
        at++;
    }
    return at;
}

/*
 * Adds the quoted cell whose text starts `rest`, and gives what follows its closing quote. Only a
 * cell with a quote or an escape in it is copied. libcsv has no long separators and no escapes.
 */
static fm_span take_quoted(fm_cells *cells, fm_span rest, const fm_dialect *dialect)
{
    fm_buffer *decoded = &cells->decoded;
    const size_t start = decoded->size;
    for (;;) {
        const fm_span piece = {rest.data, find_special(rest, dialect->escape)};
        const bool is_quote = piece.size == rest.size || rest.data[piece.size] == '"';
        rest = fm_span_after(rest, FM_MIN(piece.size + 1, rest.size));
        const bool closes = is_quote && ends_cell(rest, &dialect->separator);
        if (closes && decoded->size == start) {
            add_cell(cells, piece);
            return rest;
        }
        fm_buffer_add_span(decoded, piece);
        if (closes) {
            add_cell(cells, fm_span_after(fm_buffer_span(decoded), start));
            return rest;
        }
        const bool is_pair = rest.size > 0 && (rest.data[0] == '"' ||
                                               (!is_quote && rest.data[0] == dialect->escape));
        fm_buffer_add_byte(decoded, piece.data[piece.size + is_pair]);
        rest = fm_span_after(rest, is_pair);
    }
}

enum {
    GROUP = 64, /* bytes. A row within one has its cells counted in a loop that can be predicted */
};

/* A bit for each such byte among the next GROUP bytes, or as many as are left. */
static inline uint64_t find_bytes(fm_span row, size_t offset, char byte)
{
    uint64_t bits = 0;
    for (size_t i = 0; row.size < FM_VECTOR_SIZE && i < row.size; i++) {
        bits |= (uint64_t)(row.data[i] == byte) << i;
    }
    const size_t end = row.size < FM_VECTOR_SIZE ? 0 : FM_MIN(row.size, offset + GROUP);
    for (size_t at = offset; at < end; at += FM_VECTOR_SIZE) {
        const size_t start = FM_MIN(at, row.size - FM_VECTOR_SIZE);
        const uint64_t found =
            fm_vector_bits(fm_vector_equal(fm_vector_load(row.data + start), byte));
        bits |= found >> (at - start) << (at - offset);
    }
    return bits;
}

static inline bool starts_quoted(fm_span row, size_t start)
{
    return start < row.size && row.data[start] == '"';
}

/* Adds the cells before the last, or before the first quoted one, and says where that starts. */
static size_t split_plain(fm_cells *cells, fm_span row, char separator, bool quotes)
{
    size_t start = 0;
    for (size_t offset = 0; offset < row.size && !(quotes && starts_quoted(row, start));
         offset += GROUP) {
        if (!FM_RESERVE(cells->items, cells->capacity, cells->count + GROUP)) {
            cells->failed = true;
            break;
        }
        uint64_t ends = find_bytes(row, offset, separator);
        const uint64_t before_quotes = quotes ? ends & find_bytes(row, offset, '"') >> 1 : 0;
        ends &= before_quotes ^ (before_quotes - 1);
        fm_span *cell = cells->items + cells->count;
        for (; ends != 0; ends &= ends - 1) {
            const size_t end = offset + (size_t)__builtin_ctzll(ends);
            *cell++ = (fm_span){row.data + start, end - start};
            start = end + 1;
        }
        cells->count = (size_t)(cell - cells->items);
    }
    return start;
}

/* The size of the separator that starts `rest`. */
static inline size_t separator_size(fm_span rest, const fm_dialect *dialect)
{
    return (size_t)dialect->separator.size +
           (dialect->spaced && rest.size > 1 && rest.data[1] == ' ');
}

static size_t split_plain_long(fm_cells *cells, fm_span row, const fm_dialect *dialect)
{
    size_t start = 0;
    while (!(dialect->quotes && starts_quoted(row, start))) {
        const size_t size = fm_find_separator(fm_span_after(row, start), &dialect->separator);
        if (size == FM_NONE) {
            break;
        }
        add_cell(cells, (fm_span){row.data + start, size});
        start += size + separator_size(fm_span_after(row, start + size), dialect);
    }
    return start;
}

bool fm_cells_split_row(fm_cells *cells, fm_span row, const fm_dialect *dialect, fm_error *error)
{
    const fm_separator *separator = &dialect->separator;
    cells->count = 0;
    fm_buffer_clear(&cells->decoded);
    for (fm_span rest = row;; rest = fm_span_after(rest, separator_size(rest, dialect))) {
        rest =
            fm_span_after(rest, separator->size == 1 && !dialect->spaced
                                    ? split_plain(cells, rest, separator->text[0], dialect->quotes)
                                    : split_plain_long(cells, rest, dialect));
        if (!dialect->quotes || !starts_quoted(rest, 0)) {
            add_cell(cells, rest);
            break;
        }
        /* With room for all that is left, the cells already decoded never move. */
        if (fm_buffer_reserve(&cells->decoded, rest.size) == NULL) {
            return fm_fail_memory(error);
        }
        rest = take_quoted(cells, fm_span_after(rest, 1), dialect);
        if (rest.size == 0) {
            break;
        }
    }
    return !cells->failed || fm_fail_memory(error);
}

bool fm_cells_split(fm_cells *cells, fm_span row, fm_error *error)
{
    return fm_cells_split_row(cells, row, &(fm_dialect){fm_separator_of(','), .quotes = true},
                              error);
}

void fm_cells_free(fm_cells *cells)
{
    fm_buffer_free(&cells->decoded);
    free(cells->items);
    *cells = (fm_cells){0};
}

size_t fm_cells_filled_width(const fm_cells *cells)
{
    size_t width = cells->count;
    while (width > 0 && !fm_cell_is_filled(cells->items[width - 1])) {
        width--;
    }
    return width;
}

bool fm_row_is_blank(fm_span row, const fm_dialect *dialect)
{
    if (row.size > 0 && row.data[0] > '"' && row.data[0] != dialect->separator.text[0]) {
        return false;
    }
    bool in_quotes = false;
    for (size_t i = 0, cell_start = 0; i < row.size; i++) {
        const char byte = row.data[i];
        if (!in_quotes && fm_starts_with_separator(fm_span_after(row, i), &dialect->separator)) {
            cell_start = i + separator_size(fm_span_after(row, i), dialect);
            i = cell_start - 1;
        } else if (dialect->quotes && byte == '"' && (in_quotes || i == cell_start)) {
            in_quotes = !in_quotes;
        } else if (!fm_is_space(byte)) {
            return false;
        }
    }
    return true;
}

bool fm_cells_have_spaced_quote(const fm_cells *cells)
{
    for (const fm_span *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (fm_span_starts_with(*cell, " ") && fm_span_starts_with(fm_span_trim(*cell), "\"") &&
            fm_span_count(*cell, '"') % 2 == 1) {
            return true;
        }
    }
    return false;
}

bool fm_cell_needs_quotes(fm_span cell, char separator)
{
    bool needs = false;
    for (size_t i = 0; i < cell.size; i++) {
        const char byte = cell.data[i];
        needs |= (byte == separator) | (byte == '"') | (byte == '\n') | (byte == '\r');
    }
    return needs;
}

void fm_cell_add_quoted(fm_buffer *out, fm_span cell)
{
    const size_t most = cell.size * 2 + 2;
    char *room = fm_buffer_reserve(out, most);
    if (room != NULL) {
        out->size += csv_write(room, most, cell.size == 0 ? "" : cell.data, cell.size);
    }
}
