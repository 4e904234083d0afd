#include "format/parquet/write/raw_shredder.h"

#include "format/parquet/raw_row.h"

_Static_assert((int)FM_MOST_RAW_VALUES <= (int)FM_LONGEST_LEVEL_RUN, "a part is counted at once");

static inline __attribute__((always_inline)) const char *add_values(fm_row_strips *strips,
                                                                    const fm_parquet_node *node,
                                                                    fm_span values, uint32_t count,
                                                                    fm_parquet_level repetition)
{
    fm_parquet_add_padded(&strips->columns[node->first_column].values, values);
    fm_strips_count_values(strips, node, repetition, count, values.size);
    return values.data + values.size;
}

static const char *shred_children(fm_row_strips *strips, const fm_parquet_node *node,
                                  const char *at, fm_parquet_level repetition);

static const char *shred_list(fm_row_strips *strips, const fm_parquet_node *node, const char *at,
                              fm_parquet_level repetition)
{
    if (*at == FM_RAW_NONE) {
        fm_strips_add_nothing(strips, node, repetition, false);
    }
    for (; *at != FM_RAW_NONE; repetition = node->depth) {
        if (*at == FM_RAW_ONE) {
            at = shred_children(strips, node, at + 1, repetition);
            continue;
        }
        const uint32_t count = (uint8_t)at[1];
        const fm_span values = {at + 2, (size_t)count * node->first->type.width};
        at = add_values(strips, node->first, values, count, repetition);
    }
    return at + 1;
}

static const char *shred_children(fm_row_strips *strips, const fm_parquet_node *node,
                                  const char *at, fm_parquet_level repetition)
{
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        if (*at++ == FM_RAW_NONE) {
            fm_strips_add_nothing(strips, child, repetition, true);
        } else if (child->shape == FM_SHAPE_VALUE) {
            const fm_span value = fm_parquet_value_at(&child->type, at);
            at = add_values(strips, child, fm_span_between(at, value.data + value.size), 1,
                            repetition);
        } else if (child->shape == FM_SHAPE_STRUCT) {
            at = shred_children(strips, child, at, repetition);
        } else {
            at = shred_list(strips, child, at, repetition);
        }
    }
    return at;
}

const char *fm_shred_raw_row(fm_row_strips *strips, const fm_parquet_node *root, const char *row)
{
    return shred_children(strips, root, row + FM_RAW_ROW_HEAD, 0);
}
