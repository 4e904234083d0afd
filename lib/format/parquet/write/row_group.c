#include "format/parquet/write/row_group.h"

#include "format/parquet/write/categories.h"

#include <stdlib.h>

enum {
    PAGE_SIZE = 512 * 1024, /* or a little more, of values and levels before they are encoded */
    /* Rows of nulls and flags have few values' bytes, so their levels must close a group too. */
    LEVEL_MEMORY = sizeof(fm_level_run) + sizeof(uint32_t),
    LEAST_MEMORY = 64 * 1024 * 1024,
};

typedef struct fm_group_column {
    fm_task task; /* prepares it */
    const fm_parquet_node *node;
    fm_written_chunk *chunk;
    fm_parquet_strip *strips;
    size_t strip_count;
    size_t strip_capacity;
    fm_parquet_dictionary dictionary;
    bool failed;
} group_column;

static size_t column_count(const fm_row_group *group)
{
    return group->metadata.schema->column_count;
}

static void prepare(void *context, size_t thread)
{
    (void)thread;
    group_column *column = context;
    const fm_parquet_type *type = &column->node->type;
    fm_written_chunk *chunk = column->chunk;
    column->failed = !fm_parquet_dictionary_build(&column->dictionary, column->node, column->strips,
                                                  column->strip_count);
    const bool has_only_used =
        column->dictionary.count > 0 && column->node->claims.categories == NULL;
    if (has_only_used) {
        fm_parquet_bounds_see(&chunk->bounds, type, fm_buffer_span(&column->dictionary.entries));
    }
    for (size_t i = 0; !has_only_used && i < column->strip_count; i++) {
        fm_parquet_bounds_see(&chunk->bounds, type, column->strips[i].values);
    }
    for (size_t i = 0; chunk->bounds.has_nan && i < column->strip_count; i++) {
        fm_parquet_count_nans(&chunk->bounds, type, column->strips[i].values);
    }
}

static bool check_claims(const group_column *column, fm_error *error)
{
    const fm_parquet_node *node = column->node;
    const fm_parquet_claims *claims = &node->claims;
    const fm_parquet_bounds *bounds = &column->chunk->bounds;
    const size_t count = column->dictionary.count;
    const bool holds = (claims->class_count == 0 || bounds->least.data == NULL ||
                        (fm_parquet_is_class(node, bounds->least.data) &&
                         fm_parquet_is_class(node, bounds->most.data))) &&
                       (claims->categories == NULL || count == claims->categories->count ||
                        (!claims->is_ordered && fm_codes_suffice(claims, count)));
    return holds || fm_fail(error,
                            "%s has a value that is not among its %s in the file of --types-from; "
                            "name a file that has them all",
                            fm_parquet_show_path(node).text,
                            claims->class_count > 0 ? "classes" : "categories");
}

static bool allocate(fm_row_group *group)
{
    group->makers = (fm_task_ring){2 * fm_pool_size(), .item_size = sizeof(fm_page_maker)};
    group->chunks = calloc(column_count(group), sizeof *group->chunks);
    group->columns =
        group->chunks == NULL ? NULL : calloc(column_count(group), sizeof *group->columns);
    if (group->columns == NULL) {
        return false;
    }
    for (size_t i = 0; i < column_count(group); i++) {
        group_column *column = &group->columns[i];
        column->task = (fm_task){.run = prepare, .context = column};
        column->node = group->metadata.schema->columns[i];
        column->chunk = &group->chunks[i];
    }
    return true;
}

static bool write_page(fm_row_group *group, fm_error *error)
{
    fm_page_maker *maker = fm_ring_at(&group->makers, 0);
    fm_task_wait(&maker->task);
    fm_ring_pop(&group->makers);
    if (maker->failed) {
        *error = maker->error;
        return false;
    }
    fm_written_chunk *chunk = &group->chunks[maker->order.column->first_column];
    const uint64_t offset = fm_sink_size(group->sink);
    chunk->offset = chunk->offset == 0 ? offset : chunk->offset;
    if (chunk->data_offset == 0 && maker->order.strip_count > 0) {
        chunk->data_offset = offset;
    }
    chunk->size += maker->header.size + maker->size;
    chunk->stored_size += maker->header.size + maker->stored.size;
    return fm_sink_write(group->sink, fm_buffer_span(&maker->header), error) &&
           fm_sink_write(group->sink, fm_buffer_span(&maker->stored), error);
}

static bool start_page(fm_row_group *group, const fm_parquet_page_order *order, fm_error *error)
{
    if (group->makers.count == group->makers.capacity && !write_page(group, error)) {
        return false;
    }
    fm_page_maker *maker = fm_ring_vacant(&group->makers);
    if (maker == NULL) {
        return fm_fail_memory(error);
    }
    fm_ring_push(&group->makers);
    fm_page_maker_start(maker, order);
    return true;
}

static bool start_pages(fm_row_group *group, group_column *column, fm_error *error)
{
    fm_task_wait(&column->task);
    fm_parquet_page_order order = {.column = column->node,
                                   .dictionary = &column->dictionary,
                                   .strips = column->strips,
                                   .codec = group->metadata.codec,
                                   .level = group->level};
    if (column->failed) {
        return fm_fail_memory(error);
    }
    if (group->checks_claims && !check_claims(column, error)) {
        return false;
    }
    if (column->dictionary.count > 0 && !start_page(group, &order, error)) {
        return false;
    }
    size_t size = 0;
    size_t values = 0;
    for (size_t i = 0; i < column->strip_count; i++) {
        size += column->strips[i].values.size + column->strips[i].level_count;
        values += column->strips[i].value_count;
        order.strip_count++;
        if (size >= PAGE_SIZE || i + 1 == column->strip_count) {
            if (!start_page(group, &order, error)) {
                return false;
            }
            order.strips += order.strip_count;
            order.first_value = values;
            order.strip_count = size = 0;
        }
    }
    return true;
}

static void clear(fm_row_group *group)
{
    for (size_t i = 0; group->columns != NULL && i < column_count(group); i++) {
        fm_task_cancel(&group->columns[i].task);
        fm_parquet_dictionary_free(&group->columns[i].dictionary);
        group->columns[i].strip_count = 0;
        group->chunks[i] = (fm_written_chunk){0};
    }
    for (size_t i = 0; i < group->held_count; i++) {
        fm_shreds_release(group->held[i]);
    }
    group->held_count = 0;
    group->row_count = group->value_bytes = group->memory = 0;
}

/* One list often has most of the values. The other columns can be written while it is prepared. */
static void start_preparing(fm_row_group *group)
{
    group_column *longest = group->columns;
    for (size_t i = 1; i < column_count(group); i++) {
        longest = group->chunks[i].value_count > longest->chunk->value_count ? &group->columns[i]
                                                                             : longest;
    }
    fm_task_start(&longest->task);
    for (size_t i = 0; i < column_count(group); i++) {
        if (&group->columns[i] != longest) {
            fm_task_start(&group->columns[i].task);
        }
    }
}

bool fm_row_group_write(fm_row_group *group, fm_error *error)
{
    if (group->row_count == 0) {
        return true;
    }
    start_preparing(group);
    bool done = true;
    for (size_t i = 0; done && i < column_count(group); i++) {
        done = start_pages(group, &group->columns[i], error);
    }
    while (done && group->makers.count > 0) {
        done = write_page(group, error);
    }
    if (done) {
        fm_parquet_metadata_add_group(&group->metadata, group->chunks, group->row_count);
        clear(group);
    }
    return done;
}

static bool take_rows(fm_row_group *group, fm_shreds *shreds, size_t rows, bool is_all)
{
    if (!FM_RESERVE(group->held, group->held_capacity, group->held_count + 1)) {
        return false;
    }
    group->held[group->held_count++] = shreds;
    shreds->holders++;
    for (size_t i = 0; i < column_count(group); i++) {
        group_column *column = &group->columns[i];
        if (!FM_RESERVE(column->strips, column->strip_capacity, column->strip_count + 1)) {
            return false;
        }
        const fm_parquet_strip strip =
            is_all ? shreds->strips[i] : fm_strip_split(&shreds->strips[i], column->node, rows);
        column->strips[column->strip_count++] = strip;
        column->chunk->level_count += strip.level_count;
        column->chunk->value_count += strip.value_count;
    }
    group->row_count += rows;
    group->memory += 2 * column_count(group) * sizeof(fm_parquet_strip);
    return true;
}

bool fm_row_group_add(fm_row_group *group, fm_shreds *shreds, fm_error *error)
{
    if (group->columns == NULL && !allocate(group)) {
        return fm_fail_memory(error);
    }
    const uint64_t most_memory = FM_MAX(group->most_bytes, (uint64_t)LEAST_MEMORY);
    for (size_t first = 0, end = 0; end < shreds->row_count; first = end) {
        bool is_full = false;
        for (; end < shreds->row_count && !is_full; end++) {
            const fm_parquet_weight weight = shreds->weights[end];
            group->value_bytes += weight.value_bytes;
            group->memory +=
                weight.value_bytes + (uint64_t)weight.level_count * LEVEL_MEMORY + sizeof weight;
            is_full = group->value_bytes >= group->most_bytes || group->memory / 2 >= most_memory;
        }
        if (!take_rows(group, shreds, end - first, end == shreds->row_count)) {
            return fm_fail_memory(error);
        }
        if (is_full && !fm_row_group_write(group, error)) {
            return false;
        }
    }
    return true;
}

void fm_row_group_free(fm_row_group *group)
{
    fm_ring_close(&group->makers, fm_page_maker_free);
    clear(group);
    for (size_t i = 0; group->columns != NULL && i < column_count(group); i++) {
        free(group->columns[i].strips);
    }
    free(group->columns);
    free(group->chunks);
    free(group->held);
    fm_buffer_free(&group->metadata.groups);
}
