#include "io/path_list.h"

#include "io/source.h"

#include <stdlib.h>

enum {
    LARGEST_LIST = 256 << 20,
};

bool fm_path_list_read(fm_path_list *list, const char *path, fm_error *error)
{
    if (!fm_read_file(path, LARGEST_LIST, &list->text, error)) {
        return false;
    }
    const char end = fm_span_find(fm_buffer_span(&list->text), '\0') == FM_NONE ? '\n' : '\0';
    fm_buffer_add_byte(&list->text, end);
    if (!fm_buffer_check(&list->text, error)) {
        return false;
    }
    fm_span name;
    for (fm_span rest = fm_buffer_span(&list->text); fm_span_split(&rest, end, &name);) {
        name.size -= end == '\n' && fm_span_ends_with(name, "\r");
        if (name.size == 0) {
            continue;
        }
        if (!FM_RESERVE(list->paths, list->capacity, list->count + 1)) {
            return fm_fail_memory(error);
        }
        list->text.data[(size_t)(name.data - list->text.data) + name.size] = '\0';
        list->paths[list->count++] = name.data;
    }
    return list->count > 0 ||
           fm_fail_at(error, fm_source_name(path), 0, "names no files; list one a line");
}

void fm_path_list_free(fm_path_list *list)
{
    free(list->paths);
    fm_buffer_free(&list->text);
    *list = (fm_path_list){0};
}
