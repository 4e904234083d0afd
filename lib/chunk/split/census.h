/*
 * The kinds of group in the data (see balance.h), and the drawing of a split for each group.
 *
 *     for each group: fm_census_add_record for each of its records, then fm_census_end_group;
 *     fm_census_balance; for each group again: fm_census_draw.
 *
 * A zeroed census is ready.
 */
#ifndef FM_CHUNK_SPLIT_CENSUS_H
#define FM_CHUNK_SPLIT_CENSUS_H

#include "base/table.h"
#include "chunk/split/balance.h"

typedef struct {
    fm_table make_ups; /* each kind's portions, as bytes */
    fm_kind *kinds;    /* `count` goes down as groups are drawn */
    size_t kind_capacity;
    fm_arena arena;
    uint64_t *taken;

    fm_split_part *portions; /* of the group being counted */
    size_t portion_count;
    size_t portion_capacity;
    size_t *places; /* for each stratum, where in `portions` it last was */
    size_t place_capacity;
    size_t stratum_count;
    bool is_relative; /* as in fm_balance_problem; the caller sets it */
} fm_census;

bool fm_census_add_record(fm_census *census, uint32_t stratum, fm_error *error);
bool fm_census_end_group(fm_census *census, uint32_t *kind, fm_error *error);

bool fm_census_balance(fm_census *census, const fm_shares *shares, fm_random *random,
                       fm_error *error);

/* Draws from the kind's places without replacement, so every arrangement is equally likely. */
size_t fm_census_draw(fm_census *census, const fm_shares *shares, uint32_t kind, fm_random *random);

void fm_census_free(fm_census *census);

#endif
