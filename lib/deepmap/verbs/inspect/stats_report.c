/* stats: a line, or a histogram, for each path. */
#include "deepmap/verbs/inspect/histogram.h"
#include "deepmap/verbs/inspect/plot.h"
#include "deepmap/verbs/inspect/stats.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fm_job *job;
    fm_stats *stats;
    const fm_quantiles *wanted;
    fm_distribution *series;
    size_t series_count;
    fm_histogram *histograms; /* under --plot */
    fm_span group;
    fm_buffer path;
    uint64_t written;
} report;

typedef struct {
    const fm_path_stats *stats;
    fm_span path;
    uint64_t missing;
    uint64_t nulls;
} path_line;

static uint64_t count_figures(const fm_path_stats *path, fm_measure_kind measure)
{
    return path->moments[measure] != NULL ? path->moments[measure]->count : 0;
}

static uint64_t count_numbers(const fm_path_stats *path)
{
    return count_figures(path, FM_OF_NUMBERS) + path->seen[FM_SEEN_NOT_FINITE];
}

static fm_measure_kind measure_of(const fm_path_stats *path)
{
    const uint64_t numbers = count_numbers(path);
    return numbers > 0 && numbers >= path->seen[FM_SEEN_TEXTS] ? FM_OF_NUMBERS : FM_OF_LENGTHS;
}

static bool list_series(report *self, fm_error *error)
{
    const size_t count = self->stats->tree.table.count;
    self->series = fm_allocate(count, sizeof *self->series, error);
    if (self->series == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        fm_path_stats *path = fm_stats_path(self->stats, i);
        if (path == NULL) {
            continue;
        }
        const fm_moments *moments = path->moments[measure_of(path)];
        path->series = moments != NULL ? self->series_count++ : FM_NONE;
        if (moments != NULL) {
            self->series[path->series].moments = moments;
        }
    }
    return true;
}

/* Gives the series of the threads' logs the numbers that they are reported under. */
static void renumber_logs(const fm_stats *lead)
{
    for (const fm_figure_log *log = lead->log.next; log != NULL; log = log->next) {
        for (size_t i = 0; i < log->series_count; i++) {
            const fm_path_stats *path = fm_stats_path(lead, log->readers[i]);
            log->readers[i] =
                path != NULL && i % FM_MEASURE_KINDS == measure_of(path) ? path->series : FM_NONE;
        }
    }
}

/* The values that are neither nulls nor part of the figures. */
static uint64_t count_other(const path_line *line)
{
    const fm_path_stats *path = line->stats;
    return path->seen[FM_SEEN_PRESENT] - line->nulls - count_figures(path, measure_of(path));
}

static void note_other_mark(const fm_job *job, const path_line *line)
{
    static const fm_notice other_mark = {FM_NOTE, "value has", "values have"};
    const uint64_t *seen = line->stats->seen;
    if (seen[FM_SEEN_OTHER_MARKS] * 2 > seen[FM_SEEN_TEXTS]) {
        fm_report_case(job->reporter, &other_mark, NULL, 0, seen[FM_SEEN_OTHER_MARKS],
                       job->input->table.decimal_comma
                           ? " a point, first at %s; under --decimal-comma that is text"
                           : " a comma, first at %s; that is text without --decimal-comma",
                       FM_SHOW(line->path));
    }
}

typedef enum {
    COLUMN_MIN,
    COLUMN_MAX,
    COLUMN_SUM,
    COLUMN_MEAN,
    COLUMN_SD,
    COLUMNS, /* and from here on, the quantiles */
} column;

static const char *const column_names[COLUMNS] = {"min", "max", "sum", "mean", "sd"};

static void add_column(fm_buffer *out, const fm_distribution *series, size_t which)
{
    const fm_moments *moments = series->moments;
    switch (which) {
    case COLUMN_MIN:
    case COLUMN_MAX:
        fm_add_figure(out, which == COLUMN_MIN ? moments->least : moments->greatest);
        break;
    case COLUMN_SUM:
        fm_add_sum(out, moments);
        break;
    case COLUMN_MEAN:
        fm_add_mean(out, moments);
        break;
    case COLUMN_SD:
        fm_add_deviation(out, moments);
        break;
    default:
        fm_add_figure(out, series->quantiles[which - COLUMNS]);
    }
}

/* As a member in JSON, or for a plot as NAME=VALUE. */
static void add_named(const report *self, fm_buffer *out, size_t series, size_t which)
{
    const bool plots = self->histograms != NULL;
    fm_buffer_add_text(out, !plots ? ",\"" : out->size > 0 ? " " : "");
    if (which < COLUMNS) {
        fm_buffer_add_text(out, column_names[which]);
    } else {
        fm_quantiles_add_name(self->wanted, which - COLUMNS, out);
    }
    fm_buffer_add_text(out, plots ? "=" : "\":");
    if (series == FM_NONE) {
        fm_buffer_add_text(out, "null");
    } else {
        add_column(out, &self->series[series], which);
    }
}

static bool write_line(const report *self, const path_line *line, fm_error *error)
{
    fm_buffer *out = &self->job->out;
    fm_buffer_add_byte(out, '{');
    if (self->group.size > 0) {
        fm_json_add_key(out, "value");
        fm_buffer_add_span(out, self->group);
    }
    fm_json_add_key(out, "path");
    fm_json_add_string(out, line->path);
    fm_buffer_add_format(out, ",\"present\":%" PRIu64 ",\"missing\":%" PRIu64 ",\"nulls\":%" PRIu64,
                         line->stats->seen[FM_SEEN_PRESENT], line->missing, line->nulls);
    for (size_t i = 0; i < COLUMNS + self->wanted->count; i++) {
        add_named(self, out, line->stats->series, i);
    }
    const bool of_numbers = measure_of(line->stats) == FM_OF_NUMBERS;
    fm_buffer_add_format(out, ",\"of\":\"%s\",\"other\":%" PRIu64 "}",
                         of_numbers || line->stats->series == FM_NONE ? "value" : "length",
                         count_other(line));
    return fm_job_emit(self->job, error);
}

static bool plot_line(const report *self, const path_line *line, fm_error *error)
{
    fm_job *job = self->job;
    fm_buffer *text = &job->scratch;
    const size_t series = line->stats->series;
    fm_buffer_add(&job->out, "\n", self->written > 0);
    fm_buffer_clear(text);
    fm_buffer_add_text(
        text, series != FM_NONE && measure_of(line->stats) == FM_OF_LENGTHS ? "length of " : "");
    fm_buffer_add_span(text, line->path);
    fm_buffer_add_text(text, self->group.size > 0 ? " for " : "");
    fm_buffer_add_span(text, self->group);
    fm_buffer_add_format(text, ": present=%" PRIu64 " missing=%" PRIu64 " nulls=%" PRIu64,
                         line->stats->seen[FM_SEEN_PRESENT], line->missing, line->nulls);
    if (count_other(line) > 0) {
        fm_buffer_add_format(text, " other=%" PRIu64, count_other(line));
    }
    fm_plot_text(job, fm_buffer_span(text));
    if (series != FM_NONE) {
        fm_buffer_clear(text);
        add_named(self, text, series, COLUMN_MIN);
        for (size_t i = self->wanted->first; i < self->wanted->count; i++) {
            add_named(self, text, series, COLUMNS + i);
        }
        add_named(self, text, series, COLUMN_MAX);
        fm_plot_text(job, fm_buffer_span(text));
        fm_plot_histogram(job, &self->histograms[series]);
    }
    return fm_plot_emit(job, error);
}

/* `places` is how many records, or elements of the nearest array, could have had the children. */
static bool write_children(report *self, const fm_branch *parent, uint64_t places, fm_error *error)
{
    const size_t prefix = self->path.size;
    for (size_t at = parent->first; at != FM_NONE;) {
        const fm_branch *branch = &fm_stats_at(self->stats, at)->branch;
        const fm_path_stats *path = fm_stats_at(self->stats, at)->stats;
        const uint64_t *seen = path->seen;
        const uint64_t present = seen[FM_SEEN_PRESENT];
        const bool is_member = places > 0 && !fm_span_is(branch->step, FM_ELEMENT_STEP);
        const uint64_t expected = is_member ? FM_MAX(places, present) : present;
        const path_line line = {path, fm_tree_path(&self->path, prefix, branch),
                                seen[FM_SEEN_MISSING] + expected - present,
                                seen[FM_SEEN_NULLS] +
                                    (measure_of(path) == FM_OF_NUMBERS ? seen[FM_SEEN_MARKS] : 0)};
        if (branch->first == FM_NONE || seen[FM_SEEN_OBJECTS] < present) {
            note_other_mark(self->job, &line);
            if (!fm_buffer_check(&self->path, error) ||
                !(self->histograms != NULL ? plot_line : write_line)(self, &line, error)) {
                return false;
            }
            self->written++;
        }
        if (!write_children(self, branch, expected, error)) {
            return false;
        }
        at = branch->next;
    }
    return true;
}

bool fm_stats_report(fm_job *lead, fm_error *error)
{
    fm_stats *stats = lead->state;
    report self = {lead, stats, .wanted = &((const fm_stats_settings *)lead->settings)->quantiles};
    size_t at = FM_NONE;
    bool ok = fm_fields_check_used(&stats->fields, lead, error) &&
              fm_tree_link(&stats->tree, &at, error) && list_series(&self, error);
    if (ok) {
        renumber_logs(stats);
    }
    fm_figure *figures =
        ok ? fm_find_quantiles(&stats->log, self.wanted, self.series, self.series_count, error)
           : NULL;
    ok = figures != NULL;
    if (ok && lead->draws) {
        self.histograms = fm_make_histograms(&stats->log, self.series, self.series_count, error);
        ok = self.histograms != NULL;
    }
    while (ok && at != FM_NONE) {
        const fm_stats_branch *group = fm_stats_at(stats, at);
        self.group = group->spelling.data != NULL ? group->spelling : group->branch.step;
        fm_buffer_clear(&self.path);
        ok = write_children(&self, &group->branch, 0, error);
        at = group->branch.next;
    }
    free(figures);
    free(self.series);
    free(self.histograms);
    fm_buffer_free(&self.path);
    return ok;
}
