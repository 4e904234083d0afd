#include "token/unicode/forms.h"

#include "base/vector.h"
#include "text/utf8.h"
#include "token/unicode/character.h"

#include <utf8proc.h>

enum {
    LONGEST_DECOMPOSITION = 18,
    CLASS_COUNT = 256,
    CLASS_SHIFT = 24,
};

/* A code point, with its combining class in the top byte. */
typedef uint32_t classed;

static uint32_t code_of(classed character)
{
    return character & ((1U << CLASS_SHIFT) - 1);
}

static uint32_t class_of(classed character)
{
    return character >> CLASS_SHIFT;
}

static classed classify(uint32_t code)
{
    if (!(fm_character_properties(code) & FM_CHARACTER_COMBINING)) {
        return code;
    }
    return code | (uint32_t)utf8proc_get_property((int32_t)code)->combining_class << CLASS_SHIFT;
}

static void decompose(fm_normal_form form, fm_span text, fm_buffer *codes)
{
    const bool compatible = form == FM_FORM_NFKD || form == FM_FORM_NFKC;
    for (size_t at = 0; at < text.size;) {
        const fm_character character = fm_character_at(text.data + at);
        int32_t parts[LONGEST_DECOMPOSITION] = {(int32_t)character.code};
        utf8proc_ssize_t count = 1;
        if (character.is & (compatible ? FM_CHARACTER_NOT_NFKD : FM_CHARACTER_NOT_NFD)) {
            count =
                utf8proc_decompose_char(parts[0], parts, LONGEST_DECOMPOSITION,
                                        UTF8PROC_DECOMPOSE | (compatible ? UTF8PROC_COMPAT : 0), 0);
        }
        for (utf8proc_ssize_t i = 0; i < count; i++) {
            const classed part = classify((uint32_t)parts[i]);
            fm_buffer_add(codes, &part, sizeof part);
        }
        at += character.size;
    }
}

static void sort_by_class(classed *marks, size_t count, classed *spare)
{
    size_t places[CLASS_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        places[class_of(marks[i]) + 1]++;
    }
    for (size_t i = 1; i < CLASS_COUNT; i++) {
        places[i] += places[i - 1];
    }
    for (size_t i = 0; i < count; i++) {
        spare[places[class_of(marks[i])]++] = marks[i];
    }
    memcpy(marks, spare, count * sizeof *marks);
}

/* There is room for as many again after the characters. */
static void order_marks(classed *characters, size_t count)
{
    for (size_t start = 0; start < count;) {
        size_t end = start + 1;
        bool ordered = true;
        for (; end < count && class_of(characters[end]) != 0; end++) {
            ordered &= class_of(characters[end - 1]) <= class_of(characters[end]);
        }
        if (!ordered) {
            sort_by_class(characters + start, end - start, characters + count);
        }
        start = end;
    }
}

static bool join(classed *starter, classed next)
{
    int32_t pair[] = {(int32_t)*starter, (int32_t)code_of(next)};
    const bool joined =
        (fm_character_properties(code_of(next)) & FM_CHARACTER_COMBINING) &&
        utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) == 1 &&
        (fm_character_properties((uint32_t)pair[0]) & FM_CHARACTER_NOT_NFD);
    if (joined) {
        *starter = (classed)pair[0];
    }
    return joined;
}

static size_t compose(classed *characters, size_t count)
{
    size_t kept = 0;
    size_t starter = FM_NONE;
    for (size_t i = 0; i < count; i++) {
        const classed next = characters[i];
        const bool reaches =
            starter != FM_NONE &&
            (starter == kept - 1 || class_of(characters[kept - 1]) < class_of(next));
        if (!reaches || !join(&characters[starter], next)) {
            starter = class_of(next) == 0 ? kept : starter;
            characters[kept++] = next;
        }
    }
    return kept;
}

static void add_normal(fm_normal_form form, fm_span text, fm_buffer *out, fm_buffer *codes)
{
    fm_buffer_clear(codes);
    decompose(form, text, codes);
    if (fm_buffer_reserve(codes, codes->size) == NULL || codes->failed) {
        out->failed = true;
        return;
    }
    classed *characters = (classed *)(void *)codes->data;
    size_t count = codes->size / sizeof *characters;
    order_marks(characters, count);
    if (form == FM_FORM_NFC || form == FM_FORM_NFKC) {
        count = compose(characters, count);
    }
    for (size_t i = 0; i < count; i++) {
        fm_utf8_add(out, code_of(characters[i]));
    }
}

/* No ASCII character is doubtful. */
static const char *find_doubtful(const char *at, const char *end, uint32_t doubtful)
{
    while (at < end) {
        if ((uint8_t)*at < 0x80) {
            at = fm_skip_ascii(at, end);
            continue;
        }
        const fm_character character = fm_character_at(at);
        if (character.is & doubtful) {
            break;
        }
        at += character.size;
    }
    return at;
}

fm_span fm_to_normal_form(fm_normal_form form, fm_span text, fm_buffer *out, fm_buffer *codes)
{
    static const uint32_t changed_by[] = {
        [FM_FORM_NFD] = FM_CHARACTER_NOT_NFD,
        [FM_FORM_NFKD] = FM_CHARACTER_NOT_NFKD,
        [FM_FORM_NFC] = FM_CHARACTER_NOT_NFC,
        [FM_FORM_NFKC] = FM_CHARACTER_NOT_NFKC,
    };
    const uint32_t doubtful = changed_by[form] | FM_CHARACTER_COMBINING;
    const char *end = text.data + text.size;
    const char *done = text.data;
    fm_buffer_clear(out);
    for (const char *at = NULL; (at = find_doubtful(done, end, doubtful)) < end;) {
        const char *start = at == done ? at : at - fm_character_before(at).size;
        fm_buffer_add_span(out, fm_span_between(done, start));
        done = fm_skip_characters(at, end, doubtful);
        add_normal(form, fm_span_between(start, done), out, codes);
    }
    if (done == text.data) {
        return text;
    }
    fm_buffer_add_span(out, fm_span_between(done, end));
    return fm_buffer_span(out);
}
