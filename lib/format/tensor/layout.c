#include "format/tensor/layout.h"

#include "base/binary.h"
#include "io/file_kind.h"
#include "text/letter_case.h"
#include "text/number.h"

enum {
    NPY_ALIGNMENT = 64,
    NPY_PREAMBLE = 10, /* the magic string, the version and the header's length */
    LLMC_HEADER = 256 * sizeof(int32_t),
};

/* Whatever its two numbers are, the header of a matrix is over 64 bytes and under 128. */
static const fm_tensor_rules rules[] = {
    [FM_TENSOR_NPY] = {"npy", (size_t)2 * NPY_ALIGNMENT, UINT64_MAX, ~0U, true},
    [FM_TENSOR_BIN] = {"bin", 0, UINT64_MAX, ~0U, false},
    [FM_TENSOR_LLMC] = {"llmc", LLMC_HEADER, INT32_MAX,
                        1U << FM_DTYPE_UINT16 | 1U << FM_DTYPE_UINT32, false},
    [FM_TENSOR_MEGATRON] = {"megatron", 0, UINT64_MAX, 1U << FM_DTYPE_UINT16 | 1U << FM_DTYPE_INT32,
                            false},
};

const fm_tensor_rules *fm_tensor_rules_of(fm_tensor_layout layout)
{
    return &rules[layout];
}

fm_tensor_layout fm_tensor_layout_of_name(const char *path)
{
    const fm_span extension = fm_extension_of(path != NULL ? path : "");
    return fm_same_name(extension, fm_span_of(".npy"))   ? FM_TENSOR_NPY
           : fm_same_name(extension, fm_span_of(".bin")) ? FM_TENSOR_BIN
                                                         : FM_TENSOR_NONE;
}

bool fm_tensor_check(fm_tensor_layout layout, fm_dtype dtype, const char *path, fm_error *error)
{
    const fm_tensor_rules *own = &rules[layout];
    if ((own->dtypes >> dtype & 1) == 0) {
        fm_fail_usage(error, "%s files cannot hold %s; use", own->name, fm_dtype_name(dtype));
        const char *before = "";
        for (fm_dtype other = FM_DTYPE_UINT8; other <= FM_DTYPE_FLOAT32; other++) {
            if ((own->dtypes >> other & 1) != 0) {
                fm_error_append(error, "%s --dtype %s", before, fm_dtype_name(other));
                before = " or";
            }
        }
        return false;
    }
    if (layout == FM_TENSOR_MEGATRON && !fm_span_ends_with(fm_span_of(path), ".bin")) {
        return fm_fail_usage(error,
                             "Megatron reads NAME.bin and NAME.idx; end the template in .bin");
    }
    return own->header_size == 0 || fm_compression_of_name(path) == FM_COMPRESSION_NONE ||
           fm_fail_usage(error,
                         "%s files start with a count that is filled in last, so they cannot be "
                         "compressed as they are written; compress them afterwards",
                         own->name);
}

/* Version 1.0 of the format, as numpy.lib.format describes it. */
void fm_npy_add_header(fm_buffer *out, fm_dtype dtype, const uint64_t *shape, size_t dimensions)
{
    const size_t start = out->size;
    fm_buffer_add(out, "\x93NUMPY\1\0\0\0", NPY_PREAMBLE);
    fm_buffer_add_format(out, "{'descr': '%s', 'fortran_order': False, 'shape': (",
                         fm_dtype_descriptor(dtype));
    for (size_t i = 0; i < dimensions; i++) {
        fm_add_unsigned(out, shape[i]);
        fm_buffer_add_text(out, i + 1 < dimensions ? ", " : i == 0 ? "," : "");
    }
    fm_buffer_add_text(out, "), }");
    fm_buffer_add_format(out, "%*s\n",
                         (int)(NPY_ALIGNMENT - 1 - (out->size - start) % NPY_ALIGNMENT), "");
    if (!out->failed) {
        const int32_t size = (int32_t)(out->size - start - NPY_PREAMBLE);
        fm_values_store_ids(out->data + start + NPY_PREAMBLE - sizeof(uint16_t), FM_DTYPE_UINT16,
                            &size, 1);
    }
}

/* The magic number and version are those of write_datafile in llm.c's dev/data/data_common.py. */
void fm_llmc_add_header(fm_buffer *out, fm_dtype dtype, uint64_t values)
{
    const bool is_wide = dtype == FM_DTYPE_UINT32;
    const uint64_t words[] = {is_wide ? 20240801 : 20240520, is_wide ? 7 : 1, values};
    for (size_t i = 0; i < LLMC_HEADER / sizeof(int32_t); i++) {
        fm_add_little_endian(out, i < FM_COUNT(words) ? words[i] : 0, sizeof(int32_t));
    }
}
