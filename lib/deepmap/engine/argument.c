/* JSON and text that a verb is given on the command line or in a file. */
#include "deepmap/engine/job.h"
#include "text/utf8.h"

const fm_json *fm_parse_argument(fm_scanner *scanner, const char *name, const char *text,
                                 fm_error *error)
{
    const fm_span span = fm_span_of(text);
    const fm_json *value = fm_json_parse(scanner, span, error);
    if (value == NULL && !fm_error_is_memory(error)) {
        const bool is_container = text[0] == '{' || text[0] == '[';
        fm_fail_usage(error, "%s needs JSON, not '%s'; a string takes quotes, as in %s", name,
                      FM_SHOW(span),
                      is_container ? "'{\"key\":\"text\"}', where the outer ones are for the shell"
                                   : "'\"text\"'");
    }
    return value;
}

bool fm_canonical_argument(const char *name, const char *text, fm_buffer *out, fm_error *error)
{
    fm_scanner scanner = {0};
    const fm_json *value = fm_parse_argument(&scanner, name, text, error);
    if (value != NULL) {
        fm_json_canonical(value, out);
    }
    fm_scanner_free(&scanner);
    return value != NULL && fm_buffer_check(out, error);
}

bool fm_check_argument(const char *name, const char *text, fm_error *error)
{
    const fm_span span = fm_span_of(text);
    return fm_utf8_valid_size(span) == span.size ||
           fm_fail_usage(error, "%s needs UTF-8 text, not '%s'", name, FM_SHOW(span));
}

const fm_json *fm_object_file_read(fm_object_file *file, const char *path, size_t limit,
                                   fm_error *error)
{
    if (!fm_read_file(path, limit, &file->text, error)) {
        return NULL;
    }
    const fm_json *value = fm_json_parse(&file->scanner, fm_buffer_span(&file->text), error);
    if (value != NULL && value->type != FM_JSON_OBJECT) {
        fm_fail(error, "expected one JSON object, not %s", fm_show_value(value).text);
        value = NULL;
    }
    if (value == NULL) {
        fm_error_locate(error, fm_source_name(path), 1);
    }
    return value;
}

void fm_object_file_free(fm_object_file *file)
{
    fm_buffer_free(&file->text);
    fm_scanner_free(&file->scanner);
}

bool fm_starts_in_array(fm_texts paths)
{
    bool does = false;
    for (size_t i = 0; i < paths.count; i++) {
        does |= strncmp(paths.items[i], ".[", 2) == 0 && paths.items[i][2] != '"';
    }
    return does;
}
