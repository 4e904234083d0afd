/*
 * A step of a chain: a verb, chunk or shuffle. It owns its settings and each thread's state. It is
 * given records and a place to put records, and knows nothing of what comes before or after it.
 *
 *     prepare, before any input is opened; begin, once the stream is known;
 *     on any thread and in any order: `work` on each record;
 *     if it is ordered, on the main thread: take, for each block in turn;
 *     merge for each thread's state; finish; release; commit; close, after a failure too.
 *
 * A step that is not ordered puts its records in `work`, and runs back to back with its neighbours
 * on one thread. An ordered one leaves results there, and puts its records in `take` and `finish`.
 * No result may depend on where blocks are cut, or on which thread had which record.
 *
 * A step's own type starts with an fm_chain_step, and is made by malloc.
 */
#ifndef FM_FLOW_STEP_H
#define FM_FLOW_STEP_H

#include "flow/block.h"
#include "flow/outlet.h"
#include "io/commit.h"

/* Where the work on one record goes. */
typedef struct {
    fm_outlet *out; /* these two are NULL in the work of an ordered step */
    fm_outlet *rejects;
    fm_buffer *results; /* for `take`; the driver checks that it did not fail */
    fm_span lasting;    /* a result may point into this, instead of holding a copy */
    uint64_t position;  /* of the record: the lower is the earlier */
} fm_targets;

/* All of it may be zero. An error is left to be located. */
typedef struct {
    bool (*record)(void *state, fm_decoder *decoder, const fm_targets *targets, fm_error *error);
    size_t state_size; /* zeroed bytes for each thread, which `start` sets up */
    bool (*start)(void *context, void *state, fm_error *error);
    void (*stop)(void *state); /* after a failure of `start` too */
    void *context;
} fm_record_work;

typedef struct fm_chain_step fm_chain_step;

/* Any may be NULL, but for `take` in an ordered step. */
typedef struct {
    bool (*prepare)(fm_chain_step *step, fm_error *error);
    /* `given` starts as a copy of step->stream, and ends as the stream of the step's records. */
    bool (*begin)(fm_chain_step *step, fm_stream *given, fm_error *error);
    bool (*take)(fm_chain_step *step, fm_record_batch *batch, fm_error *error);
    /* The input has nothing at hand, and will be waited for on this descriptor. */
    bool (*idle)(fm_chain_step *step, int descriptor, fm_error *error);
    bool (*merge)(fm_chain_step *step, void *state, fm_error *error);
    bool (*finish)(fm_chain_step *step, fm_error *error);
    /*
     * Puts what it would make of this record, if it dropped none. That leaves no trace in the step.
     * It shows the columns of an output that has got no record.
     */
    bool (*try_record)(fm_chain_step *step, fm_decoder *decoder, fm_outlet *out, fm_error *error);
    /* May free the records that it held, before the writers end, which can take memory too. */
    void (*release)(fm_chain_step *step);
    /* If it `writes_files`: commits them with the chain's others, and prints what it has to. */
    bool (*commit)(fm_chain_step *step, fm_commit *others, fm_error *error);
    void (*close)(fm_chain_step *step);
} fm_step_methods;

/* A file beside the output. */
typedef struct {
    const char *path;                  /* NULL for none */
    const fm_destination *destination; /* with its format worked out, for `begin`; or NULL */
    bool keeps_bytes;  /* it gets records of the step's own stream; `begin` may set it */
    bool stands;       /* it is committed although the step fails */
    fm_outlet *outlet; /* for the main thread; without a path, it leads nowhere */
} fm_side_output;

struct fm_chain_step {
    /* From its maker. */
    const fm_step_methods *methods;
    const char *name;
    size_t number;    /* from 1, for messages; 0 if the command has no other step */
    bool uses_memory; /* so -S is shared with it */

    /* From the driver, for `prepare`. */
    uint64_t memory;
    const char *scratch_folder;
    fm_destination destination; /* zero if a later step changes the records */
    const fm_input *next_input; /* how the next step would have files read; or NULL */
    fm_format table_wanted;     /* whose rows would be written with their bytes; or unknown */
    bool is_first;
    bool may_give_lists; /* see number_lists.h */

    /*
     * From `prepare`. It says in `input` how it would have files read. For any step but the first,
     * that has no files.
     */
    fm_input input;
    fm_record_work work;    /* `begin` may still set these two */
    fm_record_work compose; /* is done on the pool to each record that an ordered step puts */
    fm_side_output rejects;
    fm_side_output report;
    fm_format table_taken; /* as `table_wanted`, for the step before, unless it `can_keep_bytes` */
    bool is_ordered;
    bool needs_records;   /* in its batches, and not only the results */
    bool can_keep_bytes;  /* it only chooses, orders or repeats records */
    bool keeps_order;     /* it puts one record for each that it is given, in their order */
    bool is_blind;        /* it never looks into one */
    bool takes_lists;     /* see number_lists.h */
    bool reads_all_first; /* it puts no record before it has taken the last */
    bool may_stop;        /* see `has_enough` */
    bool must_finish;     /* it needs every record, even if a later step has had enough */
    bool writes_in_bulk;  /* so the main thread would wait for the writing */
    bool writes_files;    /* to `destination`, and puts no records */

    /* From the driver, for `begin` and after. */
    fm_stream stream;
    fm_outlet *out; /* for the main thread, if it is ordered */
    fm_reporter *reporter;
    uint64_t records; /* that have come to it, with those of the current batch */
    fm_record_place first;
    double seconds; /* on all threads together, if the chain is timed */
    bool can_read_again;

    /* From the step, at any time on the main thread. */
    bool has_enough;  /* it is given no more records, and the steps before it stop */
    bool reads_again; /* it is given all its records once more, and then finished again */
    fm_output_format *files_format; /* if it `writes_files` */
    uint64_t records_written;       /* if it `writes_files`; else the driver counts them */
};

#endif
