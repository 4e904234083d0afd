/*
 * A scratch file. It is made at the first write and has no name from then on, so nothing is left
 * however the process ends. Set `folder` and leave the rest zero.
 */
#ifndef FM_OS_SCRATCH_H
#define FM_OS_SCRATCH_H

#include "base/error.h"

typedef struct {
    const char *folder; /* NULL for TMPDIR, else /tmp */
    int descriptor;
    bool is_open;
} fm_scratch;

bool fm_scratch_write(fm_scratch *scratch, uint64_t offset, fm_span bytes, fm_error *error);
bool fm_scratch_read(const fm_scratch *scratch, uint64_t offset, void *bytes, size_t size,
                     fm_error *error);

/* Has the system start on bytes that will soon be read, in case they have left its cache. */
void fm_scratch_expect(const fm_scratch *scratch, uint64_t offset, size_t size);

/* Gives the space back. The scratch file is ready for use again. */
void fm_scratch_close(fm_scratch *scratch);

#endif
