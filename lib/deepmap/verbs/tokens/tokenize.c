/* tokenize: each string to its ids. */
#include "chat/labels.h"
#include "deepmap/engine/typing.h"
#include "deepmap/engine/walk.h"
#include "token/encoder.h"
#include "token/name.h"

#include <inttypes.h>
#include <stdlib.h>

/* What becomes of a special token's text in the data. */
typedef enum {
    SPECIAL_UNSAID, /* text, with a warning; refused at an end of the first text */
    SPECIAL_TOKEN,
    SPECIAL_TEXT,
} special_rule;

static const char *const special_names[] = {"token", "text", NULL};

typedef struct {
    bool bare;
    fm_texts prepend;
    fm_texts append;
    special_rule special;
    const char *pair;
    uint64_t max_length;
    bool drop_unknown;

    fm_tokenizer *tokenizer;
    uint32_t *ids; /* of --prepend, and then of --append */
    fm_token_encoding encoding;
} settings;

typedef struct {
    fm_token_encoder *encoder;
    fm_field pair;
    fm_buffer second_text;
    uint64_t ids_cut;
    uint64_t texts_cut;

    /* Of the earliest text that this job has had. */
    bool has_text;
    uint64_t first_position;
    fm_span first_special; /* if one stands at an end of it; else empty */
} state;

static const char types_name[] = "token_type_ids";

static bool read_tokens(fm_job *job, const char *option, fm_texts tokens, fm_text_end end,
                        uint32_t *ids, fm_error *error)
{
    const settings *self = job->settings;
    for (size_t i = 0; i < tokens.count; i++) {
        if (!fm_token_read_name(self->tokenizer, option, tokens.items[i], &ids[i], error)) {
            return false;
        }
        if (!self->bare && fm_tokenizer_adds(self->tokenizer, end, ids[i])) {
            return fm_fail_usage(error,
                                 "the tokeniser adds '%s' itself, so with %s it would come twice; "
                                 "leave that out, or give --bare to leave out the tokeniser's own",
                                 FM_SHOW_TEXT(tokens.items[i]), option);
        }
    }
    return true;
}

static bool prepare(fm_job *job, void *room, fm_error *error)
{
    settings *self = room;
    self->tokenizer = fm_tokenizer_open(job->options->argument, job->reporter, error);
    if (self->tokenizer == NULL) {
        return false;
    }
    self->ids = fm_allocate(self->prepend.count + self->append.count, sizeof *self->ids, error);
    if (self->ids == NULL) {
        return false;
    }
    uint32_t *last = self->ids + self->prepend.count;
    self->encoding = (fm_token_encoding){
        .bare = self->bare,
        .special_tokens = self->special == SPECIAL_TOKEN,
        .first = self->ids,
        .first_count = self->prepend.count,
        .last = last,
        .last_count = self->append.count,
        .max_length = (size_t)FM_MIN(self->max_length, (uint64_t)INT32_MAX),
        .is_pair = self->pair != NULL,
    };
    return read_tokens(job, "--prepend", self->prepend, FM_TEXT_START, self->ids, error) &&
           read_tokens(job, "--append", self->append, FM_TEXT_END, last, error) &&
           fm_token_encoding_check(self->tokenizer, &self->encoding, error);
}

static bool start(fm_job *job, fm_error *error)
{
    const settings *shared = job->settings;
    const char *name = job->options->as != NULL ? job->options->as : job->options->into;
    if (shared->pair != NULL && name != NULL && strcmp(name, types_name) == 0) {
        return fm_fail_usage(error, "--pair adds %s itself; give the ids another name", types_name);
    }
    fm_field *pair = &((state *)job->state)->pair;
    const bool ok = shared->pair == NULL || fm_field_parse(pair, shared->pair, error);
    pair->advice = "; --pair names the second text";
    return ok;
}

static bool check_first_text(const state *self, fm_error *error)
{
    return self->first_special.size == 0 ||
           fm_fail(error,
                   "the first text starts or ends with a special token, and holds '%s', as if it "
                   "came from a chat template; give --special token to make such text tokens, or "
                   "--special text to keep it as text",
                   FM_SHOW(self->first_special));
}

/* A text that is known to be the first is refused at once. Any other must wait for `finish`. */
static bool take_findings(fm_job *job, const fm_token_findings *findings, fm_error *error)
{
    static const fm_notice specials = {FM_WARNING, "special token in the data stays text",
                                       "special tokens in the data stay text"};
    static const fm_notice dropped = {FM_NOTE, "character is", "characters are"};
    const settings *shared = job->settings;
    state *self = job->state;
    const bool is_unsaid = shared->special == SPECIAL_UNSAID;
    if (!self->has_text || job->position < self->first_position) {
        self->has_text = true;
        self->first_position = job->position;
        self->first_special =
            is_unsaid && findings->special_at_end ? findings->special : (fm_span){0};
        if (job->position == 0 && !check_first_text(self, error)) {
            return false;
        }
    }
    if (findings->specials > 0 && is_unsaid) {
        fm_report_case(job->reporter, &specials, NULL, fm_job_line(job), findings->specials,
                       ", starting with '%s'; --special token makes them tokens, and --special "
                       "text hides this warning",
                       FM_SHOW(findings->special));
    }
    if (findings->dropped > 0 && !shared->drop_unknown) {
        return fm_fail(error,
                       "the tokeniser has no id for a character of this text, and no unk_token; "
                       "--drop-unknown leaves such characters out, as the tokenizers library does");
    }
    if (findings->dropped > 0) {
        fm_report_case(job->reporter, &dropped, NULL, fm_job_line(job), findings->dropped,
                       " left out, starting here, because the tokeniser has no id for them");
    }
    self->ids_cut += findings->cut;
    self->texts_cut += findings->cut > 0;
    return true;
}

static bool check_room_for_types(fm_job *job, const fm_json *node, fm_error *error)
{
    const fm_json *object = fm_json_object_around(job->root, node);
    if (object == NULL) {
        return fm_refuse(job, node, error,
                         "is not a member of an object, which --pair needs for %s", types_name);
    }
    FM_JSON_EACH_KEY(key, object) {
        const fm_json *value = fm_json_value_of(key);
        if (fm_json_string_is(key, fm_span_of(types_name))) {
            return fm_refuse(job, value, error,
                             "has the name that --pair adds; rename or drop it first");
        }
        if (value != node && fm_json_list_has(&job->picks, value)) {
            return fm_refuse(job, value, error,
                             "is a second pick in one object, which has room for one %s",
                             types_name);
        }
    }
    return true;
}

static bool refuse_half(fm_job *job, const fm_json *node, fm_error *error)
{
    return fm_refuse(job, node, error,
                     "is not text, and a pair needs two; filter such records out first, or use "
                     "'deepmap cast string'");
}

static bool take_second(fm_job *job, fm_error *error)
{
    state *self = job->state;
    const fm_json *second = fm_field_node(&self->pair, job->decoder, error);
    fm_span text = {0};
    if (second == NULL || !(second->type == FM_JSON_STRING ? fm_job_text(job, second, &text, error)
                                                           : refuse_half(job, second, error))) {
        return false;
    }
    fm_buffer_set(&self->second_text, text);
    return fm_buffer_check(&self->second_text, error);
}

static bool tokenize(fm_job *job, const fm_json *node, fm_error *error)
{
    const settings *shared = job->settings;
    state *self = job->state;
    const bool is_pair = shared->pair != NULL;
    if (self->encoder == NULL &&
        (self->encoder = fm_token_encoder_open(shared->tokenizer, &shared->encoding)) == NULL) {
        return fm_fail_memory(error);
    }
    if (is_pair && !(check_room_for_types(job, job->remade != NULL ? job->remade : node, error) &&
                     take_second(job, error))) {
        return false;
    }
    const fm_span texts[] = {fm_json_string(node, &job->decoded),
                             fm_buffer_span(&self->second_text)};
    fm_token_findings findings;
    fm_token_list ids;
    if (!fm_buffer_check(&job->decoded, error) ||
        !fm_token_encode(self->encoder, texts, NULL, &ids, &findings, error)) {
        return false;
    }
    fm_job_add_list(job, (const int32_t *)ids.items, ids.count);
    if (is_pair) {
        fm_json_add_key(&job->out, types_name);
        fm_job_add_list(job, (const int32_t *)findings.types.items, findings.types.count);
    }
    return take_findings(job, &findings, error);
}

/* Only a pick comes here as a number or a boolean, and it must not pass for ids. */
static bool visit(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (((const settings *)job->settings)->pair != NULL && node->type != FM_JSON_STRING) {
        return refuse_half(job, node, error);
    }
    if (node->type == FM_JSON_NUMBER || node->type == FM_JSON_BOOLEAN) {
        return fm_refuse(
            job, node, error,
            "is not text; pick the text with --at, or use 'deepmap cast string' first");
    }
    return fm_visit_leaves(job, node, place, error);
}

static bool merge(fm_job *lead, fm_job *job, fm_error *error)
{
    (void)error;
    state *all = lead->state;
    const state *other = job->state;
    if (other->has_text && (!all->has_text || other->first_position < all->first_position)) {
        all->has_text = true;
        all->first_position = other->first_position;
        all->first_special = other->first_special;
    }
    all->ids_cut += other->ids_cut;
    all->texts_cut += other->texts_cut;
    return true;
}

static bool finish(fm_job *lead, fm_error *error)
{
    const state *self = lead->state;
    if (self->texts_cut > 0) {
        fm_report(lead->reporter, FM_NOTE, NULL, 0, "cut %" PRIu64 " id%s from %" PRIu64 " %s%s",
                  self->ids_cut, fm_plural(self->ids_cut), self->texts_cut,
                  ((const settings *)lead->settings)->pair != NULL ? "pair" : "text",
                  fm_plural(self->texts_cut));
    }
    return check_first_text(self, error) && fm_check_leaves(lead, error);
}

static void stop(void *room)
{
    state *self = room;
    fm_token_encoder_close(self->encoder);
    fm_field_free(&self->pair);
    fm_buffer_free(&self->second_text);
}

static void release(void *room)
{
    settings *self = room;
    fm_tokenizer_close(self->tokenizer);
    free(self->ids);
}

static const fm_option options[] = {
    {"bare", 0, NULL, fm_option_flag, offsetof(settings, bare),
     "without the tokens that the tokeniser adds, such as BOS", NULL},
    {"prepend", 0, "TOKEN", fm_option_texts, offsetof(settings, prepend),
     "put this token, or id, first; may repeat", NULL},
    {"append", 0, "TOKEN", fm_option_texts, offsetof(settings, append),
     "put this token, or id, last; may repeat", NULL},
    {"special", 0, "HOW", fm_option_choice, offsetof(settings, special),
     "what a special token's text in the data becomes", special_names},
    {"pair", 0, "FIELD", fm_option_text, offsetof(settings, pair),
     "encode each text with this second one, and add token_type_ids", NULL},
    {"max-length", 0, "N", fm_option_positive, offsetof(settings, max_length),
     "cut the text so that there are at most N ids in all", NULL},
    {"drop-unknown", 0, NULL, fm_option_flag, offsetof(settings, drop_unknown),
     "leave out a character that the tokeniser has no id for", NULL},
    {0},
};

static const fm_option_rule rules[] = {{"pair", "at", NULL, "it says which text is the first"},
                                       {0}};

const fm_deepmap_verb fm_verb_tokenize = {
    .state_size = sizeof(state),
    .visit = visit,
    .make = tokenize,
    .start = start,
    .merge = merge,
    .finish = finish,
    .stop = stop,
    .types = FM_TYPES_STRING,
    .makes_lists = true,
    .effect = FM_READS_TEXT,
    .settings_size = sizeof(settings),
    .options = options,
    .rules = rules,
    .prepare = prepare,
    .release = release,
};
