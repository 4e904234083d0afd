/*
 * The records of the json format: values in any layout, or the elements of a top-level array. The
 * stream is given the text that has come so far, and takes from its start what it is done with.
 */
#ifndef FM_FORMAT_JSON_STREAM_H
#define FM_FORMAT_JSON_STREAM_H

#include "format/input.h"
#include "json/scan.h"

enum {
    FM_JSON_LOOK_AHEAD = 32, /* more than any message shows of the text at a fault */
};

typedef enum {
    FM_STREAM_START,
    FM_STREAM_VALUES,
    FM_STREAM_ARRAY_OPENED,
    FM_STREAM_AFTER_ELEMENT,
    FM_STREAM_AFTER_COMMA,
    FM_STREAM_AFTER_ARRAY,
} fm_stream_place;

/* Follows only quotes and brackets, so that a value that comes in many reads is passed once. */
typedef struct {
    size_t tried; /* bytes of the value at the last scan, or 0 */
    size_t at;
    size_t depth;
    bool in_string;
    bool ended;
} fm_end_finder;

/* Set the first three, and `line` to 1. */
typedef struct {
    fm_arrays arrays;
    uint64_t max_record;
    bool wants_line_end; /* wait to see what follows a value, to tell LF from CRLF */
    uint64_t line;       /* of the start of the text */
    fm_stream_place place;
    bool opened_array;
    bool is_nested; /* the array is inside a value, and the stream ends with it */
    fm_end_finder finder;
} fm_json_stream;

typedef enum {
    FM_STREAM_FAILED, /* the error is left to be located at stream->line */
    FM_STREAM_NEEDS_MORE,
    FM_STREAM_ENDED,
    FM_STREAM_FOUND,
} fm_stream_status;

void fm_json_stream_skip_space(fm_json_stream *stream, fm_span *text);

/*
 * Moves to the start of the next record. `final` says that no text follows. The last `beyond` bytes
 * of the text are only there to be looked at, and start a record.
 */
fm_stream_status fm_json_stream_seek(fm_json_stream *stream, fm_span *text, bool final,
                                     size_t beyond, fm_error *error);

/* Scans the record that was sought into scanner->nodes, and moves past it. */
fm_stream_status fm_json_stream_take(fm_json_stream *stream, fm_span *text, bool final,
                                     fm_scanner *scanner, fm_error *error);

/* Whether the text starts with a whole value, and another follows. It is not scanned. */
bool fm_json_has_second_value(fm_span text);

/* Whether the record just sought or taken is an element of an array. */
static inline bool fm_json_stream_in_array(const fm_json_stream *stream)
{
    return stream->place >= FM_STREAM_ARRAY_OPENED && stream->place <= FM_STREAM_AFTER_COMMA;
}

#endif
