/*
 * Making one page of version 1, with its header, as a task for the pool. A maker keeps its memory
 * from page to page. A zeroed one is ready.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_PAGE_MAKER_H
#define FM_FORMAT_PARQUET_WRITE_PAGE_MAKER_H

#include "format/parquet/write/dictionary.h"
#include "os/pool.h"

typedef struct {
    const fm_parquet_node *column;
    const fm_parquet_dictionary *dictionary;
    const fm_parquet_strip *strips;
    size_t strip_count; /* 0 for the dictionary's own page */
    size_t first_value; /* within the row group */
    fm_parquet_codec codec;
    int level;
} fm_parquet_page_order;

typedef struct {
    fm_task task;
    fm_parquet_page_order order;

    /* The result. */
    fm_buffer header;
    fm_buffer stored;
    size_t size; /* before compression, without the header */
    bool failed;
    fm_error error;

    fm_buffer bytes;
    uint32_t *numbers;
    size_t number_capacity;
} fm_page_maker;

/* Wait for the maker's task before its result is used, or another page is started. */
void fm_page_maker_start(fm_page_maker *maker, const fm_parquet_page_order *order);

/* Of a maker that is not at work. */
void fm_page_maker_free(void *item);

#endif
