/* One thread's work on one record after another. */
#include "deepmap/engine/naming.h"
#include "deepmap/engine/renamer.h"
#include "deepmap/engine/walk.h"
#include "deepmap/exec/exec.h"
#include "format/json/number_lists.h"

#include <stdlib.h>

static bool check_buffers(const fm_job *job, fm_error *error)
{
    return fm_buffer_check(&job->out, error) && fm_buffer_check(&job->decoded, error) &&
           fm_buffer_check(&job->scratch, error);
}

bool fm_job_emit(fm_job *job, fm_error *error)
{
    fm_outlet *out = job->engine.routes.outlets[FM_TO_OUTPUT];
    if (out->wants_lists) {
        fm_buffer_add_byte(&job->out, '\n');
        fm_buffer_add_span(&job->out, fm_buffer_span(&job->engine.lists));
        fm_buffer_clear(&job->engine.lists);
    }
    const fm_span text = fm_buffer_span(&job->out);
    fm_buffer_clear(&job->out);
    return check_buffers(job, error) && (job->exec != NULL  ? fm_exec_put(job->exec, text, error)
                                         : out->wants_lists ? fm_put_record(out, text, false, error)
                                                            : fm_job_put(job, text, error));
}

void fm_job_add_list(fm_job *job, const int32_t *values, size_t count)
{
    const fm_span bytes = {(const char *)values, count * sizeof *values};
    if (job->engine.routes.outlets[FM_TO_OUTPUT]->wants_lists) {
        fm_number_list_start(&job->out, &job->engine.lists, count);
        fm_buffer_add_span(&job->engine.lists, bytes);
        job->out.failed |= job->engine.lists.failed;
    } else {
        fm_buffer_add_byte(&job->out, '[');
        fm_number_list_spell(&job->out, bytes);
        fm_buffer_add_byte(&job->out, ']');
    }
}

bool fm_job_allow(const fm_job *job, uint64_t count, uint64_t size, fm_error *error)
{
    if ((fm_uint128)count * size + job->out.size > job->limit) {
        return fm_fail(error,
                       "the result would be longer than the limit of %s on a record; "
                       "--max-record raises it",
                       fm_describe_size(job->limit).text);
    }
    return fm_buffer_check(&job->out, error);
}

bool fm_job_open(fm_job *job, const fm_job *model, fm_error *error)
{
    *job = *model;
    const fm_texts at = job->options->at;
    job->state = calloc(1, job->verb->state_size + 1);
    job->selectors = calloc(at.count + 1, sizeof *job->selectors);
    if (job->state == NULL || job->selectors == NULL) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < at.count; i++) {
        if (!fm_field_parse(&job->selectors[job->selector_count++], at.items[i], error)) {
            return false;
        }
        job->selectors[i].index = at.count > 1 ? &job->index : NULL;
        if (job->engine.takes_specimen) {
            fm_column_types_fit_path(job->column_types, &job->selectors[i].path);
        }
    }
    return fm_check_result_name(job->options, error);
}

/* The lead has said all that the verb's start has to say. */
bool fm_job_start(fm_job *job, const fm_job *model, fm_error *error)
{
    const fm_deepmap_verb *verb = model->verb;
    fm_reporter silent = {0};
    bool ok = fm_job_open(job, model, error);
    job->reporter = &silent;
    ok = ok && (verb->start == NULL || verb->start(job, error)) &&
         (verb->begin == NULL || verb->begin(job, error));
    job->reporter = NULL;
    return ok;
}

static bool pick(fm_job *job, fm_error *error)
{
    return fm_fields_pick(job->selectors, job->selector_count, job->decoder, job->position,
                          job->root, &job->picks, error);
}

bool fm_job_take_record(fm_job *job, fm_decoder *decoder, fm_error *error)
{
    const fm_deepmap_verb *verb = job->verb;
    job->decoder = decoder;
    job->reporter = decoder->reporter;
    job->root = fm_decode_value(decoder, error);
    job->trail.count = 0;
    if (job->root == NULL) {
        return false;
    }
    job->binary.count = job->engine.disguised.count = 0;
    const bool ok = (!job->engine.finds_hidden ||
                     fm_column_types_find(job->column_types, job->root, &job->binary,
                                          &job->engine.disguised, error)) &&
                    (verb->picks_itself || pick(job, error)) &&
                    (verb->record != NULL ? verb->record : fm_walk)(job, error);
    if (job->index.searches > 0) {
        fm_json_index_free(&job->index);
    }
    /* Whatever a verb made of text that was cut short, the cause is the memory. */
    return check_buffers(job, error) && ok;
}

bool fm_job_merge(fm_job *lead, fm_job *other, fm_error *error)
{
    lead->engine.met_array |= other->engine.met_array;
    lead->found_leaf |= other->found_leaf;
    lead->engine.met_other_leaf |= other->engine.met_other_leaf;
    for (size_t i = 0; i < lead->selector_count; i++) {
        fm_field_merge(&lead->selectors[i], &other->selectors[i]);
    }
    return lead->verb->merge == NULL || lead->verb->merge(lead, other, error);
}

bool fm_job_try(fm_job model, fm_decoder *decoder, fm_outlet *out, fm_error *error)
{
    fm_outlet nowhere = fm_outlet_to_nowhere();
    fm_job job;
    fm_job lead = {.verb = model.verb};
    model.engine.routes = (fm_routes){.outlets = {out, &nowhere}};
    bool ok = fm_job_start(&job, &model, error) && fm_job_take_record(&job, decoder, error);
    if (ok && job.kind == FM_VERB_SUMMARY) {
        ok = fm_job_start(&lead, &model, error);
        lead.reporter = decoder->reporter;
        lead.records = 1;
        ok = ok && fm_job_merge(&lead, &job, error) && lead.verb->finish(&lead, error);
    } else if (ok && job.kind == FM_VERB_SERIAL && job.verb->finish != NULL) {
        ok = job.verb->finish(&job, error);
    }
    fm_job_close(&job);
    fm_job_close(&lead);
    return ok;
}

void fm_job_close(fm_job *job)
{
    if (job->state != NULL && job->verb->stop != NULL) {
        job->verb->stop(job->state);
    }
    fm_exec_free(job->exec);
    fm_renamer_free(job->renamer);
    for (size_t i = 0; i < job->selector_count; i++) {
        fm_field_free(&job->selectors[i]);
    }
    free(job->selectors);
    free(job->state);
    free(job->picks.items);
    free(job->companions.items);
    free(job->engine.slices.items);
    free(job->binary.items);
    free(job->engine.disguised.items);
    free(job->trail.turns);
    fm_scanner_free(&job->engine.inner);
    fm_buffer_free(&job->engine.inner_text);
    fm_buffer_free(&job->engine.routes.rewritten);
    fm_buffer_free(&job->out);
    fm_buffer_free(&job->engine.lists);
    fm_buffer_free(&job->decoded);
    fm_buffer_free(&job->scratch);
}
