/*
 * What the library has to say besides data and its one final error goes to a reporter, which the
 * command supplies. A zeroed reporter is valid and keeps only the totals.
 */
#ifndef FM_BASE_REPORTER_H
#define FM_BASE_REPORTER_H

#include "base/error.h"

typedef enum {
    FM_NOTE,    /* something was decided or skipped for the user */
    FM_WARNING, /* the result may not be what the user meant */
    FM_PROBLEM, /* one of several faults in a run that will fail; shown under --quiet too */
} fm_severity;

typedef struct {
    uint64_t records; /* read */
    uint64_t bytes;   /* read, after decompression */
    uint64_t records_written;
    uint64_t bytes_written; /* before compression */
} fm_totals;

typedef struct {
    void (*message)(void *context, fm_severity severity, const fm_error *message);
    void (*progress)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *context;
    fm_totals totals;
} fm_reporter;

/* `source` may be NULL and `line` 0. */
void fm_report(fm_reporter *reporter, fm_severity severity, const char *source, uint64_t line,
               const char *format, ...) FM_PRINTF(5, 6);

/*
 * Says that `done` of `total` bytes (0 if unknown) of an activity such as "reading" are through.
 * It reads the clock, so call it for each block and not for each record.
 */
void fm_report_progress(fm_reporter *reporter, const char *activity, uint64_t done, uint64_t total);

#endif
