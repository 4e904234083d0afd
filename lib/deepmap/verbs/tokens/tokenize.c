/* tokenize: each string to its ids. */
#include "deepmap/engine/walk.h"
#include "text/spelling.h"
#include "token/decoder.h"
#include "token/encoder.h"

#include <stdlib.h>

enum {
    SPECIALS_SHOWN = 4,
};

/* What becomes of a special token's text in the data. */
typedef enum {
    SPECIAL_UNSAID, /* text, with a warning */
    SPECIAL_TOKEN,
    SPECIAL_TEXT,
} special_rule;

static const char *const special_names[] = {"token", "text", NULL};

typedef struct {
    bool bare;
    fm_texts prepend;
    fm_texts append;
    special_rule special;

    fm_tokenizer *tokenizer;
    uint32_t *ids; /* of --prepend, and then of --append */
    fm_token_encoding encoding;
} settings;

typedef struct {
    fm_token_encoder *encoder;
} state;

static bool refuse_token(const fm_tokenizer *tokenizer, const char *option, fm_span token,
                         fm_error *error)
{
    fm_fail_usage(error, "%s '%s' is not a token of this tokeniser", option, FM_SHOW(token));
    fm_spelling spelling = {.word = token};
    size_t count = 0;
    size_t place = 0;
    for (fm_span special; fm_tokenizer_next_special(tokenizer, &place, &special); count++) {
        fm_spelling_offer(&spelling, special);
        if (count < SPECIALS_SHOWN) {
            fm_error_append(error, "%s'%s'", count == 0 ? ", whose special tokens are " : ", ",
                            FM_SHOW(special));
        }
    }
    if (count > SPECIALS_SHOWN) {
        fm_error_append(error, " and %zu more", count - SPECIALS_SHOWN);
    }
    fm_spelling_suggest(&spelling, error);
    return false;
}

static bool read_token(const fm_tokenizer *tokenizer, const char *option, const char *text,
                       uint32_t *id, fm_error *error)
{
    const fm_span token = fm_span_of(text);
    if (token.size > 0 && strspn(text, "0123456789") == token.size) {
        uint64_t number = 0;
        if (!fm_parse_unsigned(token, &number) || !fm_tokenizer_has_id(tokenizer, number)) {
            return fm_fail_usage(error, "%s %s is not an id of this tokeniser", option,
                                 FM_SHOW(token));
        }
        *id = (uint32_t)number;
        return true;
    }
    if (fm_tokenizer_find(tokenizer, token, id)) {
        return true;
    }
    const fm_next found = fm_tokenizer_find_decoded(tokenizer, token, id, error);
    return found == FM_NEXT_END ? refuse_token(tokenizer, option, token, error)
                                : found == FM_NEXT_ITEM;
}

static bool read_tokens(fm_job *job, const char *option, fm_texts tokens, fm_text_end end,
                        uint32_t *ids, fm_error *error)
{
    const settings *self = job->settings;
    for (size_t i = 0; i < tokens.count; i++) {
        if (!read_token(self->tokenizer, option, tokens.items[i], &ids[i], error)) {
            return false;
        }
        if (!self->bare && fm_tokenizer_adds(self->tokenizer, end, ids[i])) {
            fm_report(job->reporter, FM_WARNING, NULL, 0,
                      "the tokeniser adds '%s' itself, so with %s it comes twice; --bare leaves "
                      "out the tokeniser's own",
                      FM_SHOW(fm_span_of(tokens.items[i])), option);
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
    self->ids = calloc(self->prepend.count + self->append.count + 1, sizeof *self->ids);
    if (self->ids == NULL) {
        return fm_fail_memory(error);
    }
    uint32_t *last = self->ids + self->prepend.count;
    self->encoding = (fm_token_encoding){
        .bare = self->bare,
        .special_tokens = self->special == SPECIAL_TOKEN,
        .first = self->ids,
        .first_count = self->prepend.count,
        .last = last,
        .last_count = self->append.count,
    };
    return read_tokens(job, "--prepend", self->prepend, FM_TEXT_START, self->ids, error) &&
           read_tokens(job, "--append", self->append, FM_TEXT_END, last, error);
}

static void report_findings(fm_job *job, const fm_token_findings *findings)
{
    static const fm_notice specials = {FM_WARNING, "special token in the data stays text",
                                       "special tokens in the data stay text"};
    static const fm_notice dropped = {FM_WARNING, "character is", "characters are"};
    if (findings->specials > 0 && ((const settings *)job->settings)->special == SPECIAL_UNSAID) {
        fm_report_case(job->reporter, &specials, NULL, fm_job_line(job), findings->specials,
                       ", starting with '%s'; --special token makes them tokens, and --special "
                       "text hides this warning",
                       FM_SHOW(findings->special));
    }
    if (findings->dropped > 0) {
        fm_report_case(job->reporter, &dropped, NULL, fm_job_line(job), findings->dropped,
                       " left out, starting here, because the tokeniser has no id for them and no "
                       "unk_token");
    }
}

static bool tokenize(fm_job *job, const fm_json *node, fm_error *error)
{
    const settings *shared = job->settings;
    state *self = job->state;
    if (self->encoder == NULL &&
        (self->encoder = fm_token_encoder_open(shared->tokenizer, &shared->encoding)) == NULL) {
        return fm_fail_memory(error);
    }
    const fm_span text = fm_json_string(node, &job->decoded);
    fm_token_findings findings;
    fm_token_list ids;
    if (!fm_buffer_check(&job->decoded, error) ||
        !fm_token_encode(self->encoder, text, &ids, &findings, error)) {
        return false;
    }
    fm_job_add_list(job, (const int32_t *)ids.items, ids.count);
    report_findings(job, &findings);
    return true;
}

/* Only a pick comes here as a number or a boolean, and it must not pass for ids. */
static bool visit(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    if (node->type == FM_JSON_NUMBER || node->type == FM_JSON_BOOLEAN) {
        return fm_refuse(
            job, node, error,
            "is not text; pick the text with --at, or use 'deepmap cast string' first");
    }
    return fm_visit_leaves(job, node, place, error);
}

static void stop(void *room)
{
    fm_token_encoder_close(((state *)room)->encoder);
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
    {0},
};

const fm_deepmap_verb fm_verb_tokenize = {
    .state_size = sizeof(state),
    .visit = visit,
    .make = tokenize,
    .finish = fm_warn_if_no_leaf,
    .stop = stop,
    .types = FM_TYPES_STRING,
    .makes_lists = true,
    .settings_size = sizeof(settings),
    .options = options,
    .prepare = prepare,
    .release = release,
};
