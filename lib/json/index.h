/*
 * Finds many members or elements of large containers, in time that does not grow with their size.
 *
 * A container is indexed only if it is large and many look-ups have been made. Otherwise, or if
 * memory runs out, it is searched, so a look-up cannot fail. A zeroed index is ready. Free it
 * before the nodes change. NULL is an index that always searches.
 */
#ifndef FM_JSON_INDEX_H
#define FM_JSON_INDEX_H

#include "json/node.h"

typedef struct {
    size_t searches; /* of large containers */
    struct fm_json_children *children;
} fm_json_index;

/*
 * Sets the value under a key, or NULL, and says whether it could. It cannot if the object is not
 * indexed, or has the key twice.
 */
bool fm_json_index_knows(fm_json_index *index, const fm_json *object, fm_span key,
                         const fm_json **value);

/* As fm_json_member. */
const fm_json *fm_json_index_member(fm_json_index *index, const fm_json *object, fm_span key);

/* The position is below the array's count. */
const fm_json *fm_json_index_element(fm_json_index *index, const fm_json *array, uint32_t position);

/* The index is empty and ready afterwards. */
void fm_json_index_free(fm_json_index *index);

#endif
