/*
 * The distinct values of one column of a row group, and the number of each value among them.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_DICTIONARY_H
#define FM_FORMAT_PARQUET_WRITE_DICTIONARY_H

#include "format/parquet/write/strip.h"

typedef struct {
    fm_buffer entries; /* in the plain encoding */
    size_t count;      /* 0 if the column has no dictionary */
    uint32_t *indexes;
} fm_parquet_dictionary;

/*
 * Leaves a zeroed dictionary empty where it would be large, or would not save space. A category
 * has one all the same, since Polars reads its enumerations in no other way. It starts with all
 * the categories, in their order.
 */
bool fm_parquet_dictionary_build(fm_parquet_dictionary *dictionary, const fm_parquet_node *column,
                                 const fm_parquet_strip *strips, size_t strip_count);

void fm_parquet_dictionary_free(fm_parquet_dictionary *dictionary);

static inline unsigned fm_parquet_index_width(const fm_parquet_dictionary *dictionary)
{
    return FM_MAX(fm_bit_width(dictionary->count - 1), 1U);
}

#endif
