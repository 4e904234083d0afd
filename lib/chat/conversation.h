/*
 * One record's chat, in the form that its template takes. Private to this folder.
 *
 * Each field of the data, such as a message's content, has a number, which is the origin of its
 * strings (jinja/value.h). So a rendering says where every field went, and what was left out. Roles
 * have no origin: a template may make a special token of one.
 */
#ifndef FM_CHAT_CONVERSATION_H
#define FM_CHAT_CONVERSATION_H

#include "chat/model.h"
#include "json/scan.h"

typedef enum {
    FM_FIELD_CONTENT,
    FM_FIELD_REASONING,
    FM_FIELD_ARGUMENTS,
    FM_FIELD_CALL_NAME,
    FM_FIELD_OTHER, /* a member that the template is free to ignore */
    FM_FIELD_TOOLS,
} fm_chat_field_kind;

typedef struct {
    fm_chat_field_kind kind;
    size_t message;     /* FM_NONE if it is the record's */
    const char *member; /* that holds it */
    fm_span text;       /* if it is a string */
    bool is_blank;      /* so nothing is lost if it is left out */

    /* In the last whole rendering: */
    size_t first_run; /* or FM_NONE */
    size_t bytes;
} fm_chat_field;

typedef struct {
    fm_chat_role role;
    fm_span role_name;
    bool is_trained;
    size_t first_field; /* its fields follow each other */

    /* In the last whole rendering, or FM_NONE: */
    size_t first_run;
    size_t last_run;
} fm_chat_message;

/* Zeroed but for `model`, it is ready. All that it holds lasts until the next chat is read. */
typedef struct {
    const fm_chat_model *model;
    const fm_chat_template *template;
    const struct tm *date;
    size_t size; /* of the record */
    fm_chat_message *messages;
    fm_jinja_value *values; /* of the messages */
    size_t count;
    fm_chat_field *fields;
    size_t field_count;
    size_t field_capacity;
    size_t tools_field;         /* or 0 */
    fm_jinja_member *variables; /* the last two are for each rendering to set */
    size_t variable_count;

    fm_jinja_text whole;
    fm_jinja_renderer *renderers[2]; /* for that, and for all other texts */
    fm_arena arena;
    fm_buffer scratch;
    fm_scanner scanner;
} fm_conversation;

/* With `template` NULL, the model's fitting one is taken. */
bool fm_conversation_read(fm_conversation *chat, const fm_chat_template *template,
                          const fm_json *messages, const fm_json *record, fm_error *error);

void fm_conversation_free(fm_conversation *chat);

/* Renders the first `count` messages into `whole`. Fails if a message or a call is left out. */
bool fm_conversation_render(fm_conversation *chat, size_t count, bool with_prompt, fm_error *error);

/* Renders them beside that, with no check. The text lasts until the next call of this. */
bool fm_conversation_render_aside(fm_conversation *chat, size_t count, bool with_prompt,
                                  fm_jinja_text *text, fm_error *error);

/* The value as JSON text, as the filter tojson gives it. */
bool fm_conversation_to_json(fm_conversation *chat, fm_jinja_value value, fm_span *json,
                             fm_error *error);

/* The first field of this message that has lost text in `whole`, or NULL. */
const fm_chat_field *fm_conversation_find_loss(const fm_conversation *chat, size_t message);

/* The member in which the template looks for reasoning, or NULL. */
const char *fm_chat_reasoning_member(const fm_chat_template *template);

/* The size of the tag, such as <think> or [INST], that starts the text; or 0. */
size_t fm_chat_tag_size(fm_span text);

/* Whether the text starts with a tag that opens or closes reasoning. */
bool fm_chat_is_reasoning_tag(fm_span text);

#endif
