/*
 * Records that equal an earlier one, so that each can go to the split of its first occurrence.
 *
 *     fm_repeats_note for each record;
 *     fm_repeats_place for each again, with the split that it drew;
 *     fm_repeats_settle; then fm_repeats_next for each.
 *
 * All goes through sorters and spools, of which three are in use at a time.
 */
#ifndef FM_CHUNK_SPLIT_REPEATS_H
#define FM_CHUNK_SPLIT_REPEATS_H

#include "io/spool.h"
#include "store/sort/sorter.h"

/* A hash of a record's value. No result depends on more than which ones are equal. */
typedef struct {
    uint64_t low;
    uint64_t high;
} fm_value_hash;

typedef struct {
    uint64_t count;    /* of records */
    uint64_t repeats;  /* known once settled */
    uint64_t crossing; /* the repeats that drew another split than their first */

    uint64_t position; /* of the next record to be placed, and then to be given */
    fm_spool hashes;
    fm_spool drawn;
    fm_sorter by_hash;
    fm_sorter moves; /* by position */
    uint64_t move_at;
    uint16_t move_to;
} fm_repeats;

/* The memory is for each sorter and spool. Close the repeats after a failure too. */
bool fm_repeats_open(fm_repeats *self, const fm_sorter_options *options, fm_error *error);

bool fm_repeats_note(fm_repeats *self, fm_value_hash hash, fm_error *error);
bool fm_repeats_place(fm_repeats *self, size_t split, fm_error *error);
bool fm_repeats_settle(fm_repeats *self, fm_error *error);
bool fm_repeats_next(fm_repeats *self, size_t *split, fm_error *error);

/* Harmless on zeroed ones. */
void fm_repeats_close(fm_repeats *self);

#endif
