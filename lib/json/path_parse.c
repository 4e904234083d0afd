#include "text/number.h"
#include "json/path.h"
#include "json/scan.h"
#include "json/value.h"

#include <stdlib.h>

/* Each of these takes its part off `rest`, or returns false and leaves `rest` at the fault. */
typedef struct {
    fm_span rest;
    fm_scanner scanner;
    fm_buffer decoded;
    fm_arena *texts;
} path_parser;

static fm_span take_until(path_parser *parser, const char *stops)
{
    const fm_span taken = {parser->rest.data, strcspn(parser->rest.data, stops)};
    parser->rest = fm_span_after(parser->rest, taken.size);
    return taken;
}

/* A JSON string, or else what comes before one of `stops`. */
static bool take_text(path_parser *parser, const char *stops, fm_span *text)
{
    if (!fm_span_starts_with(parser->rest, "\"")) {
        *text = take_until(parser, stops);
        return text->size > 0;
    }
    fm_error fault;
    if (fm_json_scan(&parser->scanner, parser->rest, true, &fault) != FM_SCAN_DONE) {
        parser->decoded.failed |= fault.line == 0;
        return false;
    }
    *text = fm_json_string(parser->scanner.nodes, &parser->decoded);
    text->data = fm_arena_copy(parser->texts, *text);
    parser->decoded.failed |= text->data == NULL;
    parser->rest = fm_span_after(parser->rest, parser->scanner.used);
    return true;
}

static bool take_key(path_parser *parser, fm_span *key)
{
    return take_text(parser, ".[]\"", key);
}

static void skip_spaces(path_parser *parser)
{
    parser->rest = fm_span_after(parser->rest, strspn(parser->rest.data, " "));
}

/* The stops catch other languages' tests, such as .a!=b and a=='b', which would match nothing. */
static bool take_side(path_parser *parser, const char *stops, fm_span *text, bool *is_quoted)
{
    skip_spaces(parser);
    *is_quoted = fm_span_starts_with(parser->rest, "\"");
    if (strspn(parser->rest.data, "='") > 0 || !take_text(parser, stops, text)) {
        return false;
    }
    *text = *is_quoted ? *text : fm_span_trim(*text);
    skip_spaces(parser);
    return true;
}

static bool take_bound(path_parser *parser, int64_t *bound)
{
    const fm_span digits = fm_span_trim(take_until(parser, ":]"));
    return digits.size == 0 || fm_parse_signed(digits, bound);
}

/* What stands between brackets. */
static bool take_choice(path_parser *parser, fm_step *step)
{
    const char *rest = parser->rest.data;
    if (*rest == '"' || rest[strcspn(rest, "=]")] == '=') {
        if (!take_side(parser, "=.[!<>\"", &step->key, &step->is_quoted)) {
            return false;
        }
        step->kind = fm_span_take(&parser->rest, "=") ? FM_STEP_WHERE : FM_STEP_KEY;
        return step->kind == FM_STEP_KEY ||
               take_side(parser, "[]\"", &step->value, &step->is_quoted);
    }
    if (rest[strcspn(rest, ":]")] == ':') {
        step->kind = FM_STEP_SLICE;
        step->end = INT64_MAX;
        return take_bound(parser, &step->index) && fm_span_take(&parser->rest, ":") &&
               take_bound(parser, &step->end);
    }
    step->kind = *rest == ']' ? FM_STEP_EACH : FM_STEP_INDEX;
    return *rest == ']' || fm_parse_signed(take_until(parser, "]"), &step->index);
}

static bool take_step(path_parser *parser, fm_step *step)
{
    *step = (fm_step){FM_STEP_KEY, .key = fm_span_of("")};
    if (fm_span_take(&parser->rest, "..")) {
        step->kind = FM_STEP_DESCEND;
        return fm_span_take(&parser->rest, "[")
                   ? take_key(parser, &step->key) && fm_span_take(&parser->rest, "]")
                   : take_key(parser, &step->key);
    }
    if (!fm_span_take(&parser->rest, "[") && !fm_span_take(&parser->rest, ".[")) {
        return fm_span_take(&parser->rest, ".") && take_key(parser, &step->key);
    }
    return take_choice(parser, step) && fm_span_take(&parser->rest, "]");
}

/* .a[1:].b is short for .a[1:][].b. */
static bool add_step(fm_path *path, fm_step step, fm_error *error)
{
    /* Most paths have one step, and a template may have very many paths. */
    if (path->steps == NULL) {
        path->steps = malloc(2 * sizeof *path->steps);
        path->capacity = 2;
    }
    if (path->steps == NULL || !FM_RESERVE(path->steps, path->capacity, path->count + 2)) {
        return fm_fail_memory(error);
    }
    if (fm_step_names_key(&step) && fm_path_unsliced(path).count < path->count) {
        path->steps[path->count++] = (fm_step){FM_STEP_EACH, .key = fm_span_of("")};
    }
    path->steps[path->count++] = step;
    return true;
}

bool fm_path_parse(fm_path *path, const char *text, fm_error *error)
{
    *path = (fm_path){.text = text};
    if (text[0] != '.') {
        return add_step(path, (fm_step){.kind = FM_STEP_KEY, .key = fm_span_of(text)}, error);
    }
    path_parser parser = {.rest = fm_span_of(strcmp(text, ".") == 0 ? "" : text),
                          .texts = &path->keys};
    bool ok = true;
    while (ok && parser.rest.size > 0) {
        const fm_span start = parser.rest;
        fm_step step;
        const bool taken = take_step(&parser, &step);
        ok =
            fm_buffer_check(&parser.decoded, error) &&
            (taken
                 ? add_step(path, step, error)
                 : fm_fail_usage(error,
                                 "cannot read the path '%s' at '%s'; write steps like .a.b, .a[0], "
                                 ".a[], .a[1:3], .a[key=value], .[\"odd key\"] or ..name",
                                 FM_SHOW_TEXT(text), FM_SHOW(start)));
    }
    fm_scanner_free(&parser.scanner);
    fm_buffer_free(&parser.decoded);
    return ok;
}

void fm_path_free(fm_path *path)
{
    free(path->steps);
    fm_arena_free(&path->keys);
    *path = (fm_path){0};
}
