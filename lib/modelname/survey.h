/*
 * The checkpoints in one folder, in ascending order.
 *
 *     fm_survey survey;
 *     ok = fm_survey_open(&survey, path, &options, error);
 *     for each of survey.checkpoints that matters: fm_survey_judge, then fm_survey_measure;
 *     fm_survey_close(&survey);
 *
 * Opening goes by names and marks. Judging reads files and measuring walks folders, so each is done
 * only on request. Close the survey after a failure too; all its strings last until then.
 */
#ifndef FM_MODELNAME_SURVEY_H
#define FM_MODELNAME_SURVEY_H

#include "base/table.h"
#include "modelname/layouts/layouts.h"
#include "modelname/layouts/roles.h"
#include "modelname/layouts/written.h"
#include "modelname/tree.h"

#include <time.h>

enum {
    FM_MINUTE = 60, /* times that are closer than this may be one save's, or two machines' */
};

typedef enum {
    FM_BY_DEFAULT, /* by number, if times agree */
    FM_BY_NUMBER,
    FM_BY_TIME,
} fm_checkpoint_order;

typedef struct {
    fm_layout_id layout;            /* FM_LAYOUT_ANY for all */
    const fm_name_pattern *pattern; /* may be NULL */
    const char *marker;             /* a file that a finished folder holds; may be NULL */
    fm_checkpoint_order by;
    bool locks; /* first wait for others that lock the folder */
} fm_survey_options;

/* One name in the folder, as it was when it was first looked at. */
typedef struct {
    fm_span name;       /* with a NUL after it */
    struct stat status; /* of a link's target; st_mode is 0 where there is nothing */
    bool is_link;
} fm_folder_entry;

typedef struct fm_member {
    const fm_folder_entry *entry;
    fm_bundle_part part;
    bool stays; /* it is judged, but a pattern leaves it out */
    struct fm_member *next;
} fm_member;

/* A regular file of a checkpoint, which a resume may read. */
typedef struct fm_saved_file {
    fm_span name; /* from the checkpoint's folder, or else from the survey's */
    fm_role role;
    off_t size;
    struct timespec time;
    struct fm_saved_file *next;
} fm_saved_file;

typedef struct fm_checkpoint {
    fm_layout_id layout;
    fm_layout_id rule; /* the layout, or for a plain name, the framework that wrote it */
    fm_span stem;      /* with a NUL after it */
    const char *path;
    const char *series;
    fm_member *members; /* one, unless it is a bundle or a set, whose weights come first */
    uint64_t number;
    uint64_t version;
    uint64_t saved_number; /* the layout's own, where a pattern reads another */
    size_t digit_count;
    bool has_number;
    bool is_nameless;
    bool is_folder;
    bool is_link;    /* any member is a symlink */
    bool is_special; /* of no series: last.pt, release, a user's own tag, a temporary name */
    bool has_metric;
    bool is_tracked; /* the tracker names it */

    bool is_judged;
    const char *reason; /* why it is unfinished, or NULL */
    bool is_doubtful;   /* complete, but with less in it than the save before */
    bool is_dated;
    fm_role role; /* the highest among its files */
    struct timespec saved_at;
    fm_saved_file *files;
    uint64_t bytes;
    bool goes; /* by the plan of fm_plan_prune */
} fm_checkpoint;

typedef struct {
    fm_file_state state;
    fm_span tag;
    bool exists; /* as a regular file */
    bool has_number;
    uint64_t number;
} fm_tracker;

typedef struct fm_survey {
    const char *path;
    fm_survey_options options;
    int descriptor;
    fm_table names;            /* of everything in the folder */
    fm_folder_entry **entries; /* for each name; NULL until it is looked at */
    fm_checkpoint *checkpoints;
    size_t count;
    size_t capacity;
    fm_tracker trackers[FM_LAYOUT_COUNT];
    bool minigo_has_weights; /* some MiniGo checkpoint has an index or a shard */

    fm_arena arena;
    fm_buffer scratch_path;
    fm_state_file state_file;
} fm_survey;

bool fm_survey_open(fm_survey *survey, const char *path, const fm_survey_options *options,
                    fm_error *error);
void fm_survey_close(fm_survey *survey);

bool fm_survey_judge(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error);

/* Sets `bytes` to the size of all its regular files. */
bool fm_survey_measure(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error);

/* Sets `files` and `role`. `saved_at` goes by the files of that role: others may be added later. */
bool fm_survey_date(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error);

/* Whether a file was finished too long after a save to be a part of it. */
bool fm_was_added(struct timespec time, off_t size, struct timespec saved_at);

bool fm_survey_same_series(const fm_survey *survey, const fm_checkpoint *a, const fm_checkpoint *b);

/* The entry of the name with this number, or NULL. A look is slow on a shared disk, so it is kept.
 */
const fm_folder_entry *fm_survey_look(fm_survey *survey, size_t number, fm_error *error);

/* Walks a member's file or folder. */
bool fm_survey_walk(fm_survey *survey, const fm_member *member, fm_tree_visitor *visit,
                    void *context, fm_error *error);

/* FOLDER/name, or FOLDER/name/inner; NULL on failure. It lasts until the next call. */
const char *fm_survey_path(fm_survey *survey, const char *name, const char *inner, fm_error *error);

/* A copy that lasts as long as the survey, or NULL. */
const char *fm_survey_keep(fm_survey *survey, fm_span text, fm_error *error);

/* FOLDER/name, which lasts as long too. */
const char *fm_survey_keep_path(fm_survey *survey, const char *name, fm_error *error);

/* Sets `found` if the folder `name` holds any of `marks`, a list with spaces between, or NULL. */
bool fm_survey_holds(fm_survey *survey, const char *name, const char *marks, bool *found,
                     fm_error *error);

/* For judges: gives the reason why the checkpoint is unfinished. */
bool fm_survey_fault(fm_survey *survey, fm_checkpoint *checkpoint, fm_error *error,
                     const char *format, ...) FM_PRINTF(4, 5);

/* Unless the file is whole or there is a reason already, its state becomes the reason. */
bool fm_survey_blame(fm_survey *survey, fm_checkpoint *checkpoint, const char *file,
                     fm_file_state state, fm_error *error);

/* Whether it is last.ckpt, last.pt or the like, whose name does not say how far it got. */
static inline bool fm_checkpoint_is_last(const fm_checkpoint *checkpoint)
{
    return !checkpoint->has_number && !checkpoint->is_tracked;
}

/* Whether `a` is more than so many seconds after `b`. */
static inline bool fm_is_later(struct timespec a, struct timespec b, time_t seconds)
{
    const double gap = difftime(a.tv_sec, b.tv_sec) - (double)seconds;
    return gap > 0 || (gap >= 0 && a.tv_nsec > b.tv_nsec);
}

#endif
