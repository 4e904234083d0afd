/*
 * All the figures that one thread has met, each under the number of its series, in bounded memory.
 * Equal ones are counted in a table. When that is full it goes to a scratch file and starts afresh.
 *
 * No sketch is used, since those that keep a bound on the rank for any data depend on the order in
 * which they are filled and merged. Set `scratch.folder` and leave the rest zero.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_FIGURE_LOG_H
#define FM_DEEPMAP_VERBS_INSPECT_FIGURE_LOG_H

#include "deepmap/verbs/inspect/figure.h"
#include "os/scratch.h"

typedef struct fm_figure_log {
    fm_scratch scratch;
    uint64_t spilled; /* entries */
    struct fm_figure_entry *slots;
    size_t slot_count;
    size_t used;

    /* Set before reading. The log frees `readers`. */
    size_t *readers; /* for each series, its number in a reading, or FM_NONE to skip it */
    size_t series_count;
    struct fm_figure_log *next; /* to be read with this one, or NULL */
} fm_figure_log;

bool fm_figure_log_add(fm_figure_log *log, size_t series, fm_figure figure, fm_error *error);

typedef void fm_figure_visit(void *context, size_t series, fm_figure figure, uint32_t count);

/* Goes through a chain of logs, in no fixed order. One figure may come several times. */
bool fm_figure_logs_read(const fm_figure_log *first, fm_figure_visit *visit, void *context,
                         fm_error *error);

void fm_figure_log_free(fm_figure_log *log);

#endif
