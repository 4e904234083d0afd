/*
 * Giving outputs their names, all or none.
 *
 *     fm_commit commit = {0};
 *     fm_commit_add for each output; fm_commit_all; then fm_output_close for each.
 *
 * A file that is replaced keeps a second, hidden name until the last output is in place, so that a
 * rename that fails can be followed by putting the earlier files back. Signals wait meanwhile.
 */
#ifndef FM_IO_COMMIT_H
#define FM_IO_COMMIT_H

#include "io/output.h"

typedef struct {
    fm_output *first;
    fm_output *last;
} fm_commit;

/*
 * Finishes the output, if that is still to do. Only SIGKILL or a crash can part the renames, which
 * are made in this order, so add last what may replace an input.
 */
bool fm_commit_add(fm_commit *commit, fm_output *output, fm_error *error);

/* The error names a file that could not be put back. */
bool fm_commit_all(const fm_commit *commit, fm_error *error);

/* Both steps, for an output that stands alone. */
bool fm_output_commit(fm_output *output, fm_error *error);

#endif
