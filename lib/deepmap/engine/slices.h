/*
 * The walker and the picks that are slices (see json/slice.h).
 *
 * A verb that visits is given a list's elements one by one. Otherwise the verb is given the slice
 * as a value, and its result goes in the slice's place. Under --as and --into, that result stands
 * for the whole member.
 */
#ifndef FM_DEEPMAP_ENGINE_SLICES_H
#define FM_DEEPMAP_ENGINE_SLICES_H

#include "deepmap/engine/job.h"
#include "json/slice.h"

/* Moves the slices from job->picks to job->engine.slices, and picks nodes of the record in their
 * stead. */
bool fm_open_slices(fm_job *job, fm_error *error);

/* The slice for whose sake this node is picked, or NULL. Ask in the order of the text. */
const fm_slice *fm_picked_slice(fm_job *job, const fm_json *node);

/* Whether the walker goes on to its elements, which are picks. */
bool fm_is_opened(const fm_job *job, const fm_slice *slice);

/* For any other: writes what the verb makes of it. */
bool fm_walk_slice(fm_job *job, const fm_slice *slice, fm_error *error);

#endif
