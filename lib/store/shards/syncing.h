/*
 * Making a set of files outlast a power cut. Each was sent on its way to the disk as it was written
 * (see `in_set` in output.h), so what is left is to wait for them all, before the first rename, and
 * for their folders after the last.
 */
#ifndef FM_STORE_SHARDS_SYNCING_H
#define FM_STORE_SHARDS_SYNCING_H

#include "base/table.h"
#include "io/output.h"

/* A zeroed value is ready. */
typedef struct {
    const fm_output **outputs;
    size_t count;
    size_t capacity;
    fm_table folders;
} fm_syncing;

/* The output is settled, and stays open until the files have been synced. */
bool fm_syncing_add(fm_syncing *syncing, const fm_output *output, fm_error *error);

/* For a name that is made or removed besides. */
bool fm_syncing_add_name(fm_syncing *syncing, fm_span path, fm_error *error);

/* On every thread at once, so that a disk or a file server can serve several with one flush. */
bool fm_sync_files(const fm_syncing *syncing, fm_error *error);
bool fm_sync_folders(const fm_syncing *syncing, fm_error *error);

void fm_syncing_free(fm_syncing *syncing);

#endif
