#include "format/parquet/write/page_maker.h"

#include "format/parquet/compression.h"
#include "format/parquet/runs.h"
#include "format/parquet/thrift.h"

#include <stdlib.h>

static void add_levels(fm_page_maker *maker, bool of_repetition)
{
    const fm_parquet_page_order *order = &maker->order;
    const unsigned most = of_repetition ? order->column->depth : order->column->defined;
    if (most == 0) {
        return;
    }
    fm_buffer *out = &maker->bytes;
    fm_add_little_endian(out, 0, FM_PARQUET_LENGTH_SIZE);
    const size_t start = out->size;
    fm_strips_encode_levels(out, order->strips, order->strip_count, of_repetition,
                            fm_bit_width(most), maker->numbers);
    if (!out->failed) {
        fm_store32(out->data + start - FM_PARQUET_LENGTH_SIZE, (uint32_t)(out->size - start));
    }
}

static void add_values(fm_page_maker *maker)
{
    const fm_parquet_page_order *order = &maker->order;
    const bool is_boolean = order->column->type.physical == FM_PHYSICAL_BOOLEAN;
    size_t count = 0;
    for (size_t i = 0; i < order->strip_count; i++) {
        const fm_parquet_strip strip = order->strips[i];
        for (size_t j = 0; is_boolean && j < strip.value_count; j++) {
            maker->numbers[count + j] = (uint8_t)strip.values.data[j];
        }
        if (!is_boolean && order->dictionary->count == 0) {
            fm_buffer_add_span(&maker->bytes, strip.values);
        }
        count += strip.value_count;
    }
    if (is_boolean) {
        fm_runs_add_bits(&maker->bytes, maker->numbers, count, 1);
    } else if (order->dictionary->count > 0) {
        const unsigned width = fm_parquet_index_width(order->dictionary);
        fm_buffer_add_byte(&maker->bytes, (char)width);
        fm_runs_add(&maker->bytes, order->dictionary->indexes + order->first_value, count, width);
    }
}

static void add_header(fm_page_maker *maker, size_t count)
{
    const bool is_dictionary = maker->order.strip_count == 0;
    const bool is_indexed = !is_dictionary && maker->order.dictionary->count > 0;
    fm_thrift_writer header = {.out = &maker->header};
    fm_thrift_add_i32(&header, 1, is_dictionary ? FM_PAGE_DICTIONARY : FM_PAGE_DATA);
    fm_thrift_add_i32(&header, 2, (int32_t)maker->size);
    fm_thrift_add_i32(&header, 3, (int32_t)maker->stored.size);
    fm_thrift_add_i32(&header, 4, (int32_t)fm_parquet_crc(fm_buffer_span(&maker->stored)));
    fm_thrift_writer details = fm_thrift_add_struct(&header, is_dictionary ? 7 : 5);
    fm_thrift_add_i32(&details, 1, (int32_t)count);
    fm_thrift_add_i32(&details, 2, is_indexed ? FM_ENCODING_RLE_DICTIONARY : FM_ENCODING_PLAIN);
    if (!is_dictionary) {
        fm_thrift_add_i32(&details, 3, FM_ENCODING_RLE);
        fm_thrift_add_i32(&details, 4, FM_ENCODING_RLE);
    }
    fm_thrift_end(&details);
    fm_thrift_end(&header);
}

static bool make(fm_page_maker *maker, fm_error *error)
{
    const fm_parquet_page_order *order = &maker->order;
    fm_span bytes = fm_buffer_span(&order->dictionary->entries);
    size_t count = order->strip_count == 0 ? order->dictionary->count : 0;
    fm_buffer_clear(&maker->bytes);
    fm_buffer_clear(&maker->header);
    fm_buffer_clear(&maker->stored);
    if (order->strip_count > 0) {
        for (size_t i = 0; i < order->strip_count; i++) {
            count += order->strips[i].level_count;
        }
        if (!FM_RESERVE(maker->numbers, maker->number_capacity, count + FM_RUN_GROUP)) {
            return fm_fail_memory(error);
        }
        add_levels(maker, true);
        add_levels(maker, false);
        add_values(maker);
        bytes = fm_buffer_span(&maker->bytes);
    }
    maker->size = bytes.size;
    if (!fm_buffer_check(&maker->bytes, error) ||
        !fm_parquet_compress(order->codec, order->level, bytes, &maker->stored, error)) {
        return false;
    }
    add_header(maker, count);
    return fm_buffer_check(&maker->header, error);
}

static void run(void *context, size_t thread)
{
    (void)thread;
    fm_page_maker *maker = context;
    maker->failed = !make(maker, &maker->error);
}

void fm_page_maker_start(fm_page_maker *maker, const fm_parquet_page_order *order)
{
    maker->order = *order;
    maker->task = (fm_task){.run = run, .context = maker, .urgent = true};
    fm_task_start(&maker->task);
}

void fm_page_maker_free(void *item)
{
    fm_page_maker *maker = item;
    fm_buffer_free(&maker->header);
    fm_buffer_free(&maker->stored);
    fm_buffer_free(&maker->bytes);
    free(maker->numbers);
}
