#include "os/lock_file.h"

#include "os/folder.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

/* The holder before removes the file, and a lock on a removed file keeps nobody out. */
static bool still_has_name(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && lstat(path, &named) == 0 &&
           fm_same_file(&opened, &named);
}

bool fm_lock_file_take(fm_lock_file *lock, fm_span path, fm_error *error)
{
    fm_buffer_add_span(&lock->path, path);
    const char *name = fm_buffer_text(&lock->path);
    if (!fm_buffer_check(&lock->path, error)) {
        return false;
    }
    for (;;) {
        const int descriptor = open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            return errno == EACCES || errno == EROFS || errno == ENOENT ||
                   fm_fail_system(error, name, "create");
        }
        const bool is_locked = flock(descriptor, LOCK_EX) == 0;
        if (is_locked ? still_has_name(descriptor, name) : errno != EINTR) {
            lock->descriptor = descriptor;
            fm_cleanup_add(&lock->cleanup, name, false);
            return true;
        }
        close(descriptor);
    }
}

void fm_lock_file_release(fm_lock_file *lock)
{
    if (lock->cleanup.path != NULL) {
        fm_cleanup_remove(&lock->cleanup);
        close(lock->descriptor);
    }
    fm_buffer_free(&lock->path);
    *lock = (fm_lock_file){0};
}

fm_lock_state fm_lock_file_state(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == ENOENT ? FM_LOCK_ABSENT : FM_LOCK_HELD;
    }
    const fm_lock_state state = flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? FM_LOCK_ABANDONED
                                : errno == EWOULDBLOCK                    ? FM_LOCK_HELD
                                                                          : FM_LOCK_UNSUPPORTED;
    close(descriptor);
    return state;
}
