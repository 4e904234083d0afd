/*
 * Writing the values that a command composes, in the format that the user asked for.
 *
 *     fm_writer writer;
 *     ok = fm_writer_open(&writer, &destination, error) &&
 *          fm_writer_put(&writer, text, error) && ... && fm_writer_commit(&writer, error);
 *     fm_writer_close(&writer);
 *
 * A value that does not fit the format is an error left to be located. Threads encode with
 * encoders of their own (see encoder.h), and what they made is then put in order. A writer must not
 * move while it is open.
 */
#ifndef FM_FLOW_WRITER_H
#define FM_FLOW_WRITER_H

#include "format/encoder.h"
#include "format/packing.h"
#include "io/output.h"

typedef struct {
    fm_output output;
    fm_encoder encoder;
    bool finished;
    uint64_t count;
    fm_buffer text;
    fm_buffer document;
    fm_packing *packing; /* NULL for text */
    fm_packer *packer;
    bool wants_places;
    fm_record_place
        place; /* of the next record; those that are put with it are on the next lines */
} fm_writer;

/* Close the writer after a failure too. */
bool fm_writer_open(fm_writer *writer, const fm_destination *destination, fm_error *error);

/*
 * Before the first record, for a format that can keep the types of its input. While that needs to
 * see the records, the writer `wants_places`, for its messages.
 */
bool fm_writer_learn(fm_writer *writer, const fm_record_origin *origin, fm_error *error);

/* FM_FORMAT_JSON is one array. */
static inline fm_format fm_writer_format(const fm_writer *writer)
{
    return writer->encoder.destination.format;
}

/* One valid, compact JSON text. It is scanned only if the format needs that. */
bool fm_writer_put(fm_writer *writer, fm_span json, fm_error *error);

bool fm_writer_put_node(fm_writer *writer, const fm_json *value, fm_error *error);

/* Takes over the jansson document. NULL counts as memory having run out. */
struct json_t;
bool fm_writer_put_document(fm_writer *writer, struct json_t *document, fm_error *error);

/* `count` records from an encoder that follows the writer's. */
bool fm_writer_put_encoded(fm_writer *writer, fm_span encoded, uint64_t count, fm_error *error);

/* Writes all but leaves a file hidden, for outputs that appear together. */
bool fm_writer_finish(fm_writer *writer, fm_error *error);

/* Finishes, if that is still to do, and gives the file its name. */
bool fm_writer_commit(fm_writer *writer, fm_error *error);

/* Harmless on a zeroed writer. */
void fm_writer_close(fm_writer *writer);

#endif
