#include "format/table/titles.h"

#include <inttypes.h>

enum {
    MOST_TITLES = 20,
};

static size_t count_wider(const fm_sample *rows, size_t from, size_t width, bool filled)
{
    size_t count = 0;
    for (size_t i = from; i < rows->count; i++) {
        count += (filled ? rows->rows[i].filled_width : rows->rows[i].width) > width;
    }
    return count;
}

size_t fm_titles_count(const fm_sample *rows)
{
    size_t titles = 0;
    while (titles < rows->count && rows->rows[titles].filled_width == 1) {
        titles++;
    }
    const size_t later = rows->count - titles;
    const bool padded = rows->rows[0].width > 1;
    return later >= 2 && count_wider(rows, titles, 1, padded) * 2 > later &&
                   (titles <= MOST_TITLES || count_wider(rows, 0, 1, padded) * 2 > rows->count)
               ? titles
               : 0;
}

static bool refuse_header(const fm_sample *rows, size_t candidate, const char *cause,
                          fm_error *error)
{
    return fm_fail_at(error, NULL, rows->rows[candidate].line,
                      "cannot tell whether the header is on line %" PRIu64 " or line %" PRIu64
                      ", as %s; say which with --header-row N",
                      rows->rows[0].line, rows->rows[candidate].line, cause);
}

static bool check_titles(const fm_sample *rows, size_t titles, bool is_like_data, fm_error *error)
{
    const fm_sampled_row *header = &rows->rows[titles];
    const size_t later = rows->count - titles - 1;
    const size_t alike = count_wider(rows, titles + 1, header->width - 1, false) -
                         count_wider(rows, titles + 1, header->width, false);
    if (titles > MOST_TITLES) {
        return refuse_header(rows, titles, "more than 20 rows look like titles", error);
    }
    /* Nothing sets the titles apart, and the rows could be the values of one column. */
    const bool adjoins = rows->rows[0].width == 1 && header->line == rows->rows[0].line + titles;
    if (adjoins && (rows->rows[0].is_identifier || header->has_space ||
                    fm_span_is(fm_separator_span(&rows->dialect.separator), "|"))) {
        return refuse_header(rows, titles, "the first may be a title or may name the only column",
                             error);
    }
    if (is_like_data && header->has_number) {
        return refuse_header(rows, titles,
                             "the first looks like a title but this row looks like data", error);
    }
    return alike * 2 > later ||
           refuse_header(rows, titles, "the first looks like a title but the rows differ in width",
                         error);
}

/* A title with a separator in it would pass for the header, and the header for a record. */
static bool check_first_row(const fm_sample *rows, fm_error *error)
{
    const size_t width = rows->rows[0].filled_width;
    if (rows->count < 3 || count_wider(rows, 1, width, true) * 2 <= rows->count - 1) {
        return true;
    }
    size_t wider = 1;
    while (rows->rows[wider].filled_width <= width) {
        wider++;
    }
    const fm_sampled_row *row = &rows->rows[wider];
    if (row->has_number && row->width == width + 1) {
        return true; /* R leaves the column of row names out of its header. */
    }
    if (row->has_spaced_quote) {
        return fm_fail_at(error, NULL, row->line, FM_SPACED_QUOTE_ADVICE);
    }
    refuse_header(rows, wider, "most rows have more cells than the first", error);
    if (fm_header_is_one_short(rows, 0)) {
        fm_error_append(error, "; " FM_ROW_NAMES_ADVICE);
    }
    return false;
}

bool fm_titles_check(const fm_sample *rows, size_t titles, bool is_like_data, fm_error *error)
{
    return titles == 0 ? check_first_row(rows, error)
                       : check_titles(rows, titles, is_like_data, error);
}

bool fm_titles_check_no_data(const fm_sample *rows, size_t header, fm_error *error)
{
    size_t with_numbers = 0;
    for (const fm_sampled_row *row = rows->rows; row < rows->rows + header; row++) {
        with_numbers += row->filled_width > 1 && row->has_number;
    }
    return with_numbers < 2 ||
           fm_fail_at(error, NULL, rows->rows[header].line,
                      "a table starts here, but rows above it look like data; give each table a "
                      "file of its own, or skip them with --header-row N");
}

bool fm_header_is_one_short(const fm_sample *rows, size_t header)
{
    for (size_t i = header + 1; i < rows->count; i++) {
        if (rows->rows[i].width != rows->rows[header].width + 1) {
            return false;
        }
    }
    return true;
}
