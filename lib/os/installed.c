#include "os/installed.h"

#include <limits.h>
#include <unistd.h>

bool fm_add_installed_folder(fm_buffer *path, fm_error *error)
{
    static const char link[] = "/proc/self/exe";
    char program[PATH_MAX];
    const ssize_t read = readlink(link, program, sizeof program);
    if (read < 0) {
        return fm_fail_system(error, link, "find the installed files");
    }
    size_t size = (size_t)read;
    for (int slashes = 0; size > 0 && slashes < 2;) {
        slashes += program[--size] == '/';
    }
    fm_buffer_add(path, program, size);
    fm_buffer_add_text(path, "/share/feedmill/");
    return fm_buffer_check(path, error);
}
