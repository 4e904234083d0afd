/*
 * chunk --pack. Documents either run on from one sequence into the next, or wait in a window until
 * they are fitted whole.
 */
#include "chunk/chunk_step.h"
#include "chunk/pack/best_fit.h"
#include "chunk/pack/sequence.h"
#include "flow/field.h"
#include "io/spool.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_WINDOW = 10000,
};

static const fm_notice cut_tokens = {FM_NOTE, "token was", "tokens were"};

typedef struct {
    fm_chunk_step base;
    fm_packed_fields fields;
    fm_column_types *types;

    /* The sequence that is being filled. */
    fm_buffer draft;
    uint32_t length;
    size_t copied;   /* of the draft: the parts that do not point into the batch */
    size_t borrowed; /* by the others */
    fm_buffer spare;

    /* The window. An item's place is in the spool, which has its size and its part of a draft. */
    fm_fit_item *items;
    uint32_t item_count;
    size_t item_capacity;
    fm_spool spool;
} packer;

static bool put_draft(packer *self, fm_error *error)
{
    const fm_span draft = fm_buffer_span(&self->draft);
    fm_outlet_borrow(self->base.step.out, self->borrowed);
    fm_buffer_clear(&self->draft);
    self->copied = self->borrowed = self->length = 0;
    return fm_buffer_check(&self->draft, error) &&
           fm_put_record(self->base.step.out, draft, false, error);
}

static bool run_on(packer *self, const fm_document *document, fm_error *error)
{
    for (uint32_t first = 0; first < document->length;) {
        const uint32_t count = FM_MIN(document->length - first, self->fields.length - self->length);
        self->borrowed += fm_draft_add(&self->draft, &self->fields, document, first, count, false);
        self->length += count;
        first += count;
        if (self->length == self->fields.length && !put_draft(self, error)) {
            return false;
        }
    }
    return true;
}

/* The sequence that is still open outlasts the batch. */
static bool copy_borrowed(packer *self, fm_error *error)
{
    fm_buffer_set(&self->spare, fm_span_after(fm_buffer_span(&self->draft), self->copied));
    if (!fm_buffer_check(&self->draft, error) || !fm_buffer_check(&self->spare, error)) {
        return false;
    }
    self->draft.size = self->copied;
    fm_draft_add_copy(&self->draft, &self->fields, fm_buffer_span(&self->spare));
    self->copied = self->draft.size;
    self->borrowed = 0;
    return fm_buffer_check(&self->draft, error);
}

static bool hold(packer *self, const fm_document *document, uint32_t first, uint32_t count,
                 fm_error *error)
{
    if (self->item_count == UINT32_MAX) {
        return fm_fail(error, "a window holds under 2^32 documents; lower --window");
    }
    const fm_fit_item item = {fm_spool_size(&self->spool), count, 0};
    fm_buffer *part = &self->spare;
    fm_buffer_clear(part);
    fm_draft_add(part, &self->fields, document, first, count, true);
    return fm_buffer_check(part, error) &&
           FM_APPEND(self->items, self->item_count, self->item_capacity, error, item) &&
           fm_spool_add_frame(&self->spool, &(fm_span){part->data, part->size}, 1, error);
}

static bool add_held(packer *self, const fm_fit_item *item, fm_error *error)
{
    fm_span part;
    if (!fm_spool_frame_at(&self->spool, item->place, &part, error)) {
        return false;
    }
    fm_buffer_add_span(&self->draft, part);
    return true;
}

static bool put_window(packer *self, fm_error *error)
{
    const uint32_t count = self->item_count;
    bool ok = fm_best_fit(self->items, count, self->fields.length, error);
    for (uint32_t i = 0; ok && i < count; i++) {
        const bool goes_on = i + 1 < count && self->items[i + 1].bin == self->items[i].bin;
        ok = add_held(self, &self->items[i], error) && (goes_on || put_draft(self, error));
    }
    self->item_count = 0;
    fm_spool_clear(&self->spool);
    return ok;
}

/* How many of its tokens a document that is longer than a sequence keeps. */
static bool shorten(packer *self, const fm_record_batch *batch, uint32_t *length, fm_error *error)
{
    const fm_overlong overlong = self->base.job.pack.overlong;
    const uint32_t most = self->fields.length;
    if (overlong == FM_OVERLONG_REFUSE) {
        return fm_fail(error,
                       "'%s' has %" PRIu32 " tokens, and --fit keeps documents whole in %" PRIu32
                       "; raise N, or add --overlong split, truncate or drop",
                       self->fields.items[0].field, *length, most);
    }
    if (overlong != FM_OVERLONG_SPLIT) {
        const bool drops = overlong == FM_OVERLONG_DROP;
        const uint32_t kept = drops ? 0 : most;
        fm_report_case(self->base.step.reporter, &cut_tokens, batch->source, fm_batch_line(batch),
                       *length - kept, " %s documents longer than %" PRIu32 "; the first is here",
                       drops ? "dropped with the" : "cut from the ends of", most);
        *length = kept;
    }
    return true;
}

static bool fit(packer *self, const fm_record_batch *batch, const fm_document *document,
                fm_error *error)
{
    const uint64_t window = self->base.job.window != 0 ? self->base.job.window : DEFAULT_WINDOW;
    const uint32_t most = self->fields.length;
    uint32_t length = document->length;
    bool ok = length <= most || shorten(self, batch, &length, error);
    for (uint32_t first = 0; ok && first < length; first += most) {
        ok = hold(self, document, first, FM_MIN(length - first, most), error);
    }
    return ok && (self->base.count % window != 0 || put_window(self, error));
}

static inline bool take_record(fm_chunk_step *base, fm_record_batch *batch, fm_error *error)
{
    packer *self = (packer *)base;
    fm_document document;
    return fm_document_take(&self->fields, batch, &document, error) &&
           (base->job.pack.fit ? fit(self, batch, &document, error)
                               : run_on(self, &document, error));
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    packer *self = (packer *)step;
    return fm_chunk_step_take(&self->base, batch, take_record, error) && copy_borrowed(self, error);
}

static bool finish(fm_chain_step *step, fm_error *error)
{
    packer *self = (packer *)step;
    if (!fm_chunk_step_check_count(&self->base, error) || !put_window(self, error)) {
        return false;
    }
    if (self->length > 0 && self->base.job.drop_last) {
        fm_report_case(step->reporter, &cut_tokens, NULL, 0, self->length,
                       " dropped with the short last sequence");
        return true;
    }
    return self->length == 0 || put_draft(self, error);
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    packer *self = (packer *)step;
    fm_chunk_step_prepare(&self->base);
    self->spool = (fm_spool){.memory = step->memory / 2, .scratch.folder = step->scratch_folder};
    step->work = fm_document_work(&self->fields);
    step->compose = fm_sequence_work(&self->fields);
    step->takes_lists = true;
    const bool ok = fm_packed_fields_set(&self->fields, &self->base.job, error);
    for (size_t i = 0; ok && i < self->fields.count; i++) {
        step->takes_lists &= fm_field_takes_lists(self->fields.items[i].field);
    }
    return ok;
}

/* The lists that --pack names keep their elements' types. */
static bool follow_types(packer *self, fm_record_origin *origin, fm_error *error)
{
    fm_path paths[FM_MOST_PACKED] = {0};
    bool ok = fm_column_types_copy(origin->types, &self->types, error);
    for (size_t i = 0; ok && i < self->fields.named_count; i++) {
        ok = fm_path_parse(&paths[i], self->fields.items[i].field, error);
    }
    if (ok) {
        fm_column_types_keep(self->types, paths, self->fields.named_count);
    }
    for (size_t i = 0; i < self->fields.named_count; i++) {
        fm_path_free(&paths[i]);
    }
    origin->types = self->types;
    return ok;
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    fm_chunk_step_begin((fm_chunk_step *)step);
    fm_stream_compose(given);
    given->has_lists &= step->may_give_lists;
    given->origin.keeps_records = false;
    return follow_types((packer *)step, &given->origin, error);
}

static void close_step(fm_chain_step *step)
{
    packer *self = (packer *)step;
    fm_packed_fields_free(&self->fields);
    fm_column_types_free(self->types);
    fm_buffer_free(&self->draft);
    fm_buffer_free(&self->spare);
    fm_spool_free(&self->spool);
    free(self->items);
}

fm_chain_step *fm_chunk_pack(const fm_chunk_job *job)
{
    static const fm_step_methods methods = {prepare, begin, take, .finish = finish,
                                            .close = close_step};
    return fm_chunk_step_new(&methods, sizeof(packer), job, job->pack.fit);
}
