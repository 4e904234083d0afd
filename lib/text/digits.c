#include "text/digits.h"

#include "text/utf8.h"

#include <utf8proc.h>

/* The size of the digit that starts the text, or 0. */
static inline size_t digit_size(fm_span text)
{
    if (text.size == 0 || (uint8_t)text.data[0] < 0xD9) { /* the first byte of Arabic's digits */
        return text.size > 0 && fm_is_digit(text.data[0]);
    }
    uint32_t code = 0;
    const size_t size = fm_utf8_decode(text, &code);
    return utf8proc_category((utf8proc_int32_t)code) == UTF8PROC_CATEGORY_ND ? size : 0;
}

/* Of a point or a comma, Latin or Arabic. */
static size_t separator_size(fm_span text)
{
    if (fm_span_starts_with(text, ".") || fm_span_starts_with(text, ",")) {
        return 1;
    }
    return fm_span_starts_with(text, "\u060C") || fm_span_starts_with(text, "\u066B") ? 2 : 0;
}

static fm_span after_number(fm_span text)
{
    for (;;) {
        size_t size = digit_size(text);
        if (size == 0) {
            size = separator_size(text);
            if (size == 0 || digit_size(fm_span_after(text, size)) == 0) {
                return text;
            }
        }
        text = fm_span_after(text, size);
    }
}

fm_span fm_fold_digits(fm_span text, fm_buffer *out)
{
    fm_buffer_clear(out);
    for (size_t at = 0; at < text.size;) {
        if (digit_size(fm_span_after(text, at)) == 0) {
            at++;
            continue;
        }
        fm_buffer_add(out, text.data, at);
        fm_buffer_add_byte(out, '0');
        text = after_number(fm_span_after(text, at));
        at = 0;
    }
    fm_buffer_add_span(out, text);
    return fm_buffer_span(out);
}
