#include "token/unicode/graphemes.h"

#include "token/unicode/character.h"

#include <utf8proc.h>

enum {
    NON_JOINER = 0x200c,
    JOINER = 0x200d,
};

static bool is_hangul(uint32_t code)
{
    return (code >= 0x1100 && code <= 0x11ff) || (code >= 0xa960 && code <= 0xa97f) ||
           (code >= 0xac00 && code <= 0xd7ff);
}

const char *fm_grapheme_end(const char *start, const char *end)
{
    fm_character before = fm_character_at(start);
    const char *at = start + before.size;
    if (before.is & FM_CHARACTER_ALONE) {
        return at + (at < end && memcmp(start, "\r\n", 2) == 0);
    }
    uint32_t base = before.is; /* of the last character that extends nothing */
    bool linked = false;       /* a virama has come since */
    for (fm_character next; at < end; at += next.size, before = next) {
        next = fm_character_at(at);
        const bool joins =
            (next.is & (FM_CHARACTER_EXTENDS | FM_CHARACTER_SPACING)) ||
            ((before.is & FM_CHARACTER_PREPENDS) && !(next.is & FM_CHARACTER_ALONE)) ||
            ((base & next.is & FM_CHARACTER_PICTURE) && before.code == JOINER) ||
            ((base & next.is & FM_CHARACTER_CONSONANT) && linked) ||
            (is_hangul(next.code) && is_hangul(before.code) &&
             !utf8proc_grapheme_break((int32_t)before.code, (int32_t)next.code));
        if (!joins) {
            break;
        }
        if (!(next.is & FM_CHARACTER_EXTENDS)) {
            base = next.is;
            linked = false;
        }
        base &= before.code == JOINER && (next.is & FM_CHARACTER_EXTENDS)
                    ? ~(uint32_t)FM_CHARACTER_PICTURE
                    : ~0U;
        base &= next.code == NON_JOINER ? ~(uint32_t)FM_CHARACTER_CONSONANT : ~0U;
        linked |= (next.is & FM_CHARACTER_LINKS) != 0;
    }
    return at;
}
