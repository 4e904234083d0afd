/*
 * What the text of a cell, or of a line, stands for under --numbers, --decimal-comma and --null.
 */
#ifndef FM_FORMAT_TABLE_VALUE_H
#define FM_FORMAT_TABLE_VALUE_H

#include "base/buffer.h"
#include "format/table/settings.h"

/* Whether it is one of the usual marks of a missing value, such as NA, or is blank. */
bool fm_is_missing_mark(fm_span cell);

/* Whether --null names it. Spaces around it are ignored. */
bool fm_cell_is_null(fm_span cell, const fm_table_settings *settings);

/*
 * If the cell is a number as people type it (.5, +7, 007, 1e+05, with spaces around it or not),
 * appends the JSON number with the same digits. With `decimal_comma`, a point is no part of one.
 */
bool fm_add_cell_number(fm_buffer *out, fm_span cell, bool decimal_comma);

/* Appends null, a number if --numbers is given and the cell is spelt as in JSON, or a string. */
void fm_add_cell_value(fm_buffer *out, fm_span cell, const fm_table_settings *settings);

#endif
