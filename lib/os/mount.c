#include "os/mount.h"

#include "os/cleanup.h"
#include "os/descriptor.h"
#include "os/folder.h"
#include "os/scratch.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546 /* in the headers only since Linux 5.17 */
#endif

static const fm_span sample = {"?", 1}; /* an empty file would be uploaded only after its close */

static bool refuse(const char *name, const char *action, fm_error *error)
{
    fm_fail_system(error, name, action);
    fm_error_append(error, "; an object store's mount may not allow that, so write to a disk, and "
                           "copy the finished files here");
    return false;
}

/* Cuts the path back to the nearest folder that exists. */
static bool is_on_fuse(fm_span path, fm_system_path *folder)
{
    for (struct statfs status;; path.size--) {
        path = fm_folder_of(path);
        *folder = fm_format_path("%s%.*s", path.size == 0 ? "./" : "", (int)path.size, path.data);
        if (statfs(folder->text, &status) == 0) {
            return status.f_type == FUSE_SUPER_MAGIC;
        }
        if (errno != ENOENT || path.size == 0) {
            return false;
        }
    }
}

static bool try_rename(const char *folder, fm_error *error)
{
    fm_system_path first = fm_format_path("%s.feedmill-XXXXXX", folder);
    const int descriptor = mkostemp(first.text, O_CLOEXEC);
    if (descriptor < 0) {
        return true;
    }
    fm_write_at(descriptor, 0, sample);
    close(descriptor);
    const fm_system_path second = fm_format_path("%s.new", first.text);
    const bool ok =
        rename(first.text, second.text) == 0 ||
        refuse(folder, "rename a file here, which is how an output appears whole", error);
    if (unlink(ok ? second.text : first.text) != 0 && !ok) {
        fm_error_append(error, "; %s, made to try it, could not be removed", first.text);
    }
    return ok;
}

bool fm_mount_check_rename(fm_span path, fm_error *error)
{
    fm_system_path folder;
    sigset_t before;
    if (!is_on_fuse(path, &folder)) {
        return true;
    }
    fm_signals_hold(&before);
    const bool ok = try_rename(folder.text, error);
    fm_signals_release(&before);
    return ok;
}

bool fm_mount_check_scratch(const char *folder, fm_error *error)
{
    struct statfs status;
    if (statfs(folder, &status) != 0 || status.f_type != FUSE_SUPER_MAGIC) {
        return true;
    }
    fm_scratch scratch = {.folder = folder};
    char byte = 0;
    const bool ok = fm_scratch_write(&scratch, 0, sample, error) &&
                    fm_scratch_read(&scratch, 0, &byte, sizeof byte, error);
    if (!ok) {
        fm_error_append(error, ", on a disk and not an object store's mount");
    }
    fm_scratch_close(&scratch);
    return ok;
}

bool fm_mount_check_rewrite(int descriptor, const char *name, fm_error *error)
{
    struct statfs status;
    bool ok = true;
    if (fstatfs(descriptor, &status) == 0 && status.f_type == FUSE_SUPER_MAGIC) {
        for (int time = 0; ok && time < 2; time++) {
            ok = fm_write_at(descriptor, 0, sample);
        }
    }
    return ok || refuse(name, "go back to fill in this format's header", error);
}
