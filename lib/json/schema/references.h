/*
 * Where a schema's $ref leads: the places that $id and $anchor name, and JSON pointers from those.
 * A base is the number of a URI without a fragment. Nothing is ever fetched.
 */
#ifndef FM_JSON_SCHEMA_REFERENCES_H
#define FM_JSON_SCHEMA_REFERENCES_H

#include "json/schema/parts.h"

/* Set `schema` and leave the rest zero. */
typedef struct {
    const fm_schema *schema;
    fm_table uris;
    fm_json_list places; /* by the number of the URI */
    fm_json_index index;
    fm_buffer uri;
    fm_buffer decoded;
} fm_schema_places;

/* Names the whole document, with the base 0. */
bool fm_schema_places_start(fm_schema_places *places, fm_error *error);

/* Notes the $id and $anchor of a schema, if it has them. An $id changes the base. */
bool fm_schema_places_add(fm_schema_places *places, const fm_json *subschema, size_t *base,
                          fm_error *error);

/* What a $ref's string points to, or NULL. `base` becomes that of the place it was found from. */
const fm_json *fm_schema_places_find(fm_schema_places *places, const fm_json *reference,
                                     size_t *base, fm_error *error);

void fm_schema_places_free(fm_schema_places *places);

/* Refuses a schema that would apply itself to one and the same value without end. */
bool fm_schema_check_loops(const fm_schema *schema, fm_error *error);

#endif
