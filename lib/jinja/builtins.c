/* Finding and calling a builtin; the global functions; and filters that convert any value. */
#include "jinja/builtins.h"

#include "text/number.h"

#include <math.h>

enum {
    MOST_PARAMETERS = 4,
    LONGEST_RANGE = 100000, /* as in Jinja's sandbox */
};

fm_jinja_value fm_jinja_need_string(fm_jinja_renderer *renderer, fm_jinja_value argument)
{
    if (argument.kind != FM_JINJA_STRING) {
        fm_jinja_cannot(renderer, "take as a string", argument);
    }
    return argument;
}

int64_t fm_jinja_need_integer(fm_jinja_renderer *renderer, fm_jinja_value argument,
                              int64_t if_absent)
{
    if (!fm_jinja_is_absent(argument) && !fm_jinja_is_whole(argument)) {
        fm_jinja_cannot(renderer, "take as an integer", argument);
    }
    return fm_jinja_is_whole(argument) ? argument.integer : if_absent;
}

static fm_jinja_value make_range(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const bool has_start = given[1].kind != FM_JINJA_MISSING;
    const int64_t step = fm_jinja_need_integer(renderer, given[2], 1);
    const int64_t start = has_start ? fm_jinja_need_integer(renderer, given[0], 0) : 0;
    const int64_t end = fm_jinja_need_integer(renderer, given[has_start], 0);
    const double count = fmax(0, ceil(((double)end - (double)start) / (double)step));
    if (step == 0 || count > LONGEST_RANGE) {
        fm_jinja_stop(renderer, "a range cannot have more than %d numbers", LONGEST_RANGE);
    }
    fm_jinja_value *items = fm_jinja_allocate(renderer, (size_t)count, sizeof *items);
    for (size_t i = 0; i < (size_t)count; i++) {
        items[i] = fm_jinja_integer((int64_t)((uint64_t)start + i * (uint64_t)step));
    }
    return fm_jinja_as(FM_JINJA_RANGE, fm_jinja_list(items, (size_t)count));
}

/* From a dict or pairs, if given, and then the named arguments. */
static fm_jinja_value make_dict(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    if (call->count == 0) {
        return call->named;
    }
    const fm_jinja_value first = call->arguments[0];
    const fm_jinja_value pairs = fm_jinja_iterate(renderer, first);
    const size_t count = (size_t)pairs.size + call->named.size;
    fm_jinja_member *members = fm_jinja_allocate(renderer, count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        if (i >= pairs.size) {
            members[i] = call->named.members[i - pairs.size];
        } else if (first.kind == FM_JINJA_DICT) {
            members[i] = first.members[i];
        } else if (fm_jinja_has_items(pairs.items[i]) && pairs.items[i].size == 2) {
            members[i] = (fm_jinja_member){pairs.items[i].items[0], pairs.items[i].items[1]};
        } else {
            fm_jinja_cannot(renderer, "take as a pair", pairs.items[i]);
        }
    }
    return fm_jinja_make_dict(renderer, members, count);
}

static fm_jinja_value make_namespace(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value dict = make_dict(renderer, call);
    fm_jinja_scope *scope = fm_jinja_new_scope(renderer, NULL);
    for (size_t i = 0; i < dict.size; i++) {
        const fm_span key = fm_jinja_span(fm_jinja_need_string(renderer, dict.members[i].key));
        const size_t name = fm_table_find(&renderer->template->names, key);
        if (name == FM_NONE) {
            fm_jinja_stop(renderer,
                          "a namespace cannot have '%s', which is no name in the template",
                          FM_SHOW(key));
        }
        fm_jinja_bind(renderer, scope, name, dict.members[i].value);
    }
    return (fm_jinja_value){.kind = FM_JINJA_NAMESPACE, .scope = scope};
}

static fm_jinja_value raise_exception(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    char text[512];
    fm_escape_controls(fm_jinja_span(fm_jinja_to_string(renderer, call->arguments[0])), text,
                       sizeof text);
    fm_jinja_stop(renderer, "the template refuses: %s", text);
}

/* Each directive goes to strftime alone, and only those that need no time zone. */
static fm_jinja_value format_now(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value format = fm_jinja_need_string(renderer, call->arguments[0]);
    if (renderer->request->now == NULL) {
        fm_jinja_stop(renderer, "the template asks for today's date; give one with --date");
    }
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    for (size_t i = 0; i < format.size; i++) {
        if (format.text[i] != '%') {
            fm_jinja_add_string(renderer, fm_jinja_substring(format, i, i + 1));
            continue;
        }
        const size_t size = i + 1 < format.size && format.text[i + 1] == '-' ? 3 : 2;
        char directive[4] = {0};
        char text[64];
        memcpy(directive, format.text + i, FM_MIN(size, format.size - i));
        if (!fm_is_one_of(directive[size - 1], "aAbBcCdDeFGhHIjklmMpRSTuUVwWxXyY%")) {
            fm_jinja_stop(renderer, "'%s' in a date's format is not supported",
                          FM_SHOW_TEXT(directive));
        }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        const size_t written = strftime(text, sizeof text, directive, renderer->request->now);
#pragma GCC diagnostic pop
        fm_jinja_add_bytes(renderer, (fm_span){text, written});
        i += size - 1;
    }
    return fm_jinja_finish(renderer, mark);
}

static fm_jinja_value cycle(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    if (call->count == 0) {
        fm_jinja_stop(renderer, "loop.cycle needs arguments");
    }
    return call->arguments[call->self.loop->index % call->count];
}

static fm_jinja_value or_default(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value other = call->arguments[0];
    if (call->self.kind != FM_JINJA_UNDEFINED &&
        (!fm_jinja_is_true(call->arguments[1]) || fm_jinja_is_true(call->self))) {
        return call->self;
    }
    return other.kind == FM_JINJA_MISSING ? fm_jinja_to_string(renderer, other) : other;
}

static fm_jinja_value to_json(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    fm_jinja_json_style style = {
        .indent = given[1],
        .comma = fm_jinja_literal(fm_jinja_is_absent(given[1]) ? ", " : ","),
        .colon = fm_jinja_literal(": "),
        .only_ascii = fm_jinja_is_true(given[0]),
        .sorts_keys = fm_jinja_is_true(given[3]),
    };
    if (!fm_jinja_is_absent(given[1]) && given[1].kind != FM_JINJA_STRING) {
        style.indent =
            fm_jinja_calculate(renderer, OPERATION_MULTIPLY, fm_jinja_literal(" "), given[1]);
    }
    if (!fm_jinja_is_absent(given[2])) {
        const fm_jinja_value pair = fm_jinja_iterate(renderer, given[2]);
        if (pair.size != 2) {
            fm_jinja_stop(renderer, "tojson needs two separators");
        }
        style.comma = fm_jinja_need_string(renderer, pair.items[0]);
        style.colon = fm_jinja_need_string(renderer, pair.items[1]);
    }
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    fm_jinja_add_json(renderer, call->self, &style, 0);
    return fm_jinja_finish(renderer, mark);
}

static fm_jinja_value to_string(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    fm_jinja_value string = fm_jinja_to_string(renderer, call->self);
    string.is_markup |= call->variant != 0;
    return string;
}

static fm_jinja_value escape(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_to_markup(renderer, call->self);
}

/* The variant is the kind. */
static fm_jinja_value to_number(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    fm_jinja_value value = call->self;
    if (value.kind == FM_JINJA_UNDEFINED || value.kind == FM_JINJA_LONG) {
        fm_jinja_cannot(renderer, "convert", value);
    }
    if (value.kind == FM_JINJA_STRING) {
        const fm_span text = fm_span_trim(fm_jinja_span(value));
        fm_jinja_spend(renderer, value.size);
        value.kind = fm_parse_signed(text, &value.integer) ? FM_JINJA_INTEGER
                     : fm_parse_double(text, &value.real)  ? FM_JINJA_FLOAT
                                                           : FM_JINJA_NONE;
    }
    if (!fm_jinja_is_number(value)) {
        if (call->arguments[0].kind != FM_JINJA_MISSING) {
            return call->arguments[0];
        }
        value = fm_jinja_integer(0);
    }
    if (call->variant == FM_JINJA_FLOAT) {
        return (fm_jinja_value){.kind = FM_JINJA_FLOAT, .real = fm_jinja_real(value)};
    }
    if (value.kind == FM_JINJA_FLOAT && !(fabs(value.real) < 0x1p63)) {
        fm_jinja_stop(renderer, "an integer of more than 64 bits is not supported");
    }
    return fm_jinja_integer(value.kind == FM_JINJA_FLOAT ? (int64_t)value.real : value.integer);
}

static fm_jinja_value absolute(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const bool is_negative =
        fm_jinja_compare(renderer, OPERATION_LESS, call->self, fm_jinja_integer(0));
    return fm_jinja_calculate(renderer, OPERATION_MULTIPLY, call->self,
                              fm_jinja_integer(is_negative ? -1 : 1));
}

static const fm_jinja_builtin general_builtins[] = {
    {"range", BUILTIN_GLOBAL, 0, "start stop step", make_range},
    {"dict", BUILTIN_GLOBAL, 0, NULL, make_dict},
    {"namespace", BUILTIN_GLOBAL, 0, NULL, make_namespace},
    {"raise_exception", BUILTIN_GLOBAL, 0, "message", raise_exception},
    {"strftime_now", BUILTIN_GLOBAL, 0, "format", format_now},
    {"cycle", BUILTIN_OF_LOOP, 0, NULL, cycle},
    {"default", BUILTIN_FILTER, 0, "default_value boolean", or_default},
    {"d", BUILTIN_FILTER, 0, "default_value boolean", or_default},
    {"tojson", BUILTIN_FILTER, 0, "ensure_ascii indent separators sort_keys", to_json},
    {"string", BUILTIN_FILTER, false, "", to_string},
    {"safe", BUILTIN_FILTER, true, "", to_string},
    {"escape", BUILTIN_FILTER, 0, "", escape},
    {"e", BUILTIN_FILTER, 0, "", escape},
    {"int", BUILTIN_FILTER, FM_JINJA_INTEGER, "default", to_number},
    {"float", BUILTIN_FILTER, FM_JINJA_FLOAT, "default", to_number},
    {"abs", BUILTIN_FILTER, 0, "", absolute},
    {0},
};

const fm_jinja_builtin *fm_jinja_find_builtin(fm_span name, unsigned uses)
{
    static const fm_jinja_builtin *const tables[] = {fm_jinja_test_builtins,
                                                     fm_jinja_sequence_builtins,
                                                     fm_jinja_string_builtins, general_builtins};
    for (size_t i = 0; i < FM_COUNT(tables) && name.size > 0 && uses != 0; i++) {
        for (const fm_jinja_builtin *row = tables[i]; row->name != NULL; row++) {
            if ((row->uses & uses) != 0 && row->name[0] == name.data[0] &&
                fm_span_is(name, row->name)) {
                return row;
            }
        }
    }
    return NULL;
}

fm_jinja_value fm_jinja_call_builtin(fm_jinja_renderer *renderer, const fm_jinja_builtin *builtin,
                                     fm_jinja_call call)
{
    fm_jinja_value arguments[MOST_PARAMETERS];
    if (builtin->parameters != NULL) {
        size_t used = 0;
        size_t place = 0;
        for (const char *name = builtin->parameters; *name != '\0'; place++) {
            const char *end = strchrnul(name, ' ');
            const fm_jinja_value *given =
                place < call.count ? &call.arguments[place]
                                   : fm_jinja_find(call.named, fm_span_between(name, end));
            arguments[place] = given == NULL ? (fm_jinja_value){0} : *given;
            used += given != NULL;
            name = end + (*end == ' ');
        }
        if (used < call.count + call.named.size) {
            fm_jinja_stop(renderer, "'%s' gets an argument that is not supported", builtin->name);
        }
        call.arguments = arguments;
    }
    call.variant = builtin->variant;
    return builtin->function(renderer, &call);
}
