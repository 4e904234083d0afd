/*
 * Writing batches of ids as JSON, as a table with a row for each of theirs, or as one NumPy array;
 * and writing ids as a bare stream of uint16.
 *
 *     fm_batch_writer out;
 *     ok = fm_batch_writer_open(&out, job, error) && fm_batch_writer_plan(&out, ...) &&
 *          fm_batch_writer_put(&out, &batch, error) && ... && fm_writer_commit(&out.writer, error);
 *     fm_batch_writer_close(&out);
 */
#ifndef FM_NAMEBATCH_BATCH_H
#define FM_NAMEBATCH_BATCH_H

#include "namebatch/tally.h"

typedef struct {
    size_t rows;
    size_t steps;
} fm_batch_shape;

static inline size_t fm_batch_cells(fm_batch_shape shape)
{
    return shape.rows * shape.steps;
}

/* Refuses more than 2^28 cells. */
bool fm_batch_shape_make(fm_batch_shape *shape, uint64_t rows, uint64_t steps, fm_error *error);

typedef struct {
    fm_batch_shape shape;
    const int32_t *x; /* row after row */
    const int32_t *y;
    const fm_name *name; /* NULL unless this is the batch of one name, which has a mask too */
    size_t marked;       /* the cells at the start where the mask is 1 */
} fm_batch;

/* Fills a row of x and y with a name as the padded layout has it. `steps` is above `length`. */
void fm_batch_pad_row(int32_t *x, int32_t *y, size_t steps, const int32_t *ids, size_t length);

typedef struct {
    fm_writer writer;
    fm_tensor_layout tensors;
    fm_reporter *reporter;
    uint64_t batches; /* written so far */
    uint64_t planned; /* 0 if unknown */
    uint64_t report_at;
    fm_buffer text;
} fm_batch_writer;

/* Refuses binary output to a terminal. Close the writer after a failure too. */
bool fm_batch_writer_open(fm_batch_writer *out, const fm_namebatch *job, fm_error *error);

/* Says what will follow, all of one shape. Only npy cannot do without. */
bool fm_batch_writer_plan(fm_batch_writer *out, uint64_t batches, fm_batch_shape shape,
                          fm_error *error);

bool fm_batch_writer_put(fm_batch_writer *out, const fm_batch *batch, fm_error *error);

/* For --to bin: refuses a name with an id above 65535. */
bool fm_batch_check_narrow(const fm_name *name, fm_error *error);

void fm_batch_writer_close(fm_batch_writer *out);

#endif
