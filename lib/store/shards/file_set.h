/*
 * Files named by a template that appear together, and their manifest.
 *
 *     fm_file_set_open; fm_file_set_add_series and fm_file_set_add_file as needed;
 *     fm_file_set_put to any file, in any order; fm_file_set_finish; fm_file_set_commit;
 *     fm_file_set_close.
 *
 * A series is the files that differ only in {n}. Every file is written under a hidden name, and
 * closing without a commit removes them all, with the folders that were made for them. Of two
 * runs on one template, the set of the later commit stays whole.
 *
 * Only so many files are open at once. Records for the others wait in a sorter, and each such file
 * is written in one go at the commit. A compressor cannot be closed and reopened, so this, unlike a
 * cache of descriptors, gives the same bytes under any `ulimit -n`.
 */
#ifndef FM_STORE_SHARDS_FILE_SET_H
#define FM_STORE_SHARDS_FILE_SET_H

#include "os/folder.h"
#include "store/shards/manifest.h"
#include "store/shards/rivals.h"
#include "store/shards/stale.h"
#include "store/shards/syncing.h"
#include "store/sort/sorter.h"
#include "text/template.h"

enum {
    FM_MOST_ENDING = 4,
};

typedef struct {
    fm_template template;
    fm_output_format *format;
    bool force;            /* replace files, and remove stale shards */
    const fm_input *input; /* the files of its run are never removed */
    uint64_t memory;
    const char *scratch_folder;
    fm_reporter *reporter;
    int level; /* of compression */
} fm_file_set_options;

typedef enum {
    FM_FILE_WAITING,
    FM_FILE_OPEN,
    FM_FILE_WRITTEN,
    FM_FILE_DROPPED,
} fm_set_file_state;

/*
 * The order of the renames, which SIGKILL may part. The earlier set's manifest then fails its check
 * before any new name appears, and the input is still there for another run.
 */
typedef enum {
    FM_REPLACES_SHARD,
    FM_REPLACES_NOTHING,
    FM_REPLACES_INPUT,
} fm_rename_rank;

typedef struct fm_set_file {
    fm_writer shard;
    fm_set_file_state state;
    fm_rename_rank rank;
    uint64_t records; /* those that wait too */
    uint64_t sort_key;
    const char *path;
    const struct fm_series *series;
    struct fm_set_file *next; /* in its series */
} fm_set_file;

typedef struct fm_series {
    fm_slot_values values; /* `number` is that of the next file */
    fm_span key_json;
    fm_set_file *first;
    fm_set_file *last;
    struct fm_series *next;
} fm_series;

typedef struct {
    fm_file_set_options options;
    fm_series *first_series;
    fm_series *last_series;
    fm_table paths;
    fm_set_file **files; /* by their number in `paths` */
    size_t file_capacity;
    size_t open_count;
    size_t most_open;
    fm_sorter waiting;
    fm_made_folders folders;
    fm_rivals rivals;
    fm_leftovers leftovers;
    fm_template indexes; /* with no text unless each file has an index beside it */
    fm_buffer indexes_text;
    fm_buffer path;
    fm_buffer manifest;
    fm_stale stale;
    fm_syncing syncing;
    fm_set_file *ending[FM_MOST_ENDING]; /* whose last bytes the pool may still be writing */
    size_t ended_count;
    fm_arena arena;
} fm_file_set;

/* Close the set after a failure too. */
bool fm_file_set_open(fm_file_set *set, const fm_file_set_options *options, fm_error *error);

/*
 * The values' text, and the key's JSON for the manifest, are borrowed until the set closes. Without
 * `force`, this already refuses a first file that exists. NULL on failure.
 */
fm_series *fm_file_set_add_series(fm_file_set *set, const fm_slot_values *values, fm_span key_json,
                                  fm_error *error);

/* Once every series is known: if their names are too, this refuses stale files before the work. */
bool fm_file_set_look_ahead(const fm_file_set *set, fm_error *error);

/* The series' next file, or NULL. */
fm_set_file *fm_file_set_add_file(fm_file_set *set, fm_series *series, fm_error *error);

static inline bool fm_file_set_put(fm_file_set *set, fm_set_file *file, fm_span record,
                                   fm_error *error)
{
    file->records++;
    return file->state == FM_FILE_OPEN
               ? fm_writer_put_record(&file->shard, record, error)
               : fm_sorter_add(&set->waiting, file->sort_key, record, false, error);
}

/* Says that no more will be put, which frees the file's descriptor for another. */
bool fm_file_set_end_file(fm_file_set *set, fm_set_file *file, fm_error *error);

/* Takes the series' last file, which has not been ended, out of the set. */
void fm_file_set_drop_last(fm_file_set *set, fm_series *series);

/* Writes what is left, and waits for the turn to commit. Every refusal comes here or before. */
bool fm_file_set_finish(fm_file_set *set, fm_error *error);

/* Commits its files with the others, removes stale shards, syncs, and prints the manifest. */
bool fm_file_set_commit(fm_file_set *set, fm_commit *others, fm_error *error);

/* Harmless on a zeroed set. */
void fm_file_set_close(fm_file_set *set);

#endif
