/*
 * Folders that several processes write to at once.
 */
#ifndef FM_IO_FOLDER_H
#define FM_IO_FOLDER_H

#include "base/buffer.h"
#include "base/table.h"

/* Adds the names in a folder to the table. One that is not there has none. */
bool fm_list_folder(const char *path, fm_table *names, fm_error *error);

/* Makes the folders that lead to a file, durably. They stay after a failure: others may use them.
 */
bool fm_make_folders_for(const char *path, fm_error *error);

/*
 * The hidden files (see output.h) that killed processes left beside some outputs. A process that is
 * still writing one loses it too, and fails, so remove them only once the outputs are in place.
 * A zeroed value is ready.
 */
typedef struct {
    fm_table stems;
    fm_table folders;
    fm_buffer path;
} fm_leftovers;

bool fm_leftovers_add(fm_leftovers *leftovers, const char *output, fm_error *error);

/* Lists each folder once, however many of the outputs it holds. */
bool fm_leftovers_remove(fm_leftovers *leftovers, fm_error *error);

void fm_leftovers_free(fm_leftovers *leftovers);

#endif
