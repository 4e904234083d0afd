/*
 * Working out how a table was saved, from its first rows: the separator, the line ends, and where
 * the header is. The answer depends only on the bytes, never on how they arrived. feedmill(7)
 * states the rules.
 */
#ifndef FM_FORMAT_TABLE_LAYOUT_H
#define FM_FORMAT_TABLE_LAYOUT_H

#include "format/input.h"
#include "format/lines/frame.h"

typedef struct {
    fm_framer framer; /* set for the header, or with none for the first row */

    bool has_header;
    char rival; /* a separator that fits as well; an error unless the input is `by_content` */
    bool needs_separator_line; /* a sep= line named a separator that would not be found */
    bool may_lack_a_name;      /* no row was seen that is not one cell wider than the header */
} fm_layout;

/* Lines that start with # are skipped both above the header and among the rows. */
extern const fm_notice fm_comment_notice;

/* Consumes what stands above the header. Errors say where they are. */
bool fm_layout_find(fm_layout *layout, fm_source *source, const fm_input *input, fm_format format,
                    fm_error *error);

/* A CR with no LF after it, as old Macs wrote. Nothing is consumed. */
bool fm_first_line_ends_in_cr(fm_source *source, bool *ends_in_cr, fm_error *error);

bool fm_layout_refuse_rival(const fm_layout *layout, fm_error *error);

#endif
