/*
 * The results of Go games: the RE property of each game's root node in an SGF collection, and who
 * won by it. Text before and between games is passed over, as the format's readers do.
 *
 * Set `rest` in a zeroed reader, call fm_sgf_next until it ends, then free `result`.
 */
#ifndef FM_MODELNAME_SGF_H
#define FM_MODELNAME_SGF_H

#include "base/buffer.h"

typedef struct {
    fm_span rest;
    uint64_t line_ends; /* before `rest` */
    uint64_t games;
    bool has_result;
    fm_buffer result; /* without its escapes */
} fm_sgf_reader;

/* A game cut short, or a text with no game, is an error. It has a line but no source. */
fm_next fm_sgf_next(fm_sgf_reader *reader, fm_error *error);

/* 1 for B+..., -1 for W+..., else 0. */
int fm_winner_of(fm_span result);

#endif
