/*
 * All that chunk needs to know of a record, worked out on the pool's threads and then taken in
 * order.
 *
 *     set a fm_measuring; step->work = fm_measuring_work(&measuring);
 *     for each record of a batch: fm_measured_take.
 */
#ifndef FM_CHUNK_MEASURE_H
#define FM_CHUNK_MEASURE_H

#include "chunk/group.h"
#include "chunk/keys.h"
#include "chunk/split/labels.h"

/* It must last as long as the step. */
typedef struct {
    const fm_chunk_job *job;
    fm_limits *limits;
    fm_output_format *format; /* NULL for batches, whose records are JSON values */
    bool labels;              /* those that splits need */
    bool checksums;
} fm_measuring;

/* It lasts as long as the record. */
typedef struct {
    fm_sized_record sized; /* but for the number of its key */
    fm_key_value key;
    fm_labels labels;
    uint64_t checksum;
} fm_measured;

/* Refuses a field that is no valid path, before any file is opened. */
bool fm_measuring_check(const fm_measuring *measuring, fm_error *error);

fm_record_work fm_measuring_work(fm_measuring *measuring);

/* Fails if the record is over the limit on bytes by itself. The error is left to be located. */
bool fm_measured_take(const fm_measuring *measuring, fm_record_batch *batch, fm_measured *measured,
                      fm_error *error);

#endif
