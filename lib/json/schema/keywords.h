/*
 * The keywords that a schema may have, and the form that each one's value must have.
 */
#ifndef FM_JSON_SCHEMA_KEYWORDS_H
#define FM_JSON_SCHEMA_KEYWORDS_H

#include "json/schema/parts.h"

/* What a keyword's value must be. */
typedef enum {
    FM_FORM_ANYTHING,
    FM_FORM_BOOLEAN,
    FM_FORM_NUMBER,
    FM_FORM_DIVISOR,
    FM_FORM_COUNT,
    FM_FORM_STRING,
    FM_FORM_ARRAY,
    FM_FORM_TYPE_NAMES,
    FM_FORM_NAMES,
    FM_FORM_NAMES_BY_NAME,
    FM_FORM_SCHEMA,
    FM_FORM_SCHEMAS,
    FM_FORM_SCHEMAS_BY_NAME,
} fm_keyword_form;

typedef struct {
    const char *name;
    fm_keyword_form form;
    fm_keyword keyword;
    fm_types applies_to;
} fm_known_keyword;

/* A key's keyword, once its value is checked; or NULL. `met` starts at 0 in each schema. */
const fm_known_keyword *fm_keyword_read(const fm_schema *schema, const fm_json *key, uint64_t *met,
                                        fm_error *error);

bool fm_keyword_check_schema(const fm_schema *schema, const fm_json *node, fm_error *error);
bool fm_keyword_refuse_repeat(const fm_schema *schema, const fm_json *key, fm_error *error);

/* For the value of `type`; 0 if it has anything but names of types. */
fm_types fm_keyword_types(const fm_json *names);

#endif
