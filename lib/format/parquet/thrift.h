/*
 * Thrift's compact protocol, in which Parquet's footer and page headers are written.
 *
 *     for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
 *         if (field.id == 1) { size = fm_thrift_integer(in, field.type); }
 *         else { fm_thrift_skip(in, field.type); }
 *     }
 *
 * A reader that meets anything wrong sets `failed` and gives zeros from then on, so check once, at
 * the end. It allocates nothing, and takes time in proportion to the bytes.
 */
#ifndef FM_FORMAT_PARQUET_THRIFT_H
#define FM_FORMAT_PARQUET_THRIFT_H

#include "base/buffer.h"

typedef enum {
    FM_THRIFT_STOP,
    FM_THRIFT_TRUE,
    FM_THRIFT_FALSE,
    FM_THRIFT_BYTE,
    FM_THRIFT_I16,
    FM_THRIFT_I32,
    FM_THRIFT_I64,
    FM_THRIFT_DOUBLE,
    FM_THRIFT_BINARY,
    FM_THRIFT_LIST,
    FM_THRIFT_SET,
    FM_THRIFT_MAP,
    FM_THRIFT_STRUCT,
    FM_THRIFT_UUID,
} fm_thrift_type;

/* Set `rest`, and leave the others zero. */
typedef struct {
    fm_span rest;
    bool failed;
    bool ran_out; /* more bytes might have mended it */
} fm_thrift_reader;

typedef struct {
    int id;
    fm_thrift_type type;
} fm_thrift_field;

/* Moves to a struct's next field, whose value must then be taken or skipped. */
bool fm_thrift_next(fm_thrift_reader *in, fm_thrift_field *field);

/* Fails the reader unless this holds, and says whether the reader is still sound. */
bool fm_thrift_require(fm_thrift_reader *in, bool condition);

int64_t fm_thrift_integer(fm_thrift_reader *in, fm_thrift_type type);

/* An integer from 0 to `most`. */
uint64_t fm_thrift_count(fm_thrift_reader *in, fm_thrift_type type, uint64_t most);

bool fm_thrift_boolean(fm_thrift_reader *in, fm_thrift_type type);
fm_span fm_thrift_binary(fm_thrift_reader *in, fm_thrift_type type);

/* Opens a list of structs, and gives its length. */
size_t fm_thrift_structs(fm_thrift_reader *in, fm_thrift_type type);

void fm_thrift_skip(fm_thrift_reader *in, fm_thrift_type type);

/* One struct being written. Start with `out` alone, and add the fields in order of id. */
typedef struct {
    fm_buffer *out;
    int last_id;
} fm_thrift_writer;

/* Starts a field, whose value the caller adds. Its id is at most 15 above the last. */
void fm_thrift_add_field(fm_thrift_writer *writer, int id, fm_thrift_type type);

void fm_thrift_add_i32(fm_thrift_writer *writer, int id, int32_t value);
void fm_thrift_add_i64(fm_thrift_writer *writer, int id, uint64_t value);
void fm_thrift_add_boolean(fm_thrift_writer *writer, int id, bool value);
void fm_thrift_add_binary(fm_thrift_writer *writer, int id, fm_span bytes);

/* Starts a list. Its elements follow: the two kinds below, or structs with writers of their own. */
void fm_thrift_add_list(fm_thrift_writer *writer, int id, fm_thrift_type type, size_t count);
void fm_thrift_add_integer_element(fm_buffer *out, int64_t value);
void fm_thrift_add_binary_element(fm_buffer *out, fm_span bytes);

fm_thrift_writer fm_thrift_add_struct(fm_thrift_writer *writer, int id);
void fm_thrift_end(const fm_thrift_writer *writer);

#endif
