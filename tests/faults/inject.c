/*
 * Linked into a command, this takes the place of the C library's calls that allocate, read, write,
 * close and rename, for the command and for its libraries. It needs glibc on Linux.
 *
 *     FAULT_TRACE=FILE     list the calls in FILE, one name a line; with FAULT, only call N
 *     FAULT='N once'       fail call N of that list, counted from 0
 *     FAULT='N lasting'    fail it, and every later one of its kind
 *     FAULT='N short'      interrupt that read or write, and let the next do only half its work
 *     FAULT='N 15'         send the process this signal before the call
 *
 * Standard error is spared. A failed close or sync empties the file, as a full NFS disk may.
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

typedef enum {
    CALL_ALLOCATE,
    CALL_READ,
    CALL_WRITE,
    CALL_CLOSE,
    CALL_RENAME,
    CALL_NONE,
} call_kind;

static struct {
    bool armed;
    int trace;
    atomic_long calls_left;
    const char *action;
    _Atomic call_kind lasting;
} fault = {.trace = -1, .calls_left = -1, .lasting = CALL_NONE};

static _Thread_local bool halves_next;

__attribute__((constructor)) static void arm(void)
{
    const char *trace = getenv("FAULT_TRACE");
    const char *plan = getenv("FAULT");
    if (trace != NULL) {
        fault.trace = open(trace, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    }
    if (plan != NULL) {
        char *end;
        fault.calls_left = strtol(plan, &end, 10);
        fault.action = end + 1;
    }
    fault.armed = true;
}

static bool fails(call_kind kind, const char *name)
{
    static const int causes[] = {ENOMEM, EIO, ENOSPC, EIO, EIO};
    if (!fault.armed) {
        return false;
    }
    const bool is_chosen = atomic_fetch_sub(&fault.calls_left, 1) == 0;
    if (fault.trace >= 0 && (is_chosen || fault.action == NULL)) {
        char line[32];
        syscall(SYS_write, fault.trace, line, (size_t)snprintf(line, sizeof line, "%s\n", name));
    }
    if (is_chosen) {
        const int signal_number = (int)strtol(fault.action, NULL, 10);
        if (signal_number != 0) {
            kill(getpid(), signal_number);
            return false;
        }
        fault.lasting = strcmp(fault.action, "lasting") == 0 ? kind : CALL_NONE;
        halves_next = strcmp(fault.action, "short") == 0 && kind != CALL_ALLOCATE;
    } else if (kind != fault.lasting) {
        return false;
    }
    errno = halves_next ? EINTR : causes[kind];
    return true;
}

static size_t share_of(size_t size)
{
    const size_t share = halves_next ? (size + 1) / 2 : size;
    halves_next = false;
    return share;
}

static void lose_contents(int descriptor)
{
    const int cause = errno;
    syscall(SYS_ftruncate, descriptor, 0L);
    errno = cause;
}

/*
 * libzstd up to 1.5.7 crashes if it cannot allocate its workers' small tables. zstd_writer.c makes
 * room for them on the heap, by a malloc that does fail, and then starts them with signals held.
 */
static bool has_room(const void *caller, size_t size)
{
    enum {
        ROOM = 32 << 10
    };
    Dl_info place;
    sigset_t held;
    return size < ROOM && pthread_sigmask(SIG_BLOCK, NULL, &held) == 0 &&
           sigismember(&held, SIGTERM) == 1 && dladdr(caller, &place) != 0 &&
           strstr(place.dli_fname, "/libzstd.so") != NULL;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *malloc(size_t size)
{
    const bool is_spared = has_room(__builtin_return_address(0), size);
    return !is_spared && fails(CALL_ALLOCATE, __func__) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    const bool is_spared = has_room(__builtin_return_address(0), count * size);
    return !is_spared && fails(CALL_ALLOCATE, __func__) ? NULL : real_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails(CALL_ALLOCATE, __func__) ? NULL : real_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails(CALL_ALLOCATE, __func__) ? NULL : real_memalign(alignment, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    if (fails(CALL_ALLOCATE, __func__)) {
        return MAP_FAILED;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the system gives the address as a number
    return (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}

ssize_t read(int descriptor, void *bytes, size_t size)
{
    return fails(CALL_READ, __func__) ? -1 : syscall(SYS_read, descriptor, bytes, share_of(size));
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    return fails(CALL_READ, __func__)
               ? -1
               : syscall(SYS_pread64, descriptor, bytes, share_of(size), offset);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    return descriptor != STDERR_FILENO && fails(CALL_WRITE, __func__)
               ? -1
               : syscall(SYS_write, descriptor, bytes, share_of(size));
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    return fails(CALL_WRITE, __func__)
               ? -1
               : syscall(SYS_pwrite64, descriptor, bytes, share_of(size), offset);
}

/* Nothing here has to outlast a power cut, so the slow part is left out. */
int fsync(int descriptor)
{
    if (fails(CALL_WRITE, __func__)) {
        lose_contents(descriptor);
        return -1;
    }
    return 0;
}

int close(int descriptor)
{
    const bool failed = fails(CALL_CLOSE, __func__);
    if (failed) {
        lose_contents(descriptor);
    }
    return syscall(SYS_close, descriptor) != 0 || failed ? -1 : 0;
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return fails(CALL_RENAME, "rename")
               ? -1
               : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return renameat2(from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
