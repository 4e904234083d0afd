#include "format/parquet/write/members.h"

#include <stdlib.h>

static fm_span key_of(const void *parent, fm_span name, fm_buffer *scratch)
{
    fm_buffer_clear(scratch);
    fm_buffer_add(scratch, &parent, sizeof parent);
    fm_buffer_add_span(scratch, name);
    return fm_buffer_span(scratch);
}

bool fm_members_add(fm_members *members, const void *parent, fm_span name, void *child,
                    fm_buffer *scratch, fm_error *error)
{
    const size_t count = members->keys.count;
    const fm_span key = key_of(parent, name, scratch);
    size_t number = 0;
    if (scratch->failed || !FM_RESERVE(members->children, members->capacity, count + 1)) {
        return fm_fail_memory(error);
    }
    members->children[count] = child;
    return fm_table_add(&members->keys, key, &number, error);
}

bool fm_members_add_tree(fm_members *members, const fm_parquet_node *node, fm_error *error)
{
    fm_buffer scratch = {0};
    bool done = true;
    for (fm_parquet_node *child = node->first; done && child != NULL; child = child->next) {
        done = fm_members_add(members, node, child->name, child, &scratch, error) &&
               fm_members_add_tree(members, child, error);
    }
    fm_buffer_free(&scratch);
    return done;
}

void *fm_members_find(const fm_members *members, const void *parent, fm_span name,
                      fm_buffer *scratch)
{
    const size_t number = fm_table_find(&members->keys, key_of(parent, name, scratch));
    return number == FM_NONE || scratch->failed ? NULL : members->children[number];
}

void fm_members_free(fm_members *members)
{
    fm_table_free(&members->keys);
    free(members->children);
    *members = (fm_members){0};
}
