#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Some parents, Node.js among them, hand down descriptors that do not block. */
static bool should_retry(int descriptor, short event)
{
    if (errno == EAGAIN) {
        struct pollfd wait = {descriptor, event, 0};
        return poll(&wait, 1, -1) >= 0 || errno == EINTR;
    }
    return errno == EINTR;
}

bool fm_read_some(int descriptor, char *bytes, size_t capacity, size_t *got)
{
    ssize_t count = 0;
    do {
        count = read(descriptor, bytes, capacity);
    } while (count < 0 && should_retry(descriptor, POLLIN));
    *got = count < 0 ? 0 : (size_t)count;
    return count >= 0;
}

bool fm_write_all(int descriptor, fm_span bytes)
{
    while (bytes.size > 0) {
        const ssize_t count = write(descriptor, bytes.data, bytes.size);
        if (count >= 0) {
            bytes = fm_span_after(bytes, (size_t)count);
        } else if (!should_retry(descriptor, POLLOUT)) {
            return false;
        }
    }
    return true;
}

bool fm_read_at(int descriptor, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0) {
            errno = EIO;
        }
        if (count > 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool fm_write_at(int descriptor, uint64_t offset, fm_span bytes)
{
    while (bytes.size > 0) {
        const ssize_t count = pwrite(descriptor, bytes.data, bytes.size, (off_t)offset);
        if (count >= 0) {
            bytes = fm_span_after(bytes, (size_t)count);
            offset += (uint64_t)count;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

fm_span fm_read_kernel_file(const char *path, char *bytes, size_t capacity)
{
    size_t size = 0;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        fm_read_some(descriptor, bytes, capacity, &size);
        close(descriptor);
    }
    return (fm_span){bytes, size};
}

bool fm_is_readable(int descriptor)
{
    struct pollfd ask = {descriptor, POLLIN, 0};
    return poll(&ask, 1, 0) > 0;
}

void fm_widen_pipe(int descriptor)
{
    fcntl(descriptor, F_SETPIPE_SZ, 256 << 10);
}
