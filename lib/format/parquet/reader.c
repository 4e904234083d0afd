#include "format/parquet/reader.h"

#include "format/parquet/read/rows.h"
#include "format/parquet/types/types.h"

#include <stdlib.h>

enum {
    FIRST_ROWS = 16,
};

/* The columns that are read, which batches need after the reader has gone. */
typedef struct {
    atomic_size_t holders;
    fm_parquet_schema schema;
} shared_schema;

struct fm_parquet_reader {
    fm_parquet_footer footer;
    fm_parquet_pages pages;
    const fm_path *paths;
    size_t path_count;
    bool keeps_bad_strings;

    shared_schema *chosen;
    fm_parquet_column *columns;
    size_t column_count;
    uint64_t next_row;
    uint64_t key_bytes; /* in a row, leaving out what lists repeat */
    size_t batch_rows;  /* that should make a batch of the right size, judging by the last */
};

struct fm_parquet_batch {
    shared_schema *chosen;
    fm_parquet_holdings holdings;
    fm_parquet_rows rows;
    size_t size;
    fm_parquet_slice slices[];
};

fm_parquet_reader *fm_parquet_open(const fm_parquet_file *file, fm_error *error)
{
    fm_parquet_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    if (!fm_parquet_footer_read(&reader->footer, file, error)) {
        fm_parquet_close(reader);
        return NULL;
    }
    reader->pages = (fm_parquet_pages){.file = *file, .footer = &reader->footer};
    reader->batch_rows = FIRST_ROWS;
    return reader;
}

const fm_parquet_footer *fm_parquet_footer_of(const fm_parquet_reader *reader)
{
    return &reader->footer;
}

const fm_parquet_file *fm_parquet_file_of(const fm_parquet_reader *reader)
{
    return &reader->pages.file;
}

bool fm_parquet_follow_types(fm_parquet_reader *reader, const fm_column_types *types,
                             fm_error *error)
{
    return fm_parquet_conform(&reader->footer, types, error);
}

void fm_parquet_keep_bad_strings(fm_parquet_reader *reader)
{
    reader->keeps_bad_strings = true;
}

void fm_parquet_keep_paths(fm_parquet_reader *reader, const fm_path *paths, size_t count)
{
    reader->paths = paths;
    reader->path_count = count;
}

void fm_parquet_make_raw_rows(fm_parquet_reader *reader)
{
    reader->pages.keeps_plain = true;
}

/* The deepest node that holds all that the path can match. */
static const fm_parquet_node *follow(const fm_parquet_node *node, const fm_path *path)
{
    for (size_t i = 0; i < path->count; i++) {
        const fm_step *step = &path->steps[i];
        const fm_parquet_node *next = NULL;
        if (node->shape == FM_SHAPE_STRUCT && step->kind == FM_STEP_KEY) {
            next = fm_parquet_find_child(node, NULL, step->key);
            if (next != NULL && next->next != NULL &&
                fm_parquet_find_child(node, next->next, step->key) != next) {
                next = NULL; /* two have this name */
            }
        } else if (node->shape == FM_SHAPE_LIST &&
                   (step->kind == FM_STEP_EACH || step->kind == FM_STEP_INDEX)) {
            next = node->first;
        } else if (step->kind == FM_STEP_SLICE) {
            next = node;
        }
        if (next == NULL) {
            break;
        }
        node = next;
    }
    return node;
}

/* Copies what is wanted of a node's children, and opens their columns. */
static bool choose(fm_parquet_reader *reader, fm_parquet_node *copy, const fm_parquet_node *node,
                   const bool *is_wanted, fm_error *error)
{
    if (node->shape == FM_SHAPE_VALUE) {
        reader->key_bytes += node->key.size;
        reader->columns[reader->column_count++].stream =
            (fm_parquet_page_stream){.shared = &reader->pages, .column = node};
    }
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (memchr(is_wanted + child->first_column, true, child->column_count) == NULL) {
            continue;
        }
        fm_parquet_node *inner = fm_parquet_add_node(&reader->chosen->schema, copy, child, error);
        if (inner == NULL || !choose(reader, inner, child, is_wanted, error)) {
            return false;
        }
    }
    return true;
}

static bool start(fm_parquet_reader *reader, fm_error *error)
{
    const fm_parquet_schema *all = &reader->footer.schema;
    reader->chosen = calloc(1, sizeof *reader->chosen);
    if (reader->chosen == NULL) {
        return fm_fail_memory(error);
    }
    reader->chosen->holders = 1;
    reader->columns = calloc(all->column_count + 1, sizeof *reader->columns);
    bool *is_wanted = calloc(all->column_count + 1, sizeof *is_wanted);
    for (size_t i = 0; is_wanted != NULL && i < FM_MAX(reader->path_count, (size_t)1); i++) {
        const fm_parquet_node *node =
            reader->path_count == 0 ? all->root : follow(all->root, &reader->paths[i]);
        memset(is_wanted + node->first_column, true, node->column_count);
    }
    fm_parquet_schema *chosen = &reader->chosen->schema;
    bool done = ((reader->columns != NULL && is_wanted != NULL) || fm_fail_memory(error)) &&
                fm_parquet_add_node(chosen, NULL, all->root, error) != NULL &&
                choose(reader, chosen->root, all->root, is_wanted, error) &&
                fm_parquet_schema_finish(chosen, error);
    free(is_wanted);
    for (size_t i = 0; done && i < reader->column_count; i++) {
        done = fm_parquet_look_ahead(&reader->columns[i].stream, error);
    }
    return done;
}

static bool fill_batch(fm_parquet_reader *reader, size_t size, fm_parquet_batch *batch,
                       fm_error *error)
{
    const uint64_t limit = fm_parquet_page_limit(&reader->pages.file);
    size_t rows = (size_t)FM_MIN(reader->batch_rows, reader->footer.row_count - reader->next_row);
    uint64_t first_row_weight = 0;
    for (size_t i = 0; i < reader->column_count; i++) {
        fm_parquet_column *column = &reader->columns[i];
        if (!fm_parquet_column_fill(column, &rows, size, limit - first_row_weight, error)) {
            return false;
        }
        /* What one huge row has taken in this column is no longer there for the next. */
        if (column->row_count == 1) {
            first_row_weight = FM_MIN(first_row_weight + fm_parquet_column_weight(column), limit);
        }
    }
    uint64_t weight = rows * FM_MAX(reader->key_bytes, (uint64_t)sizeof "{}") + 1;
    for (size_t i = 0; i < reader->column_count; i++) {
        if (!fm_parquet_column_take(&reader->columns[i], rows, &batch->slices[i], &batch->holdings,
                                    &weight, error)) {
            return false;
        }
    }
    batch->rows = (fm_parquet_rows){&reader->chosen->schema,
                                    batch->slices,
                                    reader->next_row,
                                    rows,
                                    reader->pages.file.max_record,
                                    reader->pages.keeps_plain,
                                    reader->keeps_bad_strings};
    batch->size = (size_t)weight;
    reader->next_row += rows;
    reader->batch_rows = (size_t)FM_MIN((uint64_t)rows * size / weight + 1, (uint64_t)rows * 16);
    return true;
}

fm_next fm_parquet_cut(fm_parquet_reader *reader, size_t size, fm_parquet_batch **batch,
                       fm_error *error)
{
    if (reader->chosen == NULL && !start(reader, error)) {
        return FM_NEXT_FAILED;
    }
    if (reader->next_row == reader->footer.row_count) {
        return FM_NEXT_END;
    }
    fm_parquet_batch *made = calloc(1, sizeof *made + reader->column_count * sizeof *made->slices);
    if (made == NULL) {
        fm_fail_memory(error);
        return FM_NEXT_FAILED;
    }
    made->chosen = reader->chosen;
    made->chosen->holders++;
    if (!fill_batch(reader, size, made, error)) {
        fm_parquet_batch_free(made);
        return FM_NEXT_FAILED;
    }
    *batch = made;
    return FM_NEXT_ITEM;
}

static void release_schema(shared_schema *chosen)
{
    if (chosen != NULL && --chosen->holders == 0) {
        fm_parquet_schema_free(&chosen->schema);
        free(chosen);
    }
}

void fm_parquet_close(fm_parquet_reader *reader)
{
    if (reader == NULL) {
        return;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        fm_parquet_column_close(&reader->columns[i]);
    }
    free(reader->columns);
    release_schema(reader->chosen);
    fm_parquet_footer_free(&reader->footer);
    free(reader);
}

size_t fm_parquet_batch_size(const fm_parquet_batch *batch)
{
    return batch->size;
}

size_t fm_parquet_batch_count(const fm_parquet_batch *batch)
{
    return batch->rows.row_count;
}

bool fm_parquet_batch_text(fm_parquet_batch *batch, fm_buffer *out, fm_error *error)
{
    const bool done = fm_parquet_add_rows(&batch->rows, out, error);
    fm_parquet_holdings_free(&batch->holdings);
    return done;
}

void fm_parquet_batch_free(fm_parquet_batch *batch)
{
    if (batch != NULL) {
        fm_parquet_holdings_free(&batch->holdings);
        release_schema(batch->chosen);
        free(batch);
    }
}
