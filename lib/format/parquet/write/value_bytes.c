#include "format/parquet/write/value_bytes.h"

#include "format/parquet/calendar.h"
#include "format/parquet/scaled.h"
#include "text/base64.h"
#include "text/binary_float.h"
#include "text/decimal.h"
#include "json/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PRINTED_DIGITS = 800, /* a double has fewer that are not zero */
    LONGEST_PRINTED = 24,      /* bytes of a double that Python prints without an exponent */
};

typedef struct {
    fm_float_digits size;
    bool negative;
    bool is_plain;  /* has no point and no exponent */
    bool is_long;   /* `size` could not hold it */
    bool is_finite; /* not NaN or an infinity */
} number_parts;

static number_parts split_any(fm_span text)
{
    fm_decimal exact;
    number_parts number = {.is_finite = fm_decimal_parse(text, '.', &exact)};
    if (!number.is_finite) {
        return number;
    }
    const int64_t exponent = exact.point - exact.count;
    number.negative = exact.is_negative;
    number.is_plain = exact.fraction.size == 0 && exact.exponent.size == 0;
    number.is_long =
        exponent != (int16_t)exponent ||
        !fm_decimal_scale(&exact, number.is_plain ? 0 : -exponent, &number.size.digits);
    number.size.exponent = number.is_plain || number.is_long ? 0 : (int)exponent;
    return number;
}

/* A double as Python prints it is seldom short, but its digits fit 64 bits. */
static number_parts split_longer(fm_span text)
{
    number_parts number = {.negative = text.data[0] == '-', .is_plain = true, .is_finite = true};
    for (size_t at = number.negative; at < text.size; at++) {
        if (text.data[at] == '.') {
            number.is_plain = false;
            number.size.exponent = -(int)(text.size - at - 1);
        } else if (fm_is_digit(text.data[at]) && number.size.digits < UINT64_MAX / 10) {
            number.size.digits = number.size.digits * 10 + (uint64_t)(text.data[at] - '0');
        } else {
            return split_any(text);
        }
    }
    return number;
}

static inline number_parts split_number(const fm_json *value)
{
    fm_short_number number;
    if (!fm_short_number_at(value->text, &number)) {
        return (value->size <= LONGEST_PRINTED ? split_longer : split_any)(fm_json_text(value));
    }
    return (number_parts){{fm_short_number_digits(&number), -(int)number.places},
                          number.is_negative,
                          .is_plain = number.places == 0,
                          .is_finite = true};
}

static inline double nearest_double(const fm_json *value, number_parts number)
{
    double size = 0;
    if (!number.is_finite || number.is_long ||
        (number.size.digits != 0 && !fm_float_from_digits(number.size, &size))) {
        return fm_json_number(value);
    }
    return number.negative ? -size : size;
}

/* Whether printf gives these digits for the number, when it is asked for as many. */
static bool prints_as(double number, fm_span text)
{
    fm_decimal exact;
    fm_decimal_parse(text, '.', &exact);
    if (exact.count == 0 || exact.count > MOST_PRINTED_DIGITS || !isfinite(number)) {
        return exact.count == 0;
    }
    char printed[MOST_PRINTED_DIGITS + 16];
    snprintf(printed, sizeof printed, "%.*e", (int)exact.count - 1, number);
    return fm_compare_numbers(fm_span_of(printed), text) == 0;
}

/* Whether the nearest float to a number is that number, as far as its digits say. */
static bool stands_for(uint64_t bits, size_t width, const fm_json *value, number_parts number)
{
    const double wide = fm_float_widen(bits, width);
    if (!number.is_finite) {
        return true;
    }
    if (number.is_plain && !number.is_long) {
        return fabs(wide) < 0x1p64 && (uint64_t)fabs(wide) == number.size.digits;
    }
    if (!number.is_long && wide != 0 && isfinite(wide)) {
        const fm_float_digits shortest = fm_float_shortest(bits, width);
        for (; number.size.digits % 10 == 0; number.size.digits /= 10) {
            number.size.exponent++;
        }
        if (shortest.digits == number.size.digits && shortest.exponent == number.size.exponent) {
            return true;
        }
    }
    return prints_as(wide, fm_json_text(value));
}

/* Doubles tell all numbers of 15 digits apart, away from the ends of their range. */
static inline bool is_short(number_parts number)
{
    return !number.is_long && number.size.digits < UINT64_C(1000000000000000) &&
           abs(number.size.exponent) < 290;
}

fm_number_facts fm_number_facts_of(const fm_json *number)
{
    const number_parts parts = split_number(number);
    const uint64_t size = parts.size.digits;
    fm_number_facts facts = {.is_double = is_short(parts)};
    if (parts.is_plain) {
        facts.is_integer = !parts.is_long && (!parts.negative || size <= (uint64_t)INT64_MAX + 1);
        facts.is_negative = parts.negative && size > 0;
        facts.needs_unsigned = !parts.negative && size > INT64_MAX;
    }
    /* A whole number beyond 64 bits is more likely an identifier than a measure. */
    if (!facts.is_double && (facts.is_integer || !parts.is_plain)) {
        facts.is_double = stands_for(fm_float_narrow(nearest_double(number, parts), sizeof(double)),
                                     sizeof(double), number, parts);
    }
    return facts;
}

static bool make_integer(const fm_parquet_type *type, const fm_json *value, uint64_t *bits)
{
    const number_parts number = split_number(value);
    return number.is_plain && !number.is_long &&
           fm_parquet_integer_bits(type, number.size.digits, number.negative, bits);
}

static bool make_float(const fm_parquet_type *type, const fm_json *value, bool known,
                       uint64_t *made)
{
    const number_parts number = split_number(value);
    const double nearest = nearest_double(value, number);
    double wide = nearest;
    if (type->width == sizeof(float) && !number.is_long &&
        fm_parquet_is_between_floats(fm_float_narrow(wide, sizeof wide))) {
        char text[48];
        snprintf(text, sizeof text, "%" PRIu64 "e%d", number.size.digits, number.size.exponent);
        wide = copysign(strtof(text, NULL), wide);
    }
    const uint64_t bits = *made = fm_float_narrow(wide, type->width);
    return known || (type->width == sizeof wide && is_short(number)) ||
           stands_for(bits, type->width, value, number) ||
           (fm_float_widen(bits, type->width) == nearest && fm_number_facts_of(value).is_double);
}

static bool add_number(fm_buffer *out, const fm_parquet_type *type, const fm_json *value,
                       bool known)
{
    uint64_t bits = 0;
    const bool fits = value->type == FM_JSON_NUMBER &&
                      (type->meaning == FM_MEANS_FLOAT ? make_float(type, value, known, &bits)
                                                       : make_integer(type, value, &bits));
    fm_add_little_endian(out, bits, type->width);
    return fits;
}

static bool add_uuid(fm_buffer *out, fm_span text)
{
    static const char pattern[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    const fm_span digits = fm_span_of("0123456789abcdef");
    for (size_t at = 0; text.size == strlen(pattern) && at < text.size; at += 2) {
        if (pattern[at] == '-' && text.data[at++] != '-') {
            return false;
        }
        const size_t high = fm_span_find(digits, text.data[at]);
        const size_t low = fm_span_find(digits, text.data[at + 1]);
        if (high == FM_NONE || low == FM_NONE) {
            return false;
        }
        fm_buffer_add_byte(out, (char)(high << 4 | low));
    }
    return text.size == strlen(pattern);
}

/* An escape can name half of a surrogate pair, which UTF-8 cannot hold. */
static bool add_string(fm_buffer *out, const fm_json *string)
{
    if (!string->escaped) {
        fm_buffer_add_span(out, fm_json_raw_string(string));
        return true;
    }
    const size_t start = out->size;
    fm_json_decode(string, out);
    fm_span rest = fm_span_after(fm_buffer_span(out), start);
    for (size_t at = 0; (at = fm_span_find(rest, '\xed')) != FM_NONE;) {
        rest = fm_span_after(rest, at + 1);
        if ((uint8_t)rest.data[0] >= 0xa0) {
            return false;
        }
    }
    return true;
}

static bool add_content(fm_buffer *out, const fm_parquet_type *type, const fm_json *value,
                        fm_buffer *scratch)
{
    if (type->meaning == FM_MEANS_JSON) {
        fm_buffer_add_span(out, fm_json_text(value));
        return true;
    }
    if (type->meaning == FM_MEANS_DECIMAL) {
        return value->type == FM_JSON_NUMBER && fm_scaled_add_bytes(out, type, fm_json_text(value));
    }
    if (value->type != FM_JSON_STRING) {
        return false;
    }
    if (type->meaning == FM_MEANS_STRING) {
        return add_string(out, value);
    }
    const fm_span text = fm_json_string(value, scratch);
    if (type->meaning == FM_MEANS_BINARY) {
        return fm_base64_decode(out, text);
    }
    if (type->meaning == FM_MEANS_UUID) {
        return add_uuid(out, text);
    }
    char bytes[12] = {0};
    const bool valid = fm_calendar_parse(text, type, bytes);
    fm_buffer_add(out, bytes, type->width);
    return valid;
}

bool fm_parquet_add_value_bytes(fm_buffer *out, const fm_parquet_type *type, const fm_json *value,
                                bool known, fm_buffer *scratch)
{
    switch (type->meaning) {
    case FM_MEANS_NULL:
        return false;
    case FM_MEANS_BOOLEAN:
        fm_buffer_add_byte(out, (char)fm_json_is_true(value));
        return value->type == FM_JSON_BOOLEAN;
    case FM_MEANS_SIGNED:
    case FM_MEANS_UNSIGNED:
    case FM_MEANS_FLOAT:
        return add_number(out, type, value, known);
    default:
        break;
    }
    fm_add_little_endian(out, 0, type->width == 0 ? FM_PARQUET_LENGTH_SIZE : 0);
    const size_t start = out->size;
    const bool fits = add_content(out, type, value, scratch);
    if (out->failed || scratch->failed) {
        return true;
    }
    if (type->width == 0) {
        fm_store32(out->data + start - FM_PARQUET_LENGTH_SIZE, (uint32_t)(out->size - start));
    }
    return fits && (type->width == 0 || out->size - start == type->width);
}
