/*
 * Where a list's names and counts are. The tables' own search finds the header, and asks
 * fm_heading_guess about each of the first rows. namebatch(1) states the rules. Nothing is guessed
 * that could turn a header into a name or leave counts unread.
 */
#ifndef FM_NAMEBATCH_HEADING_H
#define FM_NAMEBATCH_HEADING_H

#include "format/table/header.h"
#include "namebatch/choice.h"

/* What the user said, which holds for every file. */
typedef struct {
    fm_column_choice name;
    fm_column_choice count;
    bool count_rows;
    bool no_header;
    bool header_is_given;
    fm_reporter *reporter;
} fm_heading_request;

/* For each file, set `request` in a zeroed one. */
typedef struct {
    const fm_heading_request *request;
    size_t name;
    size_t count;     /* FM_NONE if each row counts 1 */
    size_t width;     /* up to the last filled cell of the header or first row */
    bool is_list;     /* a line is a name */
    bool is_as_asked; /* false for a layout that needs no options and lacks the columns they name */

    /* Of the first rows. */
    size_t rows;
    size_t wide_rows;
    bool has_word;      /* one was a single word, as a name is and a title seldom */
    size_t spaced_rows; /* one cell, with a number beside a space */
    bool has_data;      /* one was surely no header */
} fm_heading;

#define FM_SYNONYMS_NOTE                                                                     \
    "taking the names from '%s' and the counts from '%s'; --name-column and --count-column " \
    "override this"

/* An fm_row_guesser, whose context is the heading. */
fm_row_guess fm_heading_guess(void *context, const fm_span *cells, size_t width);

/* Whether a line is the header of a plain list. A note says so unless it is plainly that. */
bool fm_heading_take_line(const fm_heading_request *request, fm_span line, const char *source,
                          uint64_t number, fm_reporter *reporter);

/* Once the file is open. Errors are left to be located. */
bool fm_heading_settle(fm_heading *heading, const fm_header *header, fm_error *error);

/* The error for columns that the table lacks. With `has_usual`, Name and Count are not missed. */
bool fm_heading_refuse(const fm_heading_request *request, const fm_columns *columns, bool has_usual,
                       fm_error *error);

#endif
