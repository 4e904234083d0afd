#include "base/reporter.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* In a log, the source's name follows this unless it is a case's, and then the text. */
typedef struct {
    const fm_notice *notice; /* NULL for a message */
    const char *source;
    uint64_t line;
    uint64_t count;
    fm_severity severity;
} log_entry;

static void add_to_log(fm_buffer *log, const log_entry *entry, const char *source, const char *text)
{
    fm_buffer_add(log, entry, sizeof *entry);
    fm_buffer_add(log, source, strlen(source) + 1);
    fm_buffer_add(log, text, strlen(text) + 1);
}

void fm_report(fm_reporter *reporter, fm_severity severity, const char *source, uint64_t line,
               const char *format, ...)
{
    if (reporter->message == NULL && reporter->log == NULL) {
        return;
    }
    fm_error message = {.kind = FM_ERROR_FAILURE, .line = line};
    snprintf(message.source, sizeof message.source, "%s", source == NULL ? "" : source);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    if (reporter->log != NULL) {
        add_to_log(reporter->log, &(log_entry){.line = line, .severity = severity}, message.source,
                   message.text);
    } else {
        reporter->message(reporter->context, severity, &message);
    }
}

void fm_report_case(fm_reporter *reporter, const fm_notice *notice, const char *source,
                    uint64_t line, uint64_t count, const char *format, ...)
{
    fm_cases *cases = reporter->cases;
    while (cases < reporter->cases + reporter->notice_count && cases->notice != notice) {
        cases++;
    }
    if (cases == reporter->cases + FM_MOST_NOTICES) {
        return;
    }
    const bool is_first = cases == reporter->cases + reporter->notice_count;
    if (is_first) {
        reporter->notice_count++;
        *cases = (fm_cases){notice, 0, source, line, ""};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(cases->details, sizeof cases->details, format, arguments);
        va_end(arguments);
    }
    cases->count += count;
    if (reporter->log != NULL) {
        add_to_log(reporter->log, &(log_entry){notice, source, line, count, notice->severity}, "",
                   is_first ? cases->details : "");
    }
}

void fm_report_log(fm_reporter *reporter, fm_span log, const char *source, uint64_t lines_before,
                   uint64_t last_line)
{
    while (log.size > 0) {
        log_entry entry;
        memcpy(&entry, log.data, sizeof entry);
        const char *name = log.data + sizeof entry;
        const char *text = name + strlen(name) + 1;
        log = fm_span_between(text + strlen(text) + 1, log.data + log.size);
        entry.source = name[0] != '\0' ? name : entry.source;
        if (entry.source == NULL && entry.line != 0) {
            if (entry.line > last_line) {
                continue;
            }
            entry.source = source;
            entry.line += lines_before;
        }
        if (entry.notice != NULL) {
            fm_report_case(reporter, entry.notice, entry.source, entry.line, entry.count, "%s",
                           text);
        } else {
            fm_report(reporter, entry.severity, entry.source, entry.line, "%s", text);
        }
    }
}

static int compare_cases(const void *a, const void *b)
{
    const fm_cases *one = a;
    const fm_cases *other = b;
    return one->line != other->line ? FM_COMPARE(one->line, other->line)
                                    : strcmp(one->details, other->details);
}

/* They are sorted, since the order in which they were counted can depend on the blocks. */
void fm_report_cases(fm_reporter *reporter)
{
    qsort(reporter->cases, reporter->notice_count, sizeof *reporter->cases, compare_cases);
    for (size_t i = 0; i < reporter->notice_count; i++) {
        const fm_cases *cases = &reporter->cases[i];
        const fm_notice *notice = cases->notice;
        if (notice->one == NULL) {
            fm_report(reporter, notice->severity, cases->source, cases->line, "%s", cases->details);
        } else {
            fm_report(reporter, notice->severity, cases->source, cases->line, "%" PRIu64 " %s%s",
                      cases->count, cases->count == 1 ? notice->one : notice->many, cases->details);
        }
    }
    reporter->notice_count = 0;
}

void fm_report_progress(fm_reporter *reporter, const char *activity, uint64_t done, uint64_t total)
{
    if (reporter->progress != NULL) {
        reporter->progress(reporter->context, activity, done, total);
    }
}
