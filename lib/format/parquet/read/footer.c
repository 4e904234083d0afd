#include "format/parquet/read/footer.h"

#include "format/parquet/claims/keys.h"
#include "format/parquet/read/elements.h"
#include "format/parquet/read/partitions.h"
#include "os/descriptor.h"
#include "text/number.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TAIL_SIZE = 8, /* the footer's size, and the magic number */
};

#define ENCRYPTED "the file uses Parquet's encryption, which is not read; decrypt it first"
#define UNREADABLE "the Parquet footer cannot be read" FM_PARQUET_DAMAGED

typedef struct {
    fm_parquet_footer *footer;
    fm_thrift_reader in;
    size_t group_capacity;
    size_t chunk_capacity;
} footer_parser;

bool fm_parquet_read_at(const fm_parquet_file *file, uint64_t offset, char *bytes, size_t size,
                        fm_error *error)
{
    return fm_read_at(file->descriptor, file->start + offset, bytes, size) ||
           fm_fail_system(error, NULL, "read");
}

static void parse_statistics(fm_thrift_reader *in, fm_parquet_node *column)
{
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 3 && field.type == FM_THRIFT_I64) {
            column->claims.has_nulls |= fm_thrift_integer(in, field.type) > 0;
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
}

static void parse_chunk_details(fm_thrift_reader *in, fm_parquet_node *column,
                                fm_parquet_chunk *chunk)
{
    uint64_t dictionary = 0;
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        switch (field.id) {
        case 1:
            fm_thrift_require(in, fm_thrift_integer(in, field.type) == column->type.physical);
            break;
        case 4:
            chunk->codec = (fm_parquet_codec)fm_thrift_count(in, field.type, INT16_MAX);
            break;
        case 5:
            chunk->level_count = fm_thrift_count(in, field.type, INT64_MAX);
            break;
        case 9:
            chunk->offset = fm_thrift_count(in, field.type, INT64_MAX);
            break;
        case 11:
            dictionary = (uint64_t)fm_thrift_integer(in, field.type);
            break;
        default:
            if (field.id == 12 && field.type == FM_THRIFT_STRUCT) {
                parse_statistics(in, column);
            } else {
                fm_thrift_skip(in, field.type);
            }
        }
    }
    /* Some writers give 0 for a dictionary that is not there. */
    if (dictionary > 0 && dictionary < chunk->offset) {
        chunk->offset = dictionary;
    }
}

static bool parse_chunk(fm_thrift_reader *in, fm_parquet_node *column, fm_parquet_chunk *chunk,
                        fm_error *error)
{
    *chunk = (fm_parquet_chunk){0};
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 1) {
            const fm_span path = fm_thrift_binary(in, field.type);
            if (path.size > 0) {
                return fm_fail(error, "the file only lists other files, such as '%s'; name those",
                               FM_SHOW(path));
            }
        } else if (field.id == 3 && fm_thrift_require(in, field.type == FM_THRIFT_STRUCT)) {
            parse_chunk_details(in, column, chunk);
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
    return true;
}

static bool parse_group(footer_parser *parser, fm_error *error)
{
    fm_parquet_footer *footer = parser->footer;
    fm_thrift_reader *in = &parser->in;
    const size_t width = footer->schema.column_count;
    const size_t first = footer->group_count * width;
    if (!FM_RESERVE(footer->group_rows, parser->group_capacity, footer->group_count + 1) ||
        !FM_RESERVE(footer->chunks, parser->chunk_capacity, first + width)) {
        return fm_fail_memory(error);
    }
    uint64_t rows = 0;
    size_t parsed = 0;
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 1) {
            fm_thrift_require(in, fm_thrift_structs(in, field.type) == width);
            for (parsed = 0; parsed < width && !in->failed; parsed++) {
                if (!parse_chunk(in, footer->schema.columns[parsed],
                                 &footer->chunks[first + parsed], error)) {
                    return false;
                }
            }
        } else if (field.id == 3) {
            rows = fm_thrift_count(in, field.type, INT64_MAX - footer->row_count);
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
    fm_thrift_require(in, parsed == width);
    for (size_t i = 0; i < width && !in->failed; i++) {
        const uint64_t levels = footer->chunks[first + i].level_count;
        const bool in_list = footer->schema.columns[i]->depth > 0 && rows > 0;
        if (in_list ? levels < rows : levels != rows) {
            return fm_fail(error,
                           "row %" PRIu64 ", column %s: a row group has %" PRIu64
                           " values for %" PRIu64 " rows" FM_PARQUET_DAMAGED,
                           footer->row_count + 1,
                           fm_parquet_show_path(footer->schema.columns[i]).text, levels, rows);
        }
    }
    if (rows > 0) {
        footer->group_rows[footer->group_count++] = rows;
        footer->row_count += rows;
    }
    return true;
}

static bool parse_key(footer_parser *parser, fm_error *error)
{
    fm_thrift_reader *in = &parser->in;
    fm_parquet_key key = {0};
    for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
        if (field.id == 1 || field.id == 2) {
            *(field.id == 1 ? &key.name : &key.value) = fm_thrift_binary(in, field.type);
        } else {
            fm_thrift_skip(in, field.type);
        }
    }
    return !fm_thrift_require(in, key.name.data != NULL) ||
           fm_parquet_add_key(&parser->footer->schema, key, error);
}

static bool parse_each(footer_parser *parser, fm_thrift_reader list,
                       bool (*parse)(footer_parser *, fm_error *), fm_error *error)
{
    if (list.rest.size == 0) {
        return true;
    }
    parser->in = list;
    size_t count = fm_thrift_structs(&parser->in, FM_THRIFT_LIST);
    for (; count > 0 && !parser->in.failed; count--) {
        if (!parse(parser, error)) {
            return false;
        }
    }
    return !parser->in.failed || fm_fail(error, UNREADABLE);
}

/* The lists are found first, since encryption explains whatever else is odd in them. */
static bool parse_footer(fm_parquet_footer *footer, fm_span bytes, fm_error *error)
{
    enum {
        SCHEMA = 2,
        ROWS,
        GROUPS,
        KEYS,
        ENCRYPTION = 8,
    };
    fm_thrift_reader in = {.rest = bytes};
    fm_thrift_reader lists[KEYS + 1] = {0};
    uint64_t row_count = 0;
    for (fm_thrift_field field = {0}; fm_thrift_next(&in, &field);) {
        if (field.id == ENCRYPTION && field.type == FM_THRIFT_STRUCT) {
            return fm_fail(error, ENCRYPTED);
        }
        if (field.id == ROWS) {
            row_count = fm_thrift_count(&in, field.type, INT64_MAX);
            continue;
        }
        if (field.id >= SCHEMA && field.id <= KEYS &&
            fm_thrift_require(&in, field.type == FM_THRIFT_LIST)) {
            lists[field.id] = in;
        }
        fm_thrift_skip(&in, field.type);
    }
    if (in.failed || lists[SCHEMA].rest.size == 0 || lists[GROUPS].rest.size == 0) {
        return fm_fail(error, UNREADABLE);
    }
    footer_parser parser = {.footer = footer};
    if (!fm_parquet_parse_elements(&footer->schema, &lists[SCHEMA], error) ||
        !parse_each(&parser, lists[GROUPS], parse_group, error) ||
        !parse_each(&parser, lists[KEYS], parse_key, error)) {
        return false;
    }
    footer->stored_count = footer->schema.column_count;
    /* Early Rust writers left the total at 0, and fastparquet has one in files of no groups. */
    return row_count == footer->row_count || row_count == 0 || parser.group_capacity == 0 ||
           fm_fail(error,
                   "the footer counts %" PRIu64
                   " rows, but its row groups have %" PRIu64 FM_PARQUET_DAMAGED,
                   row_count, footer->row_count);
}

/* A null list takes one level, so lists of fixed length have none if they have all theirs. */
static bool has_only_full_lists(const fm_parquet_footer *footer, size_t column)
{
    uint64_t in_row = 1;
    for (const fm_parquet_node *node = footer->schema.columns[column]->parent; node != NULL;
         node = node->parent) {
        in_row *= node->shape == FM_SHAPE_STRUCT ? 1 : node->claims.length;
    }
    bool are_full = in_row > 1;
    for (size_t i = 0; are_full && i < footer->group_count; i++) {
        are_full = footer->chunks[i * footer->stored_count + column].level_count ==
                   footer->group_rows[i] * in_row;
    }
    return are_full;
}

static bool find_footer(const fm_parquet_file *file, size_t *size, fm_error *error)
{
    char head[FM_PARQUET_MAGIC_SIZE] = {0};
    char tail[TAIL_SIZE] = {0};
    if (file->size == 0) {
        return fm_fail(error, "the file is empty, which no Parquet file is; get it again");
    }
    if (!fm_parquet_read_at(file, 0, head, (size_t)FM_MIN(file->size, sizeof head), error) ||
        (file->size >= sizeof head + sizeof tail &&
         !fm_parquet_read_at(file, file->size - sizeof tail, tail, sizeof tail, error))) {
        return false;
    }
    if (memcmp(head, FM_PARQUET_ENCRYPTED_MAGIC, sizeof head) == 0) {
        return fm_fail(error, ENCRYPTED);
    }
    if (memcmp(head, "vers", sizeof head) == 0) {
        return fm_fail(error, "the file is not Parquet, and may be a Git LFS pointer; fetch the "
                              "data with 'git lfs pull'");
    }
    if (memcmp(head, FM_PARQUET_MAGIC, sizeof head) != 0) {
        return fm_fail(error, "the file is not Parquet, which starts with PAR1; get it again, or "
                              "name its format with -f");
    }
    if (memcmp(tail + FM_PARQUET_LENGTH_SIZE, FM_PARQUET_MAGIC, sizeof head) != 0) {
        return fm_fail(error, "the Parquet file is cut short, since it does not end with PAR1; "
                              "get the whole file");
    }
    *size = fm_load32(tail);
    if (*size == 0 || *size > file->size - sizeof head - sizeof tail) {
        return fm_fail(error, UNREADABLE);
    }
    return *size <= fm_parquet_page_limit(file) ||
           fm_fail(error, "the Parquet footer takes %s, over the limit; raise --max-record",
                   fm_describe_size(*size).text);
}

bool fm_parquet_footer_read(fm_parquet_footer *footer, const fm_parquet_file *file, fm_error *error)
{
    *footer = (fm_parquet_footer){0};
    size_t size = 0;
    if (!find_footer(file, &size, error)) {
        return false;
    }
    footer->pages_end = file->size - TAIL_SIZE - size;
    char *bytes = malloc(size);
    const bool read = (bytes != NULL || fm_fail_memory(error)) &&
                      fm_parquet_read_at(file, footer->pages_end, bytes, size, error) &&
                      parse_footer(footer, (fm_span){bytes, size}, error);
    free(bytes);
    fm_parquet_schema *schema = &footer->schema;
    if (!read || (file->path != NULL && !fm_parquet_add_partitions(schema, file->path, error)) ||
        !fm_parquet_read_claims(schema, footer->row_count, error)) {
        return false;
    }
    for (size_t i = 0; i < footer->stored_count; i++) {
        schema->columns[i]->claims.has_nulls &= !has_only_full_lists(footer, i);
    }
    return schema->root->last == NULL || schema->root->last->made.kind == FM_MADE_NOT ||
           fm_parquet_schema_finish(schema, error);
}

void fm_parquet_footer_free(fm_parquet_footer *footer)
{
    fm_parquet_schema_free(&footer->schema);
    free(footer->group_rows);
    free(footer->chunks);
    *footer = (fm_parquet_footer){0};
}
