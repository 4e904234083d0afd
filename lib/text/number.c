#include "text/number.h"

#include "text/binary_float.h"
#include "text/decimal.h"
#include "text/letter_case.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE_PLACES = 6,
    SIZE_SCALE = 1000000,
    /* No double needs more digits than this to be rounded rightly. */
    MOST_DIGITS = 780,
};

static bool push_digit(uint64_t *value, char digit)
{
    return fm_is_digit(digit) && !__builtin_mul_overflow(*value, 10, value) &&
           !__builtin_add_overflow(*value, (uint64_t)(digit - '0'), value);
}

bool fm_parse_unsigned(fm_span text, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!push_digit(value, text.data[i])) {
            return false;
        }
    }
    return text.size > 0;
}

bool fm_take_hex(fm_span *rest, size_t count, uint64_t *value)
{
    char digits[2 * sizeof *value + 1] = "";
    if (rest->size < count ||
        strspn(memcpy(digits, rest->data, count), "0123456789abcdefABCDEF") < count) {
        return false;
    }
    *value = strtoull(digits, NULL, 16);
    *rest = fm_span_after(*rest, count);
    return true;
}

bool fm_parse_signed(fm_span text, int64_t *value)
{
    const bool negative = text.size > 0 && text.data[0] == '-';
    uint64_t magnitude = 0;
    if (!fm_parse_unsigned(fm_span_after(text, negative), &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

static double magnitude_of(const fm_decimal *number)
{
    /* The digits end in one that is not 0, so a 1 can stand for all that are left out. */
    const int64_t count = FM_MIN(number->count, (int64_t)MOST_DIGITS);
    const int64_t exponent = number->point - count;
    fm_float_digits quick = {.exponent = (int16_t)exponent};
    double value = 0;
    if (count == 0 ||
        (quick.exponent == exponent && fm_decimal_scale(number, -exponent, &quick.digits) &&
         fm_float_from_digits(quick, &value))) {
        return value;
    }
    char digits[MOST_DIGITS + 24];
    for (int64_t i = 0; i < count; i++) {
        digits[i] = (char)(i + 1 == MOST_DIGITS ? '1' : fm_decimal_digit(number, i));
    }
    snprintf(digits + count, sizeof digits - MOST_DIGITS, "e%lld", (long long)exponent);
    return strtod(digits, NULL);
}

bool fm_parse_double(fm_span text, double *value)
{
    fm_decimal number;
    if (!fm_decimal_parse(text, '.', &number)) {
        return false;
    }
    const double magnitude = magnitude_of(&number);
    *value = number.is_negative ? -magnitude : magnitude;
    return isfinite(magnitude);
}

bool fm_parse_fixed(fm_span text, unsigned places, uint64_t *value)
{
    fm_decimal number;
    *value = 0;
    return fm_decimal_parse(text, '.', &number) && number.whole.data == text.data &&
           number.exponent.size == 0 && fm_decimal_scale(&number, places, value);
}

/* 0 for what is no unit. */
static uint64_t size_of_unit(fm_span unit)
{
    const size_t power = fm_span_find(fm_span_of("bkmgt"), fm_ascii_lower(unit.data[0]));
    const fm_span tail = fm_span_after(unit, 1);
    const bool decimal = fm_same_name(tail, fm_span_of("b"));
    if (power == FM_NONE ||
        (tail.size > 0 && (power == 0 || !(decimal || fm_same_name(tail, fm_span_of("ib")))))) {
        return 0;
    }
    uint64_t size = 1;
    for (size_t i = 0; i < power; i++) {
        size *= decimal ? 1000 : 1024;
    }
    return size;
}

bool fm_parse_size(fm_span text, uint64_t *value)
{
    size_t digits = 0;
    while (digits < text.size && (fm_is_digit(text.data[digits]) || text.data[digits] == '.')) {
        digits++;
    }
    const fm_span number = {text.data, digits};
    const uint64_t unit = digits == text.size ? 1 : size_of_unit(fm_span_after(text, digits));
    if (unit == 1) {
        return fm_parse_unsigned(number, value);
    }
    uint64_t scaled = 0;
    if (unit == 0 || !fm_parse_fixed(number, SIZE_PLACES, &scaled)) {
        return false;
    }
    const fm_uint128 bytes = (fm_uint128)scaled * unit / SIZE_SCALE;
    *value = (uint64_t)bytes;
    return bytes <= UINT64_MAX;
}

/* The eight digits of a number below 10^8, the first in the lowest byte. */
static uint64_t spread_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x7f0000007f);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

char *fm_write_unsigned(char *to, uint64_t value)
{
    const uint64_t eight_digits = 100000000;
    uint64_t digits = spread_digits(value % eight_digits);
    int zeros = 0;
    if (value >= eight_digits) {
        to = fm_write_unsigned(to, value / eight_digits);
    } else {
        zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    }
    digits = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * zeros);
    memcpy(to, &digits, sizeof digits);
    return to + sizeof digits - zeros;
}

void fm_add_unsigned(fm_buffer *buffer, uint64_t value)
{
    char *room = fm_buffer_reserve(buffer, FM_UNSIGNED_ROOM);
    if (room != NULL) {
        buffer->size += (size_t)(fm_write_unsigned(room, value) - room);
    }
}

/* The three digits of each number below 1000, the first in the lowest byte. */
#define DIGITS(n) ((n) / 100 | (n) / 10 % 10 << 8 | (n) % 10 << 16)
#define FIVE(n) DIGITS(n), DIGITS((n) + 1), DIGITS((n) + 2), DIGITS((n) + 3), DIGITS((n) + 4)
#define TWENTY(n) FIVE(n), FIVE((n) + 5), FIVE((n) + 10), FIVE((n) + 15)
#define HUNDRED(n) TWENTY(n), TWENTY((n) + 20), TWENTY((n) + 40), TWENTY((n) + 60), TWENTY((n) + 80)
static const uint32_t three_digits[] = {HUNDRED(0),   HUNDRED(100), HUNDRED(200), HUNDRED(300),
                                        HUNDRED(400), HUNDRED(500), HUNDRED(600), HUNDRED(700),
                                        HUNDRED(800), HUNDRED(900)};

void fm_add_int32_list(fm_buffer *buffer, const void *items, size_t count)
{
    const size_t at_once = 1024;
    for (size_t from = 0; from < count; from += at_once) {
        char *to = fm_buffer_reserve(buffer, at_once * sizeof "-2147483648" + FM_UNSIGNED_ROOM);
        if (to == NULL) {
            return;
        }
        for (size_t i = from, end = FM_MIN(from + at_once, count); i < end; i++) {
            uint32_t item = 0;
            memcpy(&item, (const char *)items + i * sizeof item, sizeof item);
            if (__builtin_expect(item >= 1000000, false)) {
                const bool is_negative = item > INT32_MAX;
                *to = '-';
                to = fm_write_unsigned(to + is_negative, is_negative ? 0 - item : item);
                *to++ = ',';
                continue;
            }
            const uint64_t digits = three_digits[item / 1000] | (uint64_t)three_digits[item % 1000]
                                                                    << 24;
            const unsigned zero_bits = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 40) & 56;
            const uint64_t text = htole64((digits | UINT64_C(0x2c303030303030)) >> zero_bits);
            memcpy(to, &text, sizeof text);
            to += 7 - zero_bits / 8;
        }
        buffer->size = (size_t)(to - buffer->data);
    }
    buffer->size -= count > 0;
}

void fm_add_signed(fm_buffer *buffer, int64_t value)
{
    if (value < 0) {
        fm_buffer_add_byte(buffer, '-');
    }
    fm_add_unsigned(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void fm_add_double(fm_buffer *buffer, double value)
{
    const double size = fabs(value);
    char text[FM_FLOAT_ROOM];
    if (size > 0 && size < 1e15 && value == (double)(int64_t)value) {
        fm_add_signed(buffer, (int64_t)value);
        return;
    }
    /* Here printf would use no exponent, and the loop below would find the shortest digits. */
    if ((size >= 1e-4 && size < 1e15) || !isfinite(value)) {
        const char *end = fm_float_write(text, fm_float_narrow(value, sizeof value), sizeof value);
        fm_buffer_add_span(buffer, fm_span_between(text, end));
        return;
    }
    for (int digits = 15; digits <= 17; digits++) {
        double again = 0;
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (fm_parse_double(fm_span_of(text), &again) && again == value) {
            break;
        }
    }
    fm_buffer_add_text(buffer, text);
}

fm_size_text fm_describe_size(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++) {
        amount /= 1024;
    }
    fm_size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", amount == (double)(int)amount ? 0 : 1, amount,
             units[unit]);
    return size;
}
