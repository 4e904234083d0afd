#include "format/table/likeness.h"

#include "format/table/value.h"
#include "text/decimal.h"
#include "text/number.h"

enum {
    MOST_COLUMNS = 64,
    FIRST_YEAR = 1700,
    LAST_YEAR = 2100,
    FEWEST_NUMBERED = 3, /* 0,1 is as likely an id and a label */
};

typedef enum {
    CELL_MISSING,
    CELL_TEXT,
    CELL_FIGURES, /* digits and no letters, as in a date or a price */
    CELL_NUMBER,
    CELL_YEAR,
    CELL_KINDS,
} cell_kind;

/* What stands below one cell of the row. */
typedef struct {
    size_t kinds[CELL_KINDS];
    size_t equal;
} column_tally;

static cell_kind kind_of(fm_span cell)
{
    uint64_t whole = 0;
    fm_decimal number;
    cell = fm_span_trim(cell);
    if (fm_parse_unsigned(cell, &whole) && whole >= FIRST_YEAR && whole <= LAST_YEAR) {
        return CELL_YEAR;
    }
    if (fm_decimal_parse(cell, '.', &number) || fm_decimal_parse(cell, ',', &number)) {
        return CELL_NUMBER;
    }
    bool has_digit = false;
    bool has_letter = false;
    for (size_t i = 0; i < cell.size && !has_letter; i++) {
        const char byte = cell.data[i];
        has_digit |= fm_is_digit(byte);
        has_letter = !fm_is_digit(byte) && !fm_is_one_of(byte, " +-.,:/%$") &&
                     !(i == strlen("2024-01-31") && byte == 'T') && !(byte == 'Z' && has_digit);
    }
    return has_digit && !has_letter   ? CELL_FIGURES
           : fm_is_missing_mark(cell) ? CELL_MISSING
                                      : CELL_TEXT;
}

/* Whether its numbers are 0, 1, 2 and so on, as pandas names columns that have no names. */
static bool is_numbering(const fm_cells *row)
{
    uint64_t next = 0;
    for (size_t i = 0; i < row->count; i++) {
        uint64_t number = 0;
        if (kind_of(row->items[i]) == CELL_NUMBER &&
            !(fm_parse_unsigned(row->items[i], &number) && number == next++)) {
            return false;
        }
    }
    return next >= FEWEST_NUMBERED;
}

/* One name above a column of numbers outweighs all likeness in the others. */
static size_t weigh(const fm_cells *row, const column_tally *columns, size_t width)
{
    size_t like = FM_NONE;
    for (size_t i = width; i-- > 0;) {
        const size_t *kinds = columns[i].kinds;
        const cell_kind kind = kind_of(row->items[i]);
        const size_t numbers = kinds[CELL_NUMBER] + kinds[CELL_YEAR];
        const size_t filled = numbers + kinds[CELL_FIGURES] + kinds[CELL_TEXT];
        if (kind == CELL_TEXT && filled > 0 && kinds[CELL_TEXT] == 0) {
            return FM_NONE;
        }
        const bool is_like = kind == CELL_TEXT ? columns[i].equal >= 2
                             : kind == CELL_NUMBER
                                 ? numbers * 2 > filled || filled == 0
                                 : kind != CELL_MISSING && kinds[kind] * 2 > filled;
        like = is_like ? i : like;
    }
    return like;
}

bool fm_find_likeness(const fm_sample *rows, size_t row, const fm_source *source, size_t *column,
                      fm_error *error)
{
    column_tally columns[MOST_COLUMNS] = {0};
    fm_cells first = {0};
    fm_cells cells = {0};
    bool ok = fm_cells_split_row(&first, fm_sample_text(rows, row, source), &rows->dialect, error);
    const size_t width = FM_MIN(first.count, (size_t)MOST_COLUMNS);
    for (size_t below = row + 1; ok && below < rows->count; below++) {
        ok = fm_cells_split_row(&cells, fm_sample_text(rows, below, source), &rows->dialect, error);
        const bool is_copy = width > 1 && fm_span_equal(fm_sample_text(rows, row, source),
                                                        fm_sample_text(rows, below, source));
        for (size_t i = 0; ok && !is_copy && i < FM_MIN(width, cells.count); i++) {
            columns[i].kinds[kind_of(cells.items[i])]++;
            columns[i].equal += fm_span_equal(cells.items[i], first.items[i]);
        }
    }
    *column = ok && !is_numbering(&first) ? weigh(&first, columns, width) : FM_NONE;
    fm_cells_free(&first);
    fm_cells_free(&cells);
    return ok;
}
