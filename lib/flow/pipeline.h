/*
 * The one pipeline. It makes blocks in turn, has the pool work on them in parallel, and hands them
 * back in order, with a bound on the bytes in flight. With one job the same code runs inline.
 *
 *     pipeline = fm_pipeline_new(&source, &work, &input);
 *     while ((next = fm_pipeline_next(pipeline, &block, error)) == FM_NEXT_ITEM)
 *         commit the block's records and outputs;
 *     fm_pipeline_free(pipeline);
 *
 * A block that failed is handed back with all that came before the fault, and the next call gives
 * its error, so the earliest error wins. Its messages are reported by the next call too. Every
 * block is handed back before a read that would wait.
 */
#ifndef FM_FLOW_PIPELINE_H
#define FM_FLOW_PIPELINE_H

#include "flow/block.h"

typedef enum {
    FM_MAKING_WOULD_WAIT, /* it is called again with the same block */
    FM_MAKING_MADE,       /* after one that has a fault, it is not called again */
    FM_MAKING_ENDED,
} fm_making;

typedef struct {
    /* Fills an empty block with about `size` bytes. Its messages go to the block's reporter. */
    fm_making (*make)(void *context, fm_block *block, size_t size, bool may_wait);
    void *context;
} fm_block_source;

typedef struct fm_pipeline fm_pipeline;

/* It borrows `input`, for the reporter and the like. NULL if memory ran out. */
fm_pipeline *fm_pipeline_new(const fm_block_source *source, const fm_work *work,
                             const fm_input *input);

/* The block lasts until the next call. */
fm_next fm_pipeline_next(fm_pipeline *pipeline, fm_block **block, fm_error *error);

/* The two halves of that call's start: to be done with the last block, and to make more. */
bool fm_pipeline_release(fm_pipeline *pipeline, fm_error *error);
bool fm_pipeline_fill(fm_pipeline *pipeline, fm_error *error);

/* What the next block should weigh. */
size_t fm_pipeline_block_size(const fm_pipeline *pipeline);

/* Ends the work early. Of the last block's messages, it reports those up to this line in it. */
void fm_pipeline_stop(fm_pipeline *pipeline, uint64_t last_line);

/* Once it has ended: the scratch of a thread below fm_pool_size(), or NULL if that had no work. */
void *fm_pipeline_scratch(const fm_pipeline *pipeline, size_t thread);

/* Harmless on NULL. */
void fm_pipeline_free(fm_pipeline *pipeline);

#endif
