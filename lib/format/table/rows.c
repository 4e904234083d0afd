#include "format/table/rows.h"

#include "format/table/cells.h"
#include "format/table/quoting.h"
#include "text/utf8.h"
#include "json/path.h"
#include "json/scan.h"
#include "json/value.h"
#include "json/write.h"

#include <stdlib.h>

struct fm_row_node {
    size_t column; /* FM_NONE unless it is a leaf */
    uint32_t extent;
    uint32_t key_size; /* 0 unless it is a key */
    uint8_t type;
};

static bool add_column(fm_rows *rows, fm_span name, size_t *column, fm_error *error)
{
    if (!FM_RESERVE(rows->cells, rows->cell_capacity, rows->columns.count + 1)) {
        return fm_fail_memory(error);
    }
    rows->cells[rows->columns.count] = NULL;
    return fm_table_add(&rows->columns, name, column, error);
}

static bool add_given_columns(fm_rows *rows, fm_error *error)
{
    fm_cells names = {0};
    bool ok = fm_cells_split(&names, fm_span_of(rows->column_list), error);
    for (size_t i = 0; ok && i < names.count; i++) {
        size_t column = 0;
        ok = add_column(rows, names.items[i], &column, error) &&
             (column == i ||
              fm_fail_usage(error, "--columns has '%s' twice", FM_SHOW(names.items[i])));
    }
    fm_cells_free(&names);
    return ok;
}

/* A null there stands for a missing object or array, whose cells are simply empty. */
static bool has_columns_under(const fm_rows *rows, fm_span name)
{
    for (size_t i = 0; i < rows->columns.count; i++) {
        const fm_span column = rows->columns.keys[(rows->expected + i) % rows->columns.count];
        if (column.size > name.size && column.data[name.size] == '.' &&
            fm_span_equal((fm_span){column.data, name.size}, name)) {
            return true;
        }
    }
    return false;
}

static bool place_leaf(void *context, fm_span name, const fm_json *leaf, fm_error *error)
{
    fm_rows *rows = context;
    if (leaf == rows->root) {
        if (fm_json_is_container(leaf) && rows->columns.count > 0 &&
            fm_table_find(&rows->columns, fm_span_of("value")) == FM_NONE) {
            return true;
        }
        name = fm_span_of("value");
    }
    size_t column = rows->expected;
    if (column >= rows->columns.count || !fm_span_equal(rows->columns.keys[column], name)) {
        column = fm_table_find(&rows->columns, name);
    }
    if (column == FM_NONE && (rows->has_header || rows->column_list != NULL)) {
        rows->skipped_leaf = true;
        return (leaf->type == FM_JSON_NULL && has_columns_under(rows, name)) ||
               fm_fail(error, "'%s' is not among the table's columns; list them all with --columns",
                       FM_SHOW(name));
    }
    if (column == FM_NONE && !add_column(rows, name, &column, error)) {
        return false;
    }
    if (rows->cells[column] != NULL) {
        return fm_fail(error, "%s and %s would both be the column '%s'; rename one",
                       fm_path_show(rows->root, rows->cells[column]).text,
                       fm_path_show(rows->root, leaf).text, FM_SHOW(name));
    }
    rows->cells[column] = leaf;
    rows->expected = column + 1;
    return true;
}

static bool keep_as_model(fm_rows *rows, const fm_json *value, fm_error *error)
{
    rows->model_size = 0;
    if (rows->skipped_leaf || value->count == 0) {
        return true;
    }
    if (!FM_RESERVE(rows->model, rows->model_capacity, value->extent)) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < value->extent; i++) {
        rows->model[i] = (struct fm_row_node){FM_NONE, value[i].extent, 0, value[i].type};
    }
    fm_buffer_clear(&rows->model_keys);
    for (size_t i = 0; i < value->extent; i++) {
        if (value[i].type == FM_JSON_OBJECT) {
            FM_JSON_EACH_KEY(key, &value[i]) {
                rows->model[key - value].key_size = key->size;
            }
        }
        fm_buffer_add(&rows->model_keys, value[i].text, rows->model[i].key_size);
    }
    for (size_t column = 0; column < rows->columns.count; column++) {
        if (rows->cells[column] != NULL) {
            rows->model[rows->cells[column] - value].column = column;
        }
    }
    rows->model_size = value->extent;
    return fm_buffer_check(&rows->model_keys, error);
}

/* False if the value is unlike the model; some cells may then be set. */
static bool place_like_model(fm_rows *rows, const fm_json *value)
{
    if (value->extent != rows->model_size) {
        return false;
    }
    const char *key = rows->model_keys.data;
    for (size_t i = 0; i < value->extent; i++) {
        const struct fm_row_node *model = &rows->model[i];
        if (value[i].extent != model->extent) {
            return false;
        }
        if (model->column != FM_NONE) {
            rows->cells[model->column] = &value[i];
        } else if (model->key_size == 0) {
            if (value[i].type != model->type) {
                return false;
            }
        } else if (fm_span_equal_short(fm_json_text(&value[i]), (fm_span){key, model->key_size})) {
            key += model->key_size;
        } else {
            return false;
        }
    }
    return true;
}

static bool place_leaves(fm_rows *rows, const fm_json *value, fm_error *error)
{
    if (place_like_model(rows, value)) {
        return true;
    }
    for (size_t i = 0; i < rows->columns.count; i++) {
        rows->cells[i] = NULL;
    }
    rows->root = value;
    rows->expected = 0;
    rows->skipped_leaf = false;
    rows->flattener.visit = place_leaf;
    rows->flattener.context = rows;
    return fm_flatten(&rows->flattener, value, error) && keep_as_model(rows, value, error);
}

static bool starts_like_formula(fm_span text)
{
    const fm_span trimmed = fm_span_trim(text);
    return text.size > 0 && !fm_json_is_number(text) &&
           (text.data[0] == '\t' || text.data[0] == '\r' ||
            (trimmed.size > 0 && fm_is_one_of(trimmed.data[0], "=+-@")));
}

static bool holds_other_separator(fm_span text)
{
    return fm_span_find(text, ';') != FM_NONE || fm_span_find(text, '|') != FM_NONE ||
           fm_span_find(text, '\t') != FM_NONE;
}

static bool add_text(fm_rows *rows, fm_span text, bool was_escaped, fm_buffer *out, fm_error *error)
{
    if (was_escaped && fm_utf8_valid_size(text) < text.size) {
        return fm_fail(error, "'%s' holds a lone surrogate, which only JSON output can carry",
                       FM_SHOW(text));
    }
    if (rows->spreadsheet && starts_like_formula(text)) {
        fm_buffer_clear(&rows->guarded);
        fm_buffer_add_byte(&rows->guarded, '\'');
        fm_buffer_add_span(&rows->guarded, text);
        text = fm_buffer_span(&rows->guarded);
    }
    if (!rows->quotes && !rows->quotes_are_text && fm_cell_seems_quoted(text, !rows->has_header)) {
        return fm_fail(error,
                       "'%s' would lose quotes when the TSV is read; use --to csv, or give "
                       "--no-quoted here and where it is read",
                       FM_SHOW(text));
    }
    if (!rows->quotes) {
        fm_buffer_add_span(out, text);
        return (fm_span_find(text, rows->separator) == FM_NONE &&
                fm_span_find(text, '\n') == FM_NONE && fm_span_find(text, '\r') == FM_NONE) ||
               fm_fail(error, "'%s' holds a tab or line break, which TSV cannot; use --to csv",
                       FM_SHOW(text));
    }
    /* Excel may start a cell or formula at a semicolon; a lone column would pass for several. */
    if (fm_cell_needs_quotes(text, rows->separator) ||
        ((rows->spreadsheet || rows->columns.count == 1) && holds_other_separator(text))) {
        fm_cell_add_quoted(out, text);
    } else {
        fm_buffer_add_span(out, text);
    }
    return true;
}

/* An empty line would not be read as a row. */
static bool end_row(const fm_rows *rows, size_t start, fm_buffer *out, fm_error *error)
{
    if (out->size == start && !rows->quotes && !out->failed) {
        return fm_fail(error, "this row's only cell is empty, and in TSV an empty line is no row; "
                              "use --to csv");
    }
    fm_buffer_add_text(out, out->size == start ? "\"\"\n" : "\n");
    return fm_buffer_check(&rows->text, error) && fm_buffer_check(&rows->guarded, error) &&
           fm_buffer_check(out, error);
}

static bool add_header(fm_rows *rows, fm_buffer *out, fm_error *error)
{
    fm_buffer_add_text(out, rows->spreadsheet ? FM_BYTE_ORDER_MARK : "");
    const size_t start = out->size;
    for (size_t i = 0; i < rows->columns.count; i++) {
        fm_buffer_add(out, &rows->separator, i > 0);
        if (!add_text(rows, rows->columns.keys[i], true, out, error)) {
            return false;
        }
    }
    rows->has_header = true;
    return end_row(rows, start, out, error);
}

bool fm_rows_add(fm_rows *rows, const fm_json *value, fm_buffer *out, fm_error *error)
{
    if (!rows->has_header && rows->column_list != NULL && !add_given_columns(rows, error)) {
        return false;
    }
    if (!place_leaves(rows, value, error) || (!rows->has_header && !add_header(rows, out, error))) {
        return false;
    }
    const size_t start = out->size;
    for (size_t i = 0; i < rows->columns.count; i++) {
        const fm_json *cell = rows->cells[i];
        rows->cells[i] = NULL;
        if (i > 0) {
            fm_buffer_add_byte(out, rows->separator);
        }
        if (cell == NULL || cell->type == FM_JSON_NULL) {
            continue;
        }
        if (cell->type != FM_JSON_STRING) {
            if (rows->spreadsheet && fm_span_is(fm_json_text(cell), "-Infinity")) {
                fm_buffer_add_byte(out, '\'');
            }
            fm_json_add(out, cell);
        } else if (!add_text(rows, fm_json_string(cell, &rows->text), cell->escaped, out, error)) {
            return false;
        }
    }
    return end_row(rows, start, out, error);
}

bool fm_rows_follow(fm_rows *rows, const fm_rows *leader, fm_error *error)
{
    *rows = (fm_rows){leader->separator, leader->quotes, leader->spreadsheet,
                      .quotes_are_text = leader->quotes_are_text, .has_header = true};
    bool ok = true;
    for (size_t i = 0; ok && i < leader->columns.count; i++) {
        size_t column = 0;
        ok = add_column(rows, leader->columns.keys[i], &column, error);
    }
    return ok;
}

void fm_rows_list_columns(const fm_rows *rows, fm_buffer *list)
{
    for (size_t i = 0; i < rows->columns.count; i++) {
        fm_buffer_add(list, ",", i > 0);
        fm_cell_add_quoted(list, rows->columns.keys[i]);
    }
}

bool fm_rows_finish(fm_rows *rows, fm_buffer *out, fm_error *error)
{
    return rows->has_header || rows->column_list == NULL ||
           (add_given_columns(rows, error) && add_header(rows, out, error));
}

void fm_rows_free(fm_rows *rows)
{
    fm_table_free(&rows->columns);
    free(rows->cells);
    free(rows->model);
    fm_buffer_free(&rows->model_keys);
    fm_flattener_free(&rows->flattener);
    fm_buffer_free(&rows->text);
    fm_buffer_free(&rows->guarded);
    *rows = (fm_rows){0};
}
