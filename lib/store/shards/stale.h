/*
 * The files of an earlier run beside a set of shards, which a glob would take for part of the set.
 *
 *     fm_stale_keep for each shard; fm_stale_follow for each series; fm_stale_check for each
 *     template, all before anything is replaced; then fm_stale_remove; fm_stale_free.
 *
 * Only the files that continue a series are ever removed. Others that are surely shards are
 * refused, and the user moves them. The run's own files, such as its inputs, are let be.
 */
#ifndef FM_STORE_SHARDS_STALE_H
#define FM_STORE_SHARDS_STALE_H

#include "base/table.h"
#include "format/input.h"
#include "text/template.h"

/* Set the first three members, and leave the rest zero. */
typedef struct {
    const fm_input *input;
    bool may_remove; /* by --force */
    bool warns;      /* of files that fit a template, but may be anything */

    fm_table shards;     /* the paths of this run's */
    fm_table removable;  /* paths */
    fm_table identities; /* of those shards that are there, once one is asked for */
    bool has_identities;
} fm_stale;

bool fm_stale_keep(fm_stale *stale, fm_span shard, fm_error *error);

/* Notes the regular files whose {n} goes on from `next` without a gap. */
bool fm_stale_follow(fm_stale *stale, const fm_template *template, fm_slot_values next,
                     fm_error *error);

/* Refuses a file that would stay and fits with five digits for {n}, or a usual name for {split}. */
bool fm_stale_check(fm_stale *stale, const fm_template *template, fm_error *error);

bool fm_stale_remove(const fm_stale *stale, fm_error *error);

void fm_stale_free(fm_stale *stale);

#endif
