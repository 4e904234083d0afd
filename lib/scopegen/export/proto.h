/*
 * Composing a protocol buffer message in its JSON or its text form, by the same calls. Fields are
 * named as in the .proto file. The elements of a repeated field are added under its name, between
 * fm_proto_open_list and fm_proto_close_list. Set `out` and `syntax`, and leave the rest zero.
 */
#ifndef FM_SCOPEGEN_EXPORT_PROTO_H
#define FM_SCOPEGEN_EXPORT_PROTO_H

#include "base/buffer.h"

typedef enum {
    FM_PROTO_NONE,
    FM_PROTO_JSON,
    FM_PROTO_TEXT,
} fm_proto_syntax;

enum {
    FM_PROTO_MOST_LEVELS = 64,
};

typedef struct {
    fm_buffer *out;
    fm_proto_syntax syntax;
    unsigned indent;
    unsigned levels; /* open messages, maps and lists; the caller keeps to the limit */
    uint64_t lists;  /* a bit for each level that is a list, the innermost lowest */
} fm_proto;

void fm_proto_open(fm_proto *proto, const char *field);
void fm_proto_close(fm_proto *proto);

void fm_proto_open_list(fm_proto *proto, const char *field);
void fm_proto_close_list(fm_proto *proto);

/* The map field `attr`, and one of its entries, whose value is a message. */
void fm_proto_open_attrs(fm_proto *proto);
void fm_proto_close_attrs(fm_proto *proto);
void fm_proto_open_attr(fm_proto *proto, fm_span key);
void fm_proto_close_attr(fm_proto *proto);

/* What another fm_proto composed at this place. */
void fm_proto_add_composed(fm_proto *proto, fm_span text);

/* A boolean, a finite float or a 32-bit integer. */
void fm_proto_add_literal(fm_proto *proto, const char *field, fm_span literal);

/* An enum, a 64-bit integer or a float that is not finite: quoted in JSON and bare in text. */
void fm_proto_add_word(fm_proto *proto, const char *field, fm_span word);

void fm_proto_add_int64(fm_proto *proto, const char *field, int64_t value);

/* The text is UTF-8. */
void fm_proto_add_string(fm_proto *proto, const char *field, fm_span text);

void fm_proto_add_bytes(fm_proto *proto, const char *field, fm_span bytes);

#endif
