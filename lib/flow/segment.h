/*
 * A segment is the part of a chain that one block goes through on one thread: any number of steps
 * that map records, and then the work of an ordered step or of the writer. Each of those is a
 * station. The first segment's blocks come from the reader. Each later one has a link, which makes
 * blocks of what the ordered step before it puts.
 *
 * This header is for the driver alone.
 */
#ifndef FM_FLOW_SEGMENT_H
#define FM_FLOW_SEGMENT_H

#include "flow/chain.h"
#include "flow/reader.h"

/* A block's outputs. */
enum {
    FM_RESULTS,   /* of the ordered step's work, or the text for the writer */
    FM_LIST,      /* of the records that reached that step, or of the runs of that text */
    FM_SIDE_TEXT, /* for all side outputs; the last has its runs */
};

typedef struct {
    fm_chain_step *step;
    const fm_record_work *work;
    const fm_stream *stream; /* that comes to it */
    bool is_step;            /* else it only composes or relays the records of `step` */
    fm_writer *rejects;      /* or NULL */
} fm_station;

/* What a block has to say of each station. */
typedef struct {
    uint64_t records; /* in all its turns */
    uint64_t counted; /* of those, by the main thread */
    uint64_t first_line;
    double seconds; /* here and at later stations, since it was last counted */
    bool failed;
} fm_station_tally;

typedef struct fm_segment fm_segment;

typedef struct {
    fm_outlet outlet;
    fm_segment *segment;
    fm_pipeline *pipeline;
    fm_input input;
    fm_portion staged; /* the records of the next block */
    fm_buffer_list held;
    size_t weight;
    bool is_full;
    bool borrows; /* from the block that the step before is taking */
    bool has_borrowed;
    uint64_t count;
    double seconds; /* spent on later segments */
    char name[64];  /* for the records that have no place */
} fm_link;

struct fm_segment {
    fm_station *stations;
    size_t station_count;
    fm_chain_step *ordered; /* that takes its blocks; or NULL, and then */
    fm_writer *writer;      /* does */
    fm_chain_step relay;    /* is `ordered` where a segment must end after a step that maps */
    fm_segment *next;       /* or NULL */
    fm_link link;           /* that leads to it */
    fm_reporter *reporter;
    fm_reporter own_reporter; /* its cases go unsaid if a later step cuts it short */
    fm_decoder decoder;
    struct fm_running_chain *run;
    bool is_timed;
    bool is_stopped;   /* it takes no more blocks */
    bool is_abandoned; /* and its ordered step is not finished */
};

/* segment_work.c: what the pool does to a block. */
fm_work fm_segment_work(fm_segment *segment);

/* A station's state in a thread's scratch for that work. */
void *fm_segment_state(void *scratch, size_t station);

/* Where a thread is at work. */
typedef struct {
    fm_block *block;
    uint64_t line;
} fm_work_place;

/* Makes `text` a copy in the list, which as JSON gets its line end. False without memory. */
static inline bool fm_copy_record(fm_buffer_list *list, fm_put_kind kind, fm_span *text)
{
    const size_t line_end = kind == FM_PUT_JSON;
    char *copy = fm_buffer_list_add(list, text->size + line_end);
    if (copy != NULL) {
        memcpy(copy, text->data, text->size);
        memcpy(copy + text->size, "\n", line_end);
        *text = (fm_span){copy, text->size + line_end};
    }
    return copy != NULL;
}

/* encoded_runs.c: an outlet on the pool that encodes for a writer, and the writing of that. */
typedef struct {
    fm_outlet outlet;
    fm_writer *writer;
    const fm_work_place *place;
    size_t output; /* of the block, for the text; the next is for the runs */
    uint64_t bit;  /* of the block's stamp, which is set while the writer awaits its first record */
    fm_encoder encoder;
    fm_buffer text;
} fm_run_encoder;

fm_outlet *fm_run_encoder_start(fm_run_encoder *self, fm_writer *writer, const fm_work_place *place,
                                size_t output, size_t bit);
void fm_run_encoder_free(fm_run_encoder *self);

/* After a failure, `line` is that of the record in the block, if one is to blame. */
bool fm_write_runs(const fm_block *block, size_t output, uint64_t *line, fm_error *error);

/* link.c. Close the link after a failure too. */
bool fm_link_open(fm_segment *segment, const fm_chain_step *before, fm_error *error);

/* Keeps the memory of a block that the step before has taken, if later records point into it. */
bool fm_link_keep(fm_link *link, fm_block *block, fm_error *error);

/* Has the segment take all that has been put. */
bool fm_link_drain(fm_link *link, fm_error *error);
void fm_link_close(fm_link *link);

/* chain.c: what the main thread does with a block that the pool has worked on. */
bool fm_segment_take(fm_segment *segment, fm_pipeline *pipeline, fm_block *block, fm_error *error);

/* The same with a pipeline's error, which is about `block` if that is not NULL. Returns false. */
bool fm_segment_fail(fm_segment *segment, const fm_block *block, const fm_error *error);

/* Sends on all that its ordered step or its writer holds, before a wait. */
bool fm_segment_flush(fm_segment *segment, fm_error *error);

#endif
