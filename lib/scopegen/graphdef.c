#include "scopegen/graphdef.h"

#include "flow/reader.h"
#include "text/spelling.h"
#include "json/value.h"

bool fm_graphdef_text(const fm_json *node, const char *key, fm_buffer *scratch, fm_span *text,
                      fm_error *error)
{
    const fm_json *string = fm_json_get_typed(node, key, FM_JSON_STRING);
    *text = string != NULL ? fm_json_string(string, scratch) : fm_span_of("");
    return fm_buffer_check(scratch, error);
}

bool fm_graphdef_check_key(const fm_json *key, const char *known, fm_error *error)
{
    fm_spelling spelling = {.word = fm_json_raw_string(key)};
    fm_span word;
    for (fm_span rest = fm_span_of(known); fm_span_split(&rest, ' ', &word);) {
        if (fm_json_string_is(key, word)) {
            return true;
        }
    }
    for (fm_span rest = fm_span_of(known); fm_span_split(&rest, ' ', &word);) {
        fm_spelling_offer(&spelling, word);
    }
    fm_fail(error, "unknown key '%s'", FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
    return false;
}

static bool find_nodes(const fm_json *value, const fm_json **nodes, fm_error *error)
{
    static const char *const holders[] = {"modelTopology", "graphDef", "graph_def"};
    static const fm_json no_nodes = {.text = "[]", .size = 2, .extent = 1, .type = FM_JSON_ARRAY};
    for (size_t i = 0; i < FM_COUNT(holders); i++) {
        const fm_json *held = fm_json_get(value, holders[i]);
        value = held != NULL ? held : value;
    }
    if (value->type != FM_JSON_OBJECT) {
        return fm_fail(error,
                       "this is not a GraphDef, which is an object with a list under 'node'");
    }
    FM_JSON_EACH_KEY(key, value) {
        if (!fm_graphdef_check_key(key, "node versions version library debugInfo debug_info",
                                   error)) {
            const fm_error cause = *error;
            return fm_fail(error, "this is not a GraphDef: %s%s", cause.text,
                           fm_json_get(value, "op") != NULL
                               ? "; make one with 'scopegen build --to graphdef'"
                               : "");
        }
        if (!fm_json_is_text(key, "node")) {
            continue;
        }
        const fm_json *list = fm_json_value_of(key);
        if (*nodes != NULL || (list->type != FM_JSON_ARRAY && list->type != FM_JSON_NULL)) {
            return fm_fail(error, "this is not a GraphDef: 'node' must be one list");
        }
        *nodes = list;
    }
    *nodes = *nodes != NULL ? *nodes : &no_nodes;
    return true;
}

static bool read_file(const fm_input *input, fm_graphdef_visitor *visit, void *context,
                      fm_error *error)
{
    fm_reader reader;
    bool ok = fm_reader_open(&reader, input, error);
    bool is_empty = true;
    fm_next next = FM_NEXT_FAILED;
    while (ok && (next = fm_reader_next(&reader, error)) == FM_NEXT_ITEM) {
        const fm_json *value = fm_decode_value(fm_reader_decode(&reader), error);
        fm_graphdef graphdef = {NULL, fm_reader_source(&reader), value == NULL ? NULL : value->text,
                                fm_reader_line(&reader)};
        ok = ((value != NULL && find_nodes(value, &graphdef.nodes, error)) ||
              fm_reader_locate(&reader, error)) &&
             visit(context, &graphdef, error);
        is_empty = false;
    }
    fm_reader_close(&reader);
    return ok && next == FM_NEXT_END &&
           (!is_empty || fm_fail_at(error, fm_source_name(input->paths[0]), 0,
                                    "this is empty; give a GraphDef in JSON"));
}

bool fm_graphdef_read(const fm_input *input, fm_graphdef_visitor *visit, void *context,
                      fm_error *error)
{
    for (size_t i = 0; i < fm_input_count(input); i++) {
        const char *path = fm_input_path(input, i);
        fm_input one = *input;
        one.paths = &path;
        one.path_count = 1;
        one.format = input->format != FM_FORMAT_UNKNOWN ? input->format : FM_FORMAT_JSON;
        one.not_json_advice = "the GraphDef must be in JSON, not in text or binary form";
        if (!read_file(&one, visit, context, error)) {
            return false;
        }
    }
    return true;
}
