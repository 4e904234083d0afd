#include "format/parquet/write/metadata.h"

static bool repeats(const fm_parquet_node *node)
{
    return node->shape == FM_SHAPE_LIST || node->shape == FM_SHAPE_MAP;
}

/* The repeated group that the specification puts between a list or map and its children. */
static fm_span wrapper_of(const fm_parquet_node *node)
{
    return fm_span_of(node->shape == FM_SHAPE_LIST ? "list" : "key_value");
}

static size_t path_length(const fm_parquet_node *node)
{
    return node->parent == NULL ? 0 : path_length(node->parent) + 1 + repeats(node);
}

static void add_path(fm_buffer *out, const fm_parquet_node *node)
{
    if (node->parent != NULL) {
        add_path(out, node->parent);
        fm_thrift_add_binary_element(out, node->name);
        if (repeats(node)) {
            fm_thrift_add_binary_element(out, wrapper_of(node));
        }
    }
}

static void add_chunk(fm_parquet_metadata *metadata, const fm_parquet_node *column,
                      const fm_written_chunk *chunk)
{
    fm_buffer *out = &metadata->groups;
    const bool has_dictionary = chunk->data_offset > chunk->offset;
    fm_thrift_writer outer = {.out = out};
    fm_thrift_add_i64(&outer, 2, 0); /* required, though no longer used */
    fm_thrift_writer details = fm_thrift_add_struct(&outer, 3);
    fm_thrift_add_i32(&details, 1, (int32_t)column->type.physical);
    fm_thrift_add_list(&details, 2, FM_THRIFT_I32, has_dictionary ? 3 : 2);
    fm_thrift_add_integer_element(out, FM_ENCODING_PLAIN);
    fm_thrift_add_integer_element(out, FM_ENCODING_RLE);
    if (has_dictionary) {
        fm_thrift_add_integer_element(out, FM_ENCODING_RLE_DICTIONARY);
    }
    fm_thrift_add_list(&details, 3, FM_THRIFT_BINARY, path_length(column));
    add_path(out, column);
    fm_thrift_add_i32(&details, 4, (int32_t)metadata->codec);
    fm_thrift_add_i64(&details, 5, chunk->level_count);
    fm_thrift_add_i64(&details, 6, chunk->size);
    fm_thrift_add_i64(&details, 7, chunk->stored_size);
    fm_thrift_add_i64(&details, 9, chunk->data_offset);
    if (has_dictionary) {
        fm_thrift_add_i64(&details, 11, chunk->offset);
    }
    fm_thrift_writer statistics = fm_thrift_add_struct(&details, 12);
    fm_parquet_add_statistics(&statistics, &column->type, &chunk->bounds,
                              chunk->level_count - chunk->value_count);
    fm_thrift_end(&statistics);
    fm_thrift_end(&details);
    fm_thrift_end(&outer);
}

void fm_parquet_metadata_add_group(fm_parquet_metadata *metadata, const fm_written_chunk *chunks,
                                   uint64_t row_count)
{
    const fm_parquet_schema *schema = metadata->schema;
    fm_thrift_writer group = {.out = &metadata->groups};
    uint64_t size = 0;
    uint64_t stored_size = 0;
    fm_thrift_add_list(&group, 1, FM_THRIFT_STRUCT, schema->column_count);
    for (size_t i = 0; i < schema->column_count; i++) {
        add_chunk(metadata, schema->columns[i], &chunks[i]);
        size += chunks[i].size;
        stored_size += chunks[i].stored_size;
    }
    fm_thrift_add_i64(&group, 2, size);
    fm_thrift_add_i64(&group, 3, row_count);
    fm_thrift_add_i64(&group, 5, chunks[0].offset);
    fm_thrift_add_i64(&group, 6, stored_size);
    fm_thrift_end(&group);
    metadata->group_count++;
    metadata->row_count += row_count;
}

static size_t count_elements(const fm_parquet_node *node)
{
    size_t count = 1 + (size_t)repeats(node);
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        count += count_elements(child);
    }
    return count;
}

static void add_annotations(fm_thrift_writer *element, const fm_parquet_node *node)
{
    const fm_parquet_type *type = &node->type;
    const bool is_list = node->shape == FM_SHAPE_LIST;
    if (repeats(node)) {
        fm_thrift_add_i32(element, 6, is_list ? FM_CONVERTED_LIST : FM_CONVERTED_MAP);
    } else if (node->shape == FM_SHAPE_VALUE && type->converted != FM_CONVERTED_NONE) {
        fm_thrift_add_i32(element, 6, type->converted);
    }
    if (type->meaning == FM_MEANS_DECIMAL) {
        fm_thrift_add_i32(element, 7, (int32_t)type->scale);
        fm_thrift_add_i32(element, 8, (int32_t)type->precision);
    }
    if (node->has_id) {
        fm_thrift_add_i32(element, 9, node->id);
    }
    if (repeats(node)) {
        fm_thrift_writer logical = fm_thrift_add_struct(element, 10);
        const fm_thrift_writer kind =
            fm_thrift_add_struct(&logical, is_list ? FM_LOGICAL_LIST : FM_LOGICAL_MAP);
        fm_thrift_end(&kind);
        fm_thrift_end(&logical);
    } else if (type->logical.size > 0) {
        fm_thrift_add_field(element, 10, FM_THRIFT_STRUCT);
        fm_buffer_add_span(element->out, type->logical);
    }
}

static void add_elements(fm_buffer *out, const fm_parquet_node *node)
{
    fm_thrift_writer element = {.out = out};
    if (node->shape == FM_SHAPE_VALUE) {
        fm_thrift_add_i32(&element, 1, (int32_t)node->type.physical);
        if (node->type.physical == FM_PHYSICAL_FIXED) {
            fm_thrift_add_i32(&element, 2, (int32_t)node->type.width);
        }
    }
    fm_thrift_add_i32(&element, 3,
                      node->optional ? FM_REPETITION_OPTIONAL : FM_REPETITION_REQUIRED);
    fm_thrift_add_binary(&element, 4, node->name);
    if (node->shape != FM_SHAPE_VALUE) {
        fm_thrift_add_i32(&element, 5, repeats(node) ? 1 : (int32_t)node->child_count);
    }
    add_annotations(&element, node);
    fm_thrift_end(&element);
    if (repeats(node)) {
        fm_thrift_writer wrapper = {.out = out};
        fm_thrift_add_i32(&wrapper, 3, FM_REPETITION_REPEATED);
        fm_thrift_add_binary(&wrapper, 4, wrapper_of(node));
        fm_thrift_add_i32(&wrapper, 5, (int32_t)node->child_count);
        fm_thrift_end(&wrapper);
    }
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        add_elements(out, child);
    }
}

bool fm_parquet_metadata_finish(const fm_parquet_metadata *metadata, fm_buffer *out,
                                fm_error *error)
{
    const fm_parquet_schema *schema = metadata->schema;
    fm_thrift_writer footer = {.out = out};
    fm_thrift_add_i32(&footer, 1, 1);
    fm_thrift_add_list(&footer, 2, FM_THRIFT_STRUCT, count_elements(schema->root));
    add_elements(out, schema->root);
    fm_thrift_add_i64(&footer, 3, metadata->row_count);
    fm_thrift_add_list(&footer, 4, FM_THRIFT_STRUCT, metadata->group_count);
    fm_buffer_add_span(out, fm_buffer_span(&metadata->groups));
    if (schema->key_count > 0) {
        fm_thrift_add_list(&footer, 5, FM_THRIFT_STRUCT, schema->key_count);
    }
    for (size_t i = 0; i < schema->key_count; i++) {
        fm_thrift_writer key = {.out = out};
        fm_thrift_add_binary(&key, 1, schema->keys[i].name);
        if (schema->keys[i].value.data != NULL) {
            fm_thrift_add_binary(&key, 2, schema->keys[i].value);
        }
        fm_thrift_end(&key);
    }
    fm_thrift_add_binary(&footer, 6, fm_span_of("feedmill version " FM_VERSION));
    /* Readers use the bounds only if each column says that it has its type's order. */
    fm_thrift_add_list(&footer, 7, FM_THRIFT_STRUCT, schema->column_count);
    for (size_t i = 0; i < schema->column_count; i++) {
        fm_thrift_writer order = {.out = out};
        const fm_thrift_writer by_type = fm_thrift_add_struct(&order, 1);
        fm_thrift_end(&by_type);
        fm_thrift_end(&order);
    }
    fm_thrift_end(&footer);
    if (out->size > INT32_MAX) {
        return fm_fail(error, "the Parquet footer would pass 2 GiB; raise --row-group-bytes");
    }
    fm_add_little_endian(out, out->size, FM_PARQUET_LENGTH_SIZE);
    fm_buffer_add_text(out, FM_PARQUET_MAGIC);
    return fm_buffer_check(&metadata->groups, error) && fm_buffer_check(out, error);
}
