/*
 * The usual shapes of chat data as "messages": ShareGPT, Alpaca, a prompt with its completion, and
 * preference pairs. feedmill-chat(7) lists them. Texts keep their bytes.
 */
#ifndef FM_CHAT_SHAPES_H
#define FM_CHAT_SHAPES_H

#include "json/scan.h"

/* Zeroed, it is ready. */
typedef struct {
    fm_scanner scanner;
    fm_buffer text;
} fm_chat_reshaper;

/* Appends the record, with its other members kept. */
bool fm_chat_reshape(fm_chat_reshaper *reshaper, const fm_json *record, fm_buffer *out,
                     fm_error *error);

/* Whether a member with this key can be a part of a chat. */
bool fm_chat_names_part(const fm_json *key);

void fm_chat_reshaper_free(fm_chat_reshaper *reshaper);

#endif
