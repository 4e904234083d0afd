#include "format/parquet/read/rows.h"

#include "format/parquet/read/value_text.h"

enum {
    AHEAD = 16, /* values that are fetched early, since a dictionary can be larger than the cache */
};

typedef struct {
    fm_parquet_slice *slices;
    fm_buffer *out;
    uint64_t most_size; /* of `out`, by the end of this row */
    fm_scanner scanner;
    const fm_parquet_node *culprit;
    fm_error *error;
} assembler;

/* What the next levels of every column under a node must be. */
typedef struct {
    fm_parquet_level repetition;
    fm_parquet_level least_definition;
} expectation;

static bool fail(assembler *state, const fm_parquet_node *node, const char *problem)
{
    state->culprit = node;
    return fm_fail(state->error, "%s", problem);
}

static bool fail_levels(assembler *state, const fm_parquet_node *node)
{
    return fail(state, node, "its levels do not agree with the row" FM_PARQUET_DAMAGED);
}

static inline bool meets(const fm_parquet_slice *slice, expectation expected)
{
    return slice->levels < slice->end && slice->levels->repetition == expected.repetition &&
           slice->levels->definition >= expected.least_definition;
}

/* A null or an empty list has the same levels in every column under it, and no value. */
static bool add_nothing(assembler *state, const fm_parquet_node *node, fm_parquet_levels levels,
                        const char *text)
{
    fm_parquet_slice *slice = &state->slices[node->first_column];
    for (size_t i = 0; i < node->column_count; i++, slice++) {
        if (slice->levels == slice->end || slice->levels->repetition != levels.repetition ||
            slice->levels->definition != levels.definition) {
            return fail_levels(state, node);
        }
        slice->levels++;
    }
    fm_buffer_add_text(state->out, text);
    return true;
}

static bool add_container(assembler *state, const fm_parquet_node *node, expectation expected);

/* For bytes that have FM_PARQUET_PADDING more after them. */
static inline void add_padded(fm_buffer *out, fm_span bytes)
{
    if (bytes.size > FM_PARQUET_PADDING || out->capacity - out->size <= FM_PARQUET_PADDING) {
        fm_buffer_add_span(out, bytes);
        return;
    }
    memcpy(out->data + out->size, bytes.data, FM_PARQUET_PADDING);
    out->size += bytes.size;
}

static inline bool add_value(assembler *state, const fm_parquet_node *node, fm_parquet_handle value)
{
    const char *at = fm_parquet_address(value);
    if (value % 2 == 1) {
        add_padded(state->out, (fm_span){at + FM_PARQUET_LENGTH_SIZE, fm_load32(at)});
        return true;
    }
    state->culprit = node;
    return fm_parquet_add_value_text(state->out, &node->type, at, &state->scanner, state->error) &&
           (state->out->size <= state->most_size || fail(state, node, FM_PARQUET_LONG_ROW));
}

static inline void fetch_ahead(const fm_parquet_handle *values, const fm_parquet_handle *end)
{
    __builtin_prefetch(fm_parquet_address(values[end - values > AHEAD ? AHEAD : 0]));
}

/* The further elements of a list of values, as long as they are short texts that are ready. */
static inline void add_ready_elements(fm_parquet_slice *slice, fm_parquet_levels wanted,
                                      fm_buffer *out)
{
    const fm_parquet_levels *levels = slice->levels;
    const fm_parquet_levels *const end = slice->end;
    const fm_parquet_handle *values = slice->values;
    const fm_parquet_handle *const values_end = slice->values_end;
    char *const text = out->data;
    const size_t capacity = out->capacity;
    size_t size = out->size;
    for (; levels < end && levels->repetition == wanted.repetition &&
           levels->definition == wanted.definition && *values % 2 == 1 &&
           capacity - size > 1 + FM_PARQUET_PADDING;
         levels++, values++) {
        const char *at = fm_parquet_address(*values);
        const size_t length = fm_load32(at);
        if (length > FM_PARQUET_PADDING) {
            break;
        }
        fetch_ahead(values, values_end);
        text[size] = ',';
        memcpy(text + size + 1, at + FM_PARQUET_LENGTH_SIZE, FM_PARQUET_PADDING);
        size += 1 + length;
    }
    slice->levels = levels;
    slice->values = values;
    out->size = size;
}

static inline __attribute__((always_inline)) bool
add_node(assembler *state, const fm_parquet_node *node, expectation expected)
{
    fm_parquet_slice *slice = &state->slices[node->first_column];
    if (!meets(slice, expected)) {
        return fail_levels(state, node);
    }
    if (slice->levels->definition < node->defined) {
        return add_nothing(state, node, *slice->levels, "null");
    }
    if (node->shape != FM_SHAPE_VALUE) {
        return add_container(state, node, expected);
    }
    slice->levels++;
    fetch_ahead(slice->values, slice->values_end);
    return add_value(state, node, *slice->values++);
}

static bool add_struct(assembler *state, const fm_parquet_node *node, expectation expected)
{
    fm_buffer *out = state->out;
    const size_t start = out->size;
    expected.least_definition = node->defined;
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        add_padded(out, child->key);
        if (!add_node(state, child, expected)) {
            return false;
        }
    }
    fm_buffer_add_byte(out, '}');
    if (!out->failed) {
        out->data[start] = '{'; /* in place of the first key's comma */
    }
    return true;
}

static bool add_entry(assembler *state, const fm_parquet_node *map, expectation expected)
{
    const fm_parquet_node *key = map->first;
    const bool is_object = fm_parquet_map_is_object(map);
    const fm_parquet_slice *keys = &state->slices[key->first_column];
    if (is_object && meets(keys, expected) && keys->levels->definition < key->defined) {
        return fail(state, map, "a map has a null key, which Parquet forbids; write it again");
    }
    fm_buffer_add_text(state->out, is_object ? "" : "{\"key\":");
    if (!add_node(state, key, expected)) {
        return false;
    }
    fm_buffer_add_text(state->out, is_object ? ":" : ",\"value\":");
    if (!add_node(state, key->next, expected)) {
        return false;
    }
    fm_buffer_add(state->out, "}", !is_object);
    return true;
}

static bool add_container(assembler *state, const fm_parquet_node *node, expectation expected)
{
    if (node->shape == FM_SHAPE_STRUCT) {
        return add_struct(state, node, expected);
    }
    fm_parquet_slice *slice = &state->slices[node->first_column];
    const bool is_map = node->shape == FM_SHAPE_MAP;
    const char *brackets = is_map && fm_parquet_map_is_object(node) ? "{}" : "[]";
    if (slice->levels->definition == node->defined) {
        return add_nothing(state, node, *slice->levels, brackets);
    }
    expected.least_definition = (fm_parquet_level)(node->defined + 1);
    char before = brackets[0];
    do {
        fm_buffer_add_byte(state->out, before);
        if (!(is_map ? add_entry(state, node, expected) : add_node(state, node->first, expected))) {
            return false;
        }
        if (!is_map && node->first->shape == FM_SHAPE_VALUE) {
            add_ready_elements(slice, (fm_parquet_levels){node->depth, node->first->defined},
                               state->out);
        }
        if (state->out->size > state->most_size) {
            return fail(state, node, FM_PARQUET_LONG_ROW);
        }
        before = ',';
        expected.repetition = node->depth;
    } while (slice->levels < slice->end && slice->levels->repetition == node->depth);
    fm_buffer_add_byte(state->out, brackets[1]);
    return true;
}

/* No column may have more of a row than the others. */
static bool check_used_up(assembler *state, const fm_parquet_node *node)
{
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (!check_used_up(state, child)) {
            return false;
        }
    }
    const fm_parquet_slice *slice = &state->slices[node->first_column];
    return slice->levels == slice->end || fail_levels(state, node);
}

bool fm_parquet_add_rows(const fm_parquet_rows *rows, fm_buffer *out, fm_error *error)
{
    assembler state = {.slices = rows->slices, .out = out, .error = error};
    bool sound = true;
    for (size_t row = 1; sound && row <= rows->row_count; row++) {
        const size_t start = out->size;
        state.most_size = start + rows->max_record;
        sound =
            add_struct(&state, rows->root, (expectation){0}) &&
            (out->size <= state.most_size || fail(&state, rows->root->last, FM_PARQUET_LONG_ROW)) &&
            (row < rows->row_count || check_used_up(&state, rows->root));
        fm_buffer_add_byte(out, '\n');
        if (!sound || out->failed) {
            out->size = start;
            sound = fm_buffer_check(out, error) &&
                    fm_parquet_blame(error, rows->first_row + row, state.culprit);
        }
    }
    fm_scanner_free(&state.scanner);
    return sound;
}
