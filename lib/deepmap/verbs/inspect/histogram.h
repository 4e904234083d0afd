/*
 * Histograms of logged figures. Bins have a round width: 1, 2 or 5 times a power of ten. A far tail
 * beyond the 1st or 99th percentile gets one bin, so that a few outliers do not squash the rest.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_HISTOGRAM_H
#define FM_DEEPMAP_VERBS_INSPECT_HISTOGRAM_H

#include "deepmap/engine/job.h"
#include "deepmap/verbs/inspect/quantiles.h"

enum {
    FM_MOST_EDGES = 22,
};

typedef struct {
    fm_figure edges[FM_MOST_EDGES];
    size_t edge_count;
    uint64_t counts[FM_MOST_EDGES + 1]; /* below each edge, and then the rest */
    bool is_single;                     /* each bin between edges can hold only one value */
} fm_histogram;

/* One for each series, whose quantiles are known. The caller frees them. */
fm_histogram *fm_make_histograms(const fm_figure_log *logs, const fm_distribution *series,
                                 size_t count, fm_error *error);

/* Appends the rows to job->out, and uses job->scratch. */
void fm_plot_histogram(fm_job *job, const fm_histogram *histogram);

#endif
