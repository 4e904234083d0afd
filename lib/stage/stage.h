/*
 * A job in stages, each run as independent tasks over one shared folder.
 *
 * A command gives a table of stages and calls fm_run_task. The last stage writes the shards. Each
 * of the others sends items to the next through an exchange file, or only counts its share. The
 * library owns the rest: shares, marks, the files themselves, and the steps `plan` and `finish`.
 *
 * A task may be killed, run again, or run twice at once, so a stage's work must depend on the job
 * alone. A task that is done is skipped.
 */
#ifndef FM_STAGE_STAGE_H
#define FM_STAGE_STAGE_H

#include "flow/reader.h"
#include "flow/writer.h"
#include "stage/exchange.h"
#include "stage/share.h"
#include "stage/task.h"
#include "stage/work_folder.h"
#include "store/shards/manifest.h"
#include "text/template.h"

enum {
    FM_MOST_STAGES = 4,
    FM_MOST_STAGE_OUTPUTS = 3,
};

typedef struct fm_stage_run fm_stage_run;

/* What follows the stages in a table's names. */
#define FM_STAGE_STEPS "plan", "finish", NULL

typedef struct {
    const char *command; /* kept in the work folder; NULL for shuffle, whose folders name none */
    const char *names[FM_MOST_STAGES + 3];

    /*
     * For each stage but the last. The first reads its share and settles the tally. If that is all
     * it does, it is NULL here, and named "count".
     */
    bool (*send[FM_MOST_STAGES - 1])(fm_stage_run *run, fm_exchange_writer *next, fm_error *error);

    /*
     * The last stage, called for each of the task's parts with a path for each of the job's
     * outputs. It writes them durably, and appends the first one's line of the manifest.
     */
    bool (*write)(fm_stage_run *run, uint64_t part, const char *const *paths, fm_buffer *manifest,
                  fm_error *error);
} fm_stage_table;

typedef struct {
    const char *option;   /* for messages */
    const char *template; /* or NULL */
} fm_stage_output;

typedef struct {
    fm_input input;
    fm_stage_output
        outputs[FM_MOST_STAGE_OUTPUTS]; /* the shards first, which the last stage needs */
    fm_format output_format;
    fm_packing_settings packing; /* if the records pass through */
    json_t *options;             /* by name, the command's own that every task must agree on */
    uint64_t seed;               /* of the exchange files' checksums */
    bool is_revised; /* a folder without the option "revised" has other items, so is redone */
    uint64_t exchange_memory;
    const void *context; /* for the stages */
} fm_staged_job;

/* One task's view of the job. Stages read it and use the reader. */
struct fm_stage_run {
    const fm_stage_table *table;
    const fm_staged_job *job;
    fm_stage_task task;
    unsigned stage; /* from 0; past `last_stage` for the two steps */
    unsigned last_stage;
    bool is_redone; /* the folder is older than the revision, so the marks that it had are void */
    fm_input input; /* with the task's share */
    fm_weighed_file *files; /* one for each input */
    fm_reader reader;       /* of that share */
    fm_stream stream;       /* these two if the records pass through */
    fm_output_format format;
    fm_template templates[FM_MOST_STAGE_OUTPUTS]; /* with no text for an output not given */
    fm_arena template_texts;
    fm_work_folder folder;
};

bool fm_run_task(const fm_stage_table *table, const fm_staged_job *job, const fm_stage_task *task,
                 fm_error *error);

/* Any bytes as a value for `options`, or null for NULL. It is NULL if memory ran out. */
json_t *fm_stage_text(const char *text);

/* Hands over what all tasks of the stage before sent to one range. */
bool fm_stage_receive(fm_stage_run *run, uint64_t range, fm_exchange_receiver receiver,
                      fm_error *error);

/* What the records of a share come to. */
typedef struct {
    uint64_t records;
    uint64_t digest;
} fm_share_tally;

fm_share_tally fm_tally_start(const fm_stage_run *run);
uint64_t fm_tally_hash(fm_span record);

/* A sum, so that one record's hash need not wait for the last one's. */
static inline void fm_tally_add(fm_share_tally *tally, uint64_t hash)
{
    tally->digest += hash * (2 * tally->records++ + 1);
}

/* Every stage that reads its share ends with this. It refuses a share that has changed. */
bool fm_stage_settle_tally(fm_stage_run *run, const fm_share_tally *tally, fm_error *error);

/* After the first stage: the records in any task's share, and all those before this task's. */
bool fm_stage_records_of(fm_stage_run *run, uint64_t task, uint64_t *records, fm_error *error);
bool fm_stage_first_record(fm_stage_run *run, uint64_t *first, fm_error *error);

#endif
