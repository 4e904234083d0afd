#include "cli/console.h"

#include "os/descriptor.h"
#include "text/utf8.h"
#include "json/write.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static const char erase_line[] = "\r\033[K";

/* One write, so that the messages of a pipeline do not interleave. A failure has nowhere to go. */
static void say(const char *text)
{
    fm_write_all(STDERR_FILENO, fm_span_of(text));
}

void fm_console_clear(fm_console *console)
{
    if (console->line_is_shown) {
        say(erase_line);
        console->line_is_shown = false;
    }
}

void fm_console_print(fm_console *console, const char *prefix, const fm_error *message)
{
    char line[32] = "";
    char plain[sizeof *message + 128];
    char escaped[2 * sizeof plain];
    if (message->source[0] != '\0' && message->line != 0) {
        snprintf(line, sizeof line, ":%" PRIu64, message->line);
    }
    snprintf(plain, sizeof plain, "%s: %s%s%s%s%s", console->cli->command->name, message->source,
             line, message->source[0] != '\0' ? ": " : "", prefix, message->text);
    fm_escape_controls(fm_span_of(plain), escaped, sizeof escaped - 1);
    memcpy(escaped + strlen(escaped), "\n", sizeof "\n");
    fm_console_clear(console);
    say(escaped);
}

static void take_message(void *context, fm_severity severity, const fm_error *message)
{
    static const char *const prefixes[] = {"note: ", "warning: ", ""};
    fm_console *console = context;
    if (!console->cli->quiet || severity == FM_PROBLEM) {
        fm_console_print(console, prefixes[severity], message);
    }
}

static void show_progress(fm_console *console, uint64_t done, uint64_t total, double seconds)
{
    const double rate = (double)done / FM_MAX(seconds, 0.001);
    char share[64] = "";
    char text[256];
    if (total > 0 && done > 0 && done <= total) {
        const uint64_t left = (uint64_t)((double)(total - done) / rate + 0.5);
        snprintf(share, sizeof share, ", %d%%, %" PRIu64 ":%02d left",
                 (int)(100.0 * (double)done / (double)total), left / 60, (int)(left % 60));
    }
    snprintf(text, sizeof text, "%s%s: %s %s at %s/s%s%s", console->is_terminal ? erase_line : "",
             console->cli->command->name, console->activity, fm_describe_size(done).text,
             fm_describe_size((uint64_t)rate).text, share, console->is_terminal ? "" : "\n");
    say(text);
    console->line_is_shown = console->is_terminal;
}

static void take_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
    fm_console *console = context;
    const double now = fm_clock_seconds();
    if (console->activity == NULL || strcmp(console->activity, activity) != 0) {
        console->activity_started = console->activity == NULL ? console->started : now;
        console->activity = activity;
    }
    if (now - console->started >= 1 && fm_throttle_passes(&console->throttle, now)) {
        show_progress(console, done, total, now - console->activity_started);
    }
}

void fm_console_attach(fm_console *console, fm_cli *cli)
{
    *console = (fm_console){cli, fm_clock_seconds(), isatty(STDERR_FILENO) != 0, .activity = NULL};
    console->throttle.interval = console->is_terminal ? 0.2 : 5;
    /* Data on a terminal is its own progress, and a progress line would garble it. */
    const bool data_on_terminal =
        fm_is_standard_stream(cli->destination.path) && isatty(STDOUT_FILENO);
    const bool shown = cli->progress || (!cli->quiet && console->is_terminal && !data_on_terminal);
    cli->reporter =
        (fm_reporter){take_message, shown ? take_progress : NULL, console, .totals = {0}};
}

static void add_count(fm_buffer *line, const char *key, uint64_t count)
{
    fm_json_add_key(line, key);
    fm_add_unsigned(line, count);
}

static void add_seed(fm_buffer *line, const char *seed)
{
    fm_json_add_key(line, "seed");
    if (seed == NULL) {
        fm_buffer_add_text(line, "null");
    } else {
        const bool is_text = fm_utf8_valid_size(fm_span_of(seed)) == strlen(seed);
        fm_json_add_string(line, fm_span_of(is_text ? seed : FM_SHOW_TEXT(seed)));
    }
}

static void add_steps(fm_buffer *line, const fm_cli *first)
{
    for (const fm_cli *cli = first; cli != NULL; cli = cli->next) {
        const fm_chain_step *step = cli->steps[0];
        const fm_chain_step *more = cli->steps[1];
        fm_buffer_add_format(line, "%s{\"step\":\"%s\",\"seconds\":%.3f",
                             cli == first ? ",\"steps\":[" : ",", step->name,
                             FM_MAX(step->seconds + (more != NULL ? more->seconds : 0), 0.0));
        add_count(line, "records", step->records);
        add_count(line, "records_written", (more != NULL ? more : step)->records_written);
        add_seed(line, cli->seed);
        fm_buffer_add_text(line, cli->next != NULL ? "}" : "}]");
    }
}

bool fm_console_print_stats(const fm_console *console, fm_error *error)
{
    const fm_totals *totals = &console->cli->reporter.totals;
    const fm_cli *first = console->cli->first;
    const fm_cli *seeded = first;
    while (seeded->seed == NULL && seeded->next != NULL) {
        seeded = seeded->next;
    }
    fm_buffer line = {0};
    fm_buffer_add_format(&line, "{\"seconds\":%.3f", fm_clock_seconds() - console->started);
    add_count(&line, "records", totals->records);
    add_count(&line, "bytes", totals->bytes);
    add_count(&line, "records_written", totals->records_written);
    add_count(&line, "bytes_written", totals->bytes_written);
    add_seed(&line, seeded->seed);
    if (first->command->add_stats != NULL) {
        first->command->add_stats(first, &line);
    }
    if (first->next != NULL) {
        add_steps(&line, first);
    }
    fm_buffer_add_text(&line, "}\n");
    const bool ok =
        fm_buffer_check(&line, error) && (fm_write_all(STDERR_FILENO, fm_buffer_span(&line)) ||
                                          fm_fail_system(error, "standard error", "write"));
    fm_buffer_free(&line);
    return ok;
}
