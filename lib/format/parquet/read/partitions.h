/*
 * The columns that a file gets from folders named KEY=VALUE, as Hive lays a table out.
 */
#ifndef FM_FORMAT_PARQUET_READ_PARTITIONS_H
#define FM_FORMAT_PARQUET_READ_PARTITIONS_H

#include "format/parquet/schema.h"

/* Adds a last column for each such folder of the path, unless the file has one of that name. */
bool fm_parquet_add_partitions(fm_parquet_schema *schema, const char *path, fm_error *error);

#endif
