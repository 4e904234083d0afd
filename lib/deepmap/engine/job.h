/*
 * What a verb is, and what it has to work with. For each record a job finds the nodes that --at
 * picks and calls the verb's `record`, which by default walks the value (see walk.h) and puts the
 * result. A verb's errors name the path; the file and line are added for it.
 *
 * A verb's own options are parsed into its settings, which `prepare` completes and all jobs share.
 * Each thread has a job of its own, with its own state. One more, the lead, starts and finishes the
 * run on the main thread:
 *
 *     the lead: prepare, start, begin;
 *     each thread's job: start, begin, and `record` for any of the records;
 *     the lead: `decide` for each that was handed over; merge for each thread's job; finish.
 *
 * No result may depend on which job had which record. To say something of a record, report it to
 * job->reporter with fm_job_line and no source.
 */
#ifndef FM_DEEPMAP_ENGINE_JOB_H
#define FM_DEEPMAP_ENGINE_JOB_H

#include "deepmap/deepmap.h"
#include "flow/field.h"
#include "text/number.h"
#include "json/types.h"
#include "json/value.h"
#include "json/write.h"

typedef struct fm_job fm_job;

/* Where a node stands. All is zero for the record itself. */
typedef struct {
    const fm_json *parent;
    const fm_json *key; /* of the nearest member around it, whatever arrays lie between */
} fm_place;

typedef bool fm_job_step(fm_job *job, fm_error *error);
typedef bool fm_visit(fm_job *job, const fm_json *node, fm_place place, fm_error *error);
typedef bool fm_make(fm_job *job, const fm_json *node, fm_error *error);

typedef enum {
    FM_VERB_MAP,     /* each record stands alone, and only `record` puts any */
    FM_VERB_SUMMARY, /* only `finish` puts records */
    FM_VERB_KEYED,   /* `record` works out a key, and the lead decides by it, in order */
    FM_VERB_SERIAL,  /* the lead takes every record itself */
} fm_verb_kind;

typedef enum {
    FM_TO_OUTPUT,
    FM_TO_REJECTS, /* nowhere, without --rejects */
    FM_CHANNELS,
} fm_channel;

/* What becomes of the records' column types: see typing.h. */
typedef enum {
    FM_CHANGES_VALUES, /* each stays where it is, or goes where --as or --into says */
    FM_READS_TEXT,     /* the same, and a binary value that is picked is read as its text */
    FM_OVERWRITES_PICKS,
    FM_DROPS_PICKS,
    FM_KEEPS_PICKS,
    FM_MOVES_VALUES, /* whatever they are, so it can be tried on a specimen */
    FM_MAKES_RECORDS,
} fm_verb_effect;

/* Any member may be zero. A verb that walks has either `visit` or `make`. */
struct fm_deepmap_verb {
    size_t state_size;  /* of job->state, which starts zeroed */
    fm_job_step *start; /* reads the verb's arguments; the lead's, before any input is opened */
    fm_job_step *begin; /* once a table's header is known */
    fm_job_step *record;
    fm_visit *visit; /* keeps, descends into, replaces or drops a node */
    fm_make *make;   /* appends to job->out what takes a picked node's place */
    fm_job_step *finish;
    void (*stop)(void *state); /* frees what the state holds, after a failure too */
    fm_types types;            /* that it works on, unless --type narrows them */
    bool judges_records;       /* so one top-level array is most likely meant as many */
    bool keeps_records;        /* it puts some or all of them, unchanged */
    bool takes_batches;        /* it judges records, but is right about a lone array too */
    bool makes_rows; /* so for an output of many, it is meant for the elements of a lone array */
    bool opens_arrays;
    bool needs_only_picks; /* so a format that stores columns need not read the others */
    bool makes_lists;      /* by fm_job_add_list */
    bool uses_memory;      /* up to options->memory */
    bool picks_itself;     /* so job->picks is left to its `record` */
    bool converts;         /* so one record for an output of many is most likely a mistake */
    bool changes_types;    /* its results do not have the column types of its picks */
    bool spares_encoded;   /* it works on strings, but changes none that is base64 or a time */
    bool keeps_order;      /* its own `record` puts one record for each, as the walk does */
    fm_verb_kind kind;     /* the lead's `prepare` or `start` may change job->kind */
    fm_verb_effect effect; /* and job->effect */

    const char *into; /* what --into is if --at is given alone */

    /* Its options, and what is made once from them, such as a file's contents. */
    size_t settings_size;
    const fm_option *options;      /* with their offsets in the settings */
    const fm_option *more_options; /* likewise, for those that it shares with another verb */
    const fm_option_rule *rules;
    /* For options whose order matters: called after each that is given, the engine's too. */
    bool (*note_option)(void *settings, const char *name, fm_error *error);
    /* It may narrow job->types. */
    bool (*prepare)(fm_job *lead, void *settings, fm_error *error);
    void (*release)(void *settings); /* after a failure too */

    /* `record` is for fm_job_put_handed. An error is left to be located. */
    bool (*decide)(fm_job *lead, fm_span key, fm_span record, fm_error *error);

    /* Is shown a key a little before `decide`, so that it can fetch what that will need. */
    void (*expect)(const fm_job *lead, fm_span key);

    /* Adds what another job has gathered to the lead's state. */
    bool (*merge)(fm_job *lead, fm_job *other, fm_error *error);
};

/* Where a job's records go, and in which form: as compact JSON, or with their own bytes. */
typedef struct {
    fm_outlet *outlets[FM_CHANNELS];
    bool keeps_bytes[FM_CHANNELS];
    bool has_rejects;
    const fm_table_facts *table; /* if the bytes that are kept are its rows */
    fm_span row;                 /* the current one, as that table would have it */
    fm_buffer rewritten;
    const fm_targets *targets; /* for a thread's job */
    fm_outlet *report;         /* for the lead */
    const char *handed;        /* the record that it decides on, which lies in the batch */
} fm_routes;

/* What only the files of this folder read or change. */
typedef struct {
    fm_routes routes;
    bool met_array;         /* a whole file, whose elements were most likely meant as the records */
    bool finds_hidden;      /* it needs to know the values that are not what they seem */
    bool takes_specimen;    /* and no real record */
    bool met_other_leaf;    /* that the verb was most likely meant for, but cannot change */
    fm_json_list disguised; /* as fm_column_types_find gives them */
    fm_buffer lists;        /* that belong to job->out */

    const char *copied; /* the record's text before this has been dealt with */
    size_t next_pick;
    fm_json_list slices; /* see slices.h */
    size_t next_slice;
    fm_scanner inner; /* of `inner_text`, which stands for job->remade */
    fm_buffer inner_text;
} fm_engine_state;

struct fm_job {
    const fm_deepmap_verb *verb;
    const fm_deepmap_options *options;
    const fm_input *input;
    const fm_header *header; /* NULL unless the records start with a table's */
    const void *settings;
    fm_verb_kind kind;
    fm_verb_effect effect;
    const fm_column_types *column_types; /* of the records that it is given */
    fm_types types;
    size_t limit; /* on a record's size */
    void *state;
    fm_reporter *reporter;
    bool found_leaf;

    fm_decoder *decoder; /* of the current record */
    uint64_t position;   /* of that record: the lower is the earlier */

    /* For the lead alone. */
    uint64_t records;      /* all of them, in `finish` */
    fm_record_place place; /* of the record that it takes or decides on, or with no source */
    bool draws;            /* set by `start`: it puts lines of plain text, by fm_job_put_lines */
    bool needs_rest;       /* set by `start`: so a large object is not opened at its list */
    bool sees_array;       /* set by `start`: a file that is one array is one record all the same */
    bool makes_integers;   /* set by `start`: of the floats that it works on */
    bool must_finish;      /* set by `start`: see fm_chain_step */
    bool report_stands;    /* set before a failure: the file of --report is kept all the same */

    fm_field *selectors; /* one for each --at */
    size_t selector_count;
    const fm_json *root;
    fm_json_list picks;      /* in the order of the text */
    fm_json_list companions; /* picks that the verb has added, and that keep their names */
    fm_json_list binary;     /* as fm_column_types_find gives them */
    fm_path_trail trail;
    fm_json_index index; /* of the current record, for all paths into it */

    fm_buffer out;
    const fm_json *remade;      /* the pick that the node given to `make` stands for, or NULL */
    struct fm_renamer *renamer; /* if keys are renamed */
    struct fm_exec *exec;       /* if a program of the user's has a part */

    /* For any use within one call of a verb; the job checks that they did not fail. */
    fm_buffer decoded;
    fm_buffer scratch;

    fm_engine_state engine;
};

/*
 * For the engine. A job starts as a copy of a model that has not been opened. fm_job_start opens it
 * and calls the verb's `start` and `begin`, silently. Close the job after a failure too.
 */
bool fm_job_open(fm_job *job, const fm_job *model, fm_error *error);
bool fm_job_start(fm_job *job, const fm_job *model, fm_error *error);
bool fm_job_take_record(fm_job *job, fm_decoder *decoder, fm_error *error);
bool fm_job_merge(fm_job *lead, fm_job *other, fm_error *error);
void fm_job_close(fm_job *job);

/* Puts what the verb makes of this one record. No other job knows of that. */
bool fm_job_try(fm_job model, fm_decoder *decoder, fm_outlet *out, fm_error *error);

/* Sets routes.row. One of a later file is rewritten if that has other separators or quotes. */
bool fm_routes_take_row(fm_routes *routes, fm_decoder *decoder, fm_error *error);

/* Has the lead decide on all the records that were handed over in a batch. */
bool fm_routes_decide(fm_job *lead, fm_record_batch *batch, fm_error *error);

/* The current record's line, as job->reporter counts them. */
static inline uint64_t fm_job_line(const fm_job *job)
{
    return job->decoder->record->line;
}

/* Each puts a record: a valid, compact JSON text, or a node. */
bool fm_job_put(fm_job *job, fm_span json, fm_error *error);
bool fm_job_put_node(fm_job *job, const fm_json *node, fm_error *error);

/* Puts the current record as it came, to the output or to either channel. */
bool fm_job_pass(fm_job *job, fm_error *error);
bool fm_job_pass_to(fm_job *job, fm_channel channel, fm_error *error);

/* Leaves the current record, with this key, to the lead's `decide`. */
void fm_job_hand_over(fm_job *job, fm_span key);

/* For the lead: puts such a record, or a copy of it. */
bool fm_job_put_handed(fm_job *lead, fm_channel channel, fm_span record, fm_error *error);

/* For the lead: writes a record to the file of --report, or nowhere if there is none. */
bool fm_job_report(fm_job *lead, fm_span json, fm_error *error);

/* For the lead of a verb that `draws`: puts each of these lines. */
bool fm_job_put_lines(fm_job *lead, fm_span lines, fm_error *error);

/* For the lead: sends on all that it has put. */
bool fm_job_flush(fm_job *lead, fm_error *error);

/* Appends an array of integers to job->out. It stays binary if a later step can use it so. */
void fm_job_add_list(fm_job *job, const int32_t *values, size_t count);

/* Puts job->out, and clears it. */
bool fm_job_emit(fm_job *job, fm_error *error);

/* Refuses to let job->out grow by this much if that is past the limit on a record. */
bool fm_job_allow(const fm_job *job, uint64_t count, uint64_t size, fm_error *error);

/* The text that all values equal to this one share. It is put in job->scratch. */
static inline fm_span fm_job_canonical(fm_job *job, const fm_json *node)
{
    fm_buffer_clear(&job->scratch);
    fm_column_types_canonical(node == job->root ? job->column_types : NULL, node, &job->scratch);
    return fm_buffer_span(&job->scratch);
}

fm_shown fm_job_path(fm_job *job, const fm_json *node);

/* The error "at PATH: VALUE " and then the cause. */
void fm_job_blame(fm_job *job, const fm_json *node, fm_error *error, const char *format, ...)
    FM_PRINTF(4, 5);
#define fm_refuse(job, node, error, ...) (fm_job_blame(job, node, error, __VA_ARGS__), fm_failed())

/* Puts "at PATH: " before an error that does not say where it is, and is false. */
bool fm_job_locate(fm_job *job, const fm_json *node, fm_error *error);

/* For a pick of a type that the verb cannot use: null stays, and all else is refused. */
bool fm_keep_null(fm_job *job, const fm_json *node, const char *cause, fm_error *error);

/* JSON from the command line. `name` is the option's or verb's; bad JSON is a usage error. */
const fm_json *fm_parse_argument(fm_scanner *scanner, const char *name, const char *text,
                                 fm_error *error);

/* The same, for a value to compare with: appends its canonical text. */
bool fm_canonical_argument(const char *name, const char *text, fm_buffer *out, fm_error *error);

/* Whether one of these paths starts in an array, as .[0] does. */
bool fm_starts_in_array(fm_texts paths);

/* Text from the command line that will stand in JSON must be UTF-8. */
bool fm_check_argument(const char *name, const char *text, fm_error *error);

/* A file that holds one object. A zeroed one is ready; free it after a failure too. */
typedef struct {
    fm_buffer text;
    fm_scanner scanner;
} fm_object_file;

const fm_json *fm_object_file_read(fm_object_file *file, const char *path, size_t limit,
                                   fm_error *error);
void fm_object_file_free(fm_object_file *file);

#endif
