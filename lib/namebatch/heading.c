#include "namebatch/heading.h"

#include "namebatch/count.h"
#include "text/letter_case.h"

enum {
    SSA_WIDTH = 3,
    SSA_COUNT = 2,
};

typedef struct {
    size_t column; /* or FM_NONE */
    bool is_named; /* and not just there by its number */
    bool is_synonym;
    bool is_repeated;
} found_column;

/* By name, else by number, else by a synonym from `first` on. */
static found_column find(const fm_column_choice *choice, const fm_span *cells, size_t first,
                         size_t width)
{
    const fm_column_match match = fm_column_choice_find(choice, cells, width);
    if (match.column != FM_NONE || choice->position < width) {
        return (found_column){match.column != FM_NONE ? match.column : choice->position,
                              match.column != FM_NONE, false, match.is_repeated};
    }
    const size_t column = fm_column_choice_find_synonym(choice, cells, first, width);
    return (found_column){column, column != FM_NONE, column != FM_NONE, false};
}

/* A Number before the names is more likely their rank, and is not taken. */
static found_column find_count(const fm_heading_request *request, found_column name,
                               const fm_span *cells, size_t width)
{
    const bool takes_synonym = name.column != FM_NONE && !request->count_rows;
    return find(&request->count, cells, takes_synonym ? name.column + 1 : width, width);
}

static bool is_usual_name(fm_span cell)
{
    return fm_same_name(cell, fm_span_of("name"));
}

/* Whether a line ends in "name" or "names". `start` is what stands before that. */
static bool ends_like_header(fm_span line, fm_span *start)
{
    line = fm_span_trim(line);
    line.size -= line.size > 0 && fm_ascii_lower(line.data[line.size - 1]) == 's';
    *start = (fm_span){line.data, line.size - FM_MIN(line.size, strlen("name"))};
    return is_usual_name(fm_span_after(line, start->size));
}

/* Not every word that ends so: Kaname is a name. */
bool fm_heading_take_line(const fm_heading_request *request, fm_span line, const char *source,
                          uint64_t number, fm_reporter *reporter)
{
    static const char *const starts[] = {"",       "first", "given", "fore", "baby", "last", "sur",
                                         "family", "full",  "nick",  "user", "vor",  "nach"};
    fm_span start;
    const bool ends_so = ends_like_header(line, &start);
    bool is_header = ends_so && start.size > 0 && fm_is_one_of(start.data[start.size - 1], " _-");
    for (size_t i = 0; ends_so && i < FM_COUNT(starts); i++) {
        is_header |= fm_same_name(start, fm_span_of(starts[i]));
    }
    const bool is_plain = is_usual_name(line) || find(&request->name, &line, 1, 1).is_named;
    if (is_header && !is_plain && !request->no_header) {
        fm_report(reporter, FM_NOTE, source, number,
                  "taking '%s' as the header; --no-header makes it a name", FM_SHOW(line));
    }
    return !request->no_header && (is_header || is_plain);
}

static fm_row_guess guess_line(fm_heading *heading, fm_span line)
{
    fm_span start;
    heading->has_word |= fm_span_find(fm_span_trim(line), ' ') == FM_NONE;
    heading->spaced_rows += fm_line_holds_number(line, " ");
    if (is_usual_name(line) || find(&heading->request->name, &line, 1, 1).is_named) {
        return FM_ROW_IS_HEADER;
    }
    return ends_like_header(line, &start) && (heading->rows == 1 || start.size == 0)
               ? FM_ROW_MAY_BE_HEADER
               : FM_ROW_UNKNOWN;
}

static bool allows(const fm_column_choice *choice, size_t position)
{
    return choice->position == FM_NONE || choice->position == position;
}

/* Mary,F,7065 */
static bool is_ssa_row(const fm_heading_request *request, const fm_span *cells, size_t width)
{
    return width == SSA_WIDTH && allows(&request->name, 0) && allows(&request->count, SSA_COUNT) &&
           (fm_same_name(cells[1], fm_span_of("F")) || fm_same_name(cells[1], fm_span_of("M")));
}

static fm_row_guess take_data(fm_heading *heading, size_t name, size_t count, size_t width)
{
    const fm_heading_request *request = heading->request;
    if (!heading->has_data) {
        heading->name = name;
        heading->count = count;
        heading->width = width;
        heading->is_as_asked = (request->name.has_usual || request->name.position == name) &&
                               (request->count.has_usual || request->count.position == count);
    }
    heading->has_data = true;
    return FM_ROW_IS_DATA;
}

fm_row_guess fm_heading_guess(void *context, const fm_span *cells, size_t width)
{
    fm_heading *heading = context;
    const fm_heading_request *request = heading->request;
    heading->width = heading->rows++ == 0 ? width : heading->width;
    if (width == 1) {
        return guess_line(heading, cells[0]);
    }
    heading->wide_rows++;
    const found_column name = find(&request->name, cells, 0, width);
    const found_column count = find_count(request, name, cells, width);
    const bool is_named = name.is_named || count.is_named;
    const bool has_both =
        name.column < width && count.column < width && name.column != count.column;
    if (is_ssa_row(request, cells, width) &&
        (fm_cell_is_number(cells[SSA_COUNT]) ? !count.is_named || count.column != SSA_COUNT
                                             : !has_both && !is_named)) {
        return take_data(heading, 0, SSA_COUNT, width);
    }
    if (!has_both) {
        return is_named || (name.column < width && is_usual_name(cells[name.column]))
                   ? FM_ROW_MAY_BE_HEADER
                   : FM_ROW_UNKNOWN;
    }
    const bool has_number = !count.is_named && fm_cell_is_number(cells[count.column]);
    if (is_named || fm_count_is_missing(cells[count.column])) {
        return is_named && (!has_number || heading->rows == 1) ? FM_ROW_IS_HEADER : FM_ROW_UNKNOWN;
    }
    return has_number || request->no_header ? take_data(heading, name.column, count.column, width)
           : heading->has_word              ? FM_ROW_UNKNOWN
                                            : FM_ROW_IS_HEADER;
}

static bool lacks(const fm_column_choice *choice, const fm_columns *columns, bool has_usual)
{
    return !(has_usual && choice->has_usual) &&
           find(choice, columns->names, columns->count, columns->count).column == FM_NONE;
}

bool fm_heading_refuse(const fm_heading_request *request, const fm_columns *columns, bool has_usual,
                       fm_error *error)
{
    const bool lacks_name = lacks(&request->name, columns, has_usual);
    const bool lacks_count = !request->count_rows && lacks(&request->count, columns, has_usual);
    if (!fm_columns_check_names(columns, error)) {
        return false;
    }
    if (lacks_name && lacks_count) {
        fm_fail(error, "no columns '%s' and '%s'", fm_column_choice_show(&request->name).text,
                fm_column_choice_show(&request->count).text);
    } else if (lacks_name || lacks_count) {
        fm_fail(error, "no column '%s'",
                fm_column_choice_show(lacks_name ? &request->name : &request->count).text);
    } else {
        fm_fail(error, "these columns cannot be both the names and the counts");
    }
    fm_column_choice_advise("columns", columns->names,
                            columns->has_header ? columns->named_count : 0, error);
    return false;
}

static bool settle_list(fm_heading *heading, const fm_header *header, fm_error *error)
{
    const fm_heading_request *request = heading->request;
    const fm_span name = header->columns.names[0];
    const bool is_named = find(&request->name, &name, 0, 1).column == 0;
    heading->name = 0;
    heading->count = FM_NONE;
    heading->is_as_asked = (request->name.has_usual || is_named) && request->count.has_usual;
    if (heading->spaced_rows * 2 > heading->rows) {
        return fm_fail(error,
                       "most lines hold a number after or before a space; if it is a count, use -d "
                       "' ' with --name-column and --count-column, and if it is part of the name, "
                       "-f lines");
    }
    return !header->columns.has_header || request->header_is_given ||
           fm_heading_take_line(request, name, header->source, header->line, request->reporter) ||
           fm_fail(error,
                   "cannot tell whether '%s' is a header or a name; use --header-row 1 or "
                   "--no-header",
                   FM_SHOW(name));
}

static bool settle_table(fm_heading *heading, const fm_header *header, fm_error *error)
{
    const fm_heading_request *request = heading->request;
    const fm_span *cells = header->columns.names;
    const size_t width = heading->width;
    const found_column name = find(&request->name, cells, 0, width);
    const found_column count = find_count(request, name, cells, width);
    const bool is_alone = width == 2 && !fm_cell_is_filled(cells[0]);
    const bool needs_no_count =
        request->count.has_usual && (request->count_rows || request->name.text != NULL || is_alone);
    if (name.column == FM_NONE || name.column == count.column ||
        (count.column == FM_NONE && !needs_no_count)) {
        return fm_heading_refuse(request, &header->columns, false, error);
    }
    if (count.column == FM_NONE && !request->header_is_given && !request->no_header &&
        !name.is_named && !is_usual_name(cells[name.column])) {
        return fm_fail(error, "cannot tell whether this row is a header; say so with --header-row "
                              "N, or use --no-header");
    }
    if (name.is_repeated || (count.is_repeated && !request->count_rows)) {
        fm_fail(error, "several columns are called '%s', so give its number",
                FM_SHOW(cells[name.is_repeated ? name.column : count.column]));
        fm_column_choice_advise("columns", cells, width, error);
        return false;
    }
    if (count.column != FM_NONE && (name.is_synonym || count.is_synonym)) {
        fm_report(request->reporter, FM_NOTE, header->source, header->line, FM_SYNONYMS_NOTE,
                  FM_SHOW(cells[name.column]), FM_SHOW(cells[count.column]));
    }
    heading->name = name.column;
    heading->count = count.column;
    heading->is_as_asked = true;
    return true;
}

bool fm_heading_settle(fm_heading *heading, const fm_header *header, fm_error *error)
{
    if (header->columns.has_header) {
        heading->width = header->columns.named_count;
    } else if (heading->has_data) {
        return true;
    }
    const bool is_padded = header->columns.count > 1 && !heading->request->name.has_words;
    heading->is_list =
        !is_padded && heading->width <= 1 &&
        (heading->wide_rows * 2 <= heading->rows || is_usual_name(header->columns.names[0]));
    return (heading->is_list ? settle_list : settle_table)(heading, header, error);
}
