#include "flow/provenance.h"

#include "text/number.h"
#include "text/utf8.h"
#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

typedef struct {
    fm_chain_step step;
    fm_provenance names;
    const char *file; /* that is being numbered */
    uint64_t count;
    fm_buffer record;
} provenance_step;

typedef struct {
    fm_provenance names;
    fm_buffer record;
} thread_state;

static bool start(void *context, void *state, fm_error *error)
{
    (void)error;
    ((thread_state *)state)->names = ((const provenance_step *)context)->names;
    return true;
}

static void stop(void *state)
{
    fm_buffer_free(&((thread_state *)state)->record);
}

static bool add_key(fm_buffer *out, const fm_json *record, const char *option, const char *name,
                    fm_error *error)
{
    if (record->type != FM_JSON_OBJECT) {
        return fm_fail(error, "%s adds a member to an object or a row, and this record is %s",
                       option, fm_show_value(record).text);
    }
    fm_json_add_key(out, name);
    return fm_json_member(record, fm_span_of(name)) == NULL ||
           fm_fail(error, "this record has a member '%s' already; give %s another name",
                   FM_SHOW_TEXT(name), option);
}

static bool add_source(fm_buffer *out, const char *source, fm_error *error)
{
    const fm_span path = fm_span_of(source == fm_source_name("-") ? "-" : source);
    fm_json_add_string(out, path);
    return fm_utf8_valid_size(path) == path.size ||
           fm_fail(error, "the file's name is not UTF-8, which --source needs; rename it");
}

/* Makes `out` the record up to where its number goes, or else up to its last brace. */
static bool start_record(fm_provenance names, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    const fm_json *record = fm_decode_value(decoder, error);
    if (record == NULL) {
        return false;
    }
    fm_buffer_clear(out);
    fm_json_add(out, record);
    out->size -= out->size > 0;
    return (names.source == NULL || (add_key(out, record, "--source", names.source, error) &&
                                     add_source(out, decoder->portion->source, error))) &&
           (names.number == NULL || add_key(out, record, "--number", names.number, error)) &&
           fm_buffer_check(out, error);
}

static bool end_record(fm_buffer *record, fm_outlet *out, fm_error *error)
{
    fm_buffer_add_byte(record, '}');
    return fm_buffer_check(record, error) && fm_put_json(out, fm_buffer_span(record), error);
}

/* Under --number it leaves the record's line and its start. */
static bool work(void *state, fm_decoder *decoder, const fm_targets *targets, fm_error *error)
{
    thread_state *self = state;
    if (!start_record(self->names, decoder, &self->record, error)) {
        return false;
    }
    if (self->names.number == NULL) {
        return end_record(&self->record, targets->out, error);
    }
    fm_buffer_add(targets->results, &decoder->record->line, sizeof decoder->record->line);
    fm_result_add_span(targets->results, fm_buffer_span(&self->record));
    return true;
}

static bool try_record(fm_chain_step *step, fm_decoder *decoder, fm_outlet *out, fm_error *error)
{
    provenance_step *self = (provenance_step *)step;
    const bool ok = start_record(self->names, decoder, &self->record, error);
    fm_buffer_add(&self->record, "0", self->names.number != NULL);
    return ok && end_record(&self->record, out, error);
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    provenance_step *self = (provenance_step *)step;
    fm_buffer *out = &self->record;
    bool ok = true;
    while (ok && batch->results.size > 0) {
        self->count = batch->source == self->file ? self->count : 0;
        self->file = batch->source;
        uint64_t line = 0;
        fm_result_take(&batch->results, &line, sizeof line);
        fm_buffer_set(out, fm_result_take_span(&batch->results));
        fm_add_unsigned(out, self->count++);
        step->out->place = (fm_record_place){batch->source, batch->lines_before + line};
        ok = end_record(out, step->out, error);
        batch->last_line = ok ? batch->last_line : line;
    }
    return ok;
}

static bool check_name(const char *option, const char *name, fm_error *error)
{
    const fm_span key = fm_span_of(name == NULL ? "none" : name);
    return (key.size > 0 && key.data[0] != '.' && !fm_is_digit(key.data[0]) &&
            fm_utf8_valid_size(key) == key.size) ||
           fm_fail_usage(error, "%s needs a name for the member that it adds, such as id, not '%s'",
                         option, FM_SHOW(key));
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    const fm_provenance names = ((const provenance_step *)step)->names;
    step->input.fallback = FM_FORMAT_JSON;
    step->input.arrays = FM_ARRAYS_OPEN_ALL;
    step->is_ordered = names.number != NULL;
    step->keeps_order = true;
    step->work = (fm_record_work){work, sizeof(thread_state), start, stop, step};
    return check_name("--source", names.source, error) &&
           check_name("--number", names.number, error) &&
           (names.source == NULL || names.number == NULL ||
            strcmp(names.source, names.number) != 0 ||
            fm_fail_usage(error, "--source and --number need different names"));
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    (void)step;
    (void)error;
    fm_stream_compose(given);
    given->origin.keeps_records = false;
    return true;
}

static void close_step(fm_chain_step *step)
{
    fm_buffer_free(&((provenance_step *)step)->record);
}

fm_chain_step *fm_provenance_step(fm_provenance names)
{
    static const fm_step_methods methods = {prepare, begin, take, .try_record = try_record,
                                            .close = close_step};
    provenance_step *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->step = (fm_chain_step){&methods, .name = "reading"};
    self->names = names;
    return &self->step;
}
