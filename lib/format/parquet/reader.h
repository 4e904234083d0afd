/*
 * A Parquet file as batches of rows, each of which becomes JSON Lines.
 *
 *     reader = fm_parquet_open(&file, error);
 *     while (fm_parquet_cut(reader, size, &batch, error) == FM_NEXT_ITEM) {
 *         fm_parquet_batch_text(batch, &text, error);
 *         fm_parquet_batch_free(batch);
 *     }
 *     fm_parquet_close(reader);
 *
 * The reader belongs to the main thread, and loads pages ahead on the pool. A batch may go to any
 * thread, and may outlive the reader and the file. Memory holds a few pages of each column that is
 * read, however large a row group is. Errors give the row and the column, but no file name.
 */
#ifndef FM_FORMAT_PARQUET_READER_H
#define FM_FORMAT_PARQUET_READER_H

#include "format/column_types.h"
#include "format/parquet/read/footer.h"

typedef struct fm_parquet_reader fm_parquet_reader;
typedef struct fm_parquet_batch fm_parquet_batch;

/* Reads the footer. NULL on failure. */
fm_parquet_reader *fm_parquet_open(const fm_parquet_file *file, fm_error *error);

const fm_parquet_footer *fm_parquet_footer_of(const fm_parquet_reader *reader);
const fm_parquet_file *fm_parquet_file_of(const fm_parquet_reader *reader);

/* Before the first cut: values will be as these types of all the inputs, which may be NULL, say. */
bool fm_parquet_follow_types(fm_parquet_reader *reader, const fm_column_types *types,
                             fm_error *error);

/* Before the first cut: a string that is not UTF-8 will spoil its row's JSON, and be no error. */
void fm_parquet_keep_bad_strings(fm_parquet_reader *reader);

/*
 * Before the first cut: reads only the columns that these paths may lead to or into, or with no
 * paths all. A key that is not there keeps all its neighbours, so that a message can suggest one.
 */
void fm_parquet_keep_paths(fm_parquet_reader *reader, const fm_path *paths, size_t count);

/* Before the first cut: a batch's text will be raw rows (see raw_row.h), and not JSON Lines. */
void fm_parquet_make_raw_rows(fm_parquet_reader *reader);

/* The next rows: at least one, and about `size` bytes of them. */
fm_next fm_parquet_cut(fm_parquet_reader *reader, size_t size, fm_parquet_batch **batch,
                       fm_error *error);

/* Harmless on NULL. */
void fm_parquet_close(fm_parquet_reader *reader);

size_t fm_parquet_batch_count(const fm_parquet_batch *batch);

/* About how large its text will be. */
size_t fm_parquet_batch_size(const fm_parquet_batch *batch);

/* Appends the rows, once. After a failure, those before the one that failed are there. */
bool fm_parquet_batch_text(fm_parquet_batch *batch, fm_buffer *out, fm_error *error);

/* Harmless on NULL. */
void fm_parquet_batch_free(fm_parquet_batch *batch);

#endif
