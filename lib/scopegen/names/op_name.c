#include "scopegen/names/op_name.h"

#include "text/letter_case.h"
#include "text/utf8.h"

#include <utf8proc.h>

static bool is_word(char byte)
{
    return fm_is_letter(byte) || fm_is_digit(byte) || byte == '_';
}

static bool may_start(char byte)
{
    return fm_is_letter(byte) || fm_is_digit(byte) || byte == '.';
}

static bool may_follow(char byte)
{
    return may_start(byte) || byte == '_' || byte == '/' || byte == '-';
}

bool fm_op_name_may_follow(fm_span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!may_follow(text.data[i])) {
            return false;
        }
    }
    return true;
}

bool fm_op_name_is_valid(fm_span name)
{
    return name.size > 0 && may_start(name.data[0]) && fm_op_name_may_follow(name);
}

bool fm_op_name_is_loadable(fm_span name, bool is_internal)
{
    bool at_start = true;
    for (size_t i = 0; i < name.size; i++) {
        const char byte = name.data[i];
        const bool fits = at_start ? may_start(byte) || (is_internal && i == 0 && byte == '_')
                                   : may_follow(byte) || byte == '>';
        if (!fits) {
            return false;
        }
        at_start = byte == '>';
    }
    return !at_start;
}

bool fm_op_type_is_valid(fm_span type)
{
    for (size_t i = 0; i < type.size; i++) {
        if (!is_word(type.data[i]) && type.data[i] != '>') {
            return false;
        }
    }
    return type.size > 0;
}

typedef struct {
    fm_buffer *out;
    size_t start;
    bool after_gap;
} mender;

static void mend_byte(mender *name, char byte)
{
    fm_buffer *out = name->out;
    const bool is_first = out->size == name->start;
    if (!(is_first ? may_start(byte) : may_follow(byte))) {
        name->after_gap = !is_first;
        return;
    }
    if (name->after_gap && byte != '_' && out->data[out->size - 1] != '_') {
        fm_buffer_add_byte(out, '_');
    }
    name->after_gap = false;
    fm_buffer_add_byte(out, byte);
}

/* The Latin letters that Unicode does not decompose into a plain one and an accent. */
static const char *plain_letters(int32_t code)
{
    /* The micro sign decomposes to the last. */
    static const struct {
        int32_t code;
        const char *plain;
    } letters[] = {
        {0xc6, "AE"}, {0xd0, "D"},  {0xd8, "O"},   {0xde, "Th"},  {0xdf, "ss"}, {0xe6, "ae"},
        {0xf0, "d"},  {0xf8, "o"},  {0xfe, "th"},  {0x110, "D"},  {0x111, "d"}, {0x131, "i"},
        {0x141, "L"}, {0x142, "l"}, {0x152, "OE"}, {0x153, "oe"}, {0x3bc, "u"},
    };
    for (size_t i = 0; i < FM_COUNT(letters); i++) {
        if (letters[i].code == code) {
            return letters[i].plain;
        }
    }
    return " ";
}

static void mend_character(mender *name, uint32_t code)
{
    utf8proc_int32_t parts[18]; /* the longest decomposition in Unicode */
    const utf8proc_ssize_t count =
        utf8proc_decompose_char((utf8proc_int32_t)code, parts, FM_COUNT(parts),
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK, NULL);
    for (utf8proc_ssize_t i = 0; i < FM_MIN(count, (utf8proc_ssize_t)FM_COUNT(parts)); i++) {
        if (parts[i] < 0x80) {
            mend_byte(name, (char)parts[i]);
            continue;
        }
        for (const char *letter = plain_letters(parts[i]); *letter != '\0'; letter++) {
            mend_byte(name, *letter);
        }
    }
}

void fm_op_name_mend(fm_span text, fm_buffer *out)
{
    mender name = {out, out->size, false};
    while (text.size > 0) {
        uint32_t code = 0;
        const size_t size = fm_utf8_decode(text, &code);
        if (size > 1) {
            mend_character(&name, code);
        } else {
            mend_byte(&name, text.data[0]);
        }
        text = fm_span_after(text, FM_MAX(size, (size_t)1));
    }
    if (out->size == name.start) {
        fm_buffer_add_text(out, "unnamed");
    }
}

bool fm_op_name_refuse(fm_span name, fm_error *error)
{
    fm_buffer mended = {0};
    fm_op_name_mend(name, &mended);
    if (fm_buffer_check(&mended, error)) {
        fm_fail(error,
                "invalid name '%s': a name is [A-Za-z0-9.][A-Za-z0-9_./-]*; did you mean '%s'?",
                FM_SHOW(name), FM_SHOW(fm_buffer_span(&mended)));
    }
    fm_buffer_free(&mended);
    return false;
}

/* Keras drops punctuation before it looks for words. */
static size_t skip_punctuation(fm_span text, size_t at)
{
    while (at < text.size && !is_word(text.data[at]) && (unsigned char)text.data[at] < 0x80) {
        at++;
    }
    return at;
}

void fm_op_name_add_keras(fm_span class_name, fm_buffer *out)
{
    char before = '\0';
    for (size_t at = skip_punctuation(class_name, 0); at < class_name.size;) {
        const char byte = class_name.data[at];
        at = skip_punctuation(class_name, at + 1);
        const bool lower_follows = at < class_name.size && fm_is_lower(class_name.data[at]);
        if (before != '\0' && fm_ascii_lower(byte) != byte &&
            (fm_is_lower(before) || lower_follows)) {
            fm_buffer_add_byte(out, '_');
        }
        fm_buffer_add_byte(out, fm_ascii_lower(byte));
        before = byte;
    }
}

/* A star, or one character of the first kind and any more of the second. */
static bool take_part(fm_span *rest, bool (*first)(char), bool (*later)(char))
{
    if (rest->size == 0 || !first(rest->data[0])) {
        return fm_span_take(rest, "*");
    }
    do {
        *rest = fm_span_after(*rest, 1);
    } while (rest->size > 0 && later(rest->data[0]));
    return true;
}

static bool take_device_field(fm_span *rest)
{
    static const char *const numbered[] = {
        "/replica:", "/task:", "/cpu:", "/CPU:", "/gpu:", "/GPU:"};
    if (fm_span_take(rest, "/job:")) {
        return take_part(rest, fm_is_letter, is_word);
    }
    if (fm_span_take(rest, "/device:")) {
        return take_part(rest, fm_is_letter, is_word) &&
               (!fm_span_take(rest, ":") || take_part(rest, fm_is_digit, fm_is_digit));
    }
    for (size_t i = 0; i < FM_COUNT(numbered); i++) {
        if (fm_span_take(rest, numbered[i])) {
            return take_part(rest, fm_is_digit, fm_is_digit);
        }
    }
    return false;
}

bool fm_op_device_check(fm_span device, fm_error *error)
{
    for (fm_span rest = device; rest.size > 0 && !fm_span_is(device, "/");) {
        if (!take_device_field(&rest)) {
            return fm_fail(error,
                           "malformed device '%s'; write it like /cpu:0, /device:GPU:1 or "
                           "/job:worker/replica:0/task:2/device:CPU:0",
                           FM_SHOW(device));
        }
    }
    return true;
}
