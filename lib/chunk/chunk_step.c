#include "chunk/chunk_step.h"

#include <inttypes.h>
#include <stdlib.h>

fm_chain_step *fm_chunk_step_new(const fm_step_methods *methods, size_t size,
                                 const fm_chunk_job *job, bool uses_memory)
{
    fm_chunk_step *self = calloc(1, size);
    if (self != NULL) {
        *self = (fm_chunk_step){{methods, "chunk", .uses_memory = uses_memory}, *job, 0};
    }
    return (fm_chain_step *)self;
}

void fm_chunk_step_prepare(fm_chunk_step *self)
{
    fm_chain_step *step = &self->step;
    self->job.memory = step->memory;
    self->job.scratch_folder = step->scratch_folder;
    step->is_ordered = step->needs_records = true;
    step->may_stop = self->job.take != UINT64_MAX;
    step->input.fallback = FM_FORMAT_JSONL;
    step->input.arrays = FM_ARRAYS_OPEN_SINGLE;
}

void fm_chunk_step_begin(fm_chunk_step *self)
{
    self->job.reporter = self->step.reporter;
    self->step.has_enough = self->job.take == 0;
}

bool fm_chunk_step_check_count(const fm_chunk_step *self, fm_error *error)
{
    const uint64_t expected = self->job.expect;
    if (self->count > expected) {
        return fm_fail(error, "there are more than the %" PRIu64 " records that --expect says",
                       expected);
    }
    return self->count == expected || expected == UINT64_MAX ||
           fm_fail(error,
                   "the input has %" PRIu64 " records and not the %" PRIu64
                   " that --expect says; check that what produces it ran to its end",
                   self->count, expected);
}
