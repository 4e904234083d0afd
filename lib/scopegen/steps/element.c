#include "scopegen/steps/element.h"

#include "text/base64.h"
#include "text/number.h"
#include "text/spelling.h"
#include "text/utf8.h"
#include "json/value.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

static const fm_element_type types[] = {
    {"float32", "DT_FLOAT", "float_val", FM_ELEMENT_FLOAT, 32},
    {"float64", "DT_DOUBLE", "double_val", FM_ELEMENT_FLOAT, 64},
    {"float16", "DT_HALF", "half_val", FM_ELEMENT_HALF, 10},
    {"bfloat16", "DT_BFLOAT16", "half_val", FM_ELEMENT_HALF, 7},
    {"int32", "DT_INT32", "int_val", FM_ELEMENT_SIGNED, 32},
    {"int64", "DT_INT64", "int64_val", FM_ELEMENT_SIGNED, 64},
    {"int16", "DT_INT16", "int_val", FM_ELEMENT_SIGNED, 16},
    {"int8", "DT_INT8", "int_val", FM_ELEMENT_SIGNED, 8},
    {"uint8", "DT_UINT8", "int_val", FM_ELEMENT_UNSIGNED, 8},
    {"uint16", "DT_UINT16", "int_val", FM_ELEMENT_UNSIGNED, 16},
    {"uint32", "DT_UINT32", "uint32_val", FM_ELEMENT_UNSIGNED, 32},
    {"uint64", "DT_UINT64", "uint64_val", FM_ELEMENT_UNSIGNED, 64},
    {"bool", "DT_BOOL", "bool_val", FM_ELEMENT_BOOLEAN, 0},
    {"string", "DT_STRING", "string_val", FM_ELEMENT_STRING, 0},
    {"complex64", "DT_COMPLEX64", "scomplex_val", FM_ELEMENT_COMPLEX, 32},
    {"complex128", "DT_COMPLEX128", "dcomplex_val", FM_ELEMENT_COMPLEX, 64},
    {"qint8", "DT_QINT8", "int_val", FM_ELEMENT_SIGNED, 8},
    {"qint16", "DT_QINT16", "int_val", FM_ELEMENT_SIGNED, 16},
    {"qint32", "DT_QINT32", "int_val", FM_ELEMENT_SIGNED, 32},
    {"quint8", "DT_QUINT8", "int_val", FM_ELEMENT_UNSIGNED, 8},
    {"quint16", "DT_QUINT16", "int_val", FM_ELEMENT_UNSIGNED, 16},
    {"resource", "DT_RESOURCE", NULL, FM_ELEMENT_OPAQUE, 0},
    {"variant", "DT_VARIANT", NULL, FM_ELEMENT_OPAQUE, 0},
    {"int4", "DT_INT4", NULL, FM_ELEMENT_OPAQUE, 0},
    {"uint4", "DT_UINT4", NULL, FM_ELEMENT_OPAQUE, 0},
    {"float8_e5m2", "DT_FLOAT8_E5M2", NULL, FM_ELEMENT_OPAQUE, 0},
    {"float8_e4m3fn", "DT_FLOAT8_E4M3FN", NULL, FM_ELEMENT_OPAQUE, 0},
};

static bool spells(fm_span text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

const fm_element_type *fm_element_type_named(fm_span name)
{
    for (const fm_element_type *type = types; type < types + FM_COUNT(types); type++) {
        if (spells(name, type->name) || spells(name, type->constant) ||
            spells(name, type->constant + strlen("DT_"))) {
            return type;
        }
    }
    return NULL;
}

static const fm_json *without_tag(const fm_json *value)
{
    const fm_json *tagged = value->count == 1 ? fm_json_get(value, "type") : NULL;
    return tagged != NULL ? tagged : value;
}

const fm_element_type *fm_element_type_of(const fm_json *value)
{
    value = without_tag(value);
    return value->type == FM_JSON_STRING ? fm_element_type_named(fm_json_raw_string(value)) : NULL;
}

const fm_element_type *fm_element_type_read(const fm_json *value, fm_error *error)
{
    const fm_element_type *type = fm_element_type_of(value);
    if (type != NULL) {
        return type;
    }
    value = without_tag(value);
    fm_spelling spelling = {.word = value->type == FM_JSON_STRING ? fm_json_raw_string(value)
                                                                  : fm_json_text(value)};
    for (size_t i = 0; i < FM_COUNT(types); i++) {
        fm_spelling_offer(&spelling, fm_span_of(types[i].name));
        fm_spelling_offer(&spelling, fm_span_of(types[i].constant));
    }
    fm_fail(error, "'%s' is not a type such as float32, int64, bool or string",
            FM_SHOW(spelling.word));
    fm_spelling_suggest(&spelling, error);
    return NULL;
}

bool fm_element_is_written_whole(const fm_json *number)
{
    const fm_span unsigned_text = fm_span_after(fm_json_text(number), number->text[0] == '-');
    return fm_leading_digits(unsigned_text).size == unsigned_text.size;
}

bool fm_element_integer(const fm_json *value, int64_t *integer)
{
    if (value->type != FM_JSON_NUMBER) {
        return false;
    }
    if (fm_element_is_written_whole(value)) {
        return fm_parse_signed(fm_json_text(value), integer);
    }
    const double number = fm_json_number(value);
    if (!(fabs(number) < 0x1p53) || number != floor(number)) {
        return false;
    }
    *integer = (int64_t)number;
    return true;
}

static bool add_integer(fm_proto *proto, const char *field, const fm_element_type *type,
                        const fm_json *value)
{
    const bool is_signed = type->kind == FM_ELEMENT_SIGNED;
    const uint64_t most = UINT64_MAX >> (64 - type->bits + is_signed);
    char digits[24];
    uint64_t natural = 0;
    int64_t integer = 0;
    if (fm_parse_unsigned(fm_json_text(value), &natural) && natural <= most) {
        snprintf(digits, sizeof digits, "%" PRIu64, natural);
    } else if (fm_element_integer(value, &integer) &&
               (integer >= 0 ? (uint64_t)integer <= most
                             : is_signed && ~(uint64_t)integer <= most)) {
        snprintf(digits, sizeof digits, "%" PRId64, integer);
    } else {
        return false;
    }
    (type->bits == 64 ? fm_proto_add_word : fm_proto_add_literal)(proto, field, fm_span_of(digits));
    return true;
}

/* NaN, Infinity or -Infinity, and not a number too large for a double. */
static bool is_named_number(const fm_json *number)
{
    return !fm_is_digit(number->text[number->size - 1]);
}

static bool add_float(fm_proto *proto, const char *field, int bits, const fm_json *value)
{
    if (value == NULL || value->type != FM_JSON_NUMBER) {
        return false;
    }
    fm_span text = fm_json_text(value);
    if (is_named_number(value)) {
        fm_proto_add_word(proto, field, text);
        return true;
    }
    const double size = fabs(fm_json_number(value));
    if (isinf(size) || (bits == 32 && size >= 0x1.ffffffp127)) {
        return false;
    }
    /* Python's reader refuses 3.4028235e38, which rounds to FLT_MAX, and takes -0 for 0. */
    if (bits == 32 && size > FLT_MAX) {
        text = fm_span_after(fm_span_of("-3.4028234663852886e38"), text.data[0] != '-');
    } else if (fm_span_is(text, "-0")) {
        text = fm_span_of("-0.0");
    }
    fm_proto_add_literal(proto, field, text);
    return true;
}

/* Sixteen-bit floats are stored as their bits. */
static bool add_half(fm_proto *proto, const char *field, int fraction_bits, const fm_json *value)
{
    if (value->type != FM_JSON_NUMBER) {
        return false;
    }
    const double number = fm_json_number(value);
    const int infinity = 0x7fff >> fraction_bits << fraction_bits;
    const int least_exponent = 2 - (1 << (14 - fraction_bits));
    int bits = isnan(number) ? infinity | 1 << (fraction_bits - 1) : infinity;
    if (isfinite(number)) {
        /* A fraction that rounds up to the next power of two carries into the exponent. */
        const int exponent = number == 0 ? least_exponent : FM_MAX(ilogb(number), least_exponent);
        bits = ((exponent - least_exponent) << fraction_bits) +
               (int)rint(ldexp(fabs(number), fraction_bits - exponent));
    }
    if (bits >= infinity && !is_named_number(value)) {
        return false;
    }
    char digits[16];
    snprintf(digits, sizeof digits, "%d", bits | (value->text[0] == '-' ? 0x8000 : 0));
    fm_proto_add_literal(proto, field, fm_span_of(digits));
    return true;
}

static bool add_complex(fm_proto *proto, const char *field, int bits, const fm_json *value)
{
    if (value->type == FM_JSON_OBJECT) {
        return value->count == 2 && add_float(proto, field, bits, fm_json_get(value, "real")) &&
               add_float(proto, field, bits, fm_json_get(value, "imag"));
    }
    const bool ok = add_float(proto, field, bits, value);
    fm_proto_add_literal(proto, field, fm_span_of("0"));
    return ok;
}

/* Protobuf's JSON lets the padding be left out. */
static bool decode_bytes(fm_span base64, fm_buffer *out)
{
    while (fm_span_ends_with(base64, "=")) {
        base64.size--;
    }
    fm_buffer padded = {0};
    fm_buffer_add_span(&padded, base64);
    fm_buffer_add(&padded, "===", (4 - base64.size % 4) % 4);
    out->failed |= padded.failed;
    const bool ok = padded.failed || fm_base64_decode(out, fm_buffer_span(&padded));
    fm_buffer_free(&padded);
    return ok;
}

/* Text, or any bytes as {"base64":...}. */
static bool add_string(fm_proto *proto, const char *field, const fm_json *value)
{
    const fm_json *encoded = value->count == 1 ? fm_json_get(value, "base64") : NULL;
    const fm_json *string = encoded != NULL ? encoded : value;
    if (string->type != FM_JSON_STRING) {
        return false;
    }
    fm_buffer scratch = {0};
    fm_buffer bytes = {0};
    const fm_span text = fm_json_string(string, &scratch);
    const bool ok =
        encoded != NULL ? decode_bytes(text, &bytes) : fm_utf8_valid_size(text) == text.size;
    fm_proto_add_bytes(proto, field, encoded != NULL ? fm_buffer_span(&bytes) : text);
    proto->out->failed |= scratch.failed || bytes.failed;
    fm_buffer_free(&scratch);
    fm_buffer_free(&bytes);
    return ok;
}

static bool add_element(fm_proto *proto, const char *field, const fm_element_type *type,
                        const fm_json *value)
{
    switch (type->kind) {
    case FM_ELEMENT_BOOLEAN:
        fm_proto_add_literal(proto, field, fm_json_text(value));
        return value->type == FM_JSON_BOOLEAN;
    case FM_ELEMENT_STRING:
        return add_string(proto, field, value);
    case FM_ELEMENT_SIGNED:
    case FM_ELEMENT_UNSIGNED:
        return add_integer(proto, field, type, value);
    case FM_ELEMENT_FLOAT:
        return add_float(proto, field, type->bits, value);
    case FM_ELEMENT_HALF:
        return add_half(proto, field, type->bits, value);
    case FM_ELEMENT_COMPLEX:
        return add_complex(proto, field, type->bits, value);
    case FM_ELEMENT_OPAQUE:
        break;
    }
    return false;
}

bool fm_element_add(fm_proto *proto, const char *field, const fm_element_type *type,
                    const fm_json *value, fm_error *error)
{
    return add_element(proto, field, type, value) ||
           fm_fail(error, "%s does not fit the type %s; change one of them",
                   FM_SHOW(fm_json_text(value)), type->name);
}
