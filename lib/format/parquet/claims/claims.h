/*
 * What a footer's keys say about one column, beyond its Parquet type. Readers trust the keys over
 * the file's own schema, so each claim is kept with its node. It goes where the node goes, and it
 * is dropped once it may be false. keys.h reads the claims, and writes the keys again.
 */
#ifndef FM_FORMAT_PARQUET_CLAIMS_CLAIMS_H
#define FM_FORMAT_PARQUET_CLAIMS_CLAIMS_H

#include "base/table.h"

/* As Arrow's Schema.fbs numbers its types. */
typedef enum {
    FM_ARROW_UNSAID,
    FM_ARROW_NULL,
    FM_ARROW_INT,
    FM_ARROW_FLOAT,
    FM_ARROW_BINARY,
    FM_ARROW_UTF8,
    FM_ARROW_BOOL,
    FM_ARROW_DECIMAL,
    FM_ARROW_DATE,
    FM_ARROW_TIME,
    FM_ARROW_TIMESTAMP,
    FM_ARROW_INTERVAL,
    FM_ARROW_LIST,
    FM_ARROW_STRUCT,
    FM_ARROW_FIXED_BINARY = 15,
    FM_ARROW_FIXED_LIST,
    FM_ARROW_MAP,
    FM_ARROW_DURATION,
    FM_ARROW_LARGE_BINARY,
    FM_ARROW_LARGE_UTF8,
    FM_ARROW_LARGE_LIST,
    FM_ARROW_KINDS = 27,
} fm_arrow_kind;

typedef struct {
    fm_arrow_kind kind;
    uint32_t settings[3]; /* the numbers in its table; a unit of time is 0 for seconds, up to 3 */
} fm_arrow_type;

typedef enum {
    /* The first four are about all that is in the node. */
    FM_CLAIM_FIELD_KEYS, /* Arrow's: names and values in turn, each after its size in 4 bytes */
    FM_CLAIM_FEATURE,    /* Hugging Face's, as JSON */
    FM_CLAIM_PANDAS,     /* its item in "columns" */
    FM_CLAIM_GEO,        /* GeoParquet's item */
    FM_CLAIM_ZONE,
    FM_CLAIM_CLASSES,  /* a ClassLabel's names, as canonical JSON */
    FM_CLAIM_SOURCE,   /* of a category: its path in the input files */
    FM_CLAIM_CONFLICT, /* the message, if the input files disagree about it */
    FM_CLAIM_TEXTS,
} fm_claim_text;

typedef struct {
    fm_span texts[FM_CLAIM_TEXTS]; /* each is empty if there is none */
    fm_arrow_type arrow;
    uint32_t length;      /* that all its lists have, or 0 */
    uint32_t class_count; /* of a ClassLabel, or 0 */
    uint32_t index_level; /* in pandas' index, from 1; or 0 */
    bool is_special;      /* its feature, such as an Image, says more than its type does */
    bool has_nulls;       /* by its statistics, and not only as elements of full lists */
    bool is_geometry;     /* in the well-known binary form */

    /* Of a category, which is what Arrow calls a dictionary. */
    uint8_t code_bits; /* 0 if it is none */
    bool has_unsigned_codes;
    bool is_ordered;
    const fm_table *categories; /* borrowed; NULL until they have been gathered */
} fm_parquet_claims;

#endif
