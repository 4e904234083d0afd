/*
 * Parquet's dates, times and timestamps as ISO 8601 text, and back. The calendar is the Gregorian
 * one throughout. A year outside 0000 to 9999 has a sign.
 */
#ifndef FM_FORMAT_PARQUET_CALENDAR_H
#define FM_FORMAT_PARQUET_CALENDAR_H

#include "format/parquet/schema.h"

enum {
    FM_CALENDAR_ROOM = 48,
};

/* Returns the end of the text. A time may be outside a day, as fastparquet stores durations. */
char *fm_calendar_write(char *to, const fm_parquet_type *type, const char *value);

/*
 * Fills the type's `width` bytes. False unless the text is as fm_calendar_write would have it, or
 * has fewer digits after the seconds.
 */
bool fm_calendar_parse(fm_span text, const fm_parquet_type *type, char *value);

#endif
