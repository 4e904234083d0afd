#include "json/schema/dialect.h"

#include "text/number.h"

#include <inttypes.h>

#define SPACES "\\t-\\r\\p{Zs}\\x{2028}\\x{2029}\\x{feff}"

/* All the rest, since a class cannot hold a negated one. */
#define NOT_SPACES                                                                       \
    "\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\x{167f}\\x{1681}-\\x{1fff}\\x{200b}-\\x{2027}" \
    "\\x{202a}-\\x{202e}\\x{2030}-\\x{205e}\\x{2060}-\\x{2fff}\\x{3001}-\\x{fefe}"       \
    "\\x{ff00}-\\x{10ffff}"

/* PCRE2 knows the general categories by their short names only. */
static const char *const categories[][2] = {
    {"Letter", "L"},
    {"Cased_Letter", "L&"},
    {"Uppercase_Letter", "Lu"},
    {"Lowercase_Letter", "Ll"},
    {"Titlecase_Letter", "Lt"},
    {"Modifier_Letter", "Lm"},
    {"Other_Letter", "Lo"},
    {"Mark", "M"},
    {"Nonspacing_Mark", "Mn"},
    {"Spacing_Mark", "Mc"},
    {"Enclosing_Mark", "Me"},
    {"Number", "N"},
    {"Decimal_Number", "Nd"},
    {"digit", "Nd"},
    {"Letter_Number", "Nl"},
    {"Other_Number", "No"},
    {"Punctuation", "P"},
    {"Symbol", "S"},
    {"Math_Symbol", "Sm"},
    {"Currency_Symbol", "Sc"},
    {"Separator", "Z"},
    {"Space_Separator", "Zs"},
    {"Other", "C"},
    {"Control", "Cc"},
    {"Format", "Cf"},
};

/* Each of these is given the text from a backslash on, and returns how much of it was used. */
static size_t add_property(fm_span text, fm_buffer *out)
{
    const size_t end = fm_span_find(text, '}');
    if (end == FM_NONE) {
        return 0;
    }
    fm_span name = {text.data + 3, end - 3};
    if (fm_span_starts_with(name, "General_Category=") || fm_span_starts_with(name, "gc=")) {
        name = fm_span_after(name, fm_span_find(name, '=') + 1);
    }
    for (size_t i = 0; i < FM_COUNT(categories); i++) {
        name = fm_span_is(name, categories[i][0]) ? fm_span_of(categories[i][1]) : name;
    }
    fm_buffer_add(out, text.data, 3);
    fm_buffer_add_span(out, name);
    return end;
}

static bool read_code_unit(fm_span text, uint64_t *unit)
{
    return fm_span_take(&text, "\\u") && fm_take_hex(&text, 4, unit);
}

static size_t add_character(fm_span text, fm_buffer *out)
{
    uint64_t high = 0;
    uint64_t low = 0;
    if (!read_code_unit(text, &high)) {
        return 0;
    }
    const bool is_pair = high >> 10 == 0xd800 >> 10 &&
                         read_code_unit(fm_span_after(text, 6), &low) && low >> 10 == 0xdc00 >> 10;
    fm_buffer_add_format(out, "\\x{%" PRIx64 "}",
                         is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : high);
    return is_pair ? 12 : 6;
}

static size_t add_escape(fm_span text, bool in_class, fm_buffer *out)
{
    if (fm_span_starts_with(text, "\\p{") || fm_span_starts_with(text, "\\P{")) {
        return add_property(text, out);
    }
    const char *spelling = fm_span_starts_with(text, "\\u{") ? "\\x"
                           : text.data[1] == 'v'             ? "\\x0b"
                           : text.data[1] == 's'             ? (in_class ? SPACES : "[" SPACES "]")
                           : text.data[1] == 'S' ? (in_class ? NOT_SPACES : "[^" SPACES "]")
                                                 : NULL;
    if (spelling == NULL) {
        return add_character(text, out);
    }
    fm_buffer_add_text(out, spelling);
    return 2;
}

void fm_respell_ecmascript(fm_span pattern, fm_buffer *out)
{
    bool in_class = false;
    for (size_t used = 0; pattern.size > 0; pattern = fm_span_after(pattern, used)) {
        const char byte = pattern.data[0];
        used = 1;
        if (byte == '\\' && pattern.size > 1) {
            used = add_escape(pattern, in_class, out);
            if (used == 0) {
                used = 2;
                fm_buffer_add(out, pattern.data, used);
            }
        } else if (byte == '.' && !in_class) {
            fm_buffer_add_text(out, "[^\\n\\r\\x{2028}\\x{2029}]");
        } else {
            fm_buffer_add_byte(out, byte);
            in_class = byte == '[' || (in_class && byte != ']');
        }
    }
}
