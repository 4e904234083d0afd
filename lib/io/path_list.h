/* File names that a file lists, or that a pattern matches. */
#ifndef FM_IO_PATH_LIST_H
#define FM_IO_PATH_LIST_H

#include "base/arena.h"
#include "base/buffer.h"

/* A zeroed list is ready. Free it after a failure too. */
typedef struct {
    const char **paths;
    size_t count;
    size_t capacity;
    fm_arena names;
    bool takes_any_file; /* in a folder, unless its name starts with a dot */
} fm_path_list;

/*
 * One name a line, or ended by NULs if it holds any, as from find -print0. Empty names are skipped,
 * and a CRLF ends a line as an LF does. `path` may be "-". A list with no names is an error.
 */
bool fm_path_list_read(fm_path_list *list, const char *path, fm_error *error);

/*
 * Adds the path, or for a folder the Parquet files at any depth in it, in byte order. Names that
 * start with _ or . are left out, as Spark and Hive keep their own files under them.
 */
bool fm_path_list_add_input(fm_path_list *list, const char *path, fm_error *error);

/* Adds "-" or the input of this name, or else all that the glob matches, in byte order. */
bool fm_path_list_find(fm_path_list *list, const char *option, const char *pattern,
                       fm_error *error);

void fm_path_list_free(fm_path_list *list);

#endif
