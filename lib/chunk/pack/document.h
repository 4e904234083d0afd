/*
 * A record's packed arrays, in a form that can be cut between any two elements. The pool's threads
 * make it. Text stays text, so every element keeps its spelling, and a binary list stays binary.
 *
 *     step->work = fm_document_work(&fields);
 *     for each record of a batch: fm_document_take.
 */
#ifndef FM_CHUNK_PACK_DOCUMENT_H
#define FM_CHUNK_PACK_DOCUMENT_H

#include "chunk/pack/fields.h"

/* It lasts as long as the record. */
typedef struct {
    uint32_t length;
    struct {
        const char *starts; /* an unaligned uint32_t for each element, and one for the end; NULL for
                               a binary list */
        const char *text;   /* each element and a comma */
    } arrays[FM_MOST_PACKED];
} fm_document;

/* The fields must last as long as the step. */
fm_record_work fm_document_work(fm_packed_fields *fields);

/* The first document that is not empty adds its labels to the fields, and all must have those. */
bool fm_document_take(fm_packed_fields *fields, fm_record_batch *batch, fm_document *document,
                      fm_error *error);

/* Some elements of one array: text with a comma after each, or binary values. */
typedef struct {
    const char *data;
    uint32_t size;
    bool is_binary;
} fm_element_run;

/* `count` elements of one field from `first` on. */
fm_element_run fm_document_cut(const fm_document *document, size_t field, uint32_t first,
                               uint32_t count);

#endif
