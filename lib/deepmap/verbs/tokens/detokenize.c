/* detokenize: each list of ids to its text. */
#include "deepmap/engine/walk.h"
#include "token/decoder.h"

typedef struct {
    fm_tokenizer *tokenizer;
} settings;

typedef struct {
    fm_token_decoder *decoder;
} state;

static bool prepare(fm_job *job, void *room, fm_error *error)
{
    settings *self = room;
    self->tokenizer = fm_tokenizer_open(job->options->argument, job->reporter, error);
    return self->tokenizer != NULL && fm_tokenizer_check_decoding(self->tokenizer, error);
}

static bool start(fm_job *job, fm_error *error)
{
    state *self = job->state;
    self->decoder = fm_token_decoder_open(((const settings *)job->settings)->tokenizer);
    return self->decoder != NULL || fm_fail_memory(error);
}

/* By value, so 2.0 is one. What is no id gives a number that no tokeniser has. */
static uint64_t read_id(fm_job *job, const fm_json *node)
{
    uint64_t id = 0;
    const bool ok = fm_parse_unsigned(fm_json_text(node), &id) ||
                    fm_parse_unsigned(fm_job_canonical(job, node), &id);
    return ok ? id : UINT64_MAX;
}

static bool detokenize(fm_job *job, const fm_json *list, fm_error *error)
{
    static const fm_notice broken = {FM_WARNING, "part of a character is",
                                     "parts of characters are"};
    fm_token_decoder *decoder = ((state *)job->state)->decoder;
    FM_JSON_EACH_ELEMENT(element, list) {
        if (!fm_token_decoder_add(decoder, read_id(job, element))) {
            return fm_refuse(job, element, error,
                             "is not an id of this tokeniser; use the one that made the ids, and "
                             "remove any padding that is not a token");
        }
    }
    fm_span text;
    uint64_t replaced = 0;
    if (!fm_token_decoder_finish(decoder, &text, &replaced, error)) {
        return false;
    }
    if (replaced > 0) {
        fm_report_case(job->reporter, &broken, NULL, fm_job_line(job), replaced,
                       " shown as U+FFFD, starting here; a list of ids can start or end inside a "
                       "character");
    }
    fm_json_add_string(fm_replace(job, list), text);
    return fm_job_allow(job, 0, 0, error);
}

static bool holds_ids(const fm_json *node)
{
    if (node->type != FM_JSON_ARRAY) {
        return false;
    }
    FM_JSON_EACH_ELEMENT(element, node) {
        if (element->type == FM_JSON_NUMBER) {
            return true;
        }
    }
    return node->count == 0;
}

/* Only a pick comes here as a leaf. */
static bool visit(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (holds_ids(node)) {
        job->found_leaf = true;
        return detokenize(job, node, error);
    }
    if (fm_json_is_container(node)) {
        return fm_descend(job, node, place, error);
    }
    return node->type == FM_JSON_NULL ||
           fm_refuse(job, node, error, "is not a list of ids; name one with --at");
}

static bool finish(fm_job *job, fm_error *error)
{
    return job->found_leaf || job->records == 0 || job->options->optional ||
           fm_fail(error, "detokenize changed nothing, as it met no list of numbers; name one with "
                          "--at; --optional allows that");
}

static void stop(void *room)
{
    fm_token_decoder_close(((state *)room)->decoder);
}

static void release(void *room)
{
    fm_tokenizer_close(((settings *)room)->tokenizer);
}

const fm_deepmap_verb fm_verb_detokenize = {
    .state_size = sizeof(state),
    .start = start,
    .visit = visit,
    .finish = finish,
    .stop = stop,
    .settings_size = sizeof(settings),
    .prepare = prepare,
    .release = release,
};
