/*
 * File names read from a file: one a line, or ended by NULs if it holds any, as from find -print0.
 * Empty names are skipped, and a CRLF ends a line as an LF does.
 */
#ifndef FM_IO_PATH_LIST_H
#define FM_IO_PATH_LIST_H

#include "base/buffer.h"

/* A zeroed list is ready. Free it after a failure too. */
typedef struct {
    const char **paths;
    size_t count;
    size_t capacity;
    fm_buffer text;
} fm_path_list;

/* `path` may be "-". A list with no names is an error. */
bool fm_path_list_read(fm_path_list *list, const char *path, fm_error *error);

void fm_path_list_free(fm_path_list *list);

#endif
