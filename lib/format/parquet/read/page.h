/*
 * One page of a column. Its header is read first, which says where the next page is. Loading it,
 * which any thread may do, reads the rest, checks and decompresses it, and finds its parts.
 *
 * Rows point into pages, so a page is shared, and goes when its last holder releases it. A page
 * that cannot be read keeps its error until it is needed.
 */
#ifndef FM_FORMAT_PARQUET_READ_PAGE_H
#define FM_FORMAT_PARQUET_READ_PAGE_H

#include "format/parquet/read/footer.h"
#include "format/parquet/runs.h"

#include <stdatomic.h>

/*
 * Where a value is, in the plain encoding; a boolean is a byte. The lowest bit says that it is
 * instead its JSON text, stored as a string would be, with FM_PARQUET_PADDING readable bytes after.
 */
typedef uint64_t fm_parquet_handle;

static inline fm_parquet_handle fm_parquet_handle_of(const char *value, bool is_text)
{
    return (uint64_t)(uintptr_t)value << 1 | is_text;
}

static inline const char *fm_parquet_address(fm_parquet_handle handle)
{
    return (const char *)(uintptr_t)(handle >> 1); // NOLINT(performance-no-int-to-ptr)
}

typedef struct {
    fm_parquet_page_kind kind;
    size_t size;
    size_t stored_size;
    bool has_crc;
    uint32_t crc;
    size_t count; /* of levels, or of a dictionary's entries */
    fm_parquet_encoding encoding;
    fm_parquet_encoding level_encodings[2]; /* version 1: of repetitions, then of definitions */
    size_t level_sizes[2];                  /* version 2 */
    bool uncompressed;
} fm_parquet_page_header;

static inline bool fm_parquet_uses_dictionary(const fm_parquet_page_header *header)
{
    return header->kind != FM_PAGE_DICTIONARY &&
           (header->encoding == FM_ENCODING_PLAIN_DICTIONARY ||
            header->encoding == FM_ENCODING_RLE_DICTIONARY);
}

typedef struct fm_parquet_page {
    atomic_size_t holders;
    void (*load)(void *page, size_t thread);
    const fm_parquet_file *file;
    const fm_parquet_node *column;
    fm_parquet_codec codec;
    fm_parquet_page_header header;
    uint64_t offset;   /* of what follows the header */
    char problem[200]; /* empty unless it failed */

    /* For the column that it belongs to. */
    struct fm_parquet_page *dictionary; /* held */
    bool keeps_plain;                   /* no entry of a dictionary is made a text */
    bool starts_group;
    bool ends_group;
    uint64_t rows_due; /* up to the end of its row group */

    /* Once loaded. */
    char *stored;
    char *bytes;
    fm_buffer expanded;
    fm_runs repetitions;
    fm_runs definitions;
    bool indexed; /* the values are `indexes`: into the dictionary, or booleans */
    fm_runs indexes;
    fm_span plain;              /* otherwise these */
    fm_parquet_handle *entries; /* of a dictionary */
} fm_parquet_page;

/*
 * Reads the header at `offset`, of a page that must stop by `end`. The caller holds the result,
 * which is NULL only if memory ran out.
 */
fm_parquet_page *fm_parquet_page_open(const fm_parquet_file *file, const fm_parquet_node *column,
                                      fm_parquet_codec codec, uint64_t offset, uint64_t end);

/* The same for `count` rows of a column that is made, after the `first`. */
fm_parquet_page *fm_parquet_page_make(const fm_parquet_node *column, uint64_t first, size_t count);

void fm_parquet_page_fail(fm_parquet_page *page, const char *problem);

static inline fm_parquet_page *fm_parquet_page_hold(fm_parquet_page *page)
{
    page->holders++;
    return page;
}

/* Harmless on NULL. It must not be loading. */
void fm_parquet_page_release(fm_parquet_page *page);

/* Takes `count` values off plain bytes, and gives where each starts. False if there are fewer. */
bool fm_parquet_take_plain(fm_span *plain, size_t width, fm_parquet_handle *values, size_t count);

#endif
