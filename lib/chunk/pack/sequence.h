/*
 * A packed sequence. The main thread only drafts it, as a list of slices, and the pool makes the
 * record from that.
 *
 * A draft has a part for each document or piece of one: its length as a uint32_t, a bool for its
 * first label, and an fm_element_run for each field. A slice with no `data` is followed by its
 * bytes.
 */
#ifndef FM_CHUNK_PACK_SEQUENCE_H
#define FM_CHUNK_PACK_SEQUENCE_H

#include "chunk/pack/document.h"

/* The slices point into the document unless it `copies` them. Returns their size. */
size_t fm_draft_add(fm_buffer *draft, const fm_packed_fields *fields, const fm_document *document,
                    uint32_t first, uint32_t count, bool copies);

/* Appends parts that no longer point anywhere. */
void fm_draft_add_copy(fm_buffer *draft, const fm_packed_fields *fields, fm_span parts);

/* Makes a record of each draft, padded if that was asked for. The fields must outlast the step. */
fm_record_work fm_sequence_work(fm_packed_fields *fields);

#endif
