/* Checks a message, and gives it the forms that the template takes. */
#include "chat/reading.h"

#include "json/write.h"

static const char *const reasoning_members[] = {"reasoning_content", "thinking", "reasoning",
                                                "tool_plan"};

/* A dict in the making. */
typedef struct {
    fm_jinja_member *members;
    size_t count;
} draft;

const char *fm_chat_reasoning_member(const fm_chat_template *template)
{
    /* The last is only for a message that calls tools. */
    for (size_t i = 0; i + 1 < FM_COUNT(reasoning_members); i++) {
        if (fm_jinja_mentions(template->jinja, reasoning_members[i])) {
            return reasoning_members[i];
        }
    }
    return NULL;
}

/* Imports an object with room for one more member. The caller replaces some of the values. */
static bool start_draft(const fm_chat_reader *read, const fm_json *object, uint32_t origin,
                        const char *const *replaced, draft *dict)
{
    *dict = (draft){fm_chat_allocate(read, object->count + 1, sizeof *dict->members), 0};
    FM_JSON_EACH_KEY(key, object) {
        const fm_json *value = fm_json_value_of(key);
        if (value->type == FM_JSON_NULL) {
            continue;
        }
        bool is_replaced = false;
        for (const char *const *name = replaced; *name != NULL && !is_replaced; name++) {
            is_replaced = fm_json_is_text(key, *name);
        }
        if (dict->members == NULL ||
            !fm_chat_import(read, key, origin, true, &dict->members[dict->count].key)) {
            return false;
        }
        fm_jinja_value *place = &dict->members[dict->count++].value;
        *place = fm_jinja_none();
        if (!is_replaced && !fm_chat_import(read, value, origin, true, place)) {
            return false;
        }
    }
    return dict->members != NULL;
}

/* Sets a member, or with FM_JINJA_MISSING takes it out. */
static void set(draft *dict, const char *key, fm_jinja_value value)
{
    size_t count = 0;
    bool is_set = value.kind == FM_JINJA_MISSING;
    for (size_t i = 0; i < dict->count; i++) {
        if (!fm_span_is(fm_jinja_span(dict->members[i].key), key)) {
            dict->members[count++] = dict->members[i];
        } else if (!is_set) {
            dict->members[count++] = (fm_jinja_member){dict->members[i].key, value};
            is_set = true;
        }
    }
    if (!is_set) {
        dict->members[count++] = (fm_jinja_member){fm_jinja_literal(key), value};
    }
    dict->count = count;
}

static const fm_json *text_of_part(const fm_json *part)
{
    const fm_json *type = fm_json_get_given(part, "type");
    if (type != NULL && !fm_json_is_text(type, "text")) {
        return NULL;
    }
    return part->type == FM_JSON_STRING ? part : fm_json_get_typed(part, "text", FM_JSON_STRING);
}

static bool read_parts(const fm_chat_reader *read, const fm_json *list, bool joins,
                       fm_jinja_value *content)
{
    fm_buffer *joined = &read->chat->scratch;
    fm_jinja_value *parts = fm_chat_allocate(read, list->count, sizeof *parts);
    *content = fm_jinja_list(parts, list->count);
    fm_buffer_clear(joined);
    FM_JSON_EACH_ELEMENT(part, list) {
        const fm_json *text = text_of_part(part);
        if (text == NULL) {
            return fm_fail(read->error, "its content has the part %s, which is not text",
                           fm_show_value(part).text);
        }
        if (joins) {
            fm_json_decode(text, joined);
        } else if (parts == NULL ||
                   !fm_chat_import_field(read, text, FM_FIELD_CONTENT, "content", parts) ||
                   !fm_chat_wrap(read, "text", parts++)) {
            return false;
        }
    }
    if (joins) {
        uint32_t origin = 0;
        const char *copy = fm_arena_copy(&read->chat->arena, fm_buffer_span(joined));
        if (copy == NULL || joined->failed ||
            !fm_chat_add_field(read, FM_FIELD_CONTENT, "content", &origin)) {
            return fm_fail_memory(read->error);
        }
        *content = fm_jinja_string((fm_span){copy, joined->size}, origin);
        fm_chat_describe_field(read, *content);
    }
    return true;
}

static bool read_content(const fm_chat_reader *read, const fm_json *node, fm_chat_role role,
                         fm_jinja_value *content)
{
    const bool is_list = node->type == FM_JSON_ARRAY;
    /* A tool's result may be any value. */
    if (is_list &&
        (role != FM_ROLE_OTHER || (node->count > 0 && fm_json_get_given(node + 1, "type") != NULL &&
                                   text_of_part(node + 1) != NULL))) {
        return read_parts(read, node, read->forms->joins_parts[role], content);
    }
    if (node->type != FM_JSON_STRING && role != FM_ROLE_OTHER) {
        return fm_fail(read->error,
                       "its content is %s; it must be a string or a list of text parts",
                       fm_show_value(node).text);
    }
    if (!fm_chat_import_field(read, node, FM_FIELD_CONTENT, "content", content)) {
        return false;
    }
    if (is_list) {
        read->chat->fields[read->chat->field_count - 1].is_blank =
            fm_span_find(fm_json_text(node), '"') == FM_NONE;
    } else if (read->forms->needs_parts && node->type == FM_JSON_STRING) {
        fm_jinja_value *part = fm_chat_allocate(read, 1, sizeof *part);
        if (part == NULL || !fm_chat_wrap(read, "text", content)) {
            return false;
        }
        *part = *content;
        *content = fm_jinja_list(part, 1);
    }
    return true;
}

static bool read_arguments(const fm_chat_reader *read, const fm_json *node, fm_jinja_value *value)
{
    if (!fm_chat_import_field(read, node, FM_FIELD_ARGUMENTS, "tool_calls", value)) {
        return false;
    }
    if (value->kind == FM_JINJA_STRING && read->forms->parses_arguments) {
        if (fm_span_trim(fm_jinja_span(*value)).size == 0) {
            *value = fm_jinja_dict(NULL, 0);
        } else if (!fm_chat_parse_text(read, "arguments", value)) {
            return false;
        }
        fm_chat_describe_field(read, *value);
        return value->kind != FM_JINJA_STRING ||
               fm_fail(read->error, "a call's arguments are JSON text within JSON text; decode "
                                    "them once");
    }
    if (value->kind != FM_JINJA_STRING && read->forms->needs_argument_text) {
        fm_span json;
        if (!fm_conversation_to_json(read->chat, *value, &json, read->error)) {
            return false;
        }
        *value = fm_jinja_string(json, (uint32_t)read->chat->field_count - 1);
    }
    return true;
}

/* The name and the arguments are under "function", or in the call itself. */
static bool read_call(const fm_chat_reader *read, const fm_json *call, uint32_t other,
                      fm_jinja_value *value)
{
    const fm_json *inner = fm_json_get_given(call, "function");
    const fm_json *function = inner != NULL ? inner : call;
    const fm_json *name = fm_json_get_given(function, "name");
    const fm_json *arguments = fm_json_get_given(function, "arguments");
    if (!fm_json_is(name, FM_JSON_STRING)) {
        return fm_fail(read->error, "the tool call %s has no name", fm_show_value(call).text);
    }
    draft dict;
    if (!start_draft(read, function, other, (const char *[]){"name", "arguments", NULL}, &dict) ||
        !fm_chat_import_field(read, name, FM_FIELD_CALL_NAME, "tool_calls", value)) {
        return false;
    }
    set(&dict, "name", *value);
    *value = read->forms->needs_argument_text ? fm_jinja_literal("{}") : fm_jinja_dict(NULL, 0);
    if (arguments != NULL && !read_arguments(read, arguments, value)) {
        return false;
    }
    set(&dict, "arguments", *value);
    *value = fm_jinja_dict(dict.members, dict.count);
    if (inner != NULL) {
        if (!start_draft(read, call, other, (const char *[]){"function", NULL}, &dict)) {
            return false;
        }
        set(&dict, "function", *value);
        *value = fm_jinja_dict(dict.members, dict.count);
    }
    return true;
}

/* Gives FM_JINJA_MISSING if there are none. */
static bool read_calls(const fm_chat_reader *read, const fm_json *node, uint32_t other,
                       fm_jinja_value *calls)
{
    *calls = (fm_jinja_value){0};
    if (node == NULL || (node->type == FM_JSON_ARRAY && node->count == 0)) {
        return true;
    }
    if (node->type != FM_JSON_ARRAY) {
        return fm_fail(read->error, "its tool_calls are %s; they must be a list",
                       fm_show_value(node).text);
    }
    fm_jinja_value *items = fm_chat_allocate(read, node->count, sizeof *items);
    *calls = fm_jinja_list(items, node->count);
    FM_JSON_EACH_ELEMENT(call, node) {
        if (items == NULL || !read_call(read, call, other, items++)) {
            return false;
        }
    }
    return true;
}

/* The same text under two names is one field, which the template may take from either. */
static bool read_reasoning(const fm_chat_reader *read, draft *dict)
{
    fm_jinja_value first = {0};
    for (size_t i = 0; i < FM_COUNT(reasoning_members); i++) {
        const fm_jinja_value *found = fm_jinja_find(fm_jinja_dict(dict->members, dict->count),
                                                    fm_span_of(reasoning_members[i]));
        if (found == NULL || found->kind != FM_JINJA_STRING) {
            continue;
        }
        if (first.size == 0 || !fm_span_equal(fm_jinja_span(first), fm_jinja_span(*found))) {
            first = *found;
            if (!fm_chat_add_field(read, FM_FIELD_REASONING, reasoning_members[i], &first.origin)) {
                return false;
            }
            fm_chat_describe_field(read, first);
        }
        if (fm_jinja_mentions(read->chat->template->jinja, reasoning_members[i])) {
            read->chat->fields[first.origin].member = reasoning_members[i];
        }
        set(dict, reasoning_members[i], first);
    }
    return true;
}

static bool read_role(const fm_chat_reader *read, const fm_json *node, fm_chat_message *message)
{
    const fm_json *role = fm_json_get_given(node, "role");
    if (!fm_json_is(role, FM_JSON_STRING)) {
        return fm_fail(read->error, "%s has no role; 'deepmap messages' converts other shapes",
                       fm_show_value(node).text);
    }
    const fm_span name = message->role_name = fm_json_raw_string(role);
    if (name.size == 0 || strspn(name.data, "abcdefghijklmnopqrstuvwxyz_-") != name.size ||
        fm_span_is_among(name, "human gpt chatgpt bot ai model function_call")) {
        return fm_fail(read->error,
                       "the role '%s' is not one that templates know; 'deepmap messages' converts "
                       "the usual names",
                       FM_SHOW(name));
    }
    message->role = fm_span_is(name, "assistant") ? FM_ROLE_ASSISTANT
                    : fm_span_is(name, "user")    ? FM_ROLE_USER
                    : fm_span_is(name, "system") || fm_span_is(name, "developer") ? FM_ROLE_SYSTEM
                                                                                  : FM_ROLE_OTHER;
    const fm_json *weight =
        message->role == FM_ROLE_ASSISTANT ? fm_json_get_given(node, "weight") : NULL;
    const double amount = weight == NULL                    ? 1
                          : weight->type == FM_JSON_NUMBER  ? fm_json_number(weight)
                          : weight->type == FM_JSON_BOOLEAN ? fm_json_is_true(weight)
                                                            : -1;
    message->is_trained = message->role == FM_ROLE_ASSISTANT && amount == 1;
    return amount == 0 || amount == 1 ||
           fm_fail(read->error, "its weight is %s; it must be 0 or 1", fm_show_value(weight).text);
}

bool fm_chat_read_message(const fm_chat_reader *read, const fm_json *node, fm_jinja_value *value)
{
    fm_chat_message *message = &read->chat->messages[read->message];
    const fm_json *content = fm_json_get_given(node, "content");
    message->first_field = read->chat->field_count;
    uint32_t other = 0;
    draft dict;
    fm_jinja_value calls;
    *value = (fm_jinja_value){0};
    if (!read_role(read, node, message) || !fm_chat_add_field(read, FM_FIELD_OTHER, "", &other) ||
        !start_draft(read, node, other, (const char *[]){"role", "content", "tool_calls", NULL},
                     &dict) ||
        (content != NULL && !read_content(read, content, message->role, value)) ||
        (message->role == FM_ROLE_ASSISTANT && !read_reasoning(read, &dict)) ||
        !read_calls(read, fm_json_get_given(node, "tool_calls"), other, &calls)) {
        return false;
    }
    if (fm_json_get_given(node, "function_call") != NULL) {
        return fm_fail(read->error,
                       "it has a function_call; 'deepmap messages' makes tool_calls of that");
    }
    if (calls.size == 0 && content == NULL) {
        return fm_fail(read->error, "it has no content");
    }
    if (calls.size > 0 && value->size == 0 && read->forms->no_content == FM_CONTENT_NULL) {
        *value = fm_jinja_none();
    } else if (content == NULL && read->forms->no_content == FM_CONTENT_EMPTY) {
        *value = fm_jinja_literal("");
    }
    set(&dict, "role", fm_jinja_string(message->role_name, 0));
    set(&dict, "tool_calls", calls);
    set(&dict, "content", *value);
    *value = fm_jinja_dict(dict.members, dict.count);
    return true;
}
