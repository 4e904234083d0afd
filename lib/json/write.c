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

/* Adds the unusual character that starts `text`, and says how many bytes that took. */
static size_t add_unusual(fm_buffer *out, fm_span text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (bytes[0] == 0xed && text.size >= 3 && bytes[1] >= 0xa0) {
        fm_buffer_add_format(out, "\\u%04x",
                             0xd000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU));
        return 3;
    }
    if (bytes[0] >= 0x80) {
        size_t size = 1;
        while (size < text.size && bytes[size] >= 0x80 && bytes[size] != 0xed) {
            size++;
        }
        fm_buffer_add(out, bytes, size);
        return size;
    }
    const size_t named = fm_span_find(fm_span_of("\"\\\b\f\n\r\t"), text.data[0]);
    if (named == FM_NONE) {
        fm_buffer_add_format(out, "\\u%04x", bytes[0]);
    } else {
        fm_buffer_add(out, (char[]){'\\', "\"\\bfnrt"[named]}, 2);
    }
    return 1;
}

void fm_json_add_string(fm_buffer *out, fm_span text)
{
    fm_buffer_add_byte(out, '"');
    while (text.size > 0) {
        const char *stop = fm_skip_plain(text.data, text.data + text.size, '"', '\\');
        const fm_span plain = fm_span_between(text.data, stop);
        fm_buffer_add_span(out, plain);
        text = fm_span_after(text, plain.size);
        if (text.size > 0) {
            text = fm_span_after(text, add_unusual(out, text));
        }
    }
    fm_buffer_add_byte(out, '"');
}

void fm_json_add_key(fm_buffer *out, const char *key)
{
    if (out->size > 0 && out->data[out->size - 1] != '{') {
        fm_buffer_add_byte(out, ',');
    }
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
