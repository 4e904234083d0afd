#include "modelname/files/window.h"

#include "base/binary.h"
#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALLEST_READ = 4096,
};

bool fm_file_window_open(fm_file_window *window, const char *path, fm_error *error)
{
    window->path = path;
    window->failure = 0;
    window->size = window->start = window->held = 0;
    window->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (window->descriptor < 0) {
        return errno == ENOENT || fm_fail_system(error, path, "open");
    }
    struct stat status;
    if (fstat(window->descriptor, &status) != 0) {
        return fm_fail_system(error, path, "look at it");
    }
    window->size = (uint64_t)status.st_size;
    return true;
}

bool fm_file_window_close(fm_file_window *window, fm_error *error)
{
    if (window->descriptor >= 0) {
        close(window->descriptor);
    }
    errno = window->failure;
    return window->failure == 0 || fm_fail_system(error, window->path, "read");
}

fm_span fm_file_window_at(fm_file_window *window, uint64_t offset, size_t count)
{
    if (offset >= window->size || window->failure != 0) {
        return fm_span_of("");
    }
    const size_t most = (size_t)FM_MIN(window->size - offset, sizeof window->bytes);
    count = FM_MIN(count, most);
    if (offset < window->start || offset + count > window->start + window->held) {
        window->start = offset;
        window->held = FM_MIN(FM_MAX(count, SMALLEST_READ), most);
        if (!fm_read_at(window->descriptor, offset, window->bytes, window->held)) {
            window->failure = errno;
            return fm_span_of("");
        }
    }
    return (fm_span){window->bytes + (offset - window->start), count};
}

bool fm_file_window_number(fm_file_window *window, uint64_t offset, size_t width, uint64_t *number)
{
    const fm_span bytes = fm_file_window_at(window, offset, width);
    *number = fm_load(bytes.data, bytes.size);
    return bytes.size == width;
}

bool fm_file_window_starts_as(fm_file_window *window, const char *signature)
{
    const fm_span start = fm_file_window_at(window, 0, strlen(signature));
    return start.size > 0 && memcmp(start.data, signature, start.size) == 0;
}
