#include "record/layout.h"

#include "base/number.h"
#include "record/cells.h"

#include <inttypes.h>

enum {
    SAMPLE_ROWS = 100,
    SAMPLE_BYTES = 4 << 20,
    MOST_TITLES = 20,
};

static const char separators[] = {',', ';', '\t', '|'};

typedef struct {
    size_t offset;
    uint64_t line;
    size_t width;
    size_t filled_width; /* up to the last filled cell */
    bool has_number;
} sampled_row;

/* The first rows that are not blank, as one separator would cut them. */
typedef struct {
    sampled_row rows[SAMPLE_ROWS];
    size_t count;
    size_t score; /* the most rows of one width above 1 */
    char separator;
    bool starts_broken; /* the first row has a fault in its quotes */
} sample;

static bool add_row(sample *rows, fm_cells *cells, fm_record record, size_t offset, bool quotes,
                    fm_error *error)
{
    if (!fm_cells_split(cells, fm_without_line_end(record.bytes), rows->separator, quotes, error)) {
        return false;
    }
    sampled_row row = {offset, record.line, cells->count, fm_cells_filled_width(cells), false};
    for (size_t i = 0; i < row.filled_width && !row.has_number; i++) {
        double number = 0;
        row.has_number = fm_parse_double(fm_span_trim(cells->items[i]), &number);
    }
    if (row.filled_width > 0) {
        size_t alike = 1;
        for (size_t i = 0; i < rows->count; i++) {
            alike += rows->rows[i].width == row.width;
        }
        rows->score = row.width > 1 ? FM_MAX(rows->score, alike) : rows->score;
        rows->rows[rows->count++] = row;
    }
    return true;
}

/* A fault in the quotes may only mean the wrong separator, so its line is passed over. */
static bool take_sample(sample *rows, fm_source *source, fm_framer framer, fm_cells *cells,
                        fm_error *error)
{
    const fm_framer fresh = framer;
    *rows = (sample){.separator = framer.separator};
    for (size_t offset = 0; rows->count < SAMPLE_ROWS;) {
        const bool cut = source->window.size > SAMPLE_BYTES;
        const bool final = source->ended && !cut;
        const fm_span text = fm_span_after(
            (fm_span){source->window.data, cut ? SAMPLE_BYTES : source->window.size}, offset);
        fm_record record = {text, framer.line};
        fm_frames frames = {.records = &record, .capacity = 1};
        const bool broken = !fm_frame(&framer, text, final, &frames, error);
        if (frames.count == 0 && !broken && !final && !cut) {
            if (!fm_source_fill(source, error)) {
                return false;
            }
            continue;
        }
        if (broken && framer.quotes) {
            rows->starts_broken |= rows->count == 0;
            framer = (fm_framer){'\n', fresh.separator, false, true, .line = record.line};
            continue;
        }
        if (text.size == 0 || (frames.count == 0 && cut)) {
            break;
        }
        if (framer.quotes == fresh.quotes &&
            !add_row(rows, cells, record, offset, framer.quotes, error)) {
            return false;
        }
        if (frames.count == 0) {
            break;
        }
        offset += record.bytes.size;
        framer.quotes = fresh.quotes;
    }
    return true;
}

static size_t count_wider(const sample *rows, size_t from, size_t width, bool filled)
{
    size_t count = 0;
    for (size_t i = from; i < rows->count; i++) {
        count += (filled ? rows->rows[i].filled_width : rows->rows[i].width) > width;
    }
    return count;
}

static bool splits_first_row(const sample *rows)
{
    return rows->count > 0 && rows->rows[0].width > 1 && !rows->starts_broken;
}

/* How many rows stand above the header. A header with no row below it is no evidence of any. */
static size_t count_titles(const sample *rows)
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

static bool refuse_header(const sample *rows, size_t candidate, const char *cause, fm_error *error)
{
    return fm_fail_at(error, NULL, rows->rows[candidate].line,
                      "cannot tell whether the header is on line %" PRIu64 " or line %" PRIu64
                      ", as %s; say which with --header-row N",
                      rows->rows[0].line, rows->rows[candidate].line, cause);
}

static bool check_titles(const sample *rows, size_t titles, fm_error *error)
{
    const sampled_row *header = &rows->rows[titles];
    const size_t later = rows->count - titles - 1;
    const size_t alike = count_wider(rows, titles + 1, header->width - 1, false) -
                         count_wider(rows, titles + 1, header->width, false);
    if (titles > MOST_TITLES) {
        return refuse_header(rows, titles, "more than 20 rows look like titles", error);
    }
    if (header->has_number) {
        return refuse_header(rows, titles,
                             "the first looks like a title but this row holds a number", error);
    }
    return alike * 2 > later ||
           refuse_header(rows, titles, "the first looks like a title but the rows differ in width",
                         error);
}

/* A title with a separator in it would pass for the header, and the header for a record. */
static bool check_first_row(const sample *rows, fm_error *error)
{
    const size_t width = rows->rows[0].filled_width;
    if (rows->count < 3 || count_wider(rows, 1, width, true) * 2 <= rows->count - 1) {
        return true;
    }
    size_t wider = 1;
    while (rows->rows[wider].filled_width <= width) {
        wider++;
    }
    return rows->rows[wider].has_number ||
           refuse_header(rows, wider, "most rows have more cells than the first", error);
}

bool fm_layout_refuse_rival(const fm_layout *layout, fm_error *error)
{
    return fm_fail(error, "cannot tell whether the separator is '%s' or '%s'; say which with -d",
                   FM_SHOW(((fm_span){&layout->framer.separator, 1})),
                   FM_SHOW(((fm_span){&layout->rival, 1})));
}

typedef struct {
    const sample *rows; /* NULL if no separator splits any row */
    char rival;         /* one that scores the same, or 0 */
} best_sample;

static best_sample find_best(const sample *samples, bool must_split_first_row)
{
    best_sample best = {0};
    for (const sample *rows = samples; rows < samples + FM_COUNT(separators); rows++) {
        if (rows->score == 0 || (must_split_first_row && !splits_first_row(rows))) {
            continue;
        }
        if (best.rows == NULL || rows->score > best.rows->score) {
            best = (best_sample){rows, 0};
        } else if (rows->score == best.rows->score) {
            best.rival = rows->separator;
        }
    }
    return best;
}

/*
 * The separator must split the first row, or stray ones in the data could outvote the header. It
 * need not where that row is a title, is broken, or is just another row.
 */
static best_sample choose_separator(const sample *samples, const fm_input *input)
{
    const best_sample any = find_best(samples, false);
    const best_sample plain = find_best(samples, true);
    if (any.rows == plain.rows) {
        return plain;
    }
    const bool outscores = plain.rows == NULL || any.rows->score > plain.rows->score;
    const bool is_clear = outscores && any.rows->score * 2 > any.rows->count;
    if ((input->no_header && input->by_content) ||
        (is_clear && (input->no_header || any.rows->starts_broken))) {
        return any;
    }
    if (!input->no_header && input->header_row == 0 && count_titles(any.rows) > 0) {
        return (best_sample){any.rows, (char)(outscores ? any.rival : plain.rows->separator)};
    }
    return plain;
}

bool fm_first_line_ends_in_cr(fm_source *source, bool *ends_in_cr, fm_error *error)
{
    size_t at = 0;
    for (;;) {
        const fm_span text = source->window;
        while (at < text.size && at < SAMPLE_BYTES && text.data[at] != '\n' &&
               text.data[at] != '\r') {
            at++;
        }
        const fm_span rest = fm_span_after(text, at);
        if (source->ended || at == SAMPLE_BYTES || (rest.size > 0 && !fm_span_is(rest, "\r"))) {
            *ends_in_cr = at < SAMPLE_BYTES && fm_span_starts_with(rest, "\r") &&
                          !fm_span_starts_with(rest, "\r\n");
            return true;
        }
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
}

static bool skip_to_line(fm_framer *framer, fm_source *source, uint64_t line, fm_error *error)
{
    fm_framer lines = {'\n', .cr_ends_line = framer->cr_ends_line, .line = 1};
    while (lines.line < line || source->window.size == 0) {
        fm_record record;
        fm_frames frames = {.records = &record, .capacity = 1};
        if (!fm_frame(&lines, source->window, source->ended, &frames, error)) {
            return false;
        }
        if (frames.count == 0 && source->ended) {
            return line == 1 ||
                   fm_fail(error, "there is no line %" PRIu64 " for --header-row", line);
        }
        /* Of an unfinished line, only a last CR can still matter. */
        fm_source_consume(source, frames.used + (frames.count == 0 ? lines.searched : 0));
        lines.searched = 0;
        if (frames.count == 0 && !fm_source_fill(source, error)) {
            return false;
        }
    }
    framer->line = line;
    return true;
}

static bool skip_titles(fm_layout *layout, fm_source *source, const sample *rows,
                        fm_reporter *reporter, fm_error *error)
{
    const size_t titles = count_titles(rows);
    if (titles == 0) {
        return layout->one_column || check_first_row(rows, error);
    }
    if (layout->rival != 0) {
        return fm_layout_refuse_rival(layout, error);
    }
    if (!check_titles(rows, titles, error)) {
        return false;
    }
    fm_report(reporter, FM_NOTE, source->name, rows->rows[titles].line,
              "taking this row as the header and skipping %zu title row%s above it; --header-row N "
              "overrides this",
              titles, titles == 1 ? "" : "s");
    fm_source_consume(source, rows->rows[titles].offset);
    layout->framer.line = rows->rows[titles].line;
    return true;
}

bool fm_layout_find(fm_layout *layout, fm_source *source, const fm_input *input, fm_format format,
                    fm_error *error)
{
    const bool quotes = format == FM_FORMAT_CSV || input->quoted;
    const char known = (char)(input->separator != 0     ? input->separator
                              : format == FM_FORMAT_TSV ? '\t'
                                                        : 0);
    const bool titles_possible = input->header_row == 0 && !input->no_header;
    *layout = (fm_layout){.framer = {'\n', known, quotes, quotes, .line = 1}};
    /* TSV has no quotes to protect a stray CR, so one ends lines only if it ends the first. */
    if ((!quotes && !fm_first_line_ends_in_cr(source, &layout->framer.cr_ends_line, error)) ||
        (input->header_row != 0 &&
         !skip_to_line(&layout->framer, source, input->header_row, error))) {
        return false;
    }
    if (known != 0 && !titles_possible) {
        return true;
    }
    sample samples[FM_COUNT(separators)];
    const sample *chosen = samples;
    fm_cells cells = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < (known != 0 ? 1 : FM_COUNT(separators)); i++) {
        fm_framer framer = layout->framer;
        framer.separator = (char)(known != 0 ? known : separators[i]);
        ok = take_sample(&samples[i], source, framer, &cells, error);
    }
    fm_cells_free(&cells);
    if (ok && known == 0) {
        const best_sample best = choose_separator(samples, input);
        chosen = best.rows != NULL ? best.rows : samples;
        layout->framer.separator = chosen->separator;
        layout->rival = best.rival;
        layout->one_column = best.rows == NULL;
    }
    return ok && (!titles_possible || chosen->starts_broken ||
                  skip_titles(layout, source, chosen, input->reporter, error));
}
