#include "format/parquet/read/value_text.h"

#include "format/parquet/calendar.h"
#include "format/parquet/scaled.h"
#include "text/base64.h"
#include "text/binary_float.h"
#include "text/number.h"
#include "text/utf8.h"
#include "json/write.h"

enum {
    SHORT_ROOM = FM_CALENDAR_ROOM + 16, /* for any value whose text has a bound, with quotes */
};

static bool add_string(fm_buffer *out, fm_span value, fm_error *error)
{
    const size_t valid = fm_utf8_valid_size(value);
    if (valid < value.size) {
        return fm_fail(error,
                       "the string has the byte 0x%02x, which is not UTF-8; set such rows "
                       "aside with --bad-records FILE, or write the column as binary",
                       (uint8_t)value.data[valid]);
    }
    fm_json_add_string(out, value);
    return true;
}

/* A row is one line, so line ends between the tokens become spaces. */
static bool add_json(fm_buffer *out, fm_span value, fm_scanner *scanner, fm_error *error)
{
    const fm_json *parsed = fm_json_parse(scanner, value, error);
    if (parsed == NULL) {
        return false;
    }
    const size_t start = out->size;
    fm_buffer_add_span(out, fm_json_text(parsed));
    for (size_t at = start; parsed->spaced && at < out->size; at++) {
        if (out->data[at] == '\n' || out->data[at] == '\r') {
            out->data[at] = ' ';
        }
    }
    return true;
}

static char *write_uuid(char *to, const char *value)
{
    for (int i = 0; i < 16; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0) {
            *to++ = '-';
        }
        *to++ = "0123456789abcdef"[(uint8_t)value[i] >> 4];
        *to++ = "0123456789abcdef"[value[i] & 15];
    }
    return to;
}

static char *write_signed(char *to, int64_t number)
{
    *to = '-';
    return fm_write_unsigned(to + (number < 0),
                             number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static bool add_short(fm_buffer *out, const fm_parquet_type *type, const char *value,
                      fm_error *error)
{
    char *to = fm_buffer_reserve(out, SHORT_ROOM);
    if (to == NULL) {
        return fm_fail_memory(error);
    }
    if (type->meaning == FM_MEANS_SIGNED) {
        int64_t number = type->width == 4 ? (int32_t)fm_load32(value) : (int64_t)fm_load64(value);
        if (type->factor > 0 && __builtin_mul_overflow(number, (int64_t)type->factor, &number)) {
            return fm_fail(error, "the duration is too long for the finer unit of another input; "
                                  "take the files one at a time");
        }
        to = write_signed(to, number);
    } else if (type->meaning == FM_MEANS_FLOAT) {
        const uint64_t bits = fm_load(value, type->width);
        const size_t shown = type->shown_width;
        to = shown == 0 ? fm_float_write(to, bits, type->width)
                        : fm_float_write(
                              to, fm_float_narrow(fm_float_widen(bits, type->width), shown), shown);
    } else if (type->meaning == FM_MEANS_UNSIGNED) {
        to = fm_write_unsigned(to, fm_load(value, type->width));
    } else if (type->meaning == FM_MEANS_BOOLEAN) {
        memcpy(to, *value != 0 ? "true " : "false", sizeof "false");
        to += *value != 0 ? strlen("true") : strlen("false");
    } else {
        *to++ = '"';
        to = type->meaning == FM_MEANS_UUID ? write_uuid(to, value)
                                            : fm_calendar_write(to, type, value);
        *to++ = '"';
    }
    out->size = (size_t)(to - out->data);
    return true;
}

bool fm_parquet_add_value_text(fm_buffer *out, const fm_parquet_type *type, const char *plain,
                               fm_scanner *scanner, fm_error *error)
{
    switch (type->meaning) {
    case FM_MEANS_NULL:
        fm_buffer_add_text(out, "null");
        return true;
    case FM_MEANS_STRING:
        return add_string(out, fm_parquet_value_at(type, plain), error);
    case FM_MEANS_JSON:
        return add_json(out, fm_parquet_value_at(type, plain), scanner, error);
    case FM_MEANS_BINARY:
        fm_buffer_add_byte(out, '"');
        fm_base64_encode(out, fm_parquet_value_at(type, plain));
        fm_buffer_add_byte(out, '"');
        return true;
    case FM_MEANS_DECIMAL:
        return fm_scaled_add_text(out, type, fm_parquet_value_at(type, plain)) ||
               fm_fail(error, "the decimal has no digits, or too many" FM_PARQUET_DAMAGED);
    default:
        return add_short(out, type, plain, error);
    }
}
