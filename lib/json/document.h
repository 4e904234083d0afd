/*
 * Documents that the kit itself composes are jansson values. They are written here and not by
 * jansson, so that they are spelt like all other output: 0.1 and not 0.10000000000000001.
 */
#ifndef FM_JSON_DOCUMENT_H
#define FM_JSON_DOCUMENT_H

#include "base/buffer.h"

#include <jansson.h>

/*
 * Appends the compact text. A real keeps a point, as in 2.0. NULL, which is what jansson gives
 * when it runs out of memory, fails the buffer.
 */
void fm_json_add_document(fm_buffer *out, json_t *document);

/*
 * Fails only if memory runs out. Text that is no object or array, or has a key twice, gives NULL
 * and fills `fault`, which may itself be NULL.
 */
bool fm_json_load_document(fm_span text, json_t **document, json_error_t *fault, fm_error *error);

#endif
