#include "format/table/quoting.h"

#include <inttypes.h>

/* The size of the first row, with its line end. */
static size_t row_size(fm_span text, const fm_dialect *dialect)
{
    size_t size = 0;
    if (dialect->cr_ends_line) {
        while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r') {
            size++;
        }
        size += fm_span_starts_with(fm_span_after(text, size), "\r\n");
    } else {
        size = fm_span_find(text, '\n');
    }
    return size >= text.size ? text.size : size + 1;
}

/* The rows before the first that holds a quote. */
static fm_span rows_without_quotes(fm_span text)
{
    const size_t quote = fm_span_find(text, '"');
    const char *end = quote == FM_NONE ? NULL : memrchr(text.data, '\n', quote);
    return quote == FM_NONE ? text : fm_span_between(text.data, end == NULL ? text.data : end + 1);
}

static bool has_wrong_width(const fm_table_facts *table, fm_span row)
{
    const fm_separator *separator = &table->dialect.separator;
    size_t width = 1;
    for (size_t size = 0; (size = fm_find_separator(row, separator)) != FM_NONE; width++) {
        row = fm_span_after(row, size + separator->size);
    }
    return width < table->header->columns.named_count || width > table->header->columns.count;
}

/* Takes the text of a quoted cell off `rest`, with the closing quote. False if it has none. */
static bool take_inside(fm_span *rest, bool *has_pair)
{
    for (size_t at = 0; (at = fm_span_find(*rest, '"')) != FM_NONE; *has_pair = true) {
        const bool is_pair = at + 1 < rest->size && rest->data[at + 1] == '"';
        *rest = fm_span_after(*rest, at + 1 + is_pair);
        if (!is_pair) {
            return true;
        }
    }
    return false;
}

static bool refuse(uint64_t first_line, uint64_t line, fm_error *error)
{
    fm_fail_at(error, NULL, line, "a cell looks quoted");
    if (first_line != line) {
        fm_error_append(error, " from line %" PRIu64 " to here", first_line);
    }
    fm_error_append(error, ", but the first rows did not show whether cells are; use --quoted if "
                           "so, as pandas writes them, or --no-quoted if quotes are text");
    return false;
}

static bool follow_row(fm_quote_watch *watch, const fm_table_facts *table, fm_span row,
                       uint64_t line, fm_error *error)
{
    const fm_separator *separator = &table->dialect.separator;
    watch->has_wrong_row |= watch->open_line != 0 && has_wrong_width(table, row);
    for (fm_span rest = row;;) {
        const bool goes_on = watch->open_line != 0;
        if (!goes_on) {
            const size_t at = fm_span_find(rest, '"');
            if (at == FM_NONE) {
                return true;
            }
            const size_t before = (size_t)(rest.data - row.data) + at;
            rest = fm_span_after(rest, at + 1);
            if (before > 0 && (before < separator->size ||
                               !fm_starts_with_separator(
                                   fm_span_after(row, before - separator->size), separator))) {
                watch->are_text = true;
                continue;
            }
        }
        bool has_pair = false;
        if (!take_inside(&rest, &has_pair)) {
            if (!goes_on) {
                *watch = (fm_quote_watch){line, has_wrong_width(table, row), watch->are_text};
            }
            return true;
        }
        if (rest.size > 0 && !fm_starts_with_separator(rest, separator)) {
            *watch = (fm_quote_watch){.are_text = true};
            rest = goes_on ? row : rest;
        } else if (watch->has_wrong_row || (!watch->are_text && (goes_on || has_pair))) {
            return refuse(goes_on ? watch->open_line : line, line, error);
        }
        watch->open_line = 0;
    }
}

bool fm_quote_watch_follow(fm_quote_watch *watch, const fm_table_facts *table, fm_span *text,
                           uint64_t line, fm_error *error)
{
    const fm_dialect *dialect = &table->dialect;
    for (fm_span rest = *text; rest.size > 0; line++) {
        if (watch->open_line == 0 && !dialect->cr_ends_line) {
            const fm_span plain = rows_without_quotes(rest);
            if (plain.size == rest.size) {
                break;
            }
            line += fm_span_count(plain, '\n');
            rest = fm_span_after(rest, plain.size);
        }
        const fm_span row = {rest.data, row_size(rest, dialect)};
        if (!fm_is_comment(row, dialect) &&
            !follow_row(watch, table, fm_without_line_end(row), line, error)) {
            text->size -= rest.size;
            return false;
        }
        rest = fm_span_after(rest, row.size);
    }
    return true;
}

bool fm_cell_seems_quoted(fm_span cell, bool is_name)
{
    bool has_pair = false;
    if (!fm_span_starts_with(cell, "\"")) {
        return false;
    }
    fm_span rest = fm_span_after(cell, 1);
    return take_inside(&rest, &has_pair) && rest.size == 0 && (has_pair || is_name);
}
