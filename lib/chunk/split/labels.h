/*
 * What a split needs to know of a record: the labels of its --stratify and --group fields, or else
 * a hash of all of it. A thread adds that to its results, and the main thread takes it in order.
 */
#ifndef FM_CHUNK_SPLIT_LABELS_H
#define FM_CHUNK_SPLIT_LABELS_H

#include "chunk/chunk.h"
#include "chunk/split/repeats.h"
#include "flow/field.h"

/* It lasts as long as the results. */
typedef struct {
    fm_span stratum;     /* between the values of several fields stands 0xFF, which no text holds */
    fm_span groups;      /* a uint64_t for each field if they link, else one for them all */
    uint64_t spelling;   /* the hash of that one as it is spelt, with 7.0 not taken for 7 */
    fm_value_hash value; /* only if the job `keeps_repeats` */
} fm_labels;

/* One thread's. */
typedef struct {
    const fm_chunk_job *job;
    fm_field *fields; /* the strata, and then the groups */
    size_t count;
    fm_buffer plain;
    fm_buffer spelt;
} fm_labeller;

/* Whether equal records have to be found. Those of one group, or one hash, stay together anyway. */
static inline bool fm_chunk_keeps_repeats(const fm_chunk_job *job)
{
    return job->groups.count == 0 && !job->stable && !job->in_order &&
           job->duplicates != FM_DUPLICATES_IGNORE;
}

/* Free the labeller after a failure too. */
bool fm_labeller_start(fm_labeller *self, const fm_chunk_job *job, fm_error *error);
bool fm_labeller_add(fm_labeller *self, fm_decoder *decoder, fm_buffer *results, fm_error *error);
void fm_labeller_free(fm_labeller *self);

void fm_labels_take(fm_labels *labels, const fm_chunk_job *job, fm_span *results);

#endif
