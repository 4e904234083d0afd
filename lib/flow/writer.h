/*
 * The one writer of records: to standard output, a file, a side output or a shard. It asks the
 * format's row what to do.
 *
 *     fm_writer writer;
 *     ok = fm_writer_open(&writer, &destination, error) &&
 *          fm_writer_put(&writer, text, error) && ... && fm_writer_commit(&writer, error);
 *     fm_writer_close(&writer);
 *
 * A value that does not fit the format is an error left to be located. Threads encode with
 * encoders of their own (see encoder.h), and what they made is then put in order. Nothing is
 * written before the first record, so bad input leaves no header. Closing without a commit leaves
 * no file. A writer must not move while it is open.
 */
#ifndef FM_FLOW_WRITER_H
#define FM_FLOW_WRITER_H

#include "flow/output_format.h"
#include "io/commit.h"

/* A second file, which some formats have beside each. It is finished and named with that. */
typedef struct {
    fm_output output;
    fm_buffer path;
} fm_index_file;

typedef struct {
    fm_output output;
    fm_output_format *format; /* NULL unless it is open */
    fm_packer *packer;
    fm_index_file *index;
    uint64_t count;
    fm_packed_values values; /* once it is finished */
    fm_record_place place;   /* of the next record; those put with it are on the next lines */
    bool wants_places;       /* for the messages of a format that has yet to settle its schema */
    bool owns_format;
    bool has_started;
    bool has_elements;
    bool is_plain; /* it has started, and records are only copied */
    bool is_finished;
} fm_writer;

/* Close the writer after a failure too. */
bool fm_writer_open(fm_writer *writer, const fm_destination *destination, fm_error *error);

/* One of several files, with a checksum. The path and the format must outlive the writer. */
bool fm_writer_open_shard(fm_writer *writer, const char *path, fm_output_format *format,
                          fm_output_options options, fm_error *error);

/* Appends the name of the index beside a path or template, which must have an extension. */
void fm_add_index_name(const fm_output_format *format, const char *path, fm_buffer *name);

/* Before the first record, if they come from a stream. See fm_output_format_learn. */
bool fm_writer_learn(fm_writer *writer, const fm_stream *stream, fm_error *error);

/* FM_FORMAT_JSON is one array. */
static inline fm_format fm_writer_format(const fm_writer *writer)
{
    return writer->format->encoder.destination.format;
}

/* One valid, compact JSON text. It is scanned only if the format needs that. */
bool fm_writer_put(fm_writer *writer, fm_span json, fm_error *error);

bool fm_writer_put_node(fm_writer *writer, const fm_json *value, fm_error *error);

/* Takes over the jansson document. NULL counts as memory having run out. */
struct json_t;
bool fm_writer_put_document(fm_writer *writer, struct json_t *document, fm_error *error);

/* `count` records from an encoder that follows the format's. */
bool fm_writer_put_encoded(fm_writer *writer, fm_span encoded, uint64_t count, fm_error *error);

bool fm_writer_convert(fm_writer *writer, fm_span record, fm_error *error);

/* A record of the stream, with its line end. */
static inline bool fm_writer_put_record(fm_writer *writer, fm_span record, fm_error *error)
{
    writer->count += writer->is_plain;
    return writer->is_plain ? fm_sink_write(&writer->output.sink, record, error)
                            : fm_writer_convert(writer, record, error);
}

/* Writes all but leaves a file hidden, for outputs that appear together. */
bool fm_writer_finish(fm_writer *writer, fm_error *error);

/* Finishes, if that is still to do, and adds its files. Harmless on a zeroed or closed writer. */
bool fm_writer_add_to_commit(fm_writer *writer, fm_commit *commit, fm_error *error);

/* The same, and commits them with the destination's companion. */
bool fm_writer_commit(fm_writer *writer, fm_error *error);

/* Harmless on a zeroed or closed writer. */
void fm_writer_close(fm_writer *writer);

#endif
