/*
 * JSON Lines that arrive in order on the main thread, cut into batches that are worked on by the
 * pool and then committed in order. Where batches end depends only on the text, so neither the
 * number of threads nor the sizes of the calls can reach a result.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_LINE_BATCHES_H
#define FM_FORMAT_PARQUET_WRITE_LINE_BATCHES_H

#include "format/packing.h"
#include "os/task_ring.h"
#include "json/tokens.h"

typedef struct {
    size_t row;
    fm_record_place place;
} fm_place_mark;

typedef struct {
    fm_task task;
    const struct fm_line_batches *owner;
    fm_buffer text;
    size_t *line_ends;
    size_t row_count;
    size_t row_capacity;
    fm_place_mark *marks; /* each row that does not follow from the one before */
    size_t mark_count;
    size_t mark_capacity;
    void *result;
    bool failed;
    fm_error error;
} fm_line_batch;

/* Set the first six fields, and leave the rest zero. It must not move. */
typedef struct fm_line_batches {
    bool (*work)(void *context, fm_line_batch *batch, size_t thread, fm_error *error);
    bool (*commit)(void *context, fm_line_batch *batch, fm_error *error);
    void (*release)(void *result); /* after the commit or in its place; harmless on NULL */
    void *context;
    size_t most_rows;
    bool takes_raw_rows; /* among the lines; only if no text can come from a user */

    fm_task_ring ring;
    fm_line_batch *open; /* the ring's vacant item, once it has a row */
    size_t bytes_started;
    uint64_t row_count;
    bool is_sound; /* no call has failed, and there was one */
} fm_line_batches;

/* Whole lines, of which the last may lack its end. `place` is that of the first, or zero. */
bool fm_line_batches_add(fm_line_batches *batches, fm_span lines, fm_record_place place,
                         fm_error *error);

/* Works on and commits all that has been added. */
bool fm_line_batches_drain(fm_line_batches *batches, fm_error *error);

/* The same, but it does nothing once a call has failed. */
bool fm_line_batches_catch_up(fm_line_batches *batches, fm_error *error);

void fm_line_batches_free(fm_line_batches *batches);

/* Takes the object or raw row that starts at `at`, and gives what follows it or NULL. */
typedef const char *fm_row_taker(void *context, size_t row, const char *at);

/* Hands over each row, for `tokens` to read. Any error, as for no object, has a place. */
bool fm_line_batch_read(const fm_line_batch *batch, fm_tokens *tokens, fm_row_taker *take,
                        void *context, fm_error *error);

fm_record_place fm_line_batch_place(const fm_line_batch *batch, size_t row);

/* Gives an error that place. Always false. */
bool fm_place_blame(fm_record_place place, fm_error *error);

#endif
