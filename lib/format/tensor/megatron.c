#include "format/tensor/megatron.h"

#include <endian.h>

enum {
    CODE_OF_INT32 = 4, /* DType in megatron/core/datasets/indexed_dataset.py */
    CODE_OF_UINT16 = 8,
};

/* The arrays that follow the header, in their order. */
typedef enum {
    LENGTHS,
    OFFSETS,
} index_array;

static bool write_number(fm_sink *sink, uint64_t number, size_t width, fm_error *error)
{
    const uint64_t bytes = htole64(number);
    return fm_sink_write(sink, (fm_span){(const char *)&bytes, width}, error);
}

static bool write_array(fm_spool *lengths, index_array array, size_t width, fm_sink *sink,
                        fm_error *error)
{
    uint64_t offset = 0;
    bool ok = true;
    lengths->next = 0;
    while (ok && lengths->next < fm_spool_size(lengths)) {
        int32_t length = 0;
        ok = fm_spool_take(lengths, &length, sizeof length, error) &&
             (array == LENGTHS ? write_number(sink, (uint64_t)length, sizeof length, error)
                               : write_number(sink, offset, sizeof offset, error));
        offset += (uint64_t)length * width;
    }
    return ok;
}

bool fm_megatron_index_write(fm_spool *lengths, fm_dtype dtype, fm_sink *sink, fm_error *error)
{
    static const char magic[] = "MMIDIDX\0\0";
    const uint64_t version = 1;
    const uint64_t count = fm_spool_size(lengths) / sizeof(int32_t);
    bool ok =
        fm_sink_write(sink, (fm_span){magic, sizeof magic - 1}, error) &&
        write_number(sink, version, sizeof version, error) &&
        write_number(sink, dtype == FM_DTYPE_UINT16 ? CODE_OF_UINT16 : CODE_OF_INT32, 1, error) &&
        write_number(sink, count, sizeof count, error) &&
        write_number(sink, count + 1, sizeof count, error) &&
        write_array(lengths, LENGTHS, fm_dtype_width(dtype), sink, error) &&
        write_array(lengths, OFFSETS, fm_dtype_width(dtype), sink, error);
    for (uint64_t document = 0; ok && document <= count; document++) {
        ok = write_number(sink, document, sizeof document, error);
    }
    return ok;
}
