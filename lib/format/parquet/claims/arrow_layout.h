/*
 * How Arrow's schema is laid out, for the two files that read and write it.
 */
#ifndef FM_FORMAT_PARQUET_CLAIMS_ARROW_LAYOUT_H
#define FM_FORMAT_PARQUET_CLAIMS_ARROW_LAYOUT_H

#include "format/parquet/claims/arrow.h"

/* The fields of tables, as Arrow's Message.fbs and Schema.fbs number them. */
enum {
    MESSAGE_VERSION,
    MESSAGE_KIND,
    MESSAGE_HEADER,
    MESSAGE_SLOTS,
};
enum {
    SCHEMA_FIELDS = 1,
    SCHEMA_KEYS,
    SCHEMA_SLOTS,
};
enum {
    FIELD_NAME,
    FIELD_NULLABLE,
    FIELD_KIND,
    FIELD_TYPE,
    FIELD_DICTIONARY,
    FIELD_CHILDREN,
    FIELD_KEYS,
    FIELD_SLOTS,
};
enum {
    DICTIONARY_ID,
    DICTIONARY_CODES,
    DICTIONARY_ORDERED,
    DICTIONARY_SLOTS,
};

enum {
    WORD = 4,
    VERSION_5 = 4,
    KIND_SCHEMA = 1,
};

/* The numbers in a type's table: the bytes of each, and what it is if it is left out. */
typedef struct {
    uint8_t widths[3];
    uint32_t defaults[3];
} type_layout;

static const type_layout layouts[FM_ARROW_KINDS] = {
    [FM_ARROW_INT] = {{4, 1}, {0}},
    [FM_ARROW_FLOAT] = {{2}, {0}},
    [FM_ARROW_DECIMAL] = {{4, 4, 4}, {0, 0, 128}},
    [FM_ARROW_DATE] = {{2}, {1}},
    [FM_ARROW_TIME] = {{2, 4}, {1, 32}},
    [FM_ARROW_TIMESTAMP] = {{2}, {0}},
    [FM_ARROW_INTERVAL] = {{2}, {0}},
    [FM_ARROW_FIXED_BINARY] = {{4}, {0}},
    [FM_ARROW_FIXED_LIST] = {{4}, {0}},
    [FM_ARROW_MAP] = {{1}, {0}},
    [FM_ARROW_DURATION] = {{2}, {1}},
};

#define POLARS_ENUM "_PL_ENUM_VALUES" /* with a version after it, or none */

/* Of FM_CLAIM_FIELD_KEYS. */
static inline fm_span take_text(fm_span *rest)
{
    const fm_span text = {rest->data + WORD, fm_load32(rest->data)};
    *rest = fm_span_after(*rest, WORD + text.size);
    return text;
}

#endif
