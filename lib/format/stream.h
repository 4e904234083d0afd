/*
 * What is known of the records that one step gives to the next, or to a writer, before the first.
 */
#ifndef FM_FORMAT_STREAM_H
#define FM_FORMAT_STREAM_H

#include "format/packing.h"
#include "format/table/record.h"

typedef struct {
    fm_format format;     /* of each record's bytes */
    fm_table_facts facts; /* `header` has no source unless the records are rows */
    bool is_composed;     /* compact JSON that a step has made; else the bytes keep their format */
    bool has_lists;       /* see number_lists.h */
    bool was_array;       /* they are the elements of one JSON array */
    bool is_whole_array; /* the only record is an array of objects that a file had as its records */
    fm_record_origin origin;
} fm_stream;

/* How its records are decoded. */
const fm_format_methods *fm_stream_methods(const fm_stream *stream);

/* Makes it a stream of compact JSON. */
void fm_stream_compose(fm_stream *stream);

#endif
