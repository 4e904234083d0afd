/*
 * A key of the footer whose value is a JSON object. Each library that has one is a file here.
 */
#ifndef FM_FORMAT_PARQUET_CLAIMS_JSON_KEY_H
#define FM_FORMAT_PARQUET_CLAIMS_JSON_KEY_H

#include "format/parquet/claims/keys.h"
#include "json/scan.h"
#include "json/value.h"
#include "json/write.h"

typedef struct {
    fm_parquet_schema *schema;
    uint64_t row_count;  /* for reading */
    fm_row_history rows; /* for writing */
    fm_buffer out;
    fm_buffer name;
    fm_scanner scanner;
    fm_error *error;
} fm_key_work;

typedef struct {
    const char *name;
    /* The claims may point into the object's text. */
    bool (*read)(fm_key_work *work, const fm_json *object);
    /* Whether it must be written again, even if no column has changed. May be NULL. */
    bool (*is_stale)(const fm_key_work *work, const fm_json *object);
    /* Adds the new value to `out`, or nothing if the key is to go. */
    bool (*write)(fm_key_work *work, const fm_json *object);
} fm_json_key;

extern const fm_json_key fm_features_key, fm_pandas_key, fm_geo_key;

static inline bool fm_claim_says(const fm_json *object, const char *key, const char *text)
{
    return fm_json_is_text(fm_json_get(object, key), text);
}

/* Opens an object with the members of another, which may be NULL, but for those that are named. */
void fm_claim_add_others(fm_buffer *out, const fm_json *object, const char *const *names);

/* Adds a comma unless a container has just been opened, and then the text as a string. */
void fm_claim_add_name(fm_buffer *out, fm_span name);

#endif
