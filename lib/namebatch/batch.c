#include "namebatch/batch.h"

#include "json/write.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MOST_CELLS = 1 << 28,
    IDS_AT_ONCE = 4096,
    REPORT_EVERY = 1 << 20,
};

bool fm_batch_shape_make(fm_batch_shape *shape, uint64_t rows, uint64_t steps, fm_error *error)
{
    *shape = (fm_batch_shape){(size_t)rows, (size_t)steps};
    return (fm_uint128)rows * steps <= MOST_CELLS ||
           fm_fail_usage(error,
                         "a batch of %" PRIu64 " by %" PRIu64 " is over the limit of 2^28 (%d) "
                         "cells; lower --batch-size or --steps",
                         rows, steps, MOST_CELLS);
}

void fm_batch_pad_row(int32_t *x, int32_t *y, size_t steps, const int32_t *ids, size_t length)
{
    x[0] = FM_ID_END;
    for (size_t i = 0; i < length; i++) {
        x[i + 1] = y[i] = ids[i];
    }
    y[length] = FM_ID_END;
    for (size_t i = length + 1; i < steps; i++) {
        x[i] = FM_ID_END;
        y[i] = FM_ID_PADDING;
    }
}

bool fm_batch_writer_open(fm_batch_writer *out, const fm_namebatch *job, fm_error *error)
{
    *out = (fm_batch_writer){.tensors = job->tensors, .reporter = job->input.reporter};
    fm_destination destination = job->destination;
    const bool is_binary = job->tensors != FM_TENSOR_NONE;
    if (is_binary && destination.pretty) {
        return fm_fail_usage(error, "--pretty is for JSON output, and this is binary");
    }
    if (destination.format == FM_FORMAT_LINES) {
        return fm_fail_usage(error,
                             "batches are not lines; for names, pipe them into 'namebatch decode'");
    }
    if (job->tensors == FM_TENSOR_BIN && job->layout == FM_BATCH_LAYOUT_PADDED) {
        return fm_fail_usage(error,
                             "bin is one unbroken stream, so it cannot be padded; use --to npy");
    }
    /* The writer of JSON Lines adds nothing of its own, so binary data can go to its output. */
    destination.is_binary = is_binary;
    destination.format = is_binary ? FM_FORMAT_JSONL : destination.format;
    return fm_writer_open(&out->writer, &destination, error) &&
           (!is_binary || !isatty(out->writer.output.descriptor) ||
            fm_fail_usage(error, "binary output would garble the terminal; use -o FILE or a pipe"));
}

bool fm_batch_writer_plan(fm_batch_writer *out, uint64_t batches, fm_batch_shape shape,
                          fm_error *error)
{
    out->planned = batches;
    if (out->tensors != FM_TENSOR_NPY) {
        return true;
    }
    const uint64_t sizes[] = {batches, 2, shape.rows, shape.steps};
    fm_buffer_clear(&out->text);
    fm_npy_add_header(&out->text, FM_DTYPE_INT32, sizes, FM_COUNT(sizes));
    return fm_buffer_check(&out->text, error) &&
           fm_sink_write(&out->writer.output.sink, fm_buffer_span(&out->text), error);
}

static bool write_wide(fm_sink *sink, const int32_t *ids, size_t count, fm_error *error)
{
    for (size_t start = 0; start < count; start += IDS_AT_ONCE) {
        uint32_t block[IDS_AT_ONCE];
        const size_t size = FM_MIN(count - start, (size_t)IDS_AT_ONCE);
        fm_values_store_ids((char *)block, FM_DTYPE_INT32, ids + start, size);
        if (!fm_sink_write(sink, (fm_span){(const char *)block, size * sizeof *block}, error)) {
            return false;
        }
    }
    return true;
}

/* One row of x or y, or with no `ids` of the mask. */
static void add_row(fm_buffer *text, const fm_batch *batch, const int32_t *ids, size_t row)
{
    const size_t steps = batch->shape.steps;
    fm_buffer_add_byte(text, '[');
    if (ids != NULL) {
        fm_add_int32_list(text, ids + row * steps, steps);
    }
    for (size_t i = 0; ids == NULL && i < steps; i++) {
        fm_buffer_add(text, ",", i > 0);
        fm_buffer_add_byte(text, row * steps + i < batch->marked ? '1' : '0');
    }
    fm_buffer_add_byte(text, ']');
}

/* The whole tensor, or if `row` is not FM_NONE just that row. */
static void add_tensor(fm_buffer *text, const char *key, const fm_batch *batch, const int32_t *ids,
                       size_t row)
{
    fm_json_add_key(text, key);
    if (row != FM_NONE) {
        add_row(text, batch, ids, row);
        return;
    }
    for (row = 0; row < batch->shape.rows; row++) {
        fm_buffer_add_byte(text, row == 0 ? '[' : ',');
        add_row(text, batch, ids, row);
    }
    fm_buffer_add_byte(text, ']');
}

static bool put_object(fm_batch_writer *out, const fm_batch *batch, size_t row, fm_error *error)
{
    fm_buffer *text = &out->text;
    fm_buffer_clear(text);
    fm_buffer_add_byte(text, '{');
    if (batch->name != NULL) {
        fm_json_add_key(text, "name");
        fm_json_add_string(text, batch->name->text);
    }
    if (row != FM_NONE) {
        fm_json_add_key(text, "batch");
        fm_add_unsigned(text, out->batches);
        fm_json_add_key(text, "row");
        fm_add_unsigned(text, row);
    }
    add_tensor(text, "x", batch, batch->x, row);
    add_tensor(text, "y", batch, batch->y, row);
    if (batch->name != NULL) {
        add_tensor(text, "mask", batch, NULL, row);
    }
    fm_buffer_add_byte(text, '}');
    return fm_buffer_check(text, error) && fm_writer_put(&out->writer, fm_buffer_span(text), error);
}

/* The size of text is not known ahead, but batches are much alike. */
static void report_progress(fm_batch_writer *out)
{
    const uint64_t done = fm_sink_size(&out->writer.output.sink);
    if (out->planned > 0 && done >= out->report_at) {
        const fm_uint128 total = (fm_uint128)done * out->planned / out->batches;
        out->report_at = done + REPORT_EVERY;
        fm_report_progress(out->reporter, "writing", done,
                           total > UINT64_MAX ? 0 : (uint64_t)total);
    }
}

bool fm_batch_writer_put(fm_batch_writer *out, const fm_batch *batch, fm_error *error)
{
    bool ok = true;
    if (out->tensors == FM_TENSOR_NPY) {
        fm_sink *sink = &out->writer.output.sink;
        ok = write_wide(sink, batch->x, fm_batch_cells(batch->shape), error) &&
             write_wide(sink, batch->y, fm_batch_cells(batch->shape), error);
        out->writer.count++;
    } else if (fm_format_is_table(fm_writer_format(&out->writer))) {
        for (size_t row = 0; ok && row < batch->shape.rows; row++) {
            ok = put_object(out, batch, row, error);
        }
    } else {
        ok = put_object(out, batch, FM_NONE, error);
    }
    out->batches++;
    report_progress(out);
    return ok;
}

bool fm_batch_check_narrow(const fm_name *name, fm_error *error)
{
    return name->highest_id <= UINT16_MAX ||
           fm_fail_at(error, name->source, name->line,
                      "'%s' has the id %d, but bin is uint16 and holds at most 65535; use --vocab "
                      "FILE, --fold or --to npy",
                      FM_SHOW(name->text), name->highest_id);
}

void fm_batch_writer_close(fm_batch_writer *out)
{
    fm_writer_close(&out->writer);
    fm_buffer_free(&out->text);
}
