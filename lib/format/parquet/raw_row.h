/*
 * A row on its way from one Parquet file to another, through a command that never looks into it.
 * Its values stay in the plain encoding, which spares turning each into text and back. It has no
 * names, so only a schema of the same form can take it. It is never stored beyond the run.
 *
 * - A row is FM_RAW_ROW, the size of all of it in 4 bytes, and a node for each member.
 * - A node is FM_RAW_NONE for a null. Else it is FM_RAW_ONE, and then a value, a node for each
 *   member, or a list.
 * - A list is any number of parts, and FM_RAW_NONE.
 * - A part is FM_RAW_ONE and a node, or two nodes in a map. Or it is FM_RAW_VALUES, a count in 1
 *   byte, and that many values.
 */
#ifndef FM_FORMAT_PARQUET_RAW_ROW_H
#define FM_FORMAT_PARQUET_RAW_ROW_H

#include "format/parquet/schema.h"

typedef enum {
    FM_RAW_NONE,
    FM_RAW_ONE,
    FM_RAW_VALUES,
    FM_RAW_ROW = 0x1e, /* no row of JSON starts so */
} fm_raw_tag;

enum {
    FM_RAW_ROW_HEAD = 1 + sizeof(uint32_t),
    FM_MOST_RAW_VALUES = UINT8_MAX,
};

static inline size_t fm_raw_row_size(const char *row)
{
    return fm_load32(row + 1);
}

/* Whether the raw rows of one schema are rows of the other, with the same meaning. */
bool fm_raw_rows_fit(const fm_parquet_node *from, const fm_parquet_node *to);

#endif
