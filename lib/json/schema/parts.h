/*
 * A compiled schema is its scanned document, with a part beside each node. The part of a keyword's
 * key says which keyword that is, and holds what was worked out from its value.
 */
#ifndef FM_JSON_SCHEMA_PARTS_H
#define FM_JSON_SCHEMA_PARTS_H

#include "base/table.h"
#include "json/index.h"
#include "json/schema/schema.h"
#include "json/types.h"
#include "json/value.h"

typedef enum {
    FM_KEYWORD_NONE, /* an annotation, or one that only another keyword reads */
    FM_KEYWORD_TYPE,
    FM_KEYWORD_CONST,
    FM_KEYWORD_ENUM,
    FM_KEYWORD_REF,
    FM_KEYWORD_ALL_OF,
    FM_KEYWORD_ANY_OF,
    FM_KEYWORD_ONE_OF,
    FM_KEYWORD_NOT,
    FM_KEYWORD_IF,
    FM_KEYWORD_MINIMUM,
    FM_KEYWORD_MAXIMUM,
    FM_KEYWORD_EXCLUSIVE_MINIMUM,
    FM_KEYWORD_EXCLUSIVE_MAXIMUM,
    FM_KEYWORD_MULTIPLE_OF,
    FM_KEYWORD_MIN_SIZE, /* minLength, minItems or minProperties */
    FM_KEYWORD_MAX_SIZE,
    FM_KEYWORD_PATTERN,
    FM_KEYWORD_PREFIX_ITEMS,
    FM_KEYWORD_ITEMS,
    FM_KEYWORD_CONTAINS,
    FM_KEYWORD_UNIQUE_ITEMS,
    FM_KEYWORD_PROPERTIES,
    FM_KEYWORD_PATTERN_PROPERTIES,
    FM_KEYWORD_ADDITIONAL_PROPERTIES,
    FM_KEYWORD_PROPERTY_NAMES,
    FM_KEYWORD_REQUIRED,
    FM_KEYWORD_DEPENDENT_REQUIRED,
} fm_keyword;

typedef struct {
    fm_table texts;       /* canonical values, or names of properties */
    fm_json_list schemas; /* of those properties */
} fm_schema_choices;

typedef struct fm_schema_part {
    fm_keyword keyword;
    fm_types applies_to; /* values of other types pass */
    bool is_schema;
    union {
        fm_types types;        /* type */
        uint64_t size;         /* a bound on it; for items, how many prefixItems has */
        const fm_json *target; /* $ref */
        struct {
            uint64_t least;
            uint64_t most;
        } contains;
        struct {
            const fm_json *then;
            const fm_json *otherwise;
        } branches;
        struct {
            const fm_schema_choices *names;
            const fm_json *patterns;
        } covered; /* additionalProperties: by properties and patternProperties */
    };
    fm_schema_choices *choices; /* const, enum and properties */
    fm_pattern pattern;         /* pattern, and each key in patternProperties */
} fm_schema_part;

static inline fm_schema_part *fm_schema_part_of(const fm_schema *schema, const fm_json *node)
{
    return &schema->parts[node - schema->scanner.nodes];
}

static inline uint64_t fm_schema_line(const fm_schema *schema, const fm_json *node)
{
    return fm_span_count(fm_span_between(schema->text.data, node->text), '\n') + 1;
}

/* Refuses a schema at the line of one of its nodes. */
#define fm_schema_refuse(schema, node, error, ...) \
    fm_fail_at(error, NULL, fm_schema_line(schema, node), __VA_ARGS__)

#endif
