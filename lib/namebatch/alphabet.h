/*
 * Characters to ids and back. 0 ends a name and a-z are 1 to 26. Any other character is its code
 * point plus 26, or has its place in a vocabulary, whose format is in feedmill-formats(5).
 *
 * A zeroed alphabet is the one without a vocabulary. Names given here are valid UTF-8.
 */
#ifndef FM_NAMEBATCH_ALPHABET_H
#define FM_NAMEBATCH_ALPHABET_H

#include "base/buffer.h"

enum {
    FM_ID_PADDING = -1,
    FM_ID_END = 0,
    FM_ID_LAST_LETTER = 26,
    FM_CODE_LIMIT = 0x110000,
};

typedef struct {
    const char *path;
    int32_t *ids;    /* by code point, 0 for none; NULL without a vocabulary */
    uint32_t *codes; /* by id */
    size_t size;     /* ids, with 0 */
    size_t capacity;
} fm_alphabet;

/* Starts a vocabulary of 0 and a-z. Free the alphabet after a failure of any of these three too. */
bool fm_alphabet_start(fm_alphabet *alphabet, fm_error *error);

/* Gives the next id to a character that has none. */
bool fm_alphabet_add(fm_alphabet *alphabet, uint32_t code, fm_error *error);

/* Reads a vocabulary file. With a NULL path there is no vocabulary. */
bool fm_alphabet_load(fm_alphabet *alphabet, const char *path, fm_error *error);

/* Appends the text of a vocabulary file. */
void fm_alphabet_add_json(fm_buffer *out, const fm_alphabet *alphabet);

void fm_alphabet_free(fm_alphabet *alphabet);

typedef struct {
    size_t length;      /* in characters */
    int32_t highest_id; /* of those that have one */
    fm_span unknown;    /* the first character that has none; empty if all have */
} fm_name_measure;

fm_name_measure fm_alphabet_measure(const fm_alphabet *alphabet, fm_span name);

/* Stores an id for each character, all of which have one. Returns how many there were. */
size_t fm_alphabet_encode(const fm_alphabet *alphabet, fm_span name, int32_t *ids);

/* The character with this id, or 0 if there is none. */
uint32_t fm_alphabet_code(const fm_alphabet *alphabet, int64_t id);

#endif
