/*
 * Delta Lake, Hudi and Iceberg keep the files of a table's old versions, and only their logs say
 * which files count. Reading such a folder would give deleted rows, so it is refused.
 */
#ifndef FM_IO_VERSIONED_TABLE_H
#define FM_IO_VERSIONED_TABLE_H

#include "base/error.h"

/* Fails if the folder is the top of such a table. */
bool fm_refuse_versioned_table(const char *folder, fm_error *error);

/* Fails if it is a partition of one, or Iceberg's folder of data. */
bool fm_refuse_part_of_table(const char *folder, fm_error *error);

#endif
