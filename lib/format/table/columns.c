#include "format/table/columns.h"

#include "text/letter_case.h"
#include "text/number.h"
#include "text/spelling.h"
#include "text/utf8.h"
#include "json/write.h"

#include <stdlib.h>

enum {
    MOST_LISTED = 20,
    MOST_SEARCHED = 256, /* more columns are found by their hashes */
};

/* For each name that is in use: the column that keeps it, and the last number put after it. */
typedef struct {
    size_t column;
    size_t suffix;
} name_use;

typedef struct {
    fm_table names;
    name_use *uses; /* there are never more than columns */
    fm_buffer name;
    fm_buffer key;
} naming;

static bool keep(fm_columns *columns, fm_span text, fm_span *copy, fm_error *error)
{
    *copy = (fm_span){fm_arena_copy(&columns->arena, text), text.size};
    return copy->data != NULL || fm_fail_memory(error);
}

/* Finds the use of the name at hand, which is that column's if it is new. */
static name_use *use_name(naming *state, size_t column, fm_error *error)
{
    const size_t known = state->names.count;
    size_t number = 0;
    if (!fm_buffer_check(&state->name, error) ||
        !fm_table_add(&state->names, fm_buffer_span(&state->name), &number, error)) {
        return NULL;
    }
    if (number == known) {
        state->uses[number] = (name_use){column, 1};
    }
    return &state->uses[number];
}

/* The index column that pandas and R write first keeps its empty name. */
static name_use *use_own_name(naming *state, const fm_columns *columns, size_t column,
                              fm_error *error)
{
    fm_buffer_set(&state->name, columns->names[column]);
    if (state->name.size == 0 && (column > 0 || !columns->has_header)) {
        fm_add_unsigned(&state->name, column + 1);
    }
    return use_name(state, column, error);
}

static bool make_key(naming *state, fm_columns *columns, size_t column, fm_error *error)
{
    name_use *const own = use_own_name(state, columns, column, error);
    const name_use *use = own;
    const size_t stem = state->name.size;
    while (use != NULL && use->column != column) {
        state->name.size = stem;
        fm_buffer_add_format(&state->name, "_%zu", ++own->suffix);
        use = use_name(state, column, error);
    }
    columns->labels[column] = columns->names[column];
    if (use == NULL || (use != own && !keep(columns, fm_buffer_span(&state->name),
                                            &columns->labels[column], error))) {
        return false;
    }
    if (use != own && columns->renamed_count++ == 0) {
        columns->first_renamed = column;
    }
    fm_buffer_clear(&state->key);
    fm_json_add_string(&state->key, fm_buffer_span(&state->name));
    fm_buffer_add_byte(&state->key, ':');
    return fm_buffer_check(&state->key, error) &&
           keep(columns, fm_buffer_span(&state->key), &columns->keys[column], error);
}

/* Names that the header spells out come before those that are made up. */
static bool make_keys(fm_columns *columns, fm_error *error)
{
    naming state = {.uses = calloc(columns->count, sizeof *state.uses)};
    bool ok = state.uses != NULL || fm_fail_memory(error);
    for (size_t i = 0; ok && i < columns->count; i++) {
        ok = columns->names[i].size == 0 || use_own_name(&state, columns, i, error) != NULL;
    }
    for (size_t i = 0; ok && i < columns->count; i++) {
        ok = make_key(&state, columns, i, error);
    }
    fm_table_free(&state.names);
    free(state.uses);
    fm_buffer_free(&state.name);
    fm_buffer_free(&state.key);
    return ok;
}

static bool hash_labels(fm_columns *columns, fm_error *error)
{
    columns->owners = fm_arena_allocate(&columns->arena, columns->named_count * sizeof(size_t));
    bool ok = columns->owners != NULL || fm_fail_memory(error);
    for (size_t i = 0; ok && i < columns->named_count; i++) {
        const uint64_t hash = fm_name_hash(columns->labels[i]);
        const size_t known = columns->hashes.count;
        size_t number = 0;
        ok = fm_table_add(&columns->hashes, (fm_span){(const char *)&hash, sizeof hash}, &number,
                          error);
        columns->owners[number] = number == known ? i : FM_NONE;
    }
    return ok;
}

bool fm_columns_set(fm_columns *columns, const fm_cells *row, bool is_header, fm_error *error)
{
    *columns = (fm_columns){.count = row->count,
                            .named_count = is_header ? fm_cells_filled_width(row) : row->count,
                            .has_header = is_header,
                            .is_utf8 = true};
    const size_t size = row->count * sizeof(fm_span);
    columns->names = fm_arena_allocate(&columns->arena, size);
    columns->labels = fm_arena_allocate(&columns->arena, size);
    columns->keys = fm_arena_allocate(&columns->arena, size);
    if (columns->names == NULL || columns->labels == NULL || columns->keys == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < row->count; i++) {
        const fm_span name = is_header ? row->items[i] : fm_span_of("");
        columns->is_utf8 &= fm_utf8_valid_size(name) == name.size;
        if (!keep(columns, name, &columns->names[i], error)) {
            return false;
        }
    }
    return make_keys(columns, error) &&
           (!is_header || columns->named_count <= MOST_SEARCHED || hash_labels(columns, error));
}

bool fm_columns_check_names(const fm_columns *columns, fm_error *error)
{
    for (size_t i = 0; !columns->is_utf8 && i < columns->count; i++) {
        if (!fm_utf8_check(columns->names[i], error)) {
            return false;
        }
    }
    return true;
}

void fm_columns_free(fm_columns *columns)
{
    fm_table_free(&columns->hashes);
    fm_arena_free(&columns->arena);
    *columns = (fm_columns){0};
}

bool fm_columns_check_same(const fm_columns *columns, const fm_cells *header,
                           const char *first_source, fm_error *error)
{
    for (size_t i = 0; i < FM_MAX(columns->count, header->count); i++) {
        const fm_span first = i < columns->count ? columns->names[i] : fm_span_of("");
        const fm_span later = i < header->count ? header->items[i] : fm_span_of("");
        if (!fm_same_name(first, later)) {
            return fm_fail(error,
                           "the header differs from that of %s: column %zu is '%s' here and '%s' "
                           "there; files given together need one header, or --no-header",
                           first_source, i + 1, FM_SHOW(later), FM_SHOW(first));
        }
    }
    return true;
}

static size_t count_matches(const fm_columns *columns, fm_span name, bool (*same)(fm_span, fm_span),
                            size_t *column)
{
    size_t first = 0;
    size_t end = columns->has_header ? columns->named_count : 0;
    if (columns->owners != NULL) {
        const uint64_t hash = fm_name_hash(name);
        const size_t number =
            fm_table_find(&columns->hashes, (fm_span){(const char *)&hash, sizeof hash});
        if (number == FM_NONE) {
            return 0;
        }
        if (columns->owners[number] != FM_NONE) {
            first = columns->owners[number];
            end = first + 1;
        }
    }
    size_t matches = 0;
    for (size_t i = first; i < end; i++) {
        if (same(columns->labels[i], name)) {
            *column = i;
            matches++;
        }
    }
    return matches;
}

static void list_columns(const fm_columns *columns, fm_span wanted, fm_error *error)
{
    fm_spelling spelling = {.word = wanted};
    for (size_t i = 0; i < columns->named_count; i++) {
        fm_spelling_offer(&spelling, columns->labels[i]);
        if (i < MOST_LISTED) {
            fm_error_append(error, "%s%s", i == 0 ? "; the columns are " : ", ",
                            FM_SHOW(columns->labels[i]));
        }
    }
    if (columns->named_count > MOST_LISTED) {
        fm_error_append(error, " and %zu more", columns->named_count - MOST_LISTED);
    }
    if (spelling.distance > 0) {
        fm_spelling_suggest(&spelling, error);
    }
}

bool fm_columns_find(const fm_columns *columns, fm_span name, size_t *column, fm_error *error)
{
    size_t matches = count_matches(columns, name, fm_span_equal, column);
    matches = matches > 0 ? matches : count_matches(columns, name, fm_same_name, column);
    uint64_t number = 0;
    if (matches == 0 && fm_parse_unsigned(name, &number) && number >= 1 &&
        number <= columns->count) {
        *column = (size_t)number - 1;
        return true;
    }
    if (matches == 1 || error == NULL) {
        return matches == 1;
    }
    if (!columns->has_header) {
        return fm_fail(error, "no column '%s'; without a header, give a number from 1 to %zu",
                       FM_SHOW(name), columns->count);
    }
    if (!fm_columns_check_names(columns, error)) {
        return false;
    }
    fm_fail(error,
            matches == 0 ? "no column '%s'" : "several columns are called '%s', so give its number",
            FM_SHOW(name));
    list_columns(columns, name, error);
    return false;
}

void fm_columns_add_object(const fm_columns *columns, const fm_cells *row,
                           const fm_table_settings *settings, fm_buffer *out)
{
    fm_buffer_add_byte(out, '{');
    for (size_t i = 0; i < row->count; i++) {
        if (i >= columns->named_count && !fm_cell_is_filled(row->items[i])) {
            continue;
        }
        fm_buffer_add(out, ",", i > 0);
        if (i < columns->count) {
            fm_buffer_add_span(out, columns->keys[i]);
        } else {
            fm_buffer_add_format(out, "\"%zu\":", i + 1);
        }
        fm_add_cell_value(out, row->items[i], settings);
    }
    fm_buffer_add_byte(out, '}');
}
