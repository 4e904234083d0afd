#include "jinja/renderer.h"

#include "text/number.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_ROOM = 128 << 10,
};

void fm_jinja_stop(fm_jinja_renderer *renderer, const char *format, ...)
{
    *renderer->error = (fm_error){.kind = FM_ERROR_FAILURE, .line = renderer->line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(renderer->error->text, sizeof renderer->error->text, format, arguments);
    va_end(arguments);
    longjmp(renderer->escape, 1);
}

const char *fm_jinja_kind_name(fm_jinja_value value)
{
    static const char *const names[] = {"nothing",
                                        "an undefined value",
                                        "none",
                                        "a boolean",
                                        "an integer",
                                        "a float",
                                        "an integer of more than 64 bits",
                                        "a string",
                                        "a list",
                                        "a tuple",
                                        "a range",
                                        "a dict's view",
                                        "a generator",
                                        "a dict",
                                        "a namespace",
                                        "a loop",
                                        "a macro",
                                        "a function"};
    return names[value.kind];
}

void fm_jinja_cannot(fm_jinja_renderer *renderer, const char *action, fm_jinja_value value)
{
    if (value.kind == FM_JINJA_UNDEFINED && value.size > 0) {
        fm_jinja_stop(renderer, "cannot %s '%s', which is undefined", action,
                      FM_SHOW(fm_jinja_span(value)));
    }
    fm_jinja_stop(renderer, "cannot %s %s", action, fm_jinja_kind_name(value));
}

/* Stops unless `count` times `size` bytes are allowed beside the stack of text. */
static void pay_for_bytes(fm_jinja_renderer *renderer, size_t count, size_t size)
{
    const size_t stacked = renderer->text.size + renderer->run_count * sizeof *renderer->runs;
    if (count > INT32_MAX || count * size + stacked > renderer->bytes_left) {
        fm_jinja_stop(renderer, "the template needs more than the limit of %s",
                      fm_describe_size(FM_MIN(renderer->request->most_bytes, INT32_MAX)).text);
    }
    fm_jinja_spend(renderer, 1 + count * size / FM_JINJA_STEP_BYTES);
}

void *fm_jinja_allocate(fm_jinja_renderer *renderer, size_t count, size_t size)
{
    pay_for_bytes(renderer, count, size);
    size *= count;
    renderer->bytes_left -= size;
    size += -size % alignof(fm_jinja_value);
    if (size < FIRST_ROOM - renderer->first_used) {
        renderer->first_used += size;
        return renderer->first_room + renderer->first_used - size;
    }
    void *room = fm_arena_allocate(&renderer->arena, size);
    if (room == NULL) {
        fm_jinja_stop(renderer, "out of memory");
    }
    return room;
}

fm_jinja_mark fm_jinja_begin(fm_jinja_renderer *renderer)
{
    const fm_jinja_mark mark = {renderer->text.size, renderer->run_count, renderer->run_floor};
    renderer->run_floor = renderer->run_count;
    return mark;
}

void fm_jinja_add_bytes(fm_jinja_renderer *renderer, fm_span text)
{
    pay_for_bytes(renderer, text.size, 1);
    fm_buffer_add_span(&renderer->text, text);
    if (renderer->text.failed) {
        fm_jinja_stop(renderer, "out of memory");
    }
}

static void add_run(fm_jinja_renderer *renderer, size_t start, size_t end, uint32_t origin)
{
    if (renderer->run_count > renderer->run_floor) {
        fm_jinja_run *last = &renderer->runs[renderer->run_count - 1];
        if (last->origin == origin && last->end == start) {
            last->end = (uint32_t)end;
            return;
        }
    }
    if (!FM_RESERVE(renderer->runs, renderer->run_capacity, renderer->run_count + 1)) {
        fm_jinja_stop(renderer, "out of memory");
    }
    renderer->runs[renderer->run_count++] = (fm_jinja_run){(uint32_t)start, (uint32_t)end, origin};
}

/* Gives the origins of `string` to the text from `place` to the top of the stack. */
static void add_origins(fm_jinja_renderer *renderer, fm_jinja_value string, size_t place)
{
    const size_t top = renderer->text.size;
    if (!string.is_mixed) {
        if (string.origin != 0) {
            add_run(renderer, place, top, string.origin);
        }
        return;
    }
    const fm_jinja_origins *origins = string.origins;
    const size_t start = (size_t)(string.text - origins->base);
    const size_t end = start + string.size;
    size_t first = 0;
    for (size_t after = origins->count; first < after;) {
        const size_t middle = (first + after) / 2;
        if (origins->runs[middle].end < start) {
            first = middle + 1;
        } else {
            after = middle;
        }
    }
    for (size_t i = first; i < origins->count && origins->runs[i].start <= end; i++) {
        const fm_jinja_run run = origins->runs[i];
        const size_t from = FM_MAX(run.start, start);
        const size_t to = FM_MIN(run.end, end);
        fm_jinja_spend(renderer, 1);
        if (from < to || run.start == run.end || start == end) {
            add_run(renderer, from == end ? top : place + from - start,
                    to == end ? top : place + to - start, run.origin);
        }
    }
}

void fm_jinja_add_string(fm_jinja_renderer *renderer, fm_jinja_value string)
{
    fm_jinja_add_instead(renderer, fm_jinja_span(string), string);
}

void fm_jinja_add_instead(fm_jinja_renderer *renderer, fm_span text, fm_jinja_value replaced)
{
    const size_t place = renderer->text.size;
    fm_jinja_add_bytes(renderer, text);
    add_origins(renderer, replaced, place);
}

fm_jinja_value fm_jinja_finish(fm_jinja_renderer *renderer, fm_jinja_mark mark)
{
    const fm_span text = fm_span_after(fm_buffer_span(&renderer->text), mark.size);
    const size_t count = renderer->run_count - mark.run_count;
    renderer->text.size = mark.size;
    renderer->run_count = mark.run_count;
    renderer->run_floor = mark.outer_floor;

    char *copy = memcpy(fm_jinja_allocate(renderer, text.size, 1), text.data, text.size);
    fm_jinja_value string = fm_jinja_string((fm_span){copy, text.size}, 0);
    if (count > 0) {
        fm_jinja_origins *origins =
            fm_jinja_allocate(renderer, sizeof *origins + count * sizeof(fm_jinja_run), 1);
        origins->base = copy;
        origins->count = count;
        for (size_t i = 0; i < count; i++) {
            origins->runs[i] = renderer->runs[mark.run_count + i];
            origins->runs[i].start -= (uint32_t)mark.size;
            origins->runs[i].end -= (uint32_t)mark.size;
        }
        string.is_mixed = true;
        string.origins = origins;
    }
    return string;
}

fm_jinja_renderer *fm_jinja_renderer_open(void)
{
    fm_jinja_renderer *renderer = calloc(1, sizeof *renderer);
    if (renderer != NULL && (renderer->first_room = malloc(FIRST_ROOM)) == NULL) {
        free(renderer);
        return NULL;
    }
    return renderer;
}

bool fm_jinja_render(fm_jinja_renderer *renderer, const fm_jinja_template *template,
                     const fm_jinja_request *request, fm_jinja_text *text, fm_error *error)
{
    fm_arena_free(&renderer->arena);
    fm_buffer_clear(&renderer->text);
    renderer->first_used = renderer->run_count = renderer->run_floor = 0;
    renderer->line = renderer->depth = 0;
    renderer->scope = NULL;
    renderer->template = template;
    renderer->request = request;
    renderer->steps_left = (int64_t)request->most_steps;
    renderer->bytes_left = FM_MIN(request->most_bytes, INT32_MAX);
    renderer->error = error;
    if (setjmp(renderer->escape) != 0) {
        return false;
    }
    fm_jinja_run_template(renderer);
    *text = (fm_jinja_text){fm_buffer_span(&renderer->text), renderer->runs, renderer->run_count};
    return fm_buffer_check(&renderer->scratch, error);
}

void fm_jinja_renderer_close(fm_jinja_renderer *renderer)
{
    if (renderer != NULL) {
        free(renderer->first_room);
        fm_arena_free(&renderer->arena);
        fm_buffer_free(&renderer->text);
        fm_buffer_free(&renderer->scratch);
        free(renderer->runs);
        free(renderer);
    }
}
