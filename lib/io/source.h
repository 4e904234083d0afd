/*
 * A file or standard input as a window on its decoded bytes: compression is undone, the
 * encoding is converted, and a UTF-8 byte order mark is dropped.
 *
 *     fm_source_open(&source, path, &options, error);
 *     look at source.window, fm_source_consume what is done with, fm_source_fill for more,
 *     until source.ended;
 *     fm_source_close(&source);
 *
 * Filling may move the window, so pointers into it last only until then, unless it is mapped.
 */
#ifndef FM_IO_SOURCE_H
#define FM_IO_SOURCE_H

#include "base/buffer.h"
#include "io/codec.h"

#include <sys/stat.h>

/* Called before a read that would block, so that output can be flushed first. */
typedef struct {
    bool (*call)(void *context, fm_error *error);
    void *context;
} fm_wait_hook;

typedef struct {
    const char *encoding; /* NULL to take the bytes as they are */
    bool any_bytes;       /* do not refuse tar, zip, UTF-16 and the like */
    bool map;             /* map the file whole if it is large, regular and plain */
    fm_wait_hook before_wait;
    bool takes_packed; /* do not refuse a file that is `packed_as` something, nor convert it */
} fm_source_options;

typedef struct {
    fm_codec *codec;
    fm_buffer input;
    size_t used;
    bool input_ended;
} fm_source_stage;

typedef struct {
    const char *name; /* for messages */
    fm_span window;
    bool ended;        /* nothing follows the window */
    uint64_t consumed; /* decoded bytes before the window */
    struct stat status;
    void *mapping;         /* of status.st_size bytes, or NULL */
    const char *packed_as; /* as in fm_file_kind */
    bool keeps_mapping;    /* set by a caller that will unmap it itself */

    int descriptor;
    bool owns_descriptor;
    bool file_ended;
    uint64_t start;      /* the file's offset when it was opened */
    uint64_t file_bytes; /* read or jumped over since then */
    uint64_t position;   /* `file_bytes` as of the last bytes that the first stage gave */
    bool is_compressed;
    bool writer_failed; /* it is a pipe, and reading has met the mark of that */
    struct fm_read_ahead *ahead;
    fm_wait_hook before_wait;
    fm_buffer buffer;
    fm_source_stage stages[2];
    size_t stage_count;
} fm_source;

static inline bool fm_is_standard_stream(const char *path)
{
    return path == NULL || strcmp(path, "-") == 0;
}

/* The path, or "standard input". */
const char *fm_source_name(const char *path);

/* stat(2) for a path that may be "-". */
bool fm_source_status(const char *path, struct stat *status, fm_error *error);

/* The size of a file that the option `map` would map, and 0 for any other. */
uint64_t fm_source_mappable_size(const char *path);

/* `path` must outlive the source. Close it after a failure too. */
bool fm_source_open(fm_source *source, const char *path, const fm_source_options *options,
                    fm_error *error);

/*
 * Adds at least a byte to the window, or sets `ended`. A decoder's error is left to be located. A
 * regular file must not end shorter than it was when it was opened.
 */
bool fm_source_fill(fm_source *source, fm_error *error);

/* The same, but if a pipe or terminal has nothing yet, it sets `would_wait` and calls no hook. */
bool fm_source_fill_ready(fm_source *source, bool *would_wait, fm_error *error);

static inline void fm_source_consume(fm_source *source, size_t count)
{
    source->window = fm_span_after(source->window, count);
    source->consumed += count;
}

/*
 * Consumes the window's first `count` bytes and points `text` at them. They are not copied: `into`
 * and the source swap their memory, so the rest of the old window follows them there. A mapped
 * source leaves `into` alone.
 */
bool fm_source_take(fm_source *source, size_t count, fm_buffer *into, fm_span *text,
                    fm_error *error);

/* Whether the bytes are those of a regular file that is not mapped, so that pread can get them. */
bool fm_source_can_jump(const fm_source *source);

/* For such a source: the file offset of the window's start. */
static inline uint64_t fm_source_offset(const fm_source *source)
{
    return source->start + source->consumed;
}

/* For such a source: consumes `count` bytes, and does not read those that are past the window. */
void fm_source_jump(fm_source *source, uint64_t count);

/*
 * Has a compressed regular file decompressed ahead by the pool, within the bound that read_ahead.h
 * states. The source must not move afterwards, and only the main thread may use it. This does
 * nothing to other sources. It may be called again, and then resumes work that has paused.
 */
void fm_source_read_ahead(fm_source *source);

/* How far into the file itself the work has come, for progress. */
uint64_t fm_source_position(const fm_source *source);

/* Harmless on a zeroed or closed source. */
void fm_source_close(fm_source *source);

/* Fills the window with all that is left, which may be at most `limit` long. Locates its error. */
bool fm_source_fill_whole(fm_source *source, size_t limit, fm_error *error);

/* Appends the decoded bytes of a whole file, which may be at most `limit` long. */
bool fm_read_file(const char *path, size_t limit, fm_buffer *contents, fm_error *error);

#endif
