/*
 * Parts of a stream, made ahead of their use by a task of the pool. The parts, and the place of
 * an error among them, are those that calling `make` in turn would give.
 *
 * It holds 2 MiB for each thread of the pool, and at most 64 MiB, besides what `make` needs.
 */
#ifndef FM_IO_READ_AHEAD_H
#define FM_IO_READ_AHEAD_H

#include "io/codec.h"

enum {
    FM_PART_SIZE = 256 << 10, /* stays in a core's own cache between the read and the scan */
};

/* Fills `out` with the next part, which is empty only at the end, and says how far it has come. */
typedef bool fm_part_maker(void *context, fm_codec_output *out, uint64_t *position,
                           fm_error *error);

typedef struct fm_read_ahead fm_read_ahead;

/* Whatever `make` touches belongs to the task until this is freed. NULL if memory ran out. */
fm_read_ahead *fm_read_ahead_new(fm_part_maker *make, void *context);

/* Sets the task going, if it has stopped and there is room. */
void fm_read_ahead_resume(fm_read_ahead *ahead);

/* Stands in for `make`. `out` must be empty, with room for FM_PART_SIZE bytes. */
bool fm_read_ahead_next(fm_read_ahead *ahead, fm_codec_output *out, uint64_t *position,
                        fm_error *error);

/* Harmless on NULL. */
void fm_read_ahead_free(fm_read_ahead *ahead);

#endif
