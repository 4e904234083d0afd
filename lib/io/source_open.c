/* Opening a source: finding what its bytes are, and which decoders they need. */
#include "io/file_kind.h"
#include "io/read_ahead.h"
#include "io/source.h"
#include "os/descriptor.h"
#include "text/utf8.h"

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
    /* A compressed file's magic number may be cut or damaged, or a browser has unpacked it. */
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
    while (!source->ended && source->window.size < strlen(FM_BYTE_ORDER_MARK) &&
           memcmp(source->window.data, FM_BYTE_ORDER_MARK, source->window.size) == 0) {
        if (!fm_source_fill(source, error)) {
            return false;
        }
    }
    if (fm_span_starts_with(source->window, FM_BYTE_ORDER_MARK)) {
        fm_source_consume(source, strlen(FM_BYTE_ORDER_MARK));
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
