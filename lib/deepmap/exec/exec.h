/*
 * Records with parts that the user's program replaces. A verb composes its result as usual, with
 * each question in the place of its answer, and marks those places. The records then wait in a
 * queue and are written, in order, as their answers arrive.
 *
 * A program may hold its answers back until its input ends, so nothing here waits for one before
 * that, and a long queue goes to a scratch file.
 */
#ifndef FM_DEEPMAP_EXEC_EXEC_H
#define FM_DEEPMAP_EXEC_EXEC_H

#include "deepmap/engine/job.h"

typedef struct fm_exec fm_exec;

/* Gives the job its fm_exec. The workers start with the first question. */
bool fm_exec_start(fm_job *job, const char *command, bool caches, fm_error *error);

/* These bytes of the next record are a question. Marks come in order. */
bool fm_exec_mark(fm_exec *exec, size_t start, size_t end, fm_error *error);

bool fm_exec_put(fm_exec *exec, fm_span record, fm_error *error);

/* Works on what is under way until `input` can be read or all is written. */
bool fm_exec_idle(fm_exec *exec, int input, fm_error *error);

/* Ends the workers' input and writes all that is left. Does nothing if they have not started. */
bool fm_exec_finish(fm_exec *exec, fm_error *error);

/* Ends any worker that still runs. Harmless on NULL. */
void fm_exec_free(fm_exec *exec);

#endif
