/*
 * What all the files of one output share: their format, their header, and for a packed format its
 * schema. It belongs to the main thread, and must not move.
 *
 *     fm_output_format_open; fm_output_format_learn, if the records come from a stream;
 *     open, fill and close writers; fm_output_format_close, after a failure too.
 */
#ifndef FM_FLOW_OUTPUT_FORMAT_H
#define FM_FLOW_OUTPUT_FORMAT_H

#include "flow/batch.h"
#include "format/encoder.h"

typedef struct {
    fm_encoder encoder;
    fm_buffer header;                /* to start each file with */
    const fm_packing_methods *packs; /* NULL for text */
    fm_packing *packing;
    bool is_shown_first; /* see FM_SHOWS_FIRST */
    fm_buffer text;
    fm_buffer document;
} fm_output_format;

/* By --to, else by its name; unknown if neither says. */
static inline fm_format fm_destination_format(const fm_destination *destination)
{
    return destination->format ? destination->format : fm_format_of_name(destination->path);
}

/* Sets an input up for records that will go to this destination as they are. */
void fm_input_pass_through(fm_input *input, const fm_destination *destination, bool names_field);

/* Its format, if that is a table for which the rows need not be made anew; else unknown. */
fm_format fm_plain_table_format(const fm_destination *destination);

/* Refuses a destination that cannot hold records of this format as they are. */
bool fm_check_same_format(fm_format from, const fm_destination *destination, fm_error *error);

bool fm_output_format_open(fm_output_format *format, const fm_destination *destination,
                           fm_error *error);

/* The stream's header and input must outlive the format. */
bool fm_output_format_learn(fm_output_format *format, const fm_stream *stream, fm_error *error);

/* Whether its records are a tensor's values, which have no line ends and are put one by one. */
static inline bool fm_holds_values(const fm_output_format *format)
{
    return format->packs != NULL && format->packs->describe != NULL;
}

/* The extension of the index that stands beside each file, or NULL. */
static inline const char *fm_index_extension(const fm_output_format *format)
{
    return format->packs != NULL ? format->packs->index_extension : NULL;
}

/* Whether records that lie end to end are encoded text as they stand. */
static inline bool fm_output_format_takes_joined(const fm_output_format *format)
{
    return format->encoder.copying == FM_COPY_BYTES && !fm_holds_values(format);
}

/* Whether a packed format has yet to see records, to settle its schema. */
static inline bool fm_output_format_must_see(const fm_output_format *format)
{
    return format->packs != NULL && !format->packs->is_settled(format->packing);
}

/* Shows it the batch's records, from the current one up to `end`, if it must see them. */
bool fm_output_format_show(fm_output_format *format, const fm_record_batch *batch,
                           const fm_record *end, fm_error *error);

/* Whether composed records become rows or lines. Shards then take them from the next function. */
static inline bool fm_output_format_recodes(const fm_output_format *format)
{
    return format->encoder.copying == FM_COPY_ENCODED && !format->encoder.methods->holds_json;
}

/* The result lasts until the next. The first record gives every shard's header. */
bool fm_output_format_recode(fm_output_format *format, fm_span *record, fm_error *error);

/* What a file takes besides its records, and what a record adds to it. */
static inline size_t fm_output_format_overhead(const fm_output_format *format)
{
    return format->encoder.methods->is_array ? strlen("[]\n") : format->header.size;
}

static inline size_t fm_output_format_measure(const fm_output_format *format, fm_span record)
{
    return format->encoder.methods->is_array ? fm_without_line_end(record).size + strlen(",\n")
                                             : record.size;
}

/* Harmless on a zeroed one. */
void fm_output_format_close(fm_output_format *format);

#endif
