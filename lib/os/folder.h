/*
 * Paths, and making, listing and syncing folders, which other processes may be using too.
 */
#ifndef FM_OS_FOLDER_H
#define FM_OS_FOLDER_H

#include "base/table.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char text[PATH_MAX + 1];
} fm_system_path;

/* A path for a system call. One that does not fit is cut where the system still refuses it. */
fm_system_path fm_format_path(const char *format, ...) FM_PRINTF(1, 2);

static inline bool fm_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* The start of a path, up to and with its last slash; empty if it has none. */
fm_span fm_folder_of(fm_span path);

/* Folders that were made for files which may yet be given up. A zeroed value is ready. */
typedef struct {
    struct fm_made_folder *newest;
} fm_made_folders;

/*
 * As mkdir -p does. If `made` is NULL, new folders are synced and stay. Otherwise they are noted
 * there, and on the list of os/cleanup.h.
 */
bool fm_make_folder(fm_span path, fm_made_folders *made, fm_error *error);

/* Makes their names durable. */
bool fm_made_folders_sync(const fm_made_folders *made, fm_error *error);

/* Removes those that are still empty. */
void fm_made_folders_close(fm_made_folders *made);

typedef bool fm_name_filter(fm_span name);

/*
 * Adds the names that `wanted` accepts, or all if it is NULL, but not . and .. A missing folder has
 * none. It is the open `folder`, which `path` names for messages, or with AT_FDCWD it is `path`.
 */
bool fm_folder_names(int folder, const char *path, fm_name_filter *wanted, fm_table *names,
                     fm_error *error);

/* Makes the name of a file or folder durable. */
bool fm_sync_name(const char *path, fm_error *error);

#endif
