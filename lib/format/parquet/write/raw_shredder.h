/*
 * Taking a raw row apart into columns: the reverse of read/raw_row.c. It is trusted to fit.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_RAW_SHREDDER_H
#define FM_FORMAT_PARQUET_WRITE_RAW_SHREDDER_H

#include "format/parquet/write/strip.h"

/* Gives what follows the row. FM_PARQUET_PADDING bytes must be readable there. */
const char *fm_shred_raw_row(fm_row_strips *strips, const fm_parquet_node *root, const char *row);

#endif
