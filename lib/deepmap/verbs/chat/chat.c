/* chat: a list of messages to input_ids and labels, or to text. */
#include "chat/chat.h"
#include "chat/labels.h"
#include "deepmap/engine/walk.h"
#include "deepmap/verbs/chat/rejects.h"

#include <inttypes.h>
#include <stdlib.h>

/* What becomes of a special token's text in the data. */
typedef enum {
    SPECIAL_UNSAID, /* text */
    SPECIAL_TOKEN,
    SPECIAL_TEXT,
} special_rule;

typedef struct {
    fm_chat_options chat;
    fm_texts stops;
    fm_texts variables;
    const char *date;
    const char *prefix;
    special_rule special;
    bool text;
    bool show;

    struct tm day;
    fm_buffer keys[2]; /* of the members that are written, quoted; the second may be empty */
    fm_chat_model *model;
} settings;

typedef struct {
    fm_chat_encoder *encoder;
    int32_t *labels;
    size_t capacity;
} state;

static bool read_date(settings *self, fm_error *error)
{
    const char *end = strptime(self->date, "%Y-%m-%d", &self->day);
    const int day = self->day.tm_mday;
    timegm(&self->day);
    self->chat.date = &self->day;
    return (end != NULL && *end == '\0' && strspn(self->date, "0123456789") == 4 &&
            self->day.tm_mday == day) ||
           fm_fail_usage(error, "--date needs a day such as 2025-06-30, not '%s'",
                         FM_SHOW_TEXT(self->date));
}

static bool name_member(fm_job *job, const char *prefix, const char *name, fm_buffer *key,
                        fm_error *error)
{
    fm_buffer_clear(&job->scratch);
    fm_buffer_add_format(&job->scratch, "%s%s", prefix, name);
    fm_json_add_string(key, fm_buffer_span(&job->scratch));
    return fm_buffer_check(&job->scratch, error) && fm_buffer_check(key, error);
}

static bool prepare(fm_job *job, void *room, fm_error *error)
{
    settings *self = room;
    const char *prefix = self->prefix != NULL ? self->prefix : "";
    if (job->options->at.count > 1) {
        return fm_fail_usage(error, "chat takes one --at; for a pair, run it twice, each time with "
                                    "a --prefix");
    }
    if (prefix[0] != '\0' && !self->text && !fm_span_ends_with(fm_span_of(prefix), "_")) {
        return fm_fail_usage(error, "--prefix must end in _, so that later steps know the labels");
    }
    self->chat.folder = job->options->argument;
    self->chat.stops = self->stops.items;
    self->chat.stop_count = self->stops.count;
    self->chat.variables = self->variables.items;
    self->chat.variable_count = self->variables.count;
    self->chat.product = self->show ? FM_CHAT_SHOWN_TEXT : self->text ? FM_CHAT_TEXT : FM_CHAT_IDS;
    self->chat.trusts_data = self->special == SPECIAL_TOKEN;
    job->draws = self->show;
    return fm_check_argument("--prefix", prefix, error) &&
           name_member(job, prefix, self->text ? "text" : "input_ids", &self->keys[0], error) &&
           (self->text || name_member(job, prefix, "labels", &self->keys[1], error)) &&
           (self->date == NULL || read_date(self, error)) &&
           (self->model = fm_chat_model_open(&self->chat, job->reporter, error)) != NULL;
}

static bool add_lists(fm_job *job, const fm_chat_example *example, fm_error *error)
{
    const settings *shared = job->settings;
    state *self = job->state;
    const fm_token_list ids = example->ids;
    if (!FM_RESERVE(self->labels, self->capacity, ids.count)) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < ids.count; i++) {
        self->labels[i] = FM_NO_LABEL;
    }
    for (size_t i = 0; i < example->edge_count; i += 2) {
        const size_t start = example->edges[i];
        memcpy(self->labels + start, ids.items + start,
               (example->edges[i + 1] - start) * sizeof *self->labels);
    }
    fm_job_add_list(job, (const int32_t *)ids.items, ids.count);
    fm_buffer_add_byte(&job->out, ',');
    fm_buffer_add_span(&job->out, fm_buffer_span(&shared->keys[1]));
    fm_buffer_add_byte(&job->out, ':');
    fm_job_add_list(job, self->labels, ids.count);
    return true;
}

/* Control characters are escaped, so that data cannot drive the terminal. */
static void add_shown(fm_buffer *out, fm_span text)
{
    fm_span line;
    for (bool is_first = true; fm_span_split(&text, '\n', &line); is_first = false) {
        fm_buffer_add(out, "\n", !is_first);
        while (line.size > 0) {
            char escaped[256];
            line = fm_span_after(line, fm_escape_controls(line, escaped, sizeof escaped));
            fm_buffer_add_text(out, escaped);
        }
    }
}

static bool show(fm_job *job, const fm_chat_example *example, fm_error *error)
{
    static const char *const marks[2][2] = {{"[[", "]]"}, {"\033[32m[[", "]]\033[0m"}};
    fm_buffer *out = &job->scratch;
    fm_buffer_clear(out);
    size_t done = 0;
    for (size_t i = 0; i < example->edge_count; done = example->edges[i++]) {
        add_shown(out, (fm_span){example->text.data + done, example->edges[i] - done});
        fm_buffer_add_text(out, marks[job->options->has_colour][i % 2]);
    }
    add_shown(out, fm_span_after(example->text, done));
    fm_buffer_add_text(out, fm_span_ends_with(fm_buffer_span(out), "\n") ? "---\n" : "\n---\n");
    return fm_buffer_check(out, error) && fm_job_put_lines(job, fm_buffer_span(out), error);
}

static void report(fm_job *job, const fm_chat_example *example)
{
    static const fm_notice fates[] = {
        [FM_EXAMPLE_CUT] = {FM_NOTE, "chat was cut", "chats were cut"},
        [FM_EXAMPLE_TOO_LONG] = {FM_NOTE, "chat was dropped", "chats were dropped"},
        [FM_EXAMPLE_LEFT_NO_LABEL] = {FM_NOTE, "chat would have no label, and was dropped",
                                      "chats would have no label, and were dropped"},
    };
    static const fm_notice specials = {FM_NOTE, "special token in a message stays text",
                                       "special tokens in messages stay text"};
    static const fm_notice dropped = {FM_NOTE, "character is", "characters are"};
    static const fm_notice tools = {FM_NOTE, "chat has tools", "chats have tools"};
    const settings *shared = job->settings;
    const fm_token_findings *found = &example->findings;
    const uint64_t line = fm_job_line(job);
    if (example->fate != FM_EXAMPLE_WHOLE) {
        fm_report_case(job->reporter, &fates[example->fate], NULL, line, 1,
                       " for --max-length %" PRIu64 "; the first has %zu tokens",
                       shared->chat.max_length, example->full_length);
    }
    if (found->specials > 0 && shared->special == SPECIAL_UNSAID) {
        fm_report_case(job->reporter, &specials, NULL, line, found->specials,
                       ", starting with '%s'; --special token makes them tokens",
                       FM_SHOW(found->special));
    }
    if (found->dropped > 0 && !shared->text) {
        fm_report_case(job->reporter, &dropped, NULL, line, found->dropped,
                       " left out, starting here, because the tokeniser has no id for them");
    }
    if (example->lacks_tools) {
        fm_report_case(job->reporter, &tools, NULL, line, 1, " that the template does not show");
    }
}

/* The list of messages, which must be a member whose object has room for the results; or NULL. */
static const fm_json *find_list(fm_job *job, fm_error *error)
{
    const settings *shared = job->settings;
    const bool is_picked = job->selector_count > 0;
    const fm_json *list = !is_picked              ? fm_json_get(job->root, "messages")
                          : job->picks.count == 1 ? job->picks.items[0]
                                                  : NULL;
    const fm_json *object = list == NULL ? NULL : fm_json_object_around(job->root, list);
    if (object == NULL) {
        const bool is_pair = fm_json_get(job->root, "chosen") != NULL;
        (void)fm_fail(error, is_picked ? "--at must lead to one member in each record"
                             : is_pair
                                 ? "the record is a preference pair; after 'deepmap messages', "
                                   "take each side in turn, as with --at chosen --prefix chosen_"
                                 : "the record has no 'messages'; name its list with --at, or "
                                   "put 'deepmap messages' first");
        return NULL;
    }
    FM_JSON_EACH_KEY(key, object) {
        const fm_span name = fm_json_text(key);
        if (!shared->show && fm_json_value_of(key) != list &&
            (fm_span_equal(name, fm_buffer_span(&shared->keys[0])) ||
             fm_span_equal(name, fm_buffer_span(&shared->keys[1])))) {
            (void)fm_fail(error, "the record has %s already; drop it, or give a --prefix",
                          FM_SHOW(name));
            return NULL;
        }
    }
    return list;
}

/* The example's members take the place of the list's. */
static bool put_example(fm_job *job, const fm_json *list, const fm_chat_example *example,
                        fm_error *error)
{
    const settings *shared = job->settings;
    if (shared->show) {
        return show(job, example, error);
    }
    const fm_json *key = list - 1;
    fm_rewind(job);
    fm_buffer *out = fm_cut(job, fm_span_between(key->text, list->text + list->size));
    fm_buffer_add_span(out, fm_buffer_span(&shared->keys[0]));
    fm_buffer_add_byte(out, ':');
    if (shared->text) {
        fm_json_add_string(out, example->text);
    } else if (!add_lists(job, example, error)) {
        return false;
    }
    fm_cut(job, (fm_span){job->root->text + job->root->size, 0});
    return fm_job_allow(job, 0, 0, error) && fm_job_emit(job, error);
}

/* Whether every example can be made, so that a rejected record has written none. */
static bool try_all(fm_job *job, const fm_json *list, fm_error *error)
{
    fm_chat_encoder *encoder = ((state *)job->state)->encoder;
    fm_chat_example example;
    fm_next next = fm_chat_start(encoder, list, job->root, error) ? FM_NEXT_ITEM : FM_NEXT_FAILED;
    while (next == FM_NEXT_ITEM) {
        next = fm_chat_next(encoder, &example, error);
    }
    return next == FM_NEXT_END;
}

static bool convert(fm_job *job, fm_error *error)
{
    const settings *shared = job->settings;
    state *self = job->state;
    if (self->encoder == NULL && (self->encoder = fm_chat_encoder_open(shared->model)) == NULL) {
        return fm_fail_memory(error);
    }
    const fm_json *list = find_list(job, error);
    if (list == NULL || !fm_check_not_binary(job, list, error) ||
        (job->options->rejects != NULL && shared->chat.turns == FM_TURNS_EACH &&
         !try_all(job, list, error)) ||
        !fm_chat_start(self->encoder, list, job->root, error)) {
        return fm_reject_chat(job, error);
    }
    fm_chat_example example;
    bool is_written = false;
    for (fm_next next; (next = fm_chat_next(self->encoder, &example, error)) != FM_NEXT_END;) {
        if (next == FM_NEXT_FAILED) {
            return fm_reject_chat(job, error);
        }
        report(job, &example);
        is_written |= example.fate <= FM_EXAMPLE_CUT;
        if (example.fate <= FM_EXAMPLE_CUT && !put_example(job, list, &example, error)) {
            return false;
        }
    }
    return is_written || job->options->rejects == NULL || fm_job_pass_to(job, FM_TO_REJECTS, error);
}

static void stop(void *room)
{
    state *self = room;
    fm_chat_encoder_close(self->encoder);
    free(self->labels);
}

static void release(void *room)
{
    settings *self = room;
    fm_chat_model_close(self->model);
    fm_buffer_free(&self->keys[0]);
    fm_buffer_free(&self->keys[1]);
}

#define AT(member) offsetof(settings, member)

static const fm_option options[] = {
    {"template", 0, "FILE", fm_option_input, AT(chat.template_path),
     "use this template, and not the model's own", NULL},
    {"var", 0, "NAME=JSON", fm_option_texts, AT(variables),
     "give the template a variable; may repeat", NULL},
    {"date", 0, "DAY", fm_option_text, AT(date), "today, for a template that asks, as 2025-06-30",
     NULL},
    {"stop", 0, "TOKEN", fm_option_texts, AT(stops),
     "a token that ends a turn, in place of the model's; may repeat", NULL},
    {"turns", 0, "WHICH", fm_option_choice, AT(chat.turns), "the turns to train on (default: all)",
     (const char *const[]){"all", "last", "each", NULL}},
    {"max-length", 0, "N", fm_option_positive, AT(chat.max_length), "the most tokens in a chat",
     NULL},
    {"overlong", 0, "HOW", fm_option_choice, AT(chat.overlong), "what to do with a longer one",
     (const char *const[]){"drop", "truncate", "turns", NULL}},
    {"special", 0, "HOW", fm_option_choice, AT(special),
     "what a special token's text in the data becomes (default: text)",
     (const char *const[]){"token", "text", NULL}},
    {"drop-unknown", 0, NULL, fm_option_flag, AT(chat.drops_unknown),
     "leave out a character that the tokeniser has no id for", NULL},
    {"prefix", 0, "TEXT", fm_option_text, AT(prefix), "start the new members' names so, as chosen_",
     NULL},
    {"text", 0, NULL, fm_option_flag, AT(text), "write text in place of input_ids and labels",
     NULL},
    {"show", 0, NULL, fm_option_flag, AT(show), "print each chat, with what is trained on set off",
     NULL},
    {0},
};

static const fm_option_rule rules[] = {
    {"overlong", .needs = "max-length"},
    {"show", .excludes = "text"},
    {0},
};

const fm_deepmap_verb fm_verb_chat = {
    .state_size = sizeof(state),
    .record = convert,
    .stop = stop,
    .judges_records = true,
    .makes_lists = true,
    .effect = FM_READS_TEXT,
    .settings_size = sizeof(settings),
    .options = options,
    .rules = rules,
    .prepare = prepare,
    .release = release,
};
