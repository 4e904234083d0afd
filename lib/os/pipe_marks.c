#include "os/pipe_marks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The owner's bits for reading and writing are left alone, since /dev/fd/N is opened by them. */
enum {
    UNFINISHED = S_ISVTX,
    FAILED = S_ISUID, /* never cleared, so one writer's success cannot hide another's failure */
    FOLLOWS_EMPTY = S_ISGID,
    LOST_TYPES = S_IXOTH,
    HAS_ENCODED = S_IRGRP,
    CONTENT = S_IXUSR | S_IXGRP,
    MOST_WRITTEN = 16,
    MOST_READ = 256,
};

static const mode_t content_bits[] = {
    [FM_PIPE_CSV] = S_IXUSR, [FM_PIPE_TSV] = S_IXGRP, [FM_PIPE_ARRAY] = CONTENT};

static struct {
    int descriptor;
    bool is_ours; /* this process set the mark */
} written[MOST_WRITTEN];
static volatile sig_atomic_t written_count;
static bool has_empty_input;

static bool is_anonymous_pipe(int descriptor)
{
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == PIPEFS_MAGIC;
}

/* Gives the bits that it found. Under `xargs -P` writers share a pipe, so they take turns here. */
static mode_t change_mode(int descriptor, mode_t set, mode_t clear)
{
    struct stat status;
    mode_t found = UNFINISHED;
    fcntl(descriptor, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    if (fstat(descriptor, &status) == 0) {
        found = status.st_mode & ALLPERMS;
        set &= found & CONTENT ? ~(mode_t)CONTENT : ALLPERMS;
        clear = found & FAILED ? 0 : clear;
        fchmod(descriptor, (found | set) & ~clear);
    }
    fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return found;
}

void fm_pipe_begin(int descriptor)
{
    const int copy = written_count < MOST_WRITTEN && is_anonymous_pipe(descriptor)
                         ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                         : -1;
    if (copy >= 0) {
        written[written_count].descriptor = copy;
        written[written_count].is_ours = (change_mode(copy, UNFINISHED, 0) & UNFINISHED) == 0;
        written_count++;
    }
}

void fm_pipe_mark(int descriptor, fm_pipe_marks marks)
{
    const mode_t bits = content_bits[marks.content] | (marks.lost_types ? LOST_TYPES : 0) |
                        (marks.has_encoded ? HAS_ENCODED : 0);
    if (bits != 0 && is_anonymous_pipe(descriptor)) {
        change_mode(descriptor, bits, 0);
    }
}

void fm_pipes_end(bool succeeded)
{
    for (; written_count > 0; written_count--) {
        const int descriptor = written[written_count - 1].descriptor;
        if (!succeeded) {
            change_mode(descriptor, UNFINISHED | FAILED, 0);
        } else if (written[written_count - 1].is_ours) {
            change_mode(descriptor, 0, UNFINISHED);
        }
        close(descriptor);
    }
}

void fm_pipes_note_empty_input(void)
{
    has_empty_input = true;
}

void fm_pipes_pass_on_empty_input(void)
{
    for (int i = 0; has_empty_input && i < written_count; i++) {
        change_mode(written[i].descriptor, FOLLOWS_EMPTY, 0);
    }
}

static fm_pipe_marks await_marks(int descriptor)
{
    struct pollfd first_byte = {descriptor, POLLIN, 0};
    while (poll(&first_byte, 1, -1) < 0 && errno == EINTR) {
    }
    struct stat status;
    const mode_t mode = fstat(descriptor, &status) == 0 ? status.st_mode : 0;
    fm_pipe_marks marks = {FM_PIPE_ARRAY, (mode & LOST_TYPES) != 0, (mode & HAS_ENCODED) != 0};
    while (content_bits[marks.content] != (mode & CONTENT)) {
        marks.content--;
    }
    return marks;
}

/* A second wait could last long, if the pipe has been drained since. */
fm_pipe_marks fm_pipe_marks_of(const char *path)
{
    static struct {
        ino_t inode;
        fm_pipe_marks marks;
    } known[MOST_READ];
    static size_t known_count;
    struct stat status;
    struct statfs system;
    fm_pipe_marks marks = {0};
    if (path == NULL ? !is_anonymous_pipe(STDIN_FILENO) || fstat(STDIN_FILENO, &status) != 0
                     : stat(path, &status) != 0 || !S_ISFIFO(status.st_mode) ||
                           statfs(path, &system) != 0 || system.f_type != PIPEFS_MAGIC) {
        return marks;
    }
    for (size_t i = 0; i < known_count; i++) {
        if (known[i].inode == status.st_ino) {
            return known[i].marks;
        }
    }
    const int descriptor =
        path == NULL ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0) {
        marks = await_marks(descriptor);
    }
    if (descriptor >= 0 && path != NULL) {
        close(descriptor);
    }
    if (known_count < MOST_READ) {
        known[known_count].inode = status.st_ino;
        known[known_count++].marks = marks;
    }
    return marks;
}

static bool has_mark(int descriptor, mode_t mark)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && (status.st_mode & mark) != 0 &&
           is_anonymous_pipe(descriptor);
}

bool fm_pipe_is_unfinished(int descriptor)
{
    return has_mark(descriptor, UNFINISHED);
}

bool fm_pipe_follows_empty(int descriptor)
{
    return has_mark(descriptor, FOLLOWS_EMPTY);
}
