/* One thread's way through a segment's stations. */
#include "flow/segment.h"

#include "os/clock.h"
#include "json/write.h"

#include <stdlib.h>

typedef struct worker worker;

typedef struct {
    fm_outlet entrance;
    worker *worker;
    size_t number;
    const fm_record_work *work;
    bool lists_records;
    void *state;
    fm_targets targets;
    fm_run_encoder rejects;

    /* The first station is given the block's own decoder. */
    fm_portion format;
    fm_record record;
    fm_decoder decoder;
    fm_buffer compact;
} stand;

struct worker {
    const fm_segment *segment;
    fm_work_place at;
    fm_span lasting;
    fm_run_encoder output;
    fm_outlet nowhere;
    stand stands[];
};

static inline bool lies_in(fm_span text, fm_span part)
{
    return (uintptr_t)part.data - (uintptr_t)text.data < text.size;
}

static inline bool work_at(stand *here, fm_decoder *decoder, fm_error *error)
{
    const worker *self = here->worker;
    fm_station_tally *tally = (fm_station_tally *)self->at.block->extra + here->number;
    if (tally->records == 0) {
        tally->first_line = self->at.line;
    }
    here->targets.position = self->at.block->number << 32 | tally->records;
    here->targets.results = &self->at.block->outputs[FM_RESULTS];
    here->targets.lasting = self->lasting;
    if (here->work->record != NULL &&
        !here->work->record(here->state, decoder, &here->targets, error)) {
        tally->failed = true;
        return false;
    }
    tally->records++;
    return true;
}

/* Makes the record last as long as the block's result, with its line end. */
static bool keep_record(stand *here, fm_put_kind kind, const fm_json **node, fm_error *error)
{
    const worker *self = here->worker;
    fm_span *bytes = &here->record.bytes;
    const bool lacks_end = kind == FM_PUT_JSON;
    if (lies_in(self->lasting, *bytes) &&
        (!lacks_end || (lies_in(self->lasting, fm_span_after(*bytes, bytes->size)) &&
                        bytes->data[bytes->size] == '\n'))) {
        bytes->size += lacks_end;
        return true;
    }
    *node = NULL;
    return fm_copy_record(&self->at.block->copies, kind, bytes) || fm_fail_memory(error);
}

static bool enter(fm_outlet *outlet, fm_put_kind kind, fm_span text, const fm_json *node,
                  fm_error *error)
{
    stand *here = (stand *)outlet;
    const worker *self = here->worker;
    if (node != NULL && node->spaced) {
        fm_buffer_clear(&here->compact);
        fm_json_add(&here->compact, node);
        if (!fm_buffer_check(&here->compact, error)) {
            return false;
        }
        text = fm_buffer_span(&here->compact);
        node = NULL;
    }
    here->record = (fm_record){text, self->at.line};
    if ((here->lists_records || (kind == FM_PUT_JSON && outlet->wants_lists)) &&
        !keep_record(here, kind, &node, error)) {
        return false;
    }
    fm_decoder *decoder = &here->decoder;
    fm_decoder_set(decoder, &here->format, &here->record);
    decoder->value = node;
    decoder->reporter = &self->at.block->reporter;
    const double start = self->segment->is_timed ? fm_clock_seconds() : 0;
    if (!work_at(here, decoder, error)) {
        return false;
    }
    if (self->segment->is_timed) {
        ((fm_station_tally *)self->at.block->extra)[here->number].seconds +=
            fm_clock_seconds() - start;
    }
    if (here->lists_records) {
        fm_buffer_add(&self->at.block->outputs[FM_LIST], &here->record, sizeof here->record);
    }
    return true;
}

static bool work_on_record(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error)
{
    worker *self = scratch;
    const fm_span bytes = decoder->record->bytes;
    self->at = (fm_work_place){block, decoder->record->line};
    self->lasting = self->segment->link.segment != NULL ? bytes : block->portion.text;
    return work_at(self->stands, decoder, error);
}

static bool start_stand(worker *self, size_t number, fm_error *error)
{
    const fm_segment *segment = self->segment;
    const fm_station *station = &segment->stations[number];
    const bool is_last = number + 1 == segment->station_count;
    stand *here = &self->stands[number];
    here->entrance = (fm_outlet){enter, .wants_lists = station->stream->has_lists};
    here->worker = self;
    here->number = number;
    here->format.methods = fm_stream_methods(station->stream);
    here->format.facts = station->stream->facts;
    if (is_last && segment->ordered != NULL) {
        here->lists_records = segment->ordered->needs_records;
    } else {
        here->targets.out = !is_last ? &here[1].entrance
                                     : fm_run_encoder_start(&self->output, segment->writer,
                                                            &self->at, FM_RESULTS, number + 1);
        here->targets.rejects = station->rejects == NULL
                                    ? &self->nowhere
                                    : fm_run_encoder_start(&here->rejects, station->rejects,
                                                           &self->at, FM_SIDE_TEXT, number);
    }
    const fm_record_work *work = station->work;
    here->state = fm_allocate(1, work->state_size, error);
    if (here->state == NULL) {
        return false;
    }
    here->work = work;
    return work->start == NULL || work->start(work->context, here->state, error);
}

static bool start(void *context, void *scratch, fm_error *error)
{
    worker *self = scratch;
    self->segment = context;
    self->nowhere = fm_outlet_to_nowhere();
    bool ok = true;
    for (size_t i = 0; ok && i < self->segment->station_count; i++) {
        ok = start_stand(self, i, error);
    }
    return ok;
}

static void stop(void *scratch)
{
    worker *self = scratch;
    for (size_t i = 0; i < self->segment->station_count; i++) {
        stand *here = &self->stands[i];
        if (here->work != NULL && here->work->stop != NULL) {
            here->work->stop(here->state);
        }
        free(here->state);
        fm_run_encoder_free(&here->rejects);
        fm_decoder_free(&here->decoder);
        fm_buffer_free(&here->compact);
    }
    fm_run_encoder_free(&self->output);
}

static uint64_t awaits_first(const fm_writer *writer, size_t bit)
{
    return (uint64_t)(writer != NULL && writer->format->encoder.awaits_first) << bit;
}

static uint64_t stamp(void *context)
{
    const fm_segment *segment = context;
    uint64_t bits = awaits_first(segment->writer, segment->station_count);
    for (size_t i = 0; i < segment->station_count; i++) {
        bits |= awaits_first(segment->stations[i].rejects, i);
    }
    return bits;
}

fm_work fm_segment_work(fm_segment *segment)
{
    const size_t count = segment->station_count;
    const bool is_alone = count == 1 && segment->ordered != NULL;
    return (fm_work){is_alone && segment->stations->work->record == NULL ? NULL : work_on_record,
                     sizeof(worker) + count * sizeof(stand),
                     start,
                     stop,
                     segment,
                     stamp,
                     .forgets_records = !(is_alone && segment->ordered->needs_records),
                     .extra_size = count * sizeof(fm_station_tally)};
}

void *fm_segment_state(void *scratch, size_t station)
{
    return ((worker *)scratch)->stands[station].state;
}
