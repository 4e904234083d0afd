/*
 * An empty file that one process at a time holds, on any machine that shares the disk. It is there
 * only while it is held, unless its holder was killed outright.
 *
 * Locks are advisory. Where the folder cannot be written or the file system has no locks, taking
 * one succeeds and keeps nobody out.
 */
#ifndef FM_OS_LOCK_FILE_H
#define FM_OS_LOCK_FILE_H

#include "base/buffer.h"
#include "os/cleanup.h"

/* A zeroed one is not held. It must not move while it is. */
typedef struct {
    fm_buffer path;
    fm_cleanup cleanup;
    int descriptor;
} fm_lock_file;

/* Waits for any other holder. Release it after a failure too. */
bool fm_lock_file_take(fm_lock_file *lock, fm_span path, fm_error *error);
void fm_lock_file_release(fm_lock_file *lock);

typedef enum {
    FM_LOCK_ABSENT,
    FM_LOCK_HELD,      /* or there is no telling */
    FM_LOCK_ABANDONED, /* or held on another host, where locks are local to each */
    FM_LOCK_UNSUPPORTED,
} fm_lock_state;

/* For a lock of another process. */
fm_lock_state fm_lock_file_state(const char *path);

#endif
