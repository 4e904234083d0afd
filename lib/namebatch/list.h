/*
 * The rows of lists of names, in any mix of layouts: tables, plain lists and JSON. Each file has a
 * reader and a layout of its own.
 */
#ifndef FM_NAMEBATCH_LIST_H
#define FM_NAMEBATCH_LIST_H

#include "namebatch/entry.h"
#include "namebatch/namebatch.h"

/* With `sums_repeats`, rows whose spelling came before may come late, and several as one. */
bool fm_list_read(const fm_namebatch *job, bool sums_repeats, fm_list_visitor *visit, void *context,
                  fm_error *error);

/* The job's input narrowed to one file, whose text decides its format. */
fm_input fm_list_input(const fm_namebatch *job, size_t index);

#endif
