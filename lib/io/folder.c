#include "io/folder.h"

#include "io/output.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

typedef bool name_filter(fm_span name);

static bool list_some(const char *path, name_filter *wanted, fm_table *names, fm_error *error)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return errno == ENOENT || fm_fail_system(error, path, "list the folder");
    }
    bool ok = true;
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (entry == NULL) {
            ok = errno == 0 || fm_fail_system(error, path, "list the folder");
            break;
        }
        const fm_span name = fm_span_of(entry->d_name);
        size_t number = 0;
        ok = (wanted != NULL && !wanted(name)) || fm_table_add(names, name, &number, error);
    }
    closedir(folder);
    return ok;
}

bool fm_list_folder(const char *path, fm_table *names, fm_error *error)
{
    return list_some(path, NULL, names, error);
}

static bool make_folder(const char *path, fm_error *error)
{
    if (mkdir(path, 0777) == 0) {
        return fm_sync_name(path, error);
    }
    const int cause = errno;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return true;
    }
    errno = cause;
    return fm_fail_system(error, path, "make the folder");
}

bool fm_make_folders_for(const char *path, fm_error *error)
{
    fm_buffer folder = {0};
    bool ok = true;
    for (size_t i = 0; ok && path[i] != '\0'; i++) {
        if (i > 0 && path[i] == '/') {
            const char *name = fm_buffer_text(&folder);
            ok = fm_buffer_check(&folder, error) && make_folder(name, error);
        }
        fm_buffer_add_byte(&folder, path[i]);
    }
    fm_buffer_free(&folder);
    return ok;
}

bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error)
{
    fm_buffer_clear(&leftovers->path);
    if (!fm_output_hidden_stem(output, &leftovers->path, error)) {
        return false;
    }
    const fm_span stem = fm_buffer_span(&leftovers->path);
    fm_span folder = stem;
    while (folder.size > 0 && folder.data[folder.size - 1] != '/') {
        folder.size--;
    }
    size_t number = 0;
    return fm_table_add(&leftovers->stems, stem, &number, error) &&
           fm_table_add(&leftovers->folders, folder, &number, error);
}

static bool is_hidden_output(fm_span name)
{
    return fm_stem_of_hidden(name).size > 0;
}

static bool remove_from(fm_leftovers *leftovers, fm_span folder, fm_error *error)
{
    fm_buffer *path = &leftovers->path;
    fm_table names = {0};
    bool ok = list_some(folder.size == 0 ? "." : folder.data, is_hidden_output, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        fm_buffer_clear(path);
        fm_buffer_add_span(path, folder);
        fm_buffer_add_span(path, names.keys[i]);
        const char *name = fm_buffer_text(path);
        ok = fm_buffer_check(path, error) &&
             (fm_table_find(&leftovers->stems, fm_stem_of_hidden(fm_span_of(name))) == FM_NONE ||
              unlink(name) == 0 || errno == ENOENT || fm_fail_system(error, name, "remove"));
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
