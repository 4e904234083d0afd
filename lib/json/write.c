#include "json/write.h"

#include "base/vector.h"

/* The compact text is no longer than the spaced one, so one reservation covers it all. */
static char *copy_compact(char *to, const fm_json *node)
{
    if (!node->spaced) {
        memcpy(to, node->text, node->size);
        return to + node->size;
    }
    const bool object = node->type == FM_JSON_OBJECT;
    bool is_key = object;
    *to++ = node->text[0];
    FM_JSON_EACH_ELEMENT(child, node) {
        to = copy_compact(to, child);
        *to++ = is_key ? ':' : ',';
        is_key = object && !is_key;
    }
    to -= node->count > 0;
    *to++ = node->text[node->size - 1];
    return to;
}

void fm_json_add_spaced(fm_buffer *out, const fm_json *container)
{
    char *room = fm_buffer_reserve(out, container->size);
    if (room != NULL) {
        out->size += (size_t)(copy_compact(room, container) - room);
    }
}

static char *write_code(char *to, unsigned code)
{
    *to++ = '\\';
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *to++ = "0123456789abcdef"[code >> shift & 15];
    }
    return to;
}

/* Writes the text from `*from` to `stop`, and past that only to end a surrogate. */
static char *write_escaped(char *to, const char **from, const char *stop, const char *end)
{
    static const char names[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                    ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    const char *at = *from;
    while (at < stop) {
        if (stop - at >= FM_VECTOR_SIZE) {
            const fm_vector bytes = fm_vector_load(at);
            const uint32_t bits = fm_vector_bits(fm_vector_or(
                fm_vector_or(fm_vector_equal(bytes, '"'), fm_vector_equal(bytes, '\\')),
                fm_vector_or(fm_vector_control(bytes), fm_vector_equal(bytes, '\xed'))));
            memcpy(to, at, FM_VECTOR_SIZE);
            if (bits == 0) {
                at += FM_VECTOR_SIZE;
                to += FM_VECTOR_SIZE;
                continue;
            }
            at += __builtin_ctz(bits);
            to += __builtin_ctz(bits);
        }
        const uint8_t byte = (uint8_t)*at++;
        if (byte < sizeof names && names[byte] != 0) {
            *to++ = '\\';
            *to++ = names[byte];
        } else if (byte < ' ') {
            to = write_code(to, byte);
        } else if (byte == 0xed && end - at >= 2 && (uint8_t)at[0] >= 0xa0) {
            to = write_code(to, 0xd000U | ((uint8_t)at[0] & 0x3fU) << 6 | ((uint8_t)at[1] & 0x3fU));
            at += 2;
        } else {
            *to++ = (char)byte;
        }
    }
    *from = at;
    return to;
}

void fm_json_add_string(fm_buffer *out, fm_span text)
{
    enum {
        PORTION = 1024, /* room for the worst case is made for this much at a time */
        LONGEST_ESCAPE = 6,
    };
    fm_buffer_add_byte(out, '"');
    while (text.size > 0) {
        const size_t size = FM_MIN(text.size, (size_t)PORTION);
        char *room = fm_buffer_reserve(out, LONGEST_ESCAPE * size);
        if (room == NULL) {
            return;
        }
        const char *at = text.data;
        out->size += (size_t)(write_escaped(room, &at, at + size, at + text.size) - room);
        text = fm_span_after(text, (size_t)(at - text.data));
    }
    fm_buffer_add_byte(out, '"');
}

void fm_json_separate(fm_buffer *out)
{
    if (out->size > 0 && out->data[out->size - 1] != '{' && out->data[out->size - 1] != '[') {
        fm_buffer_add_byte(out, ',');
    }
}

void fm_json_add_key(fm_buffer *out, const char *key)
{
    fm_json_separate(out);
    fm_json_add_string(out, fm_span_of(key));
    fm_buffer_add_byte(out, ':');
}

static void add_line(fm_buffer *out, size_t depth)
{
    fm_buffer_add_byte(out, '\n');
    for (size_t i = 0; i < depth; i++) {
        fm_buffer_add_text(out, "  ");
    }
}

void fm_json_add_pretty(fm_buffer *out, const fm_json *node, size_t depth)
{
    if (node->count == 0) {
        fm_json_add(out, node);
        return;
    }
    fm_buffer_add_byte(out, node->text[0]);
    for (const fm_json *child = node + 1; child < fm_json_after(node);
         child = fm_json_after(child)) {
        fm_buffer_add(out, ",", child != node + 1);
        add_line(out, depth + 1);
        if (node->type == FM_JSON_OBJECT) {
            fm_json_add(out, child);
            fm_buffer_add_text(out, ": ");
            child = fm_json_value_of(child);
        }
        fm_json_add_pretty(out, child, depth + 1);
    }
    add_line(out, depth);
    fm_buffer_add_byte(out, node->text[node->size - 1]);
}

fm_shown fm_show_value(const fm_json *node)
{
    if (!node->spaced) {
        return fm_show(fm_json_text(node));
    }
    fm_buffer text = {0};
    fm_json_add(&text, node);
    const fm_shown shown = fm_show(fm_buffer_span(&text));
    fm_buffer_free(&text);
    return shown;
}
