/*
 * What chunk's three kinds of step share: they stop at --take, and hold the count to --expect.
 */
#ifndef FM_CHUNK_CHUNK_STEP_H
#define FM_CHUNK_CHUNK_STEP_H

#include "chunk/chunk.h"

/* Each kind's own type starts with this. */
typedef struct {
    fm_chain_step step;
    fm_chunk_job job;
    uint64_t count; /* with the current record */
} fm_chunk_step;

/* The rest of the `size` bytes is zero. NULL if memory ran out. */
fm_chain_step *fm_chunk_step_new(const fm_step_methods *methods, size_t size,
                                 const fm_chunk_job *job, bool uses_memory);

/* For the start of the step's `prepare`, and of its `begin`. */
void fm_chunk_step_prepare(fm_chunk_step *self);
void fm_chunk_step_begin(fm_chunk_step *self);

/* The error for a count that is not that of --expect. */
bool fm_chunk_step_check_count(const fm_chunk_step *self, fm_error *error);

/* `take` may move on to later records of the batch, if it counts them. */
static inline __attribute__((always_inline)) bool
fm_chunk_step_take(fm_chunk_step *self, fm_record_batch *batch,
                   bool take(fm_chunk_step *self, fm_record_batch *batch, fm_error *error),
                   fm_error *error)
{
    for (; batch->record < batch->end; batch->record++) {
        if (self->count++ == self->job.expect) {
            return fm_chunk_step_check_count(self, error);
        }
        if (!take(self, batch, error)) {
            return false;
        }
        if (self->count == self->job.take) {
            self->step.has_enough = true;
            break;
        }
    }
    return true;
}

#endif
