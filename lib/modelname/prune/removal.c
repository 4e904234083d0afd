#include "modelname/prune/removal.h"

#include "os/cleanup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const char trash_name[] = ".modelname-trash";

static fm_walk_step remove_node(void *context, const fm_tree_node *node, fm_error *error)
{
    (void)context;
    const int flags = S_ISDIR(node->status.st_mode) ? AT_REMOVEDIR : 0;
    return unlinkat(node->folder, node->name, flags) == 0 || errno == ENOENT ||
                   fm_fail_system(error, node->path, "remove")
               ? FM_WALK_ON
               : FM_WALK_FAILED;
}

static fm_walk_step enter_node(void *context, const fm_tree_node *node, fm_error *error)
{
    if (!S_ISDIR(node->status.st_mode)) {
        return remove_node(NULL, node, error);
    }
    if (node->status.st_dev != *(const dev_t *)context) {
        fm_fail_at(error, node->path, 0, "is on another file system; unmount it");
        return FM_WALK_FAILED;
    }
    return FM_WALK_ON;
}

static bool remove_trash(fm_survey *survey, fm_error *error)
{
    struct stat status;
    if (fstat(survey->descriptor, &status) != 0) {
        return fm_fail_system(error, survey->path, "look at it");
    }
    const fm_tree_walk walk = {enter_node, remove_node, &status.st_dev, .follows_start = false};
    const char *path = fm_survey_path(survey, trash_name, NULL, error);
    return path != NULL && fm_walk_tree(&walk, survey->descriptor, trash_name, path, error);
}

/*
 * Without its first part in this order, a bundle is unfinished, or else still has all it needs. A
 * set's weights go first, and without them the rest is no checkpoint.
 */
static bool move_members(int from, int to, const fm_checkpoint *checkpoint, bool backwards)
{
    for (unsigned step = 0; step <= FM_PART_NONE; step++) {
        const unsigned kind = backwards ? FM_PART_NONE - step : step;
        for (const fm_member *member = checkpoint->members; member != NULL; member = member->next) {
            const char *name = member->entry->name.data;
            if (member->part.kind == kind && !member->stays &&
                renameat(from, name, to, name) != 0 && errno != ENOENT) {
                return false;
            }
        }
    }
    return true;
}

static bool move_to_trash(const fm_survey *survey, const fm_checkpoint *checkpoint, int trash,
                          fm_error *error)
{
    sigset_t before;
    fm_signals_hold(&before);
    const bool ok = move_members(survey->descriptor, trash, checkpoint, false) ||
                    fm_fail_system(error, checkpoint->path, "rename it for removal");
    /* Mountpoint for S3 has no rename, and gcsfuse says EMFILE of a folder that is not empty. */
    if (!ok && (errno == ENOSYS || errno == ENOTSUP || errno == EMFILE)) {
        fm_error_append(error,
                        "; an object store's mount may not allow that, so list the "
                        "checkpoints without --delete, and remove them with the store's tool");
    }
    if (!ok && !move_members(trash, survey->descriptor, checkpoint, true)) {
        fm_error_append(error, "; some of its files are in %s", trash_name);
    }
    fm_signals_release(&before);
    /* After a power cut too, the rename must have happened if any removal has. */
    return ok && (fsync(survey->descriptor) == 0 || errno == EINVAL ||
                  fm_fail_system(error, survey->path, "sync"));
}

static bool remove_checkpoint(fm_survey *survey, const fm_checkpoint *checkpoint, fm_error *error)
{
    const int trash = mkdirat(survey->descriptor, trash_name, 0777) != 0
                          ? -1
                          : openat(survey->descriptor, trash_name,
                                   O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (trash < 0) {
        return fm_fail_system(error, survey->path, "make the folder .modelname-trash in it");
    }
    const bool moved = move_to_trash(survey, checkpoint, trash, error);
    close(trash);
    if (!moved) {
        unlinkat(survey->descriptor, trash_name, AT_REMOVEDIR);
    }
    return moved && remove_trash(survey, error);
}

bool fm_remove_checkpoints(fm_survey *survey, fm_error *error)
{
    if (!remove_trash(survey, error)) {
        fm_error_append(error, "; no checkpoint was removed");
        return false;
    }
    for (size_t i = 0; i < survey->count; i++) {
        const fm_checkpoint *checkpoint = &survey->checkpoints[i];
        if (checkpoint->goes && !remove_checkpoint(survey, checkpoint, error)) {
            fm_error_append(error, "; stopped at %s, and those listed after it are untouched",
                            FM_SHOW(checkpoint->stem));
            return false;
        }
    }
    return true;
}
