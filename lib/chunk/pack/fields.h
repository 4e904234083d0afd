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
    fm_buffer key;  /* quoted */
    fm_buffer pad;  /* compact JSON and a comma; empty without --pad */
    bool is_labels; /* so a document's first element becomes -100 */
} fm_packed_field;

typedef struct {
    fm_packed_field items[FM_MOST_PACKED];
    size_t count;
    size_t named_count; /* by --pack. The others are labels and masks that go along */
    bool is_settled;    /* the first document has said which those are */
    fm_texts pads;
    bool fits;
    uint32_t length; /* of a full sequence */
    bool has_positions;
} fm_packed_fields;

/* They start zeroed. Free them after a failure too. */
bool fm_packed_fields_set(fm_packed_fields *fields, const fm_chunk_job *job, fm_error *error);

/* Adds a list that goes along. Only before the first sequence is drafted. */
bool fm_packed_fields_add(fm_packed_fields *fields, fm_span key, fm_error *error);

/* Ends that, and gives them their padding. */
bool fm_packed_fields_settle(fm_packed_fields *fields, fm_error *error);

/* The place of the field with this quoted key among the first `count`, or `count`. */
size_t fm_packed_fields_find(const fm_packed_fields *fields, size_t count, fm_span key);

void fm_packed_fields_free(fm_packed_fields *fields);

#endif
