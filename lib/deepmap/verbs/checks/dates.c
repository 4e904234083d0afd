#include "deepmap/verbs/checks/dates.h"

#include "text/letter_case.h"

enum {
    YEAR_SIZE = 4,
    MONTH_NAME_SIZE = 3,
};

static bool is_among(fm_span text, size_t at, const char *bytes)
{
    return at < text.size && fm_is_one_of(text.data[at], bytes);
}

static bool starts_with_month(fm_span text)
{
    bool does = false;
    for (const char *name = "janfebmaraprmayjunjulaugsepoctnovdec";
         *name != '\0' && text.size > MONTH_NAME_SIZE; name += MONTH_NAME_SIZE) {
        does |=
            fm_same_name((fm_span){text.data, MONTH_NAME_SIZE}, (fm_span){name, MONTH_NAME_SIZE});
    }
    return does;
}

/* As 31.12.2023, 12/31/23, 5 Jan 2024 and January 5, 2024 have. */
static bool has_year_last(fm_span text)
{
    text.size = FM_MIN(text.size, strlen("September 30th, 2024."));
    const size_t first = fm_leading_digits(text).size;
    if (first == 0 ? !starts_with_month(text) : first > 2 || !is_among(text, first, "./- ")) {
        return false;
    }
    size_t run = 0;
    for (size_t at = first; at < text.size && run != YEAR_SIZE; at += run + 1) {
        run = fm_leading_digits(fm_span_after(text, at)).size;
    }
    return run == YEAR_SIZE || (first > 0 && fm_span_count(text, '/') == 2);
}

bool fm_bound_parse(fm_bound *bound, const char *option, const char *text, fm_error *error)
{
    if (text == NULL) {
        return true;
    }
    const fm_span span = bound->text = fm_span_of(text);
    bound->is_date = fm_leading_digits(span).size == YEAR_SIZE && is_among(span, YEAR_SIZE, "-/.");
    bound->is_iso = bound->is_date && fm_iso_time_parse(span, &bound->time) == FM_ISO_WHOLE;
    return !has_year_last(span) ||
           fm_fail_usage(error, "%s needs a date written as 2024-01-31, not '%s'", option,
                         FM_SHOW(span));
}

/* Whether they have digits in the same places, and the same between them, as far as both go. */
static bool is_spelt_alike(fm_span a, fm_span b)
{
    bool is_alike = true;
    for (size_t i = 0; is_alike && i < FM_MIN(a.size, b.size); i++) {
        is_alike = fm_is_digit(a.data[i]) ? fm_is_digit(b.data[i]) : a.data[i] == b.data[i];
    }
    return is_alike;
}

static fm_side side_as_time(const fm_bound *bound, fm_span text)
{
    fm_iso_time time;
    const fm_iso_extent extent = fm_iso_time_parse(fm_span_trim(text), &time);
    if (extent == FM_ISO_NONE || (extent == FM_ISO_DATE_FIRST && bound->time.has_time)) {
        return FM_SIDE_OTHER_SPELLING;
    }
    if (bound->time.has_zone && !time.has_zone) {
        return FM_SIDE_LACKS_ZONE;
    }
    return fm_iso_time_compare(&time, &bound->time) < 0 ? FM_SIDE_BEFORE : FM_SIDE_SINCE;
}

fm_side fm_bound_side_of(const fm_bound *bound, fm_span text)
{
    if (bound->is_iso) {
        return side_as_time(bound, text);
    }
    fm_iso_time time;
    const size_t digits = fm_leading_digits(bound->text).size;
    const bool is_in_doubt =
        bound->is_date ? !is_spelt_alike(bound->text, text)
                       : digits >= YEAR_SIZE && (has_year_last(text) ||
                                                 (digits > YEAR_SIZE && text.size > YEAR_SIZE &&
                                                  fm_iso_time_parse(text, &time) != FM_ISO_NONE));
    return is_in_doubt                              ? FM_SIDE_OTHER_SPELLING
           : fm_span_compare(text, bound->text) < 0 ? FM_SIDE_BEFORE
                                                    : FM_SIDE_SINCE;
}
