/*
 * A block is a portion of whole records together with the result of working on them: outputs,
 * messages, counts and the first error. No result may depend on where blocks are cut.
 *
 * A block is worked on in turns. One turn nearly always does it all; a turn ends early when its
 * result has grown large, and the next begins once that has been committed.
 */
#ifndef FM_FLOW_BLOCK_H
#define FM_FLOW_BLOCK_H

#include "base/buffer_list.h"
#include "format/decoder.h"
#include "os/pool.h"

enum {
    FM_BLOCK_OUTPUTS = 4,
};

typedef struct fm_block {
    fm_task task;
    fm_portion portion;
    uint64_t number; /* from 0, in the order of the input */

    /* The turn's result. What the outputs and counts mean is up to the work. */
    size_t first; /* its records are the portion's from here up to `end`, unless forgotten */
    size_t end;
    uint64_t record_count;
    uint64_t first_line; /* of its first record */
    fm_buffer outputs[FM_BLOCK_OUTPUTS];
    uint64_t counts[FM_BLOCK_OUTPUTS];
    fm_buffer_list copies; /* that its outputs point to */
    double seconds;
    bool pauses;           /* set by the work: the turn ends after this record */
    uint64_t stamp;        /* see fm_work */
    void *extra;           /* see fm_work */
    fm_reporter reporter;  /* give it a record's line and no source */
    uint64_t lines_before; /* known once it is committed: add it to a record's line */

    /* From the source of blocks. */
    uint64_t bytes;    /* of input that it stands for, with any header before it */
    uint64_t position; /* of its end in all the input as stored, for progress */
    bool ends_file;    /* then it holds at most a last line that had no line end */
    bool checks_last_line;
    fm_source *closes;   /* if not NULL, a file that the blocks up to this one still read */
    bool has_fault;      /* `error` follows its records */
    fm_buffer_list held; /* what its records point to, if it has no text */

    /* For the pipeline. */
    struct fm_pipeline *pipeline;
    bool is_lent; /* a later block points into its memory */
    bool is_started;
    bool is_finished;
    bool failed;
    size_t weight; /* its text's size, unless the source sets it */
    size_t extra_size;
    size_t worked;
    fm_buffer log;
    fm_buffer set_aside; /* the line and size of each bad record as two uint64_t, then its bytes */
    fm_error error;
} fm_block;

/* What is done to each record on the pool's threads. All but `record` may be zero. */
typedef struct {
    /* It adds to the block's result. An error is left to be located, and ends the input there. */
    bool (*record)(void *scratch, fm_decoder *decoder, fm_block *block, fm_error *error);

    /* Each thread has `scratch_size` zeroed bytes, which `start` sets up before its first record,
     * and anew after an error. */
    size_t scratch_size;
    bool (*start)(void *context, void *scratch, fm_error *error);
    void (*stop)(void *scratch); /* after a failure of `start` too */
    void *context;

    /* Called on the main thread before each turn, to tell the work how things stand there. */
    uint64_t (*stamp)(void *context);
    bool forgets_records; /* the commit needs only the outputs */

    /* Goes over the result of a turn that had no error, on its thread. Only memory may fail. */
    bool (*review)(void *scratch, fm_block *block, fm_error *error);

    size_t extra_size; /* zeroed bytes in each block, which last through all its turns */
} fm_work;

/* What one thread keeps from block to block. */
typedef struct {
    _Alignas(128) fm_decoder decoder;
    void *scratch;
} fm_block_worker;

/* Does the next turn. */
void fm_block_work(fm_block *block, const fm_work *work, fm_block_worker *worker);

/* It is empty and ready afterwards. */
void fm_block_worker_free(fm_block_worker *worker, const fm_work *work);

/* The bytes of its result, but for its short lists. */
static inline size_t fm_block_result_size(const fm_block *block)
{
    return block->outputs[0].size + block->outputs[1].size + block->outputs[2].size +
           block->copies.size + block->log.size + block->set_aside.size;
}

/* Gives away the memory of its first output and its copies, and after its last turn of its text. */
bool fm_block_give_memory(fm_block *block, fm_buffer_list *list);

/* Each empties the block: of its turn's result, or of all. */
void fm_block_clear_result(fm_block *block);
void fm_block_clear(fm_block *block);

void fm_block_free(fm_block *block);

/* Work that only checks that each record can be decoded. */
extern const fm_work fm_work_of_checking;

/* Counts the records that are set aside. Its details are the first one's fault. */
extern const fm_notice fm_bad_records_notice;

/* Takes a value that the work added to an output off the start of what is left of that. */
static inline void fm_result_take(fm_span *rest, void *value, size_t size)
{
    memcpy(value, rest->data, size);
    *rest = (fm_span){rest->data + size, rest->size - size};
}

/* The same for a span of any size. */
static inline void fm_result_add_span(fm_buffer *output, fm_span span)
{
    fm_buffer_add(output, &span.size, sizeof span.size);
    fm_buffer_add_span(output, span);
}

static inline fm_span fm_result_take_span(fm_span *rest)
{
    size_t size = 0;
    fm_result_take(rest, &size, sizeof size);
    const fm_span span = {rest->data, size};
    *rest = fm_span_after(*rest, size);
    return span;
}

#endif
