/* set and exec, which replace either the picked nodes themselves or the leaves in them. */
#include "deepmap/engine/walk.h"
#include "deepmap/exec/exec.h"

typedef struct {
    fm_scanner scanner;
    const fm_json *value;
} setter;

static void choose_types(fm_job *job, bool leaves)
{
    if (job->options->type == NULL) {
        job->types = leaves ? FM_TYPES_LEAF : FM_TYPES_ANY;
    }
}

static bool start_set(fm_job *job, fm_error *error)
{
    setter *self = job->state;
    choose_types(job, job->options->at.count == 0);
    self->value = fm_parse_argument(&self->scanner, "set", job->options->argument, error);
    return self->value != NULL;
}

static bool set(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)node;
    (void)error;
    fm_json_add(&job->out, ((setter *)job->state)->value);
    return true;
}

static void stop_set(void *state)
{
    fm_scanner_free(&((setter *)state)->scanner);
}

const fm_deepmap_verb fm_verb_set = {sizeof(setter), start_set, FM_LEAF_VERB(0, set),
                                     .stop = stop_set, .effect = FM_OVERWRITES_PICKS};

typedef struct {
    bool leaves;
    bool cache;
} exec_settings;

static bool start_exec(fm_job *job, fm_error *error)
{
    const exec_settings *settings = job->settings;
    choose_types(job, settings->leaves);
    job->sees_array = job->options->at.count == 0 && !settings->leaves;
    if (settings->leaves) {
        job->types &= FM_TYPES_LEAF | FM_TYPES_NULL;
    }
    return job->types == 0 ? fm_fail_usage(error, "--type names no type that --leaves can have")
                           : fm_exec_start(job, job->options->argument, settings->cache, error);
}

static bool ask(fm_job *job, const fm_json *node, fm_error *error)
{
    const size_t start = job->out.size;
    fm_json_add(&job->out, node);
    return fm_exec_mark(job->exec, start, job->out.size, error);
}

static const fm_option exec_options[] = {
    {"leaves", 0, NULL, fm_option_flag, offsetof(exec_settings, leaves),
     "send each leaf, not each picked node", NULL},
    {"cache", 0, NULL, fm_option_flag, offsetof(exec_settings, cache), "send equal values once",
     NULL},
    {0},
};

const fm_deepmap_verb fm_verb_exec = {.start = start_exec,
                                      FM_LEAF_VERB(0, ask),
                                      .settings_size = sizeof(exec_settings),
                                      .options = exec_options};
