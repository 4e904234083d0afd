/*
 * Bytes that are appended, and read back from anywhere: in memory up to a limit, and in a scratch
 * file beyond it. Set `memory` and `scratch.folder`, and leave the rest zero.
 */
#ifndef FM_STORE_TAPE_H
#define FM_STORE_TAPE_H

#include "base/buffer.h"
#include "io/scratch.h"

typedef struct {
    uint64_t memory;
    fm_scratch scratch;
    uint64_t stored; /* bytes in the scratch file; `tail` follows them */
    fm_buffer tail;
} fm_tape;

/* Holds what was last read from the scratch file. A zeroed one is ready; free `bytes`. */
typedef struct {
    fm_buffer bytes;
    uint64_t start;
    uint64_t next; /* where fm_tape_next goes on */
} fm_tape_cursor;

bool fm_tape_add(fm_tape *tape, const void *bytes, size_t size, fm_error *error);

static inline uint64_t fm_tape_size(const fm_tape *tape)
{
    return tape->stored + tape->tail.size;
}

/*
 * Each gives bytes that must be there, with no alignment, or NULL. They last until the tape or the
 * cursor is next used. The second takes them in order, and reads ahead.
 */
const char *fm_tape_at(const fm_tape *tape, fm_tape_cursor *cursor, uint64_t offset, size_t size,
                       fm_error *error);
const char *fm_tape_next(const fm_tape *tape, fm_tape_cursor *cursor, size_t size, fm_error *error);

/* fm_tape_next into a variable. */
bool fm_tape_take(const fm_tape *tape, fm_tape_cursor *cursor, void *value, size_t size,
                  fm_error *error);

/* The tape is empty and ready afterwards. */
void fm_tape_free(fm_tape *tape);

#endif
