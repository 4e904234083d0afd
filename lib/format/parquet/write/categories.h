/*
 * The values that each category may have, in their order. A reader takes them from the dictionary
 * pages, so every row group must have them all, or codes and order would change with the rows.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_CATEGORIES_H
#define FM_FORMAT_PARQUET_WRITE_CATEGORIES_H

#include "format/parquet/types/types.h"

/* A zeroed one is ready. Free it after a failure too. */
typedef struct {
    fm_table sources;
    struct fm_category_set *sets;
} fm_categories;

/* Reads them from the inputs, for the model's nodes, which then borrow them. */
bool fm_categories_gather(fm_categories *categories, fm_parquet_schema *model,
                          const fm_input *input, const fm_input_file *first, fm_error *error);

void fm_categories_free(fm_categories *categories);

/* Whether its codes can number so many. */
static inline bool fm_codes_suffice(const fm_parquet_claims *claims, size_t count)
{
    return claims->code_bits >= 32 ||
           count <= ((size_t)1 << (claims->code_bits - !claims->has_unsigned_codes)) - 1;
}

#endif
