#include "format/parquet/thrift.h"

#include "format/parquet/bytes.h"

enum {
    MOST_DEPTH = 32, /* Parquet's own structs go 7 deep */
    LONG_LIST = 15,
};

bool fm_thrift_require(fm_thrift_reader *in, bool condition)
{
    in->failed |= !condition;
    return !in->failed;
}

static bool require_bytes(fm_thrift_reader *in, uint64_t size)
{
    in->ran_out |= !in->failed && size > in->rest.size;
    return fm_thrift_require(in, size <= in->rest.size);
}

static fm_span take(fm_thrift_reader *in, uint64_t size)
{
    if (!require_bytes(in, size)) {
        return (fm_span){"", 0};
    }
    const fm_span taken = {in->rest.data, (size_t)size};
    in->rest = fm_span_after(in->rest, taken.size);
    return taken;
}

static uint8_t take_byte(fm_thrift_reader *in)
{
    return (uint8_t)take(in, 1).data[0];
}

static uint64_t take_varint(fm_thrift_reader *in)
{
    uint64_t value = 0;
    if (!in->failed && !fm_take_varint(&in->rest, &value)) {
        in->failed = true;
        in->ran_out = in->rest.size == 0;
    }
    return in->failed ? 0 : value;
}

bool fm_thrift_next(fm_thrift_reader *in, fm_thrift_field *field)
{
    const uint8_t byte = take_byte(in);
    if (byte == FM_THRIFT_STOP) {
        return false;
    }
    field->type = (fm_thrift_type)(byte & 15);
    field->id =
        (int16_t)(byte >> 4 != 0 ? field->id + (byte >> 4) : fm_thrift_integer(in, FM_THRIFT_I16));
    return !in->failed;
}

int64_t fm_thrift_integer(fm_thrift_reader *in, fm_thrift_type type)
{
    fm_thrift_require(in, type >= FM_THRIFT_BYTE && type <= FM_THRIFT_I64);
    return type == FM_THRIFT_BYTE ? (int8_t)take_byte(in)
                                  : (int64_t)fm_undo_zigzag(take_varint(in));
}

uint64_t fm_thrift_count(fm_thrift_reader *in, fm_thrift_type type, uint64_t most)
{
    const int64_t value = fm_thrift_integer(in, type);
    return fm_thrift_require(in, value >= 0 && (uint64_t)value <= most) ? (uint64_t)value : 0;
}

bool fm_thrift_boolean(fm_thrift_reader *in, fm_thrift_type type)
{
    fm_thrift_require(in, type == FM_THRIFT_TRUE || type == FM_THRIFT_FALSE);
    return type == FM_THRIFT_TRUE;
}

fm_span fm_thrift_binary(fm_thrift_reader *in, fm_thrift_type type)
{
    fm_thrift_require(in, type == FM_THRIFT_BINARY);
    return take(in, take_varint(in));
}

/* Every element takes a byte or more, which bounds the count. */
static size_t open_list(fm_thrift_reader *in, fm_thrift_type *type)
{
    const uint8_t byte = take_byte(in);
    const uint64_t count = byte >> 4 == LONG_LIST ? take_varint(in) : (uint64_t)(byte >> 4);
    *type = (fm_thrift_type)(byte & 15);
    return require_bytes(in, count) ? (size_t)count : 0;
}

size_t fm_thrift_structs(fm_thrift_reader *in, fm_thrift_type type)
{
    fm_thrift_require(in, type == FM_THRIFT_LIST);
    const size_t count = open_list(in, &type);
    return fm_thrift_require(in, count == 0 || type == FM_THRIFT_STRUCT) ? count : 0;
}

static void skip(fm_thrift_reader *in, fm_thrift_type type, int depth);

/* Outside a field, a boolean has a byte of its own. */
static void skip_element(fm_thrift_reader *in, fm_thrift_type type, int depth)
{
    skip(in, type == FM_THRIFT_TRUE || type == FM_THRIFT_FALSE ? FM_THRIFT_BYTE : type, depth);
}

static void skip_map(fm_thrift_reader *in, int depth)
{
    uint64_t count = take_varint(in);
    const uint8_t types = count > 0 ? take_byte(in) : 0;
    for (; count > 0 && !in->failed; count--) {
        skip_element(in, (fm_thrift_type)(types >> 4), depth);
        skip_element(in, (fm_thrift_type)(types & 15), depth);
    }
}

static void skip(fm_thrift_reader *in, fm_thrift_type type, int depth)
{
    if (!fm_thrift_require(in, depth < MOST_DEPTH)) {
        return;
    }
    switch (type) {
    case FM_THRIFT_TRUE:
    case FM_THRIFT_FALSE:
        break;
    case FM_THRIFT_DOUBLE:
    case FM_THRIFT_UUID:
        take(in, type == FM_THRIFT_UUID ? 16 : 8);
        break;
    case FM_THRIFT_BINARY:
        fm_thrift_binary(in, type);
        break;
    case FM_THRIFT_LIST:
    case FM_THRIFT_SET:
        for (size_t count = open_list(in, &type); count > 0 && !in->failed; count--) {
            skip_element(in, type, depth + 1);
        }
        break;
    case FM_THRIFT_MAP:
        skip_map(in, depth + 1);
        break;
    case FM_THRIFT_STRUCT:
        for (fm_thrift_field field = {0}; fm_thrift_next(in, &field);) {
            skip(in, field.type, depth + 1);
        }
        break;
    default:
        fm_thrift_integer(in, type);
    }
}

void fm_thrift_skip(fm_thrift_reader *in, fm_thrift_type type)
{
    skip(in, type, 0);
}

void fm_thrift_add_integer_element(fm_buffer *out, int64_t value)
{
    fm_add_varint(out, fm_zigzag((uint64_t)value));
}

void fm_thrift_add_binary_element(fm_buffer *out, fm_span bytes)
{
    fm_add_varint(out, bytes.size);
    fm_buffer_add_span(out, bytes);
}

void fm_thrift_add_field(fm_thrift_writer *writer, int id, fm_thrift_type type)
{
    fm_buffer_add_byte(writer->out, (char)((id - writer->last_id) << 4 | (int)type));
    writer->last_id = id;
}

void fm_thrift_add_i32(fm_thrift_writer *writer, int id, int32_t value)
{
    fm_thrift_add_field(writer, id, FM_THRIFT_I32);
    fm_thrift_add_integer_element(writer->out, value);
}

void fm_thrift_add_i64(fm_thrift_writer *writer, int id, uint64_t value)
{
    fm_thrift_add_field(writer, id, FM_THRIFT_I64);
    fm_thrift_add_integer_element(writer->out, (int64_t)value);
}

void fm_thrift_add_boolean(fm_thrift_writer *writer, int id, bool value)
{
    fm_thrift_add_field(writer, id, value ? FM_THRIFT_TRUE : FM_THRIFT_FALSE);
}

void fm_thrift_add_binary(fm_thrift_writer *writer, int id, fm_span bytes)
{
    fm_thrift_add_field(writer, id, FM_THRIFT_BINARY);
    fm_thrift_add_binary_element(writer->out, bytes);
}

void fm_thrift_add_list(fm_thrift_writer *writer, int id, fm_thrift_type type, size_t count)
{
    fm_thrift_add_field(writer, id, FM_THRIFT_LIST);
    fm_buffer_add_byte(writer->out, (char)(FM_MIN(count, (size_t)LONG_LIST) << 4 | type));
    if (count >= LONG_LIST) {
        fm_add_varint(writer->out, count);
    }
}

fm_thrift_writer fm_thrift_add_struct(fm_thrift_writer *writer, int id)
{
    fm_thrift_add_field(writer, id, FM_THRIFT_STRUCT);
    return (fm_thrift_writer){.out = writer->out};
}

void fm_thrift_end(const fm_thrift_writer *writer)
{
    fm_buffer_add_byte(writer->out, FM_THRIFT_STOP);
}
