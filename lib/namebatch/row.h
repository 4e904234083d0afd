/*
 * One line or row of a list of names, as an entry.
 */
#ifndef FM_NAMEBATCH_ROW_H
#define FM_NAMEBATCH_ROW_H

#include "format/decoder.h"
#include "namebatch/entry.h"

/* The spelling lasts until `cells` is next used. Errors are left to be located. */
bool fm_entry_of_row(fm_list_entry *entry, const fm_heading *heading, const fm_decoder *decoder,
                     fm_cells *cells, fm_error *error);

#endif
