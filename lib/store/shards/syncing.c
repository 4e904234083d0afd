#include "store/shards/syncing.h"

#include "os/folder.h"
#include "os/pool.h"

#include <stdlib.h>

enum {
    MOST_AT_ONCE = 8, /* each holds a descriptor */
};

bool fm_syncing_add_name(fm_syncing *syncing, fm_span path, fm_error *error)
{
    size_t number = 0;
    return fm_table_add(&syncing->folders, fm_folder_of(path), &number, error);
}

bool fm_syncing_add(fm_syncing *syncing, const fm_output *output, fm_error *error)
{
    return output->hidden == NULL ||
           (FM_APPEND(syncing->outputs, syncing->count, syncing->capacity, error, output) &&
            fm_syncing_add_name(syncing, fm_span_of(output->target), error));
}

typedef struct {
    fm_task task;
    const fm_syncing *syncing;
    size_t next;
    size_t end;
    bool are_folders;
    fm_error error; /* if `next` stays short of `end` */
} sync_share;

static void sync_some(void *context, size_t thread)
{
    (void)thread;
    sync_share *share = context;
    const fm_syncing *syncing = share->syncing;
    while (share->next < share->end &&
           (share->are_folders
                ? fm_sync_name(syncing->folders.keys[share->next].data, &share->error)
                : fm_output_sync(syncing->outputs[share->next], &share->error))) {
        share->next++;
    }
}

static bool sync_all(const fm_syncing *syncing, size_t total, bool are_folders, fm_error *error)
{
    sync_share shares[MOST_AT_ONCE];
    const size_t count = FM_MIN(FM_MIN(total, fm_pool_size()), (size_t)MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        shares[i] = (sync_share){{.run = sync_some, .context = &shares[i]},
                                 syncing,
                                 total * i / count,
                                 total * (i + 1) / count,
                                 .are_folders = are_folders};
        fm_task_start(&shares[i].task);
    }
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        fm_task_wait(&shares[i].task);
        if (ok && shares[i].next < shares[i].end) {
            *error = shares[i].error;
            ok = false;
        }
    }
    return ok;
}

bool fm_sync_files(const fm_syncing *syncing, fm_error *error)
{
    return sync_all(syncing, syncing->count, false, error);
}

bool fm_sync_folders(const fm_syncing *syncing, fm_error *error)
{
    return sync_all(syncing, syncing->folders.count, true, error);
}

void fm_syncing_free(fm_syncing *syncing)
{
    free(syncing->outputs);
    fm_table_free(&syncing->folders);
}
