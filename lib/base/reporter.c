#include "base/reporter.h"

#include <stdarg.h>
#include <stdio.h>

void fm_report(fm_reporter *reporter, fm_severity severity, const char *source, uint64_t line,
               const char *format, ...)
{
    if (reporter->message == NULL) {
        return;
    }
    fm_error message = {.kind = FM_ERROR_FAILURE, .line = line};
    snprintf(message.source, sizeof message.source, "%s", source == NULL ? "" : source);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    reporter->message(reporter->context, severity, &message);
}

void fm_report_progress(fm_reporter *reporter, const char *activity, uint64_t done, uint64_t total)
{
    if (reporter->progress != NULL) {
        reporter->progress(reporter->context, activity, done, total);
    }
}
