/*
 * The footer's keys that describe columns: those of Arrow, Hugging Face, pandas and GeoParquet.
 */
#ifndef FM_FORMAT_PARQUET_CLAIMS_KEYS_H
#define FM_FORMAT_PARQUET_CLAIMS_KEYS_H

#include "format/parquet/schema.h"

/*
 * Gives a file's nodes their claims. A key that cannot be understood claims nothing. Each of
 * pandas' ranges of labels becomes a last column, if it has as many as the file has rows.
 */
bool fm_parquet_read_claims(fm_parquet_schema *schema, uint64_t row_count, fm_error *error);

/* Gives a model those of these keys that only a later file has. */
bool fm_parquet_merge_keys(fm_parquet_schema *model, const fm_parquet_schema *later,
                           fm_error *error);

/* What is known of the rows that a schema is for. */
typedef struct {
    bool keep_places; /* they are those of one file, all of them, and in its order */
    bool keep_values; /* each is a row of an input, unchanged */
} fm_row_history;

/* Gives a schema the model's keys: as they are, or made again from the claims that are left. */
bool fm_parquet_carry_keys(fm_parquet_schema *schema, const fm_parquet_schema *model,
                           fm_row_history rows, fm_error *error);

#endif
