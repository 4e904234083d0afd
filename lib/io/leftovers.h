/*
 * The hidden files (see output.h) that killed processes left beside some outputs. A process that is
 * still writing one loses it too, and fails, so remove them only once the outputs are in place.
 * Those of another host stay for a day.
 */
#ifndef FM_IO_LEFTOVERS_H
#define FM_IO_LEFTOVERS_H

#include "base/buffer.h"
#include "base/table.h"

/* A zeroed value is ready. */
typedef struct {
    bool is_all_over; /* every task of the job has ended, so no host's file is spared */
    fm_table stems;
    fm_table folders;
    fm_buffer path;
} fm_leftovers;

bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error);

/* Lists each folder once, however many of the outputs it holds. */
bool fm_leftovers_remove(fm_leftovers *leftovers, fm_error *error);

void fm_leftovers_free(fm_leftovers *leftovers);

/* The mark at the end of a name such as NAME.MARK.part or NAME.MARK.lock. */
fm_span fm_mark_in_name(const char *path);

/* Whether another host wrote to such a file in the last day. Its locks may not show here. */
bool fm_is_recent_elsewhere(const char *path);

#endif
