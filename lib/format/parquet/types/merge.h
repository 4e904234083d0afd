/*
 * One schema for several files. It has the columns of all, each with a type that holds the values
 * of all, and the claims that are true of all. A zeroed schema is that of no file.
 */
#ifndef FM_FORMAT_PARQUET_TYPES_MERGE_H
#define FM_FORMAT_PARQUET_TYPES_MERGE_H

#include "format/parquet/schema.h"

/* Adds one file's schema. Files that disagree fail only where that matters, so it is just noted. */
bool fm_parquet_merge(fm_parquet_schema *model, const fm_parquet_schema *schema, const char *source,
                      fm_error *error);

/* Fails if they disagreed about this node, or about something in it. */
bool fm_parquet_check_agreed(const fm_parquet_node *node, fm_error *error);

#endif
