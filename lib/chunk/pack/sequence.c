#include "chunk/pack/sequence.h"

#include "chat/labels.h"
#include "format/json/number_lists.h"
#include "text/number.h"

typedef struct {
    uint32_t length;
    bool opens; /* so nothing before it can predict its first label */
    fm_element_run slices[FM_MOST_PACKED];
} draft_part;

/* One thread's. In each text, every element has a comma after it. */
typedef struct {
    const fm_packed_fields *fields;
    fm_buffer record;
    fm_buffer lists;
    fm_buffer counting; /* 0,1,2, as far as any document has needed */
    uint32_t counted;
} composer;

static void add_slice(fm_buffer *draft, fm_element_run slice, bool copies)
{
    fm_buffer_add(draft, &(fm_element_run){copies ? NULL : slice.data, slice.size, slice.is_binary},
                  sizeof slice);
    fm_buffer_add(draft, slice.data, copies ? slice.size : 0);
}

size_t fm_draft_add(fm_buffer *draft, const fm_packed_fields *fields, const fm_document *document,
                    uint32_t first, uint32_t count, bool copies)
{
    size_t size = 0;
    const bool opens = first == 0 || fields->fits;
    fm_buffer_add(draft, &count, sizeof count);
    fm_buffer_add(draft, &opens, sizeof opens);
    for (size_t i = 0; i < fields->count; i++) {
        const fm_element_run slice = fm_document_cut(document, i, first, count);
        add_slice(draft, slice, copies);
        size += slice.size;
    }
    return size;
}

static bool take_part(fm_span *rest, size_t field_count, draft_part *part)
{
    if (rest->size == 0) {
        return false;
    }
    fm_result_take(rest, &part->length, sizeof part->length);
    fm_result_take(rest, &part->opens, sizeof part->opens);
    for (fm_element_run *slice = part->slices; slice < part->slices + field_count; slice++) {
        fm_result_take(rest, slice, sizeof *slice);
        if (slice->data == NULL) {
            slice->data = rest->data;
            *rest = fm_span_after(*rest, slice->size);
        }
    }
    return true;
}

void fm_draft_add_copy(fm_buffer *draft, const fm_packed_fields *fields, fm_span parts)
{
    for (draft_part part; take_part(&parts, fields->count, &part);) {
        fm_buffer_add(draft, &part.length, sizeof part.length);
        fm_buffer_add(draft, &part.opens, sizeof part.opens);
        for (size_t i = 0; i < fields->count; i++) {
            add_slice(draft, part.slices[i], true);
        }
    }
}

static void open_member(fm_buffer *record, fm_span key)
{
    fm_buffer_add_byte(record, record->size == 0 ? '{' : ',');
    fm_buffer_add_span(record, key);
    fm_buffer_add_byte(record, ':');
}

static void close_array(fm_buffer *record)
{
    if (!record->failed) {
        record->data[record->size - 1] = ']';
    }
}

/* Whether all of a field is binary, and its padding can be. */
static bool is_binary(const composer *self, fm_span draft, size_t field, int32_t *pad)
{
    const fm_span text = fm_buffer_span(&self->fields->items[field].pad);
    int64_t number = 0;
    bool can = text.size == 0 || (fm_parse_signed((fm_span){text.data, text.size - 1}, &number) &&
                                  number == (int32_t)number && !fm_span_is(text, "-0,"));
    for (draft_part part; can && take_part(&draft, self->fields->count, &part);) {
        can = part.slices[field].is_binary;
    }
    *pad = (int32_t)number;
    return can;
}

/* The part's elements of a field, less a first label that must become -100. */
static fm_span elements_of(const composer *self, const draft_part *part, size_t field)
{
    const fm_element_run slice = part->slices[field];
    const fm_span all = {slice.data, slice.size};
    if (!part->opens || !self->fields->items[field].is_labels) {
        return all;
    }
    return fm_span_after(all, slice.is_binary ? sizeof(int32_t) : fm_span_find(all, ',') + 1);
}

static void add_binary(composer *self, fm_span draft, size_t field, uint32_t length,
                       uint32_t padding, int32_t pad)
{
    fm_number_list_start(&self->record, &self->lists, length + padding);
    for (draft_part part; take_part(&draft, self->fields->count, &part);) {
        const fm_span elements = elements_of(self, &part, field);
        fm_buffer_add(&self->lists, &(int32_t){FM_NO_LABEL},
                      part.slices[field].size - elements.size);
        fm_buffer_add_span(&self->lists, elements);
    }
    for (uint32_t i = 0; i < padding; i++) {
        fm_buffer_add(&self->lists, &pad, sizeof pad);
    }
}

static void add_text(composer *self, fm_span draft, size_t field, uint32_t padding)
{
    fm_buffer *record = &self->record;
    fm_buffer_add_byte(record, '[');
    for (draft_part part; take_part(&draft, self->fields->count, &part);) {
        const fm_span elements = elements_of(self, &part, field);
        if (elements.size < part.slices[field].size) {
            fm_add_signed(record, FM_NO_LABEL);
            fm_buffer_add_byte(record, ',');
        }
        if (part.slices[field].is_binary && elements.size > 0) {
            fm_number_list_spell(record, elements);
            fm_buffer_add_byte(record, ',');
        } else {
            fm_buffer_add_span(record, elements);
        }
    }
    for (uint32_t i = 0; i < padding; i++) {
        fm_buffer_add_span(record, fm_buffer_span(&self->fields->items[field].pad));
    }
    close_array(record);
}

static void add_length(composer *self, uint32_t length)
{
    fm_add_unsigned(&self->record, length);
    fm_buffer_add_byte(&self->record, ',');
}

static void add_positions(composer *self, uint32_t length)
{
    for (; self->counted < length; self->counted++) {
        fm_add_unsigned(&self->counting, self->counted);
        fm_buffer_add_byte(&self->counting, ',');
    }
    /* Each has a digit and a comma, and one more digit for each power of ten that it reaches. */
    size_t size = 2 * (size_t)length;
    for (uint32_t power = 10; power < length; power *= 10) {
        size += length - power;
    }
    self->record.failed |= self->counting.failed;
    fm_buffer_add(&self->record, self->counting.data, self->counting.failed ? 0 : size);
}

/* A member with something for each document, and for `padding` if there is any. */
static void add_for_parts(composer *self, const char *key, fm_span draft, uint32_t padding,
                          void add(composer *self, uint32_t length))
{
    open_member(&self->record, fm_span_of(key));
    fm_buffer_add_byte(&self->record, '[');
    for (draft_part part; take_part(&draft, self->fields->count, &part);) {
        add(self, part.length);
    }
    if (padding > 0) {
        add(self, padding);
    }
    close_array(&self->record);
}

static bool compose(void *state, fm_decoder *decoder, const fm_targets *targets, fm_error *error)
{
    composer *self = state;
    const fm_packed_fields *fields = self->fields;
    const fm_span draft = decoder->record->bytes;
    fm_buffer *record = &self->record;
    uint32_t length = 0;
    draft_part part;
    for (fm_span rest = draft; take_part(&rest, fields->count, &part);) {
        length += part.length;
    }
    const uint32_t padding = fields->items[0].pad.size > 0 ? fields->length - length : 0;
    fm_buffer_clear(record);
    fm_buffer_clear(&self->lists);
    for (size_t i = 0; i < fields->count; i++) {
        int32_t pad = 0;
        open_member(record, fm_buffer_span(&fields->items[i].key));
        if (targets->out->wants_lists && is_binary(self, draft, i, &pad)) {
            add_binary(self, draft, i, length, padding, pad);
        } else {
            add_text(self, draft, i, padding);
        }
    }
    /* Padding counts as a document, so that it is no part of the one before it. */
    add_for_parts(self, "\"seq_lengths\"", draft, padding, add_length);
    if (fields->has_positions) {
        add_for_parts(self, "\"position_ids\"", draft, padding, add_positions);
    }
    fm_buffer_add_text(record, "}\n");
    fm_buffer_add_span(record, fm_buffer_span(&self->lists));
    if (!fm_buffer_check(record, error) || !fm_buffer_check(&self->lists, error)) {
        return false;
    }
    return targets->out->wants_lists
               ? fm_put_record(targets->out, fm_buffer_span(record), false, error)
               : fm_put_json(targets->out, (fm_span){record->data, record->size - 1}, error);
}

static bool start(void *context, void *state, fm_error *error)
{
    (void)error;
    ((composer *)state)->fields = context;
    return true;
}

static void stop(void *state)
{
    composer *self = state;
    fm_buffer_free(&self->record);
    fm_buffer_free(&self->lists);
    fm_buffer_free(&self->counting);
}

fm_record_work fm_sequence_work(fm_packed_fields *fields)
{
    return (fm_record_work){compose, sizeof(composer), start, stop, fields};
}
