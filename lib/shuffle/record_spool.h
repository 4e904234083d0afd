/*
 * Records that are put aside as they are read, and given back once, in the same order. Those of a
 * mapped file are not copied. Set `spool.memory` and `spool.scratch.folder`, and leave the rest
 * zero.
 *
 *     add each batch; take the next as often as there are records; free `spool`.
 */
#ifndef FM_SHUFFLE_RECORD_SPOOL_H
#define FM_SHUFFLE_RECORD_SPOOL_H

#include "flow/batch.h"
#include "io/spool.h"

typedef struct {
    fm_spool spool;

    /* What is left of the run of adjoining records that is being given back. */
    const char *sizes;
    const char *bytes;
    size_t left;
    bool lasts; /* the last record given stays in place until this and the step close */
} fm_record_spool;

/* Adds the batch's records. */
bool fm_record_spool_add(fm_record_spool *records, const fm_record_batch *batch, fm_error *error);

bool fm_record_spool_load_run(fm_record_spool *records, fm_error *error);

static inline bool fm_record_spool_next(fm_record_spool *records, fm_span *record, fm_error *error)
{
    if (records->left == 0 && !fm_record_spool_load_run(records, error)) {
        return false;
    }
    uint32_t size = 0;
    memcpy(&size, records->sizes, sizeof size);
    *record = (fm_span){records->bytes, size};
    records->sizes += sizeof size;
    records->bytes += size;
    records->left--;
    return true;
}

#endif
