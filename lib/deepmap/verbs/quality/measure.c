/* measure: a text's measures of quality and repetition. */
#include "deepmap/engine/typing.h"
#include "quality/quality.h"
#include "text/spelling.h"

#include <math.h>

typedef struct {
    fm_texts only;
    fm_measure_set wanted;
} settings;

static bool want(settings *self, fm_span name, fm_error *error)
{
    fm_spelling spelling = {.word = name};
    for (size_t i = 0; i < FM_MEASURES; i++) {
        if (fm_span_is(name, fm_measure_names[i])) {
            self->wanted |= FM_MEASURE_BIT(i);
            return true;
        }
        fm_spelling_offer(&spelling, fm_span_of(fm_measure_names[i]));
    }
    fm_fail_usage(error, "--only: there is no measure '%s'; feedmill-crawl(7) lists them",
                  FM_SHOW(name));
    fm_spelling_suggest(&spelling, error);
    return false;
}

static bool prepare(fm_job *lead, void *room, fm_error *error)
{
    (void)lead;
    settings *self = room;
    bool ok = true;
    self->wanted = self->only.count == 0 ? FM_ALL_MEASURES : 0;
    for (size_t i = 0; i < self->only.count; i++) {
        fm_span rest = fm_span_of(self->only.items[i]);
        for (fm_span name; ok && fm_span_split(&rest, ',', &name);) {
            ok = want(self, fm_span_trim(name), error);
        }
    }
    return ok;
}

/* A share always has a point, so that its column has one type in every shard. */
static void add_measure(fm_buffer *out, size_t measure, double value)
{
    fm_json_add_key(out, fm_measure_names[measure]);
    fm_add_double(out, value);
    if (measure != FM_MEASURE_WORDS && measure != FM_MEASURE_STOP_WORDS && value == floor(value)) {
        fm_buffer_add_text(out, ".0");
    }
}

static bool measure(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_measure_set wanted = ((const settings *)job->settings)->wanted;
    fm_quality *quality = job->state;
    if (node->type != FM_JSON_STRING) {
        return fm_keep_null(job, node, "is not text; pick the string to measure with --at", error);
    }
    fm_span text;
    if (!fm_job_text(job, node, &text, error) || !fm_buffer_check(&job->decoded, error) ||
        !fm_quality_measure(quality, text, wanted, error)) {
        return false;
    }
    fm_buffer_add_byte(&job->out, '{');
    for (size_t i = 0; i < FM_MEASURES; i++) {
        if ((wanted & FM_MEASURE_BIT(i)) != 0) {
            add_measure(&job->out, i, quality->values[i]);
        }
    }
    fm_buffer_add_byte(&job->out, '}');
    return true;
}

static void stop(void *state)
{
    fm_quality_free(state);
}

static const fm_option options[] = {
    {"only", 0, "A,B,...", fm_option_texts, offsetof(settings, only), "just these measures", NULL},
    {0},
};

const fm_deepmap_verb fm_verb_measure = {
    .state_size = sizeof(fm_quality),
    .make = measure,
    .stop = stop,
    .effect = FM_READS_TEXT,
    .changes_types = true,
    .into = "measures",
    .settings_size = sizeof(settings),
    .options = options,
    .prepare = prepare,
};
