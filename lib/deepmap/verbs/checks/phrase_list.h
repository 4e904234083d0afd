/*
 * The phrases of --contains-any, which files give one a line. Threads share the list.
 */
#ifndef FM_DEEPMAP_VERBS_CHECKS_PHRASE_LIST_H
#define FM_DEEPMAP_VERBS_CHECKS_PHRASE_LIST_H

#include "deepmap/deepmap.h"
#include "text/phrases.h"

typedef struct {
    bool ignores_case;
    fm_phrases phrases;
} fm_phrase_list;

/* Set `ignores_case` and leave the rest zero. Free `phrases` after a failure too. */
bool fm_phrase_list_read(fm_phrase_list *list, fm_texts paths, size_t limit, fm_error *error);

/* `scratch` is rewritten, and must not hold the text. */
bool fm_phrase_list_finds(const fm_phrase_list *list, fm_span text, fm_buffer *scratch);

#endif
