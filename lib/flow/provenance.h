/*
 * --source and --number: a step before all others, which adds to each record the path of its file,
 * and its number there.
 */
#ifndef FM_FLOW_PROVENANCE_H
#define FM_FLOW_PROVENANCE_H

#include "flow/step.h"

/* Each is the name of a member to add, or NULL. */
typedef struct {
    const char *source;
    const char *number;
} fm_provenance;

/* It borrows the names. NULL if memory ran out. */
fm_chain_step *fm_provenance_step(fm_provenance names);

#endif
