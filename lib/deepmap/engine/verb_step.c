/* A verb as a step: its lead on the main thread, and a job for each thread of the pool. */
#include "deepmap/engine/naming.h"
#include "deepmap/engine/typing.h"
#include "deepmap/exec/exec.h"

#include <stdlib.h>

typedef struct {
    fm_chain_step step;
    fm_deepmap_options options;
    void *settings;
    fm_job model; /* every job starts as a copy of this */
    fm_job lead;
    fm_path *wanted_paths;
    fm_column_types *types; /* of its results, if it has changed them */
} verb_step;

static bool call(fm_job_step *method, fm_job *job, fm_error *error)
{
    return method == NULL || method(job, error);
}

static bool start_thread(void *context, void *state, fm_error *error)
{
    return fm_job_start(state, &((const verb_step *)context)->model, error);
}

static void stop_thread(void *state)
{
    fm_job_close(state);
}

#define ONE_ARRAY \
    "a top-level array is one record; for its elements, use 'deepmap items | deepmap %s'"

static inline bool take_record(fm_job *job, fm_decoder *decoder, fm_error *error)
{
    const bool ok = fm_job_take_record(job, decoder, error);
    const fm_json *root = job->root;
    if (root != NULL && root->type == FM_JSON_ARRAY && root->count > 0 &&
        job->verb->judges_records && job->input->arrays == FM_ARRAYS_OPEN_OBJECTS &&
        (root[1].type == FM_JSON_OBJECT || (job->verb->keeps_records && job->verb->uses_memory))) {
        /* In JSON Lines, or after another step, it is a batch. */
        job->engine.met_array = root->count > 1 && !job->verb->takes_batches &&
                                decoder->portion->methods == &fm_json_format;
        if (!ok && decoder->portion->starts_file && job->position == 0) {
            fm_report(job->reporter, FM_NOTE, NULL, 0, ONE_ARRAY, job->options->verb);
        }
    }
    return ok;
}

static bool work_on_record(void *state, fm_decoder *decoder, const fm_targets *targets,
                           fm_error *error)
{
    fm_job *job = state;
    fm_routes *routes = &job->engine.routes;
    routes->targets = targets;
    routes->outlets[FM_TO_OUTPUT] = targets->out;
    routes->outlets[FM_TO_REJECTS] = targets->rejects;
    job->position = targets->position;
    return (routes->table == NULL || fm_routes_take_row(routes, decoder, error)) &&
           take_record(job, decoder, error);
}

/* cat need not scan what the format has just made, nor a line that the writer will scan. */
static bool copy_record(void *state, fm_decoder *decoder, const fm_targets *targets,
                        fm_error *error)
{
    const fm_portion *portion = decoder->portion;
    if (portion->state != NULL ||
        (targets->out->checks_json && portion->methods == &fm_json_lines_format)) {
        const fm_span text = fm_decode_text(decoder);
        if (text.data[0] == '{' && text.data[text.size - 1] == '}') {
            return fm_put_json(targets->out, text, error);
        }
    }
    return work_on_record(state, decoder, targets, error);
}

static bool take_batch(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    fm_job *lead = &((verb_step *)step)->lead;
    lead->engine.routes.outlets[FM_TO_OUTPUT] = step->out;
    lead->reporter = step->reporter;
    bool ok = lead->kind != FM_VERB_KEYED || fm_routes_decide(lead, batch, error);
    while (ok && batch->record < batch->end) {
        lead->place = (fm_record_place){batch->source, fm_batch_line(batch)};
        ok = take_record(lead, fm_batch_decode(batch), error);
        lead->position++;
        batch->record += ok;
    }
    lead->reporter = step->reporter;
    lead->place.source = NULL;
    lead->decoder = NULL;
    step->report.stands = lead->report_stands;
    return ok;
}

static bool idle(fm_chain_step *step, int descriptor, fm_error *error)
{
    fm_exec *exec = ((verb_step *)step)->lead.exec;
    return exec == NULL || fm_exec_idle(exec, descriptor, error);
}

static bool merge(fm_chain_step *step, void *state, fm_error *error)
{
    return step->work.record == NULL || fm_job_merge(&((verb_step *)step)->lead, state, error);
}

static bool finish(fm_chain_step *step, fm_error *error)
{
    fm_job *lead = &((verb_step *)step)->lead;
    lead->engine.routes.outlets[FM_TO_OUTPUT] = step->out;
    lead->reporter = step->reporter;
    lead->records = step->records;
    if (lead->engine.met_array && lead->records == 1 && !lead->options->reads_share) {
        return fm_fail_at(error, step->first.source, 0, ONE_ARRAY ", or if it is a batch, -f jsonl",
                          lead->options->verb);
    }
    if (lead->exec != NULL && !fm_exec_finish(lead->exec, error)) {
        return false;
    }
    for (size_t i = 0; !lead->options->reads_share && i < lead->selector_count; i++) {
        if (!fm_field_check_used(&lead->selectors[i], "--at", error)) {
            return fm_failed_at(error, step->first.source, step->first.line);
        }
    }
    const bool ok = call(lead->verb->finish, lead, error);
    step->report.stands = lead->report_stands;
    return ok;
}

/* The user's program is not run for an example. Its answers are taken to be like their picks. */
static bool try_record(fm_chain_step *step, fm_decoder *decoder, fm_outlet *out, fm_error *error)
{
    const verb_step *self = (const verb_step *)step;
    const fm_job *lead = &self->lead;
    const bool chooses =
        lead->kind == FM_VERB_KEYED || (lead->verb->keeps_records && !lead->verb->converts);
    if (!chooses && lead->exec == NULL) {
        return fm_job_try(self->model, decoder, out, error);
    }
    if (!chooses && (lead->effect != FM_CHANGES_VALUES || lead->selector_count == 0 ||
                     fm_names_results(lead))) {
        return true;
    }
    const fm_json *record = fm_decode_value(decoder, error);
    return record != NULL && fm_put_node(out, record, error);
}

static bool read_types(fm_job *job, fm_error *error)
{
    const fm_deepmap_options *options = job->options;
    job->types = job->verb->types;
    if (options->type == NULL) {
        return true;
    }
    if (!fm_types_parse("--type", options->type, &job->types, error)) {
        return false;
    }
    job->types &= job->verb->types != 0 ? job->verb->types : job->types;
    return job->types != 0 ||
           fm_fail_usage(error, "%s works on the type %s, which --type leaves out", options->verb,
                         fm_types_describe(job->verb->types, " or ").text);
}

static bool check_verbatim(fm_format format, const fm_deepmap_options *options,
                           const fm_destination *output, fm_error *error)
{
    if (!fm_format_is_table(format)) {
        return fm_fail_usage(error, "--verbatim is for CSV and TSV, and the input is %s",
                             fm_format_name(format));
    }
    if (fm_packing_of(output->path, output->format) != NULL ||
        fm_packing_of(options->rejects, FM_FORMAT_UNKNOWN) != NULL) {
        return fm_fail_usage(
            error, "--verbatim keeps the rows' bytes, so cannot write Parquet; leave it out");
    }
    return fm_check_same_format(format, output, error) &&
           fm_check_same_format(format, &(fm_destination){.path = options->rejects}, error);
}

static bool holds_many(const fm_destination *output)
{
    const fm_format to = fm_destination_format(output);
    return to != FM_FORMAT_UNKNOWN && to != FM_FORMAT_JSON;
}

/* It does to the elements of an array what it would do to them as records. */
static bool keeps_shape(const fm_deepmap_verb *verb)
{
    return verb->converts || verb->visit != NULL;
}

/* No array has a key, so a path that starts with one is meant for its elements. */
static fm_arrays arrays_for(const fm_deepmap_verb *verb, fm_texts at, bool gives_many)
{
    if (verb->opens_arrays) {
        return at.count == 0 ? FM_ARRAYS_OPEN_ALL : FM_ARRAYS_KEPT;
    }
    bool opens = verb->judges_records || ((keeps_shape(verb) || verb->makes_rows) && gives_many);
    for (size_t i = 0; i < at.count; i++) {
        opens |= strcmp(at.items[i], ".") != 0 && strncmp(at.items[i], "..", 2) != 0;
    }
    return opens && !fm_starts_in_array(at) ? FM_ARRAYS_OPEN_OBJECTS : FM_ARRAYS_KEPT;
}

bool fm_deepmap_shape_input(const fm_deepmap_verb *verb, const fm_deepmap_options *options,
                            const fm_destination *destination, fm_input *input, fm_error *error)
{
    input->fallback = FM_FORMAT_JSON;
    input->arrays = options->reads_share ? input->arrays
                                         : arrays_for(verb, options->at, holds_many(destination));
    if (!options->verbatim) {
        return true;
    }
    fm_input_pass_through(input, destination, true);
    input->fallback = destination->format ? destination->format : FM_FORMAT_CSV;
    return check_verbatim(fm_input_format(input, 0, fm_input_default_format(input)), options,
                          destination, error);
}

/* The paths stay the lead's. */
static bool tell_paths(verb_step *self, fm_error *error)
{
    const fm_job *lead = &self->lead;
    fm_input *input = &self->step.input;
    if (lead->verb->opens_arrays && !lead->needs_rest && lead->selector_count == 1 &&
        fm_json_can_descend(&lead->selectors->path)) {
        input->list = &lead->selectors->path;
    }
    if (!lead->verb->needs_only_picks) {
        return true;
    }
    self->wanted_paths = calloc(lead->selector_count, sizeof *self->wanted_paths);
    for (size_t i = 0; self->wanted_paths != NULL && i < lead->selector_count; i++) {
        self->wanted_paths[input->wanted_path_count++] = lead->selectors[i].path;
    }
    input->wanted_paths = self->wanted_paths;
    return self->wanted_paths != NULL || fm_fail_memory(error);
}

static bool start_lead(verb_step *self, fm_error *error)
{
    fm_job *model = &self->model;
    fm_job *lead = &self->lead;
    model->limit = self->step.input.max_record;
    model->reporter = self->step.reporter;
    if (!fm_job_open(lead, model, error) || !read_types(lead, error) ||
        (lead->verb->prepare != NULL && !lead->verb->prepare(lead, self->settings, error))) {
        return false;
    }
    model->types = lead->types;
    return call(lead->verb->start, lead, error);
}

static bool only_chooses(const fm_job *lead)
{
    return lead->verb->keeps_records && !lead->verb->converts && lead->kind != FM_VERB_SERIAL;
}

/* What a record of a JSON file is. A verb that keeps its shape reads it as the next step would. */
static void settle_records(verb_step *self)
{
    const fm_job *lead = &self->lead;
    const fm_deepmap_verb *verb = lead->verb;
    const fm_input *next = self->step.next_input;
    fm_input *input = &self->step.input;
    if (next != NULL &&
        (next->arrays == FM_ARRAYS_OPEN_SINGLE || next->arrays == FM_ARRAYS_OPEN_OBJECTS)) {
        input->arrays = arrays_for(verb, self->options.at, true);
    }
    input->arrays = lead->sees_array ? FM_ARRAYS_KEPT : input->arrays;
    input->needs_many_records = self->step.is_first &&
                                fm_format_of_name(fm_input_path(input, 0)) == FM_FORMAT_JSON &&
                                lead->selector_count == 0 &&
                                (keeps_shape(verb) ? next != NULL && next->needs_many_records
                                                   : verb->keeps_records && verb->uses_memory);
    input->doubts_lone_record |=
        input->needs_many_records || (verb->converts && holds_many(&self->step.destination));
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    verb_step *self = (verb_step *)step;
    const fm_job *lead = &self->lead;
    const fm_deepmap_verb *verb = self->model.verb;
    const fm_destination *output = &step->destination;
    const fm_format to = fm_destination_format(output);
    self->options.memory = step->memory;
    self->options.scratch_folder = step->scratch_folder;
    if (!fm_deepmap_shape_input(verb, &self->options, output, &step->input, error) ||
        !start_lead(self, error) || !tell_paths(self, error)) {
        return false;
    }
    settle_records(self);
    if (only_chooses(lead)) {
        const fm_destination rejects = {.path = self->options.rejects};
        step->table_taken =
            step->table_wanted ? step->table_wanted : fm_plain_table_format(&rejects);
    }
    step->rejects.path = self->options.rejects;
    step->report.path = self->options.report;
    step->is_ordered = lead->kind != FM_VERB_MAP;
    step->needs_records = lead->kind == FM_VERB_SERIAL;
    step->can_keep_bytes = self->options.verbatim;
    step->must_finish = lead->must_finish;
    step->keeps_order = lead->kind == FM_VERB_MAP && (verb->record == NULL || verb->keeps_order);
    if (lead->kind != FM_VERB_SERIAL) {
        const bool copies = verb->converts && lead->selector_count == 0;
        step->work = (fm_record_work){copies ? copy_record : work_on_record, sizeof(fm_job),
                                      start_thread, stop_thread, self};
    }
    return !lead->draws || to == FM_FORMAT_UNKNOWN || to == FM_FORMAT_LINES ||
           fm_fail_usage(error, "%s draws plain text, not %s; give -o a name that ends in .txt",
                         self->options.verb, fm_format_name(to));
}

bool fm_deepmap_reads_only(const fm_input *input, fm_format table)
{
    bool does = fm_format_is_table(table);
    for (size_t i = 0; does && i < fm_input_count(input); i++) {
        does = fm_input_format(input, i, fm_input_default_format(input)) == table;
    }
    return does;
}

/* Rows keep their bytes in the same kind of table, and a line of JSON in rejects of such lines. */
static void choose_forms(verb_step *self)
{
    fm_chain_step *step = &self->step;
    fm_routes *routes = &self->model.engine.routes;
    const fm_destination *rejects = step->rejects.destination;
    const fm_format format = step->stream.format;
    const bool has_rows = only_chooses(&self->lead) && fm_format_is_table(format) &&
                          (!step->is_first || fm_deepmap_reads_only(&step->input, format));
    const bool is_verbatim = self->options.verbatim;
    routes->has_rejects = rejects != NULL;
    routes->keeps_bytes[FM_TO_OUTPUT] = is_verbatim || (has_rows && step->table_wanted == format);
    step->rejects.keeps_bytes =
        is_verbatim || (has_rows && rejects != NULL && fm_plain_table_format(rejects) == format);
    routes->table =
        routes->keeps_bytes[FM_TO_OUTPUT] || step->rejects.keeps_bytes ? &step->stream.facts : NULL;
    routes->keeps_bytes[FM_TO_REJECTS] =
        step->rejects.keeps_bytes || (routes->table == NULL && rejects != NULL &&
                                      rejects->format == FM_FORMAT_JSONL && !rejects->pretty);
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    verb_step *self = (verb_step *)step;
    fm_job *lead = &self->lead;
    const fm_deepmap_verb *verb = lead->verb;
    const fm_header *header = step->stream.facts.header;
    if (self->options.verbatim &&
        !check_verbatim(step->stream.format, &self->options, &step->destination, error)) {
        return false;
    }
    choose_forms(self);
    if (!self->model.engine.routes.keeps_bytes[FM_TO_OUTPUT]) {
        fm_stream_compose(given);
        given->was_array =
            step->stream.was_array && !verb->opens_arrays && lead->kind != FM_VERB_SUMMARY;
        given->is_whole_array =
            step->stream.is_whole_array && keeps_shape(verb) && !lead->sees_array;
    }
    if (lead->draws) {
        given->format = FM_FORMAT_LINES;
        given->is_composed = false;
    }
    given->has_lists = verb->makes_lists && step->may_give_lists;
    given->origin.keeps_records &=
        verb->keeps_records && !(verb->converts && lead->selector_count > 0);
    lead->header = self->model.header = header->source != NULL ? header : NULL;
    lead->engine.routes = self->model.engine.routes;
    lead->engine.routes.outlets[FM_TO_REJECTS] = step->rejects.outlet;
    lead->engine.routes.report = step->report.outlet;
    lead->column_types = self->model.column_types = step->stream.origin.types;
    lead->engine.finds_hidden = self->model.engine.finds_hidden =
        (lead->effect == FM_READS_TEXT || verb->changes_types ||
         (verb->visit != NULL && lead->effect < FM_KEEPS_PICKS)) &&
        fm_column_types_hide_values(lead->column_types);
    return call(verb->begin, lead, error) &&
           fm_follow_types(lead, &self->model, &given->origin, &self->types, error);
}

static void close_step(fm_chain_step *step)
{
    verb_step *self = (verb_step *)step;
    fm_job_close(&self->lead);
    free(self->wanted_paths);
    fm_column_types_free(self->types);
}

fm_chain_step *fm_deepmap_step(const fm_deepmap_verb *verb, const fm_deepmap_options *options,
                               void *settings)
{
    static const fm_step_methods methods = {prepare, begin,  take_batch, idle,
                                            merge,   finish, try_record, .close = close_step};
    verb_step *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    self->step = (fm_chain_step){&methods, options->verb, .uses_memory = verb->uses_memory};
    self->options = *options;
    if (options->into == NULL && options->at.count > 0) {
        self->options.into = verb->into;
    }
    self->settings = settings;
    self->model = (fm_job){verb,
                           &self->options,
                           &self->step.input,
                           .settings = settings,
                           .kind = verb->kind,
                           .effect = verb->effect};
    return &self->step;
}
