/*
 * Encoding for a writer on the pool. The text goes into the block, with a list of its runs. A run
 * is for one writer, and where the writer wants its records' places, of consecutive lines.
 *
 * A table's first record decides its columns. So until the writer has had one, a record is left as
 * JSON, in a run of its own, and the block's turn ends for the main thread to write it.
 */
#include "flow/segment.h"

typedef struct {
    fm_writer *writer;
    size_t end; /* in the text */
    uint64_t line;
    uint64_t count; /* 0 for one record that is still JSON */
} text_run;

static inline void add_to_runs(const fm_run_encoder *self, fm_buffer *text, bool is_encoded)
{
    fm_buffer *runs = text + 1;
    text_run *last = runs->size == 0 ? NULL : (text_run *)(runs->data + runs->size) - 1;
    if (is_encoded && last != NULL && last->writer == self->writer &&
        (!self->writer->wants_places || last->line + last->count == *self->line)) {
        last->end = text->size;
        last->count++;
    } else {
        const text_run run = {self->writer, text->size, *self->line, is_encoded};
        fm_buffer_add(runs, &run, sizeof run);
    }
}

static bool put(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                fm_error *error)
{
    fm_run_encoder *self = (fm_run_encoder *)outlet;
    fm_block *block = *self->block;
    fm_buffer *out = &block->outputs[self->output];
    fm_encoder *encoder = &self->encoder;
    if ((block->stamp & self->bit) != 0) {
        fm_buffer_add_span(out, text);
        add_to_runs(self, out, false);
        block->pauses = true;
        return true;
    }
    if (encoder->methods == NULL &&
        !fm_encoder_follow(encoder, &self->writer->format->encoder, error)) {
        return false;
    }
    if (kind != FM_PUT_JSON) {
        if (!fm_encode_record(encoder, &text, &self->text, error)) {
            return false;
        }
        fm_buffer_add_span(out, text);
    } else if (!(node != NULL ? fm_encode(encoder, node, out, error)
                              : fm_encode_text(encoder, text, out, error))) {
        return false;
    }
    add_to_runs(self, out, true);
    return true;
}

void fm_run_encoder_start(fm_run_encoder *self)
{
    self->outlet = (fm_outlet){put, .checks_json = self->writer->format->packs != NULL};
}

void fm_run_encoder_free(fm_run_encoder *self)
{
    fm_encoder_free(&self->encoder);
    fm_buffer_free(&self->text);
}

static bool write_run(const text_run *run, fm_span text, fm_error *error)
{
    if (run->count > 0) {
        return fm_writer_put_encoded(run->writer, text, run->count, error);
    }
    const fm_json *value = fm_json_parse(&run->writer->format->encoder.scanner, text, error);
    return value != NULL && fm_writer_put_node(run->writer, value, error);
}

bool fm_write_runs(const fm_block *block, size_t output, uint64_t *line, fm_error *error)
{
    const text_run *runs = (const text_run *)block->outputs[output + 1].data;
    const size_t count = block->outputs[output + 1].size / sizeof *runs;
    for (size_t i = 0; i < count; i++) {
        const size_t start = i == 0 ? 0 : runs[i - 1].end;
        const fm_record_place place = {block->portion.source, block->lines_before + runs[i].line};
        runs[i].writer->place = place;
        if (!write_run(&runs[i],
                       (fm_span){block->outputs[output].data + start, runs[i].end - start},
                       error)) {
            if (runs[i].count == 0 && error->kind != FM_ERROR_USAGE) {
                fm_error_locate(error, place.source, place.line);
            }
            *line = runs[i].line;
            return false;
        }
    }
    return true;
}
