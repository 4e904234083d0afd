/*
 * The layouts of tensor files, as feedmill-formats(5) describes them: what each allows, and what
 * stands before its values.
 */
#ifndef FM_FORMAT_TENSOR_LAYOUT_H
#define FM_FORMAT_TENSOR_LAYOUT_H

#include "format/format.h"
#include "format/tensor/values.h"

typedef enum {
    FM_TENSOR_NONE,
    FM_TENSOR_NPY,
    FM_TENSOR_BIN,
    FM_TENSOR_LLMC,
    FM_TENSOR_MEGATRON,
} fm_tensor_layout;

typedef struct {
    const char *name;
    size_t header_size;   /* for rows of one dimension */
    uint64_t most_values; /* in a file */
    fm_dtype_set dtypes;
    bool has_equal_rows;
} fm_tensor_rules;

static inline fm_format fm_tensor_format_of(fm_tensor_layout layout)
{
    return (fm_format)(FM_FORMAT_NPY + layout - FM_TENSOR_NPY);
}

const fm_tensor_rules *fm_tensor_rules_of(fm_tensor_layout layout);

/* By .npy or .bin, in any letter case. The path may be NULL. */
fm_tensor_layout fm_tensor_layout_of_name(const char *path);

/* Refuses a type that the layout does not have, and a name that its readers could not use. */
bool fm_tensor_check(fm_tensor_layout layout, fm_dtype dtype, const char *path, fm_error *error);

void fm_npy_add_header(fm_buffer *out, fm_dtype dtype, const uint64_t *shape, size_t dimensions);

void fm_llmc_add_header(fm_buffer *out, fm_dtype dtype, uint64_t values);

#endif
