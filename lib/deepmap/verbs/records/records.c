/* cat, items and throttle: the verbs that write values as they came. */
#include "deepmap/engine/job.h"
#include "os/clock.h"

const fm_deepmap_verb fm_verb_cat = {
    .record = fm_job_pass, .keeps_records = true, .converts = true, .keeps_order = true};

static bool write_items(fm_job *job, fm_error *error)
{
    if (fm_json_stream_in_array(&job->decoder->stretch->stream)) {
        return fm_job_pass(job, error);
    }
    for (size_t i = 0; i < job->picks.count; i++) {
        const fm_json *list = job->picks.items[i];
        if (list->type != FM_JSON_ARRAY && list->type != FM_JSON_NULL) {
            return fm_refuse(job, list, error, "is not an array; name one with --at, or use cat");
        }
        FM_JSON_EACH_ELEMENT(element, list) {
            if (!fm_job_put_node(job, element, error)) {
                return false;
            }
        }
    }
    return true;
}

const fm_deepmap_verb fm_verb_items = {
    .record = write_items, .opens_arrays = true, .effect = FM_MOVES_VALUES};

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
