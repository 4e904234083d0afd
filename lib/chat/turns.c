#include "chat/turns.h"

enum {
    /*
     * To render all that goes before each turn takes time by the square of a chat's length. So past
     * this many messages, the last lead after the same role is tried first.
     */
    LONG_CHAT = 24,
};

static size_t message_of(const fm_conversation *chat, const fm_jinja_run *run)
{
    return chat->fields[run->origin].message;
}

static size_t common_start(fm_span a, fm_span b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size]) {
        size++;
    }
    return size;
}

static bool doubt(fm_error *error, size_t message, const char *reason)
{
    return fm_fail(error, "cannot tell where the turn of message %zu is: %s", message + 1, reason);
}

/* What follows the data of message `before`, or FM_NONE for all, when `count` are rendered. */
static bool render_lead(fm_conversation *chat, size_t count, size_t before, bool with_prompt,
                        fm_span *lead, fm_error *error)
{
    fm_jinja_text text;
    if (!fm_conversation_render_aside(chat, count, with_prompt, &text, error)) {
        return false;
    }
    size_t run = before == FM_NONE ? 0 : text.run_count;
    while (run > 0 && message_of(chat, &text.runs[run - 1]) != before) {
        run--;
    }
    *lead = fm_span_after(text.text, run == 0 ? 0 : text.runs[run - 1].end);
    return run > 0 || before == FM_NONE ||
           doubt(error, count,
                 "the template leaves out the message before it when it asks for an answer");
}

/*
 * How much of the lead is the role's header, given that its prompt starts at `prompt` and that the
 * chat has its first `same` bytes. FM_NONE unless the rest is white space or starts with a tag.
 */
static size_t header_size(fm_span lead, size_t prompt, size_t same)
{
    size_t size = prompt;
    while (size < same) {
        const fm_span rest = fm_span_after(lead, size);
        const size_t step = FM_MAX(fm_chat_tag_size(rest), 1);
        if (size + step > same || fm_chat_is_reasoning_tag(rest)) {
            break;
        }
        size += step;
    }
    const fm_span rest = fm_span_trim(fm_span_after(lead, size));
    return size > prompt && (rest.size == 0 || fm_chat_tag_size(rest) > 0) ? size : FM_NONE;
}

/* How much of the lead the text starts with: all, the header, or FM_NONE. */
static size_t match_lead(const fm_chat_lead *lead, fm_span text)
{
    const size_t same = common_start(fm_buffer_span(&lead->text), text);
    return same == lead->text.size ? same : same >= lead->header ? lead->header : FM_NONE;
}

/* `text` follows the data of message `before`, and the turn's own data starts at `own` in it. */
static bool measure_lead(fm_conversation *chat, size_t message, size_t before, fm_span text,
                         size_t own, fm_chat_lead *lead, size_t *size, fm_error *error)
{
    if (lead->is_known && message > LONG_CHAT && (*size = match_lead(lead, text)) != FM_NONE) {
        return true;
    }
    fm_span rendered;
    if (!render_lead(chat, message, before, true, &rendered, error)) {
        return false;
    }
    fm_buffer_set(&lead->text, rendered);
    lead->header = FM_NONE;
    lead->is_known = before + 1 == message;
    const fm_span asked = fm_buffer_span(&lead->text);
    if (match_lead(lead, text) == FM_NONE) {
        if (!render_lead(chat, message, before, false, &rendered, error)) {
            return false;
        }
        lead->header = header_size(asked, common_start(asked, rendered),
                                   FM_MIN(common_start(asked, text), own));
    }
    *size = match_lead(lead, text);
    return fm_buffer_check(&lead->text, error) &&
           (*size != FM_NONE ||
            fm_fail(error,
                    "cannot tell where the turn of message %zu starts: the template asks for an "
                    "answer with '%s', but the whole chat has '%s' there",
                    message + 1, FM_SHOW(asked), FM_SHOW(((fm_span){text.data, own}))));
}

/* No message goes before it, so look for the header that the template gives after a user's. */
static bool find_first_start(const fm_conversation *chat, size_t own, size_t *start,
                             fm_error *error)
{
    const fm_span prompt = chat->template->prompt;
    const size_t header = header_size(prompt, 0, prompt.size);
    for (size_t place = own; header != FM_NONE && place-- > 0;) {
        const size_t same = common_start(prompt, fm_span_after(chat->whole.text, place));
        if (same >= header) {
            *start = place + (same == prompt.size ? same : header);
            return true;
        }
    }
    return doubt(error, 0, "it opens the chat and has no header; give it \"weight\":0");
}

static bool find_start(fm_conversation *chat, size_t message, fm_chat_lead *leads, size_t *start,
                       fm_error *error)
{
    const fm_jinja_text *whole = &chat->whole;
    const size_t own_run = chat->messages[message].first_run;
    const size_t own = own_run == FM_NONE ? whole->text.size : whole->runs[own_run].start;
    if (message == 0) {
        return own_run == FM_NONE ? doubt(error, 0, "it is empty")
                                  : find_first_start(chat, own, start, error);
    }
    /* An empty message may have left no trace. */
    size_t before = message - 1;
    while (before != FM_NONE && chat->messages[before].first_run == FM_NONE) {
        before--;
    }
    size_t anchor = 0;
    if (before != FM_NONE) {
        if (chat->messages[before].first_run > own_run) {
            return doubt(error, message, "the template puts it before an earlier message");
        }
        size_t run = FM_MIN(own_run, chat->messages[before].last_run);
        while (message_of(chat, &whole->runs[run]) != before) {
            run--;
        }
        anchor = whole->runs[run].end;
    }
    fm_chat_lead *lead = &leads[chat->messages[message - 1].role];
    lead->is_known &= before + 1 == message;
    if (!measure_lead(chat, message, before, fm_span_after(whole->text, anchor), own - anchor, lead,
                      start, error)) {
        return false;
    }
    *start += anchor;
    const fm_span prompt = chat->template->prompt;
    const size_t header = header_size(prompt, 0, prompt.size);
    return header == FM_NONE || *start + header > own ||
           common_start(prompt, fm_span_after(whole->text, *start)) < header ||
           doubt(error, message, "the chat has a role's header there, but the prompt has none");
}

/* The longest stop token that starts the text, or NULL. */
static const fm_chat_token *stop_at(const fm_chat_model *model, fm_span text)
{
    const fm_chat_token *found = NULL;
    for (size_t i = 0; i < model->stop_count; i++) {
        const fm_chat_token *stop = &model->stops[i];
        if (common_start(stop->text, text) == stop->text.size &&
            (found == NULL || stop->text.size > found->text.size)) {
            found = stop;
        }
    }
    return found;
}

/* Ends the turn with the first stop token in the text and those right after it, if there is one. */
static bool end_at_stop(const fm_conversation *chat, fm_span text, fm_chat_turn *turn)
{
    while (text.size > 0) {
        const fm_chat_token *stop = stop_at(chat->model, text);
        if (stop == NULL && turn->stop != NULL && !fm_is_space(text.data[0])) {
            break;
        }
        text = fm_span_after(text, stop == NULL ? 1 : stop->text.size);
        if (stop != NULL) {
            turn->stop = stop;
            turn->end = (size_t)(text.data - chat->whole.text.data);
        }
    }
    return turn->stop != NULL;
}

/* The first token after any closing tags, or one right behind it that speaks of an end. */
static fm_span likely_stop(const fm_chat_model *model, fm_span text)
{
    fm_span likely = {0};
    for (; text.size > 0; text = fm_span_after(text, 1)) {
        const fm_span tag = {text.data, fm_chat_tag_size(text)};
        uint32_t id = 0;
        if (fm_span_starts_with(tag, "</") && !fm_span_is(tag, "</s>")) {
            likely.size = 0;
        } else if (tag.size > 0 && fm_tokenizer_find(model->tokenizer, tag, &id) &&
                   (likely.size == 0 || (tag.data == likely.data + likely.size &&
                                         strcasestr(FM_SHOW(tag), "end") != NULL))) {
            likely = tag;
        }
    }
    return likely;
}

static bool fail_for_stop(const fm_conversation *chat, size_t message, fm_span after,
                          fm_error *error)
{
    const fm_chat_model *model = chat->model;
    fm_error_set(error, FM_ERROR_FAILURE, NULL, 0,
                 "the turn of message %zu does not end in a stop token, so the model would not "
                 "learn to stop",
                 message + 1);
    for (size_t i = 0; i < model->stop_count; i++) {
        fm_error_append(error, "%s'%s'%s", i == 0 ? " (it has " : ", ",
                        FM_SHOW(model->stops[i].text), i + 1 == model->stop_count ? ")" : "");
    }
    const fm_span likely = likely_stop(model, after);
    if (likely.size > 0) {
        fm_error_append(error, "; if generation is to stop at '%s', give --stop '%s'%s",
                        FM_SHOW(likely), FM_SHOW(likely),
                        model->stop_count > 0 ? ", and a --stop for each other one that ends a turn"
                                              : "");
    } else {
        fm_error_append(error,
                        "; the template puts %s%s%s after it, so give a --template that ends "
                        "each turn with one",
                        after.size > 0 ? "'" : "nothing", FM_SHOW(after),
                        after.size > 0 ? "'" : "");
    }
    return false;
}

/* The stop must come after all that the turn says, and before any other message's data. */
static bool find_end(const fm_conversation *chat, size_t message, fm_chat_turn *turn,
                     fm_error *error)
{
    const fm_jinja_text *whole = &chat->whole;
    const fm_chat_message *own = &chat->messages[message];
    size_t from = turn->start;
    size_t next = 0; /* the first run after `from` */
    bool is_interrupted = false;
    for (size_t i = own->first_run; i != FM_NONE && i <= own->last_run; i++) {
        const fm_chat_field *field = &chat->fields[whole->runs[i].origin];
        is_interrupted |= field->message != message;
        /* A call's name and id may come again, in the header of its result. */
        if (field->message == message && !(is_interrupted && field->is_blank) &&
            (field->kind < FM_FIELD_CALL_NAME ||
             (field->kind == FM_FIELD_CALL_NAME && field->first_run == i))) {
            if (is_interrupted) {
                return doubt(error, message, "the template puts other data in the middle of it");
            }
            from = FM_MAX(from, whole->runs[i].end);
            next = i + 1;
        }
    }
    while (next < whole->run_count && whole->runs[next].start < from) {
        next++;
    }
    for (size_t place = from;; place = whole->runs[next++].end) {
        const bool is_last = next == whole->run_count;
        const size_t limit = is_last ? whole->text.size : whole->runs[next].start;
        if (end_at_stop(chat, (fm_span){whole->text.data + place, limit - place}, turn)) {
            return true;
        }
        /* An empty message before this one can end just where the turn starts. */
        if (is_last || (message_of(chat, &whole->runs[next]) != message &&
                        (limit > turn->start || message_of(chat, &whole->runs[next]) > message))) {
            return fail_for_stop(chat, message, (fm_span){whole->text.data + from, limit - from},
                                 error);
        }
    }
}

bool fm_chat_find_turn(fm_conversation *chat, size_t message, fm_chat_lead *leads,
                       fm_chat_turn *turn, fm_error *error)
{
    *turn = (fm_chat_turn){0};
    if (chat->template->lacks_prompt) {
        return doubt(
            error, message,
            "the template ignores add_generation_prompt, so its header cannot be told from "
            "the answer; give a --template that uses it");
    }
    return find_start(chat, message, leads, &turn->start, error) &&
           find_end(chat, message, turn, error);
}
