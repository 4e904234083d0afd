#include "format/parquet/write/pieces.h"

#include "format/parquet/raw_row.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PIECE_SIZE = 256 * 1024, /* with its result, it stays in a core's own cache */
};

static void run(void *context, size_t thread)
{
    fm_text_piece *piece = context;
    piece->failed = !piece->owner->work(piece->owner->context, piece, thread, &piece->error);
}

static bool commit_first(fm_text_pieces *pieces, fm_error *error)
{
    fm_text_piece *piece = &pieces->ring[pieces->first];
    fm_task_wait(&piece->task);
    if (piece->failed) {
        *error = piece->error;
    }
    const bool done = !piece->failed && pieces->commit(pieces->context, piece, error);
    pieces->release(piece->result);
    piece->result = NULL;
    piece->row_count = piece->mark_count = 0;
    fm_buffer_clear(&piece->text);
    if (piece->text.capacity > 4 * PIECE_SIZE) {
        fm_buffer_free(&piece->text);
    }
    pieces->first = (pieces->first + 1) % pieces->ring_size;
    pieces->started--;
    return done;
}

static fm_text_piece *open_piece(const fm_text_pieces *pieces)
{
    return &pieces->ring[(pieces->first + pieces->started) % pieces->ring_size];
}

static size_t bytes_started(const fm_text_pieces *pieces)
{
    size_t bytes = 0;
    for (size_t i = 0; i < pieces->started; i++) {
        bytes += pieces->ring[(pieces->first + i) % pieces->ring_size].text.size;
    }
    return bytes;
}

static bool start_piece(fm_text_pieces *pieces, fm_error *error)
{
    fm_text_piece *piece = open_piece(pieces);
    piece->owner = pieces;
    piece->task = (fm_task){.run = run, .context = piece};
    fm_task_start(&piece->task);
    pieces->started++;
    while (pieces->started == pieces->ring_size ||
           bytes_started(pieces) > 8 * pieces->ring_size * PIECE_SIZE) {
        if (!commit_first(pieces, error)) {
            return false;
        }
    }
    return true;
}

static bool mark(fm_text_piece *piece, fm_record_place place)
{
    if (piece->mark_count > 0) {
        const fm_place_mark last = piece->marks[piece->mark_count - 1];
        if (last.place.source == place.source &&
            last.place.line + (piece->row_count - last.row) == place.line) {
            return true;
        }
    }
    if (!FM_RESERVE(piece->marks, piece->mark_capacity, piece->mark_count + 1)) {
        return false;
    }
    piece->marks[piece->mark_count++] = (fm_place_mark){piece->row_count, place};
    return true;
}

static inline bool is_raw(const fm_text_pieces *pieces, const char *row)
{
    return pieces->takes_raw_rows && *row == FM_RAW_ROW;
}

static inline size_t first_row_size(const fm_text_pieces *pieces, fm_span lines)
{
    if (is_raw(pieces, lines.data)) {
        return fm_raw_row_size(lines.data);
    }
    const size_t end = fm_span_find(lines, '\n');
    return end == FM_NONE ? lines.size : end + 1;
}

bool fm_text_pieces_add(fm_text_pieces *pieces, fm_span lines, fm_record_place place,
                        fm_error *error)
{
    pieces->is_sound = false;
    if (pieces->ring == NULL) {
        pieces->ring = calloc(2 * fm_pool_size() + 1, sizeof *pieces->ring);
        if (pieces->ring == NULL) {
            return fm_fail_memory(error);
        }
        pieces->ring_size = 2 * fm_pool_size() + 1;
    }
    if (place.source == NULL) {
        place.line = pieces->row_count + 1;
    }
    while (lines.size > 0) {
        fm_text_piece *piece = open_piece(pieces);
        size_t taken = 0;
        bool is_full = false;
        if (!mark(piece, place)) {
            return fm_fail_memory(error);
        }
        for (; taken < lines.size && !is_full; place.line++, pieces->row_count++) {
            taken += first_row_size(pieces, fm_span_after(lines, taken));
            if (!FM_RESERVE(piece->line_ends, piece->row_capacity, piece->row_count + 1)) {
                return fm_fail_memory(error);
            }
            piece->line_ends[piece->row_count++] = piece->text.size + taken;
            is_full =
                piece->text.size + taken >= PIECE_SIZE || piece->row_count == pieces->most_rows;
        }
        fm_buffer_add(&piece->text, lines.data, taken);
        char *padding = fm_buffer_reserve(&piece->text, FM_PARQUET_PADDING);
        if (padding != NULL) {
            memset(padding, 0, FM_PARQUET_PADDING);
        }
        lines = fm_span_after(lines, taken);
        if (!fm_buffer_check(&piece->text, error) || (is_full && !start_piece(pieces, error))) {
            return false;
        }
    }
    pieces->is_sound = true;
    return true;
}

bool fm_text_pieces_drain(fm_text_pieces *pieces, fm_error *error)
{
    if (pieces->ring == NULL) {
        return true;
    }
    bool done = open_piece(pieces)->row_count == 0 || start_piece(pieces, error);
    while (done && pieces->started > 0) {
        done = commit_first(pieces, error);
    }
    pieces->is_sound = done;
    return done;
}

bool fm_text_pieces_catch_up(fm_text_pieces *pieces, fm_error *error)
{
    return !pieces->is_sound || fm_text_pieces_drain(pieces, error);
}

void fm_text_pieces_free(fm_text_pieces *pieces)
{
    for (size_t i = 0; i < pieces->ring_size; i++) {
        fm_text_piece *piece = &pieces->ring[i];
        fm_task_cancel(&piece->task);
        pieces->release(piece->result);
        fm_buffer_free(&piece->text);
        free(piece->line_ends);
        free(piece->marks);
    }
    free(pieces->ring);
    pieces->ring = NULL;
    pieces->ring_size = pieces->first = pieces->started = 0;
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

bool fm_text_piece_read(const fm_text_piece *piece, fm_tokens *tokens, fm_row_taker *take,
                        void *context, fm_error *error)
{
    const char *start = piece->text.data;
    tokens->end = start + piece->text.size;
    tokens->error = error;
    for (size_t row = 0; row < piece->row_count; row++) {
        const char *end = piece->text.data + piece->line_ends[row];
        const char *at = fm_tokens_skip_space(start);
        const bool raw = is_raw(piece->owner, start);
        at = raw || *at == '{' ? take(context, row, at) : NULL;
        while (at != NULL && at < end && fm_is_space(*at)) {
            at++;
        }
        if (at != end) {
            if (!raw) {
                explain_row(fm_without_line_end(fm_span_between(start, end)), &tokens->scanner,
                            error);
            }
            return fm_place_blame(fm_text_piece_place(piece, row), error);
        }
        start = end;
    }
    return true;
}

fm_record_place fm_text_piece_place(const fm_text_piece *piece, size_t row)
{
    size_t at = piece->mark_count - 1;
    while (piece->marks[at].row > row) {
        at--;
    }
    fm_record_place place = piece->marks[at].place;
    place.line += row - piece->marks[at].row;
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
