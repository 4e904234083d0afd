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
        (!self->writer->wants_places || last->line + last->count == self->place->line)) {
        last->end = text->size;
        last->count++;
    } else {
        const text_run run = {self->writer, text->size, self->place->line, is_encoded};
        fm_buffer_add(runs, &run, sizeof run);
    }
}

static bool put(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                fm_error *error)
{
    fm_run_encoder *self = (fm_run_encoder *)outlet;
    fm_block *block = self->place->block;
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

fm_outlet *fm_run_encoder_start(fm_run_encoder *self, fm_writer *writer, const fm_work_place *place,
                                size_t output, size_t bit)
{
    *self = (fm_run_encoder){{put, .checks_json = writer->format->packs != NULL},
                             writer,
                             place,
                             output,
                             .bit = UINT64_C(1) << bit};
    return &self->outlet;
}

void fm_run_encoder_free(fm_run_encoder *self)
{
    fm_encoder_free(&self->encoder);
    fm_buffer_free(&self->text);
}

bool fm_write_runs(const fm_block *block, size_t output, uint64_t *line, fm_error *error)
{
    const text_run *runs = (const text_run *)block->outputs[output + 1].data;
    const size_t count = block->outputs[output + 1].size / sizeof *runs;
    for (size_t i = 0; i < count; i++) {
        const size_t start = i == 0 ? 0 : runs[i - 1].end;
        const fm_record_place place = {block->portion.source, block->lines_before + runs[i].line};
        const fm_span text = {block->outputs[output].data + start, runs[i].end - start};
        fm_writer *writer = runs[i].writer;
        writer->place = place;
        if (!(runs[i].count > 0 ? fm_writer_put_encoded(writer, text, runs[i].count, error)
                                : fm_writer_put(writer, text, error))) {
            if (runs[i].count == 0 && error->kind != FM_ERROR_USAGE) {
                fm_error_locate(error, place.source, place.line);
            }
            *line = runs[i].line;
            return false;
        }
    }
    return true;
}
