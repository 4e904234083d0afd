/*
 * System calls on descriptors that go on after a signal or a short count. On failure they return
 * false and leave errno for the caller, who knows the file's name.
 */
#ifndef FM_OS_DESCRIPTOR_H
#define FM_OS_DESCRIPTOR_H

#include "base/span.h"

/* Reads what is there, waiting for at least a byte; `got` is 0 at the end. */
bool fm_read_some(int descriptor, char *bytes, size_t capacity, size_t *got);

bool fm_write_all(int descriptor, fm_span bytes);

/* Finding fewer bytes than asked is EIO. */
bool fm_read_at(int descriptor, uint64_t offset, void *bytes, size_t size);
bool fm_write_at(int descriptor, uint64_t offset, fm_span bytes);

/* What one read gives, as is enough for a file of /proc or /sys. Empty if it cannot be read. */
fm_span fm_read_kernel_file(const char *path, char *bytes, size_t capacity);

/* Whether a read would return at once. */
bool fm_is_readable(int descriptor);

/* Lets a pipe hold more, so that both ends switch less often. Does nothing to other files. */
void fm_widen_pipe(int descriptor);

#endif
