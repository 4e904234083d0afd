/*
 * The words of a text that is compared whole. Its signs and operators stand among them, each as a
 * word, so that 2+3 is not 2*3. feedmill-formats(5) fixes which those are.
 */
#ifndef FM_TEXT_SIGNS_H
#define FM_TEXT_SIGNS_H

#include "text/words.h"

/* Replaces what the list holds. It is left empty if the text has no words, whatever its signs. */
bool fm_word_list_set_whole(fm_word_list *words, fm_span text, fm_error *error);

#endif
