#include "text/utf8.h"

#include "base/vector.h"

#include <utf8proc.h>

enum {
    LONGEST_CHARACTER = 4,
};

size_t fm_utf8_decode_any(fm_span text, uint32_t *code)
{
    utf8proc_int32_t found = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text.data,
                         (utf8proc_ssize_t)FM_MIN(text.size, (size_t)LONGEST_CHARACTER), &found);
    *code = (uint32_t)found;
    return size < 0 ? 0 : (size_t)size;
}

void fm_utf8_add(fm_buffer *buffer, uint32_t code)
{
    char *room = fm_buffer_reserve(buffer, LONGEST_CHARACTER);
    if (room != NULL) {
        buffer->size += (size_t)utf8proc_encode_char((utf8proc_int32_t)code, (uint8_t *)room);
    }
}

size_t fm_utf8_length(fm_span text)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    size_t length = text.size;
    size_t at = 0;
    for (uint64_t word = 0; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        length -= (size_t)((word >> 7 & ~word >> 6 & each) * each >> 56);
    }
    for (; at < text.size; at++) {
        length -= fm_continues_character(text.data[at]);
    }
    return length;
}

/* The size of the character that starts the text if it is to be trimmed, else 0. */
static inline size_t space_size(fm_span text, bool zero_width_too)
{
    uint32_t code = (uint8_t)text.data[0];
    if (code < 0x80) {
        return code == ' ' || (code >= '\t' && code <= '\r');
    }
    const size_t size = fm_utf8_decode(text, &code);
    const utf8proc_category_t kind = utf8proc_category((utf8proc_int32_t)code);
    const bool is_space = (kind >= UTF8PROC_CATEGORY_ZS && kind <= UTF8PROC_CATEGORY_ZP) ||
                          code == 0x85 || code == 0xfeff || (code == 0x200b && zero_width_too);
    return is_space ? size : 0;
}

fm_span fm_utf8_trim(fm_span text, bool zero_width_too)
{
    for (size_t size = 0; text.size > 0 && (size = space_size(text, zero_width_too)) > 0;) {
        text = fm_span_after(text, size);
    }
    while (text.size > 0) {
        const fm_span last = fm_span_after(text, fm_utf8_start(text, text.size - 1));
        if (space_size(last, zero_width_too) != last.size) {
            break;
        }
        text.size -= last.size;
    }
    return text;
}

size_t fm_utf8_valid_size(fm_span text)
{
    if (text.size == 0) {
        return 0;
    }
    const char *end = text.data + text.size;
    const char *at = text.data;
    while ((at = fm_skip_ascii(at, end)) < end) {
        do {
            uint32_t code = 0;
            const size_t size = fm_utf8_decode(fm_span_between(at, end), &code);
            if (size == 0) {
                return (size_t)(at - text.data);
            }
            at += size;
        } while (at < end && (signed char)*at < 0);
    }
    return text.size;
}

bool fm_utf8_check(fm_span text, fm_error *error)
{
    const size_t valid = fm_utf8_valid_size(text);
    if (valid == text.size) {
        return true;
    }
    const uint8_t byte = (uint8_t)text.data[valid];
    const bool is_windows = strchr("\x81\x8d\x8f\x90\x9d", text.data[valid]) == NULL;
    return fm_fail_at(error, NULL, 1 + fm_span_count((fm_span){text.data, valid}, '\n'),
                      "the byte 0x%02x is not UTF-8%s", byte,
                      is_windows ? "; name the encoding, as in --encoding windows-1252"
                                 : ", nor windows-1252; name the encoding, as in --encoding cp850 "
                                   "(DOS), macintosh or shift_jis");
}
