/*
 * The data pages of one column, in order, through all row groups. Large pages are loaded
 * ahead on the pool. Only the main thread uses a stream.
 */
#ifndef FM_FORMAT_PARQUET_READ_PAGE_STREAM_H
#define FM_FORMAT_PARQUET_READ_PAGE_STREAM_H

#include "format/parquet/read/page.h"
#include "os/task_ring.h"

/* What the streams of one file share. */
typedef struct {
    fm_parquet_file file;
    const fm_parquet_footer *footer;
    bool keeps_plain;    /* as a page has it */
    bool wants_distinct; /* so dictionaries are given, in place of the pages that use them */
    uint64_t bytes_ahead;
} fm_parquet_pages;

/* Set the first two fields, and leave the rest zero. */
typedef struct {
    fm_parquet_pages *shared;
    const fm_parquet_node *column; /* in the footer's schema */

    size_t next_group;
    uint64_t rows_due; /* in the row groups before that */
    const fm_parquet_chunk *chunk;
    uint64_t offset;
    uint64_t levels_left;
    fm_parquet_page *dictionary;
    fm_task_ring ring; /* of the pages that are opened, and not yet given out */
    size_t large_count;
    bool broken;
} fm_parquet_page_stream;

/* Starts on the next large pages. It need only be called to start several columns together. */
bool fm_parquet_look_ahead(fm_parquet_page_stream *stream, fm_error *error);

/* Gives the next page, loaded, for the caller to release. The error says no row or column. */
fm_next fm_parquet_next_page(fm_parquet_page_stream *stream, fm_parquet_page **page,
                             fm_error *error);

void fm_parquet_page_stream_close(fm_parquet_page_stream *stream);

#endif
