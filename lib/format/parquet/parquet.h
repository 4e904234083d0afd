/*
 * Parquet as a row of the table of formats. A command that calls fm_parquet_enable, before it reads
 * or writes anything, links its codecs. The others refuse the format, and so start sooner.
 */
#ifndef FM_FORMAT_PARQUET_PARQUET_H
#define FM_FORMAT_PARQUET_PARQUET_H

#include "format/packing.h"
#include "format/parquet/reader.h"

void fm_parquet_enable(void);

extern const fm_packing_methods fm_parquet_packing;

/* The reader of an input, or NULL if that is closed or has another format. */
const fm_parquet_reader *fm_parquet_reader_of(const fm_input_file *file);

#endif
