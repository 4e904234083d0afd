#include "os/folder.h"

#include "os/cleanup.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct fm_made_folder {
    fm_cleanup cleanup;
    struct fm_made_folder *older;
    char path[];
} made_folder;

fm_system_path fm_format_path(const char *format, ...)
{
    fm_system_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

fm_span fm_folder_of(fm_span path)
{
    while (path.size > 0 && path.data[path.size - 1] != '/') {
        path.size--;
    }
    return path;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* After mkdir has failed, which is no fault if the folder is there. */
static bool check_made_by_other(const char *path, fm_error *error)
{
    const int cause = errno;
    if (is_folder(path)) {
        return true;
    }
    errno = cause;
    return cause == EEXIST
               ? fm_fail_at(error, path, 0, "is there, but is not a folder; move it aside")
               : fm_fail_system(error, path, "make the folder");
}

static bool make_lasting(const char *path, fm_error *error)
{
    return mkdir(path, 0777) == 0 ? fm_sync_name(path, error) : check_made_by_other(path, error);
}

static bool make_noted(const char *path, fm_made_folders *made, fm_error *error)
{
    const size_t size = strlen(path) + 1;
    made_folder *folder = malloc(sizeof *folder + size);
    if (folder == NULL) {
        return fm_fail_memory(error);
    }
    memcpy(folder->path, path, size);
    sigset_t before;
    fm_signals_hold(&before);
    const bool is_new = mkdir(path, 0777) == 0;
    if (is_new) {
        folder->older = made->newest;
        made->newest = folder;
        fm_cleanup_add(&folder->cleanup, folder->path, true);
    }
    fm_signals_release(&before);
    if (is_new) {
        return true;
    }
    const bool ok = check_made_by_other(path, error);
    free(folder);
    return ok;
}

bool fm_make_folder(fm_span path, fm_made_folders *made, fm_error *error)
{
    if (is_folder(fm_format_path("%.*s", (int)path.size, path.data).text)) {
        return true;
    }
    bool ok = true;
    for (size_t size = 1; ok && size <= path.size; size++) {
        if (path.data[size - 1] != '/' && (size == path.size || path.data[size] == '/')) {
            const fm_system_path start = fm_format_path("%.*s", (int)size, path.data);
            ok = made == NULL ? make_lasting(start.text, error)
                              : make_noted(start.text, made, error);
        }
    }
    return ok;
}

bool fm_made_folders_sync(const fm_made_folders *made, fm_error *error)
{
    bool ok = true;
    for (const made_folder *folder = made->newest; ok && folder != NULL; folder = folder->older) {
        ok = fm_sync_name(folder->path, error);
    }
    return ok;
}

void fm_made_folders_close(fm_made_folders *made)
{
    while (made->newest != NULL) {
        made_folder *folder = made->newest;
        made->newest = folder->older;
        fm_cleanup_remove(&folder->cleanup);
        free(folder);
    }
}

bool fm_folder_names(int folder, const char *path, fm_name_filter *wanted, fm_table *names,
                     fm_error *error)
{
    const int own =
        openat(folder, folder == AT_FDCWD ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (stream == NULL) {
        const bool ok = errno == ENOENT || fm_fail_system(error, path, "list the folder");
        if (own >= 0) {
            close(own);
        }
        return ok;
    }
    bool ok = true;
    while (ok) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (entry == NULL) {
            ok = errno == 0 || fm_fail_system(error, path, "list the folder");
            break;
        }
        const fm_span name = fm_span_of(entry->d_name);
        size_t number = 0;
        ok = fm_span_is(name, ".") || fm_span_is(name, "..") || (wanted != NULL && !wanted(name)) ||
             fm_table_add(names, name, &number, error);
    }
    closedir(stream);
    return ok;
}

/* A folder that may be written but not read cannot be synced, nor can any on some file systems. */
bool fm_sync_name(const char *path, fm_error *error)
{
    const fm_system_path folder =
        fm_format_path("%.*s.", (int)fm_folder_of(fm_span_of(path)).size, path);
    const int descriptor = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok =
        (descriptor < 0 ? errno == EACCES : fsync(descriptor) == 0 || errno == EINVAL) ||
        fm_fail_system(error, path[0] == '\0' ? folder.text : path, "sync");
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}
