#include "token/unicode/byte_level.h"

#include "token/unicode/character.h"

#include <endian.h>

/* The bytes 00 to 20, 7f to a0, and ad are spelt, in that order, from U+0100. */
enum {
    FIRST_STAND_IN = 0x100,
    FOR_DELETE = FIRST_STAND_IN + 0x21,
    FOR_SOFT_HYPHEN = FOR_DELETE + 0x22,
};

#define SPELLING(byte)                                             \
    ((byte) <= ' '                      ? FIRST_STAND_IN + (byte)  \
     : (byte) >= 0x7f && (byte) <= 0xa0 ? FOR_DELETE + (byte)-0x7f \
     : (byte) == 0xad                   ? FOR_SOFT_HYPHEN          \
                                        : (byte))
#define IN_UTF8(code) ((code) < 0x80 ? (code) : 0x80c0 | (code) >> 6 | ((code)&0x3f) << 8)
#define ONE(byte) IN_UTF8(SPELLING(byte))
#define FOUR(byte) ONE(byte), ONE((byte) + 1), ONE((byte) + 2), ONE((byte) + 3)
#define SIXTEEN(byte) FOUR(byte), FOUR((byte) + 4), FOUR((byte) + 8), FOUR((byte) + 12)
#define QUARTER(byte) \
    SIXTEEN(byte), SIXTEEN((byte) + 16), SIXTEEN((byte) + 32), SIXTEEN((byte) + 48)

/* The first byte is the lower. */
static const uint16_t spellings[] = {QUARTER(0), QUARTER(64), QUARTER(128), QUARTER(192)};

size_t fm_spell_byte(uint8_t byte, char spelling[FM_LONGEST_BYTE_SPELLING])
{
    const uint16_t bytes = htole16(spellings[byte]);
    memcpy(spelling, &bytes, sizeof bytes);
    return 1U + (spellings[byte] >> 15);
}

fm_span fm_byte_level_spell(fm_span bytes, fm_buffer *out)
{
    char *room = fm_buffer_reserve(out, FM_LONGEST_BYTE_SPELLING * bytes.size);
    size_t size = 0;
    for (size_t i = 0; room != NULL && i < bytes.size; i++) {
        size += fm_spell_byte((uint8_t)bytes.data[i], room + size);
    }
    out->size += size;
    return fm_buffer_span(out);
}

uint8_t fm_spelt_byte(uint32_t code)
{
    if (code >= FOR_SOFT_HYPHEN) {
        return 0xad;
    }
    return (uint8_t)(code >= FOR_DELETE ? code - FOR_DELETE + 0x7f : code);
}

void fm_byte_level_read(fm_span token, fm_buffer *out)
{
    char *room = fm_buffer_reserve(out, token.size);
    size_t size = 0;
    for (size_t at = 0; room != NULL && at < token.size;) {
        const fm_character character = fm_character_at(token.data + at);
        const uint8_t byte = fm_spelt_byte(character.code);
        if (SPELLING((uint32_t)byte) != character.code) {
            fm_buffer_add_span(out, token);
            return;
        }
        room[size++] = (char)byte;
        at += character.size;
    }
    out->size += size;
}
