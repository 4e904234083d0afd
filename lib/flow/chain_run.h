/*
 * A chain while it runs. chain_plan.c sets it up, and chain.c drives it.
 */
#ifndef FM_FLOW_CHAIN_RUN_H
#define FM_FLOW_CHAIN_RUN_H

#include "flow/segment.h"

typedef struct {
    fm_writer writer; /* has no format unless it is open */
    fm_outlet outlet;
} fm_chain_output;

/* What the driver keeps for each step. */
typedef struct {
    fm_chain_output rejects;
    fm_chain_output report;
    fm_stream given;
    fm_stream drafts; /* what it puts, if it has work to compose them */
    fm_stream rejected;
} fm_step_parts;

typedef struct fm_running_chain {
    const fm_chain *chain;
    fm_step_parts *parts;
    fm_station *stations;
    fm_segment *segments;
    size_t segment_count;
    fm_reader reader;
    fm_chain_output output;
    int descriptor; /* that the reader is about to wait for, or -1 */

    /* The earliest fault so far, as it was where it was found. */
    const fm_segment *failed;
    const fm_chain_step *culprit;
    fm_error error;
} fm_running_chain;

/* Prepares the steps, and opens the outputs. No input is read. */
bool fm_chain_prepare(fm_running_chain *run, fm_error *error);

/* Once the reader is open: begins the steps, and joins them into segments. */
bool fm_chain_begin(fm_running_chain *run, fm_error *error);

/* The input for one more reading, if the first step `can_read_again`. */
fm_input fm_chain_input_again(const fm_running_chain *run, fm_reporter *reporter);

/*
 * For an output that has got no record from the first `step_count` steps; `format` may be NULL. If
 * other tasks' files `must_agree` with it, it fails where a packed format's columns stay unknown.
 */
bool fm_chain_find_columns(const fm_running_chain *run, size_t step_count, fm_output_format *format,
                           bool must_agree, fm_error *error);

#endif
