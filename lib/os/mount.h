/*
 * Mounts that lack some of what a file system does, as those of object stores may.
 *
 * Mountpoint for Amazon S3 cannot rename in an ordinary bucket, writes a file only from start to
 * end, and removes none that is open. gcsfuse may refuse to rename a folder. All such mounts use
 * FUSE, so no other file system is tried. Locks are not asked for: FUSE keeps them on each host.
 */
#ifndef FM_OS_MOUNT_H
#define FM_OS_MOUNT_H

#include "base/error.h"

/*
 * Tries with a hidden file, in the nearest folder of `path` that exists. If none can be made, that
 * is left for the real file to report.
 */
bool fm_mount_check_rename(fm_span path, fm_error *error);

bool fm_mount_check_scratch(const char *folder, fm_error *error);

/* For an empty file, whose first bytes will be written twice. */
bool fm_mount_check_rewrite(int descriptor, const char *name, fm_error *error);

#endif
