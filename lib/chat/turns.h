/*
 * Finds the bytes of a rendered chat that the model must generate in one turn. Private to this
 * folder. Where that is in doubt, it fails and says why.
 */
#ifndef FM_CHAT_TURNS_H
#define FM_CHAT_TURNS_H

#include "chat/conversation.h"

/* What the template puts after a message when it asks for an answer. */
typedef struct {
    fm_buffer text;
    size_t header; /* how much of it is left in a turn that has lost the rest, or FM_NONE */
    bool is_known;
} fm_chat_lead;

typedef struct {
    size_t start;
    size_t end;
    const fm_chat_token *stop; /* the last */
} fm_chat_turn;

/*
 * The turn of an assistant's message in chat->whole. `leads` has an item for each role, and saves
 * renderings in a long chat; the caller clears `is_known` for each new chat.
 */
bool fm_chat_find_turn(fm_conversation *chat, size_t message, fm_chat_lead *leads,
                       fm_chat_turn *turn, fm_error *error);

#endif
