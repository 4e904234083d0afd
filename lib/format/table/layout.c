#include "format/table/layout.h"

#include "format/table/likeness.h"
#include "format/table/separator.h"
#include "format/table/titles.h"
#include "text/letter_case.h"
#include "text/utf8.h"

#include <inttypes.h>

const fm_notice fm_comment_notice = {FM_NOTE, "comment line is", "comment lines are"};

bool fm_layout_refuse_rival(const fm_layout *layout, fm_error *error)
{
    return fm_fail(error, "cannot tell whether the separator is '%s' or '%s'; say which with -d",
                   FM_SHOW(fm_separator_span(&layout->framer.dialect.separator)),
                   FM_SHOW(((fm_span){&layout->rival, 1})));
}

bool fm_first_line_ends_in_cr(fm_source *source, bool *ends_in_cr, fm_error *error)
{
    size_t at = 0;
    for (;;) {
        const fm_span text = source->window;
        while (at < text.size && at < FM_SAMPLE_BYTES && text.data[at] != '\n' &&
               text.data[at] != '\r') {
            at++;
        }
        const fm_span rest = fm_span_after(text, at);
        if (source->ended || at == FM_SAMPLE_BYTES || (rest.size > 0 && !fm_span_is(rest, "\r"))) {
            *ends_in_cr = at < FM_SAMPLE_BYTES && fm_span_starts_with(rest, "\r") &&
                          !fm_span_starts_with(rest, "\r\n");
            return true;
        }
        if (!fm_sample_more(source, 1, error)) {
            return false;
        }
    }
}

static bool skip_to_line(fm_framer *framer, fm_source *source, uint64_t line, fm_error *error)
{
    fm_framer lines = {'\n', {.cr_ends_line = framer->dialect.cr_ends_line}, .line = framer->line};
    while (lines.line < line || source->window.size == 0) {
        fm_record record;
        fm_frames frames = {.records = &record, .capacity = 1};
        if (!fm_frame(&lines, source->window, source->ended, &frames, error)) {
            return false;
        }
        if (frames.count == 0 && source->ended) {
            return line <= framer->line ||
                   fm_fail(error, "there is no line %" PRIu64 " for --header-row", line);
        }
        /* Of an unfinished line, only a last CR can still matter. */
        fm_source_consume(source, frames.used + (frames.count == 0 ? lines.searched : 0));
        lines.searched = 0;
        if (frames.count == 0 && !fm_sample_more(source, lines.line, error)) {
            return false;
        }
    }
    framer->line = lines.line;
    return true;
}

/* Excel's line that names the separator: sep=; or "sep=;". The window holds its end. */
static void take_separator_line(fm_layout *layout, fm_source *source, bool is_overruled)
{
    fm_span text = source->window;
    const bool is_quoted = fm_span_starts_with(text, "\"");
    text = fm_span_after(text, is_quoted);
    const size_t prefix = strlen("sep=");
    if (text.size <= prefix || !fm_same_name((fm_span){text.data, prefix}, fm_span_of("sep="))) {
        return;
    }
    text = fm_span_after(text, prefix);
    uint32_t code = 0;
    fm_separator separator = {.size = (uint8_t)fm_utf8_decode(text, &code)};
    memcpy(separator.text, text.data, separator.size);
    text = fm_span_after(text, separator.size);
    if (separator.size == 0 || code == 0 || code == '"' || code == '\r' || code == '\n' ||
        is_quoted != fm_span_starts_with(text, "\"")) {
        return;
    }
    text = fm_span_after(text, is_quoted);
    const size_t line_end = fm_span_starts_with(text, "\r\n") ? 2
                                                              : fm_span_starts_with(text, "\n") ||
                                                                    fm_span_starts_with(text, "\r");
    if (line_end == 0) {
        return;
    }
    fm_source_consume(source, source->window.size - text.size + line_end);
    layout->framer.line++;
    if (!is_overruled) {
        layout->framer.dialect.separator = separator;
        layout->needs_separator_line = strchr(FM_USUAL_SEPARATORS, separator.text[0]) == NULL;
    }
}

/* Consumes what stands above a row. */
static void skip_to_row(fm_layout *layout, fm_source *source, const fm_sample *rows, size_t row,
                        fm_reporter *reporter)
{
    const fm_span above = {source->window.data, rows->rows[row].offset};
    if (rows->top_comment != 0) {
        size_t count = 0;
        for (size_t i = 0; i < above.size; i++) {
            count += above.data[i] == '#' &&
                     (i == 0 || above.data[i - 1] == '\n' || above.data[i - 1] == '\r');
        }
        fm_report_case(reporter, &fm_comment_notice, source->name, rows->top_comment, count,
                       " skipped");
    }
    if (row > 0) {
        fm_report(reporter, FM_NOTE, source->name, rows->rows[row].line,
                  "taking this row as the %s and skipping %zu title row%s above it; "
                  "--header-row N overrides this",
                  layout->has_header ? "header" : "first", row, fm_plural(row));
    }
    fm_source_consume(source, above.size);
    layout->framer.line = rows->rows[row].line;
}

/* One of the kit's commands marks its pipe as a table only if it writes a header. */
static bool is_known_header(const fm_source *source)
{
    return fm_format_is_table(fm_format_of_pipe(source->owns_descriptor ? source->name : NULL));
}

/* A first line such as "# x,y" is as wide as the table. It is the header only above data. */
static bool check_marked_header(const fm_sample *rows, const fm_source *source, fm_error *error)
{
    const fm_sampled_row *first = rows->rows;
    const bool is_alone = first->width == 1 && rows->top_comment != 0;
    const fm_span text = fm_span_after(source->window, is_alone ? 0 : first->offset);
    size_t column = FM_NONE;
    if ((!is_alone && (!first->is_marked || rows->count < 2)) ||
        !(fm_span_starts_with(text, "# ") || fm_span_starts_with(text, "##"))) {
        return true;
    }
    return fm_find_likeness(rows, !is_alone, source, &column, error) &&
           (column != FM_NONE || is_known_header(source) ||
            fm_fail_at(error, NULL, is_alone ? rows->top_comment : first->line,
                       "cannot tell whether this line is the header or a comment; say which with "
                       "--header-row N or --comment '#'"));
}

static bool find_header(fm_layout *layout, fm_source *source, const fm_sample *rows,
                        const fm_input *input, fm_error *error)
{
    const size_t titles = fm_titles_count(rows);
    const bool is_one_column =
        titles == 0 && (layout->framer.dialect.one_column || rows->score == 0);
    size_t column = FM_NONE;
    if (titles == 0 && !check_marked_header(rows, source, error)) {
        return false;
    }
    if (is_one_column && rows->top_comment != 0) {
        return true;
    }
    if (!fm_find_likeness(rows, titles, source, &column, error) ||
        !(is_one_column || fm_titles_check(rows, titles, column != FM_NONE, error))) {
        return false;
    }
    if (column != FM_NONE && titles == 0 && !is_known_header(source)) {
        return fm_fail_at(error, NULL, rows->rows[0].line,
                          "the first row looks like data, as its cell %zu is like those below it; "
                          "use --no-header if it is, or --header-row %" PRIu64
                          " if it is the header",
                          column + 1, rows->rows[0].line);
    }
    skip_to_row(layout, source, rows, titles, input->reporter);
    layout->may_lack_a_name = fm_header_is_one_short(rows, titles);
    return true;
}

/*
 * How strongly a guess says where the table starts. A header of several cells beats one of a single
 * cell, which must stand below titles of several words, or it is just another value.
 */
static unsigned rank_of(fm_row_guess guess, size_t width, bool may_be_single, const fm_input *input)
{
    if (guess == FM_ROW_IS_DATA) {
        return FM_ROW_IS_DATA;
    }
    if (guess == FM_ROW_UNKNOWN || input->table.no_header) {
        return 0;
    }
    return width > 1 ? FM_ROW_IS_DATA + guess : may_be_single ? guess : 0;
}

/* The command is shown every row. If it knows none, titles are skipped as for any other. */
static bool guess_header(fm_layout *layout, fm_source *source, const fm_sample *rows,
                         const fm_input *input, fm_error *error)
{
    const fm_table_settings *settings = &input->table;
    const size_t titles = fm_titles_count(rows);
    const bool is_table = titles * 2 < rows->count && rows->rows[titles].filled_width > 1;
    bool is_settled = settings->header_row != 0;
    size_t start = is_table && !is_settled && !settings->no_header ? titles : 0;
    unsigned best = 0;
    bool is_below_titles = true;
    fm_cells cells = {0};
    bool ok = true;
    layout->has_header &= is_table || is_settled;
    for (size_t i = 0; i < rows->count && ok; i++) {
        const fm_span text = fm_sample_text(rows, i, source);
        const size_t width = rows->rows[i].filled_width;
        ok = fm_cells_split_row(&cells, text, &rows->dialect, error);
        const fm_row_guess guess =
            ok ? settings->guess(settings->guess_context, cells.items, width) : FM_ROW_UNKNOWN;
        const unsigned rank = rank_of(
            guess, width, is_below_titles && (guess == FM_ROW_IS_HEADER || !is_table), input);
        if (!is_settled && rank > best) {
            best = rank;
            start = i;
            layout->has_header = guess != FM_ROW_IS_DATA;
        }
        is_settled |= guess == FM_ROW_IS_DATA;
        is_below_titles &= fm_span_find(fm_span_trim(text), ' ') != FM_NONE;
    }
    fm_cells_free(&cells);
    ok = ok && fm_titles_check_no_data(rows, start, error);
    if (ok) {
        skip_to_row(layout, source, rows, start, input->reporter);
    }
    return ok;
}

/* A quoted cell after a space is read as text, and if it has a line break its row is torn. */
static bool check_not_torn(const fm_sample *rows, fm_error *error)
{
    for (const fm_sampled_row *row = rows->rows; row + 1 < rows->rows + rows->count; row++) {
        if (row->has_spaced_quote && FM_MIN(row->width, row[1].width) < rows->rows[0].width) {
            return fm_fail_at(error, NULL, row->line, FM_SPACED_QUOTE_ADVICE);
        }
    }
    return true;
}

static bool study_rows(fm_layout *layout, fm_source *source, const fm_input *input, fm_error *error)
{
    const bool is_placed = input->table.header_row != 0 || input->table.no_header;
    const bool guesses = input->table.guess != NULL;
    if (input->table.separator.size > 0 && is_placed && !guesses &&
        !fm_span_starts_with(source->window, "#")) {
        return true;
    }
    fm_sample sample;
    const fm_sample *rows = &sample;
    if (!fm_sample_best(&sample, &layout->rival, source, layout->framer, input, error)) {
        return false;
    }
    layout->framer.dialect = rows->dialect;
    if (layout->rival != 0 && !input->by_content) {
        return fm_layout_refuse_rival(layout, error);
    }
    if (!check_not_torn(rows, error)) {
        return false;
    }
    layout->may_lack_a_name = fm_header_is_one_short(rows, 0);
    if (rows->starts_broken || rows->count == 0) {
        layout->has_header &= !guesses || is_placed;
        return true;
    }
    if (guesses) {
        return guess_header(layout, source, rows, input, error);
    }
    if (is_placed && rows->top_comment != 0 && rows->score > 0 &&
        !layout->framer.dialect.one_column) {
        skip_to_row(layout, source, rows, 0, input->reporter);
    }
    return is_placed || find_header(layout, source, rows, input, error);
}

static bool find_layout(fm_layout *layout, fm_source *source, const fm_input *input,
                        fm_format format, fm_error *error)
{
    const fm_table_settings *settings = &input->table;
    const bool is_given = settings->separator.size > 0;
    const fm_dialect dialect = {
        is_given || format == FM_FORMAT_CSV ? settings->separator : fm_separator_of('\t'),
        .quotes = !settings->no_quoted &&
                  (format == FM_FORMAT_CSV || settings->quoted || settings->escape != 0),
        .escape = settings->escape, .comment = settings->comment};
    *layout = (fm_layout){.framer = {'\n', dialect, .line = 1},
                          .has_header = !settings->no_header,
                          .may_lack_a_name = true};
    /* Scraped text holds stray CRs, so one ends lines only if it ends the first. */
    if (!fm_first_line_ends_in_cr(source, &layout->framer.dialect.cr_ends_line, error)) {
        return false;
    }
    take_separator_line(layout, source, is_given);
    return (settings->header_row == 0 ||
            skip_to_line(&layout->framer, source, settings->header_row, error)) &&
           study_rows(layout, source, input, error);
}

static bool check_not_json(fm_source *source, const fm_input *input, fm_format format,
                           fm_error *error)
{
    while (source->window.size < strlen("{\"") && !source->ended) {
        if (!fm_sample_more(source, 1, error)) {
            return false;
        }
    }
    const char *name = fm_format_name(format);
    return input->format ||
           !(fm_span_starts_with(source->window, "{\"") ||
             fm_span_starts_with(source->window, "[{")) ||
           fm_fail_at(error, NULL, 1,
                      "this is JSON, but is taken for %s by a file's name, or by an option for "
                      "reading tables such as -d; convert it with 'deepmap cat --to %s' alone, or "
                      "name the format with -f",
                      name, name);
}

bool fm_layout_find(fm_layout *layout, fm_source *source, const fm_input *input, fm_format format,
                    fm_error *error)
{
    return (check_not_json(source, input, format, error) || fm_failed_at(error, source->name, 1)) &&
           (find_layout(layout, source, input, format, error) ||
            fm_failed_at(error, source->name, error->line != 0));
}
