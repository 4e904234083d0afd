#include "io/leftovers.h"

#include "io/output.h"
#include "os/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    DAY = 24 * 60 * 60,
};

fm_span fm_mark_in_name(const char *path)
{
    const char *end = strrchr(path, '.');
    const char *start = memrchr(path, '.', (size_t)(end - path));
    return fm_span_between(start == NULL ? end : start + 1, end);
}

bool fm_is_recent_elsewhere(const char *path)
{
    fm_run_mark own;
    fm_error unknown;
    struct stat status;
    if (fm_output_run_mark(&own, &unknown) &&
        strncmp(fm_mark_in_name(path).data, own.text, FM_HOST_DIGITS) == 0) {
        return false;
    }
    return lstat(path, &status) != 0 || time(NULL) - status.st_mtime < DAY;
}

bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error)
{
    fm_buffer_clear(&leftovers->path);
    if (!fm_output_hidden_stem(output, &leftovers->path, error)) {
        return false;
    }
    const fm_span stem = fm_buffer_span(&leftovers->path);
    size_t number = 0;
    return fm_table_add(&leftovers->stems, stem, &number, error) &&
           fm_table_add(&leftovers->folders, fm_folder_of(stem), &number, error);
}

static bool is_hidden_output(fm_span name)
{
    return fm_stem_of_hidden(name).size > 0;
}

static bool remove_from(fm_leftovers *leftovers, fm_span folder, fm_error *error)
{
    fm_buffer *path = &leftovers->path;
    fm_table names = {0};
    bool ok = fm_folder_names(AT_FDCWD, folder.size == 0 ? "." : folder.data, is_hidden_output,
                              &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        fm_buffer_clear(path);
        fm_buffer_add_span(path, folder);
        fm_buffer_add_span(path, names.keys[i]);
        const char *name = fm_buffer_text(path);
        ok = fm_buffer_check(path, error) &&
             (fm_table_find(&leftovers->stems, fm_stem_of_hidden(fm_span_of(name))) == FM_NONE ||
              (!leftovers->is_all_over && fm_is_recent_elsewhere(name)) || unlink(name) == 0 ||
              errno == ENOENT || fm_fail_system(error, name, "remove"));
    }
    fm_table_free(&names);
    return ok;
}

bool fm_leftovers_remove(fm_leftovers *leftovers, fm_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < leftovers->folders.count; i++) {
        ok = remove_from(leftovers, leftovers->folders.keys[i], error);
    }
    return ok;
}

void fm_leftovers_free(fm_leftovers *leftovers)
{
    fm_table_free(&leftovers->stems);
    fm_table_free(&leftovers->folders);
    fm_buffer_free(&leftovers->path);
}
