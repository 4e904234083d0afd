#include "scopegen/export/proto.h"

#include "text/base64.h"
#include "json/write.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_json(const fm_proto *proto)
{
    return proto->syntax == FM_PROTO_JSON;
}

/* A comma where JSON needs one, or the indentation of a line of text. */
static void start_item(const fm_proto *proto)
{
    fm_buffer *out = proto->out;
    if (!is_json(proto)) {
        for (unsigned i = 0; i < proto->indent; i++) {
            fm_buffer_add_text(out, "  ");
        }
    } else {
        fm_json_separate(out);
    }
}

static void start_field(const fm_proto *proto, const char *field, const char *text_separator)
{
    fm_buffer *out = proto->out;
    start_item(proto);
    if (!is_json(proto)) {
        fm_buffer_add_text(out, field);
        fm_buffer_add_text(out, text_separator);
    } else if ((proto->lists & 1) == 0) {
        fm_buffer_add_byte(out, '"');
        for (const char *at = field; *at != '\0'; at++) {
            fm_buffer_add_byte(out, (char)(*at == '_' ? *++at - 'a' + 'A' : *at));
        }
        fm_buffer_add_text(out, "\":");
    }
}

static void end_field(const fm_proto *proto)
{
    fm_buffer_add(proto->out, "\n", !is_json(proto));
}

static void enter(fm_proto *proto, bool is_list)
{
    fm_buffer_add(proto->out, is_list ? "[" : "{", is_json(proto));
    proto->lists = proto->lists << 1 | is_list;
    proto->levels++;
}

static void leave(fm_proto *proto)
{
    fm_buffer_add(proto->out, proto->lists & 1 ? "]" : "}", is_json(proto));
    proto->lists >>= 1;
    proto->levels--;
}

void fm_proto_open(fm_proto *proto, const char *field)
{
    start_field(proto, field, " {\n");
    enter(proto, false);
    proto->indent++;
}

void fm_proto_close(fm_proto *proto)
{
    proto->indent--;
    leave(proto);
    if (!is_json(proto)) {
        start_field(proto, "}", "\n");
    }
}

void fm_proto_open_list(fm_proto *proto, const char *field)
{
    if (is_json(proto)) {
        start_field(proto, field, "");
    }
    enter(proto, true);
}

void fm_proto_close_list(fm_proto *proto)
{
    leave(proto);
}

void fm_proto_open_attrs(fm_proto *proto)
{
    if (is_json(proto)) {
        fm_proto_open(proto, "attr");
    }
}

void fm_proto_close_attrs(fm_proto *proto)
{
    if (is_json(proto)) {
        fm_proto_close(proto);
    }
}

void fm_proto_open_attr(fm_proto *proto, fm_span key)
{
    if (is_json(proto)) {
        start_item(proto);
        fm_json_add_string(proto->out, key);
        fm_buffer_add_byte(proto->out, ':');
        enter(proto, false);
    } else {
        fm_proto_open(proto, "attr");
        fm_proto_add_string(proto, "key", key);
        fm_proto_open(proto, "value");
    }
}

void fm_proto_close_attr(fm_proto *proto)
{
    if (is_json(proto)) {
        leave(proto);
    } else {
        fm_proto_close(proto);
        fm_proto_close(proto);
    }
}

void fm_proto_add_composed(fm_proto *proto, fm_span text)
{
    if (is_json(proto) && text.size > 0) {
        start_item(proto);
    }
    fm_buffer_add_span(proto->out, text);
}

void fm_proto_add_literal(fm_proto *proto, const char *field, fm_span literal)
{
    start_field(proto, field, ": ");
    fm_buffer_add_span(proto->out, literal);
    end_field(proto);
}

void fm_proto_add_word(fm_proto *proto, const char *field, fm_span word)
{
    (is_json(proto) ? fm_proto_add_string : fm_proto_add_literal)(proto, field, word);
}

void fm_proto_add_int64(fm_proto *proto, const char *field, int64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    fm_proto_add_word(proto, field, fm_span_of(digits));
}

static void add_text_string(fm_buffer *out, fm_span bytes)
{
    fm_buffer_add_byte(out, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        const unsigned char byte = (unsigned char)bytes.data[i];
        if (byte < ' ' || byte > '~') {
            fm_buffer_add_format(out, "\\%03o", byte);
        } else {
            fm_buffer_add(out, "\\", byte == '"' || byte == '\\');
            fm_buffer_add_byte(out, bytes.data[i]);
        }
    }
    fm_buffer_add_byte(out, '"');
}

static void add_base64_string(fm_buffer *out, fm_span bytes)
{
    fm_buffer_add_byte(out, '"');
    fm_base64_encode(out, bytes);
    fm_buffer_add_byte(out, '"');
}

void fm_proto_add_string(fm_proto *proto, const char *field, fm_span text)
{
    start_field(proto, field, ": ");
    (is_json(proto) ? fm_json_add_string : add_text_string)(proto->out, text);
    end_field(proto);
}

void fm_proto_add_bytes(fm_proto *proto, const char *field, fm_span bytes)
{
    start_field(proto, field, ": ");
    (is_json(proto) ? add_base64_string : add_text_string)(proto->out, bytes);
    end_field(proto);
}
