#include "format/tensor/values.h"

#include "format/json/number_lists.h"
#include "text/number.h"
#include "json/short_number.h"
#include "json/value.h"

#include <math.h>

const char *const fm_dtype_names[] = {"uint8", "uint16",  "uint32", "int32",
                                      "int64", "float32", NULL};

static const struct {
    const char *descriptor;
    size_t width;
    int64_t least;
    int64_t most;
} types[] = {
    [FM_DTYPE_UINT8] = {"|u1", 1, 0, UINT8_MAX},
    [FM_DTYPE_UINT16] = {"<u2", 2, 0, UINT16_MAX},
    [FM_DTYPE_UINT32] = {"<u4", 4, 0, UINT32_MAX},
    [FM_DTYPE_INT32] = {"<i4", 4, INT32_MIN, INT32_MAX},
    [FM_DTYPE_INT64] = {"<i8", 8, INT64_MIN, INT64_MAX},
    [FM_DTYPE_FLOAT32] = {"<f4", 4, 0, 0},
};

size_t fm_dtype_width(fm_dtype dtype)
{
    return types[dtype].width;
}

const char *fm_dtype_descriptor(fm_dtype dtype)
{
    return types[dtype].descriptor;
}

static inline void store(char *to, uint64_t number, size_t width)
{
    const uint64_t bytes = htole64(number);
    memcpy(to, &bytes, width);
}

static inline void store_each(char *to, const int32_t *ids, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++) {
        store(to + i * width, (uint64_t)ids[i], width);
    }
}

/* The common widths are spelt out so that each gets a loop of its own. */
void fm_values_store_ids(char *to, fm_dtype dtype, const int32_t *ids, size_t count)
{
    const size_t width = types[dtype].width;
    if (width == sizeof *ids && BYTE_ORDER == LITTLE_ENDIAN) {
        memcpy(to, ids, count * width);
    } else if (width == sizeof(uint16_t)) {
        store_each(to, ids, count, sizeof(uint16_t));
    } else {
        store_each(to, ids, count, width);
    }
}

/* Up to eight digits at once, with no branch on how many. Eight bytes must be readable. */
static inline bool read_short_number(const fm_json *node, uint64_t *number)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    const uint64_t word = (fm_load64(node->text) ^ '0' * each) << 8 * (sizeof word - node->size);
    *number = fm_value_of_digits(word);
    return (word & 0xf0 * each) == 0;
}

/* 7.0 and 7e0 are whole, as pandas may write them. The canonical text has neither form. */
static bool read_whole(const fm_json *node, fm_buffer *scratch, int64_t *whole)
{
    if (fm_parse_signed(fm_json_text(node), whole)) {
        return true;
    }
    fm_buffer_clear(scratch);
    fm_json_canonical(node, scratch);
    return fm_parse_signed(fm_buffer_span(scratch), whole);
}

/* Through a double, as Python and NumPy go. */
static bool read_float(const fm_json *node, uint64_t *bits)
{
    const float number = (float)fm_json_number(node);
    uint32_t narrow = 0;
    memcpy(&narrow, &number, sizeof narrow);
    *bits = narrow;
    return !isinf(number) || !fm_is_digit(node->text[node->size - 1]);
}

static bool read_value(const fm_json *node, fm_dtype dtype, fm_buffer *scratch, uint64_t *bits)
{
    if (node->type != FM_JSON_NUMBER) {
        return false;
    }
    if (dtype == FM_DTYPE_FLOAT32) {
        return read_float(node, bits);
    }
    int64_t whole = 0;
    const bool is_whole = read_whole(node, scratch, &whole);
    *bits = (uint64_t)whole;
    return is_whole && whole >= types[dtype].least && whole <= types[dtype].most;
}

static bool holds_all(const fm_json *array, fm_dtype dtype, fm_buffer *scratch)
{
    uint64_t bits = 0;
    FM_JSON_EACH_ELEMENT(element, array) {
        if (element->type == FM_JSON_NUMBER && !read_value(element, dtype, scratch, &bits)) {
            return false;
        }
    }
    return true;
}

static bool refuse(const fm_json *array, size_t index, fm_dtype dtype, const char *field,
                   fm_dtype_set choices, bool is_bare, fm_buffer *scratch, fm_error *error)
{
    const fm_json *node = array + 1 + index;
    fm_fail(error, "'%s' has %s at index %zu, which ", field, FM_SHOW(fm_json_text(node)), index);
    if (node->type != FM_JSON_NUMBER) {
        fm_error_append(error, "is no number; --tensor takes a flat array of numbers");
        return false;
    }
    fm_error_append(error, "does not fit %s; ", fm_dtype_name(dtype));
    for (fm_dtype other = FM_DTYPE_UINT8; other <= FM_DTYPE_FLOAT32; other++) {
        if ((choices >> other & 1) != 0 && holds_all(array, other, scratch)) {
            fm_error_append(error, "use --dtype %s", fm_dtype_name(other));
            if (is_bare) {
                fm_error_append(error,
                                ", and have the trainer read that, as this file does not say its "
                                "type (in nanoGPT's train.py, change np.uint16 to np.%s in both "
                                "np.memmap lines of get_batch)",
                                fm_dtype_name(other));
            }
            return false;
        }
    }
    fm_error_append(error, "no --dtype of this layout can hold it");
    return false;
}

/* Each value is stored as eight bytes, of which the next overwrites those that are too many. */
bool fm_values_add_array(fm_buffer *out, fm_dtype dtype, const fm_json *array, const char *field,
                         fm_dtype_set choices, bool is_bare, fm_error *error)
{
    const size_t width = types[dtype].width;
    const size_t count = array->count;
    char *to = fm_buffer_reserve(out, count * width + sizeof(uint64_t));
    if (to == NULL) {
        return fm_fail_memory(error);
    }
    const char *end = array->text + array->size;
    const uint64_t most = (uint64_t)types[dtype].most;
    fm_buffer scratch = {0};
    size_t done = 0;
    for (const fm_json *node = array + 1; done < count; done++, node++, to += width) {
        uint64_t bits = 0;
        const bool is_short =
            node->size <= sizeof bits && end - node->text >= (ptrdiff_t)sizeof bits;
        if (!(is_short && read_short_number(node, &bits) && bits <= most) &&
            !read_value(node, dtype, &scratch, &bits)) {
            break;
        }
        store(to, bits, sizeof bits);
    }
    out->size += done * width;
    bool ok = done == count || refuse(array, done, dtype, field, choices, is_bare, &scratch, error);
    ok = fm_buffer_check(&scratch, error) && ok;
    fm_buffer_free(&scratch);
    return ok;
}

/* Returns the bits of all the values together. A group of fixed size takes vector instructions. */
static uint32_t store_list(char *to, fm_span list, size_t width)
{
    uint32_t bits = 0;
    uint32_t wide[16];
    uint16_t narrow[FM_COUNT(wide)];
    for (; list.size >= sizeof wide && (width == sizeof *wide || width == sizeof *narrow);
         list = fm_span_after(list, sizeof wide), to += FM_COUNT(wide) * width) {
        memcpy(wide, list.data, sizeof wide);
        for (size_t i = 0; i < FM_COUNT(wide); i++) {
            bits |= wide[i];
            narrow[i] = htole16((uint16_t)wide[i]);
            wide[i] = htole32(wide[i]);
        }
        if (width == sizeof *narrow) {
            memcpy(to, narrow, sizeof narrow);
        } else {
            memcpy(to, wide, sizeof wide);
        }
    }
    for (size_t i = 0; i < fm_number_list_count(list); i++) {
        bits |= (uint32_t)fm_number_list_at(list, i);
        store(to + i * width, (uint64_t)fm_number_list_at(list, i), width);
    }
    return bits;
}

bool fm_values_add_list(fm_buffer *out, fm_dtype dtype, fm_span list)
{
    const size_t width = types[dtype].width;
    const size_t size = fm_number_list_count(list) * width;
    char *to = dtype != FM_DTYPE_FLOAT32 ? fm_buffer_reserve(out, size) : NULL;
    if (to == NULL) {
        return false;
    }
    const uint32_t bits = store_list(to, list, width);
    const bool fits = types[dtype].least < 0 || bits <= FM_MIN(types[dtype].most, INT32_MAX);
    out->size += fits ? size : 0;
    return fits;
}
