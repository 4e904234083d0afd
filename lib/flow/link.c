/*
 * The way from an ordered step into the next segment. It gathers records into blocks, and has the
 * oldest taken whenever the pipeline is full.
 *
 * A record that lies in an earlier segment's block is not copied. That block's memory is handed to
 * the block that is being gathered, which is the last to point into it and the last to be taken.
 */
#include "flow/segment.h"

#include "os/clock.h"
#include "json/write.h"

#include <stdio.h>

enum {
    WORTH_BORROWING = 128, /* a shorter record is copied as fast as its place is */
    MOST_HELD = 512 << 10,
    MOST_RECORDS = 4 << 10,
};

static fm_making make(void *context, fm_block *block, size_t size, bool may_wait)
{
    (void)size;
    (void)may_wait;
    fm_link *link = context;
    if (!link->is_full) {
        return FM_MAKING_WOULD_WAIT;
    }
    const fm_portion spare = block->portion;
    const fm_buffer_list emptied = block->held;
    const fm_stream *stream = link->segment->stations->stream;
    block->portion = link->staged;
    block->portion.methods = fm_stream_methods(stream);
    block->portion.facts = stream->facts;
    block->portion.facts.input = &link->input;
    block->portion.is_found = block->portion.lines_are_known = true;
    block->held = link->held;
    block->weight = FM_MAX(link->weight, link->held.size);
    link->staged = spare;
    link->held = emptied;
    link->weight = 0;
    link->is_full = false;
    return FM_MAKING_MADE;
}

/* FM_NEXT_END if there was none. */
static fm_next take_oldest(fm_link *link, fm_error *error)
{
    fm_block *block = NULL;
    const fm_next next = fm_pipeline_next(link->pipeline, &block, error);
    if (next == FM_NEXT_FAILED) {
        fm_segment_fail(link->segment, NULL, error);
    }
    return next != FM_NEXT_ITEM || fm_segment_take(link->segment, link->pipeline, block, error)
               ? next
               : FM_NEXT_FAILED;
}

/* What is put to a segment that has stopped is dropped, if the step before must go on. */
static bool is_harmless(const fm_link *link, fm_error *error)
{
    return link->segment->is_stopped &&
           (!link->segment[-1].is_abandoned || fm_fail(error, "no more records are needed"));
}

static bool send(fm_link *link, bool drains, fm_error *error)
{
    const double start = fm_clock_seconds();
    fm_next next = link->segment->is_stopped ? FM_NEXT_FAILED : FM_NEXT_ITEM;
    link->is_full = link->staged.count > 0 || link->held.size > 0;
    while (next == FM_NEXT_ITEM && (link->is_full || drains)) {
        if (!fm_pipeline_fill(link->pipeline, error)) {
            return fm_segment_fail(link->segment, NULL, error);
        }
        next = link->is_full || drains ? take_oldest(link, error) : FM_NEXT_END;
    }
    if (link->segment->is_stopped) {
        link->staged.count = link->weight = 0;
        fm_buffer_list_clear(&link->held);
    }
    link->seconds += fm_clock_seconds() - start;
    return next != FM_NEXT_FAILED || is_harmless(link, error);
}

static bool copy(fm_link *link, fm_put_kind kind, fm_span *text, const fm_json *node)
{
    fm_buffer *compact = &link->staged.changed;
    if (node != NULL && node->spaced) {
        fm_buffer_clear(compact);
        fm_json_add(compact, node);
        *text = fm_buffer_span(compact);
    }
    return fm_copy_record(&link->held, kind, text) && !compact->failed;
}

static bool put(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                fm_error *error)
{
    fm_link *link = (fm_link *)outlet;
    link->count++;
    const fm_record_place place =
        outlet->place.source != NULL ? outlet->place : (fm_record_place){link->name, link->count};
    if (place.source != link->staged.source && link->staged.count > 0 &&
        !send(link, false, error)) {
        return false;
    }
    kind = kind == FM_PUT_LASTING && text.size < WORTH_BORROWING ? FM_PUT_RECORD : kind;
    if (kind != FM_PUT_LASTING && !copy(link, kind, &text, node)) {
        return fm_fail_memory(error);
    }
    link->borrows |= kind == FM_PUT_LASTING || outlet->borrowed > 0;
    link->weight += text.size + outlet->borrowed;
    outlet->borrowed = 0;
    link->staged.source = place.source;
    return fm_portion_add(&link->staged, (fm_record){text, place.line}, error) &&
           ((link->weight < fm_pipeline_block_size(link->pipeline) &&
             link->staged.count < MOST_RECORDS) ||
            send(link, false, error));
}

static bool flush(fm_outlet *outlet, fm_error *error)
{
    fm_link *link = (fm_link *)outlet;
    return fm_link_drain(link, error) &&
           (link->segment->is_stopped || fm_segment_flush(link->segment, error) ||
            is_harmless(link, error));
}

bool fm_link_open(fm_segment *segment, const fm_chain_step *before, fm_error *error)
{
    fm_link *link = &segment->link;
    const fm_stream *stream = segment->stations->stream;
    const fm_work work = fm_segment_work(segment);
    link->outlet = (fm_outlet){put, flush, .wants_lists = stream->has_lists};
    link->segment = segment;
    link->input = *stream->facts.input;
    link->input.skips_bad = false;
    link->input.bad_records = NULL;
    link->input.zero_terminated &= !stream->is_composed;
    link->input.reporter = segment->reporter;
    fm_portion_clear(&link->staged);
    snprintf(link->name, sizeof link->name, "output of step %zu (%s)",
             FM_MAX(before->number, (size_t)1), before->name);
    link->pipeline = fm_pipeline_new(&(fm_block_source){make, link}, &work, &link->input);
    return link->pipeline != NULL || fm_fail_memory(error);
}

bool fm_link_keep(fm_link *link, fm_block *block, fm_error *error)
{
    link->has_borrowed |= link->borrows;
    block->is_lent |= link->borrows;
    link->borrows = false;
    /* What a block holds may be that of earlier ones, which have been borrowed from. */
    const bool ok = (!block->is_lent || fm_block_give_memory(block, &link->held)) &&
                    (!link->has_borrowed || !block->is_finished ||
                     fm_buffer_list_take_all(&link->held, &block->held));
    return (ok || fm_fail_memory(error)) &&
           (link->held.size < MOST_HELD || send(link, false, error));
}

bool fm_link_drain(fm_link *link, fm_error *error)
{
    return send(link, true, error);
}

void fm_link_close(fm_link *link)
{
    fm_pipeline_free(link->pipeline);
    fm_portion_free(&link->staged);
    fm_buffer_list_free(&link->held);
}
