/*
 * --in-order: splits and folds as consecutive periods of the input.
 *
 *     fm_in_order_open; fm_in_order_note for each record; fm_in_order_settle;
 *     fm_in_order_next for each record again; fm_in_order_close.
 *
 * What is noted of the runs of --group values goes through a spool and a sorter.
 */
#ifndef FM_CHUNK_SPLIT_IN_ORDER_H
#define FM_CHUNK_SPLIT_IN_ORDER_H

#include "chunk/split/shares.h"
#include "flow/batch.h"
#include "io/spool.h"
#include "store/sort/sorter.h"

typedef struct {
    size_t split;       /* or the fold whose val it is in; FM_NONE for none */
    size_t trains_from; /* with folds, the first whose train it is in; all later ones have it too */
} fm_placing;

typedef struct {
    const fm_chunk_job *job;
    const fm_shares *shares;
    uint64_t count;
    fm_buffer previous; /* the last record's groups */
    fm_spool run_starts;
    fm_sorter by_value;

    /* With folds, the first period is only trained on, and each other is a val. */
    size_t period_count;
    uint64_t ends[FM_MOST_SPLITS + 1];
    uint64_t position; /* of the next record to place */
    size_t period;
    size_t trains_from;
} fm_in_order;

/* It borrows the shares. Close it after a failure too. */
bool fm_in_order_open(fm_in_order *order, const fm_chunk_job *job, const fm_shares *shares,
                      uint64_t memory, fm_error *error);

/* `groups` are those of the batch's current record, as fm_measured has them. */
bool fm_in_order_note(fm_in_order *order, fm_span groups, const fm_record_batch *batch,
                      fm_error *error);

/* Also warns of splits that are empty or far from their weight. */
bool fm_in_order_settle(fm_in_order *order, fm_error *error);

fm_placing fm_in_order_next(fm_in_order *order);

/* Harmless on a zeroed one. */
void fm_in_order_close(fm_in_order *order);

#endif
