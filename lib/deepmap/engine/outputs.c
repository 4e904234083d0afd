#include "deepmap/engine/outputs.h"

#include "io/file_kind.h"

enum {
    STEPS_AHEAD = 8, /* about as many as are taken while one fetch from memory lasts */
};

/*
 * Its key follows it, and then its text, unless that is in the block's input. With an empty text,
 * it only gives the place of what is encoded next.
 */
typedef struct {
    uint64_t line;
    size_t ends[FM_CHANNELS]; /* of the text that was encoded before it */
    fm_span text;
    size_t key_size;
    fm_channel channel; /* FM_CHANNELS if the verb decides */
} commit_step;

static bool open_rejects(fm_writer *writer, const fm_destination *output, const char *path,
                         fm_error *error)
{
    /* Its own extension comes before --to, and the options of another format do not apply. */
    fm_destination rejects = *output;
    const fm_format named = fm_format_of_name(path);
    const fm_format format = rejects.format ? rejects.format : fm_format_of_name(rejects.path);
    if (named != FM_FORMAT_UNKNOWN && named != format) {
        rejects = (fm_destination){.reporter = output->reporter};
    } else if (format != FM_FORMAT_UNKNOWN && !fm_format_is_json(format)) {
        rejects.format = format;
    }
    rejects.path = path;
    rejects.durable = output->durable;
    rejects.receipt = NULL;
    rejects.parquet = output->parquet;
    rejects.level = fm_compression_of_name(path) ==
                            fm_compression_of_name(output->path == NULL ? "" : output->path)
                        ? output->level
                        : 0;
    return fm_writer_open(writer, &rejects, error);
}

static bool open_report(fm_writer *writer, const fm_destination *output,
                        const fm_deepmap_options *options, fm_error *error)
{
    const fm_destination report = {
        .path = options->report, .reporter = output->reporter, .durable = output->durable};
    return fm_writer_open(writer, &report, error);
}

bool fm_outputs_open(fm_outputs *outputs, const fm_destination *destination,
                     const fm_deepmap_options *options, fm_error *error)
{
    outputs->has_rejects = options->rejects != NULL;
    outputs->has_report = options->report != NULL;
    return (!outputs->has_report || open_report(&outputs->report, destination, options, error)) &&
           (!outputs->has_rejects ||
            open_rejects(&outputs->writers[FM_TO_REJECTS], destination, options->rejects, error)) &&
           fm_writer_open(&outputs->writers[FM_TO_OUTPUT], destination, error);
}

bool fm_outputs_start_verbatim(fm_outputs *outputs, const fm_header *header, fm_error *error)
{
    const fm_span bytes = fm_buffer_span(&header->bytes);
    outputs->is_verbatim = true;
    return fm_writer_put_encoded(&outputs->writers[FM_TO_OUTPUT], bytes, 0, error) &&
           (!outputs->has_rejects ||
            fm_writer_put_encoded(&outputs->writers[FM_TO_REJECTS], bytes, 0, error));
}

bool fm_job_report(fm_job *lead, fm_span json, fm_error *error)
{
    return fm_writer_put(&lead->outputs->report, json, error);
}

bool fm_outputs_learn(fm_outputs *outputs, const fm_record_origin *origin, fm_error *error)
{
    return fm_writer_learn(&outputs->writers[FM_TO_OUTPUT], origin, error) &&
           fm_writer_learn(&outputs->writers[FM_TO_REJECTS], origin, error);
}

static inline fm_writer *writer_for(const fm_job *lead, fm_channel channel)
{
    fm_writer *writer = &lead->outputs->writers[channel];
    /* A program's answers come long after their records were read. */
    writer->place = (fm_record_place){lead->exec == NULL ? lead->source : NULL, lead->line};
    return writer;
}

unsigned fm_outputs_unsettled(const fm_outputs *outputs)
{
    unsigned bits = 0;
    for (unsigned channel = 0; channel < FM_CHANNELS; channel++) {
        bits |= (unsigned)outputs->writers[channel].encoder.awaits_first << channel;
    }
    return bits;
}

static fm_buffer *add_step(fm_job *job, fm_channel channel, fm_span key, fm_span text)
{
    fm_buffer *outputs = job->block->outputs;
    const commit_step step = {job->decoder->record->line,
                              {outputs[FM_TO_OUTPUT].size, outputs[FM_TO_REJECTS].size},
                              text,
                              key.size,
                              channel};
    memset(job->next_lines, 0, sizeof job->next_lines);
    fm_buffer_add(&outputs[FM_STEPS_OUTPUT], &step, sizeof step);
    fm_buffer_add_span(&outputs[FM_STEPS_OUTPUT], key);
    return &outputs[FM_STEPS_OUTPUT];
}

static void add_node_step(fm_job *job, fm_channel channel, fm_span key, const fm_json *node)
{
    const fm_span input = job->decoder->stretch->text;
    if (!node->spaced && (uintptr_t)node->text - (uintptr_t)input.data < input.size) {
        add_step(job, channel, key, fm_json_text(node));
        return;
    }
    fm_buffer *steps = add_step(job, channel, key, (fm_span){NULL, 0});
    size_t size = 0;
    fm_buffer_add(steps, &size, sizeof size);
    const size_t start = steps->size;
    fm_json_add(steps, node);
    if (!steps->failed) {
        size = steps->size - start;
        memcpy(steps->data + start - sizeof size, &size, sizeof size);
    }
}

void fm_job_hand_over(fm_job *job, fm_span key)
{
    if (job->outputs->is_verbatim) {
        fm_result_add_span(add_step(job, FM_CHANNELS, key, (fm_span){NULL, 0}),
                           job->decoder->record->bytes);
    } else {
        add_node_step(job, FM_CHANNELS, key, job->root);
    }
}

/* The record as it was read, if the rejects can take that and compacting would change it. */
static fm_span untouched_line(const fm_job *job)
{
    const fm_writer *rejects = &job->outputs->writers[FM_TO_REJECTS];
    if (!job->outputs->has_rejects || fm_writer_format(rejects) != FM_FORMAT_JSONL ||
        !rejects->encoder.takes_lines || !fm_decoder_holds_json(job->decoder)) {
        return (fm_span){0};
    }
    fm_span line = job->decoder->record->bytes;
    line.size -= line.data[line.size - 1] == '\n';
    return (job->root->spaced || line.size > job->root->size) && fm_span_find(line, '\n') == FM_NONE
               ? line
               : (fm_span){0};
}

/* Such a line comes after the compact text and a line end. */
void fm_job_hand_over_untouched(fm_job *job, fm_span key)
{
    const fm_span line = untouched_line(job);
    if (line.size == 0) {
        fm_job_hand_over(job, key);
        return;
    }
    fm_buffer *both = &job->decoded;
    fm_buffer_clear(both);
    fm_json_add(both, job->root);
    fm_buffer_add_byte(both, '\n');
    fm_buffer_add_span(both, line);
    fm_buffer *steps = add_step(job, FM_CHANNELS, key, (fm_span){NULL, 0});
    fm_result_add_span(steps, fm_buffer_span(both));
    steps->failed |= both->failed;
}

bool fm_job_put_untouched(fm_job *lead, fm_channel channel, fm_span record, fm_error *error)
{
    const fm_outputs *outputs = lead->outputs;
    const size_t end =
        outputs->has_rejects && !outputs->is_verbatim ? fm_span_find(record, '\n') : FM_NONE;
    if (end != FM_NONE) {
        record =
            channel == FM_TO_REJECTS ? fm_span_after(record, end + 1) : (fm_span){record.data, end};
    }
    return fm_job_put(lead, channel, record, error);
}

static inline bool is_settled(const fm_job *job, fm_channel channel)
{
    return (job->block->stamp >> channel & 1) == 0;
}

static inline fm_encoder *encoder_for(fm_job *job, fm_channel channel, fm_error *error)
{
    fm_encoder *encoder = &job->encoders[channel];
    if (encoder->methods == NULL &&
        !fm_encoder_follow(encoder, &job->outputs->writers[channel].encoder, error)) {
        fm_encoder_free(encoder);
        encoder->methods = NULL;
        return NULL;
    }
    if (job->outputs->writers[channel].wants_places) {
        const uint64_t line = job->decoder->record->line;
        if (job->next_lines[channel] != line || job->block->outputs[channel].size == 0) {
            add_step(job, channel, fm_span_of(""), fm_span_of(""));
        }
        job->next_lines[channel] = line + 1;
    }
    job->block->counts[channel]++;
    return encoder;
}

static bool put_verbatim(fm_job *job, fm_channel channel, fm_span row, fm_error *error)
{
    if (job->block == NULL) {
        return fm_writer_put_encoded(&job->outputs->writers[channel], row, 1, error);
    }
    job->block->counts[channel]++;
    fm_buffer_add_span(&job->block->outputs[channel], row);
    return true;
}

bool fm_job_put_node(fm_job *job, fm_channel channel, const fm_json *node, fm_error *error)
{
    if (channel == FM_TO_REJECTS && !job->outputs->has_rejects) {
        return true;
    }
    if (job->outputs->is_verbatim) {
        return put_verbatim(job, channel, job->decoder->record->bytes, error);
    }
    if (job->block == NULL) {
        return fm_writer_put_node(writer_for(job, channel), node, error);
    }
    if (!is_settled(job, channel)) {
        add_node_step(job, channel, fm_span_of(""), node);
        return true;
    }
    fm_encoder *encoder = encoder_for(job, channel, error);
    return encoder != NULL && fm_encode(encoder, node, &job->block->outputs[channel], error);
}

bool fm_job_put(fm_job *job, fm_channel channel, fm_span json, fm_error *error)
{
    if (channel == FM_TO_REJECTS && !job->outputs->has_rejects) {
        return true;
    }
    if (job->outputs->is_verbatim) {
        return put_verbatim(job, channel, json, error);
    }
    if (job->block == NULL) {
        return fm_writer_put(writer_for(job, channel), json, error);
    }
    if (!is_settled(job, channel)) {
        fm_result_add_span(add_step(job, channel, fm_span_of(""), (fm_span){NULL, 0}), json);
        return true;
    }
    fm_encoder *encoder = encoder_for(job, channel, error);
    return encoder != NULL && fm_encode_text(encoder, json, &job->block->outputs[channel], error);
}

fm_wait_hook fm_job_flush_hook(const fm_job *job)
{
    return fm_output_wait_hook(&job->outputs->writers[FM_TO_OUTPUT].output);
}

static bool write_encoded(fm_outputs *outputs, const fm_block *block, size_t *written,
                          const size_t *ends, fm_error *error)
{
    for (size_t i = 0; i < FM_CHANNELS; i++) {
        if (ends[i] > written[i] &&
            !fm_writer_put_encoded(
                &outputs->writers[i],
                (fm_span){block->outputs[i].data + written[i], ends[i] - written[i]}, 0, error)) {
            return false;
        }
        written[i] = ends[i];
    }
    return true;
}

/* Takes a step off those that are left, fills its text, and returns its key. */
static inline fm_span take_step(fm_span *rest, commit_step *step)
{
    fm_result_take(rest, step, sizeof *step);
    const fm_span key = {rest->data, step->key_size};
    *rest = fm_span_after(*rest, key.size);
    step->text = step->text.data != NULL ? step->text : fm_result_take_span(rest);
    return key;
}

static inline void look_ahead(const fm_job *lead, fm_span *ahead, size_t count)
{
    for (size_t i = 0; lead->verb->expect != NULL && i < count && ahead->size > 0; i++) {
        commit_step step;
        const fm_span key = take_step(ahead, &step);
        if (step.channel == FM_CHANNELS) {
            lead->verb->expect(lead, key);
        }
    }
}

static inline bool follow_step(fm_job *lead, const commit_step *step, fm_span key, fm_error *error)
{
    if (step->channel == FM_CHANNELS) {
        return lead->verb->decide(lead, key, step->text, error);
    }
    if (step->text.size > 0) {
        return fm_job_put(lead, step->channel, step->text, error);
    }
    writer_for(lead, step->channel);
    return true;
}

bool fm_outputs_commit_block(fm_job *lead, const fm_block *block, uint64_t *line, fm_error *error)
{
    fm_outputs *outputs = lead->outputs;
    size_t written[FM_CHANNELS] = {0};
    lead->source = block->stretch.source;
    fm_span rest = fm_buffer_span(&block->outputs[FM_STEPS_OUTPUT]);
    fm_span ahead = rest;
    look_ahead(lead, &ahead, STEPS_AHEAD);
    while (rest.size > 0) {
        commit_step step;
        const fm_span key = take_step(&rest, &step);
        look_ahead(lead, &ahead, 1);
        *line = step.line;
        lead->line = block->lines_before + step.line;
        if (!write_encoded(outputs, block, written, step.ends, error) ||
            !follow_step(lead, &step, key, error)) {
            return false;
        }
    }
    *line = 0;
    lead->source = NULL;
    size_t ends[FM_CHANNELS];
    for (size_t i = 0; i < FM_CHANNELS; i++) {
        ends[i] = block->outputs[i].size;
        outputs->writers[i].count += block->counts[i];
    }
    return write_encoded(outputs, block, written, ends, error);
}

bool fm_outputs_commit(fm_outputs *outputs, fm_error *error)
{
    fm_writer *output = &outputs->writers[FM_TO_OUTPUT];
    fm_writer *rejects = &outputs->writers[FM_TO_REJECTS];
    return fm_writer_finish(output, error) &&
           (!outputs->has_report || fm_writer_finish(&outputs->report, error)) &&
           (!outputs->has_rejects || fm_writer_commit(rejects, error)) &&
           (!outputs->has_report || fm_writer_commit(&outputs->report, error)) &&
           fm_writer_commit(output, error);
}

void fm_outputs_close(fm_outputs *outputs)
{
    for (size_t i = 0; i < FM_CHANNELS; i++) {
        fm_writer_close(&outputs->writers[i]);
    }
    fm_writer_close(&outputs->report);
}
