/*
 * An input that is one JSON value with a list inside was most likely meant to be many records. A
 * zeroed fm_lone_record is ready.
 */
#ifndef FM_FLOW_LONE_RECORD_H
#define FM_FLOW_LONE_RECORD_H

#include "flow/block.h"

typedef struct {
    uint64_t records;
    const char *source; /* NULL unless the first record holds a list */
    bool is_document;   /* it was read as json, and not as a line */
    uint32_t length;    /* of the list */
    fm_shown path;      /* to it; empty if the record is the list */
} fm_lone_record;

/* For each block in turn. `scanner` is for its own use. Only memory can fail. */
bool fm_lone_record_note(fm_lone_record *lone, const fm_block *block, fm_scanner *scanner,
                         fm_error *error);

/* At the end: an error for a document if the input `needs_many_records`, and else a note. */
bool fm_lone_record_judge(const fm_lone_record *lone, const fm_input *input, fm_error *error);

#endif
