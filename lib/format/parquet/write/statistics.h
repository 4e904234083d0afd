/*
 * The least and the greatest value of one column of a row group, by which readers skip row groups.
 * A wrong bound would lose them rows, so a column with a NaN, or with no known order, gets none.
 * The format allows bounds beside a count of NaNs, but a reader that predates the count trusts
 * them.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_STATISTICS_H
#define FM_FORMAT_PARQUET_WRITE_STATISTICS_H

#include "format/parquet/schema.h"
#include "format/parquet/thrift.h"

/* A zeroed one is ready. It points into the values that it has seen. */
typedef struct {
    fm_span least;
    fm_span most;
    bool has_nan;
    uint64_t nan_count; /* once they have been counted */
} fm_parquet_bounds;

void fm_parquet_bounds_see(fm_parquet_bounds *bounds, const fm_parquet_type *type, fm_span plain);

/* For a column that `has_nan`. */
void fm_parquet_count_nans(fm_parquet_bounds *bounds, const fm_parquet_type *type, fm_span plain);

/* Adds the fields of a Statistics struct. */
void fm_parquet_add_statistics(fm_thrift_writer *writer, const fm_parquet_type *type,
                               const fm_parquet_bounds *bounds, uint64_t null_count);

#endif
