/*
 * chunk with -o. Exact splits need two passes, one to count and one to write. Regular files are
 * simply read again; anything else is put aside on a spool the first time.
 */
#include "chunk/chunk_step.h"
#include "chunk/measure.h"
#include "chunk/router.h"
#include "chunk/split/plan.h"
#include "format/tensor/file.h"

typedef struct {
    fm_chunk_step base;
    const fm_chunk_job *job;
    fm_template template;
    fm_output_format format;
    fm_limits limits;
    fm_measuring measuring;
    fm_keys keys;
    fm_plan plan;
    fm_in_order in_order; /* takes the place of the plan, but for its shares */
    fm_tensor_files tensors;
    fm_router router;
    fm_spool spool;
    bool only_cuts;
    bool is_second_pass;
    uint64_t written;      /* in the second pass */
    uint64_t checksums[2]; /* of each pass, to notice a file that changed between them */
} file_run;

static bool has_splits(const fm_chunk_job *job)
{
    return job->split != NULL || job->folds != 0;
}

static bool check_template(const fm_template *template, const fm_chunk_job *job, fm_error *error)
{
    const struct {
        fm_slot slot;
        bool is_used;
        const char *options;
    } slots[] = {
        {FM_SLOT_NUMBER, fm_chunk_has_limit(job) || job->parts != 0, NULL},
        {FM_SLOT_SPLIT, has_splits(job), "--split or --folds"},
        {FM_SLOT_FOLD, job->folds != 0, "--folds"},
        {FM_SLOT_KEY, job->by != NULL, "--by"},
    };
    for (size_t i = 0; i < FM_COUNT(slots); i++) {
        const char *name = fm_slot_name(slots[i].slot);
        if (slots[i].is_used && !template->has[slots[i].slot]) {
            return fm_fail_usage(error, "the template '%s' needs %s, to tell the files apart",
                                 template->text, name);
        }
        if (!slots[i].is_used && template->has[slots[i].slot] && slots[i].options != NULL) {
            return fm_fail_usage(error, "%s in the template needs %s", name, slots[i].options);
        }
    }
    return true;
}

static inline bool take_measured(file_run *run, fm_record_batch *batch, fm_measured *record,
                                 fm_error *error)
{
    if (!fm_measured_take(&run->measuring, batch, record, error)) {
        return false;
    }
    if (run->measuring.checksums) {
        uint64_t *checksum = &run->checksums[run->is_second_pass];
        *checksum = *checksum * FM_RANDOM_STEP + record->checksum;
    }
    return (run->job->tensor.field == NULL ||
            fm_tensor_files_admit(&run->tensors, record->sized.bytes, error)) &&
           (run->job->by == NULL ||
            fm_keys_find(&run->keys, &record->key, &record->sized.measures.key, error)) &&
           (run->format.packs == NULL || run->is_second_pass ||
            fm_output_format_show(&run->format, batch, batch->record + 1, error));
}

static bool put_rest_of_batch(file_run *run, fm_record_batch *batch, fm_error *error)
{
    const uint64_t allowed = FM_MIN(run->job->take, run->job->expect) - run->base.count;
    size_t count = (size_t)FM_MIN((uint64_t)(batch->end - batch->record) - 1, allowed);
    const bool ok = fm_router_put_more(&run->router, batch->record + 1, &count, error);
    batch->record += count;
    run->base.count += count;
    return ok;
}

static inline bool write_at_once(fm_chunk_step *base, fm_record_batch *batch, fm_error *error)
{
    file_run *run = (file_run *)base;
    fm_measured record;
    return take_measured(run, batch, &record, error) &&
           fm_router_put(&run->router, &record.sized,
                         run->job->stable ? fm_plan_hash(&run->plan, &record.labels) : 0, error) &&
           (!run->only_cuts || put_rest_of_batch(run, batch, error));
}

static bool put_aside(file_run *run, const fm_sized_record *sized, fm_error *error)
{
    const fm_span parts[] = {
        {(const char *)&sized->measures, fm_measures_size(run->limits.budget_count)}, sized->bytes};
    return fm_spool_add_frame(&run->spool, parts, FM_COUNT(parts), error);
}

static inline bool count_record(fm_chunk_step *base, fm_record_batch *batch, fm_error *error)
{
    file_run *run = (file_run *)base;
    fm_measured record;
    return take_measured(run, batch, &record, error) &&
           (run->job->in_order
                ? fm_in_order_note(&run->in_order, record.labels.groups, batch, error)
                : fm_plan_note(&run->plan, &record.labels, error)) &&
           (base->step.can_read_again || put_aside(run, &record.sized, error));
}

static bool put_planned(file_run *run, const fm_sized_record *sized, fm_error *error)
{
    if (run->job->in_order) {
        return fm_router_put_placed(&run->router, sized, fm_in_order_next(&run->in_order), error);
    }
    size_t split = 0;
    return fm_plan_next(&run->plan, &split, error) &&
           fm_router_put(&run->router, sized, split, error);
}

static bool write_from_spool(file_run *run, fm_error *error)
{
    bool ok = true;
    for (uint64_t i = 0; ok && i < run->base.count; i++) {
        fm_span frame;
        ok = fm_spool_next_frame(&run->spool, &frame, error);
        if (ok) {
            const fm_sized_record sized = fm_sized_record_of(frame, run->limits.budget_count);
            ok = put_planned(run, &sized, error);
        }
        if (i % 1024 == 0) {
            fm_report_progress(run->base.step.reporter, "writing", run->spool.next,
                               fm_spool_size(&run->spool));
        }
    }
    fm_spool_free(&run->spool);
    return ok;
}

static bool write_read_again(file_run *run, fm_record_batch *batch, fm_error *error)
{
    for (; batch->record < batch->end; batch->record++) {
        fm_measured record;
        if (!take_measured(run, batch, &record, error) || !put_planned(run, &record.sized, error)) {
            return false;
        }
        if (++run->written == run->base.count) {
            run->base.step.has_enough = true;
            break;
        }
    }
    return true;
}

static bool has_two_passes(const fm_chunk_job *job)
{
    return has_splits(job) && !job->stable;
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    file_run *run = (file_run *)step;
    return run->is_second_pass        ? write_read_again(run, batch, error)
           : has_two_passes(run->job) ? fm_chunk_step_take(&run->base, batch, count_record, error)
                                      : fm_chunk_step_take(&run->base, batch, write_at_once, error);
}

static bool end_first_pass(file_run *run, fm_error *error)
{
    const fm_chunk_job *job = run->job;
    fm_chain_step *step = &run->base.step;
    if (!fm_chunk_step_check_count(&run->base, error)) {
        return false;
    }
    if (run->base.count == 0 && !job->allow_empty && job->expect != 0) {
        return fm_fail(error,
                       "the input has no records; check what produces it, or use --allow-empty");
    }
    if (!has_two_passes(job)) {
        return true;
    }
    if (!(job->in_order ? fm_in_order_settle(&run->in_order, error)
                        : fm_plan_settle(&run->plan, error))) {
        return false;
    }
    step->reads_again = run->is_second_pass = step->can_read_again && run->base.count > 0;
    return step->reads_again || write_from_spool(run, error);
}

static bool finish(fm_chain_step *step, fm_error *error)
{
    file_run *run = (file_run *)step;
    const fm_chunk_job *job = run->job;
    if (!run->is_second_pass && !end_first_pass(run, error)) {
        return false;
    }
    if (step->reads_again) {
        run->measuring.labels = false;
        return true;
    }
    if (run->checksums[0] != run->checksums[1]) {
        return fm_fail(
            error,
            "the input changed while it was being split; run again once nothing writes to it");
    }
    if (has_splits(job) && !job->in_order && !fm_plan_review(&run->plan, error)) {
        return false;
    }
    fm_plan_close(&run->plan);
    fm_in_order_close(&run->in_order);
    const bool ok = fm_router_finish(&run->router, error);
    step->records_written = step->destination.reporter->totals.records_written;
    return ok;
}

static bool commit(fm_chain_step *step, fm_commit *others, fm_error *error)
{
    return fm_file_set_commit(&((file_run *)step)->router.files, others, error);
}

static bool open_format(file_run *run, fm_error *error)
{
    const fm_chain_step *step = &run->base.step;
    const fm_tensor_settings *tensor = &run->job->tensor;
    fm_destination destination = step->destination;
    destination.is_binary = tensor->field != NULL || step->input.format == FM_FORMAT_LINES;
    if (tensor->field == NULL) {
        return fm_output_format_open(&run->format, &destination, error);
    }
    destination.format = fm_tensor_format_of(tensor->layout);
    run->tensors =
        (fm_tensor_files){tensor->layout, tensor->dtype, step->scratch_folder, .row_size = 0};
    const bool ok = fm_tensor_check(tensor->layout, tensor->dtype, destination.path, error) &&
                    fm_output_format_open(&run->format, &destination, error);
    run->format.packing = fm_tensor_packing(&run->tensors);
    return ok;
}

static bool takes_lists(const file_run *run)
{
    const fm_chunk_job *job = run->job;
    bool takes = job->tensor.field != NULL && fm_field_takes_lists(job->tensor.field) &&
                 !job->stable && job->by == NULL && job->groups.count + job->strata.count == 0;
    for (size_t i = 0; i < run->limits.budget_count; i++) {
        takes &= fm_field_takes_lists(run->limits.budgets[i].field);
    }
    return takes;
}

/* The plan, the spool and the files that wait their turn each get a third of the memory. */
static bool prepare(fm_chain_step *step, fm_error *error)
{
    file_run *run = (file_run *)step;
    const fm_chunk_job *job = run->job = &run->base.job;
    const bool names_field =
        job->by != NULL || job->tensor.field != NULL ||
        job->groups.count + job->strata.count + job->sums.count + job->paddeds.count > 0;
    fm_chunk_step_prepare(&run->base);
    step->writes_files = true;
    step->can_keep_bytes = job->tensor.field == NULL;
    run->measuring = (fm_measuring){job, &run->limits, &run->format, has_splits(job), false};
    if (!fm_template_parse(&run->template, step->destination.path, error) ||
        !check_template(&run->template, job, error) || !open_format(run, error) ||
        !fm_limits_set(&run->limits, job, error) || !fm_measuring_check(&run->measuring, error) ||
        (has_splits(job) && !fm_plan_open(&run->plan, job, job->memory / 3, error)) ||
        (job->in_order &&
         !fm_in_order_open(&run->in_order, job, &run->plan.shares, job->memory / 3, error))) {
        return false;
    }
    fm_input_pass_through(&step->input,
                          step->can_keep_bytes ? &step->destination : &(fm_destination){0},
                          names_field);
    step->input.hashes_lines = job->stable && job->groups.count == 0;
    step->takes_lists = takes_lists(run);
    return true;
}

static bool learn_format(file_run *run, fm_stream *stream, fm_error *error)
{
    const fm_tensor_settings *tensor = &run->job->tensor;
    if (tensor->field != NULL) {
        run->limits.overhead = fm_tensor_rules_of(tensor->layout)->header_size;
        return true;
    }
    stream->origin.showing = FM_SHOWS_FIRST;
    const bool ok = (stream->is_composed ||
                     fm_check_same_format(stream->format, &run->base.step.destination, error)) &&
                    fm_output_format_learn(&run->format, stream, error);
    run->limits.overhead = fm_output_format_overhead(&run->format);
    return ok;
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    file_run *run = (file_run *)step;
    const fm_chunk_job *job = run->job;
    fm_chunk_step_begin(&run->base);
    if (!learn_format(run, given, error) ||
        (has_splits(job) && !fm_plan_begin(&run->plan, given, error))) {
        return false;
    }
    step->files_format = &run->format;
    run->only_cuts = job->by == NULL && !job->stable && job->parts == 0 && !job->pad_last &&
                     run->limits.budget_count == 0 && run->format.packs == NULL &&
                     fm_output_format_takes_joined(&run->format);
    run->measuring.checksums = has_two_passes(job) && step->can_read_again;
    step->work = fm_measuring_work(&run->measuring);
    run->spool = (fm_spool){.memory = job->memory / 3, .scratch.folder = job->scratch_folder};
    run->router = (fm_router){job, &run->limits, has_splits(job) ? &run->plan.shares : NULL,
                              job->by != NULL ? &run->keys : NULL, .lanes = 0};
    const fm_file_set_options options = {
        run->template,   &run->format,        job->force,     given->origin.input,
        job->memory / 3, job->scratch_folder, step->reporter, step->destination.level};
    return fm_file_set_open(&run->router.files, &options, error) &&
           fm_router_start(&run->router, error);
}

static void close_step(fm_chain_step *step)
{
    file_run *run = (file_run *)step;
    fm_plan_close(&run->plan);
    fm_in_order_close(&run->in_order);
    fm_router_close(&run->router);
    fm_output_format_close(&run->format);
    fm_spool_free(&run->spool);
    fm_keys_free(&run->keys);
    fm_limits_free(&run->limits);
}

fm_chain_step *fm_chunk_files(const fm_chunk_job *job)
{
    static const fm_step_methods methods = {prepare,          begin,     take, .finish = finish,
                                            .commit = commit, close_step};
    return fm_chunk_step_new(&methods, sizeof(file_run), job,
                             job->tensor.field == NULL || has_splits(job));
}
