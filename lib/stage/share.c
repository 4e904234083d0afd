#include "stage/share.h"

#include <stdlib.h>

static bool weigh(const char *path, const char *reason, fm_weighed_file *file, fm_error *error)
{
    struct stat status;
    if (!fm_source_status(path, &status, error)) {
        return false;
    }
    file->bytes = (uint64_t)status.st_size;
    file->modified =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return S_ISREG(status.st_mode) ||
           fm_fail_at(error, path, 0, "is not a regular file, and %s; save it to one", reason);
}

fm_weighed_file *fm_weigh_files(const fm_input *input, const char *reason, fm_error *error)
{
    fm_weighed_file *files = fm_allocate(fm_input_count(input), sizeof *files, error);
    bool ok = files != NULL;
    for (size_t i = 0; ok && i < fm_input_count(input); i++) {
        ok = weigh(fm_input_path(input, i), reason, &files[i], error);
    }
    if (!ok) {
        free(files);
    }
    return ok ? files : NULL;
}

/* Where `tasks` shares of weight `most` or less end. A file weighs one more than its size. */
static size_t end_of_shares(const fm_weighed_file *files, size_t count, uint64_t tasks,
                            uint64_t most)
{
    size_t end = 0;
    for (uint64_t task = 0; task < tasks && end < count; task++) {
        for (uint64_t left = most; end < count && files[end].bytes < left; end++) {
            left -= files[end].bytes + 1;
        }
    }
    return end;
}

fm_file_share fm_share_of(const fm_weighed_file *files, size_t count, uint64_t task, uint64_t tasks)
{
    uint64_t low = 1;
    uint64_t high = UINT64_MAX;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (end_of_shares(files, count, tasks, middle) == count) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return (fm_file_share){end_of_shares(files, count, task, low),
                           end_of_shares(files, count, task + 1, low)};
}
