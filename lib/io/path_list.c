#include "io/path_list.h"

#include "io/file_kind.h"
#include "io/source.h"
#include "io/versioned_table.h"
#include "os/folder.h"
#include "os/matches.h"

#include <errno.h>
#include <unistd.h>

enum {
    LARGEST_LIST = 256 << 20,
};

static bool add_path(fm_path_list *list, fm_span path, fm_error *error)
{
    const char *copy = fm_arena_copy(&list->names, path);
    return (copy != NULL || fm_fail_memory(error)) &&
           FM_APPEND(list->paths, list->count, list->capacity, error, copy);
}

bool fm_path_list_read(fm_path_list *list, const char *path, fm_error *error)
{
    fm_buffer text = {0};
    bool ok = fm_read_file(path, LARGEST_LIST, &text, error);
    fm_span rest = fm_buffer_span(&text);
    const char end = fm_span_find(rest, '\0') == FM_NONE ? '\n' : '\0';
    for (fm_span name; ok && fm_span_split(&rest, end, &name);) {
        name.size -= end == '\n' && fm_span_ends_with(name, "\r");
        ok = name.size == 0 || add_path(list, name, error);
    }
    fm_buffer_free(&text);
    return ok && (list->count > 0 ||
                  fm_fail_at(error, fm_source_name(path), 0, "names no files; list one a line"));
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

typedef struct open_folder {
    const struct open_folder *outer;
    struct stat status;
} open_folder;

/* Hive gives its files no extension. */
static bool add_if_wanted(fm_path_list *list, const char *path, fm_error *error)
{
    if (list->takes_any_file || fm_name_is_packed(path)) {
        return add_path(list, fm_span_of(path), error);
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fm_fail_system(error, path, "open");
    }
    const bool is_packed = fm_file_is_packed(descriptor);
    close(descriptor);
    return !is_packed || add_path(list, fm_span_of(path), error);
}

static bool add_found(fm_path_list *list, fm_buffer *path, const open_folder *outer,
                      fm_error *error)
{
    open_folder here = {.outer = outer};
    const char *text = fm_buffer_text(path);
    if (!fm_buffer_check(path, error) || stat(text, &here.status) != 0) {
        return !path->failed && fm_fail_system(error, text, "open");
    }
    if (!S_ISDIR(here.status.st_mode)) {
        return !S_ISREG(here.status.st_mode) || add_if_wanted(list, text, error);
    }
    for (; outer != NULL; outer = outer->outer) {
        if (fm_same_file(&outer->status, &here.status)) {
            return true;
        }
    }
    fm_table names = {0};
    bool ok = fm_refuse_versioned_table(text, error) &&
              fm_folder_names(AT_FDCWD, text, NULL, &names, error);
    fm_buffer_add(path, "/", !fm_span_ends_with(fm_buffer_span(path), "/"));
    const size_t size = path->size;
    for (size_t i = 0; ok && i < names.count; i++) {
        const fm_span name = names.keys[i];
        path->size = size;
        fm_buffer_add_span(path, name);
        ok = name.data[0] == '.' ||
             (!list->takes_any_file && name.data[0] == '_' && fm_span_find(name, '=') == FM_NONE) ||
             add_found(list, path, &here, error);
    }
    fm_table_free(&names);
    return ok;
}

bool fm_path_list_add_input(fm_path_list *list, const char *path, fm_error *error)
{
    struct stat status;
    if (fm_is_standard_stream(path) || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return add_path(list, fm_span_of(path), error);
    }
    const size_t start = list->count;
    fm_buffer found = {0};
    fm_buffer_add_text(&found, path);
    const bool ok =
        fm_refuse_part_of_table(path, error) && add_found(list, &found, NULL, error) &&
        (list->count > start ||
         fm_fail_at(error, path, 0, "is a directory with no %s",
                    list->takes_any_file ? "files" : "Parquet files; name the files in it"));
    if (ok) {
        qsort(list->paths + start, list->count - start, sizeof *list->paths, compare_paths);
    }
    fm_buffer_free(&found);
    return ok;
}

static bool add_match(void *list, const char *path, fm_error *error)
{
    struct stat status;
    return lstat(path, &status) == 0
               ? add_path(list, fm_span_of(path), error)
               : errno == ENOENT || errno == ENOTDIR || fm_fail_system(error, path, "open");
}

/* A shell leaves ~/ alone in a quoted pattern. A folder passed over would leave the list short. */
static bool find_matches(fm_path_list *found, const char *pattern, fm_error *error)
{
    const char *home = fm_span_starts_with(fm_span_of(pattern), "~/") ? getenv("HOME") : NULL;
    fm_buffer whole = {0};
    fm_buffer_add_format(&whole, "%s%s", home != NULL ? home : "", pattern + (home != NULL));
    const bool ok =
        fm_buffer_check(&whole, error) &&
        fm_visit_matches(fm_buffer_span(&whole), FM_UNREADABLE_FAILS, add_match, found, error);
    fm_buffer_free(&whole);
    return ok;
}

bool fm_path_list_find(fm_path_list *list, const char *option, const char *pattern, fm_error *error)
{
    struct stat status;
    if (fm_is_standard_stream(pattern) || lstat(pattern, &status) == 0) {
        return fm_path_list_add_input(list, pattern, error);
    }
    fm_path_list found = {0};
    bool ok = find_matches(&found, pattern, error) &&
              (found.count > 0 ||
               fm_fail(error, "%s: no file matches '%s'", option, FM_SHOW_TEXT(pattern)));
    if (found.count > 0) {
        qsort(found.paths, found.count, sizeof *found.paths, compare_paths);
    }
    for (size_t i = 0; ok && i < found.count; i++) {
        ok = fm_path_list_add_input(list, found.paths[i], error);
    }
    fm_path_list_free(&found);
    return ok;
}

void fm_path_list_free(fm_path_list *list)
{
    free(list->paths);
    fm_arena_free(&list->names);
    *list = (fm_path_list){0};
}
