#include "chat/shapes.h"

#include "text/letter_case.h"
#include "json/value.h"
#include "json/write.h"

/* The members of a record that make up its chat. */
typedef enum {
    PART_LIST,
    PART_SYSTEM,
    PART_HISTORY,
    PART_QUESTION,
    PART_INPUT,
    PART_ANSWER,
    PART_CHOSEN,
    PART_REJECTED,
    PART_COUNT,
} part;

static const char *const part_names[PART_COUNT] = {
    "conversations,conversation,messages",
    "system,system_prompt",
    "history",
    "instruction,prompt,question",
    "input,context",
    "output,completion,response,answer",
    "chosen",
    "rejected",
};

/* The first name of each is the one that is written. */
static const char *const role_names[] = {
    "user,human", "assistant,gpt,chatgpt,model,bot,ai,bard,bing",
    "system",     "tool,observation,function,function_response,tool_response,ipython",
    "developer",
};

typedef struct {
    fm_chat_reshaper *reshaper;
    const fm_json *keys[PART_COUNT];
    fm_buffer *out;
    fm_error *error;
} shaping;

static bool is_among(const fm_json *string, const char *names)
{
    for (fm_span rest = fm_span_of(names), name; fm_span_split(&rest, ',', &name);) {
        if (fm_same_name(fm_json_raw_string(string), name)) {
            return true;
        }
    }
    return false;
}

static bool is_empty(const fm_json *value)
{
    return value == NULL || value->type == FM_JSON_NULL ||
           (value->type == FM_JSON_STRING && value->size == 2);
}

static const fm_json *value_of(const fm_json *key)
{
    return key == NULL ? NULL : fm_json_value_of(key);
}

/* The value of the first member with one of these names that is not null, or NULL. */
static const fm_json *find(const fm_json *object, const char *names)
{
    if (object->type == FM_JSON_OBJECT) {
        FM_JSON_EACH_KEY(key, object) {
            if (value_of(key)->type != FM_JSON_NULL && is_among(key, names)) {
                return value_of(key);
            }
        }
    }
    return NULL;
}

static void add_member(fm_buffer *out, const fm_json *key, const fm_json *value)
{
    fm_json_separate(out);
    fm_json_add(out, key);
    fm_buffer_add_byte(out, ':');
    fm_json_add(out, value);
}

/* The value, or what a string spells, which lasts until the next call. NULL on failure. */
static const fm_json *parsed(const shaping *shape, const fm_json *value, const char *what)
{
    if (value->type != FM_JSON_STRING) {
        return value;
    }
    fm_error fault;
    const fm_json *root = fm_json_parse(&shape->reshaper->scanner,
                                        fm_json_string(value, &shape->reshaper->text), &fault);
    if (root == NULL) {
        (void)fm_fail(shape->error, "the text of %s is not JSON: %s", what, fault.text);
    }
    return fm_buffer_check(&shape->reshaper->text, shape->error) ? root : NULL;
}

static bool add_calls(const shaping *shape, const fm_json *given)
{
    const fm_json *calls = parsed(shape, given, "a tool call");
    if (calls == NULL) {
        return false;
    }
    fm_buffer_add_text(shape->out, ",\"tool_calls\":[");
    for (const fm_json *call = calls + (calls->type == FM_JSON_ARRAY); call < fm_json_after(calls);
         call = fm_json_after(call)) {
        const bool is_bare = find(call, "function") == NULL;
        if (is_bare && find(call, "name") == NULL) {
            return fm_fail(shape->error, "the tool call %s has no name", fm_show_value(call).text);
        }
        fm_json_separate(shape->out);
        fm_buffer_add_text(shape->out, is_bare ? "{\"type\":\"function\",\"function\":" : "");
        fm_json_add(shape->out, call);
        fm_buffer_add(shape->out, "}", is_bare);
    }
    fm_buffer_add_byte(shape->out, ']');
    return true;
}

static const fm_json *role_of(const fm_json *message)
{
    const fm_json *role = find(message, "role,from");
    return fm_json_is(role, FM_JSON_STRING) ? role : NULL;
}

static bool is_call(const fm_json *role)
{
    return is_among(role, "function_call,tool_call");
}

static void open_message(fm_buffer *out, const char *role)
{
    fm_json_separate(out);
    fm_buffer_add_text(out, "{\"role\":\"");
    fm_buffer_add(out, role, strcspn(role, ","));
    fm_buffer_add_byte(out, '"');
}

static bool add_message(const shaping *shape, const fm_json *message)
{
    const fm_json *role = role_of(message);
    if (role == NULL) {
        return fm_fail(shape->error, "the message %s has no 'role' or 'from'",
                       fm_show_value(message).text);
    }
    size_t known = 0;
    while (known < FM_COUNT(role_names) && !is_among(role, role_names[known])) {
        known++;
    }
    const bool only_calls = known == FM_COUNT(role_names);
    if (only_calls && !is_call(role)) {
        return fm_fail(shape->error,
                       "the role %s is unknown; change it to system, user, assistant or tool, as "
                       "deepmap lookup can",
                       fm_show_value(role).text);
    }
    const fm_json *text = find(message, "content,value");
    const fm_json *content = only_calls ? NULL : text;
    const fm_json *calls = only_calls ? text : find(message, "tool_calls,function_call");
    if (content == NULL && is_empty(calls)) {
        return fm_fail(shape->error, "the message %s has no 'content' or 'value'",
                       fm_show_value(message).text);
    }
    open_message(shape->out, only_calls ? "assistant" : role_names[known]);
    if (content != NULL) {
        fm_json_add_key(shape->out, "content");
        fm_json_add(shape->out, content);
    }
    if (!is_empty(calls) && !add_calls(shape, calls)) {
        return false;
    }
    FM_JSON_EACH_KEY(key, message) {
        const fm_json *value = value_of(key);
        if (value == role || value == text || value == calls ||
            (value->type == FM_JSON_NULL && is_among(key, "role,from,content,value,tool_calls"))) {
            continue;
        }
        if (is_among(key, "role,content") || (!is_empty(calls) && is_among(key, "tool_calls"))) {
            return fm_fail(shape->error, "a message has %s under two names; drop one",
                           fm_show_value(key).text);
        }
        add_member(shape->out, key, value);
    }
    fm_buffer_add_byte(shape->out, '}');
    return true;
}

/* A number is text too, as a table's cell may be. */
static bool add_plain_text(const shaping *shape, const fm_json *text)
{
    fm_buffer_add_span(shape->out, text->type == FM_JSON_STRING ? fm_json_raw_string(text)
                                                                : fm_json_text(text));
    return !fm_json_is_container(text) ||
           fm_fail(shape->error, "%s is where a text should be", fm_show_value(text).text);
}

/* A list of messages, one message, or a text for this role, with `more` after a blank line. */
static bool add_said(const shaping *shape, const char *role, const fm_json *said,
                     const fm_json *more)
{
    if (said == NULL || said->type == FM_JSON_NULL) {
        return true;
    }
    if (fm_json_is_container(said)) {
        for (const fm_json *message = said + (said->type == FM_JSON_ARRAY);
             message < fm_json_after(said); message = fm_json_after(message)) {
            if (!add_message(shape, message)) {
                return false;
            }
        }
        return true;
    }
    open_message(shape->out, role);
    fm_buffer_add_text(shape->out, ",\"content\":\"");
    bool ok = add_plain_text(shape, said);
    if (ok && !is_empty(more)) {
        fm_buffer_add_text(shape->out, is_empty(said) ? "" : "\\n\\n");
        ok = add_plain_text(shape, more);
    }
    fm_buffer_add_text(shape->out, "\"}");
    return ok;
}

/* The role of the first message, if this is a list of them. */
static const fm_json *first_role(const fm_json *list)
{
    return fm_json_is(list, FM_JSON_ARRAY) && list->count > 0 ? role_of(list + 1) : NULL;
}

/* Whether one side of a pair holds the question too. */
static bool is_whole(const fm_json *answer)
{
    const fm_json *role = first_role(answer);
    return role != NULL && !is_among(role, role_names[1]) && !is_call(role);
}

static bool add_system(const shaping *shape, const fm_json *opening)
{
    const fm_json *system = value_of(shape->keys[PART_SYSTEM]);
    const fm_json *role = first_role(opening);
    if (is_empty(system)) {
        return true;
    }
    if (role == NULL || !is_among(role, "system")) {
        return add_said(shape, "system", system, NULL);
    }
    const fm_json *own = find(opening + 1, "content,value");
    return (fm_json_is(own, FM_JSON_STRING) && system->type == FM_JSON_STRING &&
            fm_json_same_string(own, system)) ||
           fm_fail(shape->error,
                   "the record has a system prompt, and its chat starts with another; "
                   "drop one");
}

static bool add_history(const shaping *shape, const fm_json *given)
{
    const fm_json *history = parsed(shape, given, "'history'");
    if (history == NULL) {
        return false;
    }
    for (const fm_json *pair = history + (history->type == FM_JSON_ARRAY);
         pair < fm_json_after(history); pair = fm_json_after(pair)) {
        if (pair->type != FM_JSON_ARRAY || pair->count != 2 || pair->extent != 3) {
            return fm_fail(shape->error,
                           "'history' has %s; it must be a list of [question, answer]",
                           fm_show_value(pair).text);
        }
        if (!add_said(shape, "user", pair + 1, NULL) ||
            !add_said(shape, "assistant", pair + 2, NULL)) {
            return false;
        }
    }
    return true;
}

static bool add_chat(const shaping *shape, const char *name, const fm_json *answer)
{
    const fm_json *const *keys = shape->keys;
    const fm_json *opening = value_of(keys[keys[PART_LIST] != NULL ? PART_LIST : PART_QUESTION]);
    if (opening == NULL && !is_whole(answer)) {
        return fm_fail(shape->error, "'%s' has no question; the record needs a 'prompt'", name);
    }
    if (keys[PART_LIST] != NULL && opening->type != FM_JSON_ARRAY) {
        return fm_fail(shape->error, "%s is not a list; if it is JSON text, parse it first",
                       fm_show_value(keys[PART_LIST]).text);
    }
    const fm_json *history = value_of(keys[PART_HISTORY]);
    fm_json_add_key(shape->out, name);
    fm_buffer_add_byte(shape->out, '[');
    const bool ok = add_system(shape, opening != NULL ? opening : answer) &&
                    (is_empty(history) || add_history(shape, history)) &&
                    add_said(shape, "user", opening, value_of(keys[PART_INPUT])) &&
                    add_said(shape, "assistant", answer, NULL);
    fm_buffer_add_byte(shape->out, ']');
    return ok;
}

/* Sets `keys` to the members that this record's shape uses. */
static bool find_shape(shaping *shape, const fm_json *record)
{
    const fm_json **keys = shape->keys;
    const fm_json *rivals[PART_COUNT] = {0};
    FM_JSON_EACH_KEY(key, record) {
        for (part i = 0; i < PART_COUNT; i++) {
            const bool may_be_null = i == PART_SYSTEM || i == PART_HISTORY || i == PART_INPUT;
            if ((may_be_null || value_of(key)->type != FM_JSON_NULL) &&
                is_among(key, part_names[i])) {
                rivals[i] = is_empty(value_of(key))       ? rivals[i]
                            : is_empty(value_of(keys[i])) ? NULL
                                                          : keys[i];
                keys[i] = keys[i] == NULL || !is_empty(value_of(key)) ? key : keys[i];
            }
        }
    }
    const bool is_pair = keys[PART_CHOSEN] != NULL && keys[PART_REJECTED] != NULL;
    const bool is_complete = is_pair && is_whole(value_of(keys[PART_CHOSEN]));
    if (is_pair && is_complete != is_whole(value_of(keys[PART_REJECTED]))) {
        return fm_fail(shape->error,
                       "only one of 'chosen' and 'rejected' starts with the question");
    }
    if (is_pair && keys[PART_QUESTION] == NULL && keys[PART_LIST] == NULL && !is_complete) {
        keys[PART_QUESTION] = keys[PART_INPUT];
        keys[PART_INPUT] = NULL;
    }
    const fm_json *question = value_of(keys[PART_QUESTION]);
    const bool has_list = is_complete || keys[PART_LIST] != NULL;
    const bool has_text = !has_list && question != NULL && !fm_json_is_container(question);
    const bool uses[PART_COUNT] = {
        [PART_LIST] = !is_complete, [PART_SYSTEM] = true,
        [PART_HISTORY] = has_text,  [PART_QUESTION] = !has_list,
        [PART_INPUT] = has_text,    [PART_ANSWER] = !has_list && !is_pair,
        [PART_CHOSEN] = is_pair,    [PART_REJECTED] = is_pair};
    for (part i = 0; i < PART_COUNT; i++) {
        keys[i] = uses[i] ? keys[i] : NULL;
        if (uses[i] && rivals[i] != NULL) {
            return fm_fail(shape->error, "the record has both %s and %s; drop or rename one",
                           fm_show_value(rivals[i]).text, fm_show_value(keys[i]).text);
        }
    }
    return is_pair || has_list || (question != NULL && keys[PART_ANSWER] != NULL) ||
           fm_fail(shape->error,
                   "the record has no chat; it needs 'conversations' or 'messages', 'instruction' "
                   "with 'output', 'prompt' with 'completion', or 'chosen' with 'rejected'; "
                   "'deepmap rename' gives fields those names");
}

static bool add_tools(const shaping *shape, const fm_json *key)
{
    if (is_empty(value_of(key))) {
        return true;
    }
    const fm_json *tools = parsed(shape, value_of(key), "'tools'");
    if (tools != NULL) {
        add_member(shape->out, key, tools);
    }
    return tools != NULL &&
           (tools->type == FM_JSON_ARRAY || tools->type == FM_JSON_NULL ||
            fm_fail(shape->error, "'tools' is %s; it must be a list", fm_show_value(tools).text));
}

bool fm_chat_reshape(fm_chat_reshaper *reshaper, const fm_json *record, fm_buffer *out,
                     fm_error *error)
{
    shaping shape = {.reshaper = reshaper, .out = out, .error = error};
    if (record->type != FM_JSON_OBJECT) {
        return fm_fail(error, "the record is %s; it must be an object", fm_show_value(record).text);
    }
    bool ok = find_shape(&shape, record);
    const bool is_pair = shape.keys[PART_CHOSEN] != NULL;
    bool is_written = false;
    fm_buffer_add_byte(out, '{');
    FM_JSON_EACH_KEY(key, record) {
        bool is_used = !is_pair && fm_json_is_text(key, "messages");
        for (part i = 0; i < PART_COUNT; i++) {
            is_used |= key == shape.keys[i];
        }
        if (is_used && !is_written) {
            is_written = true;
            ok = ok &&
                 (is_pair ? add_chat(&shape, "chosen", value_of(shape.keys[PART_CHOSEN])) &&
                                add_chat(&shape, "rejected", value_of(shape.keys[PART_REJECTED]))
                          : add_chat(&shape, "messages", value_of(shape.keys[PART_ANSWER])));
        } else if (fm_json_is_text(key, "tools")) {
            ok = ok && add_tools(&shape, key);
        } else if (!is_used) {
            add_member(out, key, value_of(key));
        }
    }
    fm_buffer_add_byte(out, '}');
    return ok;
}

bool fm_chat_names_part(const fm_json *key)
{
    bool found = is_among(key, "tools,chat_template_kwargs");
    for (part i = 0; i < PART_COUNT; i++) {
        found |= is_among(key, part_names[i]);
    }
    return found;
}

void fm_chat_reshaper_free(fm_chat_reshaper *reshaper)
{
    fm_scanner_free(&reshaper->scanner);
    fm_buffer_free(&reshaper->text);
}
