/*
 * The one writer of JSON text. Everything is appended to a buffer; numbers that the kit computes
 * are added with fm_add_double and its kin in text/number.h.
 */
#ifndef FM_JSON_WRITE_H
#define FM_JSON_WRITE_H

#include "json/node.h"

void fm_json_add_spaced(fm_buffer *out, const fm_json *container);

/* A scanned value without its white space. Every token keeps its bytes. */
static inline void fm_json_add(fm_buffer *out, const fm_json *node)
{
    if (node->spaced) {
        fm_json_add_spaced(out, node);
    } else {
        fm_buffer_add(out, node->text, node->size);
    }
}

/*
 * Quotes text, escaping only what JSON requires and lone surrogates (see value.h). The caller has
 * checked that it is otherwise UTF-8.
 */
void fm_json_add_string(fm_buffer *out, fm_span text);

/* A comma, unless the buffer is empty or an array or object has just been opened. */
void fm_json_separate(fm_buffer *out);

/* The same, then the quoted key and a colon. */
void fm_json_add_key(fm_buffer *out, const char *key);

/* A scanned value over several lines, indented by two spaces a level from `depth`. */
void fm_json_add_pretty(fm_buffer *out, const fm_json *node, size_t depth);

/* A value for a message, compact and cut short. */
fm_shown fm_show_value(const fm_json *node);

#endif
