/* One row as format/parquet/raw_row.h has it. */
#include "format/parquet/raw_row.h"

#include "format/parquet/read/assembler.h"
#include "format/parquet/read/value_text.h"
#include "text/utf8.h"

/* A value that has no text is refused here too, and in the same words. */
static bool check_value(fm_assembler *state, const fm_parquet_node *node, const char *plain)
{
    const fm_parquet_type *type = &node->type;
    const fm_span value = fm_parquet_value_at(type, plain);
    const bool is_doubtful =
        type->meaning == FM_MEANS_STRING
            ? fm_utf8_valid_size(value) < value.size
            : type->meaning == FM_MEANS_JSON || type->meaning == FM_MEANS_DECIMAL;
    state->culprit = node;
    fm_buffer_clear(&state->scratch);
    return !is_doubtful ||
           fm_parquet_add_value_text(&state->scratch, type, plain, &state->scanner, state->error);
}

/* Whether any 4 or 8 bytes are a value of it. */
static inline bool is_word(const fm_parquet_type *type)
{
    return type->meaning >= FM_MEANS_SIGNED && type->meaning <= FM_MEANS_FLOAT && type->width >= 4;
}

static inline void copy_word(char *to, fm_parquet_handle value, size_t width)
{
    if (width == sizeof(uint64_t)) {
        memcpy(to, fm_parquet_address(value), sizeof(uint64_t));
    } else {
        memcpy(to, fm_parquet_address(value), sizeof(uint32_t));
    }
}

static inline bool add_value(fm_assembler *state, const fm_parquet_node *node,
                             fm_parquet_slice *slice)
{
    const fm_parquet_type *type = &node->type;
    fm_fetch_value_ahead(slice->values, slice->values_end);
    const fm_parquet_handle handle = *slice->values++;
    slice->levels++;
    if (is_word(type)) {
        char *to = fm_buffer_reserve(state->out, sizeof(uint64_t));
        if (to != NULL) {
            copy_word(to, handle, type->width);
            state->out->size += type->width;
        }
        return true;
    }
    const char *plain = fm_parquet_address(handle);
    if (type->meaning == FM_MEANS_BOOLEAN) {
        fm_buffer_add_byte(state->out, *plain);
        return true;
    }
    const fm_span value = fm_parquet_value_at(type, plain);
    fm_buffer_add_span(state->out, fm_span_between(plain, value.data + value.size));
    return check_value(state, node, plain) && fm_assembler_check_size(state, node);
}

/* The next elements of a list of words, as long as none is null. False if there is none. */
static bool add_words(fm_buffer *out, const fm_parquet_node *list, fm_parquet_slice *slice,
                      fm_parquet_level repetition)
{
    const fm_parquet_level defined = list->first->defined;
    const size_t width = list->first->type.width;
    const size_t most = FM_MIN((size_t)(slice->end - slice->levels), (size_t)FM_MOST_RAW_VALUES);
    const fm_parquet_levels *levels = slice->levels;
    const fm_parquet_handle *values = slice->values;
    char *to = fm_buffer_reserve(out, 2 + most * width);
    size_t count = 0;
    for (; to != NULL && count < most && levels[count].repetition == repetition &&
           levels[count].definition == defined;
         count++, repetition = list->depth) {
        fm_fetch_value_ahead(values + count, slice->values_end);
        copy_word(to + 2 + count * width, values[count], width);
    }
    if (count > 0) {
        to[0] = FM_RAW_VALUES;
        to[1] = (char)count;
        out->size += 2 + count * width;
        slice->levels += count;
        slice->values += count;
    }
    return count > 0;
}

static bool add_children(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected);

static bool add_list(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected)
{
    fm_parquet_slice *slice = &state->slices[node->first_column];
    const bool is_map = node->shape == FM_SHAPE_MAP;
    const bool has_words =
        !is_map && node->first->shape == FM_SHAPE_VALUE && is_word(&node->first->type);
    bool goes_on = slice->levels->definition > node->defined;
    bool sound = goes_on || fm_assembler_take_nothing(state, node);
    expected.least_definition = (fm_parquet_level)(node->defined + 1);
    for (; sound && goes_on; goes_on = fm_slice_repeats(slice, node)) {
        if (!has_words || !add_words(state->out, node, slice, expected.repetition)) {
            fm_buffer_add_byte(state->out, FM_RAW_ONE);
            sound = (!is_map || fm_assembler_check_key(state, node, expected)) &&
                    add_children(state, node, expected);
        }
        sound = sound && fm_assembler_check_size(state, node);
        expected.repetition = node->depth;
    }
    fm_buffer_add_byte(state->out, FM_RAW_NONE);
    return sound;
}

static bool add_children(fm_assembler *state, const fm_parquet_node *node, fm_expectation expected)
{
    bool sound = true;
    for (const fm_parquet_node *child = node->first; sound && child != NULL; child = child->next) {
        fm_parquet_slice *slice = &state->slices[child->first_column];
        if (!fm_slice_meets(slice, expected)) {
            return fm_assembler_fail_levels(state, child);
        }
        const bool is_null = slice->levels->definition < child->defined;
        fm_buffer_add_byte(state->out, is_null ? FM_RAW_NONE : FM_RAW_ONE);
        sound =
            is_null                          ? fm_assembler_take_nothing(state, child)
            : child->shape == FM_SHAPE_VALUE ? add_value(state, child, slice)
            : child->shape == FM_SHAPE_STRUCT
                ? add_children(state, child, (fm_expectation){expected.repetition, child->defined})
                : add_list(state, child, expected);
    }
    return sound;
}

bool fm_parquet_add_raw_row(fm_assembler *state, const fm_parquet_node *root)
{
    fm_buffer *out = state->out;
    const size_t start = out->size;
    fm_buffer_add(out, (char[FM_RAW_ROW_HEAD]){FM_RAW_ROW}, FM_RAW_ROW_HEAD);
    const bool sound = add_children(state, root, (fm_expectation){0}) &&
                       (root->last == NULL || fm_assembler_check_size(state, root->last));
    if (!out->failed) {
        fm_store32(out->data + start + 1, (uint32_t)(out->size - start));
    }
    return sound;
}
