#include "format/table/separator.h"

#include "format/table/titles.h"

enum {
    SEPARATOR_COUNT = sizeof FM_USUAL_SEPARATORS - 1,
};

typedef struct {
    const fm_sample *rows; /* NULL if no separator splits any row */
    char rival;            /* one that fits as well, or 0 */
} best_sample;

static bool splits_first_row(const fm_sample *rows)
{
    return rows->count > 0 && rows->rows[0].width > 1 && !rows->starts_broken;
}

static best_sample find_best(const fm_sample *samples, bool must_split_first_row)
{
    best_sample best = {0};
    for (const fm_sample *rows = samples; rows < samples + SEPARATOR_COUNT; rows++) {
        if (rows->score == 0 || (must_split_first_row && !splits_first_row(rows))) {
            continue;
        }
        if (best.rows == NULL || rows->score > best.rows->score) {
            best = (best_sample){rows, 0};
        } else if (rows->score == best.rows->score) {
            best.rival = rows->dialect.separator.text[0];
        }
    }
    return best;
}

/*
 * The separator must split the first row, or stray ones in the data could outvote the header. It
 * need not where that row is a title, is broken, or is just another row.
 */
static best_sample choose_by_score(const fm_sample *samples, const fm_input *input)
{
    const best_sample any = find_best(samples, false);
    const best_sample plain = find_best(samples, true);
    if (any.rows == plain.rows) {
        return plain;
    }
    const bool outscores = plain.rows == NULL || any.rows->score > plain.rows->score;
    const bool is_clear = outscores && any.rows->score * 2 > any.rows->count;
    if ((input->by_content && input->table.header_row == 0) ||
        (is_clear && (input->table.no_header || any.rows->starts_broken))) {
        return any;
    }
    if (!input->table.no_header && input->table.header_row == 0 && fm_titles_count(any.rows) > 0) {
        return (best_sample){any.rows,
                             (char)(outscores ? any.rival : plain.rows->dialect.separator.text[0])};
    }
    return plain;
}

/* How well the rows agree with the first, when it is taken for the header. */
typedef enum {
    FIT_NONE,
    FIT_MOST,  /* most are as wide, and quoted cells span lines, which no other reading explains */
    FIT_ALL,   /* all are as wide, and their quotes close */
    FIT_EXACT, /* and no quote is left inside an unquoted cell */
} fit;

static fit fit_of(const fm_sample *rows)
{
    if (!splits_first_row(rows) || rows->has_broken) {
        return FIT_NONE;
    }
    size_t alike = 0;
    for (size_t i = 0; i < rows->count; i++) {
        alike += rows->rows[i].width == rows->rows[0].width;
    }
    if (alike == rows->count) {
        return rows->any.has_stray_quote ? FIT_ALL : FIT_EXACT;
    }
    return alike * 2 > rows->count && rows->any.has_line_break ? FIT_MOST : FIT_NONE;
}

/* Scores count rows, and a wrong separator finds more of them by tearing quoted cells. */
static best_sample choose(const fm_sample *samples, const fm_input *input)
{
    best_sample best = {0};
    fit best_fit = FIT_NONE;
    for (const fm_sample *rows = samples; rows < samples + SEPARATOR_COUNT; rows++) {
        const fit this_fit = fit_of(rows);
        if (this_fit > best_fit) {
            best = (best_sample){rows, 0};
            best_fit = this_fit;
        } else if (this_fit == best_fit) {
            best.rival = rows->dialect.separator.text[0];
        }
    }
    return best_fit >= FIT_ALL || (best_fit == FIT_MOST && best.rival == 0)
               ? best
               : choose_by_score(samples, input);
}

/* With a space after the separator, if every one has that. */
static bool sample_with(char separator, fm_sample *rows, fm_source *source, fm_framer framer,
                        const fm_input *input, fm_error *error)
{
    framer.dialect.separator = fm_separator_of(separator);
    if (!fm_sample_take(rows, source, framer, input, error)) {
        return false;
    }
    fm_sample spaced;
    framer.dialect.spaced = true;
    if (separator == '\t' || !rows->any.has_space) {
        return true;
    }
    const bool ok = fm_sample_take(&spaced, source, framer, input, error);
    if (ok && !spaced.any.lacks_space && spaced.any.has_space &&
        spaced.has_broken <= rows->has_broken) {
        *rows = spaced;
    }
    return ok;
}

/* TSV is read with quotes if only that explains them, or the widths of its rows. */
static bool try_quotes(fm_sample *rows, fm_source *source, fm_framer framer, const fm_input *input,
                       fm_error *error)
{
    fm_sample quoted;
    framer.dialect.quotes = true;
    if (!fm_sample_take(&quoted, source, framer, input, error)) {
        return false;
    }
    const bool is_evener =
        quoted.score > 0 && quoted.count - quoted.score < rows->count - rows->score;
    const bool has_quoted_header = rows->rows[0].has_quote && !input->table.no_header;
    if (!quoted.has_broken && quoted.count > 0 &&
        (is_evener ||
         (!quoted.any.has_stray_quote && (quoted.any.has_inner_quote || has_quoted_header)))) {
        *rows = quoted;
    }
    return true;
}

/* A file that is called TSV, has no tab, and is a table with another separator, is read as that. */
static bool try_others(fm_sample *rows, fm_source *source, fm_framer framer, const fm_input *input,
                       fm_error *error)
{
    framer.dialect.quotes = !input->table.no_quoted;
    fm_sample other;
    for (const char *separator = ",;"; *separator != '\0' && rows->score == 0; separator++) {
        if (!sample_with(*separator, &other, source, framer, input, error)) {
            return false;
        }
        if (fit_of(&other) >= FIT_ALL && other.count > 1 && !other.dialect.spaced) {
            *rows = other;
            fm_report(input->reporter, FM_NOTE, source->name, rows->rows[0].line,
                      "there is no tab, so the separator is taken to be '%c'; -d overrides this",
                      *separator);
        }
    }
    return true;
}

bool fm_sample_best(fm_sample *rows, char *rival, fm_source *source, fm_framer framer,
                    const fm_input *input, fm_error *error)
{
    const fm_table_settings *settings = &input->table;
    if (framer.dialect.separator.size > 0) {
        const bool is_tsv_by_name = !input->format && settings->separator.size == 0 &&
                                    framer.dialect.separator.text[0] == '\t';
        return fm_sample_take(rows, source, framer, input, error) &&
               (!is_tsv_by_name || settings->no_header ||
                try_others(rows, source, framer, input, error)) &&
               (rows->dialect.quotes || settings->no_quoted || !rows->any.has_quote ||
                try_quotes(rows, source, framer, input, error));
    }
    fm_sample samples[SEPARATOR_COUNT];
    for (size_t i = 0; i < SEPARATOR_COUNT; i++) {
        if (!sample_with(FM_USUAL_SEPARATORS[i], &samples[i], source, framer, input, error)) {
            return false;
        }
    }
    const best_sample best = choose(samples, input);
    *rows = best.rows != NULL ? *best.rows : samples[0];
    rows->dialect.one_column = best.rows == NULL;
    rows->dialect.spaced &= best.rows != NULL;
    *rival = best.rival;
    return true;
}
