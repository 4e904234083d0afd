/* What reading a chat and reading one message share. Private to this folder. */
#ifndef FM_CHAT_READING_H
#define FM_CHAT_READING_H

#include "chat/conversation.h"
#include "json/value.h"

typedef struct {
    fm_conversation *chat;
    const fm_chat_forms *forms;
    size_t message; /* that is being read, or FM_NONE */
    fm_error *error;
} fm_chat_reader;

void *fm_chat_allocate(const fm_chat_reader *read, size_t count, size_t size);

bool fm_chat_add_field(const fm_chat_reader *read, fm_chat_field_kind kind, const char *member,
                       uint32_t *origin);

bool fm_chat_import(const fm_chat_reader *read, const fm_json *node, uint32_t origin,
                    bool drops_nulls, fm_jinja_value *value);

/* Notes what the newest field holds. */
void fm_chat_describe_field(const fm_chat_reader *read, fm_jinja_value value);

bool fm_chat_import_field(const fm_chat_reader *read, const fm_json *node, fm_chat_field_kind kind,
                          const char *member, fm_jinja_value *value);

/* A string becomes the value that its JSON text spells. Nulls in that are meant, and stay. */
bool fm_chat_parse_text(const fm_chat_reader *read, const char *what, fm_jinja_value *value);

/* Makes {"type": TYPE, TYPE: value} of the value. */
bool fm_chat_wrap(const fm_chat_reader *read, const char *type, fm_jinja_value *value);

bool fm_chat_read_message(const fm_chat_reader *read, const fm_json *node, fm_jinja_value *value);

#endif
