#include "text/decimal.h"

#include "base/vector.h"
#include "text/number.h"

enum {
    MOST_ZEROS = 24, /* written out before or after the digits; beyond that, an exponent */
};

/* True for a minus. */
static bool take_sign(fm_span *rest)
{
    return !fm_span_take_byte(rest, '+') && fm_span_take_byte(rest, '-');
}

static fm_span take_digits(fm_span *rest)
{
    const fm_span digits =
        fm_span_between(rest->data, fm_skip_digits(rest->data, rest->data + rest->size));
    *rest = fm_span_after(*rest, digits.size);
    return digits;
}

static bool add_exponent(fm_decimal *number, fm_span text)
{
    if (!fm_span_take_byte(&text, 'e') && !fm_span_take_byte(&text, 'E')) {
        return false;
    }
    const bool is_negative = take_sign(&text);
    const fm_span digits = take_digits(&text);
    const uint64_t most = (uint64_t)INT64_MAX / 2 + is_negative;
    uint64_t size = 0;
    number->has_vast_exponent = !fm_parse_unsigned(digits, &size) || size > most;
    size = number->has_vast_exponent ? most : size;
    number->point += is_negative ? -(int64_t)size : (int64_t)size;
    return digits.size > 0 && text.size == 0;
}

bool fm_decimal_parse(fm_span text, char mark, fm_decimal *number)
{
    *number = (fm_decimal){.mark = FM_NONE, .fraction = {"", 0}};
    if (text.size == 0) {
        return false;
    }
    number->is_negative = take_sign(&text);
    number->whole = take_digits(&text);
    const char *const mark_at = text.data;
    if (fm_span_take_byte(&text, mark)) {
        number->fraction = take_digits(&text);
    }
    number->exponent = text;
    const char *first = number->whole.data;
    const char *end = text.data;
    while (first < end && (*first == '0' || first == mark_at)) {
        first++;
    }
    while (first < end && (end[-1] == '0' || end - 1 == mark_at)) {
        end--;
    }
    number->digits = fm_span_between(first, end);
    number->mark = first < mark_at && mark_at < end ? (size_t)(mark_at - first) : FM_NONE;
    number->count = (int64_t)number->digits.size - (number->mark != FM_NONE);
    number->point = mark_at - first + (first > mark_at);
    const bool is_valid = number->whole.size + number->fraction.size > 0 &&
                          (text.size == 0 || add_exponent(number, text));
    number->point = number->count == 0 ? 0 : number->point;
    return is_valid;
}

bool fm_decimal_scale(const fm_decimal *number, int64_t places, uint64_t *value)
{
    const int64_t size = number->count == 0 ? 0 : number->point + places;
    bool fits = size >= number->count;
    *value = 0;
    for (int64_t i = 0; fits && i < size; i++) {
        fits =
            !__builtin_mul_overflow(*value, 10, value) &&
            !__builtin_add_overflow(*value, (uint64_t)(fm_decimal_digit(number, i) - '0'), value);
    }
    return fits;
}

/* `raise` is added to the last digit. */
static void add_digits(fm_buffer *out, const fm_decimal *number, int64_t from, int64_t to,
                       int raise)
{
    for (int64_t i = from; i < to; i++) {
        fm_buffer_add_byte(
            out, (char)(fm_decimal_digit(number, i) + (i + 1 == number->count ? raise : 0)));
    }
}

static void add_raised(fm_buffer *out, const fm_decimal *number, int raise)
{
    const int64_t count = number->count;
    const int64_t point = number->point;
    fm_buffer_add(out, "-", number->is_negative && count > 0);
    if (point < -MOST_ZEROS || point > count + MOST_ZEROS) {
        add_digits(out, number, 0, count, raise);
        fm_buffer_add_byte(out, 'e');
        fm_add_signed(out, point - count);
        return;
    }
    fm_buffer_add(out, "0", point <= 0);
    add_digits(out, number, 0, point, raise);
    fm_buffer_add(out, ".", point < count);
    add_digits(out, number, point, count, raise);
}

void fm_add_decimal(fm_buffer *out, const fm_decimal *number)
{
    add_raised(out, number, 0);
}

/* An infinity is one digit far beyond all others, and NaN lies beyond that. */
static fm_decimal decimal_of(fm_span text)
{
    fm_decimal number;
    if (!fm_decimal_parse(text, '.', &number)) {
        return (fm_decimal){{"1", 1},
                            FM_NONE,
                            1,
                            INT64_MAX - !fm_is_nan(text),
                            text.data[0] == '-',
                            .has_vast_exponent = true};
    }
    return number;
}

bool fm_is_integer(fm_span number)
{
    const fm_decimal value = decimal_of(number);
    return fm_is_finite(number) && value.point >= value.count;
}

static int sign_of(const fm_decimal *number)
{
    return number->count == 0 ? 0 : number->is_negative ? -1 : 1;
}

int fm_compare_numbers(fm_span a, fm_span b)
{
    const fm_decimal left = decimal_of(a);
    const fm_decimal right = decimal_of(b);
    if (sign_of(&left) != sign_of(&right)) {
        return sign_of(&left) - sign_of(&right);
    }
    int order = FM_COMPARE(left.point, right.point);
    for (int64_t i = 0; order == 0 && i < FM_MAX(left.count, right.count); i++) {
        order = fm_decimal_digit(&left, i) - fm_decimal_digit(&right, i);
    }
    return order * sign_of(&left);
}

void fm_add_plain_number(fm_buffer *out, fm_span number)
{
    const fm_decimal value = decimal_of(number);
    fm_add_decimal(out, &value);
}

void fm_add_rounded(fm_buffer *out, fm_span number, int64_t places)
{
    fm_decimal value = decimal_of(number);
    int64_t kept = FM_MIN(value.point + places, value.count);
    if (kept == value.count &&
        ((value.exponent.size > 0 && value.count > 0) || fm_span_find(number, '.') == FM_NONE)) {
        fm_buffer_add_span(out, number);
        return;
    }
    const bool goes_up = fm_decimal_digit(&value, kept) >= '5';
    while (kept > 0 && fm_decimal_digit(&value, kept - 1) == (goes_up ? '9' : '0')) {
        kept--;
    }
    if (kept > 0) {
        value.count = kept;
    } else {
        value = (fm_decimal){{"0", 1},          FM_NONE,
                             goes_up,           goes_up ? value.point + 1 : 0,
                             value.is_negative, .has_vast_exponent = false};
    }
    add_raised(out, &value, goes_up);
}
