#include "io/output.h"

#include "io/file_kind.h"
#include "os/descriptor.h"
#include "os/folder.h"
#include "os/pipe_marks.h"
#include "random/random.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_LINKS = 40,
    LONGEST_PLAIN_NAME = 200, /* leaves room in 255 bytes for what a hidden name adds */
};

static size_t folder_size(const char *path)
{
    return fm_folder_of(fm_span_of(path)).size;
}

static bool take_text(fm_buffer *buffer, char **text, fm_error *error)
{
    fm_buffer_text(buffer);
    *text = buffer->data;
    return fm_buffer_check(buffer, error);
}

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static bool find_target(fm_output *output, fm_error *error)
{
    fm_buffer path = {0};
    fm_buffer_add_text(&path, output->name);
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        const ssize_t size = readlink(fm_buffer_text(&path), next, sizeof next);
        if (size <= 0) {
            break;
        }
        path.size = next[0] == '/' ? 0 : folder_size(fm_buffer_text(&path));
        fm_buffer_add(&path, next, (size_t)size);
    }
    return take_text(&path, &output->target, error);
}

static void add_hidden_stem(fm_buffer *path, const char *target)
{
    const size_t folder = folder_size(target);
    const fm_span base = fm_span_of(target + folder);
    fm_buffer_add(path, target, folder);
    fm_buffer_add_byte(path, '.');
    if (base.size <= LONGEST_PLAIN_NAME) {
        fm_buffer_add_span(path, base);
    } else {
        fm_buffer_add_format(path, "%016" PRIx64, (uint64_t)XXH3_64bits(base.data, base.size));
    }
}

bool fm_output_hidden_stem(const char *path, fm_buffer *stem, fm_error *error)
{
    fm_output output = {.name = path};
    const bool ok = find_target(&output, error);
    if (ok) {
        add_hidden_stem(stem, output.target);
    }
    free(output.target);
    return ok && fm_buffer_check(stem, error);
}

fm_span fm_stem_of_hidden(fm_span name)
{
    const size_t tail = strlen(".0123456789ab.part");
    const bool fits =
        name.size > tail && name.data[name.size - tail] == '.' && fm_span_ends_with(name, ".part");
    return (fm_span){name.data, fits ? name.size - tail : 0};
}

/* Containers on different machines may have one name, so the running kernel's id counts too. */
static uint64_t hash_host(void)
{
    char host[HOST_NAME_MAX + 64] = "";
    gethostname(host, HOST_NAME_MAX);
    fm_read_kernel_file("/proc/sys/kernel/random/boot_id", host + HOST_NAME_MAX,
                        sizeof host - HOST_NAME_MAX);
    return XXH3_64bits(host, sizeof host);
}

bool fm_output_run_mark(fm_run_mark *mark, fm_error *error)
{
    static fm_run_mark own;
    uint64_t drawn = 0;
    if (own.text[0] == '\0') {
        if (!fm_random_entropy(&drawn, error)) {
            return false;
        }
        snprintf(own.text, sizeof own.text, "%05" PRIx64 "%07" PRIx64, hash_host() >> 44,
                 drawn >> 36);
    }
    *mark = own;
    return true;
}

/*
 * One process always picks the same hidden name for a target. So two of its outputs that are one
 * file, through a link or on a disk that ignores case, collide here and not at the rename.
 */
static bool name_hidden(fm_output *output, fm_error *error)
{
    fm_run_mark mark;
    if (!fm_output_run_mark(&mark, error)) {
        return false;
    }
    fm_buffer path = {0};
    add_hidden_stem(&path, output->target);
    fm_buffer_add_format(&path, ".%s.part", mark.text);
    return take_text(&path, &output->hidden, error);
}

static bool refuse_existing(const char *path, fm_error *error)
{
    return fm_fail_at(error, path, 0, "already exists; use --force to replace it");
}

bool fm_output_check_absent(const char *path, fm_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno == ENOENT || fm_fail_system(error, path, "create");
    }
    return !S_ISREG(status.st_mode) || refuse_existing(path, error);
}

static bool open_hidden(fm_output *output, const struct stat *old, fm_error *error)
{
    if (output->replaces && output->keep_existing) {
        return refuse_existing(output->name, error);
    }
    /* Another run may have removed the old file just now. */
    if (output->replaces && access(output->name, W_OK) != 0 && errno != ENOENT) {
        return fm_fail_system(error, output->name, "replace");
    }
    if (!find_target(output, error) || !name_hidden(output, error)) {
        return false;
    }
    sigset_t before;
    fm_signals_hold(&before);
    output->descriptor =
        open(output->hidden, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, output->replaces ? 0600 : 0666);
    output->is_open = output->descriptor >= 0;
    if (output->is_open) {
        fm_cleanup_add(&output->cleanup, output->hidden, false);
    }
    fm_signals_release(&before);
    if (!output->is_open) {
        return errno == EEXIST ? fm_fail_at(error, output->name, 0,
                                            "is the same file as another output; give each its own")
                               : fm_fail_system(error, output->name, "create");
    }
    if (!output->replaces) {
        return true;
    }
    /* Only root may give a file away, but a member may keep its group. */
    const bool same_group = fchown(output->descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(output->descriptor, (uid_t)-1, old->st_gid) == 0;
    const mode_t mode = old->st_mode & (same_group ? 07777 : 0777);
    return fchmod(output->descriptor, mode) == 0 || errno == EPERM || errno == ENOTSUP ||
           fm_fail_system(error, output->name, "keep the mode");
}

bool fm_names_descriptor(const char *path)
{
    const fm_span name = fm_span_of(path);
    return fm_span_is(name, "/dev/stdout") || fm_span_is(name, "/dev/stderr") ||
           fm_span_starts_with(name, "/dev/fd/") || fm_span_starts_with(name, "/proc/self/fd/");
}

static bool open_path(fm_output *output, fm_error *error)
{
    struct stat old;
    const bool exists = stat(output->name, &old) == 0;
    if (!exists && (errno != ENOENT || output->name[0] == '\0')) {
        return fm_fail_system(error, output->name, "create");
    }
    if (!exists || (S_ISREG(old.st_mode) && !fm_names_descriptor(output->name))) {
        output->replaces = exists;
        return open_hidden(output, &old, error);
    }
    output->descriptor =
        open(output->name, O_WRONLY | O_CLOEXEC | (S_ISREG(old.st_mode) ? O_APPEND : 0));
    output->is_open = output->descriptor >= 0;
    if (output->is_open) {
        fm_pipe_begin(output->descriptor);
    }
    return output->is_open || fm_fail_system(error, output->name, "write");
}

bool fm_output_open(fm_output *output, const char *path, const fm_output_options *options,
                    fm_error *error)
{
    *output = (fm_output){.name = path,
                          .keep_existing = options->keep_existing,
                          .durable = options->durable,
                          .in_set = options->in_set};
    const char *kind = options->template != NULL ? options->template : path != NULL ? path : "";
    const fm_compression compression = fm_compression_of_name(kind);
    if (options->is_packed && compression != FM_COMPRESSION_NONE) {
        return fm_fail_usage(
            error,
            "Parquet is compressed inside; end the name in .parquet, and choose with --codec");
    }
    if ((!options->is_packed && !fm_check_output_name(kind, error)) ||
        !fm_check_level(compression, options->level, error)) {
        return false;
    }
    if (fm_is_standard_stream(path)) {
        output->name = "standard output";
        output->descriptor = STDOUT_FILENO;
        output->is_open = true;
        fm_widen_pipe(STDOUT_FILENO);
    } else if (!open_path(output, error)) {
        return false;
    }
    const bool will_sync =
        output->hidden != NULL && (output->replaces || output->durable || output->in_set);
    const fm_sink_options sink = {compression,
                                  options->checksum,
                                  options->buffer_size,
                                  options->background,
                                  options->level,
                                  will_sync,
                                  .is_one_of_many = options->is_one_of_many};
    return fm_sink_open(&output->sink, output->descriptor, output->name, &sink, error);
}

bool fm_output_finish(fm_output *output, fm_error *error)
{
    return output->in_set && output->is_open && output->sink.writes_behind
               ? fm_sink_end(&output->sink, error)
               : fm_output_settle(output, error);
}

bool fm_output_settle(fm_output *output, fm_error *error)
{
    if (!output->is_open) {
        return true;
    }
    if (!fm_sink_finish(&output->sink, error)) {
        return false;
    }
    fm_sink_free(&output->sink);
    if ((output->replaces || output->durable) && !output->in_set &&
        fsync(output->descriptor) != 0 && errno != EINVAL) {
        return fm_fail_system(error, output->name, "sync");
    }
    output->is_open = false;
    return close(output->descriptor) == 0 || fm_fail_system(error, output->name, "close");
}

/* A file that took a write-only mode from the one it replaces can be opened only for writing. */
bool fm_output_sync(const fm_output *output, fm_error *error)
{
    int descriptor = open(output->hidden, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == EACCES) {
        descriptor = open(output->hidden, O_WRONLY | O_CLOEXEC);
    }
    const bool ok = (descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL)) ||
                    fm_fail_system(error, output->name, "sync");
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok;
}

static bool flush_direct(void *context, fm_error *error)
{
    fm_output *output = context;
    return !output->is_open || output->hidden != NULL || fm_sink_flush(&output->sink, error);
}

fm_wait_hook fm_output_wait_hook(fm_output *output)
{
    return (fm_wait_hook){flush_direct, output};
}

void fm_output_close(fm_output *output)
{
    fm_error second_failure;
    flush_direct(output, &second_failure);
    fm_sink_free(&output->sink);
    if (output->is_open) {
        close(output->descriptor);
    }
    fm_cleanup_remove(&output->cleanup);
    free(output->hidden);
    free(output->target);
    *output = (fm_output){.sink = output->sink, .name = output->name};
}

bool fm_print(fm_span text, fm_error *error)
{
    fm_output output;
    const bool ok = fm_output_open(&output, NULL, &(fm_output_options){0}, error) &&
                    fm_sink_write(&output.sink, text, error) && fm_output_finish(&output, error);
    fm_output_close(&output);
    return ok;
}
