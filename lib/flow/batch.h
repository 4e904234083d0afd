/*
 * The records of one block, as a step takes them in order on the main thread. A step goes through
 * them with `record`, and leaves that at the one where it fails or has had enough.
 */
#ifndef FM_FLOW_BATCH_H
#define FM_FLOW_BATCH_H

#include "format/decoder.h"

typedef struct {
    const fm_record *record; /* these two are NULL unless the step `needs_records` */
    const fm_record *end;
    fm_span results;    /* what has not been taken of those that the step's work left */
    const char *source; /* a record's line in it is `lines_before` and the record's own */
    uint64_t lines_before;
    uint64_t last_line; /* a step without `record` leaves that record's own line here */
    bool lasts;         /* the records' bytes stay in place until the step is closed */

    const fm_portion *portion;
    fm_decoder *decoder;
} fm_record_batch;

static inline uint64_t fm_batch_line(const fm_record_batch *batch)
{
    return batch->lines_before + batch->record->line;
}

/* The main thread's decoder, set to the current record. */
static inline fm_decoder *fm_batch_decode(const fm_record_batch *batch)
{
    fm_decoder_set(batch->decoder, batch->portion, batch->record);
    return batch->decoder;
}

#endif
