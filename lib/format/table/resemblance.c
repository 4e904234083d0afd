#include "format/table/resemblance.h"

#include "format/table/cells.h"
#include "format/table/separator.h"
#include "text/number.h"

enum {
    NAME_BYTES = 40, /* for each column: few long cells are more likely text than names */
    WIDE = 4,
    LONG_COUNT = 8,
    FIRST_YEAR = 1800,
};

/* Not a number, a sentence, a path, an address, a setting or a piece of code. */
static bool is_name(fm_span cell, size_t width)
{
    bool has_letter = false;
    for (size_t i = 0; i < cell.size; i++) {
        const uint8_t byte = (uint8_t)cell.data[i];
        if ((byte < ' ' && byte != '\n') || strchr("{}=@\\", byte) != NULL) {
            return false;
        }
        has_letter |= byte >= 0x80 || fm_is_letter((char)byte);
    }
    double number = 0;
    return has_letter && cell.size <= NAME_BYTES * width && !fm_parse_double(cell, &number) &&
           strchr("/<[", cell.data[0]) == NULL && !fm_span_contains(cell, "://") &&
           (strchr(".!;", cell.data[cell.size - 1]) == NULL || fm_span_find(cell, ' ') == FM_NONE);
}

/*
 * An index column has no name, nor have some in a spreadsheet, which pads its titles with empty
 * cells too. Some programs end each row with a separator. Columns may be named by years, or by
 * a long count.
 */
static bool is_header_or_title(const fm_cells *cells)
{
    const size_t width = fm_cells_filled_width(cells);
    bool fits = width > 1 || (width == 1 && cells->count > 2);
    uint64_t numbers = 0;
    uint64_t first = 0;
    for (size_t i = 0; fits && i < width; i++) {
        const fm_span cell = fm_span_trim(cells->items[i]);
        const bool follows_space = i > 0 && fm_span_starts_with(cells->items[i], " ");
        uint64_t number = 0;
        if (i > 0 && fm_parse_unsigned(cell, &number)) {
            first = numbers == 0 ? number : first;
            fits = number == first + numbers++;
            continue;
        }
        fits = cell.size == 0 || (is_name(cell, cells->count) &&
                                  !(follows_space && fm_span_find(cell, ' ') != FM_NONE));
    }
    return fits && (numbers == 0 || numbers >= (first >= FIRST_YEAR ? 2 : LONG_COUNT));
}

/*
 * Nine rows in ten must be as wide as the header, or may lack the last cells of a wide one. With a
 * space after each separator, a few rows may as well be prose.
 */
static bool has_one_width(const fm_sample *rows)
{
    const size_t width = rows->rows[0].width;
    const size_t least =
        width < WIDE || rows->rows[0].has_space ? width : FM_MAX(width / 2, (size_t)WIDE);
    size_t alike = 0;
    for (size_t i = 0; i < rows->count; i++) {
        alike += rows->rows[i].width >= least && rows->rows[i].width <= width;
    }
    return alike >= (rows->rows[0].has_space ? 5 : 2) && alike * 10 >= rows->count * 9;
}

bool fm_find_resemblance(fm_source *source, fm_span first_line, char comment, char *separator,
                         fm_error *error)
{
    fm_cells cells = {0};
    fm_sample rows;
    const size_t offset = (size_t)(first_line.data - source->window.data);
    bool ok = true;
    *separator = 0;
    first_line.size = FM_MIN(
        first_line.size, FM_MIN(fm_span_find(first_line, '\n'), fm_span_find(first_line, '\r')));
    if (first_line.size == strlen("sep=,") && fm_span_starts_with(first_line, "sep=")) {
        *separator = ',';
    }
    for (const char *tried = FM_USUAL_SEPARATORS; ok && *separator == 0 && *tried != 0; tried++) {
        const fm_span header = {source->window.data + offset, first_line.size};
        const bool ends_in_cr =
            fm_span_starts_with(fm_span_after(source->window, offset + header.size), "\r");
        const fm_framer framer = {
            '\n', {fm_separator_of(*tried), .quotes = true, .cr_ends_line = ends_in_cr}, .line = 1};
        if (fm_span_find(header, *tried) == FM_NONE) {
            continue;
        }
        ok = fm_cells_split_row(&cells, header, &framer.dialect, error);
        if (ok && is_header_or_title(&cells)) {
            fm_framer rule = framer;
            rule.dialect.quotes = *tried != '\t';
            rule.dialect.comment = comment;
            ok = fm_sample_take(&rows, source, rule, &(fm_input){.max_record = FM_SAMPLE_BYTES},
                                error);
            *separator = (char)(ok && has_one_width(&rows) ? *tried : 0);
        }
    }
    fm_cells_free(&cells);
    return ok;
}
