#include "format/json/descent.h"

#include "json/value.h"
#include "json/write.h"

enum {
    LONGEST_SCANNED = 16 << 10, /* a longer container is entered */
    LONGEST_OUTLINE = 64 << 10,
};

bool fm_json_can_descend(const fm_path *path)
{
    bool can = path->count > 0;
    for (size_t i = 0; i < path->count; i++) {
        can &= path->steps[i].kind == FM_STEP_KEY;
    }
    return can;
}

static fm_stream_status refuse(const char *expected, fm_span text, fm_error *error)
{
    if (text.size == 0) {
        fm_fail(error, "invalid JSON: expected %s, but the text ends", expected);
    } else {
        fm_fail(error, "invalid JSON: expected %s, not '%s'", expected,
                FM_SHOW(((fm_span){text.data, 1})));
    }
    return FM_STREAM_FAILED;
}

/* Each step gives FM_STREAM_ENDED when it has gone forward. */
static fm_stream_status move(fm_json_descent *descent, fm_span *text, size_t size,
                             fm_descent_place place)
{
    *text = fm_span_after(*text, size);
    descent->place = place;
    return FM_STREAM_ENDED;
}

static fm_stream_status take_scalar(fm_json_stream *stream, fm_span *text, bool final,
                                    fm_scanner *scanner, fm_error *error)
{
    const fm_stream_status status = fm_json_stream_take(stream, text, final, scanner, error);
    stream->place = FM_STREAM_AFTER_ARRAY;
    return status;
}

static fm_stream_status take_key(fm_json_descent *descent, fm_json_stream *stream, fm_span *text,
                                 bool final, fm_scanner *scanner, fm_error *error)
{
    if (!fm_span_starts_with(*text, "\"")) {
        return refuse("a key in double quotes", *text, error);
    }
    const fm_stream_status status = take_scalar(stream, text, final, scanner, error);
    if (status != FM_STREAM_FOUND) {
        return status;
    }
    const size_t depth = descent->depth;
    fm_buffer *outline = &descent->outline;
    descent->is_on_path = depth == descent->path_depth &&
                          fm_json_string_is(scanner->nodes, descent->path->steps[depth - 1].key);
    if (descent->is_on_path || (depth == descent->path_depth && outline->size < LONGEST_OUTLINE)) {
        fm_json_separate(outline);
        fm_json_add(outline, scanner->nodes);
        fm_buffer_add_text(outline, descent->is_on_path ? ":" : ":null");
    }
    return move(descent, text, 0, FM_AT_COLON);
}

static fm_stream_status enter(fm_json_descent *descent, fm_span *text, fm_error *error)
{
    const bool is_object = text->data[0] == '{';
    if (descent->depth == FM_JSON_MAX_DEPTH) {
        fm_fail(error, "the JSON is nested deeper than the limit of %d levels", FM_JSON_MAX_DEPTH);
        return FM_STREAM_FAILED;
    }
    if (descent->is_on_path && is_object && descent->depth < descent->path->count) {
        descent->path_depth++;
        fm_buffer_add_byte(&descent->outline, '{');
    } else if (descent->is_on_path) {
        fm_buffer_add_text(&descent->outline, is_object ? "{\"...\":null}" : "[]");
    }
    descent->is_on_path = false;
    descent->closers[descent->depth++] = is_object ? '}' : ']';
    return move(descent, text, 1, FM_AT_FIRST);
}

static fm_stream_status take_value(fm_json_descent *descent, fm_json_stream *stream, fm_span *text,
                                   bool final, fm_scanner *scanner, fm_error *error)
{
    const bool is_array = fm_span_starts_with(*text, "[");
    if (!is_array && !fm_span_starts_with(*text, "{")) {
        const fm_stream_status status = take_scalar(stream, text, final, scanner, error);
        if (status == FM_STREAM_FOUND && descent->is_on_path) {
            fm_json_add(&descent->outline, scanner->nodes);
        }
        return status == FM_STREAM_FOUND ? move(descent, text, 0, FM_AT_COMMA) : status;
    }
    if (descent->is_on_path && is_array && descent->depth == descent->path->count) {
        fm_buffer_add_text(&descent->outline, "[]");
        stream->place = FM_STREAM_ARRAY_OPENED;
        move(descent, text, 1, FM_AT_COMMA);
        return FM_STREAM_FOUND;
    }
    const fm_span part = {text->data, FM_MIN(text->size, (size_t)LONGEST_SCANNED)};
    if (!descent->is_on_path && fm_json_scan(scanner, part, false, error) == FM_SCAN_DONE) {
        stream->line += scanner->line_ends;
        return move(descent, text, scanner->used, FM_AT_COMMA);
    }
    return enter(descent, text, error);
}

static fm_stream_status go_on(fm_json_descent *descent, fm_span *text, fm_error *error)
{
    const char closer = descent->closers[descent->depth - 1];
    const fm_descent_place next = closer == '}' ? FM_AT_KEY : FM_AT_VALUE;
    if (text->size > 0 && text->data[0] == closer) {
        if (descent->depth-- == descent->path_depth) {
            descent->path_depth--;
            fm_buffer_add_byte(&descent->outline, '}');
        }
        return move(descent, text, 1, FM_AT_COMMA);
    }
    descent->is_on_path = false;
    if (descent->place == FM_AT_FIRST || fm_span_starts_with(*text, ",")) {
        return move(descent, text, descent->place != FM_AT_FIRST, next);
    }
    return refuse(closer == '}' ? "',' or '}'" : "',' or ']'", *text, error);
}

fm_stream_status fm_json_descend(fm_json_descent *descent, fm_json_stream *stream, fm_span *text,
                                 bool final, fm_scanner *scanner, fm_error *error)
{
    fm_stream_status status = FM_STREAM_ENDED;
    while (status == FM_STREAM_ENDED && (descent->depth > 0 || descent->place == FM_AT_VALUE)) {
        fm_json_stream_skip_space(stream, text);
        if (text->size == 0 && !final) {
            return FM_STREAM_NEEDS_MORE;
        }
        if (descent->place == FM_AT_VALUE) {
            status = take_value(descent, stream, text, final, scanner, error);
        } else if (descent->place == FM_AT_KEY) {
            status = take_key(descent, stream, text, final, scanner, error);
        } else if (descent->place != FM_AT_COLON) {
            status = go_on(descent, text, error);
        } else {
            status = fm_span_starts_with(*text, ":") ? move(descent, text, 1, FM_AT_VALUE)
                                                     : refuse("':' after the key", *text, error);
        }
    }
    return fm_buffer_check(&descent->outline, error) ? status : FM_STREAM_FAILED;
}
