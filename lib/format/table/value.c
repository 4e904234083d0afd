#include "format/table/value.h"

#include "text/decimal.h"
#include "text/letter_case.h"
#include "json/scan.h"
#include "json/write.h"

bool fm_is_missing_mark(fm_span cell)
{
    static const char *const marks[] = {"", "na", "n/a", "nan", "null", "none", "?", "-"};
    cell = fm_span_trim(cell);
    bool is_mark = false;
    for (size_t i = 0; i < FM_COUNT(marks); i++) {
        is_mark |= cell.size == strlen(marks[i]) && fm_same_name(cell, fm_span_of(marks[i]));
    }
    return is_mark;
}

bool fm_cell_is_null(fm_span cell, const fm_table_settings *settings)
{
    for (size_t i = 0; i < settings->null_count; i++) {
        if (fm_span_equal(fm_span_trim(cell), fm_span_trim(fm_span_of(settings->nulls[i])))) {
            return true;
        }
    }
    return false;
}

/* Keeps what was appended from `start` on only if it is a JSON number. */
static bool keep_number(fm_buffer *out, size_t start)
{
    const bool is_number =
        out->failed || fm_json_is_number(fm_span_after(fm_buffer_span(out), start));
    out->size = is_number ? out->size : start;
    return is_number;
}

bool fm_add_cell_number(fm_buffer *out, fm_span cell, bool decimal_comma)
{
    fm_decimal number;
    if (!fm_decimal_parse(fm_span_trim(cell), decimal_comma ? ',' : '.', &number)) {
        return false;
    }
    fm_span whole = number.whole;
    while (fm_span_starts_with(whole, "0")) {
        whole = fm_span_after(whole, 1);
    }
    fm_buffer_add(out, "-", number.is_negative);
    fm_buffer_add_span(out, whole.size > 0 ? whole : fm_span_of("0"));
    fm_buffer_add(out, ".", number.fraction.size > 0);
    fm_buffer_add_span(out, number.fraction);
    fm_buffer_add_span(out, number.exponent);
    return true;
}

static bool add_json_number(fm_buffer *out, fm_span cell, bool decimal_comma)
{
    if (decimal_comma && fm_span_find(cell, '.') != FM_NONE) {
        return false;
    }
    const size_t comma = decimal_comma ? fm_span_find(cell, ',') : FM_NONE;
    if (comma == FM_NONE) {
        const bool is_number = fm_json_is_number(cell);
        fm_buffer_add(out, cell.data, is_number ? cell.size : 0);
        return is_number;
    }
    const size_t start = out->size;
    fm_buffer_add(out, cell.data, comma);
    fm_buffer_add_byte(out, '.');
    fm_buffer_add_span(out, fm_span_after(cell, comma + 1));
    return keep_number(out, start);
}

void fm_add_cell_value(fm_buffer *out, fm_span cell, const fm_table_settings *settings)
{
    if (fm_cell_is_null(cell, settings)) {
        fm_buffer_add_text(out, "null");
    } else if (!settings->numbers || !add_json_number(out, cell, settings->decimal_comma)) {
        fm_json_add_string(out, cell);
    }
}
