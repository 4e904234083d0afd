/* cat and throttle: the verbs that write values as they came. */
#include "deepmap/engine/job.h"
#include "os/clock.h"

const fm_deepmap_verb fm_verb_cat = {
    .record = fm_job_pass, .keeps_records = true, .converts = true, .keeps_order = true};

static bool start_throttle(fm_job *job, fm_error *error)
{
    const fm_span text = fm_span_of(job->options->argument);
    double milliseconds = 0;
    if (!fm_parse_double(text, &milliseconds) || milliseconds < 0) {
        return fm_fail_usage(error, "throttle needs 0 or more milliseconds, not '%s'",
                             FM_SHOW(text));
    }
    ((fm_throttle *)job->state)->interval = milliseconds / 1000;
    return true;
}

static bool throttle(fm_job *job, fm_error *error)
{
    return !fm_throttle_passes(job->state, fm_clock_seconds()) || fm_job_pass(job, error);
}

const fm_deepmap_verb fm_verb_throttle = {sizeof(fm_throttle), start_throttle, .record = throttle,
                                          .keeps_records = true, .kind = FM_VERB_SERIAL};
