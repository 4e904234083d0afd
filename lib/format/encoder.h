/*
 * Turning JSON values into the text of an output's format. A writer has one encoder, and each
 * thread that works for it has another that follows that one.
 *
 * A table's first record decides its columns, so other encoders can follow only once the writer's
 * own is settled. A value that does not fit the format is an error left to be located, and adds
 * nothing to the text.
 */
#ifndef FM_FORMAT_ENCODER_H
#define FM_FORMAT_ENCODER_H

#include "base/reporter.h"
#include "format/decoder.h"
#include "format/stream.h"
#include "format/table/rows.h"
#include "json/scan.h"

/* What a manifest says of a file. */
typedef struct {
    uint64_t records;
    uint64_t bytes;
    uint64_t xxh64;
} fm_receipt;

typedef struct {
    const char *path; /* NULL for standard output */
    fm_format format;
    const char *columns;
    bool pretty;
    bool spreadsheet;
    bool is_binary; /* what is written is not text, so the name may end in .bin or the like */
    bool insists;   /* the user gave --to, so any name will do */
    int level;      /* of compression; 0 for the default */
    fm_reporter *reporter;
    bool background;             /* see fm_output_options */
    bool durable;                /* see fm_output_options */
    fm_receipt *receipt;         /* if not NULL, it is filled once the file is written */
    struct fm_output *companion; /* of --bad-records, to be committed with it; may be NULL */
    fm_packing_settings packing;
} fm_destination;

/* What is done to the records of a stream. */
typedef enum {
    FM_COPY_BYTES,
    FM_COPY_ELEMENT, /* into an array */
    FM_COPY_DECODED, /* rows to JSON Lines, for a packing */
    FM_COPY_ENCODED,
} fm_copying;

struct fm_encoder {
    const fm_format_methods *methods;
    fm_destination destination; /* with its format worked out */
    bool takes_lines;           /* compact JSON and a line end are the encoded text */
    bool awaits_first;          /* it is not settled until it has encoded a record */
    fm_copying copying;
    const fm_stream *stream;
    struct fm_row_reader *row_reader;
    fm_scanner scanner;
    fm_rows rows;
};

/* The format is --to, else the extension of -o, else jsonl. Free it after a failure too. */
bool fm_encoder_open(fm_encoder *encoder, const fm_destination *destination, fm_error *error);

/* Whether the records of this stream would be written as one JSON array. */
bool fm_stream_makes_array(const fm_stream *stream, const fm_destination *destination);

/* Records that no step has composed keep their format, unless it is packed. It keeps the stream. */
void fm_encoder_take_stream(fm_encoder *encoder, const fm_stream *stream);

/* Turns a record of that stream into encoded text, which may be left in `scratch`. */
bool fm_encode_record(fm_encoder *encoder, fm_span *record, fm_buffer *scratch, fm_error *error);

/* `leader` is settled. */
bool fm_encoder_follow(fm_encoder *encoder, const fm_encoder *leader, fm_error *error);

static inline void fm_add_json_line(fm_buffer *out, fm_span json)
{
    char *room = fm_buffer_reserve(out, json.size + 1);
    if (room != NULL) {
        memcpy(room, json.data, json.size);
        room[json.size] = '\n';
        out->size += json.size + 1;
    }
}

bool fm_encode_fully(fm_encoder *encoder, const fm_json *value, fm_buffer *out, fm_error *error);

/* The caller checks `out`. */
static inline bool fm_encode(fm_encoder *encoder, const fm_json *value, fm_buffer *out,
                             fm_error *error)
{
    if (!encoder->takes_lines || value->spaced) {
        return fm_encode_fully(encoder, value, out, error);
    }
    fm_add_json_line(out, fm_json_text(value));
    return true;
}

/* The same for one valid, compact JSON text. It is scanned only if the format needs that. */
static inline bool fm_encode_text(fm_encoder *encoder, fm_span json, fm_buffer *out,
                                  fm_error *error)
{
    if (!encoder->takes_lines) {
        const fm_json *value = fm_json_parse(&encoder->scanner, json, error);
        return value != NULL && fm_encode_fully(encoder, value, out, error);
    }
    fm_add_json_line(out, json);
    return true;
}

void fm_encoder_free(fm_encoder *encoder);

#endif
