#include "format/parquet/read/page.h"

#include "format/parquet/compression.h"
#include "format/parquet/read/encodings.h"
#include "format/parquet/read/value_text.h"
#include "format/parquet/thrift.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_RENDERED = 64, /* on average; longer strings are seldom used twice */
    MOST_RENDERED = 2 * 1024 * 1024,
    USUAL_HEADER = 512, /* only long statistics need more */
};

#define BAD_HEADER "a page's header cannot be read" FM_PARQUET_DAMAGED
#define BAD_LEVELS "a page's levels do not fit in it" FM_PARQUET_DAMAGED

static size_t take_size(fm_thrift_reader *in, fm_thrift_field field)
{
    return (size_t)fm_thrift_count(in, field.type, INT32_MAX);
}

/* The struct that is particular to one kind of page. */
static void parse_details(fm_thrift_reader *in, fm_parquet_page_kind kind,
                          fm_parquet_page_header *header)
{
    const bool second = kind == FM_PAGE_DATA_V2;
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 1) {
            header->count = take_size(in, field);
        } else if (field.id == (second ? 4 : 2)) {
            header->encoding = (fm_parquet_encoding)take_size(in, field);
        } else if (kind == FM_PAGE_DATA && (field.id == 3 || field.id == 4)) {
            header->level_encodings[4 - field.id] = (fm_parquet_encoding)take_size(in, field);
        } else if (second && (field.id == 5 || field.id == 6)) {
            header->level_sizes[6 - field.id] = take_size(in, field);
        } else if (second && field.id == 7) {
            header->uncompressed = !fm_thrift_boolean(in, field.type);
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
}

static void parse_header(fm_thrift_reader *in, fm_parquet_page_header *header)
{
    enum {
        FIRST_DETAILS = 5, /* the field for each kind of page follows the order of the kinds */
    };
    *header = (fm_parquet_page_header){0};
    bool has_details = false;
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 1) {
            header->kind = (fm_parquet_page_kind)fm_thrift_count(in, field.type, FM_PAGE_DATA_V2);
        } else if (field.id == 2) {
            header->size = take_size(in, field);
        } else if (field.id == 3) {
            header->stored_size = take_size(in, field);
        } else if (field.id == 4) {
            header->crc = (uint32_t)fm_thrift_integer(in, field.type);
            header->has_crc = true;
        } else if (field.id == FIRST_DETAILS + (int)header->kind &&
                   field.type == FM_THRIFT_STRUCT) {
            parse_details(in, header->kind, header);
            has_details = true;
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
    fm_thrift_require(in, has_details || header->kind == FM_PAGE_INDEX);
}

static bool read_header(fm_parquet_page *page, uint64_t end, fm_error *error)
{
    if (page->offset < FM_PARQUET_MAGIC_SIZE || page->offset >= end) {
        return fm_fail(error, "a page lies outside the file's data" FM_PARQUET_DAMAGED);
    }
    const size_t most = (size_t)FM_MIN(end - page->offset, fm_parquet_page_limit(page->file));
    for (size_t size = FM_MIN(most, (size_t)USUAL_HEADER);; size = FM_MIN(most, 16 * size)) {
        char *bytes = malloc(size);
        if (bytes == NULL) {
            return fm_fail_memory(error);
        }
        fm_thrift_reader in = {.rest = {bytes, size}};
        const bool read = fm_parquet_read_at(page->file, page->offset, bytes, size, error);
        if (read) {
            parse_header(&in, &page->header);
        }
        free(bytes);
        if (!read) {
            return false;
        }
        if (!in.failed) {
            page->offset += size - in.rest.size;
            return page->header.stored_size <= end - page->offset || fm_fail(error, BAD_HEADER);
        }
        if (!in.ran_out || size == most) {
            return fm_fail(error, BAD_HEADER);
        }
    }
}

static bool is_compressed(const fm_parquet_page *page)
{
    return page->codec != FM_PARQUET_UNCOMPRESSED && !page->header.uncompressed;
}

/* On the main thread, so that all pages come from one heap, which then reuses their memory. */
static bool allocate(fm_parquet_page *page, fm_error *error)
{
    const fm_parquet_page_header *header = &page->header;
    if (page->codec == FM_PARQUET_LZO) {
        return fm_fail(error, "it is compressed with LZO, which is not read; write the file with "
                              "snappy or zstd");
    }
    if (page->codec > FM_PARQUET_LZ4_RAW) {
        return fm_fail(error,
                       "it is compressed with codec number %d, which is not known; write the "
                       "file with snappy or zstd",
                       (int)page->codec);
    }
    if (header->level_sizes[0] + header->level_sizes[1] >
            FM_MIN(header->size, header->stored_size) ||
        (!is_compressed(page) && header->size != header->stored_size)) {
        return fm_fail(error, BAD_HEADER);
    }
    if (header->size > fm_parquet_page_limit(page->file) &&
        header->size / fm_parquet_best_ratio(page->codec) > header->stored_size) {
        return fm_parquet_fail_page_size(header->size, header->stored_size, error);
    }
    page->bytes = malloc(header->size + FM_PARQUET_PADDING);
    page->stored = is_compressed(page) ? malloc(header->stored_size + 1) : NULL;
    return (page->bytes != NULL && (page->stored != NULL || !is_compressed(page))) ||
           fm_fail_memory(error);
}

static bool read_bytes(fm_parquet_page *page, fm_error *error)
{
    const fm_parquet_page_header *header = &page->header;
    char *to = is_compressed(page) ? page->stored : page->bytes;
    const fm_span stored = {to, header->stored_size};
    if (!fm_parquet_read_at(page->file, page->offset, to, stored.size, error)) {
        return false;
    }
    if (header->has_crc && fm_parquet_crc(stored) != header->crc) {
        return fm_fail(error, "a page fails its CRC check" FM_PARQUET_DAMAGED);
    }
    if (is_compressed(page)) {
        /* Version 2 leaves the levels as they are. */
        const size_t levels = header->level_sizes[0] + header->level_sizes[1];
        memcpy(page->bytes, stored.data, levels);
        if (!fm_parquet_decompress(page->codec, fm_span_after(stored, levels), page->bytes + levels,
                                   header->size - levels, error)) {
            return false;
        }
    }
    memset(page->bytes + header->size, 0, FM_PARQUET_PADDING);
    return true;
}

static bool take_sized(fm_span *rest, fm_span *part)
{
    if (rest->size < FM_PARQUET_LENGTH_SIZE ||
        fm_load32(rest->data) > rest->size - FM_PARQUET_LENGTH_SIZE) {
        return false;
    }
    *part = (fm_span){rest->data + FM_PARQUET_LENGTH_SIZE, fm_load32(rest->data)};
    *rest = fm_span_after(*rest, FM_PARQUET_LENGTH_SIZE + part->size);
    return true;
}

/* `which` is 0 for repetitions and 1 for definitions. */
static bool take_levels(const fm_parquet_page_header *header, size_t which, unsigned most,
                        fm_span *rest, fm_runs *runs)
{
    const unsigned width = fm_bit_width(most);
    fm_span part = {rest->data, header->level_sizes[which]};
    *rest = fm_span_after(*rest, part.size);
    if (most == 0) {
        *runs = (fm_runs){.kind = FM_RUN_REPEATED, .left = header->count};
        return true;
    }
    if (header->kind == FM_PAGE_DATA && header->level_encodings[which] == FM_ENCODING_BIT_PACKED) {
        part.size = FM_MIN((header->count * width + 7) / 8, rest->size);
        *rest = fm_span_after(*rest, part.size);
        *runs = fm_runs_of_bits(part, width, FM_RUN_PACKED_HIGH_FIRST);
        return true;
    }
    if (header->kind == FM_PAGE_DATA &&
        (header->level_encodings[which] != FM_ENCODING_RLE || !take_sized(rest, &part))) {
        return false;
    }
    *runs = fm_runs_of(part, width);
    return true;
}

static bool find_values(fm_parquet_page *page, fm_span rest, fm_error *error)
{
    const fm_parquet_encoding encoding = page->header.encoding;
    const fm_parquet_type *type = &page->column->type;
    const bool is_boolean = type->physical == FM_PHYSICAL_BOOLEAN;
    page->indexed = true;
    if (is_boolean && encoding == FM_ENCODING_PLAIN) {
        page->indexes = fm_runs_of_bits(rest, 1, FM_RUN_PACKED);
    } else if (is_boolean && encoding == FM_ENCODING_RLE) {
        fm_span part = {0};
        take_sized(&rest, &part);
        page->indexes = fm_runs_of(part, 1);
    } else if (fm_parquet_uses_dictionary(&page->header)) {
        /* With no usable width there are no indexes, which is an error once one is needed. */
        if (rest.size > 0 && (uint8_t)rest.data[0] <= 32) {
            page->indexes = fm_runs_of(fm_span_after(rest, 1), (uint8_t)rest.data[0]);
        }
    } else if (encoding == FM_ENCODING_PLAIN) {
        page->indexed = false;
        page->plain = rest;
    } else {
        const fm_parquet_encoded encoded = {encoding, type, rest, page->header.count,
                                            fm_parquet_page_limit(page->file)};
        if (!fm_parquet_make_plain(&encoded, &page->expanded, error)) {
            return false;
        }
        page->indexed = false;
        page->plain = fm_buffer_span(&page->expanded);
    }
    return true;
}

bool fm_parquet_take_plain(fm_span *plain, size_t width, fm_parquet_handle *values, size_t count)
{
    if (width > 0) {
        if (count > plain->size / width) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            values[i] = fm_parquet_handle_of(plain->data + i * width, false);
        }
        *plain = fm_span_after(*plain, count * width);
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        fm_span value;
        values[i] = fm_parquet_handle_of(plain->data, false);
        if (!take_sized(plain, &value)) {
            return false;
        }
    }
    return true;
}

/* Makes each entry's text once for all its uses. One that has none fails where it is used. */
static void render_entries(fm_parquet_page *page)
{
    const size_t count = page->header.count;
    fm_buffer *texts = &page->expanded;
    fm_scanner scanner = {0};
    fm_error ignored;
    bool sound =
        page->header.size <= MOST_RENDERED && page->header.size <= count * LONGEST_RENDERED;
    for (size_t i = 0; sound && i < count; i++) {
        fm_add_little_endian(texts, 0, FM_PARQUET_LENGTH_SIZE);
        const size_t start = texts->size;
        sound =
            fm_parquet_add_value_text(texts, &page->column->type,
                                      fm_parquet_address(page->entries[i]), &scanner, &ignored) &&
            fm_buffer_reserve(texts, FM_PARQUET_PADDING) != NULL && !texts->failed;
        if (sound) {
            fm_store32(texts->data + start - FM_PARQUET_LENGTH_SIZE,
                       (uint32_t)(texts->size - start));
        }
    }
    fm_scanner_free(&scanner);
    const char *text = texts->data;
    for (size_t i = 0; sound && i < count; i++, text += FM_PARQUET_LENGTH_SIZE + fm_load32(text)) {
        page->entries[i] = fm_parquet_handle_of(text, true);
    }
}

static bool find_entries(fm_parquet_page *page, fm_span rest, fm_error *error)
{
    const fm_parquet_page_header *header = &page->header;
    const size_t width = page->column->type.width;
    if (page->column->type.physical == FM_PHYSICAL_BOOLEAN && header->count <= 8 && rest.size > 0) {
        /* Only fastparquet has such a dictionary, with a bit for each entry. */
        for (size_t i = header->count; i-- > 0;) {
            page->bytes[i] = (char)((uint8_t)page->bytes[0] >> i & 1);
        }
        rest.size = header->count;
    }
    if (header->count <= rest.size / (width > 0 ? width : FM_PARQUET_LENGTH_SIZE) &&
        header->encoding <= FM_ENCODING_PLAIN_DICTIONARY) {
        page->entries = malloc((header->count + 1) * sizeof *page->entries);
        if (page->entries == NULL) {
            return fm_fail_memory(error);
        }
        if (fm_parquet_take_plain(&rest, width, page->entries, header->count)) {
            if (!page->keeps_plain) {
                render_entries(page);
            }
            return true;
        }
    }
    return fm_fail(error, "a dictionary cannot be decoded" FM_PARQUET_DAMAGED);
}

static bool find_parts(fm_parquet_page *page, fm_error *error)
{
    fm_span rest = {page->bytes, page->header.size};
    if (page->header.kind == FM_PAGE_DICTIONARY) {
        return find_entries(page, rest, error);
    }
    if (!take_levels(&page->header, 0, page->column->depth, &rest, &page->repetitions) ||
        !take_levels(&page->header, 1, page->column->defined, &rest, &page->definitions)) {
        return fm_fail(error, BAD_LEVELS);
    }
    return find_values(page, rest, error);
}

static void load(void *context, size_t thread)
{
    (void)thread;
    fm_parquet_page *page = context;
    fm_error error;
    if (page->problem[0] == '\0' && (!read_bytes(page, &error) || !find_parts(page, &error))) {
        fm_parquet_page_fail(page, error.text);
    }
    free(page->stored);
    page->stored = NULL;
}

fm_parquet_page *fm_parquet_page_open(const fm_parquet_file *file, const fm_parquet_node *column,
                                      fm_parquet_codec codec, uint64_t offset, uint64_t end)
{
    fm_parquet_page *page = malloc(sizeof *page);
    if (page == NULL) {
        return NULL;
    }
    *page = (fm_parquet_page){.holders = 1,
                              .load = load,
                              .file = file,
                              .column = column,
                              .codec = codec,
                              .offset = offset};
    fm_error error;
    if (!read_header(page, end, &error) || !allocate(page, &error)) {
        fm_parquet_page_fail(page, error.text);
    }
    return page;
}

static void make_values(void *context, size_t thread)
{
    (void)thread;
    fm_parquet_page *page = context;
    const fm_parquet_made *made = &page->column->made;
    const bool is_null = made->kind == FM_MADE_PARTITION && made->text.data == NULL;
    fm_buffer *out = &page->expanded;
    for (uint64_t row = page->offset; !is_null && row < page->rows_due; row++) {
        if (page->column->type.width > 0) {
            fm_add_little_endian(out, (uint64_t)made->start + row * (uint64_t)made->step, 8);
        } else {
            fm_add_little_endian(out, made->text.size, FM_PARQUET_LENGTH_SIZE);
            fm_buffer_add_span(out, made->text);
        }
    }
    page->repetitions = (fm_runs){.kind = FM_RUN_REPEATED, .left = page->header.count};
    page->definitions = page->repetitions;
    page->definitions.repeated = !is_null;
    if (fm_buffer_reserve(out, FM_PARQUET_PADDING) == NULL || out->failed) {
        fm_parquet_page_fail(page, "out of memory");
    }
    page->plain = fm_buffer_span(out);
}

fm_parquet_page *fm_parquet_page_make(const fm_parquet_node *column, uint64_t first, size_t count)
{
    fm_parquet_page *page = malloc(sizeof *page);
    if (page != NULL) {
        *page = (fm_parquet_page){.holders = 1,
                                  .load = make_values,
                                  .column = column,
                                  .header.count = count,
                                  .offset = first,
                                  .starts_group = true,
                                  .ends_group = true,
                                  .rows_due = first + count};
    }
    return page;
}

void fm_parquet_page_fail(fm_parquet_page *page, const char *problem)
{
    snprintf(page->problem, sizeof page->problem, "%.*s", (int)sizeof page->problem - 1, problem);
}

void fm_parquet_page_release(fm_parquet_page *page)
{
    if (page != NULL && --page->holders == 0) {
        fm_parquet_page_release(page->dictionary);
        free(page->stored);
        free(page->bytes);
        free(page->entries);
        fm_buffer_free(&page->expanded);
        free(page);
    }
}
