/* Reading Arrow's schema. A position is 0 for what is not there, and so is all that lies outside
 * the bytes. */
#include "format/parquet/claims/arrow_layout.h"
#include "text/base64.h"

static size_t number_at(fm_span flat, size_t at, size_t width)
{
    return at == 0 || at > flat.size || width > flat.size - at ? 0 : fm_load(flat.data + at, width);
}

static size_t follow(fm_span flat, size_t at)
{
    const size_t distance = number_at(flat, at, WORD);
    return distance == 0 || distance >= flat.size - at ? 0 : at + distance;
}

static size_t slot_of(fm_span flat, size_t table, size_t field)
{
    const size_t layout = table - (size_t)(int32_t)number_at(flat, table, WORD);
    const size_t entry = 4 + 2 * field;
    const size_t offset =
        entry < number_at(flat, layout, 2) ? number_at(flat, layout + entry, 2) : 0;
    return offset == 0 ? 0 : table + offset;
}

static size_t member_of(fm_span flat, size_t table, size_t field)
{
    return follow(flat, slot_of(flat, table, field));
}

static fm_span string_of(fm_span flat, size_t table, size_t field)
{
    const size_t at = member_of(flat, table, field);
    const size_t size = number_at(flat, at, WORD);
    return size > 0 && size <= flat.size - at - WORD ? (fm_span){flat.data + at + WORD, size}
                                                     : fm_span_of("");
}

static fm_arrow_type type_at(fm_span flat, size_t table, size_t kind)
{
    fm_arrow_type type = {.kind = kind < FM_ARROW_KINDS ? (fm_arrow_kind)kind : FM_ARROW_UNSAID};
    const type_layout *layout = &layouts[type.kind];
    for (size_t i = 0; i < FM_COUNT(type.settings) && layout->widths[i] > 0; i++) {
        const size_t slot = slot_of(flat, table, i);
        type.settings[i] =
            slot == 0 ? layout->defaults[i] : (uint32_t)number_at(flat, slot, layout->widths[i]);
    }
    return type;
}

typedef struct {
    fm_parquet_schema *schema;
    fm_span flat;
    size_t room; /* for texts: fields could all point at one long one */
    fm_buffer text;
    fm_error *error;
} field_reader;

static void add_text(field_reader *reader, fm_span text, size_t head)
{
    text.size = FM_MIN(text.size, reader->room);
    reader->room -= FM_MIN(text.size + head, reader->room);
    fm_add_little_endian(&reader->text, text.size, head);
    fm_buffer_add_span(&reader->text, text);
}

static bool read_texts(field_reader *reader, fm_parquet_node *node, size_t field, fm_span zone)
{
    const fm_span flat = reader->flat;
    const size_t keys = member_of(flat, field, FIELD_KEYS);
    fm_buffer_clear(&reader->text);
    for (size_t i = 1; i <= number_at(flat, keys, WORD) && reader->room > 0; i++) {
        const size_t pair = follow(flat, keys + WORD * i);
        add_text(reader, string_of(flat, pair, 0), WORD);
        add_text(reader, string_of(flat, pair, 1), WORD);
    }
    const bool done =
        fm_parquet_claim(reader->schema, node, FM_CLAIM_FIELD_KEYS, &reader->text, reader->error);
    fm_buffer_clear(&reader->text);
    add_text(reader, zone, 0);
    return done &&
           fm_parquet_claim(reader->schema, node, FM_CLAIM_ZONE, &reader->text, reader->error);
}

static bool read_fields(field_reader *reader, fm_parquet_node *node, size_t fields);

static bool read_field(field_reader *reader, fm_parquet_node *node, size_t field)
{
    const fm_span flat = reader->flat;
    const size_t table = member_of(flat, field, FIELD_TYPE);
    const size_t dictionary = member_of(flat, field, FIELD_DICTIONARY);
    const fm_arrow_type type =
        type_at(flat, table, number_at(flat, slot_of(flat, field, FIELD_KIND), 1));
    size_t children = member_of(flat, field, FIELD_CHILDREN);
    if ((node->shape == FM_SHAPE_VALUE) != (number_at(flat, children, WORD) == 0) ||
        (node->shape == FM_SHAPE_MAP) != (type.kind == FM_ARROW_MAP) ||
        (type.kind == FM_ARROW_DURATION && (node->type.meaning != FM_MEANS_SIGNED ||
                                            node->type.width != 8 || type.settings[0] > 3))) {
        return true;
    }
    node->claims.arrow = type;
    if (dictionary != 0 && node->shape == FM_SHAPE_VALUE) {
        const fm_arrow_type codes =
            type_at(flat, member_of(flat, dictionary, DICTIONARY_CODES), FM_ARROW_INT);
        const uint32_t bits = codes.settings[0];
        node->claims.code_bits = bits == 8 || bits == 16 || bits == 64 ? (uint8_t)bits : 32;
        node->claims.has_unsigned_codes = bits > 0 && codes.settings[1] == 0;
        node->claims.is_ordered = number_at(flat, slot_of(flat, dictionary, DICTIONARY_ORDERED), 1);
    } else if (type.kind == FM_ARROW_FIXED_LIST) {
        node->claims.length = type.settings[0];
    } else if (type.kind == FM_ARROW_MAP) {
        children = member_of(flat, follow(flat, children + WORD), FIELD_CHILDREN);
    }
    return read_texts(reader, node, field,
                      string_of(flat, type.kind == FM_ARROW_TIMESTAMP ? table : 0, 1)) &&
           read_fields(reader, node, children);
}

/* Columns that are made come last, and have no field. */
static bool read_fields(field_reader *reader, fm_parquet_node *node, size_t fields)
{
    size_t count = 0;
    for (const fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        count += child->made.kind == FM_MADE_NOT;
    }
    bool done = true;
    fm_parquet_node *child = node->first;
    for (size_t i = 1; done && i <= count && number_at(reader->flat, fields, WORD) == count; i++) {
        done = read_field(reader, child, follow(reader->flat, fields + WORD * i));
        child = child->next;
    }
    return done;
}

/* The message has its size before it, and since Arrow 0.15 a word of ones before that. */
bool fm_arrow_read(fm_parquet_schema *schema, fm_error *error)
{
    field_reader reader = {.schema = schema, .error = error};
    fm_buffer bytes = {0};
    bool done = true;
    if (fm_base64_decode(&bytes, fm_parquet_find_key(schema, FM_ARROW_KEY)) &&
        bytes.size > 4 * WORD) {
        const fm_span flat = reader.flat = fm_span_after(
            fm_buffer_span(&bytes), fm_load32(bytes.data) == UINT32_MAX ? 2 * WORD : WORD);
        const size_t header = member_of(flat, fm_load32(flat.data), MESSAGE_HEADER);
        reader.room = 16 * flat.size;
        done = read_fields(&reader, schema->root, member_of(flat, header, SCHEMA_FIELDS));
    }
    done = done && fm_buffer_check(&bytes, error);
    fm_buffer_free(&bytes);
    fm_buffer_free(&reader.text);
    return done;
}

fm_span fm_arrow_enum_of(const fm_parquet_node *node)
{
    for (fm_span rest = node->claims.texts[FM_CLAIM_FIELD_KEYS]; rest.size > 0;) {
        const fm_span name = take_text(&rest);
        const fm_span value = take_text(&rest);
        if (fm_span_starts_with(name, POLARS_ENUM)) {
            return value;
        }
    }
    return (fm_span){0};
}
