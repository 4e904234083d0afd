#include "shuffle/run.h"

#include "io/output.h"

/* Mapped input spares a copy, but counts as memory, and must leave room to sort. */
static bool choose_mapping(fm_shuffle_run *run, fm_input *input, fm_error *error)
{
    const fm_shuffle_job *job = run->job;
    fm_input_size size;
    if (!fm_input_check(input, &size, error)) {
        return false;
    }
    const uint64_t most = job->memory / 3 * 2;
    uint64_t mapped = 0;
    const bool holds_all =
        job->share.count == UINT64_MAX || job->mix != NULL || job->per_field != NULL;
    input->maps_files = !job->repeat && job->pool_size == 0 && holds_all && input->encoding == NULL;
    for (size_t i = 0; input->maps_files && i < fm_input_count(input); i++) {
        mapped += fm_source_mappable_size(fm_input_path(input, i));
        input->maps_files = mapped <= most;
    }
    run->memory = job->memory - (input->maps_files ? mapped : 0);
    return true;
}

void fm_shuffle_settle_fraction(fm_shuffle_run *run, uint64_t records)
{
    if (run->job->has_fraction) {
        const fm_uint128 exact = (fm_uint128)records * run->job->fraction;
        run->dealer.share.count = (uint64_t)((exact + FM_THRESHOLD_ONE / 2) / FM_THRESHOLD_ONE);
    }
}

static bool offer_in_order(fm_shuffle_run *run, fm_error *error)
{
    const fm_shuffle_job *job = run->job;
    const bool ok = job->pool_size != 0      ? fm_shuffle_through_pool(run, error)
                    : job->repeat            ? fm_shuffle_repeating(run, error)
                    : job->mix != NULL       ? fm_shuffle_mixing(run, error)
                    : job->per_field != NULL ? fm_shuffle_per_value(run, error)
                                             : fm_shuffle_by_key(run, error);
    if (ok && run->reaches_weightless) {
        fm_report(job->input.reporter, FM_NOTE, NULL, 0,
                  "the output reaches records of weight 0, which come after all others");
    }
    return ok;
}

static bool shuffle_records(fm_shuffle_run *run, fm_sink *sink, fm_error *error)
{
    const fm_shuffle_job *job = run->job;
    fm_dealer *dealer = &run->dealer;
    *dealer =
        (fm_dealer){job->share, fm_envelope_of(&run->reader, job->output_path, job->output_format),
                    sink, job->input.reporter, .shows_progress = job->pool_size == 0};
    /* Under -n 0, --stats still describes a mix. */
    const bool reads = fm_dealer_wants_more(dealer) || job->mix != NULL;
    /* Only the sorted orders are sure to read all before they write. */
    const bool shows = job->pool_size == 0 && !job->repeat && reads;
    if (!fm_envelope_pack(&dealer->envelope, &run->reader,
                          fm_packing_of(job->output_path, job->output_format), &job->parquet,
                          shows ? FM_SHOWS_FIRST : FM_SHOWS_NONE, error)) {
        return false;
    }
    const fm_packing_methods *packs = dealer->envelope.packs;
    if (packs != NULL && packs->ask_for_raw != NULL && !fm_shuffle_names_field(job) &&
        !packs->ask_for_raw(dealer->envelope.packing, &run->reader.input, error)) {
        return false;
    }
    run->reader.work = fm_shuffle_work(run);
    if (!(reads ? offer_in_order(run, error) : fm_dealer_begin(dealer, error)) ||
        !fm_dealer_finish(dealer, error)) {
        return false;
    }
    job->input.reporter->totals.records_written = dealer->written;
    job->input.reporter->totals.bytes_written = fm_sink_size(sink);
    return true;
}

bool fm_shuffle(const fm_shuffle_job *job, fm_error *error)
{
    fm_shuffle_run run = {.job = job};
    fm_output output = {0};
    fm_input input = job->input;
    fm_input_pass_through(&input, job->output_path, job->output_format,
                          fm_shuffle_names_field(job));
    input.before_wait = fm_output_wait_hook(&output);

    bool ok =
        fm_shuffle_check_fields(job, error) &&
        fm_envelope_check(&input, job->output_path, job->output_format, error) &&
        choose_mapping(&run, &input, error) &&
        fm_output_open(&output, job->output_path,
                       &(fm_output_options){.background = true,
                                            .level = job->level,
                                            .is_packed = fm_packing_of(job->output_path,
                                                                       job->output_format) != NULL},
                       error) &&
        fm_reader_open(&run.reader, &input, error) && shuffle_records(&run, &output.sink, error);
    /* Even after a failure: a file that was cut is the cause of whatever else went wrong. */
    ok = fm_reader_check_mapped(&run.reader, error) && ok && fm_output_commit(&output, error);
    fm_dealer_free(&run.dealer);
    fm_reader_close(&run.reader);
    fm_output_close(&output);
    return ok;
}
