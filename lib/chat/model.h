/*
 * What is known of a model: what its folder says, and what its templates are seen to do. Private to
 * this folder.
 */
#ifndef FM_CHAT_MODEL_H
#define FM_CHAT_MODEL_H

#include "chat/chat.h"
#include "jinja/jinja.h"

typedef enum {
    FM_ROLE_SYSTEM,
    FM_ROLE_USER,
    FM_ROLE_ASSISTANT,
    FM_ROLE_OTHER, /* mostly a tool */
    FM_ROLE_COUNT,
} fm_chat_role;

/* The content of a message that only calls tools. */
typedef enum {
    FM_CONTENT_ABSENT,
    FM_CONTENT_EMPTY,
    FM_CONTENT_NULL,
} fm_chat_no_content;

/* Data comes in several forms, and a template takes only some. Zeroed, it changes nothing. */
typedef struct {
    bool joins_parts[FM_ROLE_COUNT]; /* a list of text parts becomes one string */
    bool needs_parts;                /* and the other way round */
    bool parses_arguments;           /* JSON text becomes an object */
    bool needs_argument_text;        /* and the other way round */
    bool wraps_tools;                /* a bare function goes under "function" */
    fm_chat_no_content no_content;
} fm_chat_forms;

typedef struct {
    fm_jinja_template *jinja;
    const char *name; /* for messages */
    fm_chat_forms forms;
    fm_span prompt;    /* what add_generation_prompt adds after a user's message */
    bool lacks_prompt; /* that is nothing, though an assistant's turn has a header */
} fm_chat_template;

typedef struct {
    fm_span text;
    uint32_t id;
} fm_chat_token;

struct fm_chat_model {
    fm_chat_options options;
    fm_arena arena;
    fm_tokenizer *tokenizer;
    fm_chat_template plain;
    fm_chat_template with_tools; /* its `jinja` is NULL if the other serves for that too */
    fm_jinja_template *to_json;  /* prints `messages` as JSON */
    bool ends_with_prompt;

    fm_jinja_member *variables; /* the special tokens' names, and then the user's */
    size_t variable_count;
    size_t variable_capacity;
    fm_chat_token *stops;
    size_t stop_count;
    size_t stop_capacity;
    fm_token_ids guarded; /* added tokens that frame a turn, which data must not be able to give */
};

/* Renders small chats to fill in the rest of the template, and guards the tokens around turns. */
bool fm_chat_study(fm_chat_model *model, fm_chat_template *template, fm_error *error);

#endif
