#include "io/sink.h"

#include "io/compressor.h"
#include "os/descriptor.h"
#include "os/mount.h"
#include "os/pool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    DEFAULT_BUFFER = 256 << 10,
    DISK_BATCH = 8 << 20,
};

/* It writes one buffer while the caller fills the other. */
struct fm_sink_background {
    fm_task task;
    size_t size;
    bool failed;
    fm_error error;
    char *buffer;
};

bool fm_check_level(fm_compression compression, int level, fm_error *error)
{
    if (level == 0) {
        return true;
    }
    if (compression == FM_COMPRESSION_NONE) {
        return fm_fail_usage(error,
                             "--level needs a compressed output; end its name in .gz or .zst");
    }
    const bool gzip = compression == FM_COMPRESSION_GZIP;
    const int most = gzip ? FM_MOST_GZIP_LEVEL : FM_MOST_ZSTD_LEVEL;
    return (level > 0 && level <= most) ||
           fm_fail_usage(error, "--level must be from 1 to %d for %s", most,
                         gzip ? "gzip" : "zstd");
}

size_t fm_compressor_size(fm_compression compression, int level)
{
    if (compression == FM_COMPRESSION_NONE) {
        return 0;
    }
    return FM_COMPRESSOR_BLOCK + (compression == FM_COMPRESSION_GZIP ? fm_gzip_writer_size()
                                                                     : fm_zstd_writer_size(level));
}

/* This only starts the writing. A fault in it shows when the file is synced. */
static void hurry_to_disk(fm_sink *sink)
{
    if (sink->will_sync && sink->file_bytes - sink->hurried >= (sink->is_ending ? 1 : DISK_BATCH)) {
        sync_file_range(sink->descriptor, (off_t)sink->hurried, 0, SYNC_FILE_RANGE_WRITE);
        sink->hurried = sink->file_bytes;
    }
}

static bool write_out(void *context, fm_span bytes, fm_error *error)
{
    fm_sink *sink = context;
    if (sink->hash != NULL && !sink->has_draft) {
        XXH64_update(sink->hash, bytes.data, bytes.size);
    }
    sink->file_bytes += bytes.size;
    if (!fm_write_all(sink->descriptor, bytes)) {
        return fm_fail_system(error, sink->name, "write");
    }
    hurry_to_disk(sink);
    return true;
}

bool fm_sink_open(fm_sink *sink, int descriptor, const char *name, const fm_sink_options *options,
                  fm_error *error)
{
    *sink = (fm_sink){.name = name, .descriptor = descriptor, .will_sync = options->will_sync};
    if (!fm_check_level(options->compression, options->level, error)) {
        return false;
    }
    size_t capacity = options->buffer_size == 0 ? DEFAULT_BUFFER : options->buffer_size;
    if (options->compression == FM_COMPRESSION_NONE) {
        struct stat status;
        sink->writes_behind = options->background && fm_pool_size() > 1 &&
                              fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    } else {
        const fm_compressor_target target = {write_out, sink};
        capacity = FM_COMPRESSOR_BLOCK;
        sink->compressor = options->compression == FM_COMPRESSION_GZIP
                               ? fm_gzip_writer(options->level, target)
                               : fm_zstd_writer(options->level, options->is_one_of_many, target);
        if (sink->compressor == NULL) {
            return fm_fail_memory(error);
        }
    }
    if (options->checksum) {
        sink->hash = XXH64_createState();
        if (sink->hash == NULL) {
            return fm_fail_memory(error);
        }
        XXH64_reset(sink->hash, 0);
    }
    sink->buffer = malloc(capacity);
    sink->capacity = sink->buffer == NULL ? 0 : capacity;
    return sink->buffer != NULL || fm_fail_memory(error);
}

static void write_behind(void *context, size_t thread)
{
    (void)thread;
    fm_sink *sink = context;
    struct fm_sink_background *behind = sink->background;
    behind->failed = !write_out(sink, (fm_span){behind->buffer, behind->size}, &behind->error);
}

/* Waits for what was sent before, and says whether all went well so far. */
static bool catch_up(fm_sink *sink, fm_error *error)
{
    if (sink->background != NULL) {
        fm_task_wait(&sink->background->task);
        if (sink->background->failed) {
            *error = sink->background->error;
            return false;
        }
    }
    return !sink->broken ||
           fm_fail_at(error, sink->name, 0, "cannot write after an earlier failure");
}

static bool pass_on(fm_sink *sink, fm_span bytes, bool is_last, fm_error *error)
{
    fm_compressor *compressor = sink->compressor;
    sink->flushed += bytes.size;
    sink->broken = !catch_up(sink, error) ||
                   !(compressor != NULL ? compressor->put(compressor, bytes, is_last, error)
                                        : write_out(sink, bytes, error));
    return !sink->broken;
}

static bool empty_buffer(fm_sink *sink, bool is_last, fm_error *error)
{
    const fm_span bytes = {sink->buffer, sink->used};
    sink->used = 0;
    return pass_on(sink, bytes, is_last, error);
}

static bool hand_over_buffer(fm_sink *sink, fm_error *error)
{
    if (sink->background == NULL) {
        sink->background = calloc(1, sizeof *sink->background);
        if (sink->background == NULL) {
            return fm_fail_memory(error);
        }
        sink->background->task = (fm_task){.run = write_behind, .context = sink, .urgent = true};
        sink->background->buffer = malloc(sink->capacity);
    }
    struct fm_sink_background *behind = sink->background;
    if (!(behind->buffer != NULL || fm_fail_memory(error)) || !catch_up(sink, error)) {
        return false;
    }
    char *const full = sink->buffer;
    sink->buffer = behind->buffer;
    behind->buffer = full;
    behind->size = sink->used;
    sink->flushed += sink->used;
    sink->used = 0;
    fm_task_start(&behind->task);
    return true;
}

/* A block leaves only when it is full and more follows, as a compressor needs. */
bool fm_sink_write_large(fm_sink *sink, fm_span bytes, fm_error *error)
{
    if (sink->compressor == NULL && !sink->writes_behind && bytes.size >= FM_LARGE_WRITE) {
        return empty_buffer(sink, false, error) && pass_on(sink, bytes, false, error);
    }
    while (bytes.size > 0) {
        if (sink->used == sink->capacity &&
            !(sink->writes_behind ? hand_over_buffer(sink, error)
                                  : empty_buffer(sink, false, error))) {
            return false;
        }
        const size_t size = FM_MIN(bytes.size, sink->capacity - sink->used);
        if (size < sink->capacity || size == bytes.size || sink->writes_behind) {
            memcpy(sink->buffer + sink->used, bytes.data, size);
            sink->used += size;
        } else if (!pass_on(sink, (fm_span){bytes.data, size}, false, error)) {
            return false;
        }
        bytes = fm_span_after(bytes, size);
    }
    return true;
}

bool fm_sink_flush(fm_sink *sink, fm_error *error)
{
    return sink->compressor != NULL || sink->used == 0 || empty_buffer(sink, false, error);
}

bool fm_sink_write_draft(fm_sink *sink, fm_span header, fm_error *error)
{
    sink->has_draft = true;
    if (sink->compressor != NULL || (fcntl(sink->descriptor, F_GETFL) & O_ACCMODE) != O_RDWR) {
        return fm_fail_at(error, sink->name, 0,
                          "is no plain file, and this format's header is filled in last; write to "
                          "a file");
    }
    return fm_mount_check_rewrite(sink->descriptor, sink->name, error) &&
           fm_sink_write(sink, header, error);
}

bool fm_sink_replace_draft(fm_sink *sink, fm_span header, fm_error *error)
{
    if (!empty_buffer(sink, false, error)) {
        return false;
    }
    if (!fm_write_at(sink->descriptor, 0, header)) {
        return fm_fail_system(error, sink->name, "write");
    }
    for (uint64_t at = 0; sink->hash != NULL && at < sink->file_bytes; at += sink->capacity) {
        const size_t size = (size_t)FM_MIN(sink->file_bytes - at, (uint64_t)sink->capacity);
        if (!fm_read_at(sink->descriptor, at, sink->buffer, size)) {
            return fm_fail_system(error, sink->name, "read back");
        }
        XXH64_update(sink->hash, sink->buffer, size);
    }
    return true;
}

bool fm_sink_end(fm_sink *sink, fm_error *error)
{
    if (!sink->writes_behind) {
        return true;
    }
    const bool ok = catch_up(sink, error);
    sink->is_ending = true;
    return ok && hand_over_buffer(sink, error);
}

bool fm_sink_finish(fm_sink *sink, fm_error *error)
{
    if (!empty_buffer(sink, true, error)) {
        return false;
    }
    sink->is_ending = true;
    hurry_to_disk(sink);
    if (sink->hash != NULL) {
        sink->xxh64 = XXH64_digest(sink->hash);
    }
    return true;
}

void fm_sink_free(fm_sink *sink)
{
    if (sink->background != NULL) {
        fm_task_wait(&sink->background->task);
        free(sink->background->buffer);
        free(sink->background);
    }
    if (sink->compressor != NULL) {
        sink->compressor->close(sink->compressor);
    }
    XXH64_freeState(sink->hash);
    free(sink->buffer);
    *sink = (fm_sink){.name = sink->name,
                      .flushed = sink->flushed,
                      .file_bytes = sink->file_bytes,
                      .xxh64 = sink->xxh64};
}
