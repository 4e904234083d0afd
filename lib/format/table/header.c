#include "format/table/header.h"

/* Rows that pass through are not rewritten, so they must be saved the way the first file's are. */
static bool check_same_dialect(const fm_header *header, const fm_dialect *later, fm_format format,
                               fm_error *error)
{
    const fm_dialect *first = &header->dialect;
    const bool same_separator =
        fm_span_equal(fm_separator_span(&first->separator), fm_separator_span(&later->separator)) &&
        first->spaced == later->spaced;
    return (same_separator && first->cr_ends_line == later->cr_ends_line) ||
           fm_fail(error, "the %s not as in %s; convert one file with 'deepmap cat --to %s'",
                   same_separator ? "line ends are" : "separator is", header->source,
                   fm_format_name(format));
}

/* A sep= line stays on top where the rows could not be read again without it. */
static bool set_header(fm_header *header, const fm_layout *layout, const fm_record *row,
                       const fm_cells *cells, bool is_header, fm_error *error)
{
    fm_buffer *bytes = &header->bytes;
    if (is_header && layout->needs_separator_line) {
        fm_buffer_add_format(bytes, "sep=%s", header->dialect.separator.text);
        fm_buffer_add_span(bytes, fm_span_after(row->bytes, fm_without_line_end(row->bytes).size));
    }
    const size_t start = bytes->size;
    fm_buffer_add(bytes, row->bytes.data, is_header ? row->bytes.size : 0);
    header->text = fm_without_line_end(fm_span_after(fm_buffer_span(bytes), start));
    header->may_lack_a_name = layout->may_lack_a_name;
    return fm_buffer_check(bytes, error) &&
           fm_columns_set(&header->columns, cells, is_header, error);
}

/* A word such as "comma" would pass for a separator that no row holds. */
static bool check_long_separator(const fm_separator *separator, const fm_cells *cells,
                                 fm_error *error)
{
    return separator->size == 1 || cells->count > 1 ||
           fm_fail(error,
                   "the separator '%s' is not in this row; give -d the very characters that stand "
                   "between cells",
                   FM_SHOW(fm_separator_span(separator)));
}

bool fm_header_take(fm_header *header, const fm_input *input, fm_format format,
                    const fm_layout *layout, const char *source, const fm_record *row,
                    fm_error *error)
{
    const fm_dialect *dialect = &layout->framer.dialect;
    const bool is_header = layout->has_header;
    if (is_header && input->encoding == NULL && fm_span_find(row->bytes, '\0') != FM_NONE) {
        return fm_fail_at(
            error, source, row->line,
            "the header holds a NUL byte; if this is UTF-16, use --encoding utf-16le");
    }
    fm_cells cells = {0};
    bool ok = fm_cells_split_row(&cells, fm_without_line_end(row->bytes), dialect, error) &&
              (input->by_content || check_long_separator(&dialect->separator, &cells, error));
    if (ok && header->source == NULL) {
        *header = (fm_header){source, row->line, .dialect = *dialect};
        ok = set_header(header, layout, row, &cells, is_header, error);
    } else if (ok) {
        ok = (!is_header ||
              fm_columns_check_same(&header->columns, &cells, header->source, error)) &&
             (!input->passes_through || check_same_dialect(header, dialect, format, error));
    }
    fm_cells_free(&cells);
    return ok || fm_failed_at(error, source, row->line);
}

fm_span fm_header_line_end(const fm_header *header)
{
    const fm_span bytes = fm_buffer_span(&header->bytes);
    const fm_span line_end = fm_span_after(bytes, fm_without_line_end(bytes).size);
    return line_end.size > 0 ? line_end : fm_span_of("\n");
}

void fm_header_free(fm_header *header)
{
    fm_buffer_free(&header->bytes);
    fm_columns_free(&header->columns);
    *header = (fm_header){0};
}
