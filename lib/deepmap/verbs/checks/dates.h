/*
 * The bound of --since or --before. An ISO date or time compares as a time, and any other by code
 * points.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_DATES_H
#define FM_DEEPMAP_VERBS_CHECKS_DATES_H

#include "base/error.h"
#include "text/iso_time.h"

typedef struct {
    fm_span text; /* without data if there is no bound */
    bool is_date; /* with more than a year, which comes first */
    bool is_iso;
    fm_iso_time time;
} fm_bound;

typedef enum {
    FM_SIDE_BEFORE,
    FM_SIDE_SINCE,
    FM_SIDE_OTHER_SPELLING, /* with these two there is no telling */
    FM_SIDE_LACKS_ZONE,
} fm_side;

/* It borrows the text, which may be NULL. */
bool fm_bound_parse(fm_bound *bound, const char *option, const char *text, fm_error *error);

fm_side fm_bound_side_of(const fm_bound *bound, fm_span text);

#endif
