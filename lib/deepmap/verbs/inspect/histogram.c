#include "deepmap/verbs/inspect/histogram.h"

#include "deepmap/verbs/inspect/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_BINS = FM_MOST_EDGES - 2,
};

#define FINEST_STEP 1e-17L /* of the numbers' size, so that an edge's digits fit 64 bits */

typedef struct {
    fm_figure low;
    fm_figure high;
} figure_range;

/* A tail is left out if it is longer than half of what lies between the tails. */
static figure_range range_to_draw(const fm_distribution *series)
{
    const fm_moments *all = series->moments;
    const figure_range body = {series->quantiles[FM_P1], series->quantiles[FM_P99]};
    const long double low = fm_figure_value(body.low);
    const long double high = fm_figure_value(body.high);
    const long double reach = body.low == body.high ? HUGE_VALL : (high - low) / 2;
    return (figure_range){low - fm_figure_value(all->least) > reach ? body.low : all->least,
                          fm_figure_value(all->greatest) - high > reach ? body.high
                                                                        : all->greatest};
}

static void add_edges(fm_histogram *self, int64_t first, int64_t digit, int power, fm_figure high)
{
    for (int64_t at = first; at < first + FM_MOST_EDGES; at++) {
        char text[48];
        fm_figure edge = 0;
        snprintf(text, sizeof text, "%" PRId64 "e%d", at * digit, power);
        if (!fm_figure_parse(fm_span_of(text), &edge)) {
            continue;
        }
        self->edges[self->edge_count++] = edge;
        if (edge > high) {
            break;
        }
    }
}

/* Rounding here can only move the edges. What is counted between them is exact. */
static void choose_edges(fm_histogram *self, const fm_distribution *series)
{
    const fm_moments *moments = series->moments;
    if (moments->least == moments->greatest) {
        *self = (fm_histogram){{moments->least, moments->least + 1}, 2, .is_single = true};
        return;
    }
    const figure_range range = range_to_draw(series);
    const long double low = fm_figure_value(range.low);
    const long double high = fm_figure_value(range.high);
    long double step = fmaxl((high - low) / MOST_BINS, fmaxl(-low, high) * FINEST_STEP);
    step = moments->has_fraction ? step : fmaxl(step, 1);
    const int power = (int)floorl(log10l(step));
    const long double unit = powl(10, (long double)power);
    const long double units = step / unit * (1 - 1e-9L);
    const int64_t digit = units <= 1 ? 1 : units <= 2 ? 2 : units <= 5 ? 5 : 10;
    self->is_single = !moments->has_fraction && power == 0 && digit == 1;
    add_edges(self, (int64_t)floorl(low / (unit * (long double)digit) + 1e-9L), digit, power,
              range.high);
}

static void count_figure(void *context, size_t series, fm_figure figure, uint32_t count)
{
    fm_histogram *self = (fm_histogram *)context + series;
    size_t bin = 0;
    while (bin < self->edge_count && figure >= self->edges[bin]) {
        bin++;
    }
    self->counts[bin] += count;
}

fm_histogram *fm_make_histograms(const fm_figure_log *logs, const fm_distribution *series,
                                 size_t count, fm_error *error)
{
    fm_histogram *histograms = fm_allocate(count, sizeof *histograms, error);
    if (histograms == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        choose_edges(&histograms[i], &series[i]);
    }
    if (!fm_figure_logs_read(logs, count_figure, histograms, error)) {
        free(histograms);
        return NULL;
    }
    return histograms;
}

static void add_label(fm_buffer *text, const fm_histogram *self, size_t bin)
{
    if (bin > 0) {
        fm_add_figure(text, self->edges[bin - 1]);
    }
    if (bin == self->edge_count) {
        fm_buffer_add_text(text, " or more");
    } else if (bin == 0 || !self->is_single) {
        fm_buffer_add_text(text, bin == 0 ? "<" : " to <");
        fm_add_figure(text, self->edges[bin]);
    }
}

void fm_plot_histogram(fm_job *job, const fm_histogram *histogram)
{
    fm_bar bars[FM_MOST_EDGES + 1];
    size_t count = 0;
    fm_buffer *labels = &job->scratch;
    fm_buffer_clear(labels);
    for (size_t bin = 0; bin <= histogram->edge_count; bin++) {
        if (histogram->counts[bin] > 0 || (bin > 0 && bin < histogram->edge_count)) {
            const size_t start = labels->size;
            add_label(labels, histogram, bin);
            bars[count++] = (fm_bar){{NULL, labels->size - start}, histogram->counts[bin]};
        }
    }
    const char *next = fm_buffer_span(labels).data;
    for (size_t i = 0; i < count; next += bars[i++].label.size) {
        bars[i].label.data = next;
    }
    fm_plot_bars(job, bars, count, true);
}
