/*
 * Where a job's records go, and in which form: as compact JSON, or with the bytes that they came
 * with. This header is for the engine alone.
 */
#ifndef FM_DEEPMAP_ENGINE_ROUTES_H
#define FM_DEEPMAP_ENGINE_ROUTES_H

#include "deepmap/engine/job.h"

typedef struct fm_routes {
    fm_outlet *outlets[FM_CHANNELS];
    bool keeps_bytes[FM_CHANNELS];
    bool has_rejects;
    const fm_table_facts *table; /* if the bytes that are kept are its rows */
    fm_span row;                 /* the current one, as that table would have it */
    fm_buffer rewritten;
    const fm_targets *targets; /* for a thread's job */
    fm_outlet *report;         /* for the lead */
    const char *handed;        /* the record that it decides on, which lies in the batch */
} fm_routes;

/* Sets `row`. One of a later file is rewritten if that has another separator or other quotes. */
bool fm_routes_take_row(fm_routes *routes, fm_decoder *decoder, fm_error *error);

/* Has the lead decide on all the records that were handed over in a batch. */
bool fm_routes_decide(fm_job *lead, fm_record_batch *batch, fm_error *error);

#endif
