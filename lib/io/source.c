#include "io/source.h"

#include "io/file_kind.h"
#include "io/read_ahead.h"
#include "os/descriptor.h"
#include "os/pipe_marks.h"
#include "os/pool.h"
#include "text/number.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_MAPPED = 1 << 20,
    GZIP_HEADER = 10,
    LONGEST_MAGIC = 10, /* of a compression */
};

static fm_codec *(*const decompressors[])(fm_error *error) = {
    [FM_COMPRESSION_GZIP] = fm_gzip_reader,
    [FM_COMPRESSION_ZSTD] = fm_zstd_reader,
    [FM_COMPRESSION_XZ] = fm_xz_reader,
    [FM_COMPRESSION_BZIP2] = fm_bzip2_reader,
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

const char *fm_source_name(const char *path)
{
    return fm_is_standard_stream(path) ? "standard input" : path;
}

static bool fail_to_open(const char *name, fm_error *error)
{
    const bool is_pattern = errno == ENOENT && strchr(name, '*') != NULL;
    (void)fm_fail_system(error, name, "open");
    if (is_pattern) {
        fm_error_append(error,
                        "; either no file matches, or quotes kept the pattern from the shell");
    }
    return false;
}

bool fm_source_status(const char *path, struct stat *status, fm_error *error)
{
    if ((fm_is_standard_stream(path) ? fstat(STDIN_FILENO, status) : stat(path, status)) != 0) {
        return fail_to_open(fm_source_name(path), error);
    }
    return !S_ISDIR(status->st_mode) ||
           fm_fail_at(error, fm_source_name(path), 0, "is a directory; name the files in it");
}

/* Files under /sys hold less than their size says, so sizes are compared, and not bytes read. */
static bool check_not_shrunk(const fm_source *source, fm_error *error)
{
    struct stat now;
    if (!S_ISREG(source->status.st_mode)) {
        return true;
    }
    if (fstat(source->descriptor, &now) != 0) {
        return fm_fail_system(error, source->name, "read");
    }
    return now.st_size >= source->status.st_size ||
           fm_fail_at(error, source->name, 0,
                      "shrank while it was being read; run again when nothing is writing to it");
}

/* Here and below, a `would_wait` of NULL allows waiting. */
static bool read_file(fm_source *source, fm_codec_output *out, bool *would_wait, fm_error *error)
{
    const fm_wait_hook *hook = &source->before_wait;
    if (source->file_ended) {
        return true;
    }
    if (!S_ISREG(source->status.st_mode) && (would_wait != NULL || hook->call != NULL) &&
        !fm_is_readable(source->descriptor)) {
        if (would_wait != NULL) {
            *would_wait = true;
            return true;
        }
        if (!hook->call(hook->context, error)) {
            return false;
        }
    }
    if (!fm_read_some(source->descriptor, out->data, out->capacity, &out->size)) {
        return fm_fail_system(error, source->name, "read");
    }
    if (out->size == 0 && !check_not_shrunk(source, error)) {
        return false;
    }
    if (out->size == 0 && S_ISFIFO(source->status.st_mode) &&
        fm_pipe_is_unfinished(source->descriptor)) {
        source->writer_failed = true;
        return fm_fail_at(error, source->name, 0,
                          "an earlier command in the pipe failed, so this input is not complete");
    }
    source->file_bytes += out->size;
    source->file_ended = out->size == 0;
    return true;
}

static bool is_waiting(const bool *would_wait)
{
    return would_wait != NULL && *would_wait;
}

static bool extend(fm_source *source, size_t level, fm_buffer *buffer, size_t used, bool *ended,
                   bool *would_wait, fm_error *error);

static bool decode(fm_source *source, size_t level, fm_codec_output *out, bool *would_wait,
                   fm_error *error)
{
    fm_source_stage *stage = &source->stages[level - 1];
    while (!is_waiting(would_wait)) {
        fm_span in = fm_span_after(fm_buffer_span(&stage->input), stage->used);
        const size_t offered = in.size;
        if (!stage->codec->step(stage->codec, &in, out, error)) {
            return false;
        }
        stage->used += offered - in.size;
        if (out->size > 0) {
            return true;
        }
        if (in.size < offered) {
            continue;
        }
        if (stage->input_ended) {
            return stage->codec->finish(stage->codec, in, out, error);
        }
        const size_t used = stage->used;
        stage->used = 0;
        if (!extend(source, level - 1, &stage->input, used, &stage->input_ended, would_wait,
                    error)) {
            return false;
        }
    }
    return true;
}

/* Gives the next bytes out of the first `level` stages; none only at the end, or for waiting. */
static bool pull(fm_source *source, size_t level, fm_codec_output *out, bool *would_wait,
                 fm_error *error)
{
    if (level == 0) {
        return read_file(source, out, would_wait, error);
    }
    if (level == 1 && source->ahead != NULL) {
        return fm_read_ahead_next(source->ahead, out, &source->position, error);
    }
    const bool ok = decode(source, level, out, would_wait, error);
    if (level == 1) {
        source->position = source->file_bytes;
    }
    return ok;
}

/* Drops the first `used` bytes of a buffer, then adds a part from `level`. */
static bool extend(fm_source *source, size_t level, fm_buffer *buffer, size_t used, bool *ended,
                   bool *would_wait, fm_error *error)
{
    if (used > 0 && buffer->data != NULL) {
        buffer->size -= used;
        memmove(buffer->data, buffer->data + used, buffer->size);
    }
    fm_codec_output out = {fm_buffer_reserve(buffer, FM_PART_SIZE), 0, FM_PART_SIZE};
    if (out.data == NULL) {
        return fm_fail_memory(error);
    }
    if (!pull(source, level, &out, would_wait, error)) {
        return false;
    }
    buffer->size += out.size;
    *ended = out.size == 0 && !is_waiting(would_wait);
    return true;
}

static bool fill(fm_source *source, bool *would_wait, fm_error *error)
{
    if (source->ended) {
        return true;
    }
    const bool ok =
        extend(source, source->stage_count, &source->buffer,
               source->buffer.size - source->window.size, &source->ended, would_wait, error);
    source->window = fm_buffer_span(&source->buffer);
    return ok;
}

bool fm_source_fill(fm_source *source, fm_error *error)
{
    return fill(source, NULL, error);
}

bool fm_source_fill_ready(fm_source *source, bool *would_wait, fm_error *error)
{
    *would_wait = false;
    return fill(source, would_wait, error);
}

bool fm_source_take(fm_source *source, size_t count, fm_buffer *into, fm_span *text,
                    fm_error *error)
{
    *text = (fm_span){source->window.data, count};
    if (source->mapping != NULL) {
        fm_source_consume(source, count);
        return true;
    }
    fm_buffer_clear(into);
    fm_buffer_add_span(into, fm_span_after(source->window, count));
    if (!fm_buffer_check(into, error)) {
        return false;
    }
    const fm_buffer rest = *into;
    *into = source->buffer;
    source->buffer = rest;
    source->window = fm_buffer_span(&source->buffer);
    source->consumed += count;
    return true;
}

bool fm_source_can_jump(const fm_source *source)
{
    return S_ISREG(source->status.st_mode) && source->stage_count == 0 && source->mapping == NULL;
}

void fm_source_jump(fm_source *source, uint64_t count)
{
    const size_t in_window = (size_t)FM_MIN(count, (uint64_t)source->window.size);
    fm_source_consume(source, in_window);
    if (count > in_window) {
        source->consumed += count - in_window;
        source->file_bytes = source->consumed;
        lseek(source->descriptor, (off_t)fm_source_offset(source), SEEK_SET);
    }
}

static bool decompress_part(void *context, fm_codec_output *out, uint64_t *position,
                            fm_error *error)
{
    fm_source *source = context;
    const bool ok = decode(source, 1, out, NULL, error);
    *position = source->file_bytes;
    return ok;
}

/* Without the memory for it, the file is decompressed as it is read. */
void fm_source_read_ahead(fm_source *source)
{
    if (source->ahead == NULL && source->is_compressed && S_ISREG(source->status.st_mode) &&
        !source->ended && fm_pool_size() > 1) {
        source->ahead = fm_read_ahead_new(decompress_part, source);
    }
    if (source->ahead != NULL) {
        fm_read_ahead_resume(source->ahead);
    }
}

/* What was read so far becomes the new stage's input. */
static bool add_stage(fm_source *source, fm_codec *codec)
{
    if (codec == NULL) {
        return false;
    }
    source->stages[source->stage_count++] =
        (fm_source_stage){codec, source->buffer, 0, source->ended};
    source->buffer = (fm_buffer){0};
    source->window = fm_buffer_span(&source->buffer);
    source->ended = false;
    return true;
}

/* Reads no further than it must, so that a slow pipe is not kept waiting. */
static bool identify(fm_source *source, fm_file_kind *kind, fm_error *error)
{
    for (;;) {
        *kind = fm_file_kind_of(source->window);
        if (!kind->undecided || source->ended) {
            return true;
        }
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
}

static bool add_decoders(fm_source *source, const fm_source_options *options, fm_error *error)
{
    fm_file_kind kind;
    if (!identify(source, &kind, error)) {
        return false;
    }
    /* A compressed file may be cut or damaged in its magic number. A browser may have unpacked it.
     */
    const fm_span start = {source->window.data, FM_MIN(source->window.size, (size_t)GZIP_HEADER)};
    if (kind.compression == FM_COMPRESSION_NONE && kind.refusal == NULL &&
        options->encoding == NULL &&
        (kind.undecided || (!options->any_bytes && fm_span_find(start, '\0') != FM_NONE))) {
        kind.compression = fm_compression_of_name(source->name);
    }
    if (kind.compression != FM_COMPRESSION_NONE) {
        source->is_compressed = true;
        if (!add_stage(source, decompressors[kind.compression](error)) ||
            !identify(source, &kind, error)) {
            return false;
        }
        if (kind.compression != FM_COMPRESSION_NONE) {
            kind.refusal = "is compressed twice; decompress it once first, as with 'gzip -dc'";
        }
    }
    source->packed_as = kind.packed_as;
    if (kind.packed_as != NULL && options->takes_packed) {
        return true;
    }
    if (options->encoding != NULL) {
        return add_stage(source, fm_encoding_reader(options->encoding, error));
    }
    return kind.refusal == NULL || options->any_bytes || fm_fail(error, "%s", kind.refusal);
}

/* A file that cannot be mapped, or was entered part way, is simply read. */
static void map_file(fm_source *source)
{
    const size_t size = (size_t)source->status.st_size;
    if (source->stage_count > 0 || !S_ISREG(source->status.st_mode) || size < SMALLEST_MAPPED ||
        source->start != 0) {
        return;
    }
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, source->descriptor, 0);
    if (mapping != MAP_FAILED) {
        lseek(source->descriptor, (off_t)size, SEEK_SET);
        source->mapping = mapping;
        source->window = (fm_span){mapping, size};
        source->ended = true;
    }
}

uint64_t fm_source_mappable_size(const char *path)
{
    struct stat status;
    fm_error ignored;
    if (!fm_source_status(path, &status, &ignored) || !S_ISREG(status.st_mode) ||
        status.st_size < SMALLEST_MAPPED) {
        return 0;
    }
    char start[LONGEST_MAGIC];
    const bool is_named = !fm_is_standard_stream(path);
    const int descriptor = is_named ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    const bool is_compressed =
        descriptor >= 0 && fm_read_at(descriptor, 0, start, sizeof start) &&
        fm_file_kind_of((fm_span){start, sizeof start}).compression != FM_COMPRESSION_NONE;
    if (is_named && descriptor >= 0) {
        close(descriptor);
    }
    return is_compressed ? 0 : (uint64_t)status.st_size;
}

static bool drop_byte_order_mark(fm_source *source, fm_error *error)
{
    while (!source->ended && source->window.size < strlen(byte_order_mark) &&
           memcmp(source->window.data, byte_order_mark, source->window.size) == 0) {
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
    if (fm_span_starts_with(source->window, byte_order_mark)) {
        fm_source_consume(source, strlen(byte_order_mark));
    }
    return true;
}

bool fm_source_open(fm_source *source, const char *path, const fm_source_options *options,
                    fm_error *error)
{
    *source = (fm_source){.name = fm_source_name(path),
                          .window = fm_span_of(""),
                          .descriptor = STDIN_FILENO,
                          .before_wait = options->before_wait};
    if (!fm_is_standard_stream(path)) {
        source->descriptor = open(path, O_RDONLY | O_CLOEXEC);
        source->owns_descriptor = source->descriptor >= 0;
    }
    if (source->descriptor < 0 || fstat(source->descriptor, &source->status) != 0) {
        return fail_to_open(source->name, error);
    }
    if (S_ISFIFO(source->status.st_mode)) {
        fm_widen_pipe(source->descriptor);
    } else if (S_ISREG(source->status.st_mode) && !source->owns_descriptor) {
        const off_t start = lseek(source->descriptor, 0, SEEK_CUR);
        source->start = start < 0 ? 0 : (uint64_t)start;
    }
    bool ok = add_decoders(source, options, error);
    if (ok && options->map) {
        map_file(source);
    }
    ok = ok && drop_byte_order_mark(source, error);
    if (!ok && error->kind != FM_ERROR_USAGE) {
        fm_error_locate(error, source->name, source->stage_count > 0);
    }
    return ok;
}

uint64_t fm_source_position(const fm_source *source)
{
    return source->stage_count == 0 ? source->consumed : source->position;
}

void fm_source_close(fm_source *source)
{
    fm_read_ahead_free(source->ahead);
    for (size_t i = 0; i < source->stage_count; i++) {
        source->stages[i].codec->close(source->stages[i].codec);
        fm_buffer_free(&source->stages[i].input);
    }
    if (source->mapping != NULL && !source->keeps_mapping) {
        munmap(source->mapping, (size_t)source->status.st_size);
    }
    if (source->owns_descriptor) {
        close(source->descriptor);
    }
    fm_buffer_free(&source->buffer);
    *source = (fm_source){.name = source->name};
}

bool fm_source_fill_whole(fm_source *source, size_t limit, fm_error *error)
{
    bool ok = true;
    while (ok && !source->ended && source->window.size <= limit) {
        ok = fm_source_fill(source, error);
    }
    if (ok && source->window.size > limit) {
        ok = fm_fail(error, "is over the limit of %s", fm_describe_size(limit).text);
    }
    if (!ok) {
        fm_error_locate(error, source->name, 0);
    }
    return ok;
}

bool fm_read_file(const char *path, size_t limit, fm_buffer *contents, fm_error *error)
{
    fm_source source;
    bool ok = fm_source_open(&source, path, &(fm_source_options){0}, error) &&
              fm_source_fill_whole(&source, limit, error);
    if (ok) {
        fm_buffer_add_span(contents, source.window);
        ok = fm_buffer_check(contents, error);
    }
    if (!ok) {
        fm_error_locate(error, source.name, 0);
    }
    fm_source_close(&source);
    return ok;
}
