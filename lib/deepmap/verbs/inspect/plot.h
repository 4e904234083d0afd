/*
 * --plot: rows of a label, a count, its share and a bar, as text for a terminal. All is composed in
 * job->out. Users' text is shown with control and invisible characters escaped as JSON would.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_PLOT_H
#define FM_DEEPMAP_VERBS_INSPECT_PLOT_H

#include "deepmap/engine/job.h"

typedef struct {
    fm_span label;
    uint64_t count;
} fm_bar;

/* Appends a line of text, broken at spaces where it is too wide. */
void fm_plot_text(fm_job *job, fm_span text);

/* Appends the rows. Those of a histogram have their labels on the right, and a running share. */
void fm_plot_bars(fm_job *job, const fm_bar *bars, size_t count, bool is_histogram);

/* Writes job->out, and clears it. */
bool fm_plot_emit(fm_job *job, fm_error *error);

#endif
