/*
 * The types of a tensor's values, and numbers as those values: little-endian, with nothing between.
 */
#ifndef FM_FORMAT_TENSOR_VALUES_H
#define FM_FORMAT_TENSOR_VALUES_H

#include "json/node.h"

/* From the narrowest. */
typedef enum {
    FM_DTYPE_UNKNOWN,
    FM_DTYPE_UINT8,
    FM_DTYPE_UINT16,
    FM_DTYPE_UINT32,
    FM_DTYPE_INT32,
    FM_DTYPE_INT64,
    FM_DTYPE_FLOAT32,
} fm_dtype;

/* A bit for each type, by its number. */
typedef unsigned fm_dtype_set;

/* From FM_DTYPE_UINT8 on, and ended by NULL. */
extern const char *const fm_dtype_names[];

static inline const char *fm_dtype_name(fm_dtype dtype)
{
    return fm_dtype_names[dtype - FM_DTYPE_UINT8];
}

size_t fm_dtype_width(fm_dtype dtype);

/* As NumPy spells it, such as "<u2". */
const char *fm_dtype_descriptor(fm_dtype dtype);

/* Writes ids, which the caller knows to fit, as an integer type. */
void fm_values_store_ids(char *to, fm_dtype dtype, const int32_t *ids, size_t count);

/*
 * Appends the elements of a JSON array. The error for one that does not fit names `field`, and the
 * narrowest of `choices` that would hold the whole array. A bare file does not record its type,
 * so the error then says that the reader must change too.
 */
bool fm_values_add_array(fm_buffer *out, fm_dtype dtype, const fm_json *array, const char *field,
                         fm_dtype_set choices, bool is_bare, fm_error *error);

/* The same for a binary list (see number_lists.h), as far as it is quick: else it adds nothing. */
bool fm_values_add_list(fm_buffer *out, fm_dtype dtype, fm_span list);

#endif
