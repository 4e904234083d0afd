/*
 * Only libzstd's own workers can share one frame, and its stable interface gives each frame a set
 * of its own. They make the same bytes in any number but none. So a frame has at least one, unless
 * it is one of many, or libzstd was built without threads: then a task of our pool packs it.
 */
#include "io/compressor.h"

#include "os/cleanup.h"
#include "os/memory_limit.h"
#include "os/pool.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    JOBS_HELD = 5, /* with one worker: four of input, and what they are packed to */
    ROOM = 32 << 10,
    ROOM_FOR_A_WORKER = 2 << 10,
};

/*
 * In MiB, for the levels up to `level`. A job is four windows, as libzstd would choose, but less at
 * the fast levels. The tables' size is the most that libzstd 1.5.4 estimates.
 */
typedef struct {
    int level;
    size_t job;
    size_t tables;
} level_sizes;

static const level_sizes sizes[] = {{3, 2, 1},    {8, 8, 7},      {11, 16, 25},   {16, 16, 65},
                                    {19, 32, 82}, {20, 128, 162}, {21, 256, 322}, {22, 512, 650}};

typedef struct {
    fm_compressor compressor;
    ZSTD_CCtx *context;
    int level;
    bool has_workers;
    bool has_started;
    fm_task task;
    ZSTD_EndDirective directive;
    ZSTD_inBuffer from;
    ZSTD_outBuffer to;
    size_t status; /* libzstd's latest */
    char block[FM_COMPRESSOR_BLOCK];
    char packed[FM_COMPRESSOR_BLOCK];
} zstd_writer;

static size_t open_count;

static const level_sizes *sizes_at(int level)
{
    const level_sizes *found = sizes;
    while (found->level < level) {
        found++;
    }
    return found;
}

size_t fm_zstd_writer_size(int level)
{
    return ((JOBS_HELD * sizes_at(level)->job + sizes_at(level)->tables) << 20) +
           sizeof(zstd_writer);
}

static bool check(size_t status, fm_error *error)
{
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
        return fm_fail_memory(error);
    }
    return !ZSTD_isError(status) ||
           fm_fail(error, "cannot compress (%s)", ZSTD_getErrorName(status));
}

static bool set(const zstd_writer *zstd, ZSTD_cParameter parameter, size_t value, fm_error *error)
{
    return check(ZSTD_CCtx_setParameter(zstd->context, parameter, (int)value), error);
}

static void compress(void *context, size_t thread)
{
    (void)thread;
    zstd_writer *zstd = context;
    zstd->to = (ZSTD_outBuffer){zstd->packed, sizeof zstd->packed, 0};
    zstd->status = ZSTD_compressStream2(zstd->context, &zstd->to, &zstd->from, zstd->directive);
}

/*
 * libzstd starts them when it is first called. Like the pool's threads, they must take no signals.
 * Up to 1.5.7 it crashes if it cannot allocate their small tables, so the heap is grown first.
 */
static bool start_workers(zstd_writer *zstd, fm_error *error)
{
    const uint64_t affordable = fm_memory_limit() / 2 / fm_zstd_writer_size(zstd->level);
    size_t workers = (size_t)FM_MIN((uint64_t)(fm_pool_size() / open_count), affordable);
    workers = FM_MAX(workers, (size_t)1);
    void *volatile room = malloc(ROOM + workers * ROOM_FOR_A_WORKER);
    if (room == NULL) {
        return fm_fail_memory(error);
    }
    free(room);
    if (!set(zstd, ZSTD_c_jobSize, sizes_at(zstd->level)->job << 20, error)) {
        return false;
    }
    sigset_t before;
    fm_signals_hold(&before);
    do {
        ZSTD_CCtx_reset(zstd->context, ZSTD_reset_session_only);
        ZSTD_CCtx_setParameter(zstd->context, ZSTD_c_nbWorkers, (int)workers);
        compress(zstd, 0);
        workers /= 2;
    } while (ZSTD_isError(zstd->status) && workers > 0);
    fm_signals_release(&before);
    return !ZSTD_isError(zstd->status) ||
           fm_fail(error, "cannot start a thread for zstd; allow more memory or processes");
}

static bool start_frame(zstd_writer *zstd, bool is_one_block, fm_error *error)
{
    zstd->has_started = true;
    zstd->has_workers &= !is_one_block;
    return set(zstd, ZSTD_c_compressionLevel, (size_t)zstd->level, error) &&
           set(zstd, ZSTD_c_checksumFlag, 1, error) &&
           (!zstd->has_workers || start_workers(zstd, error));
}

/* Writes what the latest call gave, and calls again until all of the block is taken. */
static bool finish_block(zstd_writer *zstd, fm_error *error)
{
    const fm_compressor_target *target = &zstd->compressor.target;
    fm_task_wait(&zstd->task);
    while (check(zstd->status, error) &&
           target->write(target->context, (fm_span){zstd->packed, zstd->to.pos}, error)) {
        if (zstd->directive == ZSTD_e_end ? zstd->status == 0 : zstd->from.pos == zstd->from.size) {
            zstd->to.pos = 0;
            return true;
        }
        compress(zstd, 0);
    }
    return false;
}

/* The end is announced with the last block. After it, timing would decide if a job is the last. */
static bool put(fm_compressor *compressor, fm_span block, bool is_last, fm_error *error)
{
    zstd_writer *zstd = (zstd_writer *)compressor;
    if (!(zstd->has_started ? finish_block(zstd, error) : start_frame(zstd, is_last, error))) {
        return false;
    }
    zstd->directive = is_last ? ZSTD_e_end : ZSTD_e_continue;
    zstd->from = (ZSTD_inBuffer){block.data, block.size, 0};
    if (zstd->has_workers || is_last) {
        compress(zstd, 0);
        return finish_block(zstd, error);
    }
    zstd->from.src = memcpy(zstd->block, block.data, block.size);
    fm_task_start(&zstd->task);
    return true;
}

static void close_writer(fm_compressor *compressor)
{
    zstd_writer *zstd = (zstd_writer *)compressor;
    fm_task_cancel(&zstd->task);
    ZSTD_freeCCtx(zstd->context);
    open_count--;
    free(zstd);
}

fm_compressor *fm_zstd_writer(int level, bool is_one_of_many, fm_compressor_target target)
{
    zstd_writer *zstd = calloc(1, sizeof *zstd);
    ZSTD_CCtx *context = zstd == NULL ? NULL : ZSTD_createCCtx();
    if (context == NULL) {
        free(zstd);
        return NULL;
    }
    zstd->compressor = (fm_compressor){put, close_writer, target};
    zstd->context = context;
    zstd->level = level;
    zstd->has_workers = !is_one_of_many && ZSTD_cParam_getBounds(ZSTD_c_nbWorkers).upperBound > 0;
    zstd->task = (fm_task){.run = compress, .context = zstd};
    zstd->from.src = zstd->block;
    open_count++;
    return &zstd->compressor;
}
