/*
 * What --pack and --pad say: the arrays to pack, their names in the output, and their padding.
 */
#ifndef FM_CHUNK_PACK_FIELDS_H
#define FM_CHUNK_PACK_FIELDS_H

#include "chunk/chunk.h"

enum {
    FM_MOST_PACKED = 16,
    FM_LONGEST_SEQUENCE = 1 << 24,
};

typedef struct {
    char *field;
    fm_buffer key; /* quoted */
    fm_buffer pad; /* compact JSON and a comma; empty without --pad */
} fm_packed_field;

typedef struct {
    fm_packed_field items[FM_MOST_PACKED];
    size_t count;
    uint32_t length; /* of a full sequence */
    bool has_positions;
} fm_packed_fields;

/* They start zeroed. Free them after a failure too. */
bool fm_packed_fields_set(fm_packed_fields *fields, const fm_chunk_job *job, fm_error *error);
void fm_packed_fields_free(fm_packed_fields *fields);

#endif
