#include "format/parquet/write/statistics.h"

#include "text/binary_float.h"
#include "text/utf8.h"

#include <math.h>

enum {
    LONGEST_BOUND = 64,
};

static bool is_number(const fm_parquet_type *type)
{
    return type->meaning == FM_MEANS_FLOAT ||
           (type->physical != FM_PHYSICAL_BYTES && type->physical != FM_PHYSICAL_FIXED);
}

static uint64_t sign_of(const fm_parquet_type *type)
{
    return UINT64_C(1) << (8 * type->width - 1) % 64;
}

/* An unsigned number in the same order as the values. */
static inline uint64_t rank_of(const fm_parquet_type *type, const char *value)
{
    const uint64_t bits = fm_load(value, type->width);
    const uint64_t sign = sign_of(type);
    if (type->meaning == FM_MEANS_FLOAT) {
        return bits ^ (sign | (sign - 1) * (bits >= sign));
    }
    return type->meaning == FM_MEANS_UNSIGNED ? bits : bits ^ sign;
}

static void see_numbers(fm_parquet_bounds *bounds, const fm_parquet_type *type, fm_span plain)
{
    uint64_t least = rank_of(type, bounds->least.data);
    uint64_t most = rank_of(type, bounds->most.data);
    for (size_t at = 0; at < plain.size; at += type->width) {
        const uint64_t rank = rank_of(type, plain.data + at);
        if (rank < least) {
            least = rank;
            bounds->least.data = plain.data + at;
        } else if (rank > most) {
            most = rank;
            bounds->most.data = plain.data + at;
        }
    }
    if (type->meaning == FM_MEANS_FLOAT) {
        /* NaNs rank beyond the infinities. */
        const uint64_t sign = sign_of(type);
        const uint64_t fraction = UINT64_C(1) << (type->width == 8   ? 52
                                                  : type->width == 4 ? 23
                                                                     : 10);
        bounds->has_nan = least < fraction - 1 || most > sign + (sign - fraction);
    }
}

void fm_parquet_count_nans(fm_parquet_bounds *bounds, const fm_parquet_type *type, fm_span plain)
{
    for (size_t at = 0; at < plain.size; at += type->width) {
        bounds->nan_count +=
            isnan(fm_float_widen(fm_load(plain.data + at, type->width), type->width)) != 0;
    }
}

static bool is_less(const fm_parquet_type *type, fm_span a, fm_span b)
{
    if (type->meaning == FM_MEANS_DECIMAL && a.data[0] != b.data[0]) {
        return (signed char)a.data[0] < (signed char)b.data[0];
    }
    return fm_span_compare(a, b) < 0;
}

void fm_parquet_bounds_see(fm_parquet_bounds *bounds, const fm_parquet_type *type, fm_span plain)
{
    if (plain.size == 0 || type->unordered) {
        return;
    }
    if (bounds->least.data == NULL) {
        bounds->least = bounds->most = fm_parquet_value_at(type, plain.data);
    }
    if (is_number(type)) {
        see_numbers(bounds, type, plain);
        return;
    }
    for (const char *at = plain.data; at < plain.data + plain.size;) {
        const fm_span value = fm_parquet_value_at(type, at);
        if (is_less(type, value, bounds->least)) {
            bounds->least = value;
        } else if (is_less(type, bounds->most, value)) {
            bounds->most = value;
        }
        at = value.data + value.size;
    }
}

typedef struct {
    char bytes[LONGEST_BOUND];
    size_t size;
    bool is_exact;
} bound;

/* False if there is none that is short enough. */
static bool make_bound(const fm_parquet_type *type, fm_span value, bool is_most, bound *made)
{
    made->size = FM_MIN(value.size, sizeof made->bytes);
    made->is_exact = made->size == value.size;
    memcpy(made->bytes, value.data, made->size);
    if (type->meaning == FM_MEANS_FLOAT &&
        (fm_load(value.data, type->width) & ~sign_of(type)) == 0) {
        made->bytes[made->size - 1] = (char)(is_most ? 0 : 0x80); /* to take in both zeros */
    }
    if (made->is_exact || type->width > 0 || type->meaning == FM_MEANS_JSON) {
        return made->is_exact;
    }
    if (type->meaning == FM_MEANS_STRING) {
        made->size = fm_utf8_valid_size((fm_span){made->bytes, made->size});
    }
    if (!is_most) {
        return true;
    }
    /* A start with its last byte raised is greater, and stays UTF-8 if that byte does not carry. */
    for (; made->size > 0; made->size--) {
        made->bytes[made->size - 1] = (char)((uint8_t)made->bytes[made->size - 1] + 1);
        if (made->bytes[made->size - 1] != 0 &&
            (type->meaning != FM_MEANS_STRING ||
             fm_utf8_valid_size((fm_span){made->bytes, made->size}) == made->size)) {
            return true;
        }
    }
    return false;
}

void fm_parquet_add_statistics(fm_thrift_writer *writer, const fm_parquet_type *type,
                               const fm_parquet_bounds *bounds, uint64_t null_count)
{
    bound least;
    bound most;
    fm_thrift_add_i64(writer, 3, null_count);
    if (bounds->least.data != NULL && !bounds->has_nan &&
        make_bound(type, bounds->least, false, &least) &&
        make_bound(type, bounds->most, true, &most)) {
        fm_thrift_add_binary(writer, 5, (fm_span){most.bytes, most.size});
        fm_thrift_add_binary(writer, 6, (fm_span){least.bytes, least.size});
        fm_thrift_add_boolean(writer, 7, most.is_exact);
        fm_thrift_add_boolean(writer, 8, least.is_exact);
    }
    if (type->meaning == FM_MEANS_FLOAT) {
        fm_thrift_add_i64(writer, 9, bounds->nan_count);
    }
}
