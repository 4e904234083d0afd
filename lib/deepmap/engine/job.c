/* One thread's work on one record after another. */
#include "deepmap/engine/naming.h"
#include "deepmap/engine/renamer.h"
#include "deepmap/engine/routes.h"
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
    fm_outlet *out = job->engine.routes->outlets[FM_TO_OUTPUT];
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
    if (job->engine.routes->outlets[FM_TO_OUTPUT]->wants_lists) {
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

bool fm_job_open(fm_job *job, fm_error *error)
{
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
    }
    return fm_check_result_name(job->options, error);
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
    /* Whatever a verb made of text that was cut short, the cause is the memory. */
    return check_buffers(job, error) && ok;
}

void fm_job_merge(fm_job *lead, const fm_job *other)
{
    lead->found_leaf |= other->found_leaf;
    lead->engine.met_other_leaf |= other->engine.met_other_leaf;
    for (size_t i = 0; i < lead->selector_count; i++) {
        fm_field_merge(&lead->selectors[i], &other->selectors[i]);
    }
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
    fm_buffer_free(&job->out);
    fm_buffer_free(&job->engine.lists);
    fm_buffer_free(&job->decoded);
    fm_buffer_free(&job->scratch);
}
