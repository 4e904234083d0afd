/*
 * Whether text of no stated format is a table: a header of names, and then rows as wide.
 */
#ifndef FM_FORMAT_TABLE_RESEMBLANCE_H
#define FM_FORMAT_TABLE_RESEMBLANCE_H

#include "io/source.h"

/*
 * Gives the table's separator, or 0 for other text. `first_line` lies in the window, and nothing
 * is consumed. Only if that line could be a header does it wait for the rows of a sample.
 * Lines that start with `comment` do not count, unless that is 0.
 */
bool fm_find_resemblance(fm_source *source, fm_span first_line, char comment, char *separator,
                         fm_error *error);

#endif
