#include "chunk/split/links.h"

#include "base/buffer.h"

#include <stdlib.h>

uint32_t fm_links_root(fm_links *links, uint32_t value)
{
    while (links->parents[value] != value) {
        links->parents[value] = links->parents[links->parents[value]];
        value = links->parents[value];
    }
    return value;
}

static bool find_root(fm_links *links, fm_span hash, uint32_t *root, fm_error *error)
{
    const size_t count = links->values.count;
    size_t number = 0;
    if (!FM_MAKE_ROOM(links->parents, links->capacity, count + 1, error) ||
        !fm_table_add(&links->values, hash, &number, error)) {
        return false;
    }
    links->parents[count] = (uint32_t)count;
    *root = fm_links_root(links, (uint32_t)number);
    return true;
}

bool fm_links_add(fm_links *links, fm_span hashes, uint32_t *value, fm_error *error)
{
    for (size_t i = 0; i < hashes.size; i += sizeof(uint64_t)) {
        uint32_t root = 0;
        if (!find_root(links, (fm_span){hashes.data + i, sizeof(uint64_t)}, &root, error)) {
            return false;
        }
        const uint32_t other = i == 0 ? root : *value;
        *value = FM_MIN(root, other);
        links->parents[FM_MAX(root, other)] = *value;
    }
    return true;
}

void fm_links_free(fm_links *links)
{
    fm_table_free(&links->values);
    free(links->parents);
    *links = (fm_links){0};
}
