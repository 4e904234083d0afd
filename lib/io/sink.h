/*
 * Buffered, checked writing to a descriptor, with compression and a checksum if asked. All data
 * leaves the kit through a sink. Most callers want the one inside an fm_output.
 *
 * Compressed bytes depend only on what was written, never on how it was cut into calls. A sink
 * that compresses or writes in the background uses the pool, so it belongs to the main thread.
 */
#ifndef FM_IO_SINK_H
#define FM_IO_SINK_H

#include "io/codec.h"

enum {
    FM_LARGE_WRITE = 64 << 10, /* from here on, a system call costs less than a copy */
};

typedef struct {
    fm_compression compression; /* none, gzip or zstd */
    bool checksum;
    size_t buffer_size; /* 0 for the default */
    bool background;    /* the pool may hash and write, if this is a plain regular file */
    int level;          /* of compression; 0 for the default */
    bool will_sync;     /* so the disk is set to work as the bytes come */
    /* Any number like it may be open, so it starts no threads. This changes zstd's bytes. */
    bool is_one_of_many;
} fm_sink_options;

typedef struct {
    char *buffer;
    size_t used;
    size_t capacity;
    const char *name;
    int descriptor;
    bool broken;         /* a write failed, so nothing more is tried */
    uint64_t flushed;    /* bytes that have left the buffer */
    uint64_t file_bytes; /* the same after compression, once finished */
    uint64_t xxh64;      /* of the file's bytes, once finished */
    struct fm_compressor *compressor;
    struct XXH64_state_s *hash;
    bool has_draft;
    bool writes_behind;
    bool will_sync;
    bool is_ending;   /* what is being written is the last */
    uint64_t hurried; /* the file's bytes that are on their way to the disk */
    struct fm_sink_background *background;
} fm_sink;

/* The usage error for a level that this compression does not have. */
bool fm_check_level(fm_compression compression, int level, fm_error *error);

/* About what compression adds to each of many open sinks, or to a lone one for each thread. */
size_t fm_compressor_size(fm_compression compression, int level);

/* The descriptor and `name` stay the caller's, and the sink must not move. Free the sink after a
 * failure too. */
bool fm_sink_open(fm_sink *sink, int descriptor, const char *name, const fm_sink_options *options,
                  fm_error *error);

bool fm_sink_write_large(fm_sink *sink, fm_span bytes, fm_error *error);

static inline bool fm_sink_write(fm_sink *sink, fm_span bytes, fm_error *error)
{
    if (bytes.size > sink->capacity - sink->used || bytes.size >= FM_LARGE_WRITE) {
        return fm_sink_write_large(sink, bytes, error);
    }
    memcpy(sink->buffer + sink->used, bytes.data, bytes.size);
    sink->used += bytes.size;
    return true;
}

/*
 * For a header whose size is known before its contents are. The first starts a plain file with a
 * draft, and refuses a pipe or a device. The second comes after all else has been written: it
 * replaces the draft, and reads the file back for the checksum.
 */
bool fm_sink_write_draft(fm_sink *sink, fm_span header, fm_error *error);
bool fm_sink_replace_draft(fm_sink *sink, fm_span header, fm_error *error);

/* All that was written, before compression. */
static inline uint64_t fm_sink_size(const fm_sink *sink)
{
    return sink->flushed + sink->used;
}

/* Hands what is buffered to the system, unless the sink compresses. */
bool fm_sink_flush(fm_sink *sink, fm_error *error);

/* Says that no more will come. A sink that writes in the background hands the rest to the pool. */
bool fm_sink_end(fm_sink *sink, fm_error *error);

/* Writes all that is left, a compressed stream's trailer too. */
bool fm_sink_finish(fm_sink *sink, fm_error *error);

/* Keeps the counts and the checksum. Harmless on a zeroed or freed sink. */
void fm_sink_free(fm_sink *sink);

#endif
