/*
 * A Parquet file as batches of rows, each of which becomes JSON Lines.
 *
 *     fm_parquet_open(&reader, &file, error); fm_parquet_start(&reader, &request, error);
 *     while (fm_parquet_cut(&reader, size, &rows, error) == FM_NEXT_ITEM) {
 *         fm_parquet_add_rows(rows, &text); fm_parquet_rows_free(rows);
 *     }
 *     fm_parquet_close(&reader);
 *
 * The reader belongs to the main thread, must not move, and loads pages ahead on the pool. Memory
 * holds a few pages of each column that is read, however large a row group is. Errors give the row
 * and the column, but no file name.
 */
#ifndef FM_FORMAT_PARQUET_READER_H
#define FM_FORMAT_PARQUET_READER_H

#include "format/column_types.h"
#include "format/parquet/read/rows.h"

typedef struct {
    fm_parquet_footer footer;
    fm_parquet_pages pages;

    fm_row_form *form; /* NULL until it is started */
    fm_parquet_column *columns;
    size_t column_count;
    uint64_t next_row;
    uint64_t key_bytes; /* in a row, leaving out what lists repeat */
    size_t batch_rows;  /* that should make a batch of the right size, judging by the last */
} fm_parquet_reader;

/* What is wanted of the rows. A zeroed one asks for all columns, as JSON. */
typedef struct {
    const fm_column_types *types; /* of all the inputs; the values will be as these say */

    /*
     * If there are any, only the columns that they may lead to or into are read. A key that is not
     * there keeps all its neighbours, so that a message can suggest one.
     */
    const fm_path *paths;
    size_t path_count;

    bool keeps_bad_strings;          /* see fm_row_form */
    const fm_parquet_node *raw_root; /* the rows are raw if they fit this schema; may be NULL */
} fm_row_request;

/* Reads the footer. Close the reader after a failure too. */
bool fm_parquet_open(fm_parquet_reader *reader, const fm_parquet_file *file, fm_error *error);

bool fm_parquet_start(fm_parquet_reader *reader, const fm_row_request *request, fm_error *error);

/* The next rows: at least one, and about `size` bytes of them. */
fm_next fm_parquet_cut(fm_parquet_reader *reader, size_t size, fm_parquet_rows **rows,
                       fm_error *error);

/* Harmless on a zeroed one. */
void fm_parquet_close(fm_parquet_reader *reader);

#endif
