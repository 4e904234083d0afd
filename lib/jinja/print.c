/* Values as text. An escape has the origin of the character that it stands for. */
#include "jinja/renderer.h"

#include "base/vector.h"
#include "text/binary_float.h"
#include "text/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

typedef enum {
    ESCAPE_JSON,
    ESCAPE_ASCII_JSON,
    ESCAPE_PYTHON,
    ESCAPE_HTML,
} escape_style;

enum {
    ESCAPE_ROOM = 24,
};

static bool is_printable(uint32_t code)
{
    const utf8proc_category_t category = utf8proc_category((int32_t)code);
    return code == ' ' || (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS);
}

/* The size of the escape, or 0 if the character needs none. */
static int write_escape(char *to, uint32_t code, escape_style style, char quote)
{
    if (style == ESCAPE_HTML) {
        const char *name = code == '&' ? "amp" : code == '<' ? "lt" : code == '>' ? "gt" : NULL;
        return name != NULL                  ? snprintf(to, ESCAPE_ROOM, "&%s;", name)
               : code == '"' || code == '\'' ? snprintf(to, ESCAPE_ROOM, "&#%u;", code)
                                             : 0;
    }
    const bool is_python = style == ESCAPE_PYTHON;
    const bool is_literal = code == '\\' || code == (uint32_t)quote;
    if (is_literal || code == '\t' || code == '\n' || code == '\r' ||
        (!is_python && (code == '\b' || code == '\f'))) {
        to[0] = '\\';
        to[1] = (char)(is_literal ? (char)code : "btn.fr"[code - '\b']);
        return 2;
    }
    if (is_python) {
        return is_printable(code) ? 0
               : code < 0x100     ? snprintf(to, ESCAPE_ROOM, "\\x%02x", code)
               : code < 0x10000   ? snprintf(to, ESCAPE_ROOM, "\\u%04x", code)
                                  : snprintf(to, ESCAPE_ROOM, "\\U%08x", code);
    }
    if (code >= ' ' && (style == ESCAPE_JSON || code < 0x7f)) {
        return 0;
    }
    return code < 0x10000 ? snprintf(to, ESCAPE_ROOM, "\\u%04x", code)
                          : snprintf(to, ESCAPE_ROOM, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
                                     0xdc00 + (code & 0x3ff));
}

/* Between two quotes, unless `quote` is 0. */
static void add_escaped(fm_jinja_renderer *renderer, fm_jinja_value string, escape_style style,
                        char quote)
{
    const char *end = string.text + string.size;
    size_t added = 0;
    fm_jinja_add_bytes(renderer, (fm_span){&quote, quote != 0});
    for (size_t place = 0; place < string.size;) {
        if (style == ESCAPE_JSON) {
            place = (size_t)(fm_skip_plain(string.text + place, end, '"', '\\') - string.text);
            if (place == string.size) {
                break;
            }
        }
        const fm_jinja_value character = fm_jinja_character(string, place);
        uint32_t code = 0;
        char escape[ESCAPE_ROOM];
        const int size = fm_utf8_decode(fm_jinja_span(character), &code) == 0
                             ? 0
                             : write_escape(escape, code, style, quote);
        if (size > 0) {
            fm_jinja_add_string(renderer, fm_jinja_substring(string, added, place));
            fm_jinja_add_instead(renderer, (fm_span){escape, (size_t)size}, character);
            added = place + character.size;
        }
        place += character.size;
    }
    fm_jinja_add_string(renderer, fm_jinja_substring(string, added, string.size));
    fm_jinja_add_bytes(renderer, (fm_span){&quote, quote != 0});
}

/* As JSON has it, which for a finite number is as Python prints it. */
static void add_number(fm_jinja_renderer *renderer, fm_jinja_value number)
{
    char text[FM_FLOAT_ROOM];
    if (number.kind == FM_JINJA_LONG) {
        fm_jinja_add_bytes(renderer, fm_jinja_span(number));
    } else if (number.kind == FM_JINJA_FLOAT) {
        const char *end = fm_float_write(text, (uint64_t)number.integer, sizeof number.real);
        fm_jinja_add_bytes(renderer, fm_span_between(text, end));
    } else {
        snprintf(text, sizeof text, "%" PRId64, number.integer);
        fm_jinja_add_text(renderer, text);
    }
}

static void add_repr(fm_jinja_renderer *renderer, fm_jinja_value value);

static void add_container_repr(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    const bool is_dict = value.kind == FM_JINJA_DICT;
    const bool is_tuple = value.kind == FM_JINJA_TUPLE;
    fm_jinja_descend(renderer);
    fm_jinja_add_text(renderer, is_dict ? "{" : is_tuple ? "(" : "[");
    for (size_t i = 0; i < value.size; i++) {
        fm_jinja_add_text(renderer, i > 0 ? ", " : "");
        if (is_dict) {
            add_repr(renderer, value.members[i].key);
            fm_jinja_add_text(renderer, ": ");
        }
        add_repr(renderer, is_dict ? value.members[i].value : value.items[i]);
    }
    fm_jinja_add_text(renderer, is_dict ? "}" : !is_tuple ? "]" : value.size == 1 ? ",)" : ")");
    renderer->depth--;
}

static void add_repr(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    if (value.kind <= FM_JINJA_NONE) {
        fm_jinja_add_text(renderer, value.kind == FM_JINJA_NONE ? "None" : "Undefined");
    } else if (value.kind == FM_JINJA_BOOLEAN) {
        fm_jinja_add_text(renderer, value.integer != 0 ? "True" : "False");
    } else if (value.kind == FM_JINJA_FLOAT && !isfinite(value.real)) {
        fm_jinja_add_text(renderer, isnan(value.real) ? "nan" : value.real < 0 ? "-inf" : "inf");
    } else if (value.kind <= FM_JINJA_LONG) {
        add_number(renderer, value);
    } else if (value.kind == FM_JINJA_STRING) {
        const bool takes_double = fm_span_find(fm_jinja_span(value), '\'') != FM_NONE &&
                                  fm_span_find(fm_jinja_span(value), '"') == FM_NONE;
        fm_jinja_add_text(renderer, value.is_markup ? "Markup(" : "");
        add_escaped(renderer, value, ESCAPE_PYTHON, takes_double ? '"' : '\'');
        fm_jinja_add_text(renderer, value.is_markup ? ")" : "");
    } else if (value.kind <= FM_JINJA_TUPLE || value.kind == FM_JINJA_DICT) {
        add_container_repr(renderer, value);
    } else {
        fm_jinja_cannot(renderer, "print", value);
    }
}

void fm_jinja_add_value(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    if (value.kind == FM_JINJA_STRING) {
        fm_jinja_add_string(renderer, value);
    } else if (value.kind > FM_JINJA_UNDEFINED) {
        add_repr(renderer, value);
    }
}

fm_jinja_value fm_jinja_to_string(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    if (value.kind == FM_JINJA_STRING) {
        return value;
    }
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    fm_jinja_add_value(renderer, value);
    return fm_jinja_finish(renderer, mark);
}

fm_jinja_value fm_jinja_to_markup(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    value = fm_jinja_to_string(renderer, value);
    if (!value.is_markup) {
        const fm_jinja_mark mark = fm_jinja_begin(renderer);
        add_escaped(renderer, value, ESCAPE_HTML, 0);
        value = fm_jinja_finish(renderer, mark);
        value.is_markup = true;
    }
    return value;
}

static void start_line(fm_jinja_renderer *renderer, const fm_jinja_json_style *style, size_t level)
{
    if (style->indent.kind == FM_JINJA_STRING) {
        fm_jinja_add_text(renderer, "\n");
        for (size_t i = 0; i < level; i++) {
            fm_jinja_add_string(renderer, style->indent);
        }
    }
}

static void add_json_container(fm_jinja_renderer *renderer, fm_jinja_value value,
                               const fm_jinja_json_style *style, size_t level)
{
    const bool is_dict = value.kind == FM_JINJA_DICT;
    if (is_dict && style->sorts_keys && value.size > 0) {
        fm_jinja_member *sorted = fm_jinja_allocate(renderer, value.size, sizeof *sorted);
        value.members = memcpy(sorted, value.members, value.size * sizeof *sorted);
        fm_jinja_sort(renderer, sorted, value.size, false);
    }
    fm_jinja_descend(renderer);
    fm_jinja_add_text(renderer, is_dict ? "{" : "[");
    for (size_t i = 0; i < value.size; i++) {
        if (i > 0) {
            fm_jinja_add_string(renderer, style->comma);
        }
        start_line(renderer, style, level + 1);
        if (is_dict) {
            const fm_jinja_value key = value.members[i].key;
            if (key.kind > FM_JINJA_STRING) {
                fm_jinja_cannot(renderer, "make a JSON key of", key);
            }
            const fm_span quote = {"\"", key.kind != FM_JINJA_STRING};
            fm_jinja_add_bytes(renderer, quote);
            fm_jinja_add_json(renderer, key, style, level);
            fm_jinja_add_bytes(renderer, quote);
            fm_jinja_add_string(renderer, style->colon);
        }
        fm_jinja_add_json(renderer, is_dict ? value.members[i].value : value.items[i], style,
                          level + 1);
    }
    if (value.size > 0) {
        start_line(renderer, style, level);
    }
    fm_jinja_add_text(renderer, is_dict ? "}" : "]");
    renderer->depth--;
}

void fm_jinja_add_json(fm_jinja_renderer *renderer, fm_jinja_value value,
                       const fm_jinja_json_style *style, size_t level)
{
    if (value.kind == FM_JINJA_STRING) {
        add_escaped(renderer, value, style->only_ascii ? ESCAPE_ASCII_JSON : ESCAPE_JSON, '"');
    } else if (value.kind == FM_JINJA_LIST || value.kind == FM_JINJA_TUPLE ||
               value.kind == FM_JINJA_DICT) {
        add_json_container(renderer, value, style, level);
    } else if (value.kind == FM_JINJA_NONE) {
        fm_jinja_add_text(renderer, "null");
    } else if (value.kind == FM_JINJA_BOOLEAN) {
        fm_jinja_add_text(renderer, value.integer != 0 ? "true" : "false");
    } else if (value.kind >= FM_JINJA_INTEGER && value.kind <= FM_JINJA_LONG) {
        add_number(renderer, value);
    } else {
        fm_jinja_cannot(renderer, "make JSON of", value);
    }
}

fm_jinja_value fm_jinja_percent(fm_jinja_renderer *renderer, fm_jinja_value pattern,
                                fm_jinja_value arguments)
{
    const fm_jinja_value list =
        arguments.kind == FM_JINJA_TUPLE ? arguments : fm_jinja_list(&arguments, 1);
    const fm_jinja_value percent = fm_jinja_literal("%");
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    size_t used = 0;
    size_t from = 0;
    for (size_t at; (at = fm_jinja_search(renderer, pattern, from, percent)) != FM_NONE;
         from = at + 2) {
        const int letter = at + 1 < pattern.size ? pattern.text[at + 1] : 0;
        fm_jinja_add_string(renderer, fm_jinja_substring(pattern, from, at + (letter == '%')));
        if (letter == '%') {
            continue;
        }
        if (used == list.size) {
            fm_jinja_stop(renderer, "a format has too few arguments");
        }
        const fm_jinja_value argument = list.items[used++];
        if (letter == 's' || (letter == 'd' && argument.kind == FM_JINJA_INTEGER)) {
            fm_jinja_add_value(renderer, argument);
        } else if (letter == 'r') {
            add_repr(renderer, argument);
        } else {
            fm_jinja_stop(renderer, "the format '%s' is not supported",
                          FM_SHOW(fm_jinja_span(pattern)));
        }
    }
    if (used < list.size) {
        fm_jinja_stop(renderer, "a format has too many arguments");
    }
    fm_jinja_add_string(renderer, fm_jinja_substring(pattern, from, pattern.size));
    return fm_jinja_finish(renderer, mark);
}
