#include "token/split/dialect.h"

#include "text/pattern.h"
#include "token/unicode/character.h"

/* PCRE2 before 10.40 knows neither White_Space nor Alphabetic, so these spell them out. */
#define SPACE "\\t-\\r\\x85\\p{Z}"
#define NOT_SPACE                                                                                  \
    "\\x00-\\x08\\x0e-\\x1f\\x7f-\\x84\\x86-\\x9f\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\p{" \
    "Cn}"
#define ENCLOSED_LETTERS \
    "\\x{24b6}-\\x{24e9}\\x{1f130}-\\x{1f149}\\x{1f150}-\\x{1f169}\\x{1f170}-\\x{1f189}"

/* Oniguruma's \w. Outside a class it also has the superscripts and fractions of Latin-1. */
#define WORD_IN_CLASS "\\p{L}\\p{Nl}" ENCLOSED_LETTERS "\\p{M}\\p{Nd}\\p{Pc}"
#define WORD WORD_IN_CLASS "\\xb2\\xb3\\xb9\\xbc-\\xbe"
#define IN "[" WORD "]"

enum {
    DEEPEST_GROUP = 64,
};

static const struct {
    char letter;
    const char *alone;
    const char *in_class; /* NULL if it cannot stand there */
} escapes[] = {
    {'s', "[" SPACE "]", SPACE},
    {'S', "[^" SPACE "]", NOT_SPACE},
    {'w', IN, WORD_IN_CLASS},
    {'W', "[^" WORD "]", NULL},
    {'h', "[0-9A-Fa-f]", "0-9A-Fa-f"},
    {'H', "[^0-9A-Fa-f]", NULL},
    {'v', "\\x0b", "\\x0b"},
    {'b', "(?:(?<=" IN ")(?!" IN ")|(?<!" IN ")(?=" IN "))", "\\x08"},
    {'B', "(?:(?<=" IN ")(?=" IN ")|(?<!" IN ")(?!" IN "))", NULL},
    {'A', "\\A", NULL},
    {'z', "\\z", NULL},
    {'Z', "\\Z", NULL},
};

static bool copy(fm_span *rest, size_t size, fm_buffer *out)
{
    fm_buffer_add(out, rest->data, size);
    *rest = fm_span_after(*rest, size);
    return true;
}

/* How many bytes from `from` are among `bytes`. */
static size_t run_of(fm_span text, size_t from, const char *bytes)
{
    size_t at = from;
    while (at < text.size && fm_is_one_of(text.data[at], bytes)) {
        at++;
    }
    return at - from;
}

/*
 * From PCRE2 10.40, a script's bare name also takes in the signs that it shares with other scripts.
 * The same release brought the prefix that leaves them out.
 */
static const char *script_prefix(void)
{
    fm_pattern pattern;
    fm_error error;
    const bool is_known = fm_pattern_compile(&pattern, fm_span_of("\\p{sc:Han}"), 0, &error) ||
                          error.kind != FM_ERROR_USAGE;
    fm_pattern_free(&pattern);
    return is_known ? "sc:" : "";
}

static bool respell_property(fm_span *rest, fm_buffer *out)
{
    const size_t close = fm_span_find(*rest, '}');
    if (close == FM_NONE || rest->data[2] != '{') {
        return false;
    }
    const size_t start = rest->data[3] == '^' ? 4 : 3;
    copy(rest, start, out);
    if (close - start > 2 || !fm_is_one_of(rest->data[0], "CLMNPSZ")) {
        fm_buffer_add_text(out, script_prefix());
    }
    return copy(rest, close + 1 - start, out);
}

static bool respell_escape(fm_span *rest, bool in_class, fm_buffer *out)
{
    if (rest->size < 2) {
        return false;
    }
    const char letter = rest->data[1];
    for (size_t i = 0; i < FM_COUNT(escapes); i++) {
        const char *spelling = in_class ? escapes[i].in_class : escapes[i].alone;
        if (escapes[i].letter == letter && spelling != NULL) {
            fm_buffer_add_text(out, spelling);
            *rest = fm_span_after(*rest, 2);
            return true;
        }
    }
    const size_t hex_digits = run_of(*rest, 2, "0123456789abcdefABCDEF");
    if (letter == 'u' && hex_digits >= 4) {
        fm_buffer_add_format(out, "\\x{%.4s}", rest->data + 2);
        *rest = fm_span_after(*rest, 6);
        return true;
    }
    if (letter == 'x') {
        const size_t close = fm_span_find(*rest, '}');
        if (fm_span_starts_with(*rest, "\\x{") && close != FM_NONE) {
            return copy(rest, close + 1, out);
        }
        /* From 80 up, Oniguruma means a byte and PCRE2 a character. */
        return hex_digits >= 2 && rest->data[2] < '8' && copy(rest, 4, out);
    }
    if (letter == 'p' || letter == 'P') {
        return respell_property(rest, out);
    }
    const fm_character escaped = fm_character_at(rest->data + 1);
    const bool names_something =
        escaped.size == 1 && (escaped.is & (FM_CHARACTER_LETTER | FM_CHARACTER_NUMBER));
    return (!names_something || fm_is_one_of(letter, "dDtnrfae")) &&
           copy(rest, 1 + escaped.size, out);
}

/* A class inside a class adds its members to it. */
static bool respell_class(fm_span *rest, fm_buffer *out)
{
    copy(rest, fm_span_starts_with(*rest, "[^") ? 2 : 1, out);
    if (fm_span_starts_with(*rest, "]")) {
        copy(rest, 1, out);
    }
    bool at_edge = false;
    for (size_t depth = 1; depth > 0;) {
        if (rest->size == 0 || fm_span_starts_with(*rest, "&&") ||
            fm_span_starts_with(*rest, "[^") || fm_span_starts_with(*rest, "[:") ||
            fm_span_starts_with(*rest, "-[") || fm_span_starts_with(*rest, "[]")) {
            return false;
        }
        const char byte = rest->data[0];
        if (byte == '[' || byte == ']') {
            depth = byte == '[' ? depth + 1 : depth - 1;
            *rest = fm_span_after(*rest, 1);
            at_edge = true;
            continue;
        }
        if (byte == '\\') {
            if (!respell_escape(rest, true, out)) {
                return false;
            }
        } else {
            const bool plain = byte == '-' ? at_edge || fm_span_starts_with(*rest, "-]")
                                           : fm_is_one_of(byte, ".:=");
            fm_buffer_add(out, "\\", plain);
            copy(rest, 1, out);
        }
        at_edge = false;
    }
    fm_buffer_add_byte(out, ']');
    return true;
}

/* A bare (?i) reaches over the alternatives after it, so it may only come first. */
static bool respell_opening(fm_span *rest, fm_buffer *out)
{
    static const char *const same[] = {"(?:", "(?=", "(?!", "(?<=", "(?<!", "(?>", "(?i:", "(?-i:"};
    for (size_t i = 0; i < FM_COUNT(same); i++) {
        if (fm_span_starts_with(*rest, same[i])) {
            return copy(rest, strlen(same[i]), out);
        }
    }
    if (fm_span_take(rest, "(?m:")) {
        fm_buffer_add_text(out, "(?s:");
        return true;
    }
    if (fm_span_starts_with(*rest, "(*") || fm_span_starts_with(*rest, "(?")) {
        return false;
    }
    fm_buffer_add_text(out, "(?:");
    return fm_span_take(rest, "(");
}

/* A + after {1,3}, or a ? after {2}, repeats the repeat. `atom` is where its subject starts. */
static void respell_interval(fm_span *rest, size_t atom, fm_buffer *out)
{
    const size_t low = run_of(*rest, 1, "0123456789");
    const size_t comma = FM_MIN(run_of(*rest, 1 + low, ","), (size_t)1);
    const size_t high = run_of(*rest, 1 + low + comma, "0123456789");
    const size_t size = 1 + low + comma + high;
    if (low + high == 0 || size == rest->size || rest->data[size] != '}') {
        fm_buffer_add_byte(out, '\\');
        copy(rest, 1, out);
        return;
    }
    fm_buffer_add_text(out, low == 0 ? "{0" : "{");
    *rest = fm_span_after(*rest, 1);
    copy(rest, size, out);
    if (fm_span_starts_with(*rest, "+") || (comma == 0 && fm_span_starts_with(*rest, "?"))) {
        fm_buffer_add_text(out, "(?:)");
        if (!out->failed) {
            memmove(out->data + atom + 3, out->data + atom, out->size - 4 - atom);
            memcpy(out->data + atom, "(?:", 3);
        }
    }
}

bool fm_respell_for_pcre2(fm_span *rest, fm_buffer *out)
{
    fm_buffer_add_text(out, fm_span_take(rest, "(?i)")   ? "(?i)"
                            : fm_span_take(rest, "(?m)") ? "(?s)"
                                                         : "");
    size_t groups[DEEPEST_GROUP];
    size_t depth = 0;
    size_t atom = out->size;
    bool ok = true;
    while (ok && rest->size > 0) {
        const char byte = rest->data[0];
        atom = fm_is_one_of(byte, "{?*+") ? atom : out->size;
        if (byte == '{') {
            respell_interval(rest, atom, out);
        } else if (byte == '\\') {
            ok = respell_escape(rest, false, out);
        } else if (byte == '[') {
            ok = respell_class(rest, out);
        } else if (byte == '(') {
            ok = depth < DEEPEST_GROUP && respell_opening(rest, out);
            if (ok) {
                groups[depth++] = atom;
            }
        } else {
            atom = byte == ')' && depth > 0 ? groups[--depth] : atom;
            copy(rest, fm_character_at(rest->data).size, out);
        }
    }
    return ok;
}
