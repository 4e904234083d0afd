/*
 * What the first rows of a table look like in one dialect, as evidence of its layout.
 */
#ifndef FM_FORMAT_TABLE_SAMPLE_H
#define FM_FORMAT_TABLE_SAMPLE_H

#include "format/input.h"
#include "format/lines/frame.h"
#include "format/table/cells.h"

enum {
    FM_SAMPLE_ROWS = 100,
    FM_SAMPLE_BYTES = 4 << 20, /* but the first two rows may be as long as any record */
};

typedef struct {
    size_t offset; /* in the source's window */
    size_t size;   /* without the line end */
    uint64_t line;
    size_t width;
    size_t filled_width;  /* up to the last filled cell */
    bool has_number;      /* some cell is one */
    bool has_quote;       /* a cell starts with one, even after decoding */
    bool has_stray_quote; /* a cell that is not quoted holds one */
    bool has_inner_quote; /* a quoted cell does */
    bool has_spaced_quote;
    bool has_line_break;
    bool has_space;      /* after a separator */
    bool lacks_space;    /* between a separator and a filled cell with no quotes */
    bool has_bare_quote; /* the same for a quoted cell, which counts only in the first row */
    bool is_marked;      /* it is one line, and starts with # */
    bool is_identifier;  /* the first cell is one lower-case word */
} fm_sampled_row;

/* The first rows that are neither blank nor comments. */
typedef struct {
    fm_sampled_row rows[FM_SAMPLE_ROWS];
    size_t count;
    fm_dialect dialect;
    size_t score;         /* the most rows of one width above 1 */
    bool starts_broken;   /* the first row has a fault in its quotes */
    bool has_broken;      /* some row has */
    fm_sampled_row any;   /* each flag that is true of some row */
    uint64_t top_comment; /* the line of the first, if it is above the rows; or 0 */
} fm_sample;

/* Fills a source whose window starts on `line`. A fault is given the line at the window's end. */
bool fm_sample_more(fm_source *source, uint64_t line, fm_error *error);

/* Fills the source as needed and consumes nothing. */
bool fm_sample_take(fm_sample *rows, fm_source *source, fm_framer framer, const fm_input *input,
                    fm_error *error);

/* While the source is as it was left. */
static inline fm_span fm_sample_text(const fm_sample *rows, size_t row, const fm_source *source)
{
    return (fm_span){source->window.data + rows->rows[row].offset, rows->rows[row].size};
}

#endif
