/*
 * The encodings that are undone for a whole page at once: the three of deltas, and split bytes.
 */
#ifndef FM_FORMAT_PARQUET_READ_ENCODINGS_H
#define FM_FORMAT_PARQUET_READ_ENCODINGS_H

#include "format/parquet/schema.h"

typedef struct {
    fm_parquet_encoding encoding;
    const fm_parquet_type *type;
    fm_span bytes; /* followed by FM_PARQUET_PADDING more */
    size_t most_values;
    uint64_t most_bytes;
} fm_parquet_encoded;

/* Adds the values in the plain encoding. */
bool fm_parquet_make_plain(const fm_parquet_encoded *encoded, fm_buffer *out, fm_error *error);

/* Fails with the advice to raise the limit. */
bool fm_parquet_fail_page_size(uint64_t size, uint64_t real_size, fm_error *error);

#endif
