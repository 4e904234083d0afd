#include "format/parquet/reader.h"

#include "format/parquet/raw_row.h"
#include "format/parquet/types/types.h"

#include <stdlib.h>

enum {
    FIRST_ROWS = 16,
};

bool fm_parquet_open(fm_parquet_reader *reader, const fm_parquet_file *file, fm_error *error)
{
    *reader = (fm_parquet_reader){.pages = {.file = *file, .footer = &reader->footer},
                                  .batch_rows = FIRST_ROWS};
    return fm_parquet_footer_read(&reader->footer, file, error);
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
        fm_parquet_node *inner = fm_parquet_add_node(&reader->form->schema, copy, child, error);
        if (inner == NULL || !choose(reader, inner, child, is_wanted, error)) {
            return false;
        }
    }
    return true;
}

bool fm_parquet_start(fm_parquet_reader *reader, const fm_row_request *request, fm_error *error)
{
    if (!fm_parquet_conform(&reader->footer, request->types, error)) {
        return false;
    }
    reader->form = malloc(sizeof *reader->form);
    if (reader->form == NULL) {
        return fm_fail_memory(error);
    }
    const fm_parquet_schema *all = &reader->footer.schema;
    reader->pages.keeps_plain =
        request->raw_root != NULL && fm_raw_rows_fit(all->root, request->raw_root);
    *reader->form = (fm_row_form){.holders = 1,
                                  .max_record = reader->pages.file.max_record,
                                  .is_raw = reader->pages.keeps_plain,
                                  .keeps_bad_strings = request->keeps_bad_strings};
    reader->columns = calloc(all->column_count + 1, sizeof *reader->columns);
    bool *is_wanted = calloc(all->column_count + 1, sizeof *is_wanted);
    for (size_t i = 0; is_wanted != NULL && i < FM_MAX(request->path_count, (size_t)1); i++) {
        const fm_parquet_node *node =
            request->path_count == 0 ? all->root : follow(all->root, &request->paths[i]);
        memset(is_wanted + node->first_column, true, node->column_count);
    }
    fm_parquet_schema *chosen = &reader->form->schema;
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

static bool fill_batch(fm_parquet_reader *reader, size_t size, fm_parquet_rows *batch,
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
    batch->first_row = reader->next_row;
    batch->count = rows;
    batch->size = (size_t)weight;
    reader->next_row += rows;
    reader->batch_rows = (size_t)FM_MIN((uint64_t)rows * size / weight + 1, (uint64_t)rows * 16);
    return true;
}

fm_next fm_parquet_cut(fm_parquet_reader *reader, size_t size, fm_parquet_rows **rows,
                       fm_error *error)
{
    if (reader->next_row == reader->footer.row_count) {
        return FM_NEXT_END;
    }
    fm_parquet_rows *made =
        fm_allocate(1, sizeof *made + reader->column_count * sizeof *made->slices, error);
    if (made == NULL) {
        return FM_NEXT_FAILED;
    }
    made->form = reader->form;
    made->form->holders++;
    if (!fill_batch(reader, size, made, error)) {
        fm_parquet_rows_free(made);
        return FM_NEXT_FAILED;
    }
    *rows = made;
    return FM_NEXT_ITEM;
}

void fm_parquet_close(fm_parquet_reader *reader)
{
    for (size_t i = 0; i < reader->column_count; i++) {
        fm_parquet_column_close(&reader->columns[i]);
    }
    free(reader->columns);
    fm_row_form_release(reader->form);
    fm_parquet_footer_free(&reader->footer);
}
