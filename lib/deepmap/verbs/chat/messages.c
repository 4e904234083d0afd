/* messages: the usual shapes of chat data, as a list of roles and contents. */
#include "chat/shapes.h"
#include "deepmap/verbs/chat/rejects.h"

static bool reshape(fm_job *job, fm_error *error)
{
    if (job->binary.count > 0 && job->root->type == FM_JSON_OBJECT) {
        FM_JSON_EACH_KEY(key, job->root) {
            if (fm_chat_names_part(key) &&
                !fm_check_not_binary(job, fm_json_value_of(key), error)) {
                return false;
            }
        }
    }
    return fm_chat_reshape(job->state, job->root, &job->out, error) ? fm_job_emit(job, error)
                                                                    : fm_reject_chat(job, error);
}

static void stop(void *state)
{
    fm_chat_reshaper_free(state);
}

const fm_deepmap_verb fm_verb_messages = {
    .state_size = sizeof(fm_chat_reshaper),
    .record = reshape,
    .stop = stop,
    .opens_arrays = true,
    .effect = FM_READS_TEXT,
};
