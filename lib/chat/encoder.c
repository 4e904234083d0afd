/* From a chat to its examples: which turns are trained on, their ids, and the limit on length. */
#include "chat/turns.h"

#include "text/utf8.h"

#include <stdlib.h>

struct fm_chat_encoder {
    const fm_chat_options *options;
    fm_conversation chat;
    size_t next_message; /* where the next example's trained turns are looked for */
    fm_chat_lead leads[FM_ROLE_COUNT];
    fm_token_encoder *tokens;

    fm_chat_turn *turns;
    size_t turn_count;
    size_t turn_capacity;
    size_t *edges;
    size_t edge_capacity;
    fm_byte_range *data;
    size_t data_capacity;
};

fm_chat_encoder *fm_chat_encoder_open(const fm_chat_model *model)
{
    const fm_token_encoding encoding = {.bare = true,
                                        .special_tokens = true,
                                        .guarded = {model->guarded.items, model->guarded.count}};
    fm_chat_encoder *encoder = calloc(1, sizeof *encoder);
    if (encoder == NULL ||
        (encoder->tokens = fm_token_encoder_open(model->tokenizer, &encoding)) == NULL) {
        free(encoder);
        return NULL;
    }
    encoder->options = &model->options;
    encoder->chat.model = model;
    encoder->chat.date = model->options.date;
    return encoder;
}

bool fm_chat_start(fm_chat_encoder *encoder, const fm_json *messages, const fm_json *record,
                   fm_error *error)
{
    fm_conversation *chat = &encoder->chat;
    if (!fm_conversation_read(chat, NULL, messages, record, error)) {
        return false;
    }
    for (size_t i = 0; i < FM_ROLE_COUNT; i++) {
        encoder->leads[i].is_known = false;
    }
    size_t last = chat->count;
    while (last > 0 && !chat->messages[last - 1].is_trained) {
        last--;
    }
    const fm_chat_options *options = encoder->options;
    encoder->next_message = options->turns == FM_TURNS_LAST && last > 0 ? last - 1 : 0;
    return last > 0 || (options->product == FM_CHAT_TEXT && options->turns != FM_TURNS_EACH) ||
           fm_fail(error, "the chat would have no label, since it has no assistant's message to "
                          "train on; filter such chats out first");
}

/* Fails if the template drops some of what a trained message says, in a chat of `count`. */
static bool check_loss(fm_chat_encoder *encoder, size_t message, size_t count, fm_error *error)
{
    fm_conversation *chat = &encoder->chat;
    const fm_chat_field *field = fm_conversation_find_loss(chat, message);
    if (field == NULL) {
        return true;
    }
    if (field->kind == FM_FIELD_REASONING &&
        !fm_jinja_mentions(chat->template->jinja, field->member)) {
        const char *read = fm_chat_reasoning_member(chat->template);
        if (read != NULL) {
            return fm_fail(error,
                           "message %zu has '%s', but the template reads '%s'; put 'deepmap rename "
                           "%s=%s' first",
                           message + 1, field->member, read, field->member, read);
        }
        return fm_fail(error,
                       "message %zu has '%s', and the template has no place for reasoning; move it "
                       "into the content, or take it out with deepmap drop",
                       message + 1, field->member);
    }
    if (message + 1 == count || !fm_conversation_render(chat, message + 1, false, error) ||
        fm_conversation_find_loss(chat, message) != NULL) {
        return fm_fail(
            error,
            "the template drops text from the '%s' of message %zu, so the model would not "
            "be trained on it; use a template that keeps it, or take it out of the data",
            field->member, message + 1);
    }
    return fm_fail(
        error,
        "the template drops the reasoning of message %zu, because other messages follow; "
        "%s--turns each writes a record for each turn",
        message + 1,
        encoder->options->turns != FM_TURNS_LAST
            ? "--turns last trains on the last turn alone, and "
            : "");
}

static bool add_turn(fm_chat_encoder *encoder, size_t message, fm_error *error)
{
    if (!FM_RESERVE(encoder->turns, encoder->turn_capacity, encoder->turn_count + 1)) {
        return fm_fail_memory(error);
    }
    fm_chat_turn *turn = &encoder->turns[encoder->turn_count++];
    return fm_chat_find_turn(&encoder->chat, message, encoder->leads, turn, error) &&
           (turn == encoder->turns || turn[-1].end <= turn->start ||
            fm_fail(error, "the turn of message %zu starts before the one before it has ended",
                    message + 1));
}

/* Sets the edges to the turns' bytes. */
static bool list_edges(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error)
{
    if (!FM_RESERVE(encoder->edges, encoder->edge_capacity, 2 * encoder->turn_count)) {
        return fm_fail_memory(error);
    }
    for (size_t i = 0; i < encoder->turn_count; i++) {
        encoder->edges[2 * i] = encoder->turns[i].start;
        encoder->edges[2 * i + 1] = encoder->turns[i].end;
    }
    example->edges = encoder->edges;
    example->edge_count = 2 * encoder->turn_count;
    return true;
}

/* Each place, in bytes, is replaced by the number of ids before it. */
static bool encode(fm_chat_encoder *encoder, size_t *places, size_t count, fm_chat_example *example,
                   fm_error *error)
{
    const fm_jinja_text *whole = &encoder->chat.whole;
    if (!FM_RESERVE(encoder->data, encoder->data_capacity, whole->run_count)) {
        return fm_fail_memory(error);
    }
    fm_token_marks marks = {.plain = encoder->data, .place_count = count};
    marks.places = places;
    for (size_t i = 0; !encoder->options->trusts_data && i < whole->run_count; i++) {
        encoder->data[marks.plain_count] =
            (fm_byte_range){whole->runs[i].start, whole->runs[i].end};
        marks.plain_count += whole->runs[i].start < whole->runs[i].end;
    }
    return fm_token_encode(encoder->tokens, &whole->text, &marks, &example->ids, &example->findings,
                           error);
}

/* Turns the edges into ids, and checks that each stop token has become its own id. */
static bool find_labels(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error)
{
    if (!encode(encoder, encoder->edges, example->edge_count, example, error)) {
        return false;
    }
    const fm_token_list ids = example->ids;
    for (size_t i = 0; i < encoder->turn_count; i++) {
        const fm_chat_token *stop = encoder->turns[i].stop;
        size_t *end = &encoder->edges[2 * i + 1];
        const bool is_there = *end > end[-1] && ids.items[*end - 1] == stop->id;
        /* A token that takes in the white space after it ends later than its text. */
        if (!is_there && (*end == ids.count || ids.items[(*end)++] != stop->id)) {
            return fm_fail(error, "the tokeniser does not keep the stop token '%s' whole",
                           FM_SHOW(stop->text));
        }
    }
    example->full_length = ids.count;
    return true;
}

/* Fails for data that the product cannot hold as it is. */
static bool check_findings(const fm_chat_options *options, const fm_token_findings *found,
                           fm_error *error)
{
    if (options->product == FM_CHAT_TEXT) {
        return found->specials == 0 ||
               fm_fail(error,
                       "the data holds '%s', and whatever tokenises this text would take it for "
                       "the special token; write ids, where it stays text, or give --special token "
                       "if the token is meant",
                       FM_SHOW(found->special));
    }
    return found->dropped == 0 || options->drops_unknown ||
           fm_fail(error, "the tokeniser has no id for a character of this chat, and no unk_token; "
                          "--drop-unknown leaves such characters out, as transformers does");
}

/* Cuts the text after as many ids as the example has left. */
static bool cut_text(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error)
{
    fm_chat_example trial;
    for (size_t low = 0, high = example->text.size; low < high;) {
        const size_t middle = (low + high) / 2;
        size_t place = fm_utf8_start(example->text, middle);
        if (!encode(encoder, &place, 1, &trial, error)) {
            return false;
        }
        if (place < example->ids.count) {
            low = middle + 1;
        } else {
            example->text.size = high = middle;
        }
    }
    return true;
}

static void cut_edges(fm_chat_encoder *encoder, fm_chat_example *example, size_t end)
{
    while (example->edge_count > 0 && encoder->edges[example->edge_count - 2] >= end) {
        example->edge_count -= 2;
    }
    if (example->edge_count > 0) {
        encoder->edges[example->edge_count - 1] =
            FM_MIN(encoder->edges[example->edge_count - 1], end);
    }
}

static bool shorten(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error)
{
    const fm_chat_options *options = encoder->options;
    if (options->overlong == FM_LONG_CHAT_FAIL) {
        return fm_fail(error,
                       "the chat has %zu tokens, and --max-length is %llu; say what to do with "
                       "--overlong drop, truncate or turns",
                       example->ids.count, (unsigned long long)options->max_length);
    }
    size_t length = options->max_length;
    if (options->overlong == FM_LONG_CHAT_TURNS) {
        while (example->edge_count > 0 && encoder->edges[example->edge_count - 1] > length) {
            example->edge_count -= 2;
        }
        length = example->edge_count > 0 ? encoder->edges[example->edge_count - 1] : 0;
    }
    cut_edges(encoder, example, length);
    example->ids.count = length;
    example->fate = options->overlong == FM_LONG_CHAT_DROP ? FM_EXAMPLE_TOO_LONG
                    : example->edge_count == 0             ? FM_EXAMPLE_LEFT_NO_LABEL
                                                           : FM_EXAMPLE_CUT;
    return example->fate != FM_EXAMPLE_CUT || options->product == FM_CHAT_IDS ||
           cut_text(encoder, example, error);
}

/* Of `count` messages, trained on those from `first`. */
static bool make_example(fm_chat_encoder *encoder, size_t first, size_t count,
                         fm_chat_example *example, fm_error *error)
{
    const fm_chat_options *options = encoder->options;
    fm_conversation *chat = &encoder->chat;
    if (!fm_conversation_render(chat, count, chat->model->ends_with_prompt, error)) {
        return false;
    }
    *example = (fm_chat_example){
        .text = chat->whole.text,
        .lacks_tools = chat->tools_field != 0 && chat->fields[chat->tools_field].bytes == 0,
    };
    const bool needs_turns = options->product != FM_CHAT_TEXT ||
                             options->overlong == FM_LONG_CHAT_TRUNCATE ||
                             options->overlong == FM_LONG_CHAT_TURNS;
    encoder->turn_count = 0;
    for (size_t i = first; i < count; i++) {
        if (chat->messages[i].is_trained && (!check_loss(encoder, i, count, error) ||
                                             (needs_turns && !add_turn(encoder, i, error)))) {
            return false;
        }
    }
    if (!list_edges(encoder, example, error) || !find_labels(encoder, example, error) ||
        !check_findings(options, &example->findings, error) ||
        (options->max_length > 0 && example->ids.count > options->max_length &&
         !shorten(encoder, example, error))) {
        return false;
    }
    if (options->product != FM_CHAT_IDS) {
        if (!list_edges(encoder, example, error)) {
            return false;
        }
        cut_edges(encoder, example, example->text.size);
    }
    return true;
}

fm_next fm_chat_next(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error)
{
    const fm_conversation *chat = &encoder->chat;
    const bool takes_one = encoder->options->turns == FM_TURNS_EACH;
    size_t first = encoder->next_message;
    while (takes_one && first < chat->count && !chat->messages[first].is_trained) {
        first++;
    }
    if (first == chat->count) {
        return FM_NEXT_END;
    }
    encoder->next_message = takes_one ? first + 1 : chat->count;
    return make_example(encoder, first, encoder->next_message, example, error) ? FM_NEXT_ITEM
                                                                               : FM_NEXT_FAILED;
}

void fm_chat_encoder_close(fm_chat_encoder *encoder)
{
    if (encoder == NULL) {
        return;
    }
    for (size_t i = 0; i < FM_ROLE_COUNT; i++) {
        fm_buffer_free(&encoder->leads[i].text);
    }
    fm_conversation_free(&encoder->chat);
    fm_token_encoder_close(encoder->tokens);
    free(encoder->turns);
    free(encoder->edges);
    free(encoder->data);
    free(encoder);
}
