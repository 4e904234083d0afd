/*
 * Counts as statistics offices and spreadsheets write them.
 */
#ifndef FM_NAMEBATCH_COUNT_H
#define FM_NAMEBATCH_COUNT_H

#include "json/node.h"

/* Blank, or one of the marks for a suppressed figure: . .. - */
bool fm_count_is_missing(fm_span cell);

/* A whole number, perhaps in groups of digits or with zeros after a decimal mark. */
bool fm_count_parse(fm_span cell, uint64_t *count, fm_error *error);

/* In a JSON number a point is always a decimal point, so 1.234 is no count. */
bool fm_count_of_number(const fm_json *number, uint64_t *count, fm_error *error);

/* Whether a cell is a number of any kind, a valid count or not. It tells data from a header. */
bool fm_cell_is_number(fm_span cell);

/* Whether any of the separators cuts a line into several pieces, of which one is such a number. */
bool fm_line_holds_number(fm_span line, const char *separators);

#endif
