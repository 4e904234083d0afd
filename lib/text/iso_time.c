#include "text/iso_time.h"

#include "text/number.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
};

/* Takes the first byte if it is one of these. */
static bool take_byte(fm_span *rest, const char *choices)
{
    const bool fits = rest->size > 0 && fm_is_one_of(rest->data[0], choices);
    *rest = fm_span_after(*rest, fits);
    return fits;
}

static bool take_digits(fm_span *rest, size_t count, int64_t most, int64_t *value)
{
    uint64_t number = 0;
    if (rest->size < count || !fm_parse_unsigned((fm_span){rest->data, count}, &number)) {
        return false;
    }
    *rest = fm_span_after(*rest, count);
    *value = (int64_t)number;
    return *value <= most;
}

/* A year that starts in March has its leap day last. */
static int64_t days_before(int64_t year, int64_t month)
{
    year += 400 - (month < 3);
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5;
}

static bool take_date(fm_span *rest, fm_iso_time *time)
{
    int64_t year = 0;
    int64_t month = 1;
    int64_t day = 1;
    if (!take_digits(rest, 4, 9999, &year) ||
        (rest->size > 0 &&
         (!take_byte(rest, "-") || !take_digits(rest, 2, 12, &month) || month == 0))) {
        return false;
    }
    const int64_t first = days_before(year, month);
    const int64_t length = days_before(year + month / 12, month % 12 + 1) - first;
    const bool ok =
        rest->size == 0 || (take_byte(rest, "-") && take_digits(rest, 2, length, &day) && day > 0);
    time->clock = (first + day) * DAY;
    return ok;
}

static bool take_clock(fm_span *rest, fm_iso_time *time)
{
    int64_t hour = 0;
    int64_t minute = 0;
    int64_t second = 0;
    if (!take_byte(rest, "Tt ") || !take_digits(rest, 2, 24, &hour) ||
        (take_byte(rest, ":") && !take_digits(rest, 2, 59, &minute))) {
        return false;
    }
    const bool has_second = take_byte(rest, ":");
    if (has_second && !take_digits(rest, 2, 60, &second)) {
        return false;
    }
    if (has_second && take_byte(rest, ".,")) {
        for (const char *start = rest->data; take_byte(rest, "0123456789");) {
            if (rest->data[-1] != '0') {
                time->fraction = fm_span_between(start, rest->data);
            }
        }
    }
    time->clock += hour * HOUR + minute * MINUTE + second;
    time->has_time = true;
    return true;
}

static bool read_zone(fm_span rest, fm_iso_time *time)
{
    time->has_zone = rest.size > 0;
    take_byte(&rest, " ");
    if (rest.size == 0 || fm_span_is(rest, "Z") || fm_span_is(rest, "z") ||
        fm_span_is(rest, "UTC")) {
        return true;
    }
    const int64_t sign = rest.data[0] == '-' ? -1 : 1;
    int64_t hours = 0;
    int64_t minutes = 0;
    const bool ok =
        take_byte(&rest, "+-") && take_digits(&rest, 2, 23, &hours) &&
        ((!take_byte(&rest, ":") && rest.size == 0) || take_digits(&rest, 2, 59, &minutes));
    time->offset = sign * (hours * HOUR + minutes * MINUTE);
    return ok && rest.size == 0;
}

fm_iso_extent fm_iso_time_parse(fm_span text, fm_iso_time *time)
{
    *time = (fm_iso_time){.fraction = {text.data, 0}};
    if (!take_date(&text, time) || (text.size > 0 && fm_is_digit(text.data[0]))) {
        return FM_ISO_NONE;
    }
    const fm_iso_time date = *time;
    if (text.size == 0 || (take_clock(&text, time) && read_zone(text, time))) {
        return FM_ISO_WHOLE;
    }
    *time = date;
    return FM_ISO_DATE_FIRST;
}

int fm_iso_time_compare(const fm_iso_time *a, const fm_iso_time *b)
{
    const int64_t lead =
        a->clock - b->clock - (a->has_zone && b->has_zone ? a->offset - b->offset : 0);
    return lead == 0 ? fm_span_compare(a->fraction, b->fraction) : lead < 0 ? -1 : 1;
}
