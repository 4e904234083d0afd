/*
 * What a job is, as job.json and output.json record it, and whether a task agrees with that. An
 * option that is absent, null or false was not given. A text that is not UTF-8 is a list of bytes.
 */
#include "stage/run.h"

#include "os/folder.h"
#include "os/mount.h"
#include "text/utf8.h"
#include "json/document.h"

#include <inttypes.h>

enum {
    VERSION = 1,
};

#define REVISED "revised" /* among the options, so that an older release refuses the folder */
#define START_AFRESH "or start afresh in another work folder"

json_t *fm_stage_text(const char *text)
{
    if (text == NULL) {
        return json_null();
    }
    const fm_span bytes = fm_span_of(text);
    if (fm_utf8_valid_size(bytes) == bytes.size) {
        return json_string(text);
    }
    json_t *array = json_array();
    for (size_t i = 0; array != NULL && i < bytes.size; i++) {
        if (json_array_append_new(array, json_integer((unsigned char)text[i])) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    return array;
}

static json_t *format_value(fm_format format)
{
    return fm_stage_text(format == FM_FORMAT_UNKNOWN ? NULL : fm_format_name(format));
}

static bool set(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

static json_t *keep_if(bool ok, json_t *value)
{
    if (!ok) {
        json_decref(value);
    }
    return ok ? value : NULL;
}

/* Left out unless given, so that a stored job without the option still matches. */
static bool set_character(json_t *object, const char *key, char character)
{
    return character == 0 || set(object, key, json_stringn(&character, 1));
}

/* Each key is the name of an option. */
static json_t *describe_options(const fm_stage_run *run)
{
    const fm_input *input = &run->input;
    const fm_separator *separator = &input->table.separator;
    json_t *options = json_object();
    const bool ok =
        json_object_update(options, run->job->options) == 0 &&
        set(options, "parts", json_integer((json_int_t)run->task.parts)) &&
        set(options, "from", format_value(input->format)) &&
        set(options, "encoding", fm_stage_text(input->encoding)) &&
        set(options, "zero-terminated", json_boolean(input->zero_terminated)) &&
        set(options, "delimiter", fm_stage_text(separator->size == 0 ? NULL : separator->text)) &&
        set(options, "header-row",
            input->table.header_row == 0 ? json_null()
                                         : json_integer((json_int_t)input->table.header_row)) &&
        set(options, "no-header", json_boolean(input->table.no_header)) &&
        set(options, "quoted", json_boolean(input->table.quoted)) &&
        (!run->job->is_revised || set(options, REVISED, json_true())) &&
        (!input->table.no_quoted || set(options, "no-quoted", json_true())) &&
        set_character(options, "comment", input->table.comment) &&
        set_character(options, "escape", input->table.escape) &&
        (!input->table.decimal_comma || set(options, "decimal-comma", json_true()));
    return keep_if(ok, options);
}

static json_t *describe_inputs(const fm_stage_run *run)
{
    json_t *inputs = json_array();
    bool ok = inputs != NULL;
    for (size_t i = 0; ok && i < run->input.path_count; i++) {
        json_t *file = json_object();
        ok = json_array_append_new(inputs, file) == 0 &&
             set(file, "path", fm_stage_text(run->input.paths[i])) &&
             set(file, "bytes", json_integer((json_int_t)run->files[i].bytes));
    }
    return keep_if(ok, inputs);
}

static json_t *describe_job(const fm_stage_run *run)
{
    const fm_format format = fm_input_format(&run->input, 0, fm_input_default_format(&run->input));
    json_t *job = json_object();
    const char *command = run->table->command;
    const bool ok = set(job, "version", json_integer(VERSION)) &&
                    (command == NULL || set(job, "command", json_string(command))) &&
                    set(job, "tasks", json_integer((json_int_t)run->task.tasks)) &&
                    set(job, "options", describe_options(run)) &&
                    set(job, "format", format_value(format)) &&
                    set(job, "inputs", describe_inputs(run));
    return keep_if(ok, job);
}

/* A folder may be older than an option, and then does not name it. */
static bool is_given(const json_t *value)
{
    return value != NULL && !json_is_null(value) && !json_is_false(value);
}

static fm_shown show_value(json_t *value)
{
    if (!is_given(value)) {
        return fm_show(fm_span_of("not given"));
    }
    if (json_is_true(value)) {
        return fm_show(fm_span_of("given"));
    }
    fm_buffer text = {0};
    fm_json_add_document(&text, value);
    const fm_shown shown = fm_show(fm_buffer_span(&text));
    fm_buffer_free(&text);
    return shown;
}

/* `prefix` and `name` are what the user knows the member as. */
static bool agree(const fm_stage_run *run, json_t *ours, json_t *theirs, const char *key,
                  const char *prefix, const char *name, fm_error *error)
{
    json_t *here = json_object_get(ours, key);
    json_t *there = json_object_get(theirs, key);
    return json_equal(here, there) || (!is_given(here) && !is_given(there)) ||
           fm_fail_at(error, run->folder.name, 0,
                      "%s%s is %s here but %s in this work folder; give every task the same "
                      "arguments, " START_AFRESH,
                      prefix, name, show_value(here).text, show_value(there).text);
}

static bool agree_on_options(const fm_stage_run *run, json_t *ours, json_t *theirs, fm_error *error)
{
    json_t *const both[] = {ours, theirs};
    bool ok = true;
    for (size_t i = 0; i < FM_COUNT(both); i++) {
        for (void *member = json_object_iter(both[i]); ok && member != NULL;
             member = json_object_iter_next(both[i], member)) {
            const char *key = json_object_iter_key(member);
            ok = strcmp(key, REVISED) == 0 || agree(run, ours, theirs, key, "--", key, error);
        }
    }
    return ok;
}

static bool agree_on_inputs(const fm_stage_run *run, json_t *ours, json_t *theirs, fm_error *error)
{
    if (json_array_size(ours) != json_array_size(theirs)) {
        return fm_fail_at(error, run->folder.name, 0,
                          "the number of input files is %zu here but %zu in this work folder; "
                          "give every task all the files, " START_AFRESH,
                          json_array_size(ours), json_array_size(theirs));
    }
    for (size_t i = 0; i < json_array_size(ours); i++) {
        json_t *here = json_array_get(ours, i);
        json_t *there = json_array_get(theirs, i);
        if (!json_equal(json_object_get(here, "path"), json_object_get(there, "path"))) {
            return fm_fail_at(error, run->input.paths[i], 0,
                              "is input %zu here, but that is %s in the work folder; give every "
                              "task the same names in the same order, " START_AFRESH,
                              i + 1, show_value(json_object_get(there, "path")).text);
        }
        if (!json_equal(json_object_get(here, "bytes"), json_object_get(there, "bytes"))) {
            return fm_fail_at(error, run->input.paths[i], 0,
                              "has changed: its size is %" PRIu64
                              " but was %s when the job began; put it back, " START_AFRESH,
                              run->files[i].bytes,
                              show_value(json_object_get(there, "bytes")).text);
        }
    }
    return true;
}

static bool agree_on_job(fm_stage_run *run, json_t *ours, json_t *theirs, fm_error *error)
{
    const json_int_t version = json_integer_value(json_object_get(theirs, "version"));
    if (version > VERSION) {
        return fm_fail_at(error, run->folder.name, 0,
                          "is a work folder of version %lld, and this release knows only up to "
                          "%d; use the release that made it",
                          version, VERSION);
    }
    json_t *command = json_object_get(theirs, "command");
    if (run->table->command == NULL ? command != NULL
                                    : !json_equal(command, json_object_get(ours, "command"))) {
        return fm_fail_at(error, run->folder.name, 0,
                          "holds another command's job; give each job its own work folder");
    }
    return (version == VERSION || fm_work_refuse_damaged(&run->folder, FM_WORK_JOB, error)) &&
           agree(run, ours, theirs, "tasks", "", "the number of tasks", error) &&
           agree_on_options(run, json_object_get(ours, "options"),
                            json_object_get(theirs, "options"), error) &&
           agree_on_inputs(run, json_object_get(ours, "inputs"), json_object_get(theirs, "inputs"),
                           error) &&
           agree(run, ours, theirs, "format", "", "the input's format, which -o and --to can set,",
                 error);
}

bool fm_stage_survey(fm_stage_run *run, json_t *recorded, fm_error *error)
{
    /* Tasks that had no -o took files of no known extension for lines, which a .jsonl can hold. */
    const char *format = json_string_value(json_object_get(recorded, "format"));
    if (format != NULL && strcmp(format, fm_format_name(FM_FORMAT_LINES)) == 0 &&
        fm_format_of_name(run->input.output_path) == FM_FORMAT_JSONL) {
        run->input.output_path = NULL;
    }
    for (size_t i = 0; i < fm_input_count(&run->input); i++) {
        if (fm_is_standard_stream(fm_input_path(&run->input, i))) {
            return fm_fail_usage(error, "--stage cannot read standard input; name the files");
        }
    }
    run->files = fm_weigh_files(&run->input, "--stage reads its input twice", error);
    return run->files != NULL;
}

/* Of tasks that start together the first to name its file wins, and all read back what it says. */
static json_t *record(fm_work_folder *folder, const char *file, json_t *document, fm_error *error)
{
    const char *path = fm_work_path(folder, file, error);
    return path != NULL && fm_mount_check_rename(fm_span_of(path), error) &&
                   fm_make_folder(fm_span_of(folder->name), NULL, error) &&
                   fm_work_offer(folder, file, document, error) &&
                   fm_work_sweep(folder, file, error)
               ? fm_work_load(folder, file, error)
               : NULL;
}

bool fm_stage_join(fm_stage_run *run, json_t **recorded, fm_error *error)
{
    json_t *ours = describe_job(run);
    if (ours == NULL) {
        return fm_fail_memory(error);
    }
    if (*recorded == NULL) {
        *recorded = record(&run->folder, FM_WORK_JOB, ours, error);
    }
    run->is_redone = run->job->is_revised &&
                     json_object_get(json_object_get(*recorded, "options"), REVISED) == NULL;
    const bool ok = *recorded != NULL && agree_on_job(run, ours, *recorded, error);
    json_decref(ours);
    return ok;
}

bool fm_stage_join_output(fm_stage_run *run, fm_error *error)
{
    json_t *ours = json_object();
    json_t *theirs = NULL;
    const char *types = run->job->packing.types_from;
    if ((set(ours, "output", fm_stage_text(run->job->outputs[0].template)) &&
         set(ours, "to", format_value(run->job->output_format)) &&
         (types == NULL || set(ours, "types-from", fm_stage_text(types)))) ||
        fm_fail_memory(error)) {
        theirs = fm_work_had(&run->folder, FM_WORK_OUTPUT)
                     ? fm_work_load(&run->folder, FM_WORK_OUTPUT, error)
                     : record(&run->folder, FM_WORK_OUTPUT, ours, error);
    }
    const bool ok = theirs != NULL && agree_on_options(run, ours, theirs, error);
    if (theirs != NULL && !ok) {
        fm_error_append(error, ", or remove " FM_WORK_OUTPUT " and %s%s-* from this one",
                        run->is_redone ? "re" : "", fm_stage_name(run, run->last_stage));
    }
    json_decref(theirs);
    json_decref(ours);
    return ok;
}
