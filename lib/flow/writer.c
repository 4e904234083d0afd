#include "flow/writer.h"

#include "io/file_kind.h"
#include "json/document.h"

static bool check_name(const fm_destination *destination, fm_error *error)
{
    const fm_format named = fm_format_of_name(destination->path);
    if (destination->is_binary || destination->insists) {
        return true;
    }
    return fm_check_text_name(destination->path, error) &&
           (destination->format != FM_FORMAT_LINES || named == FM_FORMAT_UNKNOWN ||
            fm_fail_usage(error, "'%s' would get plain lines; end the name in .txt, or add --to %s",
                          FM_SHOW(fm_span_of(destination->path)), fm_format_name(named)));
}

bool fm_writer_open(fm_writer *writer, const fm_destination *destination, fm_error *error)
{
    fm_output_options options = {.level = destination->level,
                                 .durable = destination->durable,
                                 .checksum = destination->receipt != NULL};
    *writer = (fm_writer){0};
    if (!fm_encoder_open(&writer->encoder, destination, error) ||
        !check_name(&writer->encoder.destination, error)) {
        return false;
    }
    const fm_packing_methods *packs = writer->encoder.methods->packing;
    options.is_packed = packs != NULL;
    const bool ok =
        (packs == NULL || (writer->packing = packs->open(&destination->parquet, error)) != NULL) &&
        fm_output_open(&writer->output, destination->path, &options, error);
    if (ok && writer->output.hidden == NULL) {
        fm_format_announce(fm_writer_format(writer), writer->output.descriptor);
    }
    return ok;
}

static bool begin_packing(fm_writer *writer, fm_error *error)
{
    if (writer->packer == NULL) {
        writer->packer =
            writer->encoder.methods->packing->begin(writer->packing, &writer->output.sink, error);
    }
    return writer->packer != NULL;
}

bool fm_writer_learn(fm_writer *writer, const fm_record_origin *origin, fm_error *error)
{
    if (writer->packing == NULL) {
        return true;
    }
    const fm_packing_methods *packs = writer->encoder.methods->packing;
    const bool ok = packs->learn(writer->packing, origin, error) && begin_packing(writer, error);
    writer->wants_places = !packs->is_settled(writer->packing);
    return ok;
}

bool fm_writer_put_encoded(fm_writer *writer, fm_span encoded, uint64_t count, fm_error *error)
{
    fm_encoder *encoder = &writer->encoder;
    fm_sink *sink = &writer->output.sink;
    writer->count += count;
    if (encoded.size == 0) {
        return true;
    }
    if (writer->packing != NULL) {
        const fm_record_place place = writer->place;
        writer->place.source = NULL;
        return begin_packing(writer, error) &&
               encoder->methods->packing->put(writer->packer, encoded, place, error);
    }
    const bool ok = encoder->methods->write == NULL
                        ? fm_sink_write(sink, encoded, error)
                        : encoder->methods->write(encoder, sink, encoded, error);
    encoder->has_written = true;
    return ok;
}

static bool put_text(fm_writer *writer, fm_error *error)
{
    const fm_span text = fm_buffer_span(&writer->text);
    fm_buffer_clear(&writer->text);
    return fm_buffer_check(&writer->text, error) && fm_writer_put_encoded(writer, text, 1, error);
}

bool fm_writer_put(fm_writer *writer, fm_span json, fm_error *error)
{
    if (writer->encoder.takes_lines && writer->encoder.methods->write == NULL) {
        return fm_writer_put_encoded(writer, json, 1, error) &&
               (writer->packing != NULL ||
                fm_sink_write(&writer->output.sink, fm_span_of("\n"), error));
    }
    return fm_encode_text(&writer->encoder, json, &writer->text, error) && put_text(writer, error);
}

bool fm_writer_put_node(fm_writer *writer, const fm_json *value, fm_error *error)
{
    return fm_encode(&writer->encoder, value, &writer->text, error) && put_text(writer, error);
}

bool fm_writer_put_document(fm_writer *writer, json_t *document, fm_error *error)
{
    fm_buffer_clear(&writer->document);
    fm_json_add_document(&writer->document, document);
    json_decref(document);
    return fm_buffer_check(&writer->document, error) &&
           fm_writer_put(writer, fm_buffer_span(&writer->document), error);
}

bool fm_writer_finish(fm_writer *writer, fm_error *error)
{
    fm_encoder *encoder = &writer->encoder;
    writer->finished = true;
    if (encoder->methods->end != NULL &&
        !encoder->methods->end(encoder, &writer->output.sink, error)) {
        return false;
    }
    if (writer->packing != NULL &&
        !(begin_packing(writer, error) && encoder->methods->packing->end(writer->packer, error))) {
        return false;
    }
    fm_totals *totals = &encoder->destination.reporter->totals;
    totals->records_written += writer->count;
    totals->bytes_written += fm_sink_size(&writer->output.sink);
    const bool ok = fm_output_finish(&writer->output, error);
    if (encoder->destination.receipt != NULL) {
        const fm_sink *sink = &writer->output.sink;
        *encoder->destination.receipt = (fm_receipt){writer->count, sink->file_bytes, sink->xxh64};
    }
    return ok;
}

bool fm_writer_commit(fm_writer *writer, fm_error *error)
{
    return (writer->finished || fm_writer_finish(writer, error)) &&
           fm_output_commit(&writer->output, error);
}

void fm_writer_close(fm_writer *writer)
{
    if (writer->packing != NULL) {
        writer->encoder.methods->packing->drop(writer->packer);
        writer->encoder.methods->packing->close(writer->packing);
        writer->packing = NULL;
    }
    fm_output_close(&writer->output);
    fm_encoder_free(&writer->encoder);
    fm_buffer_free(&writer->text);
    fm_buffer_free(&writer->document);
}
