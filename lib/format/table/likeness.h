/*
 * Whether a table's first row is like the rows below it, and so no header. feedmill(7) states the
 * rule, which errs towards a header.
 */
#ifndef FM_FORMAT_TABLE_LIKENESS_H
#define FM_FORMAT_TABLE_LIKENESS_H

#include "format/table/sample.h"

/* Sets `column` to one in which that row looks like data, or to FM_NONE if it may be a header. */
bool fm_find_likeness(const fm_sample *rows, size_t row, const fm_source *source, size_t *column,
                      fm_error *error);

#endif
