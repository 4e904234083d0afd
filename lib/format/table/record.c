#include "format/table/record.h"

#include "format/table/titles.h"
#include "text/utf8.h"

static bool is_empty_line(fm_span row)
{
    return (row.data[0] == '\n' || row.data[0] == '\r') && fm_without_line_end(row).size == 0;
}

static bool is_blank(const fm_input *input, const fm_dialect *dialect, fm_span row)
{
    if (input->skips_cells) {
        return is_empty_line(row);
    }
    /* Writers quote the empty cell of a lone column for the very purpose of keeping its row. */
    return fm_row_is_blank(row, dialect) && !(dialect->one_column && row.data[0] == '"');
}

bool fm_row_can_be_first(const fm_input *input, const fm_dialect *dialect, fm_span row)
{
    return !fm_is_comment(row, dialect) &&
           !(input->table.no_header ? is_blank(input, dialect, row)
                                    : fm_row_is_blank(row, dialect));
}

/* Where files were joined with cat, each may start with one. */
static fm_span without_mark(fm_span row)
{
    const bool has_mark = row.size > 0 && row.data[0] == FM_BYTE_ORDER_MARK[0] &&
                          fm_span_starts_with(row, FM_BYTE_ORDER_MARK);
    return fm_span_after(row, has_mark ? strlen(FM_BYTE_ORDER_MARK) : 0);
}

/* A row such as 0,1 or A,B, or one of a single cell, may equal the header and still be data. */
static bool is_header_again(const fm_header *header, fm_span row)
{
    const fm_span text = header->text;
    if (row.size - text.size > strlen("\r\n") || !header->columns.has_header ||
        header->columns.named_count < 2 || !fm_span_equal(fm_without_line_end(row), text)) {
        return false;
    }
    size_t letters = 0;
    for (size_t i = 0; i < text.size && letters < 2; i++) {
        const uint8_t byte = (uint8_t)text.data[i];
        letters = byte >= 0x80 || fm_is_letter((char)byte) ? letters + 1 : 0;
    }
    return letters == 2;
}

fm_next fm_row_judge(const fm_table_facts *table, const fm_record *row, fm_cells *cells,
                     fm_reporter *reporter, fm_error *error)
{
    static const fm_notice empty = {FM_NOTE, "row of empty cells is", "rows of empty cells are"};
    static const fm_notice header = {FM_NOTE, "header of a joined file is",
                                     "headers of joined files are"};
    const fm_dialect *dialect = &table->dialect;
    const char first = row->bytes.data[0];
    if (is_header_again(table->header, row->bytes)) {
        fm_report_case(reporter, &header, NULL, row->line, 1, " skipped");
        return FM_NEXT_END;
    }
    if (first > '#' && first <= '~' && first != '`' && first != dialect->separator.text[0] &&
        first != dialect->comment) {
        return FM_NEXT_ITEM; /* as nearly every row is */
    }
    const fm_columns *columns = &table->header->columns;
    const fm_span text = fm_without_line_end(row->bytes);
    const fm_notice *reason = NULL;
    if (fm_is_comment(row->bytes, dialect) || is_empty_line(row->bytes)) {
        return FM_NEXT_END;
    }
    if (is_blank(table->input, dialect, row->bytes)) {
        reason = &empty;
    } else if (without_mark(text).size < text.size && columns->has_header) {
        reason = fm_span_equal(without_mark(text), table->header->text) ? &header : NULL;
    } else if (fm_span_is(text, "```") && columns->named_count > 1) {
        reason = &fm_comment_notice; /* the end of a block in Markdown */
    } else if (fm_may_be_comment(text, dialect) && !dialect->one_column) {
        if (!fm_cells_split_row(cells, text, dialect, error)) {
            return FM_NEXT_FAILED;
        }
        const bool fits =
            cells->count >= columns->named_count && fm_cells_filled_width(cells) <= columns->count;
        reason = fits ? NULL : &fm_comment_notice;
    }
    if (reason != NULL && !(reason == &empty && table->input->by_content)) {
        fm_report_case(reporter, reason, NULL, row->line, 1, " skipped");
    }
    return reason == NULL ? FM_NEXT_ITEM : FM_NEXT_END;
}

static bool has_open_quote(const fm_cells *cells)
{
    for (const fm_span *cell = cells->items; cell < cells->items + cells->count; cell++) {
        if (fm_span_starts_with(*cell, "\"") && fm_span_count(*cell, '"') % 2 == 1) {
            return true;
        }
    }
    return false;
}

static bool refuse_wide(const fm_table_facts *table, fm_span text, const fm_cells *cells,
                        fm_error *error)
{
    const size_t columns = table->header->columns.count;
    const size_t filled = fm_cells_filled_width(cells);
    const bool quotes = table->dialect.quotes;
    const char *advice = "quote cells that hold the separator, or check -d and --header-row";
    if (quotes && fm_cells_have_spaced_quote(cells)) {
        advice = FM_SPACED_QUOTE_ADVICE;
    } else if (!quotes && has_open_quote(cells)) {
        advice = "if cells are quoted, as pandas and Excel write them, use --quoted";
    } else if (table->header->may_lack_a_name && cells->count == columns + 1) {
        advice = FM_ROW_NAMES_ADVICE "; or else quote cells that hold the separator";
    }
    fm_fail(error, "cell %zu holds '%s', but the header has only %zu; %s", filled,
            FM_SHOW(cells->items[filled - 1]), columns, advice);
    fm_suggest_escape(&table->dialect, text, error);
    return false;
}

/* Gives a short row empty cells up to the header's width, and refuses a filled cell beyond it. */
static bool fit(const fm_table_facts *table, const fm_record *row, fm_cells *cells,
                fm_reporter *reporter, fm_error *error)
{
    static const fm_notice short_rows = {FM_NOTE, "row is", "rows are"};
    const fm_columns *columns = &table->header->columns;
    if (cells->count > columns->count) {
        const size_t filled = fm_cells_filled_width(cells);
        if (filled > columns->count && columns->has_header) {
            return refuse_wide(table, fm_without_line_end(row->bytes), cells, error);
        }
        cells->count = FM_MAX(filled, columns->count);
    }
    if (cells->count < columns->named_count) {
        fm_report_case(reporter, &short_rows, NULL, row->line, 1,
                       " short, and the missing cells are read as empty; this one has %zu of %zu",
                       cells->count, columns->named_count);
    }
    if (!FM_RESERVE(cells->items, cells->capacity, columns->count)) {
        return fm_fail_memory(error);
    }
    while (cells->count < columns->count) {
        cells->items[cells->count++] = fm_span_of("");
    }
    return true;
}

static void report_renamed(const fm_header *header, fm_reporter *reporter)
{
    static const fm_notice renamed = {FM_NOTE, NULL, NULL};
    const fm_columns *columns = &header->columns;
    fm_report_case(reporter, &renamed, header->source, header->line, 1,
                   "column %zu has the name of another, so it is called '%s'%s",
                   columns->first_renamed + 1, FM_SHOW(columns->labels[columns->first_renamed]),
                   columns->renamed_count > 1 ? ", and so on for other such columns" : "");
}

bool fm_row_split(const fm_table_facts *table, const fm_record *row, fm_cells *cells,
                  fm_reporter *reporter, fm_error *error)
{
    fm_span text = fm_without_line_end(row->bytes);
    text = table->header->columns.has_header ? text : without_mark(text);
    if (!fm_utf8_check(text, error) || !fm_cells_split_row(cells, text, &table->dialect, error)) {
        return false;
    }
    if (table->dialect.one_column && cells->count > 1 && text.data[0] != '"') {
        cells->items[0] = text;
        cells->count = 1;
    }
    if (table->header->columns.renamed_count > 0) {
        report_renamed(table->header, reporter);
    }
    return cells->count == table->header->columns.count || fit(table, row, cells, reporter, error);
}
