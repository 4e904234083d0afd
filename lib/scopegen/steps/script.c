#include "scopegen/steps/script.h"

#include "flow/reader.h"
#include "json/path.h"
#include "json/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct fm_script_entry {
    size_t offset;
    uint64_t line;
};

struct fm_script_file {
    const char *source;
    size_t first; /* entry */
};

/* Faults are left for the step's reader. A step that never runs is still visited, so it counts. */
static double count_steps(const fm_json *step)
{
    const fm_json *body = fm_json_member(step, fm_span_of("body"));
    const fm_json *repeat = fm_json_member(step, fm_span_of("repeat"));
    double once = 1;
    if (body != NULL && body->type == FM_JSON_ARRAY) {
        FM_JSON_EACH_ELEMENT(inner, body) {
            once += count_steps(inner);
        }
    }
    const double times =
        repeat != NULL && repeat->type == FM_JSON_NUMBER ? fm_json_number(repeat) : 1;
    return times > 1 ? times * once : once;
}

static bool start_file(fm_script *script, const char *source, fm_error *error)
{
    if (!FM_RESERVE(script->files, script->file_capacity, script->file_count + 1)) {
        return fm_fail_memory(error);
    }
    script->files[script->file_count++] = (struct fm_script_file){source, script->count};
    return true;
}

static bool add_step(fm_script *script, const fm_json *step, uint64_t line, fm_error *error)
{
    const size_t offset = script->text.size;
    fm_buffer_add_span(&script->text, fm_json_text(step));
    if (script->text.failed || !FM_RESERVE(script->entries, script->capacity, script->count + 1)) {
        return fm_fail_memory(error);
    }
    script->entries[script->count++] = (struct fm_script_entry){offset, line};
    const uint64_t most = script->most_steps != 0 ? script->most_steps : FM_MOST_SCRIPT_STEPS;
    const double steps = count_steps(step);
    if (steps > (double)(most - script->total)) {
        fm_fail(error,
                "this passes the limit of %" PRIu64 " steps, repeats included; repeat less, or "
                "build the graph in parts",
                most);
        return fm_script_locate(script, script->text.data + offset, error);
    }
    script->total += (uint64_t)steps;
    return true;
}

/* A step or a list of steps that starts on `line`. */
static bool add_value(fm_script *script, const fm_json *value, uint64_t line, fm_error *error)
{
    if (value->type != FM_JSON_ARRAY) {
        return add_step(script, value, line, error);
    }
    const char *counted = value->text;
    FM_JSON_EACH_ELEMENT(step, value) {
        line += fm_span_count(fm_span_between(counted, step->text), '\n');
        counted = step->text;
        if (!add_step(script, step, line, error)) {
            return false;
        }
    }
    return true;
}

bool fm_script_read(fm_script *script, const fm_input *input, fm_error *error)
{
    fm_input json = *input;
    json.fallback = FM_FORMAT_JSON;
    json.arrays = FM_ARRAYS_OPEN_ALL;
    fm_reader reader;
    bool ok = fm_reader_open(&reader, &json, error);
    const char *file = NULL;
    fm_next next = FM_NEXT_FAILED;
    while (ok && (next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM) {
        if (file != fm_reader_source(&reader)) {
            file = fm_reader_source(&reader);
            ok = start_file(script, file, error);
        }
        const fm_json *value = ok ? fm_decode_value(fm_reader_decode(&reader), error) : NULL;
        ok = value != NULL ? add_value(script, value, fm_reader_line(&reader), error)
                           : fm_reader_locate(&reader, error);
    }
    fm_reader_close(&reader);
    return ok && next == FM_NEXT_END;
}

fm_span fm_script_step(const fm_script *script, size_t index)
{
    const size_t start = script->entries[index].offset;
    const size_t end =
        index + 1 < script->count ? script->entries[index + 1].offset : script->text.size;
    return (fm_span){script->text.data + start, end - start};
}

fm_step_place fm_script_place(const fm_script *script, const char *origin)
{
    size_t index = script->count - 1;
    while (script->text.data + script->entries[index].offset > origin) {
        index--;
    }
    const struct fm_script_file *file = &script->files[script->file_count - 1];
    while (file->first > index) {
        file--;
    }
    const fm_span text = fm_script_step(script, index);
    fm_step_place place = {file->source, script->entries[index].line, ""};
    place.line += fm_span_count(fm_span_between(text.data, origin), '\n');

    fm_scanner scanner = {0};
    fm_error ignored;
    const fm_json *root = origin == text.data ? NULL : fm_json_parse(&scanner, text, &ignored);
    const fm_json *step = root;
    while (step != NULL && step->text != origin) {
        step++;
    }
    snprintf(place.path, sizeof place.path, ".[%zu]%s", index - file->first,
             step == NULL ? "" : fm_path_show(root, step).text);
    fm_scanner_free(&scanner);
    return place;
}

bool fm_script_locate(const fm_script *script, const char *origin, fm_error *error)
{
    const fm_step_place place = fm_script_place(script, origin);
    const fm_error cause = *error;
    return fm_fail_at(error, place.source, place.line, "step %s: %s", place.path, cause.text);
}

void fm_script_free(fm_script *script)
{
    fm_buffer_free(&script->text);
    free(script->entries);
    free(script->files);
    *script = (fm_script){0};
}
