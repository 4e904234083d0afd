#include "format/table/sample.h"

#include "text/number.h"

static bool is_identifier(fm_span text)
{
    size_t size = 0;
    while (size < text.size && (fm_is_lower(text.data[size]) || text.data[size] == '_' ||
                                fm_is_digit(text.data[size]))) {
        size++;
    }
    return size == text.size;
}

/* A quoted cell with a quote in it is a copy, so one that lies in the row had no quotes. */
static void note_cell(fm_sampled_row *row, fm_span text, fm_span cell, bool is_first, bool spaced)
{
    const size_t at = (uintptr_t)cell.data - (uintptr_t)text.data;
    const bool is_in_row = at < text.size;
    const bool has_space =
        spaced || (is_in_row && text.data[at - (at > 0)] != '"' && fm_span_starts_with(cell, " "));
    double number = 0;
    row->has_number = row->has_number || fm_parse_double(fm_span_trim(cell), &number);
    row->has_quote |= fm_span_starts_with(cell, "\"");
    if (fm_span_find(cell, '"') != FM_NONE) {
        *(is_in_row ? &row->has_stray_quote : &row->has_inner_quote) = true;
    }
    row->has_space |= !is_first && has_space;
    if (!is_first && is_in_row && cell.size > 0) {
        const bool is_quoted = text.data[at - 1] == '"';
        *(is_quoted ? &row->has_bare_quote : &row->lacks_space) |=
            text.data[at - 1 - is_quoted] != ' ';
    }
}

/* `is_sound` is false for a line with a fault in its quotes. */
static bool add_row(fm_sample *rows, fm_cells *cells, fm_record record, size_t offset,
                    bool is_sound, const fm_input *input, fm_error *error)
{
    const fm_span text = fm_without_line_end(record.bytes);
    const fm_dialect *dialect = &rows->dialect;
    if (!fm_cells_split_row(cells, text, dialect, error)) {
        return false;
    }
    fm_sampled_row row = {offset,
                          text.size,
                          record.line,
                          cells->count,
                          fm_cells_filled_width(cells),
                          .has_spaced_quote = dialect->quotes && fm_cells_have_spaced_quote(cells),
                          .has_line_break = fm_span_find(text, '\n') != FM_NONE,
                          .is_marked = fm_may_be_comment(text, dialect) &&
                                       (rows->count > 0 || input->table.header_row == 0),
                          .is_identifier = is_identifier(cells->items[0])};
    /* These take no room, as there may be hundreds above the header. */
    if (row.is_marked && (row.width == 1 || !is_sound)) {
        rows->top_comment = rows->count + rows->top_comment == 0 ? row.line : rows->top_comment;
    } else if (!is_sound) {
        rows->starts_broken |= rows->count == 0;
        rows->has_broken = true;
    } else if (row.filled_width > 0) {
        for (size_t i = 0; i < row.filled_width; i++) {
            note_cell(&row, text, cells->items[i], i == 0, dialect->spaced);
        }
        rows->rows[rows->count++] = row;
    }
    return true;
}

/* The commonest width among the rows that are surely no comments, and how far those are filled. */
static fm_sampled_row find_usual(const fm_sample *rows)
{
    fm_sampled_row usual = {0};
    size_t most = 0;
    for (const fm_sampled_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        size_t alike = 0;
        size_t filled_width = 0;
        for (const fm_sampled_row *other = row; other < rows->rows + rows->count; other++) {
            if (other->width == row->width && !other->is_marked) {
                alike++;
                filled_width = FM_MAX(filled_width, other->filled_width);
            }
        }
        if (alike > most) {
            most = alike;
            usual = (fm_sampled_row){.width = row->width, .filled_width = filled_width};
        }
    }
    return usual;
}

static void drop_comments_and_sum_up(fm_sample *rows)
{
    const fm_sampled_row usual = find_usual(rows);
    const size_t count = rows->count;
    rows->count = 0;
    for (const fm_sampled_row *row = rows->rows; row < rows->rows + count; row++) {
        if (row->is_marked && usual.width > 0 &&
            (row->width < usual.filled_width || row->filled_width > usual.width)) {
            rows->top_comment =
                rows->count + rows->top_comment == 0 ? row->line : rows->top_comment;
            continue;
        }
        size_t alike = 1;
        for (size_t i = 0; i < rows->count; i++) {
            alike += rows->rows[i].width == row->width;
        }
        rows->score = row->width > 1 ? FM_MAX(rows->score, alike) : rows->score;
        rows->any.has_quote |= row->has_quote;
        rows->any.has_stray_quote |= row->has_stray_quote;
        rows->any.has_inner_quote |= row->has_inner_quote;
        rows->any.has_line_break |= row->has_line_break;
        rows->any.has_space |= row->has_space;
        rows->any.lacks_space |= row->lacks_space || (rows->count == 0 && row->has_bare_quote);
        rows->rows[rows->count++] = *row;
    }
}

bool fm_sample_more(fm_source *source, uint64_t line, fm_error *error)
{
    const bool ok = fm_source_fill(source, error);
    if (!ok && error->source[0] == '\0') {
        error->line = line + fm_span_count(source->window, '\n');
    }
    return ok;
}

/* A fault in the quotes may only mean the wrong separator, so its line is passed over. */
static bool take_rows(fm_sample *rows, fm_source *source, fm_framer framer, const fm_input *input,
                      fm_cells *cells, fm_error *error)
{
    const fm_framer fresh = framer;
    for (size_t offset = 0; rows->count < FM_SAMPLE_ROWS;) {
        const size_t limit =
            FM_SAMPLE_BYTES +
            (rows->count < 2 && offset < FM_SAMPLE_BYTES ? (size_t)input->max_record : 0);
        const bool cut = source->window.size > limit;
        const bool final = source->ended && !cut;
        const fm_span text = fm_span_after(
            (fm_span){source->window.data, cut ? FM_MAX(limit, offset) : source->window.size},
            offset);
        fm_record record = {text, framer.line};
        fm_frames frames = {.records = &record, .capacity = 1};
        const bool broken = !fm_frame(&framer, text, final, &frames, error);
        if (frames.count == 0 && !broken && !final && !cut) {
            if (!fm_sample_more(source, fresh.line, error)) {
                return source->writer_failed && rows->count > 1; /* it comes again in its turn */
            }
            continue;
        }
        if (broken && framer.dialect.quotes) {
            framer = (fm_framer){
                '\n', {fresh.dialect.separator, .cr_ends_line = true}, .line = record.line};
            continue;
        }
        if (text.size == 0 || (frames.count == 0 && cut)) {
            break;
        }
        if (!fm_is_comment(text, &fresh.dialect) &&
            !add_row(rows, cells, record, offset, framer.dialect.quotes == fresh.dialect.quotes,
                     input, error)) {
            return false;
        }
        if (frames.count == 0) {
            break;
        }
        offset += record.bytes.size;
        framer.dialect = fresh.dialect;
    }
    return true;
}

bool fm_sample_take(fm_sample *rows, fm_source *source, fm_framer framer, const fm_input *input,
                    fm_error *error)
{
    fm_cells cells = {0};
    *rows = (fm_sample){.dialect = framer.dialect};
    const bool ok = take_rows(rows, source, framer, input, &cells, error);
    fm_cells_free(&cells);
    drop_comments_and_sum_up(rows);
    return ok;
}
