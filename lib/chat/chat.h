/*
 * A chat as a model is trained on it: the text of the model's own template, its ids, and which of
 * them the model must learn to generate. feedmill-chat(7) gives the rules.
 *
 *     fm_chat_model *model = fm_chat_model_open(&options, reporter, error);
 *     on each thread, an encoder; for each record:
 *         fm_chat_start(encoder, messages, record, error);
 *         while (fm_chat_next(encoder, &example, error) == FM_NEXT_ITEM) ...
 *
 * A model never changes once it is open, so threads share it. An error about a chat has no place.
 */
#ifndef FM_CHAT_CHAT_H
#define FM_CHAT_CHAT_H

#include "token/encoder.h"
#include "json/node.h"

#include <time.h>

typedef struct fm_chat_model fm_chat_model;
typedef struct fm_chat_encoder fm_chat_encoder;

typedef enum {
    FM_TURNS_UNSAID, /* all */
    FM_TURNS_ALL,
    FM_TURNS_LAST,
    FM_TURNS_EACH, /* an example for each, which ends with it */
} fm_chat_turns;

typedef enum {
    FM_LONG_CHAT_FAIL,
    FM_LONG_CHAT_DROP,
    FM_LONG_CHAT_TRUNCATE,
    FM_LONG_CHAT_TURNS,
} fm_chat_overlong;

typedef enum {
    FM_CHAT_IDS,        /* ids, and the trained ones */
    FM_CHAT_TEXT,       /* text alone, so a chat needs no turn to train on */
    FM_CHAT_SHOWN_TEXT, /* text, and its trained bytes */
} fm_chat_product;

/* What it points to must outlive the model. */
typedef struct {
    const char *folder;
    const char *template_path; /* NULL for the folder's own */
    const char *const *stops;  /* in place of the folder's own, if there are any */
    size_t stop_count;
    const char *const *variables; /* NAME=JSON */
    size_t variable_count;
    const struct tm *date; /* or NULL */
    fm_chat_turns turns;
    uint64_t max_length; /* in ids; 0 for any */
    fm_chat_overlong overlong;
    fm_chat_product product;
    bool trusts_data;   /* a special token's text in the data is that token */
    bool drops_unknown; /* characters that the tokeniser has no id for */
} fm_chat_options;

typedef enum {
    FM_EXAMPLE_WHOLE,
    FM_EXAMPLE_CUT,
    FM_EXAMPLE_TOO_LONG,      /* to be dropped */
    FM_EXAMPLE_LEFT_NO_LABEL, /* to be dropped: nothing to train on is within the length */
} fm_chat_fate;

/* It lasts until the encoder is next called. */
typedef struct {
    fm_chat_fate fate;
    fm_span text;
    fm_token_list ids;
    const size_t *edges; /* where each trained range starts and ends: in ids, or else in bytes */
    size_t edge_count;
    size_t full_length;         /* in ids, before any cut */
    fm_token_findings findings; /* in the data */
    bool lacks_tools;           /* the record has tools, and the template does not show them */
} fm_chat_example;

/* NULL on failure. */
fm_chat_model *fm_chat_model_open(const fm_chat_options *options, fm_reporter *reporter,
                                  fm_error *error);

/* NULL if memory runs out. */
fm_chat_encoder *fm_chat_encoder_open(const fm_chat_model *model);

/* `record` may hold "tools" and "chat_template_kwargs". Its text must last to the chat's end. */
bool fm_chat_start(fm_chat_encoder *encoder, const fm_json *messages, const fm_json *record,
                   fm_error *error);

fm_next fm_chat_next(fm_chat_encoder *encoder, fm_chat_example *example, fm_error *error);

/* Both are harmless on NULL. */
void fm_chat_encoder_close(fm_chat_encoder *encoder);
void fm_chat_model_close(fm_chat_model *model);

#endif
