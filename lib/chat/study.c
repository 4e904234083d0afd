/*
 * Learns a template's ways by rendering small chats. A trial that fails only says that the template
 * does not take that form; a real chat will meet the fault again, and report it.
 */
#include "chat/conversation.h"

#define STRING(text) "\"" text "\""
#define PARTS(text) "[{\"type\":\"text\",\"text\":\"" text "\"}]"
#define MESSAGE(role, content) "{\"role\":\"" role "\",\"content\":" content "}"
#define EXCHANGE(question, answer) \
    MESSAGE("user", question("Q")) "," MESSAGE("assistant", answer("A"))
#define SYSTEM(form) MESSAGE("system", form("S")) ","
#define CALL(arguments)                                                                     \
    MESSAGE("user", STRING("Q"))                                                            \
    ",{\"role\":\"assistant\",\"tool_calls\":[{\"id\":\"call12345\",\"type\":\"function\"," \
    "\"function\":{\"name\":\"f\",\"arguments\":" arguments "}}]}"

static const char bare_tool[] =
    "{\"name\":\"studied_tool\",\"description\":\"D\",\"parameters\":{\"type\":\"object\","
    "\"properties\":{\"k\":{\"type\":\"string\",\"description\":\"D\"}},\"required\":[\"k\"]}}";

enum {
    HEADER_REACH = 64, /* a role's header lies within so many bytes before the content */
};

typedef struct {
    fm_chat_model *model;
    fm_chat_template *template;
    fm_conversation chat;
    fm_scanner scanner;
    fm_buffer record;
    fm_buffer kept; /* an earlier trial's text */
    bool has_tools;
    bool lacks_memory;
    fm_error fault;
} student;

static bool noted(student *study, bool ok)
{
    study->lacks_memory |= !ok && fm_error_is_memory(&study->fault);
    return ok;
}

/* Whether these messages can be rendered with nothing left out. */
static bool renders(student *study, const char *messages)
{
    fm_buffer_clear(&study->record);
    fm_buffer_add_format(&study->record, "{\"messages\":[%s],\"tools\":[%s]}", messages,
                         study->has_tools ? bare_tool : "");
    const fm_json *record =
        fm_json_parse(&study->scanner, fm_buffer_span(&study->record), &study->fault);
    return noted(study,
                 record != NULL &&
                     fm_conversation_read(&study->chat, study->template, record + 2, record,
                                          &study->fault) &&
                     fm_conversation_render(&study->chat, study->chat.count, false, &study->fault));
}

static bool shows(const student *study, const char *text)
{
    return fm_span_contains(study->chat.whole.text, text);
}

static bool renders_and_keeps(student *study, const char *messages)
{
    const bool ok = renders(study, messages);
    fm_buffer_set(&study->kept, ok ? study->chat.whole.text : fm_span_of(""));
    return ok;
}

static bool is_as_kept(const student *study)
{
    return fm_span_equal(study->chat.whole.text, fm_buffer_span(&study->kept));
}

static void study_tools(student *study)
{
    fm_chat_forms *forms = &study->template->forms;
    study->has_tools = true;
    if (!renders(study, EXCHANGE(STRING, STRING)) || !shows(study, "studied_tool")) {
        forms->wraps_tools = true;
        forms->wraps_tools =
            renders(study, EXCHANGE(STRING, STRING)) && shows(study, "studied_tool");
    }
    study->has_tools = study->template == &study->model->with_tools;
}

/* Parts stay parts only for a role where one part gives the same text as a string. */
static void study_parts(student *study)
{
    fm_chat_forms *forms = &study->template->forms;
    if (!renders_and_keeps(study, EXCHANGE(STRING, STRING)) &&
        renders(study, EXCHANGE(PARTS, PARTS))) {
        forms->needs_parts = true;
        return;
    }
    forms->joins_parts[FM_ROLE_USER] =
        !renders(study, EXCHANGE(PARTS, STRING)) || !is_as_kept(study);
    forms->joins_parts[FM_ROLE_ASSISTANT] =
        !renders(study, EXCHANGE(STRING, PARTS)) || !is_as_kept(study);
    forms->joins_parts[FM_ROLE_SYSTEM] =
        !renders_and_keeps(study, SYSTEM(STRING) EXCHANGE(STRING, STRING)) ||
        !renders(study, SYSTEM(PARTS) EXCHANGE(STRING, STRING)) || !is_as_kept(study);
    forms->joins_parts[FM_ROLE_OTHER] = true;
}

/* JSON text stays text only if the template needs it, or gives the same as for the object. */
static void study_calls(student *study)
{
    fm_chat_forms *forms = &study->template->forms;
    for (int form = FM_CONTENT_ABSENT; form <= FM_CONTENT_NULL; form++) {
        forms->no_content = (fm_chat_no_content)form;
        const bool takes_object =
            renders_and_keeps(study, CALL("{\"k\":\"v\"}")) && !shows(study, "{'k': 'v'}");
        const bool takes_text =
            renders(study, CALL("\"{\\\"k\\\": \\\"v\\\"}\"")) && shows(study, "{\"k\": \"v\"}");
        if (takes_object || takes_text) {
            forms->needs_argument_text = !takes_object;
            forms->parses_arguments = takes_object && !(takes_text && is_as_kept(study));
            return;
        }
    }
    forms->no_content = FM_CONTENT_EMPTY;
    forms->parses_arguments = true;
}

/* Some models do not mark the tokens of their roles as special. */
static void guard_tags(student *study, fm_span text)
{
    for (; text.size > 0; text = fm_span_after(text, 1)) {
        const fm_span tag = {text.data, fm_chat_tag_size(text)};
        uint32_t id = 0;
        if (tag.size > 0 && !fm_chat_is_reasoning_tag(tag) &&
            fm_tokenizer_find(study->model->tokenizer, tag, &id)) {
            noted(study, fm_token_ids_add(&study->model->guarded, id, &study->fault));
        }
    }
}

/* Whether the question alone and the whole exchange end in the same tag, which is no stop token. */
static bool always_prompts(const student *study, fm_span question)
{
    const fm_span text = fm_span_trim(question);
    const char *start = memrchr(text.data, '<', text.size);
    const fm_span whole = fm_span_trim(study->chat.whole.text);
    const fm_span tag = start == NULL ? text : fm_span_between(start, text.data + text.size);
    for (size_t i = 0; i < study->model->stop_count; i++) {
        if (fm_span_equal(tag, study->model->stops[i].text)) {
            return false;
        }
    }
    return tag.size <= whole.size &&
           fm_span_equal(tag, fm_span_after(whole, whole.size - tag.size));
}

static void study_prompt(student *study)
{
    fm_conversation *chat = &study->chat;
    fm_jinja_text text;
    if (!renders(study, EXCHANGE(STRING, STRING)) ||
        !noted(study, fm_conversation_render_aside(chat, 1, false, &text, &study->fault))) {
        return;
    }
    fm_buffer_set(&study->kept, text.text);
    if (!noted(study, fm_conversation_render_aside(chat, 1, true, &text, &study->fault))) {
        return;
    }
    size_t same = 0;
    while (same < FM_MIN(text.text.size, study->kept.size) &&
           text.text.data[same] == study->kept.data[same]) {
        same++;
    }
    const fm_span prompt = fm_span_after(text.text, same);
    const char *copy = fm_arena_copy(&study->model->arena, prompt);
    study->lacks_memory |= copy == NULL;
    study->template->prompt = (fm_span){copy, prompt.size};

    const size_t answer = chat->whole.runs[chat->messages[1].first_run].start;
    study->template->lacks_prompt =
        prompt.size == 0 && same < answer && !always_prompts(study, text.text) &&
        fm_span_trim((fm_span){chat->whole.text.data + same, answer - same}).size > 0;
    const size_t question = text.run_count > 0 ? text.runs[text.run_count - 1].start : 0;
    guard_tags(study, fm_span_after(text.text, question - FM_MIN(question, HEADER_REACH)));
}

bool fm_chat_study(fm_chat_model *model, fm_chat_template *template, fm_error *error)
{
    static const struct tm any_date = {.tm_mday = 1};
    student study = {model, template, {.model = model, .date = &any_date}, .has_tools = false};
    study_tools(&study);
    study_parts(&study);
    study_calls(&study);
    study_prompt(&study);
    const bool ok = !study.lacks_memory && !study.record.failed && !study.kept.failed;
    fm_conversation_free(&study.chat);
    fm_scanner_free(&study.scanner);
    fm_buffer_free(&study.record);
    fm_buffer_free(&study.kept);
    return ok || fm_fail_memory(error);
}
