/*
 * Each block is deflated on its own, with the end of the block before as its dictionary, and ends
 * on a byte boundary. In a row they are one deflate stream.
 */
#include "io/compressor.h"

#include "base/binary.h"
#include "os/task_ring.h"

#include <isa-l/crc.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    WINDOW = 1 << MAX_WBITS,
    MEMORY_LEVEL = 8, /* 9 is slower on text, and no smaller */
    PACKED_ROOM = FM_COMPRESSOR_BLOCK + FM_COMPRESSOR_BLOCK / 64, /* zlib adds under 0.1% */
    JOBS_FOR_A_THREAD = 4,
};

typedef struct {
    fm_task task;
    int level;
    bool is_last;
    bool succeeded;
    size_t dictionary_size;
    size_t size;
    size_t packed_size;
    Bytef dictionary[WINDOW];
    Bytef block[FM_COMPRESSOR_BLOCK];
    Bytef packed[PACKED_ROOM];
} job;

typedef struct {
    fm_compressor compressor;
    int level;
    uint32_t crc;
    uint64_t size;
    fm_task_ring jobs;
    Bytef window[WINDOW];
} gzip_writer;

static size_t open_count;

static void deflate_block(void *context, size_t thread)
{
    (void)thread;
    job *work = context;
    z_stream stream = {.next_in = work->block,
                       .avail_in = (uInt)work->size,
                       .next_out = work->packed,
                       .avail_out = PACKED_ROOM};
    work->succeeded = deflateInit2(&stream, work->level, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                                   Z_DEFAULT_STRATEGY) == Z_OK;
    if (work->succeeded) {
        deflateSetDictionary(&stream, work->dictionary, (uInt)work->dictionary_size);
        const int status = deflate(&stream, work->is_last ? Z_FINISH : Z_SYNC_FLUSH);
        work->succeeded = status == (work->is_last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
        work->packed_size = PACKED_ROOM - stream.avail_out;
        deflateEnd(&stream);
    }
}

static bool start_job(gzip_writer *gzip, fm_span block, bool is_last, fm_error *error)
{
    job *work = fm_ring_vacant(&gzip->jobs);
    if (work == NULL) {
        return fm_fail_memory(error);
    }
    work->task = (fm_task){.run = deflate_block, .context = work};
    work->level = gzip->level;
    work->is_last = is_last;
    work->dictionary_size = gzip->size == 0 ? 0 : WINDOW;
    work->size = block.size;
    memcpy(work->dictionary, gzip->window, work->dictionary_size);
    memcpy(work->block, block.data, block.size);
    if (!is_last) {
        memcpy(gzip->window, block.data + block.size - WINDOW, WINDOW);
    }
    gzip->crc = crc32_gzip_refl(gzip->crc, work->block, block.size);
    gzip->size += block.size;
    fm_ring_push(&gzip->jobs);
    fm_task_start(&work->task);
    return true;
}

static bool emit(const gzip_writer *gzip, const void *bytes, size_t size, fm_error *error)
{
    const fm_compressor_target *target = &gzip->compressor.target;
    return target->write(target->context, (fm_span){bytes, size}, error);
}

static bool write_oldest(gzip_writer *gzip, fm_error *error)
{
    job *work = fm_ring_at(&gzip->jobs, 0);
    fm_task_wait(&work->task);
    const bool ok = (work->succeeded || fm_fail_memory(error)) &&
                    emit(gzip, work->packed, work->packed_size, error);
    fm_ring_drop(&gzip->jobs);
    return ok;
}

static bool write_trailer(const gzip_writer *gzip, fm_error *error)
{
    char trailer[sizeof(uint64_t)];
    fm_store64(trailer, gzip->size << 32 | gzip->crc);
    return emit(gzip, trailer, sizeof trailer, error);
}

static bool put(fm_compressor *compressor, fm_span block, bool is_last, fm_error *error)
{
    /* RFC 1952: deflate, with no name and no time, made on Unix. */
    static const Bytef header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    gzip_writer *gzip = (gzip_writer *)compressor;
    bool ok = (gzip->size > 0 || emit(gzip, header, sizeof header, error)) &&
              start_job(gzip, block, is_last, error);
    const size_t helpers = fm_pool_size() - 1;
    const size_t most =
        is_last || helpers == 0 ? 0 : 1 + JOBS_FOR_A_THREAD * (helpers + 1) / open_count;
    while (ok && gzip->jobs.count > 0 &&
           (gzip->jobs.count > most || fm_task_is_done(fm_ring_at(&gzip->jobs, 0)))) {
        ok = write_oldest(gzip, error);
    }
    return ok && (!is_last || write_trailer(gzip, error));
}

static void close_writer(fm_compressor *compressor)
{
    gzip_writer *gzip = (gzip_writer *)compressor;
    fm_ring_close(&gzip->jobs, NULL);
    open_count--;
    free(gzip);
}

fm_compressor *fm_gzip_writer(int level, fm_compressor_target target)
{
    gzip_writer *gzip = calloc(1, sizeof *gzip);
    if (gzip == NULL) {
        return NULL;
    }
    gzip->compressor = (fm_compressor){put, close_writer, target};
    gzip->level = level == 0 ? Z_DEFAULT_COMPRESSION : level;
    gzip->jobs = (fm_task_ring){2 + JOBS_FOR_A_THREAD * fm_pool_size(), sizeof(job), .count = 0};
    open_count++;
    return &gzip->compressor;
}

size_t fm_gzip_writer_size(void)
{
    return sizeof(gzip_writer) + sizeof(job);
}
