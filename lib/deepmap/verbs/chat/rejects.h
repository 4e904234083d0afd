/* Records that messages and chat cannot convert. */
#ifndef FM_DEEPMAP_VERBS_CHAT_REJECTS_H
#define FM_DEEPMAP_VERBS_CHAT_REJECTS_H

#include "deepmap/engine/job.h"

/* With --rejects, the record goes there and the error becomes a note. Without, this is false. */
static inline bool fm_reject_chat(fm_job *job, fm_error *error)
{
    static const fm_notice rejected = {FM_NOTE, "record was", "records were"};
    if (fm_error_is_memory(error)) {
        return false;
    }
    if (job->options->rejects == NULL) {
        fm_error_append(error, "; --rejects FILE sets such records aside");
        return false;
    }
    fm_report_case(job->reporter, &rejected, NULL, fm_job_line(job), 1, " rejected; the first: %s",
                   error->text);
    fm_buffer_clear(&job->out);
    return fm_job_pass_to(job, FM_TO_REJECTS, error);
}

/* Parquet's binary values reach a verb in base64, which must not be taken for a message's text. */
static inline bool fm_check_not_binary(fm_job *job, const fm_json *part, fm_error *error)
{
    for (size_t i = 0; i < job->binary.count; i++) {
        const fm_json *node = job->binary.items[i];
        if (node >= part && node < fm_json_after(part)) {
            return fm_refuse(
                job, node, error,
                "is binary; if it holds text, name it in 'deepmap cast string --at' first");
        }
    }
    return true;
}

#endif
