/*
 * The count, sum and sum of squares of figures, with no rounding, so the order of adding and
 * merging changes nothing. Zeroed moments are ready.
 */
#ifndef FM_DEEPMAP_VERBS_INSPECT_MOMENTS_H
#define FM_DEEPMAP_VERBS_INSPECT_MOMENTS_H

#include "deepmap/verbs/inspect/figure.h"

__extension__ typedef __int128 fm_wide_group;

/* Groups of nine digits, the lowest first. They are wide, so carrying can wait until the end. */
typedef struct {
    fm_wide_group *groups;
    int place; /* of the lowest */
    int count;
} fm_exact_sum;

typedef struct {
    fm_figure least;
    fm_figure greatest;
    uint64_t count;
    bool has_fraction;
    fm_exact_sum sum;
    fm_exact_sum squares;
} fm_moments;

bool fm_moments_add(fm_moments *moments, fm_figure figure, fm_error *error);
bool fm_moments_merge(fm_moments *moments, const fm_moments *other, fm_error *error);

/*
 * Each appends a JSON number, for a count above 0. The sum is exact, and the others are rounded to
 * a double. The deviation is the population's.
 */
void fm_add_sum(fm_buffer *out, const fm_moments *moments);
void fm_add_mean(fm_buffer *out, const fm_moments *moments);
void fm_add_deviation(fm_buffer *out, const fm_moments *moments);

void fm_moments_free(fm_moments *moments);

#endif
