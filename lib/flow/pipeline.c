#include "flow/pipeline.h"

#include "os/task_ring.h"

#include <stdlib.h>

enum {
    FIRST_SIZE = 32 << 10,
    LARGEST_SIZE = 256 << 10, /* with its result, it stays in a core's own cache */
    SMALLEST_SIZE = 64,
    WORTH_A_TASK = 4 << 10,
    RESULT_GOAL = 320 << 10,
    RECORD_GOAL = 4 << 10,
    BLOCKS_FOR_A_JOB = 3,
    BYTES_FOR_A_JOB = 1 << 20,
};

struct fm_pipeline {
    fm_block_source source;
    fm_work work;
    const fm_input *input;
    fm_block_worker *workers;
    size_t jobs;

    fm_task_ring blocks;
    size_t weight; /* bytes of input in flight */
    bool has_ended;
    bool head_is_out; /* it has been handed back */
    size_t size;      /* for the next block */
    uint64_t made;
    uint64_t lines_before;
};

fm_pipeline *fm_pipeline_new(const fm_block_source *source, const fm_work *work,
                             const fm_input *input)
{
    fm_pipeline *pipeline = malloc(sizeof *pipeline);
    if (pipeline == NULL) {
        return NULL;
    }
    const size_t jobs = fm_pool_size();
    *pipeline =
        (fm_pipeline){*source,
                      *work,
                      input,
                      aligned_alloc(_Alignof(fm_block_worker), jobs * sizeof(fm_block_worker)),
                      jobs,
                      .blocks = {jobs == 1 ? 1 : jobs * BLOCKS_FOR_A_JOB,
                                 sizeof(fm_block) + work->extra_size, .count = 0},
                      .size = input->block_size != 0 ? input->block_size : FIRST_SIZE};
    if (pipeline->workers == NULL) {
        free(pipeline);
        return NULL;
    }
    memset(pipeline->workers, 0, jobs * sizeof(fm_block_worker));
    return pipeline;
}

static void run(void *context, size_t thread)
{
    fm_block *block = context;
    fm_block_work(block, &block->pipeline->work, &block->pipeline->workers[thread]);
}

static void stamp(fm_block *block)
{
    const fm_work *work = &block->pipeline->work;
    block->is_started = true;
    block->stamp = work->stamp == NULL ? 0 : work->stamp(work->context);
}

static void start(fm_block *block)
{
    if (!block->is_started &&
        (block->weight >= WORTH_A_TASK || block->pipeline->input->block_size != 0)) {
        stamp(block);
        fm_task_start(&block->task);
    }
}

static fm_block *vacant_block(fm_pipeline *pipeline)
{
    fm_block *block = fm_ring_vacant(&pipeline->blocks);
    if (block != NULL && block->pipeline == NULL) {
        block->task = (fm_task){.run = run, .context = block};
        block->pipeline = pipeline;
        block->extra = block + 1;
        block->extra_size = pipeline->work.extra_size;
        fm_block_clear(block);
    }
    return block;
}

/* Large records still keep every job busy, up to a point. */
static bool has_room(const fm_pipeline *pipeline)
{
    const size_t most = pipeline->jobs * BYTES_FOR_A_JOB;
    return pipeline->blocks.count < pipeline->blocks.capacity &&
           pipeline->weight < (pipeline->blocks.count < pipeline->jobs ? 16 * most : most);
}

/* A block alone is left to the main thread, so a small input starts no other. */
bool fm_pipeline_fill(fm_pipeline *pipeline, fm_error *error)
{
    while (!pipeline->has_ended && has_room(pipeline)) {
        fm_block *block = vacant_block(pipeline);
        if (block == NULL) {
            return fm_fail_memory(error);
        }
        const fm_making making = pipeline->source.make(pipeline->source.context, block,
                                                       pipeline->size, pipeline->blocks.count == 0);
        pipeline->has_ended = making == FM_MAKING_ENDED || block->has_fault;
        if (making != FM_MAKING_MADE) {
            break;
        }
        block->number = pipeline->made++;
        block->weight += block->portion.text.size;
        pipeline->weight += block->weight;
        fm_ring_push(&pipeline->blocks);
        if (pipeline->blocks.count > 1 && block->weight > 0) {
            start(fm_ring_at(&pipeline->blocks, pipeline->blocks.count - 2));
            start(block);
        }
    }
    return true;
}

/* Blocks are kept to a size at which their results and their lists of records stay small. */
static void choose_size(fm_pipeline *pipeline, const fm_block *block)
{
    const double used = (double)(block->is_finished ? block->weight : block->portion.used);
    if (pipeline->input->block_size != 0 || used == 0) {
        return;
    }
    const double result = (double)fm_block_result_size(block) / RESULT_GOAL;
    const double records =
        pipeline->work.forgets_records ? 0 : (double)block->record_count / RECORD_GOAL;
    const double size = used / FM_MAX(FM_MAX(result, records), used / LARGEST_SIZE);
    const size_t most = block->is_finished ? 2 * pipeline->size : pipeline->size / 2;
    pipeline->size = FM_MAX(FM_MIN((size_t)size, most), (size_t)SMALLEST_SIZE);
}

static bool settle(const fm_pipeline *pipeline, fm_block *block, uint64_t last_line,
                   fm_error *error)
{
    fm_sink *sink = pipeline->input->bad_records;
    fm_report_log(pipeline->input->reporter, fm_buffer_span(&block->log), block->portion.source,
                  block->lines_before, last_line);
    for (fm_span rest = fm_buffer_span(&block->set_aside); sink != NULL && rest.size > 0;) {
        uint64_t head[2];
        fm_result_take(&rest, head, sizeof head);
        if (head[0] <= last_line && !fm_sink_write(sink, (fm_span){rest.data, head[1]}, error)) {
            return false;
        }
        rest = fm_span_after(rest, head[1]);
    }
    fm_block_clear_result(block);
    return true;
}

bool fm_pipeline_release(fm_pipeline *pipeline, fm_error *error)
{
    fm_block *block = fm_ring_at(&pipeline->blocks, 0);
    pipeline->head_is_out = false;
    if (!settle(pipeline, block, UINT64_MAX, error)) {
        return false;
    }
    if (block->failed) {
        *error = block->error;
        if (error->kind != FM_ERROR_USAGE && error->line != 0) {
            fm_error_locate(error, block->portion.source, block->lines_before + 1);
        }
        return false;
    }
    block->is_started = false;
    if (block->is_finished) {
        pipeline->lines_before =
            block->ends_file ? 0 : block->lines_before + block->portion.framer.line - 1;
        pipeline->weight -= block->weight;
        fm_ring_pop(&pipeline->blocks);
        fm_block_clear(block);
    }
    return true;
}

fm_next fm_pipeline_next(fm_pipeline *pipeline, fm_block **block, fm_error *error)
{
    if ((pipeline->head_is_out && !fm_pipeline_release(pipeline, error)) ||
        !fm_pipeline_fill(pipeline, error)) {
        return FM_NEXT_FAILED;
    }
    if (pipeline->blocks.count == 0) {
        return FM_NEXT_END;
    }
    fm_block *head = fm_ring_at(&pipeline->blocks, 0);
    if (head->is_started) {
        fm_task_wait(&head->task);
    } else {
        stamp(head);
        run(head, 0);
    }
    head->lines_before = head->portion.lines_are_known ? 0 : pipeline->lines_before;
    choose_size(pipeline, head);
    pipeline->head_is_out = true;
    *block = head;
    return FM_NEXT_ITEM;
}

/* A sink that fails here says so again when it is finished. */
void fm_pipeline_stop(fm_pipeline *pipeline, uint64_t last_line)
{
    fm_ring_cancel(&pipeline->blocks);
    if (pipeline->head_is_out) {
        fm_error ignored;
        settle(pipeline, fm_ring_at(&pipeline->blocks, 0), last_line, &ignored);
    }
    pipeline->head_is_out = false;
    pipeline->has_ended = true;
    pipeline->blocks.count = 0;
}

size_t fm_pipeline_block_size(const fm_pipeline *pipeline)
{
    return pipeline->size;
}

void *fm_pipeline_scratch(const fm_pipeline *pipeline, size_t thread)
{
    return pipeline->workers[thread].scratch;
}

static void release_block(void *block)
{
    fm_block_free(block);
}

void fm_pipeline_free(fm_pipeline *pipeline)
{
    if (pipeline == NULL) {
        return;
    }
    fm_ring_close(&pipeline->blocks, release_block);
    for (size_t i = 0; i < pipeline->jobs; i++) {
        fm_block_worker_free(&pipeline->workers[i], &pipeline->work);
    }
    free(pipeline->workers);
    free(pipeline);
}
