/* Saying which node of a record is at fault. */
#include "deepmap/engine/job.h"

#include <stdarg.h>
#include <stdio.h>

fm_shown fm_job_path(fm_job *job, const fm_json *node)
{
    fm_buffer text = {0};
    fm_path_describe_next(&job->trail, job->root, job->remade != NULL ? job->remade : node, &text);
    const fm_shown shown = fm_show(fm_buffer_span(&text));
    fm_buffer_free(&text);
    return shown;
}

void fm_job_blame(fm_job *job, const fm_json *node, fm_error *error, const char *format, ...)
{
    char cause[sizeof error->text / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fm_fail(error, "at %s: %s %s", fm_job_path(job, node).text, fm_show_value(node).text, cause);
}

bool fm_job_locate(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_error cause = *error;
    return !fm_error_is_memory(error) &&
           fm_fail(error, "at %s: %s", fm_job_path(job, node).text, cause.text);
}

bool fm_keep_null(fm_job *job, const fm_json *node, const char *cause, fm_error *error)
{
    fm_json_add(&job->out, node);
    return node->type == FM_JSON_NULL || fm_refuse(job, node, error, "%s", cause);
}
