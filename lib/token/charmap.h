/*
 * The normaliser Precompiled: SentencePiece's table of texts and what to put in their place. It is
 * applied as the reference does, which is not quite as SentencePiece does. A grapheme cluster of
 * under six bytes is replaced whole if the table has any start of it. Otherwise each of its
 * characters is looked up.
 */
#ifndef FM_TOKEN_CHARMAP_H
#define FM_TOKEN_CHARMAP_H

#include "token/settings.h"

typedef struct {
    const char *units; /* a double-array trie, in Darts-clone's format */
    size_t unit_count;
    fm_span texts;    /* each ends in a NUL */
    bool keeps_ascii; /* no text of one printable character is replaced */
} fm_charmap;

/* It lies in the file's arena. */
bool fm_charmap_read(fm_charmap *map, fm_token_file *file, const fm_json *node);

/* Appends, and returns all of `out`. */
fm_span fm_charmap_apply(const fm_charmap *map, fm_span text, fm_buffer *out);

#endif
