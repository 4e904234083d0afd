/*
 * Other runs that write the same template, at this moment or before they were killed.
 *
 * Runs write their hidden files side by side, and take turns to rename them. Each holds a lock file
 * for as long as it lives, by which the others tell its hidden files from those of a dead run. The
 * lock files are in the last folder that the template names before its first slot.
 */
#ifndef FM_STORE_SHARDS_RIVALS_H
#define FM_STORE_SHARDS_RIVALS_H

#include "io/leftovers.h"
#include "io/output.h"
#include "os/lock_file.h"
#include "text/template.h"

/* A zeroed value has not joined. It must not move once it has. */
typedef struct {
    const fm_template *template;
    const fm_template *indexes; /* of files beside the shards, or NULL; set it before joining */
    fm_buffer stem;             /* what the lock files' paths start with */
    fm_run_mark mark;
    fm_lock_file life;
    fm_lock_file turn;
} fm_rivals;

/*
 * Call it once the first file's folder is there, and before that file is. It removes the hidden
 * files of dead runs. Later calls do nothing.
 */
bool fm_rivals_join(fm_rivals *rivals, const fm_template *template, fm_error *error);

/* Waits until no other run is renaming its files. The turn lasts until fm_rivals_leave. */
bool fm_rivals_take_turn(fm_rivals *rivals, fm_error *error);

/* In its turn: adds the files of dead runs to `leftovers`, and spares the runs that live. */
bool fm_rivals_review(const fm_rivals *rivals, fm_leftovers *leftovers, fm_error *error);

void fm_rivals_leave(fm_rivals *rivals);

#endif
