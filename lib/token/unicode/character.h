/*
 * What Hugging Face tokenizers believes of each character. Its patterns follow Unicode 16, but
 * its normal forms and BERT's classes follow much older versions, and ids depend on that.
 *
 * Call fm_characters_prepare once first. All text here must be valid UTF-8.
 */
#ifndef FM_TOKEN_UNICODE_CHARACTER_H
#define FM_TOKEN_UNICODE_CHARACTER_H

#include "text/utf8.h"

enum {
    /* As patterns see it: at most one of these. */
    FM_CHARACTER_UPPER = 1 << 0,    /* Lu, Lt */
    FM_CHARACTER_LOWER = 1 << 1,    /* Ll */
    FM_CHARACTER_CASELESS = 1 << 2, /* Lm, Lo */
    FM_CHARACTER_MARK = 1 << 3,
    FM_CHARACTER_NUMBER = 1 << 4,
    FM_CHARACTER_SPACE = 1 << 5,
    FM_CHARACTER_SIGN = 1 << 6, /* P, S */
    FM_CHARACTER_LETTER = FM_CHARACTER_UPPER | FM_CHARACTER_LOWER | FM_CHARACTER_CASELESS,

    FM_CHARACTER_WORD = 1 << 7,         /* to Whitespace, and to an added token's single_word */
    FM_CHARACTER_DIGIT = 1 << 8,        /* to Digits */
    FM_CHARACTER_PUNCTUATION = 1 << 9,  /* to Punctuation and BertPreTokenizer */
    FM_CHARACTER_CONTROL = 1 << 10,     /* BertNormalizer drops it */
    FM_CHARACTER_CHINESE = 1 << 11,     /* BertNormalizer puts spaces around it */
    FM_CHARACTER_BERT_ACCENT = 1 << 12, /* BertNormalizer strips it */
    FM_CHARACTER_ACCENT = 1 << 13,      /* StripAccents strips it */

    FM_CHARACTER_NOT_NFD = 1 << 14,
    FM_CHARACTER_NOT_NFKD = 1 << 15,
    FM_CHARACTER_NOT_NFC = 1 << 16,
    FM_CHARACTER_NOT_NFKC = 1 << 17,
    FM_CHARACTER_COMBINING = 1 << 18, /* may move past, or join, the character before it */
    FM_CHARACTER_NOT_LOWER_CASE = 1 << 19,

    /* For grapheme clusters. */
    FM_CHARACTER_ALONE = 1 << 20, /* Control, CR, LF */
    FM_CHARACTER_EXTENDS = 1 << 21,
    FM_CHARACTER_SPACING = 1 << 22,
    FM_CHARACTER_PREPENDS = 1 << 23,
    FM_CHARACTER_PICTURE = 1 << 24,
    FM_CHARACTER_CONSONANT = 1 << 25,
    FM_CHARACTER_LINKS = 1 << 26,
};

enum {
    FM_CHARACTER_COUNT = 0x110000,
};

typedef struct {
    uint32_t code;
    uint32_t size;
    uint32_t is; /* FM_CHARACTER_ bits */
} fm_character;

extern uint8_t fm_character_kind_of[FM_CHARACTER_COUNT];
extern const uint32_t fm_character_kinds[];

void fm_characters_prepare(void);

static inline uint32_t fm_character_properties(uint32_t code)
{
    return fm_character_kinds[fm_character_kind_of[code]];
}

static inline fm_character fm_character_at(const char *at)
{
    const uint8_t *bytes = (const uint8_t *)at;
    uint32_t code = bytes[0];
    uint32_t size = 1;
    if (code >= 0xe0) {
        code = (code & 0x0fU) << 12 | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
        size = bytes[0] >= 0xf0 ? 4 : 3;
        code = size == 4 ? code << 6 | (bytes[3] & 0x3fU) : code;
    } else if (code >= 0x80) {
        code = (code & 0x1fU) << 6 | (bytes[1] & 0x3fU);
        size = 2;
    }
    return (fm_character){code, size, fm_character_properties(code)};
}

static inline fm_character fm_character_before(const char *at)
{
    do {
        at--;
    } while (fm_continues_character(*at));
    return fm_character_at(at);
}

/* Past the characters that have one of these properties. */
static inline const char *fm_skip_characters(const char *at, const char *end, uint32_t properties)
{
    while (at < end) {
        const fm_character character = fm_character_at(at);
        if (!(character.is & properties)) {
            break;
        }
        at += character.size;
    }
    return at;
}

/* Past the characters that have none of these properties. */
static inline const char *fm_find_character(const char *at, const char *end, uint32_t properties)
{
    while (at < end) {
        const fm_character character = fm_character_at(at);
        if (character.is & properties) {
            break;
        }
        at += character.size;
    }
    return at;
}

/* Back from `at` over white space, but not before `start`. */
const char *fm_skip_spaces_back(const char *start, const char *at);

/* Of a character that is FM_CHARACTER_NOT_LOWER_CASE. For U+0130, the first of its two. */
uint32_t fm_character_lower_case(uint32_t code);

#endif
