/*
 * Dates and times as ISO 8601 and databases write them: 2024, 2024-01-31, 2024-01-31T09:30,
 * 2024-01-31 09:30:00.25+01:00. One that stops early stands for the start of its year, month or
 * day.
 */
#ifndef FM_TEXT_ISO_TIME_H
#define FM_TEXT_ISO_TIME_H

#include "base/span.h"

#include <stdint.h>

/* It points into its text. */
typedef struct {
    int64_t clock;    /* seconds as its own zone counts them, from a day long ago */
    fm_span fraction; /* the digits after those, with no zero at the end */
    int64_t offset;   /* of the zone, in seconds ahead of UTC */
    bool has_time;
    bool has_zone;
} fm_iso_time;

typedef enum {
    FM_ISO_NONE,
    FM_ISO_DATE_FIRST, /* a whole date, and then something else; only the date is read */
    FM_ISO_WHOLE,
} fm_iso_extent;

fm_iso_extent fm_iso_time_parse(fm_span text, fm_iso_time *time);

/* Below, at or above zero as `a` is before, at or after `b`. Zones count only if both have one. */
int fm_iso_time_compare(const fm_iso_time *a, const fm_iso_time *b);

#endif
