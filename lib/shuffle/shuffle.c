#include "shuffle/run.h"

#include <stdlib.h>

/* Mapped input spares a copy, but counts as memory, and must leave room to sort. */
static bool choose_mapping(fm_shuffle_run *run, fm_input *input, fm_error *error)
{
    const fm_shuffle_job *job = run->job;
    fm_input_size size;
    if (!fm_input_check(input, &size, error)) {
        return false;
    }
    const uint64_t most = run->memory / 3 * 2;
    uint64_t mapped = 0;
    const bool holds_all =
        job->share.count == UINT64_MAX || job->mix != NULL || job->per_field != NULL;
    input->maps_files = !job->repeat && job->pool_size == 0 && holds_all && input->encoding == NULL;
    for (size_t i = 0; input->maps_files && i < fm_input_count(input); i++) {
        mapped += fm_source_mappable_size(fm_input_path(input, i));
        input->maps_files = mapped <= most;
    }
    run->memory -= input->maps_files ? mapped : 0;
    return true;
}

void fm_shuffle_settle_fraction(fm_shuffle_run *run, uint64_t records)
{
    if (run->job->has_fraction) {
        const fm_uint128 exact = (fm_uint128)records * run->job->fraction;
        run->dealer.share.count = (uint64_t)((exact + FM_THRESHOLD_ONE / 2) / FM_THRESHOLD_ONE);
    }
}

static const fm_order *order_of(const fm_shuffle_job *job)
{
    return job->pool_size != 0      ? &fm_order_of_pool
           : job->repeat            ? &fm_order_of_draws
           : job->mix != NULL       ? &fm_order_of_mix
           : job->per_field != NULL ? &fm_order_per_value
                                    : &fm_order_by_key;
}

/* Under -n 0, --stats still describes a mix. */
static bool reads(const fm_shuffle_job *job)
{
    return job->share.count > 0 || job->mix != NULL;
}

static bool prepare(fm_chain_step *step, fm_error *error)
{
    fm_shuffle_run *run = (fm_shuffle_run *)step;
    const fm_shuffle_job *job = run->job;
    step->is_ordered = step->needs_records = step->can_keep_bytes = step->writes_in_bulk = true;
    step->is_blind = !fm_shuffle_names_field(job);
    step->reads_all_first = job->pool_size == 0 && !job->repeat && reads(job);
    step->may_stop = !reads(job) || (job->pool_size != 0 && job->share.count != UINT64_MAX);
    if (!fm_shuffle_check_fields(job, error)) {
        return false;
    }
    fm_input_pass_through(&step->input, &step->destination, !step->is_blind);
    run->memory = step->memory;
    return !step->is_first || choose_mapping(run, &step->input, error);
}

static bool begin(fm_chain_step *step, fm_stream *given, fm_error *error)
{
    (void)given;
    fm_shuffle_run *run = (fm_shuffle_run *)step;
    run->dealer = (fm_dealer){run->job->share, step, .shows_progress = run->job->pool_size == 0};
    run->order = order_of(run->job);
    run->state = fm_allocate(1, run->order->state_size, error);
    step->work = fm_shuffle_work(run);
    step->has_enough = !reads(run->job);
    return run->state != NULL && run->order->open(run, error);
}

static bool take(fm_chain_step *step, fm_record_batch *batch, fm_error *error)
{
    fm_shuffle_run *run = (fm_shuffle_run *)step;
    return batch->record == batch->end || run->order->take(run, batch, error);
}

static bool finish(fm_chain_step *step, fm_error *error)
{
    fm_shuffle_run *run = (fm_shuffle_run *)step;
    if (reads(run->job) && !run->order->offer(run, error)) {
        return false;
    }
    if (run->reaches_weightless) {
        fm_report(step->reporter, FM_NOTE, NULL, 0,
                  "the output reaches records of weight 0, which come after all others");
    }
    return fm_dealer_finish(&run->dealer, error);
}

static void release(fm_chain_step *step)
{
    fm_shuffle_run *run = (fm_shuffle_run *)step;
    if (run->state != NULL) {
        run->order->close(run->state);
    }
    free(run->state);
    run->state = NULL;
}

static void close_step(fm_chain_step *step)
{
    release(step);
    fm_dealer_free(&((fm_shuffle_run *)step)->dealer);
}

fm_chain_step *fm_shuffle_step(const fm_shuffle_job *job)
{
    static const fm_step_methods methods = {
        prepare, begin, take, .finish = finish, .release = release, .close = close_step};
    fm_shuffle_run *run = malloc(sizeof *run);
    if (run != NULL) {
        *run = (fm_shuffle_run){{&methods, "shuffle", .uses_memory = true}, .job = job};
    }
    return (fm_chain_step *)run;
}
