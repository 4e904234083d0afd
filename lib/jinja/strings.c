/* Filters and methods of strings. A filter first makes a string of whatever it gets. */
#include "jinja/builtins.h"

#include "text/number.h"
#include "text/recase.h"
#include "text/utf8.h"

#include <utf8proc.h>

enum {
    AT_START = 1,
    AT_END = 2,
};

static fm_jinja_value last_character(fm_jinja_value string)
{
    return fm_jinja_substring(string, fm_utf8_start(fm_jinja_span(string), string.size - 1),
                              string.size);
}

/* Whether it is one of the characters of `set`, or with no set, white space. */
static bool is_among(fm_jinja_renderer *renderer, fm_jinja_value character, fm_jinja_value set)
{
    fm_jinja_spend(renderer, 1);
    return fm_jinja_is_absent(set) ? fm_jinja_space_size(fm_jinja_span(character)) > 0
                                   : fm_jinja_search(renderer, fm_jinja_need_string(renderer, set),
                                                     0, character) != FM_NONE;
}

static fm_jinja_value strip(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    fm_jinja_value string = fm_jinja_to_string(renderer, call->self);
    while ((call->variant & AT_START) != 0 && string.size > 0 &&
           is_among(renderer, fm_jinja_character(string, 0), call->arguments[0])) {
        string = fm_jinja_substring(string, fm_jinja_character(string, 0).size, string.size);
    }
    while ((call->variant & AT_END) != 0 && string.size > 0 &&
           is_among(renderer, last_character(string), call->arguments[0])) {
        string.size -= last_character(string).size;
    }
    return string;
}

static bool has_at(fm_jinja_renderer *renderer, fm_jinja_value string, fm_jinja_value part, int end)
{
    const size_t size = fm_jinja_need_string(renderer, part).size;
    fm_jinja_spend(renderer, 1 + size / FM_JINJA_STEP_BYTES);
    return size <= string.size &&
           memcmp(string.text + (end == AT_END ? string.size - size : 0), part.text, size) == 0;
}

static fm_jinja_value has_affix(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value choices = given->kind == FM_JINJA_TUPLE ? *given : fm_jinja_list(given, 1);
    bool found = false;
    for (size_t i = 0; i < choices.size && !found; i++) {
        found = has_at(renderer, call->self, choices.items[i], call->variant);
    }
    return fm_jinja_boolean(found);
}

static fm_jinja_value remove_affix(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value string = call->self;
    const size_t size =
        has_at(renderer, string, call->arguments[0], call->variant) ? call->arguments[0].size : 0;
    return call->variant == AT_START ? fm_jinja_substring(string, size, string.size)
                                     : fm_jinja_substring(string, 0, string.size - size);
}

/* The last place of `part`, or FM_NONE. */
static size_t search_back(fm_jinja_renderer *renderer, fm_jinja_value string, fm_jinja_value part)
{
    for (; !has_at(renderer, string, part, AT_END); string.size--) {
        if (string.size <= part.size) {
            return FM_NONE;
        }
    }
    return string.size - part.size;
}

static fm_jinja_value find(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value part = fm_jinja_need_string(renderer, call->arguments[0]);
    const fm_jinja_value bounds[3] = {call->arguments[1], call->arguments[2]};
    const fm_jinja_value within = fm_jinja_slice(renderer, call->self, bounds);
    const size_t place = call->variant == AT_END ? search_back(renderer, within, part)
                                                 : fm_jinja_search(renderer, within, 0, part);
    if (place == FM_NONE && call->variant == 0) {
        fm_jinja_stop(renderer, "index does not find '%s'", FM_SHOW(fm_jinja_span(part)));
    }
    return fm_jinja_integer(place == FM_NONE ? -1
                                             : (int64_t)fm_utf8_length(fm_span_between(
                                                   call->self.text, within.text + place)));
}

/* A list that grows. */
typedef struct {
    fm_jinja_value *items;
    size_t count;
} substrings;

static void add_substring(fm_jinja_renderer *renderer, substrings *list, fm_jinja_value substring)
{
    if ((list->count & (list->count - 1)) == 0) {
        fm_jinja_value *items = fm_jinja_allocate(renderer, 2 * list->count + 1, sizeof *items);
        for (size_t i = 0; i < list->count; i++) {
            items[i] = list->items[i];
        }
        list->items = items;
    }
    list->items[list->count++] = substring;
}

static fm_jinja_value split_words(fm_jinja_renderer *renderer, fm_jinja_value rest, uint64_t most)
{
    substrings list = {0};
    fm_jinja_spend(renderer, rest.size);
    while (rest.size > 0) {
        size_t end = fm_jinja_space_size(fm_jinja_span(rest));
        if (end == 0) {
            while (end < rest.size && (list.count == most || fm_jinja_space_size(fm_span_after(
                                                                 fm_jinja_span(rest), end)) == 0)) {
                end++;
            }
            add_substring(renderer, &list, fm_jinja_substring(rest, 0, end));
        }
        rest = fm_jinja_substring(rest, end, rest.size);
    }
    return fm_jinja_list(list.items, list.count);
}

static fm_jinja_value split_at(fm_jinja_renderer *renderer, fm_jinja_value rest,
                               fm_jinja_value separator, uint64_t most, int from)
{
    if (fm_jinja_need_string(renderer, separator).size == 0) {
        fm_jinja_stop(renderer, "an empty separator is not supported");
    }
    substrings list = {0};
    while (list.count < most) {
        const size_t place = from == AT_END ? search_back(renderer, rest, separator)
                                            : fm_jinja_search(renderer, rest, 0, separator);
        if (place == FM_NONE) {
            break;
        }
        const fm_jinja_value before = fm_jinja_substring(rest, 0, place);
        const fm_jinja_value after = fm_jinja_substring(rest, place + separator.size, rest.size);
        add_substring(renderer, &list, from == AT_END ? after : before);
        rest = from == AT_END ? before : after;
    }
    add_substring(renderer, &list, rest);
    for (size_t i = 0; from == AT_END && i < list.count / 2; i++) {
        const fm_jinja_value first = list.items[i];
        list.items[i] = list.items[list.count - 1 - i];
        list.items[list.count - 1 - i] = first;
    }
    return fm_jinja_list(list.items, list.count);
}

/* A negative count is no limit. */
static uint64_t limit_of(fm_jinja_renderer *renderer, fm_jinja_value count)
{
    return (uint64_t)fm_jinja_need_integer(renderer, count, -1);
}

static fm_jinja_value split(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const uint64_t most = limit_of(renderer, call->arguments[1]);
    return fm_jinja_is_absent(call->arguments[0]) && (call->variant == AT_START || most > INT64_MAX)
               ? split_words(renderer, call->self, most)
               : split_at(renderer, call->self, call->arguments[0], most, call->variant);
}

static fm_jinja_value partition(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value list =
        split_at(renderer, call->self, call->arguments[0], 1, call->variant);
    fm_jinja_value *items = fm_jinja_allocate(renderer, 3, sizeof *items);
    items[0] = items[1] = items[2] = fm_jinja_literal("");
    items[call->variant == AT_END ? 2 : 0] = call->self;
    if (list.size == 2) {
        items[0] = list.items[0];
        items[1] =
            fm_jinja_substring(call->self, items[0].size, call->self.size - list.items[1].size);
        items[2] = list.items[1];
    }
    return fm_jinja_as(FM_JINJA_TUPLE, fm_jinja_list(items, 3));
}

static fm_jinja_value count_parts(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_integer(
        split_at(renderer, call->self, call->arguments[0], UINT64_MAX, AT_START).size - 1);
}

static fm_jinja_value replace(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value list =
        split_at(renderer, fm_jinja_to_string(renderer, call->self),
                 fm_jinja_to_string(renderer, given[0]), limit_of(renderer, given[2]), AT_START);
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    for (size_t i = 0; i < list.size; i++) {
        if (i > 0) {
            fm_jinja_add_value(renderer, given[1]);
        }
        fm_jinja_add_string(renderer, list.items[i]);
    }
    return fm_jinja_finish(renderer, mark);
}

/* Whatever follows the last line end is a line too, if it is not empty or `keeps_last` says so. */
static fm_jinja_value lines_of(fm_jinja_renderer *renderer, fm_jinja_value string, bool keeps_ends,
                               bool keeps_last)
{
    substrings list = {0};
    size_t start = 0;
    fm_jinja_spend(renderer, string.size);
    for (size_t place = 0, end = 0; place < string.size; place = end) {
        uint32_t code = 0;
        const size_t size = fm_utf8_decode(fm_span_after(fm_jinja_span(string), place), &code);
        end = place + FM_MAX(size, 1);
        end += code == '\r' && end < string.size && string.text[end] == '\n';
        if ((code >= '\n' && code <= '\r') || (code >= 0x1c && code <= 0x1e) || code == 0x85 ||
            code == 0x2028 || code == 0x2029) {
            add_substring(renderer, &list,
                          fm_jinja_substring(string, start, keeps_ends ? end : place));
            start = end;
        }
    }
    if (start < string.size || keeps_last) {
        add_substring(renderer, &list, fm_jinja_substring(string, start, string.size));
    }
    return fm_jinja_list(list.items, list.count);
}

static fm_jinja_value split_lines(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return lines_of(renderer, call->self, fm_jinja_is_true(call->arguments[0]), false);
}

static fm_jinja_value indent(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value margin =
        given[0].kind == FM_JINJA_STRING
            ? given[0]
            : fm_jinja_calculate(renderer, OPERATION_MULTIPLY, fm_jinja_literal(" "),
                                 fm_jinja_integer(fm_jinja_need_integer(renderer, given[0], 4)));
    const fm_jinja_value lines =
        lines_of(renderer, fm_jinja_need_string(renderer, call->self), false, true);
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    for (size_t i = 0; i < lines.size; i++) {
        fm_jinja_add_text(renderer, i > 0 ? "\n" : "");
        if (i == 0 ? fm_jinja_is_true(given[1])
                   : lines.items[i].size > 0 || fm_jinja_is_true(given[2])) {
            fm_jinja_add_string(renderer, margin);
        }
        fm_jinja_add_string(renderer, lines.items[i]);
    }
    return fm_jinja_finish(renderer, mark);
}

static bool starts_with_cased(fm_span text)
{
    uint32_t code = 0;
    fm_utf8_decode(text, &code);
    const utf8proc_category_t category = utf8proc_category((int32_t)code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

fm_jinja_value fm_jinja_recase(fm_jinja_renderer *renderer, fm_jinja_value string,
                               fm_jinja_case wanted)
{
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    bool starts_word = true;
    fm_jinja_add_string(renderer, fm_jinja_substring(string, 0, 0));
    for (size_t place = 0; place < string.size;) {
        const fm_jinja_value character = fm_jinja_character(string, place);
        const fm_span text = fm_jinja_span(character);
        const fm_letter_case own = wanted == CASE_UPPER                   ? FM_CASE_UPPER
                                   : wanted == CASE_LOWER || !starts_word ? FM_CASE_LOWER
                                   : wanted == CASE_JINJA_TITLE           ? FM_CASE_UPPER
                                                                          : FM_CASE_TITLE;
        fm_buffer_clear(&renderer->scratch);
        if (fm_add_character_in_case(&renderer->scratch, fm_jinja_span(string), place, own) == 0) {
            fm_jinja_stop(renderer, "cannot change the case of a lone surrogate");
        }
        fm_jinja_add_instead(renderer, fm_buffer_span(&renderer->scratch), character);
        place += character.size;
        starts_word = wanted == CASE_TITLE
                          ? !starts_with_cased(text)
                          : wanted == CASE_JINJA_TITLE && (fm_jinja_space_size(text) > 0 ||
                                                           fm_is_one_of(text.data[0], "-({[<"));
    }
    return fm_jinja_finish(renderer, mark);
}

static fm_jinja_value recase(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_recase(renderer, fm_jinja_to_string(renderer, call->self),
                           (fm_jinja_case)call->variant);
}

static fm_jinja_value format_percent(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_percent(
        renderer, fm_jinja_to_string(renderer, call->self),
        fm_jinja_as(FM_JINJA_TUPLE, fm_jinja_list(call->arguments, call->count)));
}

/* With {}, {0} and {name}. */
static fm_jinja_value format_braces(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value format = call->self;
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    uint64_t next = 0;
    for (size_t i = 0; i < format.size; i++) {
        const char byte = format.text[i];
        const bool is_brace = byte == '{' || byte == '}';
        if (!is_brace || (i + 1 < format.size && format.text[i + 1] == byte)) {
            fm_jinja_add_string(renderer, fm_jinja_substring(format, i, i + 1));
            i += is_brace;
            continue;
        }
        fm_span name = fm_span_after(fm_jinja_span(format), i + 1);
        name.size = fm_span_find(name, '}');
        uint64_t place = next++;
        const fm_jinja_value *argument = NULL;
        fm_jinja_spend(renderer, 1 + call->named.size);
        if (byte == '{' && name.size != FM_NONE) {
            argument = name.size > 0 && !fm_parse_unsigned(name, &place)
                           ? fm_jinja_find(call->named, name)
                       : place < call->count ? &call->arguments[place]
                                             : NULL;
        }
        if (argument == NULL) {
            fm_jinja_stop(renderer, "the format '%s' lacks an argument, or is not supported",
                          FM_SHOW(fm_jinja_span(format)));
        }
        fm_jinja_spend(renderer, name.size);
        fm_jinja_add_value(renderer, *argument);
        i += name.size + 1;
    }
    return fm_jinja_finish(renderer, mark);
}

const fm_jinja_builtin fm_jinja_string_builtins[] = {
    {"trim", BUILTIN_FILTER, AT_START | AT_END, "chars", strip},
    {"strip", BUILTIN_OF_STRING, AT_START | AT_END, "chars", strip},
    {"lstrip", BUILTIN_OF_STRING, AT_START, "chars", strip},
    {"rstrip", BUILTIN_OF_STRING, AT_END, "chars", strip},
    {"startswith", BUILTIN_OF_STRING, AT_START, "prefix", has_affix},
    {"endswith", BUILTIN_OF_STRING, AT_END, "suffix", has_affix},
    {"removeprefix", BUILTIN_OF_STRING, AT_START, "prefix", remove_affix},
    {"removesuffix", BUILTIN_OF_STRING, AT_END, "suffix", remove_affix},
    {"find", BUILTIN_OF_STRING, AT_START, "sub start end", find},
    {"rfind", BUILTIN_OF_STRING, AT_END, "sub start end", find},
    {"index", BUILTIN_OF_STRING, 0, "sub start end", find},
    {"count", BUILTIN_OF_STRING, 0, "sub", count_parts},
    {"split", BUILTIN_OF_STRING, AT_START, "sep maxsplit", split},
    {"rsplit", BUILTIN_OF_STRING, AT_END, "sep maxsplit", split},
    {"partition", BUILTIN_OF_STRING, AT_START, "sep", partition},
    {"rpartition", BUILTIN_OF_STRING, AT_END, "sep", partition},
    {"splitlines", BUILTIN_OF_STRING, 0, "keepends", split_lines},
    {"replace", BUILTIN_FILTER | BUILTIN_OF_STRING, 0, "old new count", replace},
    {"indent", BUILTIN_FILTER, 0, "width first blank", indent},
    {"lower", BUILTIN_FILTER | BUILTIN_OF_STRING, CASE_LOWER, "", recase},
    {"upper", BUILTIN_FILTER | BUILTIN_OF_STRING, CASE_UPPER, "", recase},
    {"capitalize", BUILTIN_FILTER | BUILTIN_OF_STRING, CASE_CAPITAL, "", recase},
    {"title", BUILTIN_OF_STRING, CASE_TITLE, "", recase},
    {"title", BUILTIN_FILTER, CASE_JINJA_TITLE, "", recase},
    {"format", BUILTIN_FILTER, 0, NULL, format_percent},
    {"format", BUILTIN_OF_STRING, 0, NULL, format_braces},
    {0},
};
