/* The encode verb: a batch for each name, in the order of the input. */
#include "namebatch/batch.h"

#include <stdlib.h>

typedef struct {
    const fm_namebatch *job;
    fm_tally tally;
    fm_batch_writer out;
    uint64_t steps; /* 0 to suit each name */
    int32_t *ids;
    size_t capacity;
    uint16_t *narrow;
    size_t narrow_capacity;
} name_encoder;

static bool find_shape(const name_encoder *encoder, size_t length, fm_batch_shape *shape,
                       fm_error *error)
{
    return fm_batch_shape_make(shape, FM_MAX(encoder->job->batch_size, (uint64_t)1),
                               encoder->steps != 0 ? encoder->steps : length + 1, error);
}

static bool check_fit(const name_encoder *encoder, const fm_name *name, fm_batch_shape shape,
                      fm_error *error)
{
    const bool padded = encoder->job->layout == FM_BATCH_LAYOUT_PADDED;
    const size_t needed = padded ? name->length + 1 : (name->length + shape.rows - 1) / shape.rows;
    return needed <= shape.steps ||
           fm_fail_at(error, name->source, name->line,
                      "'%s' does not fit a batch of %zu by %zu; use --steps %zu or more",
                      FM_SHOW(name->text), shape.rows, shape.steps, needed);
}

static bool put_stream(name_encoder *encoder, const fm_name *name, fm_error *error)
{
    const size_t count = name->length + 1;
    if (!FM_RESERVE(encoder->ids, encoder->capacity, count) ||
        !FM_RESERVE(encoder->narrow, encoder->narrow_capacity, count)) {
        return fm_fail_memory(error);
    }
    fm_alphabet_encode(&encoder->tally.alphabet, name->text, encoder->ids);
    encoder->ids[name->length] = FM_ID_END;
    fm_values_store_ids((char *)encoder->narrow, FM_DTYPE_UINT16, encoder->ids, count);
    encoder->out.writer.count++;
    return fm_batch_check_narrow(name, error) &&
           fm_sink_write(&encoder->out.writer.output.sink,
                         (fm_span){(const char *)encoder->narrow, count * sizeof *encoder->narrow},
                         error);
}

static bool put_name(void *context, const fm_name *name, fm_error *error)
{
    name_encoder *encoder = context;
    if (encoder->job->tensors == FM_TENSOR_BIN) {
        return put_stream(encoder, name, error);
    }
    fm_batch_shape shape;
    if (!find_shape(encoder, name->length, &shape, error) ||
        !check_fit(encoder, name, shape, error)) {
        return false;
    }
    const bool padded = encoder->job->layout == FM_BATCH_LAYOUT_PADDED;
    const size_t cells = fm_batch_cells(shape);
    const size_t y_offset = padded ? cells : 1;
    if (!FM_RESERVE(encoder->ids, encoder->capacity, y_offset + cells)) {
        return fm_fail_memory(error);
    }
    int32_t *x = encoder->ids;
    int32_t *y = x + y_offset;
    if (padded) {
        /* The rows after the first are all padding, so the batch is filled as one long row. */
        fm_batch_pad_row(x, y, cells, y,
                         fm_alphabet_encode(&encoder->tally.alphabet, name->text, y));
    } else {
        memset(x, 0, (cells + 1) * sizeof *x);
        fm_alphabet_encode(&encoder->tally.alphabet, name->text, x);
    }
    return fm_batch_writer_put(&encoder->out, &(fm_batch){shape, x, y, name, name->length + padded},
                               error);
}

/* A table and an array have one shape throughout, which must suit the longest name. */
static bool needs_one_shape(const name_encoder *encoder)
{
    return encoder->job->tensors == FM_TENSOR_NPY ||
           (fm_format_is_table(fm_writer_format(&encoder->out.writer)) && encoder->job->steps == 0);
}

static bool put_kept(name_encoder *encoder, fm_error *error)
{
    const fm_tally *tally = &encoder->tally;
    const fm_name *longest = NULL;
    for (size_t i = 0; i < tally->kept_count; i++) {
        longest = i == 0 || tally->kept[i]->length > longest->length ? tally->kept[i] : longest;
    }
    fm_batch_shape shape;
    if (!find_shape(encoder, longest != NULL ? longest->length : 0, &shape, error) ||
        (longest != NULL && !check_fit(encoder, longest, shape, error))) {
        return false;
    }
    encoder->steps = needs_one_shape(encoder) ? shape.steps : encoder->steps;
    bool ok = fm_batch_writer_plan(&encoder->out, tally->kept_count, shape, error);
    for (size_t i = 0; ok && i < tally->kept_count; i++) {
        ok = put_name(encoder, tally->kept[i], error);
    }
    return ok;
}

bool fm_namebatch_encode(const fm_namebatch *job, fm_error *error)
{
    if (job->tensors == FM_TENSOR_BIN && (job->batch_size != 0 || job->steps != 0)) {
        return fm_fail_usage(error, "bin has each name once and no batches, so --batch-size and "
                                    "--steps have no use; use --to npy");
    }
    fm_namebatch streaming = *job;
    name_encoder encoder = {job, {.by_row = true, .context = &encoder}, .steps = job->steps};
    fm_batch_shape shape;
    streaming.input.before_wait = fm_output_wait_hook(&encoder.out.writer.output);
    bool ok =
        fm_batch_writer_open(&encoder.out, job, error) && find_shape(&encoder, 0, &shape, error);
    const bool gathers = ok && (needs_one_shape(&encoder) || job->min_count > 0);
    encoder.tally.visit = gathers ? NULL : put_name;
    ok = ok && fm_tally_read(&encoder.tally, &streaming, error) &&
         (!gathers || put_kept(&encoder, error)) && fm_writer_commit(&encoder.out.writer, error);
    if (ok) {
        fm_tally_note_ids(&encoder.tally);
    }
    free(encoder.ids);
    free(encoder.narrow);
    fm_tally_free(&encoder.tally);
    fm_batch_writer_close(&encoder.out);
    return ok;
}
