#include "deepmap/verbs/inspect/plot.h"

#include "text/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

enum {
    USUAL_WIDTH = 80,
    LEAST_WIDTH = 30,
    MOST_WIDTH = 1000,
    SHARE_WIDTH = 7, /* " 100.0%" */
    SHORTEST_BAR = 4,
    ELLIPSIS_WIDTH = 3,
};

static size_t plot_width(void)
{
    const char *columns = getenv("COLUMNS");
    uint64_t width = 0;
    struct winsize window;
    if ((columns == NULL || !fm_parse_unsigned(fm_span_of(columns), &width)) &&
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) {
        width = window.ws_col;
    }
    return width == 0 ? USUAL_WIDTH : (size_t)FM_MAX(FM_MIN(width, MOST_WIDTH), LEAST_WIDTH);
}

typedef struct {
    char text[16];
    size_t width;
} glyph;

static glyph take_glyph(fm_span *text)
{
    glyph shown = {0};
    uint32_t code = 0;
    size_t size = fm_utf8_decode(*text, &code);
    const utf8proc_category_t kind = utf8proc_category((int32_t)code);
    if (size == 0) {
        shown = (glyph){"?", 1};
        size = 1;
    } else if (kind != UTF8PROC_CATEGORY_CC && kind != UTF8PROC_CATEGORY_CF &&
               kind != UTF8PROC_CATEGORY_ZL && kind != UTF8PROC_CATEGORY_ZP) {
        memcpy(shown.text, text->data, size);
        shown.width = (size_t)utf8proc_charwidth((int32_t)code);
    } else if (code < 0x10000) {
        shown.width = (size_t)snprintf(shown.text, sizeof shown.text, "\\u%04x", code);
    } else {
        shown.width = (size_t)snprintf(shown.text, sizeof shown.text, "\\u%04x\\u%04x",
                                       (uint16_t)(0xd7c0 + (code >> 10)), 0xdc00 + (code & 0x3ff));
    }
    *text = fm_span_after(*text, size);
    return shown;
}

/* The columns that the text takes, counted no further than just past `most`. */
static size_t width_of(fm_span text, size_t most)
{
    size_t width = 0;
    while (text.size > 0 && width <= most) {
        width += take_glyph(&text).width;
    }
    return width;
}

/* Appends as much as fits, and returns its width. */
static size_t add_within(fm_buffer *out, fm_span text, size_t most)
{
    const bool is_cut = width_of(text, most) > most;
    size_t width = is_cut ? ELLIPSIS_WIDTH : 0;
    while (text.size > 0) {
        const glyph next = take_glyph(&text);
        if (width + next.width > most) {
            break;
        }
        fm_buffer_add_text(out, next.text);
        width += next.width;
    }
    fm_buffer_add_text(out, is_cut ? "..." : "");
    return width;
}

static void add_run(fm_buffer *out, char byte, size_t count)
{
    while (count-- > 0) {
        fm_buffer_add_byte(out, byte);
    }
}

void fm_plot_text(fm_job *job, fm_span text)
{
    const size_t most = plot_width();
    size_t column = 0;
    fm_span word;
    for (bool is_first = true; fm_span_split(&text, ' ', &word); is_first = false) {
        if (!is_first) {
            const bool fits = column + 1 + width_of(word, most) <= most;
            fm_buffer_add_byte(&job->out, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        column += add_within(&job->out, word, most);
    }
    fm_buffer_add_byte(&job->out, '\n');
}

/* Only none is shown as 0.0%, and only all as 100.0%. */
static void add_share(fm_buffer *out, uint64_t count, uint64_t total)
{
    const double percent = 100.0 * (double)count / (double)total;
    if (count > 0 && percent < 0.05) {
        fm_buffer_add_text(out, "  <0.1%");
    } else if (count < total && percent >= 99.95) {
        fm_buffer_add_text(out, " >99.9%");
    } else {
        fm_buffer_add_format(out, " %5.1f%%", percent);
    }
}

void fm_plot_bars(fm_job *job, const fm_bar *bars, size_t count, bool is_histogram)
{
    fm_buffer *out = &job->out;
    const size_t width = plot_width();
    uint64_t total = 0;
    uint64_t greatest = 1;
    size_t label_width = 0;
    for (size_t i = 0; i < count; i++) {
        total += bars[i].count;
        greatest = FM_MAX(greatest, bars[i].count);
        label_width = FM_MAX(label_width, width_of(bars[i].label, width));
    }
    const int digits = snprintf(NULL, 0, "%" PRIu64, greatest);
    const size_t figures = (size_t)digits + 2 + (size_t)SHARE_WIDTH * (is_histogram ? 2 : 1);
    const size_t room = FM_MAX(width, figures + 2 * (size_t)SHORTEST_BAR) - figures;
    label_width = FM_MIN(label_width, is_histogram ? room - SHORTEST_BAR : room / 2);
    uint64_t so_far = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t indent =
            is_histogram ? label_width - FM_MIN(width_of(bars[i].label, width), label_width) : 0;
        add_run(out, ' ', indent);
        add_run(out, ' ', label_width - indent - add_within(out, bars[i].label, label_width));
        fm_buffer_add_format(out, " %*" PRIu64, digits, bars[i].count);
        add_share(out, bars[i].count, total);
        so_far += bars[i].count;
        if (is_histogram) {
            add_share(out, so_far, total);
        }
        const fm_uint128 length = (fm_uint128)bars[i].count * (room - label_width);
        add_run(out, ' ', bars[i].count > 0);
        add_run(out, '#', (size_t)((length + greatest - 1) / greatest));
        fm_buffer_add_byte(out, '\n');
    }
}

bool fm_plot_emit(fm_job *job, fm_error *error)
{
    const fm_span text = fm_buffer_span(&job->out);
    fm_buffer_clear(&job->out);
    return fm_buffer_check(&job->out, error) && fm_buffer_check(&job->scratch, error) &&
           fm_job_put_lines(job, text, error);
}
