/*
 * The hidden files (see output.h) that killed processes left.
 *
 *     name the outputs, or the files; fm_leftovers_find; once the outputs are in place,
 *     fm_leftovers_remove; fm_leftovers_free.
 *
 * A run that may be alive keeps all its files. That is this run, one that the caller spares, and
 * one on another host that wrote to any of them in the last day, since its locks may not show here.
 * Any other process that is still writing one of the files loses it, and fails.
 */
#ifndef FM_IO_LEFTOVERS_H
#define FM_IO_LEFTOVERS_H

#include "base/reporter.h"
#include "base/table.h"

/* A zeroed value is ready. */
typedef struct {
    bool is_all_over; /* every task of the job has ended, so no host's file is spared */
    fm_table stems;
    fm_table folders;
    fm_table found;  /* paths */
    fm_table spared; /* marks */
    fm_buffer path;
} fm_leftovers;

/* The mark at the end of a name such as NAME.MARK.part or NAME.MARK.lock. */
fm_span fm_mark_in_name(const char *path);

/*
 * Each takes such a file. The first spares its run, and the second does if that may be alive by
 * the rule above. The third also has the file removed if it is not.
 */
bool fm_leftovers_spare(fm_leftovers *leftovers, const char *path, fm_error *error);
bool fm_leftovers_observe(fm_leftovers *leftovers, const char *path, fm_error *error);
bool fm_leftovers_add_file(fm_leftovers *leftovers, const char *path, fm_error *error);

/* Stands for all the hidden files of this output, which fm_leftovers_find then adds. */
bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error);

/* Lists each folder once, however many of the outputs it holds. */
bool fm_leftovers_find(fm_leftovers *leftovers, fm_error *error);

/* Removal may fail, as in a folder shared with other users, and that harms nothing. */
void fm_leftovers_remove(const fm_leftovers *leftovers);

/* Both steps, for outputs that are in place already. */
bool fm_leftovers_sweep(fm_leftovers *leftovers, fm_error *error);

void fm_leftovers_free(fm_leftovers *leftovers);

/* Warns if the folder holds an old file that a commit (see commit.h) kept, and never let go. */
bool fm_warn_of_broken_commit(fm_span folder, fm_reporter *reporter, fm_error *error);

#endif
