/*
 * Compressing and checking a whole page. Any thread may call these.
 */
#ifndef FM_FORMAT_PARQUET_COMPRESSION_H
#define FM_FORMAT_PARQUET_COMPRESSION_H

#include "base/buffer.h"
#include "format/parquet/numbering.h"

/* Fails unless the result is exactly `size` bytes. `to` has FM_PARQUET_PADDING more. */
bool fm_parquet_decompress(fm_parquet_codec codec, fm_span stored, char *to, size_t size,
                           fm_error *error);

/* How many times a codec can shrink bytes. Brotli has no such bound, so it gets zstd's. */
size_t fm_parquet_best_ratio(fm_parquet_codec codec);

/* Appends the bytes as none, snappy, gzip or zstd stores them. Level 0 is the usual one. */
bool fm_parquet_compress(fm_parquet_codec codec, int level, fm_span bytes, fm_buffer *out,
                         fm_error *error);

uint32_t fm_parquet_crc(fm_span bytes);

#endif
