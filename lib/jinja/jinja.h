/*
 * The part of Jinja that chat templates use, as transformers sets it up: an immutable sandbox with
 * trim_blocks, lstrip_blocks, break and continue, its own tojson, raise_exception and strftime_now.
 * Anything else is refused by name. feedmill-chat(7) lists what there is.
 *
 *     fm_jinja_template *template = fm_jinja_compile(source, error);
 *     on each thread, a renderer: fm_jinja_render(renderer, template, &request, &text, error);
 *
 * A template never changes once it is compiled, so threads share it. It can reach nothing but the
 * variables that it is given. An error has no source, and its line is the template's.
 */
#ifndef FM_JINJA_JINJA_H
#define FM_JINJA_JINJA_H

#include "jinja/value.h"

#include <time.h>

typedef struct fm_jinja_template fm_jinja_template;
typedef struct fm_jinja_renderer fm_jinja_renderer;

typedef struct {
    const fm_jinja_member *variables; /* of two with one name, the later counts */
    size_t variable_count;
    const struct tm *now; /* for strftime_now, which fails if this is NULL */
    uint64_t most_steps;  /* a step is an expression, an item, or 16 bytes of text */
    size_t most_bytes;    /* of values and text together; no more than 2 GiB is ever allowed */
} fm_jinja_request;

/* It lasts until the renderer is next used. */
typedef struct {
    fm_span text;
    const fm_jinja_run *runs; /* in order; all other bytes are the template's own */
    size_t run_count;
} fm_jinja_text;

/* The source need not last. NULL on failure. */
fm_jinja_template *fm_jinja_compile(fm_span source, fm_error *error);

/* Whether the template has this word as a name or as a whole string. */
bool fm_jinja_mentions(const fm_jinja_template *template, const char *word);

/* Harmless on NULL. */
void fm_jinja_template_free(fm_jinja_template *template);

/* NULL if memory runs out. */
fm_jinja_renderer *fm_jinja_renderer_open(void);

bool fm_jinja_render(fm_jinja_renderer *renderer, const fm_jinja_template *template,
                     const fm_jinja_request *request, fm_jinja_text *text, fm_error *error);

/* Harmless on NULL. */
void fm_jinja_renderer_close(fm_jinja_renderer *renderer);

#endif
