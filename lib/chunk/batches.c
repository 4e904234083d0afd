#include "chunk/chunk_step.h"
#include "chunk/measure.h"
#include "store/sort/sorter.h"

#include <inttypes.h>

enum {
    /* A shorter batch leaves whole or not at all; a longer one is not kept in memory. */
    LONGEST_HELD = 1 << 20,
};

typedef struct {
    fm_chunk_step base;
    fm_limits limits;
    fm_group group;
    fm_buffer line;
    fm_measuring measuring;
    fm_sorter window; /* each item is a record, as it is put aside */
    fm_buffer item;
    fm_buffer sizes; /* under --step: a size_t for each value in the line */
    fm_column_types *types;
} batcher;

static bool write_line(batcher *batches, bool is_end, fm_error *error)
{
    fm_outlet *out = batches->base.step.out;
    const fm_span text = fm_buffer_span(&batches->line);
    fm_buffer_clear(&batches->line);
    return fm_buffer_check(&batches->line, error) &&
           (is_end ? fm_put_record(out, text, false, error) : fm_put_joined(out, text, 0, error));
}

/* The group has counted the value already. */
static bool add_value(batcher *batches, fm_span value, fm_error *error)
{
    fm_buffer_add_byte(&batches->line, batches->group.records == 1 ? '[' : ',');
    fm_buffer_add_span(&batches->line, value);
    if (batches->line.size < LONGEST_HELD || batches->base.job.drop_last) {
        return true;
    }
    if (fm_outlet_takes_parts(batches->base.step.out)) {
        return write_line(batches, false, error);
    }
    return batches->line.size <= batches->base.step.input.max_record ||
           fm_refuse_long_record(batches->base.step.input.max_record, error);
}

static bool close_batch(batcher *batches, fm_error *error)
{
    fm_group_clear(&batches->group);
    fm_buffer_add_text(&batches->line, "]\n");
    return write_line(batches, true, error);
}

static inline bool take_sized(batcher *batches, const fm_sized_record *sized, fm_error *error)
{
    const fm_limits *limits = &batches->limits;
    fm_group *group = &batches->group;
    return (fm_group_fits(limits, group, sized) || close_batch(batches, error)) &&
           fm_group_add(limits, group, sized, error) && add_value(batches, sized->bytes, error) &&
           (group->records < limits->records || close_batch(batches, error));
}

static bool open_window(batcher *batches, fm_error *error)
{
    const fm_chunk_job *job = &batches->base.job;
    const fm_sorter_options options = {job->memory, job->scratch_folder, 0};
    return job->window == 0 || fm_sorter_open(&batches->window, &options, error);
}

static bool empty_window(batcher *batches, fm_error *error)
{
    fm_sorted item;
    fm_next next = FM_NEXT_END;
    while ((next = fm_sorter_next(&batches->window, &item, error)) == FM_NEXT_ITEM) {
        const fm_sized_record sized = fm_sized_record_of(item.bytes, batches->limits.budget_count);
        if (!take_sized(batches, &sized, error)) {
            return false;
        }
    }
    fm_sorter_close(&batches->window);
    return next == FM_NEXT_END;
}

/* The first budget of --padded, which follows those of --sum, gives the order. */
static bool hold_sized(batcher *batches, const fm_sized_record *sized, fm_error *error)
{
    const fm_chunk_job *job = &batches->base.job;
    fm_buffer *item = &batches->item;
    fm_buffer_clear(item);
    fm_buffer_add(item, &sized->measures, fm_measures_size(batches->limits.budget_count));
    fm_buffer_add_span(item, sized->bytes);
    return fm_buffer_check(item, error) &&
           fm_sorter_add(&batches->window, sized->measures.amounts[job->sums.count],
                         fm_buffer_span(item), false, error) &&
           (batches->base.count % job->window != 0 ||
            (empty_window(batches, error) && open_window(batches, error)));
}

/* Under --step the line keeps the values that the next batch shares with the last. */
static bool slide(batcher *batches, const fm_sized_record *sized, fm_error *error)
{
    const fm_chunk_job *job = &batches->base.job;
    fm_buffer *line = &batches->line;
    fm_buffer *sizes = &batches->sizes;
    if (job->step > job->records && (batches->base.count - 1) % job->step >= job->records) {
        return true;
    }
    const size_t size = sized->bytes.size + 1;
    fm_buffer_add(sizes, &size, sizeof size);
    fm_buffer_add_byte(line, ',');
    fm_buffer_add_span(line, sized->bytes);
    if (line->size >= batches->base.step.input.max_record) {
        return fm_refuse_long_record(batches->base.step.input.max_record, error);
    }
    if (sizes->size / sizeof size < job->records) {
        return fm_buffer_check(sizes, error) && fm_buffer_check(line, error);
    }
    fm_buffer_add_text(line, "]\n");
    if (!fm_buffer_check(line, error)) {
        return false;
    }
    line->data[0] = '[';
    const fm_span text = fm_buffer_span(line);
    const bool ok = fm_put_record(batches->base.step.out, text, false, error);
    const size_t count = FM_MIN(job->step, job->records);
    size_t gone = 0;
    for (size_t i = 0; i < count; i++) {
        gone += ((const size_t *)(const void *)sizes->data)[i];
    }
    line->size -= gone + 2;
    memmove(line->data, line->data + gone, line->size);
    sizes->size -= count * sizeof size;
    memmove(sizes->data, sizes->data + count * sizeof size, sizes->size);
    return ok;
}

static void note_unused(const fm_chunk_step *base)
{
    const fm_chunk_job *job = &base->job;
    const uint64_t left =
        base->count < job->records ? base->count : (base->count - job->records) % job->step;
    if (left > 0) {
        fm_report(base->step.reporter, FM_NOTE, NULL, 0,
                  "left out %" PRIu64 " record%s at the end, too few for a full batch", left,
                  fm_plural(left));
    }
}

static inline bool take_record(fm_chunk_step *base, fm_record_batch *batch, fm_error *error)
{
    batcher *batches = (batcher *)base;
    fm_measured record;
    return fm_measured_take(&batches->measuring, batch, &record, error) &&
           (base->job.step != 0     ? slide
            : base->job.window != 0 ? hold_sized
                                    : take_sized)(batches, &record.sized, error);
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    return fm_chunk_step_take((fm_chunk_step *)step, batch, take_record, error);
}

static bool finish(fm_chain_step *step, fm_error *error)
{
    batcher *batches = (batcher *)step;
    const fm_chunk_job *job = &batches->base.job;
    if (!fm_chunk_step_check_count(&batches->base, error)) {
        return false;
    }
    if (job->window != 0 && !empty_window(batches, error)) {
        return false;
    }
    if (job->step != 0) {
        note_unused(&batches->base);
    }
    fm_span value;
    for (size_t position = 0; fm_group_pad(&batches->limits, &batches->group, &position, &value);) {
        if (!add_value(batches, value, error)) {
            return false;
        }
    }
    const bool dropped = job->drop_last && fm_group_is_short(&batches->limits, &batches->group);
    return batches->group.records == 0 || dropped || close_batch(batches, error);
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    batcher *batches = (batcher *)step;
    fm_chunk_step_prepare(&batches->base);
    batches->measuring = (fm_measuring){&batches->base.job, &batches->limits, .format = NULL};
    step->input.doubts_lone_record = step->input.needs_many_records = true;
    if (!fm_limits_set(&batches->limits, &batches->base.job, error)) {
        return false;
    }
    batches->limits.overhead = strlen("]\n");
    step->work = fm_measuring_work(&batches->measuring);
    return fm_measuring_check(&batches->measuring, error);
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    fm_chunk_step_begin((fm_chunk_step *)step);
    fm_stream_compose(given);
    given->origin.keeps_records = false;
    batcher *batches = (batcher *)step;
    const bool ok = fm_column_types_of_lists(given->origin.types, &batches->types, error);
    given->origin.types = batches->types;
    return ok && open_window(batches, error);
}

static void close_step(fm_chain_step *step)
{
    batcher *batches = (batcher *)step;
    fm_column_types_free(batches->types);
    fm_limits_free(&batches->limits);
    fm_buffer_free(&batches->group.held);
    fm_buffer_free(&batches->line);
    fm_sorter_close(&batches->window);
    fm_buffer_free(&batches->item);
    fm_buffer_free(&batches->sizes);
}

fm_chain_step *fm_chunk_batches(const fm_chunk_job *job)
{
    static const fm_step_methods methods = {prepare, begin, take, .finish = finish,
                                            .close = close_step};
    return fm_chunk_step_new(&methods, sizeof(batcher), job, job->window != 0);
}
