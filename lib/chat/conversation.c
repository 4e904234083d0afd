/* Reads a record's chat: its fields, and the variables that go with it. */
#include "chat/reading.h"

#include "json/write.h"

#include <stdlib.h>

void *fm_chat_allocate(const fm_chat_reader *read, size_t count, size_t size)
{
    void *room = fm_arena_allocate(&read->chat->arena, count * size);
    return room != NULL || fm_fail_memory(read->error) ? room : NULL;
}

bool fm_chat_add_field(const fm_chat_reader *read, fm_chat_field_kind kind, const char *member,
                       uint32_t *origin)
{
    fm_conversation *chat = read->chat;
    const fm_chat_field field = {kind, read->message, member, fm_span_of(""), .is_blank = true};
    *origin = (uint32_t)chat->field_count;
    return FM_APPEND(chat->fields, chat->field_count, chat->field_capacity, read->error, field);
}

bool fm_chat_import(const fm_chat_reader *read, const fm_json *node, uint32_t origin,
                    bool drops_nulls, fm_jinja_value *value)
{
    const fm_jinja_import how = {&read->chat->arena, &read->chat->scratch, origin, drops_nulls};
    return fm_jinja_from_json(&how, node, value) || fm_fail_memory(read->error);
}

void fm_chat_describe_field(const fm_chat_reader *read, fm_jinja_value value)
{
    fm_chat_field *field = &read->chat->fields[read->chat->field_count - 1];
    field->text = value.kind == FM_JINJA_STRING ? fm_jinja_span(value) : fm_span_of("");
    field->is_blank =
        value.kind == FM_JINJA_DICT ? value.size == 0 : fm_span_trim(field->text).size == 0;
}

bool fm_chat_import_field(const fm_chat_reader *read, const fm_json *node, fm_chat_field_kind kind,
                          const char *member, fm_jinja_value *value)
{
    uint32_t origin = 0;
    if (!fm_chat_add_field(read, kind, member, &origin) ||
        !fm_chat_import(read, node, origin, true, value)) {
        return false;
    }
    fm_chat_describe_field(read, *value);
    return true;
}

bool fm_chat_parse_text(const fm_chat_reader *read, const char *what, fm_jinja_value *value)
{
    if (value->kind != FM_JINJA_STRING) {
        return true;
    }
    fm_error fault;
    const fm_span text = fm_jinja_span(*value);
    const fm_json *root = fm_json_parse(&read->chat->scanner, text, &fault);
    return root == NULL ? fm_fail(read->error, "the text in '%s' is not JSON: %s", what, fault.text)
                        : fm_chat_import(read, root, value->origin, false, value);
}

bool fm_chat_wrap(const fm_chat_reader *read, const char *type, fm_jinja_value *value)
{
    fm_jinja_member *members = fm_chat_allocate(read, 2, sizeof *members);
    if (members != NULL) {
        members[0] = (fm_jinja_member){fm_jinja_literal("type"), fm_jinja_literal(type)};
        members[1] = (fm_jinja_member){fm_jinja_literal(type), *value};
        *value = fm_jinja_dict(members, 2);
    }
    return members != NULL;
}

/* A member of the record, which may be JSON text. It is left as it is if absent or empty. */
static bool read_setting(const fm_chat_reader *read, const fm_json *record, const char *key,
                         fm_jinja_kind kind, fm_jinja_value *value)
{
    const fm_json *node = fm_json_get_given(record, key);
    if (node == NULL || (node->type == FM_JSON_STRING && node->size == 2)) {
        return true;
    }
    return fm_chat_import_field(read, node, kind == FM_JINJA_LIST ? FM_FIELD_TOOLS : FM_FIELD_OTHER,
                                key, value) &&
           fm_chat_parse_text(read, key, value) &&
           (value->kind == kind || value->kind == FM_JINJA_NONE ||
            fm_fail(read->error, "'%s' is %s; it must be %s", key, fm_show_value(node).text,
                    kind == FM_JINJA_LIST ? "a list" : "an object"));
}

static bool wrap_tools(const fm_chat_reader *read, fm_jinja_value *tools)
{
    fm_jinja_value *items = fm_chat_allocate(read, tools->size, sizeof *items);
    for (size_t i = 0; items != NULL && i < tools->size; i++) {
        items[i] = tools->items[i];
        if (fm_jinja_find(items[i], fm_span_of("function")) == NULL &&
            !fm_chat_wrap(read, "function", &items[i])) {
            return false;
        }
    }
    tools->items = items;
    return items != NULL;
}

/* The record's own variables win over the model's. This also chooses the template. */
static bool read_variables(const fm_chat_reader *read, const fm_json *record)
{
    fm_conversation *chat = read->chat;
    const fm_chat_model *model = chat->model;
    fm_jinja_value tools = {0};
    fm_jinja_value own = {0};
    if (!read_setting(read, record, "tools", FM_JINJA_LIST, &tools)) {
        return false;
    }
    chat->tools_field = tools.size > 0 ? chat->field_count - 1 : 0;
    if (!read_setting(read, record, "chat_template_kwargs", FM_JINJA_DICT, &own)) {
        return false;
    }
    const size_t count = model->variable_count + own.size;
    chat->variable_count = count + 3;
    chat->variables = fm_chat_allocate(read, chat->variable_count, sizeof *chat->variables);
    if (chat->variables == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        chat->variables[i] = i < model->variable_count ? model->variables[i]
                                                       : own.members[i - model->variable_count];
        if (chat->tools_field == 0 && fm_span_is(fm_jinja_span(chat->variables[i].key), "tools")) {
            tools = chat->variables[i].value;
        }
    }
    const bool has_tools = tools.kind == FM_JINJA_LIST && tools.size > 0;
    if (chat->template == NULL) {
        chat->template =
            has_tools && model->with_tools.jinja != NULL ? &model->with_tools : &model->plain;
    }
    chat->variables[count] = (fm_jinja_member){fm_jinja_literal("tools"), tools};
    chat->variables[count + 1].key = fm_jinja_literal("messages");
    chat->variables[count + 2].key = fm_jinja_literal("add_generation_prompt");
    return !has_tools || !chat->template->forms.wraps_tools ||
           wrap_tools(read, &chat->variables[count].value);
}

bool fm_conversation_read(fm_conversation *chat, const fm_chat_template *template,
                          const fm_json *messages, const fm_json *record, fm_error *error)
{
    fm_chat_reader read = {.chat = chat, .message = FM_NONE, .error = error};
    if (messages->type != FM_JSON_ARRAY || messages->count == 0) {
        return fm_fail(error, "the chat is %s; it must be a list of one or more messages%s",
                       fm_show_value(messages).text,
                       messages->type == FM_JSON_STRING
                           ? "; if it is JSON text, put 'deepmap parse' first"
                           : "");
    }
    fm_arena_free(&chat->arena);
    chat->template = template;
    chat->size = record->size;
    chat->count = chat->field_count = 0;
    uint32_t templates_own = 0;
    if ((chat->messages = fm_chat_allocate(&read, messages->count, sizeof *chat->messages)) ==
            NULL ||
        (chat->values = fm_chat_allocate(&read, messages->count, sizeof *chat->values)) == NULL ||
        !fm_chat_add_field(&read, FM_FIELD_OTHER, "", &templates_own) ||
        !read_variables(&read, record)) {
        return false;
    }
    read.forms = &chat->template->forms;
    FM_JSON_EACH_ELEMENT(message, messages) {
        read.message = chat->count++;
        if (!fm_chat_read_message(&read, message, &chat->values[read.message])) {
            const fm_error cause = *error;
            return !fm_error_is_memory(&cause) &&
                   fm_fail(error, "message %zu: %s", chat->count, cause.text);
        }
    }
    return true;
}

void fm_conversation_free(fm_conversation *chat)
{
    fm_jinja_renderer_close(chat->renderers[0]);
    fm_jinja_renderer_close(chat->renderers[1]);
    fm_arena_free(&chat->arena);
    fm_buffer_free(&chat->scratch);
    fm_scanner_free(&chat->scanner);
    free(chat->fields);
}
