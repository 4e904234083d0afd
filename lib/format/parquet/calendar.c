#include "format/parquet/calendar.h"

#include "text/number.h"

#include <inttypes.h>

enum {
    DAY_SECONDS = 86400,
    ERA_DAYS = 146097,      /* in 400 years */
    DAYS_TO_EPOCH = 719468, /* from 1 March of the year 0 */
    JULIAN_EPOCH = 2440588, /* 1 January 1970, as INT96 counts days */
    MOST_HOUR_DIGITS = 10,
    MOST_YEAR_DIGITS = 9,
};

#define DAY_MICROSECONDS INT64_C(86400000000)

typedef struct {
    int64_t day;  /* from 1 January 1970 */
    int64_t tick; /* of that day, in the type's unit */
} moment;

typedef struct {
    int64_t year;
    int64_t month;
    int64_t day;
} date;

static int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static moment split(int64_t ticks, int64_t day_ticks)
{
    return (moment){floor_divide(ticks, day_ticks), (ticks % day_ticks + day_ticks) % day_ticks};
}

static int64_t ticks_per_second(const fm_parquet_type *type)
{
    return type->scale == 3 ? 1000 : type->scale == 6 ? 1000000 : 1000000000;
}

/* Years that start in March end with their leap day, so the months' lengths follow a formula. */
static date date_of_day(int64_t day)
{
    const moment era = split(day + DAYS_TO_EPOCH, ERA_DAYS);
    const int64_t year = (era.tick - era.tick / 1460 + era.tick / 36524 - era.tick / 146096) / 365;
    const int64_t in_year = era.tick - (365 * year + year / 4 - year / 100);
    const int64_t month = (5 * in_year + 2) / 153;
    return (date){era.day * 400 + year + (month >= 10), (month + 2) % 12 + 1,
                  in_year - (153 * month + 2) / 5 + 1};
}

static int64_t day_of_date(date given)
{
    const moment era = split(given.year - (given.month <= 2), 400);
    const int64_t in_year = (153 * ((given.month + 9) % 12) + 2) / 5 + given.day - 1;
    return era.day * ERA_DAYS + 365 * era.tick + era.tick / 4 - era.tick / 100 + in_year -
           DAYS_TO_EPOCH;
}

/*
 * Spark lets 64 bits of microseconds overflow when it writes a late year, and again when it reads
 * it. Doing the same gives its value back, and changes nothing within 290,000 years.
 */
static moment load_int96(const char *value)
{
    const moment micro = split((int64_t)fm_load64(value), 1000);
    const int64_t day = (int64_t)(int32_t)fm_load32(value + 8) - JULIAN_EPOCH;
    const uint64_t total = (uint64_t)day * (uint64_t)DAY_MICROSECONDS + (uint64_t)micro.day;
    const moment found = split((int64_t)total, DAY_MICROSECONDS);
    return (moment){found.day, found.tick * 1000 + micro.tick};
}

static char *write_digits(char *to, int64_t value, size_t count)
{
    for (size_t i = count; i > 0; i--, value /= 10) {
        to[i - 1] = (char)('0' + value % 10);
    }
    return to + count;
}

static char *write_part(char *to, char separator, int64_t value, size_t count)
{
    *to = separator;
    return write_digits(to + 1, value, count);
}

static char *write_date(char *to, int64_t day)
{
    const date found = date_of_day(day);
    const int64_t size = found.year < 0 ? -found.year : found.year;
    if (found.year < 0 || found.year > 9999) {
        *to++ = found.year < 0 ? '-' : '+';
    }
    to = size > 9999 ? fm_write_unsigned(to, (uint64_t)size) : write_digits(to, size, 4);
    return write_part(write_part(to, '-', found.month, 2), '-', found.day, 2);
}

static char *write_time(char *to, const fm_parquet_type *type, int64_t tick)
{
    const int64_t seconds = imaxabs(tick / ticks_per_second(type));
    *to = '-';
    to += tick < 0;
    to = seconds < 100 * 3600 ? write_digits(to, seconds / 3600, 2)
                              : fm_write_unsigned(to, (uint64_t)seconds / 3600);
    to = write_part(to, ':', seconds / 60 % 60, 2);
    to = write_part(to, ':', seconds % 60, 2);
    to = write_part(to, '.', imaxabs(tick % ticks_per_second(type)), type->scale);
    *to = 'Z';
    return to + type->utc;
}

char *fm_calendar_write(char *to, const fm_parquet_type *type, const char *value)
{
    const int64_t number = type->width == 4 ? (int32_t)fm_load32(value) : (int64_t)fm_load64(value);
    const int64_t day_ticks = DAY_SECONDS * ticks_per_second(type);
    if (type->meaning == FM_MEANS_DATE) {
        return write_date(to, number);
    }
    if (type->meaning == FM_MEANS_TIME) {
        return write_time(to, type, number);
    }
    const moment found =
        type->physical == FM_PHYSICAL_INT96 ? load_int96(value) : split(number, day_ticks);
    to = write_date(to, found.day);
    *to = 'T';
    return write_time(to + 1, type, found.tick);
}

/* Takes up to `most` digits, and says how many there were. */
static size_t take_digits(fm_span *text, size_t most, int64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < FM_MIN(most, text->size) && fm_is_digit(text->data[count]); count++) {
        *value = *value * 10 + (text->data[count] - '0');
    }
    *text = fm_span_after(*text, count);
    return count;
}

static bool take_part(fm_span *text, char separator, int64_t *value)
{
    return fm_span_take_byte(text, separator) && take_digits(text, 2, value) == 2;
}

static bool take_date(fm_span *text, int64_t *day)
{
    const bool negative = fm_span_take_byte(text, '-');
    const bool has_sign = negative || fm_span_take_byte(text, '+');
    date given = {0};
    if (take_digits(text, has_sign ? MOST_YEAR_DIGITS : 4, &given.year) < 4 ||
        !take_part(text, '-', &given.month) || !take_part(text, '-', &given.day)) {
        return false;
    }
    given.year = negative ? -given.year : given.year;
    *day = day_of_date(given);
    const date real = date_of_day(*day);
    return real.month == given.month && real.day == given.day;
}

static bool take_time(fm_span *text, const fm_parquet_type *type, int64_t *tick)
{
    int64_t hour = 0;
    int64_t minute = 0;
    int64_t second = 0;
    int64_t fraction = 0;
    const bool is_span = type->meaning == FM_MEANS_TIME;
    const int64_t sign = is_span && fm_span_take_byte(text, '-') ? -1 : 1;
    if (take_digits(text, is_span ? MOST_HOUR_DIGITS : 2, &hour) < 2 ||
        !take_part(text, ':', &minute) || !take_part(text, ':', &second) || minute > 59 ||
        second > 59) {
        return false;
    }
    if (fm_span_take_byte(text, '.')) {
        size_t count = take_digits(text, type->scale, &fraction);
        if (count == 0) {
            return false;
        }
        for (; count < type->scale; count++) {
            fraction *= 10;
        }
    }
    return !__builtin_mul_overflow(sign * (hour * 3600 + minute * 60 + second),
                                   ticks_per_second(type), tick) &&
           !__builtin_add_overflow(*tick, sign * fraction, tick) &&
           fm_span_take_byte(text, 'Z') == type->utc;
}

static bool join(moment given, int64_t day_ticks, int64_t *ticks)
{
    /* The earliest day starts below the range, so a negative one is counted from its end. */
    const bool negative = given.day < 0;
    return !__builtin_mul_overflow(given.day + negative, day_ticks, ticks) &&
           !__builtin_add_overflow(*ticks, given.tick - (negative ? day_ticks : 0), ticks);
}

bool fm_calendar_parse(fm_span text, const fm_parquet_type *type, char *value)
{
    const int64_t day_ticks = DAY_SECONDS * ticks_per_second(type);
    moment given = {0};
    int64_t number = 0;
    bool valid = false;
    if (type->meaning == FM_MEANS_DATE) {
        valid = take_date(&text, &number) && number == (int32_t)number;
    } else if (type->meaning == FM_MEANS_TIME) {
        valid = take_time(&text, type, &number) && (type->width > 4 || number == (int32_t)number);
    } else if (!take_date(&text, &given.day) || !fm_span_take_byte(&text, 'T') ||
               !take_time(&text, type, &given.tick) || given.tick >= day_ticks) {
        return false;
    } else if (type->physical == FM_PHYSICAL_INT96) {
        valid = join((moment){given.day, given.tick / 1000}, DAY_MICROSECONDS, &number);
        number = given.tick;
        fm_store32(value + 8, (uint32_t)(given.day + JULIAN_EPOCH));
    } else {
        valid = join(given, day_ticks, &number);
    }
    if (type->width == 4) {
        fm_store32(value, (uint32_t)number);
    } else {
        fm_store64(value, (uint64_t)number);
    }
    return valid && text.size == 0;
}
