#include "format/parquet/compression.h"

#include "format/parquet/schema.h"
#include "io/codec.h"

#include <brotli/decode.h>
#include <isa-l/crc.h>
#include <lz4.h>
#include <lz4frame.h>
#include <setjmp.h>
#include <snappy-c.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    HADOOP_HEADER_SIZE = 8,
    GZIP_WINDOW = MAX_WBITS + 16, /* zlib's way to ask for the gzip wrapper */
    GZIP_MEMORY_LEVEL = 8,
};

/* Takes all of `in` through the codec, and closes that. The output must have room to spare. */
static bool run_codec(fm_codec *codec, fm_span in, fm_codec_output *out, fm_error *error)
{
    bool sound = true;
    for (bool moved = true; sound && moved && out->size < out->capacity;) {
        const size_t before = out->size - in.size;
        sound = codec->step(codec, &in, out, error);
        moved = out->size - in.size != before;
    }
    for (bool moved = true; sound && moved && out->size < out->capacity;) {
        const size_t before = out->size;
        sound = codec->finish(codec, in, out, error);
        moved = out->size != before;
    }
    codec->close(codec);
    return sound;
}

static bool undo_lz4_block(fm_span stored, char *to, size_t size)
{
    return LZ4_decompress_safe(stored.data, to, (int)stored.size, (int)size) == (int)size;
}

/* Hadoop puts each block's two sizes before it, big-endian. */
static bool undo_lz4_hadoop(fm_span stored, char *to, size_t size)
{
    while (stored.size >= HADOOP_HEADER_SIZE) {
        const size_t plain = __builtin_bswap32(fm_load32(stored.data));
        const size_t packed = __builtin_bswap32(fm_load32(stored.data + 4));
        stored = fm_span_after(stored, HADOOP_HEADER_SIZE);
        if (plain > size || packed > stored.size ||
            !undo_lz4_block((fm_span){stored.data, packed}, to, plain)) {
            return false;
        }
        stored = fm_span_after(stored, packed);
        to += plain;
        size -= plain;
    }
    return stored.size == 0 && size == 0;
}

static bool undo_lz4_frame(fm_span stored, char *to, size_t size)
{
    LZ4F_dctx *context = NULL;
    size_t made = size;
    const bool done = !LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) &&
                      LZ4F_decompress(context, to, &made, stored.data, &stored.size, NULL) == 0;
    LZ4F_freeDecompressionContext(context);
    return done && made == size;
}

bool fm_parquet_decompress(fm_parquet_codec codec, fm_span stored, char *to, size_t size,
                           fm_error *error)
{
    if (stored.size == 0 && size == 0) {
        return true;
    }
    size_t made = size;
    bool sound = false;
    if (codec == FM_PARQUET_SNAPPY) {
        sound = snappy_uncompress(stored.data, stored.size, to, &made) == SNAPPY_OK;
    } else if (codec == FM_PARQUET_ZSTD) {
        made = ZSTD_decompress(to, size, stored.data, stored.size);
        if (ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation) {
            return fm_fail_memory(error);
        }
        sound = !ZSTD_isError(made);
    } else if (codec == FM_PARQUET_GZIP) {
        fm_codec *gzip = fm_gzip_reader(error);
        fm_codec_output out = {to, 0, size + 1};
        if (gzip == NULL || !run_codec(gzip, stored, &out, error)) {
            return false;
        }
        sound = true;
        made = out.size;
    } else if (codec == FM_PARQUET_BROTLI) {
        sound = BrotliDecoderDecompress(stored.size, (const uint8_t *)stored.data, &made,
                                        (uint8_t *)to) == BROTLI_DECODER_RESULT_SUCCESS;
    } else if (codec == FM_PARQUET_LZ4) {
        /* Writers have meant three things by this one number. */
        sound = undo_lz4_hadoop(stored, to, size) || undo_lz4_frame(stored, to, size) ||
                undo_lz4_block(stored, to, size);
    } else if (codec == FM_PARQUET_LZ4_RAW) {
        sound = undo_lz4_block(stored, to, size);
    }
    return (sound && made == size) ||
           fm_fail(error, "a page cannot be decompressed" FM_PARQUET_DAMAGED);
}

size_t fm_parquet_best_ratio(fm_parquet_codec codec)
{
    static const size_t ratios[] = {
        [FM_PARQUET_UNCOMPRESSED] = 1, [FM_PARQUET_SNAPPY] = 22,    [FM_PARQUET_GZIP] = 1032,
        [FM_PARQUET_LZO] = 1,          [FM_PARQUET_BROTLI] = 32768, [FM_PARQUET_LZ4] = 255,
        [FM_PARQUET_ZSTD] = 32768,     [FM_PARQUET_LZ4_RAW] = 255};
    return ratios[codec];
}

/* With room to spare, only memory can run out. */
static bool pack_gzip(fm_span bytes, int level, char *to, size_t *size)
{
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    stream.next_out = (Bytef *)to;
    stream.avail_out = (uInt)*size;
    const bool done = deflateInit2(&stream, level == 0 ? Z_DEFAULT_COMPRESSION : level, Z_DEFLATED,
                                   GZIP_WINDOW, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK &&
                      deflate(&stream, Z_FINISH) == Z_STREAM_END;
    *size = stream.total_out;
    deflateEnd(&stream);
    return done;
}

static _Thread_local jmp_buf *snappy_escape;

static void leave_snappy(void)
{
    longjmp(*snappy_escape, 1);
}

typedef void new_handler(void);
new_handler *std_set_new_handler(new_handler *handler) __asm__("_ZSt15set_new_handlerPFvvE");

/*
 * libsnappy is the only C++ here, and would abort if its one allocation failed. It holds nothing
 * else at that moment, so the handler that C++ calls first can jump out of it.
 */
static bool pack_snappy(fm_span bytes, char *to, size_t *size)
{
    std_set_new_handler(leave_snappy);
    jmp_buf escape;
    snappy_escape = &escape;
    if (setjmp(escape) != 0) {
        snappy_escape = NULL;
        return false;
    }
    snappy_compress(bytes.data, bytes.size, to, size);
    snappy_escape = NULL;
    return true;
}

bool fm_parquet_compress(fm_parquet_codec codec, int level, fm_span bytes, fm_buffer *out,
                         fm_error *error)
{
    /* Snappy's bound, a sixth more and some bytes, is above those of the other two. */
    size_t size = snappy_max_compressed_length(bytes.size) + 128;
    char *room = fm_buffer_reserve(out, size);
    if (room == NULL) {
        return fm_fail_memory(error);
    }
    if (codec == FM_PARQUET_SNAPPY) {
        if (!pack_snappy(bytes, room, &size)) {
            return fm_fail_memory(error);
        }
    } else if (codec == FM_PARQUET_ZSTD) {
        size = ZSTD_compress(room, size, bytes.data, bytes.size, level);
        if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) {
            return fm_fail_memory(error);
        }
        if (ZSTD_isError(size)) {
            return fm_fail(error, "cannot compress: %s", ZSTD_getErrorName(size));
        }
    } else if (codec == FM_PARQUET_GZIP) {
        if (!pack_gzip(bytes, level, room, &size)) {
            return fm_fail_memory(error);
        }
    } else {
        size = bytes.size;
        memcpy(room, bytes.data, size);
    }
    out->size += size;
    return true;
}

uint32_t fm_parquet_crc(fm_span bytes)
{
    return crc32_gzip_refl(0, (const uint8_t *)bytes.data, bytes.size);
}
