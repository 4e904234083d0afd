#include "flow/writer.h"

#include "json/document.h"

#include <stdlib.h>

static bool open_output(fm_writer *writer, const char *path, fm_output_options *options,
                        fm_error *error)
{
    options->is_packed = writer->format->packs != NULL && !fm_holds_values(writer->format);
    return fm_output_open(&writer->output, path, options, error);
}

bool fm_writer_open(fm_writer *writer, const fm_destination *destination, fm_error *error)
{
    fm_output_options options = {.level = destination->level,
                                 .durable = destination->durable,
                                 .background = destination->background,
                                 .checksum = destination->receipt != NULL};
    *writer = (fm_writer){.format = malloc(sizeof *writer->format), .owns_format = true};
    return (writer->format != NULL || fm_fail_memory(error)) &&
           fm_output_format_open(writer->format, destination, error) &&
           open_output(writer, destination->path, &options, error);
}

void fm_add_index_name(const fm_output_format *format, const char *path, fm_buffer *name)
{
    fm_buffer_add_span(name, fm_span_between(path, strrchr(path, '.')));
    fm_buffer_add_text(name, fm_index_extension(format));
    fm_buffer_text(name);
}

static bool open_index(fm_writer *writer, const fm_output_options *options, fm_error *error)
{
    fm_index_file *index = writer->index = calloc(1, sizeof *index);
    if (index == NULL) {
        return fm_fail_memory(error);
    }
    fm_add_index_name(writer->format, writer->output.name, &index->path);
    return fm_buffer_check(&index->path, error) &&
           fm_output_open(&index->output, index->path.data, options, error);
}

static bool start(fm_writer *writer, fm_error *error)
{
    const fm_output_format *format = writer->format;
    const fm_encoder *encoder = &format->encoder;
    const fm_stream *stream = encoder->stream;
    fm_sink *sink = &writer->output.sink;
    writer->has_started = true;
    if (format->packs != NULL) {
        writer->packer = format->packs->begin(format->packing, sink, error);
        return writer->packer != NULL;
    }
    const bool lacks_header = stream != NULL && !stream->is_composed &&
                              encoder->methods->has_columns &&
                              (format->header.size == 0 || stream->facts.input->table.no_header);
    if (writer->output.hidden == NULL && !lacks_header) {
        const bool is_array =
            stream != NULL && stream->is_whole_array && encoder->methods->holds_json;
        fm_format_announce(is_array ? FM_FORMAT_JSON : fm_writer_format(writer), sink->descriptor);
    }
    writer->is_plain = encoder->copying == FM_COPY_BYTES;
    return fm_sink_write(sink, fm_buffer_span(&format->header), error);
}

bool fm_writer_open_shard(fm_writer *writer, const char *path, fm_output_format *format,
                          fm_output_options options, fm_error *error)
{
    *writer = (fm_writer){.format = format};
    options.checksum = true;
    return open_output(writer, path, &options, error) &&
           (fm_index_extension(format) == NULL || open_index(writer, &options, error)) &&
           (format->encoder.awaits_first || start(writer, error));
}

bool fm_writer_learn(fm_writer *writer, const fm_stream *stream, fm_error *error)
{
    fm_output_format *format = writer->format;
    if (!fm_output_format_learn(format, stream, error)) {
        return false;
    }
    writer->wants_places = !format->is_shown_first && fm_output_format_must_see(format);
    return format->packs == NULL || format->is_shown_first || start(writer, error);
}

bool fm_writer_put_encoded(fm_writer *writer, fm_span encoded, uint64_t count, fm_error *error)
{
    fm_sink *sink = &writer->output.sink;
    writer->count += count;
    if (encoded.size == 0 && !fm_holds_values(writer->format)) {
        return true;
    }
    if (!writer->has_started && !start(writer, error)) {
        return false;
    }
    if (writer->packer != NULL) {
        const fm_record_place place = writer->place;
        writer->place.source = NULL;
        return writer->format->packs->put(writer->packer, encoded, place, error);
    }
    if (writer->format->encoder.methods->is_array && !writer->has_elements) {
        writer->has_elements = true;
        return fm_sink_write(sink, fm_span_of("["), error) &&
               fm_sink_write(sink, fm_span_after(encoded, 1), error);
    }
    return fm_sink_write(sink, encoded, error);
}

bool fm_writer_convert(fm_writer *writer, fm_span record, fm_error *error)
{
    fm_output_format *format = writer->format;
    return ((fm_output_format_recodes(format) && !writer->owns_format) ||
            fm_encode_record(&format->encoder, &record, &format->text, error)) &&
           fm_writer_put_encoded(writer, record, 1, error);
}

static bool put_text(fm_writer *writer, fm_error *error)
{
    const fm_buffer *text = &writer->format->text;
    return fm_buffer_check(text, error) &&
           fm_writer_put_encoded(writer, fm_buffer_span(text), 1, error);
}

bool fm_writer_put(fm_writer *writer, fm_span json, fm_error *error)
{
    fm_output_format *format = writer->format;
    if (format->encoder.takes_lines) {
        return fm_writer_put_encoded(writer, json, 1, error) &&
               (format->packs != NULL ||
                fm_sink_write(&writer->output.sink, fm_span_of("\n"), error));
    }
    fm_buffer_clear(&format->text);
    return fm_encode_text(&format->encoder, json, &format->text, error) && put_text(writer, error);
}

bool fm_writer_put_node(fm_writer *writer, const fm_json *value, fm_error *error)
{
    fm_output_format *format = writer->format;
    fm_buffer_clear(&format->text);
    return fm_encode(&format->encoder, value, &format->text, error) && put_text(writer, error);
}

bool fm_writer_put_document(fm_writer *writer, json_t *document, fm_error *error)
{
    fm_buffer *text = &writer->format->document;
    fm_buffer_clear(text);
    fm_json_add_document(text, document);
    json_decref(document);
    return fm_buffer_check(text, error) && fm_writer_put(writer, fm_buffer_span(text), error);
}

static bool end_packed(fm_writer *writer, fm_error *error)
{
    const fm_packing_methods *packs = writer->format->packs;
    fm_output *index = writer->index != NULL ? &writer->index->output : NULL;
    if (packs->describe != NULL) {
        writer->values = packs->describe(writer->packer);
    }
    const bool ok = packs->end(writer->packer, error) &&
                    (index == NULL || (packs->write_index(writer->packer, &index->sink, error) &&
                                       fm_output_finish(index, error)));
    packs->drop(writer->packer);
    writer->packer = NULL;
    return ok;
}

static bool end_text(fm_writer *writer, fm_error *error)
{
    fm_encoder *encoder = &writer->format->encoder;
    fm_sink *sink = &writer->output.sink;
    if (encoder->methods->is_array) {
        return fm_sink_write(sink, fm_span_of(writer->has_elements ? "\n]\n" : "[]\n"), error);
    }
    return encoder->methods->end == NULL || encoder->methods->end(encoder, sink, error);
}

bool fm_writer_finish(fm_writer *writer, fm_error *error)
{
    const fm_destination *destination = &writer->format->encoder.destination;
    const fm_sink *sink = &writer->output.sink;
    writer->is_finished = true;
    if ((!writer->has_started && !start(writer, error)) ||
        !(writer->packer != NULL ? end_packed : end_text)(writer, error)) {
        return false;
    }
    fm_totals *totals = &destination->reporter->totals;
    totals->records_written += writer->count;
    totals->bytes_written +=
        fm_sink_size(sink) +
        (writer->index != NULL ? fm_sink_size(&writer->index->output.sink) : 0);
    const bool ok = fm_output_finish(&writer->output, error);
    if (destination->receipt != NULL) {
        *destination->receipt = (fm_receipt){writer->count, sink->file_bytes, sink->xxh64};
    }
    return ok;
}

bool fm_writer_add_to_commit(fm_writer *writer, fm_commit *commit, fm_error *error)
{
    return writer->format == NULL ||
           ((writer->is_finished || fm_writer_finish(writer, error)) &&
            (writer->index == NULL || fm_commit_add(commit, &writer->index->output, error)) &&
            fm_commit_add(commit, &writer->output, error));
}

bool fm_writer_commit(fm_writer *writer, fm_error *error)
{
    fm_output *companion = writer->format->encoder.destination.companion;
    fm_commit commit = {0};
    return (companion == NULL || fm_commit_add(&commit, companion, error)) &&
           fm_writer_add_to_commit(writer, &commit, error) && fm_commit_all(&commit, error);
}

void fm_writer_close(fm_writer *writer)
{
    if (writer->packer != NULL) {
        writer->format->packs->drop(writer->packer);
    }
    fm_output_close(&writer->output);
    if (writer->index != NULL) {
        fm_output_close(&writer->index->output);
        fm_buffer_free(&writer->index->path);
        free(writer->index);
    }
    if (writer->owns_format && writer->format != NULL) {
        fm_output_format_close(writer->format);
        free(writer->format);
    }
    writer->packer = NULL;
    writer->index = NULL;
    writer->format = NULL;
}
