/* Setting a chain up: what each step is told, its side outputs, and where segments end. */
#include "flow/chain_run.h"

#include "io/file_kind.h"
#include "os/pipe_marks.h"

#include <stdlib.h>

static fm_chain_step *last_step(const fm_running_chain *run)
{
    return run->chain->steps[run->chain->count - 1];
}

/* How cells are read holds for every step. What else is said of the input is for the first. */
static fm_input input_for_later_steps(const fm_input *input)
{
    static const char *const no_file[] = {""};
    return (fm_input){no_file,
                      1,
                      .max_record = input->max_record,
                      .table = input->table,
                      .scratch_folder = input->scratch_folder,
                      .block_size = input->block_size,
                      .format =
                          input->format == FM_FORMAT_LINES ? input->format : FM_FORMAT_UNKNOWN,
                      .is_task = input->is_task,
                      .zero_terminated = input->zero_terminated,
                      .reporter = input->reporter};
}

/* From the last to the first, since what a step should give depends on those after it. */
static bool prepare_steps(fm_running_chain *run, fm_error *error)
{
    const fm_chain *chain = run->chain;
    uint64_t sharers = 0;
    for (size_t i = 0; i < chain->count; i++) {
        sharers += chain->steps[i]->uses_memory;
    }
    fm_destination destination = chain->destination;
    fm_format table = fm_plain_table_format(&destination);
    bool wants_lists = false;
    for (size_t i = chain->count; i-- > 0;) {
        fm_chain_step *step = chain->steps[i];
        run->culprit = step;
        step->memory = FM_MAX(chain->memory / FM_MAX(sharers, (uint64_t)1), (uint64_t)1);
        step->scratch_folder = chain->input.scratch_folder;
        step->destination = destination;
        step->table_wanted = table;
        step->next_input = i + 1 < chain->count ? &chain->steps[i + 1]->input : NULL;
        step->is_first = i == 0;
        step->may_give_lists = wants_lists;
        step->reporter = chain->input.reporter;
        step->input = i == 0 ? chain->input : input_for_later_steps(&chain->input);
        step->input.max_record =
            step->input.max_record != 0 ? step->input.max_record : FM_DEFAULT_MAX_RECORD;
        if (step->methods->prepare != NULL && !step->methods->prepare(step, error)) {
            return false;
        }
        step->must_finish |= step->rejects.path != NULL || step->report.path != NULL ||
                             (i == 0 && chain->destination.companion != NULL);
        destination = step->can_keep_bytes ? destination : (fm_destination){0};
        table = step->can_keep_bytes ? table : step->table_taken;
        wants_lists = step->takes_lists || (step->is_blind && wants_lists);
    }
    run->culprit = NULL;
    return true;
}

/* Its own extension comes before --to, and the options of another format do not apply. */
static fm_destination rejects_of(const fm_chain_step *step, const fm_destination *output,
                                 bool is_last)
{
    const char *path = step->rejects.path;
    const fm_format named = fm_format_of_name(path);
    const fm_format format = fm_destination_format(output);
    fm_destination rejects = *output;
    if (!is_last || (named != FM_FORMAT_UNKNOWN && named != format)) {
        rejects = (fm_destination){.reporter = output->reporter};
    } else if (format != FM_FORMAT_UNKNOWN && !fm_format_is_json(format)) {
        rejects.format = format;
    }
    rejects.path = path;
    rejects.durable = output->durable;
    rejects.receipt = NULL;
    rejects.packing = output->packing;
    rejects.level = fm_compression_of_name(path) ==
                            fm_compression_of_name(output->path == NULL ? "" : output->path)
                        ? output->level
                        : 0;
    return rejects;
}

static bool open_output(fm_chain_output *output, const fm_destination *destination, fm_error *error)
{
    output->outlet = fm_outlet_to_writer(&output->writer);
    return fm_writer_open(&output->writer, destination, error);
}

static bool open_side(fm_side_output *side, fm_chain_output *output, fm_destination destination,
                      fm_error *error)
{
    side->outlet = &output->outlet;
    output->outlet = fm_outlet_to_nowhere();
    if (side->path != NULL && !open_output(output, &destination, error)) {
        return false;
    }
    side->destination = side->path != NULL ? &output->writer.format->encoder.destination : NULL;
    return true;
}

/* Lines that the user asked for by -f are any bytes. */
static bool takes_any_name(const fm_chain_step *first)
{
    return first->can_keep_bytes && first->destination.reporter != NULL &&
           first->input.format == FM_FORMAT_LINES;
}

/* Where no step composes records, their format is known by the input's name. */
static bool check_format(const fm_running_chain *run, fm_error *error)
{
    const fm_chain_step *first = run->chain->steps[0];
    const fm_input *input = &first->input;
    return !input->passes_through || first->destination.reporter == NULL ||
           !first->can_keep_bytes ||
           fm_check_same_format(fm_input_format(input, 0, fm_input_default_format(input)),
                                &first->destination, error);
}

bool fm_chain_prepare(fm_running_chain *run, fm_error *error)
{
    const fm_chain *chain = run->chain;
    const fm_destination *output = &chain->destination;
    /* Each step may add a station that composes or relays, and the writer one more. */
    run->parts = calloc(chain->count, sizeof *run->parts);
    run->stations = calloc(3 * chain->count + 1, sizeof *run->stations);
    run->segments = calloc(2 * chain->count + 1, sizeof *run->segments);
    bool ok = ((run->parts != NULL && run->stations != NULL && run->segments != NULL) ||
               fm_fail_memory(error)) &&
              prepare_steps(run, error) && check_format(run, error);
    for (size_t i = 0; ok && i < chain->count; i++) {
        fm_chain_step *step = chain->steps[i];
        const fm_destination report = {
            .path = step->report.path, .reporter = output->reporter, .durable = output->durable};
        ok = open_side(&step->report, &run->parts[i].report, report, error) &&
             open_side(&step->rejects, &run->parts[i].rejects,
                       step->rejects.path == NULL ? report
                                                  : rejects_of(step, output, i + 1 == chain->count),
                       error);
    }
    fm_destination main = *output;
    main.is_binary = takes_any_name(chain->steps[0]);
    main.background = last_step(run)->writes_in_bulk;
    return ok && (last_step(run)->writes_files || open_output(&run->output, &main, error));
}

/* Lines that nobody has called lines are JSON to a step that would take them so from a pipe. */
static void hand_stream_to(fm_chain_step *step, fm_stream stream)
{
    if (!step->is_first) {
        step->input.zero_terminated &= !stream.is_composed;
        if (stream.format == FM_FORMAT_LINES && step->input.format != FM_FORMAT_LINES &&
            fm_format_is_json(fm_input_default_format(&step->input))) {
            stream.format = FM_FORMAT_JSONL;
        }
        step->input.types = stream.origin.types;
        stream.facts.input = &step->input;
        stream.was_array = false;
    }
    step->stream = stream;
}

/* Text in a pipe is marked if it cannot show all that is known of its columns. */
static bool learn(fm_writer *writer, const fm_stream *stream, fm_error *error)
{
    if (writer->format->packs == NULL) {
        fm_pipe_mark(writer->output.sink.descriptor, fm_column_types_marks(stream->origin.types));
    }
    return fm_writer_learn(writer, stream, error);
}

static bool begin_step(fm_running_chain *run, size_t number, fm_error *error)
{
    fm_chain_step *step = run->chain->steps[number];
    fm_step_parts *parts = &run->parts[number];
    run->culprit = step;
    parts->given = step->stream;
    parts->given.origin.keeps_order &= step->keeps_order;
    if (step->methods->begin != NULL && !step->methods->begin(step, &parts->given, error)) {
        return false;
    }
    parts->rejected = step->stream;
    parts->rejected.origin.keeps_order = false;
    if (!step->rejects.keeps_bytes) {
        fm_stream_compose(&parts->rejected);
        parts->rejected.was_array = step->stream.was_array;
    }
    return step->rejects.path == NULL || learn(&parts->rejects.writer, &parts->rejected, error);
}

static bool relay_record(void *state, fm_decoder *decoder, const fm_targets *targets,
                         fm_error *error)
{
    (void)state;
    return fm_put_record(targets->out, decoder->record->bytes, false, error);
}

static bool relay_batch(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    for (; batch->record < batch->end; batch->record++) {
        step->out->place = (fm_record_place){batch->source, fm_batch_line(batch)};
        if (!fm_put_record(step->out, batch->record->bytes, false, error)) {
            return false;
        }
    }
    return true;
}

static fm_segment *add_segment(fm_running_chain *run)
{
    fm_segment *segment = &run->segments[run->segment_count++];
    fm_reporter *first = run->chain->input.reporter;
    segment->stations = run->stations;
    segment->reporter = first;
    if (segment > run->segments) {
        segment->stations = segment[-1].stations + segment[-1].station_count;
        segment->reporter = &segment->own_reporter;
        segment->reporter->message = first->message;
        segment->reporter->progress = first->progress;
        segment->reporter->context = first->context;
        segment[-1].next = segment;
        segment[-1].ordered->out = &segment->link.outlet;
    }
    segment->run = run;
    segment->is_timed = run->chain->is_timed;
    return segment;
}

static void add_station(fm_segment *segment, fm_station station)
{
    segment->stations[segment->station_count++] = station;
}

static bool may_stop_after(const fm_chain *chain, size_t number)
{
    bool may = false;
    while (++number < chain->count) {
        may |= chain->steps[number]->may_stop;
    }
    return may;
}

/*
 * Adds a step to the segment, and returns the one that is then open, if any. A step that must
 * finish cannot share a thread's work with one that may stop before.
 */
static fm_segment *join_step(fm_running_chain *run, size_t number, fm_segment *segment)
{
    static const fm_step_methods relaying = {.take = relay_batch};
    fm_chain_step *step = run->chain->steps[number];
    fm_step_parts *parts = &run->parts[number];
    fm_writer *rejects = step->rejects.path != NULL ? &parts->rejects.writer : NULL;
    add_station(segment, (fm_station){step, &step->work, &step->stream, true,
                                      .rejects = step->is_ordered ? NULL : rejects});
    if (step->is_ordered) {
        segment->ordered = step;
    } else if (step->must_finish && may_stop_after(run->chain, number)) {
        segment->relay = (fm_chain_step){&relaying,
                                         step->name,
                                         .number = step->number,
                                         .is_ordered = true,
                                         .needs_records = true,
                                         .must_finish = true};
        segment->ordered = &segment->relay;
        add_station(segment, (fm_station){step, &segment->relay.work, &parts->given, false, NULL});
    } else {
        return segment;
    }
    if (step->compose.record == NULL) {
        return NULL;
    }
    parts->drafts = parts->given;
    parts->drafts.has_lists = false;
    segment = add_segment(run);
    add_station(segment, (fm_station){step, &step->compose, &parts->drafts, false, NULL});
    return segment;
}

/* An ordered step writes straight to a writer that only copies. Encoding is left to the pool. */
static bool join_writer(fm_running_chain *run, fm_segment *open, fm_error *error)
{
    static const fm_record_work relaying = {relay_record, .context = NULL};
    fm_chain_step *step = last_step(run);
    fm_stream *stream = &run->parts[run->chain->count - 1].given;
    fm_writer *writer = &run->output.writer;
    stream->origin.showing = step->reads_all_first ? FM_SHOWS_FIRST : stream->origin.showing;
    if ((!stream->is_composed &&
         !fm_check_same_format(stream->format, &run->chain->destination, error)) ||
        !learn(writer, stream, error)) {
        return false;
    }
    const fm_encoder *encoder = &writer->format->encoder;
    if (open == NULL &&
        (encoder->copying == FM_COPY_BYTES || encoder->copying == FM_COPY_ELEMENT)) {
        step->out = &run->output.outlet;
    } else if (open == NULL) {
        open = add_segment(run);
        add_station(open, (fm_station){step, &relaying, stream, false, NULL});
    }
    if (open != NULL) {
        open->writer = writer;
    }
    const fm_packing_methods *packs = writer->format->packs;
    return run->chain->count > 1 || !step->is_blind || packs == NULL ||
           packs->ask_for_raw == NULL ||
           packs->ask_for_raw(writer->format->packing, &run->reader.input, error);
}

static bool open_links(fm_running_chain *run, fm_error *error)
{
    bool ok = true;
    for (fm_segment *segment = run->segments->next; ok && segment != NULL;
         segment = segment->next) {
        ok = fm_link_open(segment, segment[-1].stations[segment[-1].station_count - 1].step, error);
    }
    return ok;
}

static bool can_read_again(const fm_reader *reader)
{
    bool can = reader->size.all_regular;
    for (size_t i = 0; i < fm_input_count(&reader->input); i++) {
        can &= !fm_is_standard_stream(fm_input_path(&reader->input, i));
    }
    return can;
}

bool fm_chain_begin(fm_running_chain *run, fm_error *error)
{
    const fm_chain *chain = run->chain;
    const fm_reader *reader = &run->reader;
    fm_stream stream = fm_reader_stream(reader);
    const fm_header *header = stream.facts.header;
    const bool has_names = header->source != NULL && header->columns.has_header;
    fm_segment *open = NULL;
    chain->steps[0]->can_read_again = can_read_again(reader);
    for (size_t i = 0; i < chain->count; i++) {
        open = open != NULL ? open : add_segment(run);
        chain->steps[i]->reporter = open->reporter;
        chain->steps[i]->input.first_columns = i > 0 && has_names ? &header->columns : NULL;
        hand_stream_to(chain->steps[i], stream);
        if (!begin_step(run, i, error)) {
            return false;
        }
        open = join_step(run, i, open);
        stream = run->parts[i].given;
    }
    run->culprit = NULL;
    return (last_step(run)->writes_files || join_writer(run, open, error)) &&
           open_links(run, error);
}
