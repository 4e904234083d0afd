#include "namebatch/row.h"

#include "namebatch/count.h"

static bool check_no_number(const fm_heading *heading, const fm_columns *columns,
                            const fm_cells *row, fm_error *error)
{
    for (size_t i = 0; i < row->count; i++) {
        if (i != heading->name && fm_cell_is_number(row->items[i])) {
            return fm_column_choice_refuse_number(&heading->request->count, row->items[i],
                                                  "columns", columns->names,
                                                  columns->has_header ? heading->width : 0, error);
        }
    }
    return true;
}

/* An unquoted 1,234 is two cells, and the second may hide in the empty ones that pad a header. */
static bool check_width(const fm_heading *heading, const fm_columns *columns, const fm_cells *row,
                        fm_error *error)
{
    const size_t width = fm_cells_filled_width(row);
    if (width <= heading->width) {
        return true;
    }
    const fm_span extra = row->items[heading->width];
    const bool is_torn = heading->count == heading->width - 1 && extra.size == strlen("234") &&
                         fm_cell_is_number(extra);
    return (width <= columns->count && !is_torn) ||
           fm_fail(error,
                   "cell %zu holds '%s', but the table has only %zu; quote cells that hold the "
                   "separator, or check -d and --header-row",
                   width, FM_SHOW(row->items[width - 1]), heading->width);
}

/* A few names hold a separator, as in "Smith, Jr". */
static bool read_line(fm_list_entry *entry, fm_span text, const fm_cells *row, fm_error *error)
{
    entry->spelling = fm_cells_filled_width(row) > 1 ? text : row->items[0];
    if (text.data[0] == '{' || text.data[0] == '[') {
        return fm_fail(
            error, "this line looks like JSON, but the file does not start so and is read as a "
                   "plain list; remove what stands before the JSON, or for a list use -f lines");
    }
    return !fm_line_holds_number(entry->spelling, ",;\t|") ||
           fm_fail(
               error,
               "'%s' looks like a name and a count, but the file is read as a plain list; for a "
               "table use -d, --header-row, --name-column and --count-column, and for a list "
               "-f lines",
               FM_SHOW(entry->spelling));
}

bool fm_entry_of_row(fm_list_entry *entry, const fm_heading *heading, const fm_decoder *decoder,
                     fm_cells *cells, fm_error *error)
{
    const fm_table_facts *table = &decoder->portion->facts;
    const fm_columns *columns = &table->header->columns;
    const fm_span text = fm_decode_text(decoder);
    if (!fm_cells_split_row(cells, text, &table->dialect, error)) {
        return false;
    }
    if (heading->is_list) {
        return read_line(entry, text, cells, error);
    }
    if (cells->count > heading->width && !check_width(heading, columns, cells, error)) {
        return false;
    }
    const fm_span none = {"", 0};
    entry->spelling = heading->name < cells->count ? cells->items[heading->name] : none;
    if (heading->count == FM_NONE) {
        return heading->request->count_rows || check_no_number(heading, columns, cells, error);
    }
    const fm_span count = heading->count < cells->count ? cells->items[heading->count] : none;
    if (heading->request->count_rows) {
        entry->spelling.size = fm_cell_is_filled(count) ? entry->spelling.size : 0;
        return true;
    }
    return fm_entry_set_count(entry, count, error);
}
