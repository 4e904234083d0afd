/*
 * The records that wait for their verdicts, in a scratch file, each with its place.
 *
 *     fm_waiting_list_add...; fm_waiting_list_take for each, in the same order; free the spool.
 */
#ifndef FM_DEEPMAP_DEDUPE_WAITING_LIST_H
#define FM_DEEPMAP_DEDUPE_WAITING_LIST_H

#include "format/packing.h"
#include "io/spool.h"

/* Set `spool.scratch.folder` and leave the rest zero. */
typedef struct {
    fm_spool spool;
    uint64_t count;
    fm_record_place added; /* the last */
    fm_record_place taken;
} fm_waiting_list;

/* It is given back as one text: the note, which may be empty, and then the record. */
bool fm_waiting_list_add(fm_waiting_list *list, fm_record_place place, fm_span note, fm_span record,
                         fm_error *error);

/* The text lasts until the next call, and its place is left in `taken`. */
bool fm_waiting_list_take(fm_waiting_list *list, fm_span *text, fm_error *error);

#endif
