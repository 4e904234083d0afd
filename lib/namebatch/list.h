/*
 * The rows of lists of names, in any mix of layouts: tables, plain lists and JSON. Each file has a
 * reader and a layout of its own.
 */
#ifndef FM_NAMEBATCH_LIST_H
#define FM_NAMEBATCH_LIST_H

#include "namebatch/entry.h"
#include "namebatch/namebatch.h"

/* An error that has no place yet gets the entry's. */
typedef bool fm_list_visitor(void *context, const fm_list_entry *entry, fm_error *error);

bool fm_list_read(const fm_namebatch *job, fm_list_visitor *visit, void *context, fm_error *error);

/* The job's input narrowed to one file, whose first row is left for the caller to judge. */
fm_input fm_list_input(const fm_namebatch *job, size_t index);

#endif
