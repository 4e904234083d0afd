/*
 * The paths that a glob pattern matches. It stands in for glob(3), which in glibc frees names twice
 * when it runs out of memory.
 */
#ifndef FM_OS_MATCHES_H
#define FM_OS_MATCHES_H

#include "base/error.h"

typedef bool fm_path_visitor(void *context, const char *path, fm_error *error);

typedef enum {
    FM_UNREADABLE_FAILS,
    FM_UNREADABLE_IS_EMPTY,
} fm_unreadable_folder;

/*
 * Visits the paths, each folder's names in byte order, until a visit fails. A name with no wildcard
 * in it is taken without a look at the disk.
 */
bool fm_visit_matches(fm_span pattern, fm_unreadable_folder unreadable, fm_path_visitor *visit,
                      void *context, fm_error *error);

#endif
