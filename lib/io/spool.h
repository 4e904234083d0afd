/*
 * Bytes that are appended, and read back from anywhere: in memory up to a limit, and in a scratch
 * file beyond it. Set `memory` and `scratch.folder`, and leave the rest zero.
 */
#ifndef FM_IO_SPOOL_H
#define FM_IO_SPOOL_H

#include "base/buffer.h"
#include "os/scratch.h"

typedef struct {
    uint64_t memory;
    fm_scratch scratch;
    uint64_t stored; /* bytes in the scratch file; `tail` follows them */
    fm_buffer tail;
    fm_buffer window; /* what was last read from the scratch file */
    uint64_t window_start;
    uint64_t next; /* where reading in order goes on; it may be set */
} fm_spool;

bool fm_spool_add(fm_spool *spool, const void *bytes, size_t size, fm_error *error);

static inline uint64_t fm_spool_size(const fm_spool *spool)
{
    return spool->stored + spool->tail.size;
}

/* Bytes that must be there, with no alignment, or NULL. They last until the spool is next used. */
const char *fm_spool_at(fm_spool *spool, uint64_t offset, size_t size, fm_error *error);

/* Copies the next bytes in order, and reads ahead. */
bool fm_spool_take(fm_spool *spool, void *value, size_t size, fm_error *error);

/*
 * A frame is how a record of any size is put aside: its size as a varint, and then its bytes. It is
 * added in parts and comes back whole, and lasts as above.
 */
bool fm_spool_add_frame(fm_spool *spool, const fm_span *parts, size_t count, fm_error *error);
bool fm_spool_frame_at(fm_spool *spool, uint64_t offset, fm_span *frame, fm_error *error);
bool fm_spool_next_frame(fm_spool *spool, fm_span *frame, fm_error *error);

/* Each leaves it empty and ready; the first keeps its memory. */
void fm_spool_clear(fm_spool *spool);
void fm_spool_free(fm_spool *spool);

#endif
