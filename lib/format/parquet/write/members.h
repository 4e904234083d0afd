/*
 * Finds a child in a tree by its parent and its name, in constant time. A zeroed index is ready.
 * Threads may search it together, each with its own scratch.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_MEMBERS_H
#define FM_FORMAT_PARQUET_WRITE_MEMBERS_H

#include "format/parquet/schema.h"

typedef struct {
    fm_table keys;
    void **children;
    size_t capacity;
} fm_members;

/* Of two children with one name, the first is kept. */
bool fm_members_add(fm_members *members, const void *parent, fm_span name, void *child,
                    fm_buffer *scratch, fm_error *error);

/* Adds all that is in a node of a schema. */
bool fm_members_add_tree(fm_members *members, const fm_parquet_node *node, fm_error *error);

/* NULL if there is none, or if the scratch has run out of memory. */
void *fm_members_find(const fm_members *members, const void *parent, fm_span name,
                      fm_buffer *scratch);

void fm_members_free(fm_members *members);

#endif
