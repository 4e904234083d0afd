/*
 * Compression on several threads, to one gzip member or one zstd frame. The bytes depend on the
 * data, the level and the library's version, and not on the threads or the processor. Sinks drive
 * these, on the main thread.
 *
 * The more compressors are open, the less work each has under way. So together they hold about
 * the sizes below, and a little more for each thread.
 */
#ifndef FM_IO_COMPRESSOR_H
#define FM_IO_COMPRESSOR_H

#include "io/codec.h"

enum {
    FM_COMPRESSOR_BLOCK = 128 << 10,
    FM_MOST_GZIP_LEVEL = 9,
    FM_MOST_ZSTD_LEVEL = 22,
};

/* Where the compressed bytes go. */
typedef struct {
    bool (*write)(void *context, fm_span bytes, fm_error *error);
    void *context;
} fm_compressor_target;

typedef struct fm_compressor fm_compressor;

struct fm_compressor {
    /* Only the last block may be short, and it is empty only if it is also the first. */
    bool (*put)(fm_compressor *compressor, fm_span block, bool is_last, fm_error *error);
    void (*close)(fm_compressor *compressor);
    fm_compressor_target target;
};

/* Each returns NULL if memory ran out. A level of 0 is the default. See also fm_sink_options. */
fm_compressor *fm_gzip_writer(int level, fm_compressor_target target);
fm_compressor *fm_zstd_writer(int level, bool is_one_of_many, fm_compressor_target target);

/* About how much memory one of many open compressors holds. */
size_t fm_gzip_writer_size(void);
size_t fm_zstd_writer_size(int level);

#endif
