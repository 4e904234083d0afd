/* Renders a chat, and finds what became of each field of it. */
#include "chat/conversation.h"

#include "text/letter_case.h"

/*
 * A template gets the first two amounts, and the others for each byte of the record. Some public
 * ones go through the rest of the chat for each message, so these are far above the usual need.
 */
enum {
    BASE_STEPS = 50000000,
    BASE_BYTES = 64 << 20,
    STEPS_FOR_A_BYTE = 200,
    BYTES_FOR_A_BYTE = 200,
    LONGEST_TAG = 40,
};

static bool render(fm_conversation *chat, const fm_jinja_template *template,
                   fm_jinja_value messages, bool with_prompt, fm_jinja_text *text, fm_error *error)
{
    fm_jinja_renderer **renderer = &chat->renderers[text != &chat->whole];
    if (*renderer == NULL && (*renderer = fm_jinja_renderer_open()) == NULL) {
        return fm_fail_memory(error);
    }
    chat->variables[chat->variable_count - 2].value = messages;
    chat->variables[chat->variable_count - 1].value = fm_jinja_boolean(with_prompt);
    const fm_jinja_request request = {chat->variables, chat->variable_count, chat->date,
                                      BASE_STEPS + STEPS_FOR_A_BYTE * chat->size,
                                      BASE_BYTES + BYTES_FOR_A_BYTE * chat->size};
    if (fm_jinja_render(*renderer, template, &request, text, error)) {
        return true;
    }
    const uint64_t line = error->line;
    error->line = 0;
    if (!fm_error_is_memory(error)) {
        fm_error_append(error, " (line %llu of %s)", (unsigned long long)line,
                        chat->template->name);
    }
    return false;
}

bool fm_conversation_render_aside(fm_conversation *chat, size_t count, bool with_prompt,
                                  fm_jinja_text *text, fm_error *error)
{
    return render(chat, chat->template->jinja, fm_jinja_list(chat->values, count), with_prompt,
                  text, error);
}

bool fm_conversation_to_json(fm_conversation *chat, fm_jinja_value value, fm_span *json,
                             fm_error *error)
{
    fm_jinja_text text;
    if (!render(chat, chat->model->to_json, value, false, &text, error)) {
        return false;
    }
    *json = (fm_span){fm_arena_copy(&chat->arena, text.text), text.text.size};
    return json->data != NULL || fm_fail_memory(error);
}

static size_t end_of_fields(const fm_conversation *chat, size_t message)
{
    return message + 1 < chat->count ? chat->messages[message + 1].first_field : chat->field_count;
}

/* An assistant's content or reasoning may be dropped by design, if some other part of it stays. */
static bool check_presence(const fm_conversation *chat, size_t number, fm_error *error)
{
    const fm_chat_message *message = &chat->messages[number];
    const char *missing = NULL;
    bool has_some = false;
    for (size_t i = message->first_field; i < end_of_fields(chat, number); i++) {
        const fm_chat_field *field = &chat->fields[i];
        if (field->kind == FM_FIELD_OTHER || field->first_run != FM_NONE) {
            has_some |= field->kind != FM_FIELD_OTHER;
        } else if (!field->is_blank && field->kind >= FM_FIELD_ARGUMENTS) {
            return fm_fail(error,
                           "the template leaves out %s tool call in message %zu; use a template "
                           "that can show it, or leave such chats out",
                           field->kind == FM_FIELD_ARGUMENTS ? "the arguments of a" : "a",
                           number + 1);
        } else if (!field->is_blank && field->kind == FM_FIELD_CONTENT) {
            missing = field->member;
        }
    }
    return missing == NULL || (has_some && message->role == FM_ROLE_ASSISTANT) ||
           fm_fail(error,
                   "the template leaves out %smessage %zu, whose role is '%s'; use a template that "
                   "has a place for it, or take it out of the data",
                   has_some ? "a part of " : "", number + 1, FM_SHOW(message->role_name));
}

bool fm_conversation_render(fm_conversation *chat, size_t count, bool with_prompt, fm_error *error)
{
    if (!fm_conversation_render_aside(chat, count, with_prompt, &chat->whole, error)) {
        return false;
    }
    for (size_t i = 0; i < end_of_fields(chat, count - 1); i++) {
        chat->fields[i].first_run = FM_NONE;
        chat->fields[i].bytes = 0;
    }
    for (size_t i = 0; i < count; i++) {
        chat->messages[i].first_run = chat->messages[i].last_run = FM_NONE;
    }
    for (size_t i = 0; i < chat->whole.run_count; i++) {
        const fm_jinja_run run = chat->whole.runs[i];
        fm_chat_field *field = &chat->fields[run.origin];
        field->first_run = FM_MIN(field->first_run, i);
        field->bytes += run.end - run.start;
        if (field->message != FM_NONE) {
            fm_chat_message *message = &chat->messages[field->message];
            message->first_run = FM_MIN(message->first_run, i);
            message->last_run = i;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!check_presence(chat, i, error)) {
            return false;
        }
    }
    return true;
}

size_t fm_chat_tag_size(fm_span text)
{
    if (text.size == 0 || (text.data[0] != '<' && text.data[0] != '[')) {
        return 0;
    }
    for (size_t i = 1; i < FM_MIN(text.size, LONGEST_TAG) && !fm_is_space(text.data[i]) &&
                       text.data[i] != text.data[0];
         i++) {
        if (text.data[i] == (text.data[0] == '<' ? '>' : ']')) {
            return i + 1;
        }
    }
    return 0;
}

bool fm_chat_is_reasoning_tag(fm_span text)
{
    char lower[LONGEST_TAG + 1] = "";
    const size_t size = fm_chat_tag_size(text);
    for (size_t i = 0; i < size; i++) {
        lower[i] = fm_ascii_lower(text.data[i]);
    }
    return strstr(lower, "think") != NULL || strstr(lower, "thought") != NULL;
}

/* Bytes other than white space and the tags of reasoning, which templates take off and put back. */
static size_t count_substance(fm_span text)
{
    size_t count = 0;
    while (text.size > 0) {
        const size_t skipped = text.data[0] == '<' && fm_chat_is_reasoning_tag(text)
                                   ? fm_chat_tag_size(text)
                                   : fm_jinja_space_size(text);
        count += skipped == 0;
        text = fm_span_after(text, FM_MAX(skipped, 1));
    }
    return count;
}

const fm_chat_field *fm_conversation_find_loss(const fm_conversation *chat, size_t message)
{
    const size_t last_run = chat->messages[message].last_run;
    for (size_t i = chat->messages[message].first_field; i < end_of_fields(chat, message); i++) {
        const fm_chat_field *field = &chat->fields[i];
        if (field->kind > FM_FIELD_REASONING || field->bytes >= fm_span_trim(field->text).size) {
            continue;
        }
        size_t kept = 0;
        for (size_t r = field->first_run; r != FM_NONE && r <= last_run; r++) {
            const fm_jinja_run run = chat->whole.runs[r];
            if (run.origin == i) {
                kept += count_substance(
                    (fm_span){chat->whole.text.data + run.start, run.end - run.start});
            }
        }
        if (kept < count_substance(field->text)) {
            return field;
        }
    }
    return NULL;
}
