/* One row as a line of JSON. */
#include "format/parquet/read/assembler.h"
#include "format/parquet/read/value_text.h"
#include "text/utf8.h"
#include "json/write.h"

static bool add_nothing(fm_assembler *state, const fm_parquet_node *node, const char *text)
{
    fm_buffer_add_text(state->out, text);
    return fm_assembler_take_nothing(state, node);
}

static bool add_container(fm_assembler *state, const fm_parquet_node *node,
                          fm_expectation expected);

/* A string with its bad bytes as they are. False if that is not what is wrong with the value. */
static __attribute__((noinline)) bool add_bad_string(fm_assembler *state,
                                                     const fm_parquet_type *type, const char *plain)
{
    fm_span rest = fm_parquet_value_at(type, plain);
    if (!state->keeps_bad_strings ||
        (type->meaning != FM_MEANS_STRING && type->meaning != FM_MEANS_JSON) ||
        fm_utf8_valid_size(rest) == rest.size) {
        return false;
    }
    fm_buffer_add_byte(state->out, '"');
    while (rest.size > 0) {
        const size_t valid = fm_utf8_valid_size(rest);
        fm_buffer_clear(&state->scratch);
        fm_json_add_string(&state->scratch, (fm_span){rest.data, valid});
        if (!fm_buffer_check(&state->scratch, state->error)) {
            return false;
        }
        fm_buffer_add(state->out, state->scratch.data + 1, state->scratch.size - 2);
        fm_buffer_add(state->out, rest.data + valid, valid < rest.size);
        rest = fm_span_after(rest, FM_MIN(valid + 1, rest.size));
    }
    fm_buffer_add_byte(state->out, '"');
    return true;
}

static inline __attribute__((always_inline)) bool
add_value(fm_assembler *state, const fm_parquet_node *node, fm_parquet_handle value)
{
    const char *at = fm_parquet_address(value);
    if (value % 2 == 1) {
        fm_parquet_add_padded(state->out, (fm_span){at + FM_PARQUET_LENGTH_SIZE, fm_load32(at)});
        return true;
    }
    state->culprit = node;
    return (fm_parquet_add_value_text(state->out, &node->type, at, &state->scanner, state->error) ||
            add_bad_string(state, &node->type, at)) &&
           fm_assembler_check_size(state, node);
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
        fm_fetch_value_ahead(values, values_end);
        text[size] = ',';
        memcpy(text + size + 1, at + FM_PARQUET_LENGTH_SIZE, FM_PARQUET_PADDING);
        size += 1 + length;
    }
    slice->levels = levels;
    slice->values = values;
    out->size = size;
}

static inline __attribute__((always_inline)) bool
add_node(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected)
{
    fm_parquet_slice *slice = &state->slices[node->first_column];
    if (!fm_slice_meets(slice, expected)) {
        return fm_assembler_fail_levels(state, node);
    }
    if (slice->levels->definition < node->defined) {
        return add_nothing(state, node, "null");
    }
    if (node->shape != FM_SHAPE_VALUE) {
        return add_container(state, node, expected);
    }
    slice->levels++;
    fm_fetch_value_ahead(slice->values, slice->values_end);
    return add_value(state, node, *slice->values++);
}

static bool add_struct(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected)
{
    fm_buffer *out = state->out;
    const size_t start = out->size;
    expected.least_definition = node->defined;
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        fm_parquet_add_padded(out, child->key);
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

static bool add_entry(fm_assembler *state, const fm_parquet_node *map, fm_expectation expected)
{
    const fm_parquet_node *key = map->first;
    const bool is_object = fm_parquet_map_is_object(map);
    if (!fm_assembler_check_key(state, map, expected)) {
        return false;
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

static bool add_container(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected)
{
    if (node->shape == FM_SHAPE_STRUCT) {
        return add_struct(state, node, expected);
    }
    fm_parquet_slice *slice = &state->slices[node->first_column];
    const bool is_map = node->shape == FM_SHAPE_MAP;
    const char *brackets = is_map && fm_parquet_map_is_object(node) ? "{}" : "[]";
    if (slice->levels->definition == node->defined) {
        return add_nothing(state, node, brackets);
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
        if (!fm_assembler_check_size(state, node)) {
            return false;
        }
        before = ',';
        expected.repetition = node->depth;
    } while (fm_slice_repeats(slice, node));
    fm_buffer_add_byte(state->out, brackets[1]);
    return true;
}

bool fm_parquet_add_json_row(fm_assembler *state, const fm_parquet_node *root)
{
    if (root->first == NULL) {
        fm_buffer_add_text(state->out, "{}\n");
        return true;
    }
    const bool sound =
        add_struct(state, root, (fm_expectation){0}) && fm_assembler_check_size(state, root->last);
    fm_buffer_add_byte(state->out, '\n');
    return sound;
}
