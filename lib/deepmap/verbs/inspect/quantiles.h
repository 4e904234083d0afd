/*
 * Exact quantiles of logged figures, without sorting them. Each reading of the logs counts the
 * figures in bins, and narrows every search to the bin that holds its rank. A few readings suffice.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_QUANTILES_H
#define FM_DEEPMAP_VERBS_INSPECT_QUANTILES_H

#include "deepmap/verbs/inspect/figure_log.h"
#include "deepmap/verbs/inspect/moments.h"

enum {
    FM_MOST_QUANTILES = 128,
};

/* The first two of those for a plot, whose histogram needs them. */
enum {
    FM_P1,
    FM_P99,
};

typedef struct {
    uint64_t parts[FM_MOST_QUANTILES + 2]; /* in millionths of a per cent */
    size_t first;                          /* of those that the user asked for */
    size_t count;
} fm_quantiles;

typedef struct {
    const fm_moments *moments;
    fm_figure *quantiles; /* for each, the least figure that so many per cent do not exceed */
} fm_distribution;

/* The text has per cents with commas between. */
bool fm_quantiles_parse(fm_quantiles *wanted, const char *text, bool plots, fm_error *error);

/* Appends a name such as p99.9. */
void fm_quantiles_add_name(const fm_quantiles *wanted, size_t which, fm_buffer *out);

/* Fills the quantiles of each series. The caller frees the result, which holds them; or NULL. */
fm_figure *fm_find_quantiles(const fm_figure_log *logs, const fm_quantiles *wanted,
                             fm_distribution *series, size_t count, fm_error *error);

#endif
