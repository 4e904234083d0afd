/*
 * The one driver. It reads the input, runs a chain of steps on the pool, and writes what the last
 * one gives. A command with no `then` is a chain of one.
 *
 * It keeps the records' order and bounds the bytes in flight. Of two faults, that of the earlier
 * record is reported, after all the records before it have gone as far as they can. All files are
 * committed together at the end, or none is.
 */
#ifndef FM_FLOW_CHAIN_H
#define FM_FLOW_CHAIN_H

#include "flow/step.h"

enum {
    FM_MOST_STEPS = 60, /* a block's stamp has a bit for each, and a few more */
};

typedef struct {
    fm_chain_step *const *steps;
    size_t count;
    fm_input input;             /* only what the command line says, and the reporter */
    fm_destination destination; /* likewise */
    uint64_t memory;            /* for all the steps together */
    bool is_timed;
} fm_chain;

/* It closes the steps, and leaves their counts and times for the caller to read. */
bool fm_chain_run(const fm_chain *chain, fm_error *error);

#endif
