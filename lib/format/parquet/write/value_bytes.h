/*
 * From a scanned JSON value to the bytes of a Parquet type: the reverse of read/value_text.h.
 * The text must have FM_PARQUET_PADDING readable bytes after it.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_VALUE_BYTES_H
#define FM_FORMAT_PARQUET_WRITE_VALUE_BYTES_H

#include "format/parquet/schema.h"
#include "json/node.h"
#include "json/short_number.h"

/* Which types can hold a number. */
typedef struct {
    bool is_integer; /* written as one, and within 64 bits */
    bool is_negative;
    bool needs_unsigned;
    bool is_double; /* exactly, or it is how a double is printed */
} fm_number_facts;

fm_number_facts fm_number_facts_of(const fm_json *number);

/*
 * Adds the value in the plain encoding, with a byte for a boolean. False if the type cannot hold it
 * unchanged, and `out` then has something to throw away. A float is not checked if it is `known` to
 * fit. Both buffers remember if memory ran out.
 */
bool fm_parquet_add_value_bytes(fm_buffer *out, const fm_parquet_type *type, const fm_json *value,
                                bool known, fm_buffer *scratch);

/* The quick way for a short string with no escape. False, with nothing added, if it is not that. */
static inline bool fm_parquet_add_short_string(fm_buffer *out, const fm_parquet_type *type,
                                               const fm_json *value)
{
    if (value->type != FM_JSON_STRING || value->escaped || value->size > FM_PARQUET_PADDING + 2 ||
        type->meaning != FM_MEANS_STRING || type->width != 0) {
        return false;
    }
    char *to = fm_buffer_reserve(out, FM_PARQUET_LENGTH_SIZE + FM_PARQUET_PADDING);
    if (to != NULL) {
        fm_store32(to, value->size - 2);
        memcpy(to + FM_PARQUET_LENGTH_SIZE, value->text + 1, FM_PARQUET_PADDING);
        out->size += FM_PARQUET_LENGTH_SIZE + value->size - 2;
    }
    return to != NULL;
}

static inline bool fm_parquet_integer_bits(const fm_parquet_type *type, uint64_t size,
                                           bool is_negative, uint64_t *bits)
{
    const uint64_t most = UINT64_MAX >> (64 - type->precision);
    *bits = is_negative ? 0 - size : size;
    return size <= (type->meaning == FM_MEANS_SIGNED ? most / 2 + is_negative
                    : is_negative                    ? 0
                                                     : most);
}

/* A double that lies just between two floats would be rounded a second time, maybe wrongly. */
static inline bool fm_parquet_is_between_floats(uint64_t bits)
{
    return (bits & 0x1fffffff) == 0x10000000;
}

/* The quick way for the usual numbers. False only says that the other way must decide. */
static inline __attribute__((always_inline)) bool
fm_parquet_short_number_bits(const fm_parquet_type *type, const fm_short_number *number, bool known,
                             uint64_t *bits)
{
    static const double powers[FM_VECTOR_SIZE] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const uint64_t digits = fm_short_number_digits(number);
    if (type->meaning != FM_MEANS_FLOAT) {
        return (type->meaning == FM_MEANS_SIGNED || type->meaning == FM_MEANS_UNSIGNED) &&
               number->places == 0 &&
               fm_parquet_integer_bits(type, digits, number->is_negative, bits);
    }
    /* It is a quotient of two exact doubles, which division rounds rightly. */
    const double size = (double)(int64_t)digits / powers[number->places];
    memcpy(bits, &size, sizeof size);
    if (type->width == sizeof size) {
        *bits |= (uint64_t)number->is_negative << 63;
        return true;
    }
    if (!known || type->width != sizeof(float) || fm_parquet_is_between_floats(*bits)) {
        return false;
    }
    const float narrow = (float)size;
    uint32_t narrow_bits = 0;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    *bits = narrow_bits | (uint32_t)number->is_negative << 31;
    return true;
}

#endif
