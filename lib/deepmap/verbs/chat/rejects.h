/* What messages and chat do with a record that they cannot convert. */
#ifndef FM_DEEPMAP_VERBS_CHAT_REJECTS_H
#define FM_DEEPMAP_VERBS_CHAT_REJECTS_H

#include "deepmap/engine/job.h"

/* With --rejects, the record goes there and the error becomes a note. Without, this is false. */
static inline bool fm_reject_chat(fm_job *job, fm_error *error)
{
    static const fm_notice rejected = {FM_NOTE, "record was", "records were"};
    if (job->options->rejects == NULL || fm_error_is_memory(error)) {
        return false;
    }
    fm_report_case(job->reporter, &rejected, NULL, fm_job_line(job), 1, " rejected; the first: %s",
                   error->text);
    fm_buffer_clear(&job->out);
    return fm_job_pass_to(job, FM_TO_REJECTS, error);
}

#endif
