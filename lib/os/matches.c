#include "os/matches.h"

#include "base/buffer.h"
#include "os/folder.h"

#include <errno.h>
#include <fnmatch.h>

typedef struct {
    fm_path_visitor *visit;
    void *context;
    fm_unreadable_folder unreadable;
    fm_buffer path;
} search;

static int compare_names(const void *one, const void *other)
{
    return strcmp(((const fm_span *)one)->data, ((const fm_span *)other)->data);
}

/* Adds to the path each name that the first part of `pattern` matches, and goes on from there. */
static bool search_below(search *state, char *pattern, fm_error *error)
{
    fm_buffer *path = &state->path;
    while (*pattern != '\0' && strcspn(pattern, "*?[") >= strcspn(pattern, "/")) {
        for (bool ended = false; *pattern != '\0' && !ended; pattern++) {
            pattern += *pattern == '\\' && pattern[1] != '\0';
            ended = *pattern == '/';
            fm_buffer_add_byte(path, *pattern);
        }
    }
    const char *reached = fm_buffer_text(path);
    if (!fm_buffer_check(path, error)) {
        return false;
    }
    if (*pattern == '\0') {
        return state->visit(state->context, reached, error);
    }
    fm_table names = {0};
    const size_t folder_size = path->size;
    bool ok =
        fm_folder_names(AT_FDCWD, folder_size == 0 ? "." : reached, NULL, &names, error) ||
        (!fm_error_is_memory(error) &&
         (errno == ENOTDIR || (errno == EACCES && state->unreadable == FM_UNREADABLE_IS_EMPTY)));
    if (names.count > 0) {
        qsort(names.keys, names.count, sizeof *names.keys, compare_names);
    }
    char *rest = pattern + strcspn(pattern, "/");
    const char after = *rest;
    for (size_t i = 0; ok && i < names.count; i++) {
        *rest = '\0';
        const bool fits = fnmatch(pattern, names.keys[i].data, FNM_PERIOD) == 0;
        *rest = after;
        if (fits) {
            path->size = folder_size;
            fm_buffer_add_span(path, names.keys[i]);
            ok = search_below(state, rest, error);
        }
    }
    fm_table_free(&names);
    return ok;
}

bool fm_visit_matches(fm_span pattern, fm_unreadable_folder unreadable, fm_path_visitor *visit,
                      void *context, fm_error *error)
{
    search state = {visit, context, unreadable, {0}};
    fm_buffer copy = {0};
    fm_buffer_add_span(&copy, pattern);
    fm_buffer_add_byte(&copy, '\0');
    const bool ok = fm_buffer_check(&copy, error) && search_below(&state, copy.data, error);
    fm_buffer_free(&copy);
    fm_buffer_free(&state.path);
    return ok;
}
