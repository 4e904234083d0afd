#include "flow/lone_record.h"

#include "json/path.h"

#include <inttypes.h>

enum {
    DEEPEST = 3,
};

/* The longest array among an object's members and theirs, or the array itself. */
static const fm_json *longest_list(const fm_json *value, int depth)
{
    const fm_json *longest = value->type == FM_JSON_ARRAY ? value : NULL;
    if (value->type == FM_JSON_OBJECT && depth < DEEPEST) {
        FM_JSON_EACH_KEY(key, value) {
            const fm_json *list = longest_list(fm_json_value_of(key), depth + 1);
            longest =
                list != NULL && (longest == NULL || list->size > longest->size) ? list : longest;
        }
    }
    return longest;
}

/* A file that is called JSON Lines may well have one record, but a pipe of lines says nothing. */
bool fm_lone_record_note(fm_lone_record *lone, const fm_block *block, fm_scanner *scanner,
                         fm_error *error)
{
    const fm_portion *portion = &block->portion;
    const bool is_first = lone->records == 0;
    lone->records += block->record_count;
    if (!is_first || lone->records != 1 || fm_json_stream_in_array(&portion->stream)) {
        return true;
    }
    const fm_json *value = portion->value_count > 0 ? portion->values.nodes : NULL;
    if (portion->methods == &fm_lines_format && portion->facts.input->format == FM_FORMAT_UNKNOWN &&
        block->end > block->first) {
        value = fm_json_parse(scanner, portion->records[block->first].bytes, error);
        if (value == NULL && fm_error_is_memory(error)) {
            return false;
        }
    }
    const fm_json *list = value == NULL ? NULL : longest_list(value, 0);
    /* One line of a pipe may well be all that a filter has left, or the only batch. */
    lone->is_document = portion->methods == &fm_json_format;
    if (list != NULL && list->count > (list != value) &&
        (list == value || list[1].type == FM_JSON_OBJECT || lone->is_document)) {
        lone->source = portion->source;
        lone->length = list->count;
        lone->path = list == value ? (fm_shown){""} : fm_path_show(value, list);
    }
    return true;
}

bool fm_lone_record_judge(const fm_lone_record *lone, const fm_input *input, fm_error *error)
{
    const char *path = lone->path.text;
    if (lone->records != 1 || lone->source == NULL) {
        return true;
    }
    fm_fail_at(error, lone->source, 0,
               "the input is one record; if the %" PRIu32
               " elements of its list are the records, start with: deepmap items%s%s%s",
               lone->length, path[0] != '\0' ? " --at '" : "", path, path[0] != '\0' ? "'" : "");
    const bool refuses = input->needs_many_records && lone->is_document;
    if (refuses) {
        fm_error_append(error, "; if not, give it as one line, with -f jsonl");
    } else {
        fm_report(input->reporter, FM_NOTE, lone->source, 0, "%s", error->text);
    }
    return !refuses;
}
