/* Putting a job's records, and handing them from a thread to the lead. */
#include "deepmap/engine/job.h"

enum {
    KEYS_AHEAD = 8, /* about as many as are decided while one fetch from memory lasts */
};

/*
 * Its key follows it, and then the record, unless that is in the block's input. Where the channels
 * need two forms that differ, the record is its JSON, a line end, and then its own bytes.
 */
typedef struct {
    uint64_t line;
    fm_span record;
    size_t key_size;
} handed_record;

static inline fm_outlet *outlet_for(const fm_job *job, fm_channel channel)
{
    fm_outlet *outlet = job->engine.routes.outlets[channel];
    outlet->place = job->place;
    return outlet;
}

bool fm_job_put(fm_job *job, fm_span json, fm_error *error)
{
    return fm_put_json(outlet_for(job, FM_TO_OUTPUT), json, error);
}

bool fm_job_put_node(fm_job *job, const fm_json *node, fm_error *error)
{
    return fm_put_node(outlet_for(job, FM_TO_OUTPUT), node, error);
}

static bool is_same_dialect(const fm_dialect *a, const fm_dialect *b)
{
    return fm_span_equal(fm_separator_span(&a->separator), fm_separator_span(&b->separator)) &&
           a->quotes == b->quotes && a->spaced == b->spaced && a->cr_ends_line == b->cr_ends_line;
}

static bool add_cell(fm_buffer *out, fm_span cell, const fm_dialect *dialect, fm_error *error)
{
    const bool needs_quotes = fm_cell_needs_quotes(cell, dialect->separator.text[0]);
    if (needs_quotes && dialect->quotes) {
        fm_cell_add_quoted(out, cell);
        return true;
    }
    fm_buffer_add_span(out, cell);
    return (fm_find_separator(cell, &dialect->separator) == FM_NONE &&
            fm_span_find(cell, '\n') == FM_NONE) ||
           fm_fail(error,
                   "the cell '%s' needs quotes, which the first file does not have; add --quoted",
                   FM_SHOW(cell));
}

bool fm_routes_take_row(fm_routes *routes, fm_decoder *decoder, fm_error *error)
{
    const fm_dialect *dialect = &routes->table->dialect;
    routes->row = decoder->record->bytes;
    if (fm_decoder_header(decoder) == NULL) {
        return fm_fail(error, "this is no table, whatever its name; name the file for its format");
    }
    if (is_same_dialect(dialect, &decoder->portion->facts.dialect)) {
        return true;
    }
    fm_buffer *out = &routes->rewritten;
    const fm_cells *cells = fm_decode_cells(decoder, error);
    bool ok = cells != NULL;
    fm_buffer_clear(out);
    for (size_t i = 0; ok && i < cells->count; i++) {
        fm_buffer_add(out, dialect->separator.text, i > 0 ? dialect->separator.size : 0);
        fm_buffer_add(out, " ", i > 0 && dialect->spaced);
        ok = add_cell(out, cells->items[i], dialect, error);
    }
    fm_buffer_add_span(out, fm_header_line_end(routes->table->header));
    routes->row = fm_buffer_span(out);
    return ok && fm_buffer_check(out, error);
}

/* The record's bytes and line end, if they can stand where its channel keeps them; else empty. */
static inline fm_span own_bytes(const fm_job *job)
{
    const fm_decoder *decoder = job->decoder;
    const fm_span bytes = decoder->record->bytes;
    if (job->engine.routes.table != NULL) {
        return job->engine.routes.row;
    }
    const fm_span line = {bytes.data, bytes.size - (bytes.data[bytes.size - 1] == '\n')};
    return fm_decoder_holds_json(decoder) && (job->root->spaced || line.size > job->root->size) &&
                   fm_span_find(line, '\n') == FM_NONE
               ? bytes
               : (fm_span){0};
}

static void add_with_line_end(fm_buffer *out, fm_span bytes)
{
    fm_buffer_add_span(out, bytes);
    fm_buffer_add(out, "\n", bytes.data[bytes.size - 1] != '\n');
}

bool fm_job_pass_to(fm_job *job, fm_channel channel, fm_error *error)
{
    fm_outlet *outlet = outlet_for(job, channel);
    fm_span bytes = job->engine.routes.keeps_bytes[channel] ? own_bytes(job) : (fm_span){0};
    if (bytes.size == 0) {
        /* A test that ran out of scratch memory may have chosen the wrong channel. */
        return fm_buffer_check(&job->scratch, error) && fm_put_node(outlet, job->root, error);
    }
    if (fm_decoder_holds_json(job->decoder)) {
        fm_buffer_clear(&job->scratch);
        add_with_line_end(&job->scratch, bytes);
        bytes = fm_buffer_span(&job->scratch);
    }
    return fm_buffer_check(&job->scratch, error) && fm_put_record(outlet, bytes, false, error);
}

bool fm_job_pass(fm_job *job, fm_error *error)
{
    return fm_job_pass_to(job, FM_TO_OUTPUT, error);
}

static inline bool has_two_forms(const fm_routes *routes)
{
    return routes->has_rejects &&
           routes->keeps_bytes[FM_TO_OUTPUT] != routes->keeps_bytes[FM_TO_REJECTS];
}

void fm_job_hand_over(fm_job *job, fm_span key)
{
    const fm_routes *routes = &job->engine.routes;
    const fm_span lasting = routes->targets->lasting;
    fm_buffer *results = routes->targets->results;
    const bool has_json = has_two_forms(routes) || !routes->keeps_bytes[FM_TO_OUTPUT];
    const fm_span own = has_two_forms(routes) || !has_json ? own_bytes(job) : (fm_span){0};
    handed_record head = {fm_job_line(job), {job->root->text, job->root->size + 1}, key.size};
    head.record = has_json ? head.record : own;
    const size_t offset = (uintptr_t)head.record.data - (uintptr_t)lasting.data;
    if (offset >= lasting.size || head.record.size > lasting.size - offset ||
        (has_json &&
         (own.size > 0 || job->root->spaced || head.record.data[job->root->size] != '\n'))) {
        head.record.data = NULL;
    }
    const size_t start = results->size;
    fm_buffer_add(results, &head, sizeof head);
    fm_buffer_add_span(results, key);
    if (head.record.data != NULL) {
        return;
    }
    if (has_json) {
        fm_json_add(results, job->root);
        fm_buffer_add_byte(results, '\n');
    }
    if (own.data != NULL && own.size > 0) {
        add_with_line_end(results, own);
    }
    if (!results->failed) {
        head.record.size = results->size - start - sizeof head - key.size;
        memcpy(results->data + start, &head, sizeof head);
    }
}

bool fm_job_put_handed(fm_job *lead, fm_channel channel, fm_span record, fm_error *error)
{
    const fm_routes *routes = &lead->engine.routes;
    const bool lasts = record.data == routes->handed;
    if (has_two_forms(routes)) {
        const size_t json = fm_span_find(record, '\n') + 1;
        record = routes->keeps_bytes[channel] && json < record.size ? fm_span_after(record, json)
                                                                    : (fm_span){record.data, json};
    }
    return fm_put_record(outlet_for(lead, channel), record, lasts, error);
}

bool fm_job_report(fm_job *lead, fm_span json, fm_error *error)
{
    return fm_put_json(lead->engine.routes.report, json, error);
}

bool fm_job_put_lines(fm_job *lead, fm_span lines, fm_error *error)
{
    bool ok = true;
    while (ok && lines.size > 0) {
        const fm_span line = {lines.data, fm_span_find(lines, '\n') + 1};
        ok = fm_put_record(outlet_for(lead, FM_TO_OUTPUT), line, false, error);
        lines = fm_span_after(lines, line.size);
    }
    return ok;
}

bool fm_job_flush(fm_job *lead, fm_error *error)
{
    return fm_outlet_flush(lead->engine.routes.outlets[FM_TO_OUTPUT], error);
}

/* Takes a record off those that are left, and returns its key. */
static inline fm_span take_handed(fm_span *rest, handed_record *head)
{
    fm_result_take(rest, head, sizeof *head);
    const fm_span key = {rest->data, head->key_size};
    *rest = fm_span_after(*rest, key.size);
    if (head->record.data == NULL) {
        head->record.data = rest->data;
        *rest = fm_span_after(*rest, head->record.size);
    }
    return key;
}

static inline void look_ahead(const fm_job *lead, fm_span *ahead, size_t count)
{
    for (size_t i = 0; lead->verb->expect != NULL && i < count && ahead->size > 0; i++) {
        handed_record head;
        lead->verb->expect(lead, take_handed(ahead, &head));
    }
}

bool fm_routes_decide(fm_job *lead, fm_record_batch *batch, fm_error *error)
{
    fm_span ahead = batch->results;
    look_ahead(lead, &ahead, KEYS_AHEAD);
    while (batch->results.size > 0) {
        handed_record head;
        const fm_span key = take_handed(&batch->results, &head);
        look_ahead(lead, &ahead, 1);
        lead->place = (fm_record_place){batch->source, batch->lines_before + head.line};
        lead->engine.routes.handed = head.record.data;
        if (!lead->verb->decide(lead, key, head.record, error)) {
            batch->last_line = head.line;
            return false;
        }
    }
    lead->engine.routes.handed = NULL;
    return true;
}
