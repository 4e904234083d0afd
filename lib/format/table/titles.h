/*
 * Which of a table's first rows is the header, and what is doubtful about them. Errors have a line
 * but no source.
 */
#ifndef FM_FORMAT_TABLE_TITLES_H
#define FM_FORMAT_TABLE_TITLES_H

#include "format/input.h"
#include "format/table/sample.h"

/* How many rows stand above the header. A header with no row below it is no evidence of any. */
size_t fm_titles_count(const fm_sample *rows);

/* Fails if the row below that many titles, which may look like data, may well not be the header. */
bool fm_titles_check(const fm_sample *rows, size_t titles, bool is_like_data, fm_error *error);

/* Fails if several rows above the header hold numbers. One may be a title such as "Names, 2020". */
bool fm_titles_check_no_data(const fm_sample *rows, size_t header, fm_error *error);

/* Whether every row after the first is one cell wider than it, as in R's files. */
bool fm_header_is_one_short(const fm_sample *rows, size_t header);

#define FM_ROW_NAMES_ADVICE                                                                        \
    "if the first cells are row names, as R writes them, add a name for them at the start of the " \
    "header, or write the file with row.names = FALSE"

#endif
