#include "format/parquet/write/line_batches.h"

#include "format/parquet/raw_row.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BATCH_SIZE = 256 * 1024, /* with its result, it stays in a core's own cache */
};

static void run(void *context, size_t thread)
{
    fm_line_batch *batch = context;
    batch->failed = !batch->owner->work(batch->owner->context, batch, thread, &batch->error);
}

static bool commit_first(fm_line_batches *batches, fm_error *error)
{
    fm_line_batch *batch = fm_ring_at(&batches->ring, 0);
    fm_task_wait(&batch->task);
    if (batch->failed) {
        *error = batch->error;
    }
    const bool done = !batch->failed && batches->commit(batches->context, batch, error);
    batches->release(batch->result);
    batches->bytes_started -= batch->text.size;
    batch->result = NULL;
    batch->row_count = batch->mark_count = 0;
    fm_buffer_clear(&batch->text);
    if (batch->text.capacity > 4 * BATCH_SIZE) {
        fm_buffer_free(&batch->text);
    }
    fm_ring_pop(&batches->ring);
    return done;
}

static bool start_open(fm_line_batches *batches, fm_error *error)
{
    fm_task_ring *ring = &batches->ring;
    fm_line_batch *batch = batches->open;
    batches->open = NULL;
    batches->bytes_started += batch->text.size;
    batch->owner = batches;
    batch->task = (fm_task){.run = run, .context = batch};
    fm_ring_push(ring);
    fm_task_start(&batch->task);
    while (ring->count == ring->capacity ||
           batches->bytes_started > 8 * ring->capacity * BATCH_SIZE) {
        if (!commit_first(batches, error)) {
            return false;
        }
    }
    return true;
}

static bool mark(fm_line_batch *batch, fm_record_place place, fm_error *error)
{
    if (batch->mark_count > 0) {
        const fm_place_mark last = batch->marks[batch->mark_count - 1];
        if (last.place.source == place.source &&
            last.place.line + (batch->row_count - last.row) == place.line) {
            return true;
        }
    }
    return FM_APPEND(batch->marks, batch->mark_count, batch->mark_capacity, error,
                     (fm_place_mark){batch->row_count, place});
}

static inline bool is_raw(const fm_line_batches *batches, const char *row)
{
    return batches->takes_raw_rows && *row == FM_RAW_ROW;
}

static inline size_t first_row_size(const fm_line_batches *batches, fm_span lines)
{
    if (is_raw(batches, lines.data)) {
        return fm_raw_row_size(lines.data);
    }
    const size_t end = fm_span_find(lines, '\n');
    return end == FM_NONE ? lines.size : end + 1;
}

bool fm_line_batches_add(fm_line_batches *batches, fm_span lines, fm_record_place place,
                         fm_error *error)
{
    batches->is_sound = false;
    if (batches->ring.capacity == 0) {
        batches->ring =
            (fm_task_ring){.capacity = 2 * fm_pool_size() + 1, .item_size = sizeof(fm_line_batch)};
    }
    if (place.source == NULL) {
        place.line = batches->row_count + 1;
    }
    while (lines.size > 0) {
        fm_line_batch *batch = batches->open = fm_ring_vacant(&batches->ring);
        size_t taken = 0;
        bool is_full = false;
        if (batch == NULL || !mark(batch, place, error)) {
            return fm_fail_memory(error);
        }
        for (; taken < lines.size && !is_full; place.line++, batches->row_count++) {
            taken += first_row_size(batches, fm_span_after(lines, taken));
            if (!FM_APPEND(batch->line_ends, batch->row_count, batch->row_capacity, error,
                           batch->text.size + taken)) {
                return false;
            }
            is_full =
                batch->text.size + taken >= BATCH_SIZE || batch->row_count == batches->most_rows;
        }
        fm_buffer_add(&batch->text, lines.data, taken);
        char *padding = fm_buffer_reserve(&batch->text, FM_PARQUET_PADDING);
        if (padding != NULL) {
            memset(padding, 0, FM_PARQUET_PADDING);
        }
        lines = fm_span_after(lines, taken);
        if (!fm_buffer_check(&batch->text, error) || (is_full && !start_open(batches, error))) {
            return false;
        }
    }
    batches->is_sound = true;
    return true;
}

bool fm_line_batches_drain(fm_line_batches *batches, fm_error *error)
{
    bool done = batches->open == NULL || start_open(batches, error);
    while (done && batches->ring.count > 0) {
        done = commit_first(batches, error);
    }
    batches->is_sound = done;
    return done;
}

bool fm_line_batches_catch_up(fm_line_batches *batches, fm_error *error)
{
    return !batches->is_sound || fm_line_batches_drain(batches, error);
}

static void release_batch(void *item)
{
    fm_line_batch *batch = item;
    if (batch->result != NULL) {
        batch->owner->release(batch->result);
    }
    fm_buffer_free(&batch->text);
    free(batch->line_ends);
    free(batch->marks);
}

void fm_line_batches_free(fm_line_batches *batches)
{
    fm_ring_close(&batches->ring, release_batch);
    batches->open = NULL;
}

/* What is wrong with the JSON is said first, as if the row had been scanned before it was used. */
static void explain_row(fm_span text, fm_scanner *scanner, fm_error *error)
{
    scanner->outer_depth = 0;
    const fm_json *record = fm_json_parse(scanner, text, error);
    if (record != NULL && record->type != FM_JSON_OBJECT) {
        fm_fail(error, "a Parquet row must be a JSON object, and %s is not; put it under a key",
                FM_SHOW(fm_json_text(record)));
    }
}

bool fm_line_batch_read(const fm_line_batch *batch, fm_tokens *tokens, fm_row_taker *take,
                        void *context, fm_error *error)
{
    const char *start = batch->text.data;
    tokens->end = start + batch->text.size;
    tokens->error = error;
    for (size_t row = 0; row < batch->row_count; row++) {
        const char *end = batch->text.data + batch->line_ends[row];
        const char *at = fm_tokens_skip_space(start);
        const bool raw = is_raw(batch->owner, start);
        at = raw || *at == '{' ? take(context, row, at) : NULL;
        while (at != NULL && at < end && fm_is_space(*at)) {
            at++;
        }
        if (at != end) {
            if (!raw) {
                explain_row(fm_without_line_end(fm_span_between(start, end)), &tokens->scanner,
                            error);
            }
            return fm_place_blame(fm_line_batch_place(batch, row), error);
        }
        start = end;
    }
    return true;
}

fm_record_place fm_line_batch_place(const fm_line_batch *batch, size_t row)
{
    size_t at = batch->mark_count - 1;
    while (batch->marks[at].row > row) {
        at--;
    }
    fm_record_place place = batch->marks[at].place;
    place.line += row - batch->marks[at].row;
    return place;
}

bool fm_place_blame(fm_record_place place, fm_error *error)
{
    const fm_error cause = *error;
    if (place.source != NULL) {
        return fm_fail_at(error, place.source, place.line, "%s", cause.text);
    }
    return fm_fail_at(error, "the Parquet output", 0, "record %" PRIu64 ": %s", place.line,
                      cause.text);
}
