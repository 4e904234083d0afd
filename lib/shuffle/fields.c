#include "shuffle/run.h"

#include "flow/field.h"
#include "text/label.h"

#define MOST_UNITS 1e13 /* of one record, so that its size in the mix fits in 64 bits */

/* One thread's. A field that the job does not have is left zeroed. */
typedef struct {
    fm_field weight;
    fm_field label;
    fm_field units;
} job_fields;

static bool parse(fm_field *field, const char *text, fm_error *error)
{
    return text == NULL || fm_field_parse(field, text, error);
}

static bool parse_all(const fm_shuffle_job *job, job_fields *fields, fm_error *error)
{
    return parse(&fields->weight, job->weight_field, error) &&
           parse(&fields->label, job->per_field, error) &&
           parse(&fields->units, job->mix != NULL ? job->mix->field : NULL, error);
}

static bool start(void *context, void *scratch, fm_error *error)
{
    return parse_all(((const fm_shuffle_run *)context)->job, scratch, error);
}

static void stop(void *scratch)
{
    job_fields *fields = scratch;
    fm_field_free(&fields->weight);
    fm_field_free(&fields->label);
    fm_field_free(&fields->units);
}

static bool add_weight(fm_field *field, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    double weight = 0;
    const bool ok = fm_field_amount(field, decoder, false, &weight, error);
    fm_buffer_add(out, &weight, sizeof weight);
    return ok;
}

static bool add_label(fm_field *field, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    fm_field_value value;
    if (!fm_field_find(field, decoder, &value, error)) {
        return false;
    }
    fm_result_add_span(out, fm_plain_label(value.label));
    return true;
}

static bool add_size(fm_field *field, fm_decoder *decoder, fm_buffer *out, fm_error *error)
{
    double units = 0;
    if (!fm_field_amount(field, decoder, true, &units, error)) {
        return false;
    }
    if (units > MOST_UNITS) {
        return fm_fail(error, "'%s' is %.15g, and --mix-by takes at most 1e13; scale it down",
                       field->text, units);
    }
    const uint64_t whole = (uint64_t)units;
    const double millionths = (units - (double)whole) * FM_MIX_SCALE + 0.5;
    const uint64_t size = whole * FM_MIX_SCALE + (uint64_t)millionths;
    fm_buffer_add(out, &size, sizeof size);
    return true;
}

static bool read_fields(void *scratch, fm_decoder *decoder, const fm_targets *targets,
                        fm_error *error)
{
    job_fields *fields = scratch;
    fm_buffer *out = targets->results;
    return (fields->weight.text == NULL || add_weight(&fields->weight, decoder, out, error)) &&
           (fields->label.text == NULL || add_label(&fields->label, decoder, out, error)) &&
           (fields->units.text == NULL || add_size(&fields->units, decoder, out, error));
}

bool fm_shuffle_names_field(const fm_shuffle_job *job)
{
    return job->weight_field != NULL || job->per_field != NULL ||
           (job->mix != NULL && job->mix->field != NULL);
}

bool fm_shuffle_check_fields(const fm_shuffle_job *job, fm_error *error)
{
    job_fields trial = {0};
    const bool ok = parse_all(job, &trial, error);
    stop(&trial);
    return ok;
}

static bool check_record(void *state, fm_decoder *decoder, const fm_targets *targets,
                         fm_error *error)
{
    (void)state;
    (void)targets;
    return fm_decode_value(decoder, error) != NULL;
}

/* A line that is to be part of an array is checked, or the array might not parse. */
fm_record_work fm_shuffle_work(fm_shuffle_run *run)
{
    const fm_chain_step *step = &run->step;
    if (!step->is_blind) {
        return (fm_record_work){read_fields, sizeof(job_fields), start, stop, run};
    }
    const bool checks =
        !step->stream.is_composed && fm_stream_makes_array(&step->stream, &step->destination);
    return (fm_record_work){.record = checks ? check_record : NULL};
}
