/*
 * Arrow's own schema, which its writers leave under a key of the footer. It holds what Parquet has
 * no type for, such as time zones, durations, categories and lists of a fixed length. The key's
 * value is a FlatBuffer in base64.
 */
#ifndef FM_FORMAT_PARQUET_CLAIMS_ARROW_H
#define FM_FORMAT_PARQUET_CLAIMS_ARROW_H

#include "format/parquet/schema.h"

#define FM_ARROW_KEY "ARROW:schema"

/* Gives the nodes their claims, as far as the key is there and agrees with them. */
bool fm_arrow_read(fm_parquet_schema *schema, fm_error *error);

/* The categories of a Polars Enum, each after its size and a semicolon; `data` is NULL if none. */
fm_span fm_arrow_enum_of(const fm_parquet_node *node);

/* Adds the key, which repeats all the keys that the schema has so far. */
bool fm_arrow_write(fm_parquet_schema *schema, fm_error *error);

#endif
