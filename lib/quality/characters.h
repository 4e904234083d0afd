/*
 * The classes of characters that the measures use. White space and line breaks are Python's, and
 * the two sets of punctuation are datatrove's.
 */
#ifndef FM_QUALITY_CHARACTERS_H
#define FM_QUALITY_CHARACTERS_H

#include "base/span.h"

/* Bits. */
enum {
    FM_CLASS_SPACE = 1 << 0,
    FM_CLASS_BREAK = 1 << 1, /* of a line; it is a space too */
    FM_CLASS_LETTER = 1 << 2,
    FM_CLASS_SYMBOL = 1 << 3, /* any punctuation mark or symbol of Unicode's */
    FM_CLASS_WORD = 1 << 4,   /* not in datatrove's punctuation, so a token with it is a word */
    FM_CLASS_STOP = 1 << 5,   /* it ends a sentence */
    FM_CLASS_WIDE = 1 << 6,   /* not ASCII */
};

typedef struct {
    uint32_t code;
    uint8_t size; /* a byte that is not UTF-8 is a character of its own */
    uint8_t classes;
} fm_classed;

/* A byte beyond ASCII has only FM_CLASS_WIDE. */
extern const uint8_t fm_byte_classes[256];

fm_classed fm_class_wide(fm_span text);
fm_classed fm_class_last_wide(fm_span text);

/* Each needs a text that is not empty. */
static inline fm_classed fm_class_first(fm_span text)
{
    const uint8_t byte = (uint8_t)text.data[0];
    return byte < 0x80 ? (fm_classed){byte, 1, fm_byte_classes[byte]} : fm_class_wide(text);
}

static inline fm_classed fm_class_last(fm_span text)
{
    const uint8_t byte = (uint8_t)text.data[text.size - 1];
    return byte < 0x80 ? (fm_classed){byte, 1, fm_byte_classes[byte]} : fm_class_last_wide(text);
}

/* Without the white space at either end. */
fm_span fm_strip_spaces(fm_span text);

#endif
