#include "format/number_text.h"

#include "format/table/value.h"
#include "text/decimal.h"
#include "text/letter_case.h"

fm_holding fm_read_number_text(fm_span text, const fm_table_settings *settings, fm_buffer *number)
{
    fm_buffer_clear(number);
    if (fm_cell_is_null(text, settings)) {
        return FM_HOLDS_NULL;
    }
    if (fm_add_cell_number(number, text, settings->decimal_comma)) {
        return number->failed ? FM_HOLDS_TEXT : FM_HOLDS_NUMBER;
    }
    text = fm_span_trim(text);
    const bool is_negative = fm_span_starts_with(text, "-");
    const fm_span word = fm_span_after(text, is_negative);
    if (fm_same_name(word, fm_span_of("inf")) || fm_same_name(word, fm_span_of("infinity"))) {
        fm_buffer_add_text(number, is_negative ? "-Infinity" : "Infinity");
        return number->failed ? FM_HOLDS_TEXT : FM_HOLDS_NUMBER;
    }
    return fm_is_missing_mark(text) ? FM_HOLDS_NULL : FM_HOLDS_TEXT;
}

bool fm_has_other_mark(fm_span text, const fm_table_settings *settings)
{
    fm_decimal number;
    return fm_decimal_parse(fm_span_trim(text), settings->decimal_comma ? '.' : ',', &number);
}

const char *fm_number_advice(fm_span text, const fm_table_settings *settings)
{
    if (!fm_has_other_mark(text, settings)) {
        return "; if that stands for a missing value, use --null TEXT, and otherwise mend it with "
               "'deepmap replace'";
    }
    return settings->decimal_comma
               ? "; under --decimal-comma a number has no point; if that stands between thousands, "
                 "remove it with 'deepmap replace'"
               : "; if the comma is a decimal mark, use --decimal-comma, and if it stands between "
                 "thousands, remove it with 'deepmap replace'";
}
