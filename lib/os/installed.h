/*
 * The data that is installed with the commands. It is in share/feedmill beside their folder, in the
 * build tree as under any prefix, so a whole installation can be moved.
 */
#ifndef FM_OS_INSTALLED_H
#define FM_OS_INSTALLED_H

#include "base/buffer.h"

/* Appends that folder's path, which ends in a slash. The folder need not be there. */
bool fm_add_installed_folder(fm_buffer *path, fm_error *error);

#endif
