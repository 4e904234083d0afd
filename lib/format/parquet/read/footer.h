/*
 * The footer of a Parquet file: its schema, its keys, and where each column of each row group is.
 * Nothing is allocated for a size or count that the footer only claims.
 */
#ifndef FM_FORMAT_PARQUET_READ_FOOTER_H
#define FM_FORMAT_PARQUET_READ_FOOTER_H

#include "format/parquet/schema.h"

/* One column of one row group. */
typedef struct {
    uint64_t offset; /* of its first page */
    uint64_t level_count;
    fm_parquet_codec codec;
} fm_parquet_chunk;

typedef struct {
    fm_parquet_schema schema;
    uint64_t *group_rows; /* how many each row group has */
    size_t group_count;
    size_t stored_count;      /* of the columns; those that are made follow them */
    fm_parquet_chunk *chunks; /* for each group, one for each stored column */
    uint64_t row_count;
    uint64_t pages_end; /* where the footer starts */
} fm_parquet_footer;

/* An open file that allows reading at any offset. It stays the caller's. */
typedef struct {
    int descriptor;
    uint64_t start; /* where in it the Parquet file starts */
    uint64_t size;  /* from there */
    uint64_t max_record;
    const char *path; /* for the columns that its folders give; may be NULL */
} fm_parquet_file;

/* What a page or the footer may claim to take in memory: the record limit, unless that is tiny. */
static inline uint64_t fm_parquet_page_limit(const fm_parquet_file *file)
{
    return FM_MAX(file->max_record, UINT64_C(16) << 20);
}

bool fm_parquet_read_at(const fm_parquet_file *file, uint64_t offset, char *bytes, size_t size,
                        fm_error *error);

/* Errors carry no file name. Free the footer after a failure too. */
bool fm_parquet_footer_read(fm_parquet_footer *footer, const fm_parquet_file *file,
                            fm_error *error);
void fm_parquet_footer_free(fm_parquet_footer *footer);

#endif
