/*
 * JSON Lines that arrive in order on the main thread, cut into pieces that are worked on by the
 * pool and then committed in order. Where pieces end depends only on the text, so neither the
 * number of threads nor the sizes of the calls can reach a result.
 */
#ifndef FM_FORMAT_PARQUET_WRITE_PIECES_H
#define FM_FORMAT_PARQUET_WRITE_PIECES_H

#include "format/packing.h"
#include "os/pool.h"
#include "json/tokens.h"

typedef struct {
    size_t row;
    fm_record_place place;
} fm_place_mark;

typedef struct {
    fm_task task;
    const struct fm_text_pieces *owner;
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
} fm_text_piece;

/* Set the first six fields, and leave the rest zero. It must not move. */
typedef struct fm_text_pieces {
    bool (*work)(void *context, fm_text_piece *piece, size_t thread, fm_error *error);
    bool (*commit)(void *context, fm_text_piece *piece, fm_error *error);
    void (*release)(void *result); /* after the commit or in its place; harmless on NULL */
    void *context;
    size_t most_rows;
    bool takes_raw_rows; /* among the lines; only if no text can come from a user */

    fm_text_piece *ring;
    size_t ring_size;
    size_t first;
    size_t started;
    uint64_t row_count;
    bool is_sound; /* no call has failed, and there was one */
} fm_text_pieces;

/* Whole lines, of which the last may lack its end. `place` is that of the first, or zero. */
bool fm_text_pieces_add(fm_text_pieces *pieces, fm_span lines, fm_record_place place,
                        fm_error *error);

/* Works on and commits all that has been added. */
bool fm_text_pieces_drain(fm_text_pieces *pieces, fm_error *error);

/* The same, but it does nothing once a call has failed. */
bool fm_text_pieces_catch_up(fm_text_pieces *pieces, fm_error *error);

void fm_text_pieces_free(fm_text_pieces *pieces);

/* Takes the object or raw row that starts at `at`, and gives what follows it or NULL. */
typedef const char *fm_row_taker(void *context, size_t row, const char *at);

/* Hands over each row, for `tokens` to read. An error, as of a row that is no object, has a place.
 */
bool fm_text_piece_read(const fm_text_piece *piece, fm_tokens *tokens, fm_row_taker *take,
                        void *context, fm_error *error);

fm_record_place fm_text_piece_place(const fm_text_piece *piece, size_t row);

/* Gives an error that place. Always false. */
bool fm_place_blame(fm_record_place place, fm_error *error);

#endif
