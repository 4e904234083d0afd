/*
 * The sizes of things in a Parquet page.
 */
#ifndef FM_FORMAT_PARQUET_BYTES_H
#define FM_FORMAT_PARQUET_BYTES_H

#include "base/binary.h"

enum {
    FM_PARQUET_LENGTH_SIZE = 4, /* before each value of no fixed width */
    FM_PARQUET_PADDING = 16,    /* after a page in memory, so that whole words can be loaded */
};

/* For bytes that have FM_PARQUET_PADDING more after them. */
static inline void fm_parquet_add_padded(fm_buffer *out, fm_span bytes)
{
    if (bytes.size > FM_PARQUET_PADDING || out->capacity - out->size <= FM_PARQUET_PADDING) {
        fm_buffer_add_span(out, bytes);
        return;
    }
    memcpy(out->data + out->size, bytes.data, FM_PARQUET_PADDING);
    out->size += bytes.size;
}

#endif
