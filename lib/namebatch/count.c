#include "namebatch/count.h"

#include "namebatch/normal.h"
#include "text/number.h"
#include "text/utf8.h"
#include "json/value.h"

#include <inttypes.h>

typedef enum {
    COUNT_WHOLE,
    COUNT_MALFORMED,
    COUNT_FRACTION,
    COUNT_NEGATIVE,
    COUNT_TOO_LARGE,
} count_verdict;

bool fm_count_is_missing(fm_span cell)
{
    if (cell.size > 0 && fm_is_digit(cell.data[0])) {
        return false;
    }
    cell = fm_name_trim(cell);
    return cell.size == 0 || fm_span_is_among(cell, ". .. -");
}

static fm_span take_digits(fm_span *rest)
{
    const fm_span digits = fm_leading_digits(*rest);
    *rest = fm_span_after(*rest, digits.size);
    return digits;
}

/* Takes a mark that can stand between digits, and gives it in ASCII; 0 if there is none. */
static char take_mark(fm_span *rest)
{
    static const struct {
        const char *text;
        char mark;
    } marks[] = {{",", ','},      {".", '.'},      {" ", ' '},  {"\u00a0", ' '},
                 {"\u202f", ' '}, {"\u2009", ' '}, {"'", '\''}, {"\u2019", '\''}};
    for (size_t i = 0; i < FM_COUNT(marks); i++) {
        if (fm_span_take(rest, marks[i].text)) {
            return marks[i].mark;
        }
    }
    return 0;
}

/*
 * Takes the groups of three digits that follow the first of a number, or in Indian style groups of
 * two before a last of three, if they are all there is before a decimal mark. Returns their mark.
 */
static char take_groups(fm_span *rest)
{
    fm_span ahead = *rest;
    const char mark = take_mark(&ahead);
    size_t size = take_digits(&ahead).size;
    const size_t inner = size == 2 && mark == ',' ? 2 : 3;
    for (fm_span next = ahead; mark != 0 && size == inner && take_mark(&next) == mark;) {
        size = take_digits(&next).size;
        ahead = next;
    }
    if (mark == 0 || size != 3) {
        return 0;
    }
    *rest = ahead;
    return mark;
}

static count_verdict read_count(fm_span text, bool may_group, uint64_t *count)
{
    fm_span rest = text;
    const bool negative = fm_span_take_byte(&rest, '-');
    const fm_span first = take_digits(&rest);
    const bool groups = may_group && first.size >= 1 && first.size <= 3 && first.data[0] != '0';
    const char group_mark = (char)(groups ? take_groups(&rest) : 0);
    const fm_span whole = fm_span_between(first.data, rest.data);
    const char point = take_mark(&rest);
    const fm_span fraction = take_digits(&rest);
    const bool has_point = (point == '.' || point == ',') && point != group_mark;
    if (rest.size > 0 || first.size == 0 || (point != 0 && !(has_point && fraction.size > 0))) {
        return COUNT_MALFORMED;
    }
    if (negative) {
        return COUNT_NEGATIVE;
    }
    if (fm_span_count(fraction, '0') < fraction.size) {
        return COUNT_FRACTION;
    }
    *count = 0;
    for (size_t i = 0; i < whole.size; i++) {
        if (fm_is_digit(whole.data[i]) &&
            (__builtin_mul_overflow(*count, 10, count) ||
             __builtin_add_overflow(*count, (uint64_t)(whole.data[i] - '0'), count))) {
            return COUNT_TOO_LARGE;
        }
    }
    return COUNT_WHOLE;
}

static bool judge(count_verdict verdict, fm_span text, fm_error *error)
{
    switch (verdict) {
    case COUNT_WHOLE:
        return true;
    case COUNT_NEGATIVE:
        return fm_fail(error, "the count '%s' is negative; use 0 or more", FM_SHOW(text));
    case COUNT_TOO_LARGE:
        return fm_fail(error, "the count '%s' is too large; the most is %" PRIu64, FM_SHOW(text),
                       UINT64_MAX);
    case COUNT_FRACTION:
        return fm_fail(error,
                       "the count '%s' is not a whole number; scale shares up to whole numbers, or "
                       "choose another column with --count-column",
                       FM_SHOW(text));
    case COUNT_MALFORMED:
        break;
    }
    return fm_utf8_check(text, error) &&
           fm_fail(error,
                   "the count '%s' is not a whole number; write it in digits, leave it blank to "
                   "skip the row, or choose another column with --count-column",
                   FM_SHOW(text));
}

static bool has_exponent(fm_span text)
{
    return fm_span_find(text, 'e') != FM_NONE || fm_span_find(text, 'E') != FM_NONE;
}

/* Only a float is written with an exponent, so nothing is lost by reading it as one. */
static count_verdict read_float(double value, uint64_t *count)
{
    if (value < 0 || value >= 0x1p64) {
        return value < 0 ? COUNT_NEGATIVE : COUNT_TOO_LARGE;
    }
    *count = (uint64_t)value;
    return (double)*count == value ? COUNT_WHOLE : COUNT_FRACTION;
}

bool fm_count_parse(fm_span cell, uint64_t *count, fm_error *error)
{
    if (fm_parse_unsigned(cell, count)) {
        return true;
    }
    const fm_span text = fm_name_trim(cell);
    double value = 0;
    return judge(has_exponent(text) && fm_parse_double(text, &value)
                     ? read_float(value, count)
                     : read_count(text, true, count),
                 cell, error);
}

bool fm_count_of_number(const fm_json *number, uint64_t *count, fm_error *error)
{
    const fm_span text = fm_json_text(number);
    return fm_parse_unsigned(text, count) ||
           judge(has_exponent(text) ? read_float(fm_json_number(number), count)
                                    : read_count(text, false, count),
                 text, error);
}

bool fm_cell_is_number(fm_span cell)
{
    cell = fm_name_trim(cell);
    uint64_t count = 0;
    double value = 0;
    return cell.size > 0 &&
           (read_count(cell, true, &count) != COUNT_MALFORMED || fm_parse_double(cell, &value));
}

bool fm_line_holds_number(fm_span line, const char *separators)
{
    size_t first_digit = 0;
    while (first_digit < line.size && !fm_is_digit(line.data[first_digit])) {
        first_digit++;
    }
    if (first_digit == line.size || fm_cell_is_number(line)) {
        return false;
    }
    for (const char *separator = separators; *separator != '\0'; separator++) {
        fm_span piece;
        for (fm_span rest = line; fm_span_split(&rest, *separator, &piece);) {
            if (fm_cell_is_number(piece)) {
                return true;
            }
        }
    }
    return false;
}
