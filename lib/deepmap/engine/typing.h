/*
 * A verb and the column types of its records (see format/column_types.h): what it makes of them,
 * and which values are not the text or number that they seem to be.
 */
#ifndef FM_DEEPMAP_ENGINE_TYPING_H
#define FM_DEEPMAP_ENGINE_TYPING_H

#include "deepmap/engine/job.h"

/*
 * Changes the origin to that of the verb's results. `model` is a job that has not been opened. The
 * caller frees `own`, which may be left NULL, once the origin is no longer used.
 */
bool fm_follow_types(const fm_job *lead, const fm_job *model, fm_record_origin *origin,
                     fm_column_types **own, fm_error *error);

/* Whether the current record's value is one that a verb on leaves does not descend to. */
bool fm_passes_over(const fm_job *job, const fm_json *node);

/* Whether --at names this pick outright, and not as one of all the members of an object. */
bool fm_is_named_outright(const fm_job *job, fm_place place);

static inline bool fm_is_binary(const fm_job *job, const fm_json *node)
{
    return job->binary.count > 0 && fm_json_list_has(&job->binary, node);
}

/* A string's text, or for a binary value the UTF-8 that it holds. It may lie in job->decoded. */
bool fm_job_text(fm_job *job, const fm_json *string, fm_span *text, fm_error *error);

/* As fm_json_length, but a binary value has that of its bytes. It uses both scratch buffers. */
uint64_t fm_job_length(fm_job *job, const fm_json *node);

#endif
