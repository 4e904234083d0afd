/*
 * What surrounds records that pass through unchanged: a table's header, or a JSON array's brackets
 * and commas. An array has each record on its own line. For a packed format it is the
 * whole file, which is made from the records as JSON.
 *
 * A run has one envelope, and each of its files a copy, from fm_envelope_begin to fm_envelope_drop.
 */
#ifndef FM_FLOW_ENVELOPE_H
#define FM_FLOW_ENVELOPE_H

#include "flow/reader.h"
#include "format/packing.h"
#include "io/sink.h"

typedef struct {
    fm_span header; /* borrowed from the reader */
    bool is_array;
    fm_format table;                 /* CSV or TSV, if there is a header */
    const fm_packing_methods *packs; /* NULL for text */
    fm_packing *packing;
    struct fm_row_converter *converter; /* if a table's rows are packed */
    fm_packer *packer;                  /* of one file */
} fm_envelope;

/* Sets an input up for records that will go, as they are, to this path or --to format. */
void fm_input_pass_through(fm_input *input, const char *path, fm_format to, bool names_field);

/* Refuses an output name or a --to format (FM_FORMAT_UNKNOWN for none) that the input cannot be. */
bool fm_envelope_check(const fm_input *input, const char *path, fm_format to, fm_error *error);

/* For a reader that has been opened. */
fm_envelope fm_envelope_of(const fm_reader *reader, const char *path, fm_format to);

/* Sets up packing, if the output needs it. The reader has just been opened, and outlives this. */
bool fm_envelope_pack(fm_envelope *envelope, const fm_reader *reader,
                      const fm_packing_methods *packs, const fm_parquet_settings *settings,
                      fm_showing showing, fm_error *error);

/* Whether no file can begin until all records have been shown. */
static inline bool fm_envelope_must_see(const fm_envelope *envelope)
{
    return envelope->packs != NULL && !envelope->packs->is_settled(envelope->packing);
}

/* Shows it the reader's records from the current one up to `last`. */
bool fm_envelope_show(const fm_envelope *envelope, const fm_reader *reader, const fm_record *last,
                      fm_error *error);

/* Harmless on a zeroed envelope. Every file's copy has been dropped. */
void fm_envelope_close(fm_envelope *envelope);

/* Whether its records are a tensor's values, which have no line ends and must be put one by one. */
static inline bool fm_envelope_holds_values(const fm_envelope *envelope)
{
    return envelope->packs != NULL && envelope->packs->describe != NULL;
}

/* The extension of the index that stands beside each file, or NULL. */
static inline const char *fm_envelope_index(const fm_envelope *envelope)
{
    return envelope->packs != NULL ? envelope->packs->index_extension : NULL;
}

/* Whether records that lie end to end may be put as one. */
static inline bool fm_envelope_takes_stretches(const fm_envelope *envelope)
{
    return !envelope->is_array && envelope->converter == NULL &&
           !fm_envelope_holds_values(envelope);
}

/* What a file takes besides its records. */
static inline size_t fm_envelope_size(const fm_envelope *envelope)
{
    return envelope->is_array ? strlen("[]\n") : envelope->header.size;
}

/* What a record adds to a file. */
static inline size_t fm_envelope_record_size(const fm_envelope *envelope, fm_span record)
{
    return envelope->is_array ? fm_without_line_end(record).size + strlen(",\n") : record.size;
}

bool fm_envelope_begin(fm_envelope *envelope, fm_sink *sink, fm_error *error);

bool fm_envelope_put_element(fm_sink *sink, fm_span record, bool is_first, fm_error *error);

bool fm_envelope_put_packed(const fm_envelope *envelope, fm_span record, fm_error *error);

static inline bool fm_envelope_put(const fm_envelope *envelope, fm_sink *sink, fm_span record,
                                   bool is_first, fm_error *error)
{
    return envelope->packs != NULL ? fm_envelope_put_packed(envelope, record, error)
           : envelope->is_array    ? fm_envelope_put_element(sink, record, is_first, error)
                                   : fm_sink_write(sink, record, error);
}

bool fm_envelope_end(const fm_envelope *envelope, fm_sink *sink, bool is_empty, fm_error *error);

/* Frees what one file's copy holds. Harmless on one that has not begun. */
void fm_envelope_drop(fm_envelope *envelope);

#endif
