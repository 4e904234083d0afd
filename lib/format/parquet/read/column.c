#include "format/parquet/read/column.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STEP = 1024,      /* levels that are decoded at once */
    LEVEL_WEIGHT = 8, /* about what a level takes, in the queue or as text */
};

#define BAD_LEVELS "a page's levels cannot be decoded" FM_PARQUET_DAMAGED
#define FEW_VALUES "a page has too few values" FM_PARQUET_DAMAGED
#define WRONG_ROWS "the column does not have the rows of its row group" FM_PARQUET_DAMAGED

bool fm_parquet_blame(fm_error *error, uint64_t row, const fm_parquet_node *column)
{
    const fm_error cause = *error;
    if (fm_error_is_memory(error)) {
        return false;
    }
    return fm_fail(error, "row %" PRIu64 ", column %s: %s", row, fm_parquet_show_path(column).text,
                   cause.text);
}

static uint64_t bytes_of(const fm_parquet_column *column, size_t first, size_t count)
{
    const size_t width = column->stream.column->type.width;
    uint64_t bytes = (uint64_t)count * width;
    for (size_t i = 0; width == 0 && i < count; i++) {
        bytes += fm_load32(fm_parquet_address(column->values[first + i]));
    }
    return bytes;
}

uint64_t fm_parquet_column_weight(const fm_parquet_column *column)
{
    return column->value_bytes + (uint64_t)column->level_count * LEVEL_WEIGHT;
}

static bool queue_values(fm_parquet_column *column, fm_parquet_page *page, size_t count,
                         fm_error *error)
{
    const fm_parquet_handle booleans[] = {fm_parquet_handle_of("\0", false),
                                          fm_parquet_handle_of("\1", false)};
    const fm_parquet_type *type = &column->stream.column->type;
    fm_parquet_handle *values = column->values + column->value_count;
    if (!page->indexed) {
        return fm_parquet_take_plain(&page->plain, type->width, values, count) ||
               fm_fail(error, FEW_VALUES);
    }
    const fm_parquet_handle *entries = booleans;
    size_t entry_count = FM_COUNT(booleans);
    if (fm_parquet_uses_dictionary(&page->header)) {
        entries = page->dictionary == NULL ? NULL : page->dictionary->entries;
        entry_count = entries == NULL ? 0 : page->dictionary->header.count;
    }
    uint32_t indexes[STEP];
    if (!fm_runs_take(&page->indexes, indexes, count)) {
        return fm_fail(error, FEW_VALUES);
    }
    for (size_t i = 0; i < count; i++) {
        if (indexes[i] >= entry_count) {
            return fm_fail(error, "a value is not in its dictionary" FM_PARQUET_DAMAGED);
        }
        values[i] = entries[indexes[i]];
    }
    return true;
}

/* Queues the next levels of the page that is being read, and their values. */
static bool queue_levels(fm_parquet_column *column, size_t count, fm_error *error)
{
    const fm_parquet_node *node = column->stream.column;
    fm_parquet_queued_page *queued = &column->pages[column->page_count - 1];
    fm_parquet_page *page = queued->page;
    /* The compiler uses vectors for a loop whose count is a multiple of their size. */
    const size_t padded = (count + 15) & ~(size_t)15;
    if (!FM_RESERVE(column->levels, column->level_capacity, column->level_count + padded) ||
        !FM_RESERVE(column->values, column->value_capacity, column->value_count + count)) {
        return fm_fail_memory(error);
    }
    uint32_t repetitions[STEP];
    uint32_t definitions[STEP];
    if (!fm_runs_take(&page->repetitions, repetitions, count) ||
        !fm_runs_take(&page->definitions, definitions, count)) {
        return fm_fail(error, BAD_LEVELS);
    }
    fm_parquet_levels *levels = column->levels + column->level_count;
    const uint32_t depth = node->depth;
    const uint32_t defined = node->defined;
    memset(repetitions + count, 0, (padded - count) * sizeof *repetitions);
    memset(definitions + count, 0, (padded - count) * sizeof *definitions);
    uint32_t rows = (uint32_t)(count - padded);
    uint32_t values = defined == 0 ? rows : 0;
    uint32_t beyond = 0;
    for (size_t i = 0; i < padded; i++) {
        levels[i].repetition = (fm_parquet_level)repetitions[i];
        levels[i].definition = (fm_parquet_level)definitions[i];
        rows += repetitions[i] == 0;
        values += definitions[i] == defined;
        beyond += (uint32_t)(repetitions[i] > depth) + (definitions[i] > defined);
    }
    if (beyond > 0 || (column->between_groups && levels[0].repetition != 0)) {
        return fm_fail(error, BAD_LEVELS);
    }
    const bool ends_group = column->levels_left == count && page->ends_group;
    if (column->rows_started + rows > page->rows_due ||
        (ends_group && column->rows_started + rows < page->rows_due)) {
        return fm_fail(error, WRONG_ROWS);
    }
    if (!queue_values(column, page, values, error)) {
        return false;
    }
    column->value_bytes += bytes_of(column, column->value_count, values);
    column->value_count += values;
    column->level_count += count;
    column->levels_left -= count;
    column->row_count += rows;
    column->rows_started += rows;
    column->between_groups = ends_group;
    queued->end = column->values_taken + column->value_count;
    return true;
}

/* After a fault among several levels, the page is put back and they are taken one by one. */
static bool queue_some(fm_parquet_column *column, size_t wanted, fm_error *error)
{
    fm_parquet_page *page = column->pages[column->page_count - 1].page;
    const fm_runs runs[] = {page->repetitions, page->definitions, page->indexes};
    const fm_span plain = page->plain;
    const size_t count = column->is_near_fault ? 1 : FM_MIN(wanted, column->levels_left);
    if (queue_levels(column, count, error)) {
        return true;
    }
    page->repetitions = runs[0];
    page->definitions = runs[1];
    page->indexes = runs[2];
    page->plain = plain;
    column->is_near_fault = true;
    return count > 1 && !fm_error_is_memory(error);
}

static bool start_page(fm_parquet_column *column, fm_error *error)
{
    if (!FM_RESERVE(column->pages, column->page_capacity, column->page_count + 1)) {
        return fm_fail_memory(error);
    }
    fm_parquet_page *page = NULL;
    const fm_next next = fm_parquet_next_page(&column->stream, &page, error);
    if (next != FM_NEXT_ITEM) {
        return next == FM_NEXT_END && fm_fail(error, WRONG_ROWS);
    }
    column->pages[column->page_count++] = (fm_parquet_queued_page){.page = page};
    column->levels_left = page->header.count;
    column->between_groups = page->starts_group;
    return true;
}

/* In a list, a row may go on until the next one starts or the row group ends. */
static size_t whole_rows(const fm_parquet_column *column)
{
    const bool open = column->stream.column->depth > 0 && !column->between_groups;
    return column->row_count - (open && column->row_count > 0);
}

/* How many of `rows` rows it takes to pass the budget. */
static size_t rows_within(const fm_parquet_column *column, size_t rows, uint64_t budget)
{
    const fm_parquet_level defined = column->stream.column->defined;
    size_t found = 0;
    size_t values = 0;
    uint64_t weight = 0;
    for (size_t at = 0; at < column->level_count && found < rows && weight <= budget; at++) {
        const bool has_value = column->levels[at].definition == defined;
        found += column->levels[at].repetition == 0;
        weight += LEVEL_WEIGHT + bytes_of(column, values, has_value);
        values += has_value;
    }
    return found;
}

bool fm_parquet_column_fill(fm_parquet_column *column, size_t *rows, uint64_t budget,
                            uint64_t limit, fm_error *error)
{
    const fm_parquet_node *node = column->stream.column;
    for (size_t whole = whole_rows(column);
         whole < *rows && (whole == 0 || fm_parquet_column_weight(column) <= budget);
         whole = whole_rows(column)) {
        const uint64_t row = column->rows_started + (whole == column->row_count);
        /* Fewer at a time where fewer are needed, since a file may have thousands of columns. */
        const size_t wanted = FM_MIN(*rows - whole + (node->depth > 0 ? 64 : 0), (size_t)STEP);
        if (column->problem[0] != '\0' && whole > 0) {
            break;
        }
        if (column->problem[0] != '\0' ||
            (whole == 0 && fm_parquet_column_weight(column) > limit)) {
            fm_fail(error, "%s",
                    column->problem[0] != '\0' ? column->problem : FM_PARQUET_LONG_ROW);
            return fm_parquet_blame(error, row, node);
        }
        if ((column->levels_left == 0 && !start_page(column, error)) ||
            !queue_some(column, wanted, error)) {
            snprintf(column->problem, sizeof column->problem, "%.*s",
                     (int)sizeof column->problem - 1, error->text);
        }
    }
    *rows = FM_MIN(*rows, whole_rows(column));
    if (fm_parquet_column_weight(column) > budget) {
        *rows = rows_within(column, *rows, budget);
    }
    return true;
}

/* Moves the first `size` bytes of a queue to the arena, and the `rest` to its front. */
static void *move_out(void *queue, size_t size, size_t rest, fm_arena *arena)
{
    void *copy = fm_arena_allocate(arena, size);
    if (copy != NULL) {
        memcpy(copy, queue, size);
        memmove(queue, (char *)queue + size, rest);
    }
    return copy;
}

static bool share_pages(fm_parquet_column *column, fm_parquet_holdings *holdings)
{
    if (!FM_RESERVE(holdings->pages, holdings->capacity, holdings->count + column->page_count)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < column->page_count; i++) {
        const fm_parquet_queued_page queued = column->pages[i];
        holdings->pages[holdings->count++] = queued.page;
        if (queued.end > column->values_taken ||
            (i + 1 == column->page_count && column->levels_left > 0)) {
            fm_parquet_page_hold(queued.page);
            column->pages[kept++] = queued;
        }
    }
    column->page_count = kept;
    return true;
}

bool fm_parquet_column_take(fm_parquet_column *column, size_t rows, fm_parquet_slice *slice,
                            fm_parquet_holdings *holdings, uint64_t *weight, fm_error *error)
{
    size_t levels = column->level_count;
    size_t values = column->value_count;
    /* From the end, since little is left over as a rule. */
    for (size_t extra = column->row_count - rows; extra > 0;) {
        levels--;
        extra -= column->levels[levels].repetition == 0;
        values -= column->levels[levels].definition == column->stream.column->defined;
    }
    const uint64_t before = fm_parquet_column_weight(column);
    column->level_count -= levels;
    column->value_count -= values;
    column->row_count -= rows;
    column->value_bytes = bytes_of(column, values, column->value_count);
    column->values_taken += values;
    *weight += before - fm_parquet_column_weight(column);
    slice->levels = move_out(column->levels, levels * sizeof *column->levels,
                             column->level_count * sizeof *column->levels, &holdings->arena);
    slice->values = move_out(column->values, values * sizeof *column->values,
                             column->value_count * sizeof *column->values, &holdings->arena);
    if (slice->levels == NULL || slice->values == NULL || !share_pages(column, holdings)) {
        return fm_fail_memory(error);
    }
    slice->end = slice->levels + levels;
    slice->values_end = slice->values + values;
    return true;
}

void fm_parquet_column_close(fm_parquet_column *column)
{
    fm_parquet_page_stream_close(&column->stream);
    for (size_t i = 0; i < column->page_count; i++) {
        fm_parquet_page_release(column->pages[i].page);
    }
    free(column->pages);
    free(column->levels);
    free(column->values);
}

void fm_parquet_holdings_free(fm_parquet_holdings *holdings)
{
    for (size_t i = 0; i < holdings->count; i++) {
        fm_parquet_page_release(holdings->pages[i]);
    }
    free(holdings->pages);
    fm_arena_free(&holdings->arena);
    *holdings = (fm_parquet_holdings){0};
}
