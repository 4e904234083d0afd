/*
 * Writing Arrow's schema. Every slot of a table gets a word, and each part is added after the slot
 * that needs it.
 */
#include "format/parquet/claims/arrow_layout.h"
#include "text/base64.h"

typedef struct {
    fm_buffer out;
    fm_buffer text;
    size_t dictionary_count;
} builder;

static void set_word(builder *build, size_t at, size_t value)
{
    if (!build->out.failed) {
        fm_store32(build->out.data + at, (uint32_t)value);
    }
}

static void pad(builder *build, size_t alignment)
{
    fm_add_little_endian(&build->out, 0, (alignment - build->out.size % alignment) % alignment);
}

/* Points a slot to a new part, and gives the position after that part's first word. */
static size_t add_part(builder *build, size_t slot, size_t first_word, size_t more_words)
{
    const size_t start = build->out.size;
    set_word(build, slot, start - slot);
    for (size_t i = 0; i <= more_words; i++) {
        fm_add_little_endian(&build->out, i == 0 ? first_word : 0, WORD);
    }
    return start + WORD;
}

/* Gives the position of its first slot. `absent` has a bit for each that it is not to have. */
static size_t add_table(builder *build, size_t slot, size_t slots, unsigned absent)
{
    const size_t layout = build->out.size;
    fm_add_little_endian(&build->out, 4 + 2 * slots, 2);
    fm_add_little_endian(&build->out, WORD + WORD * slots, 2);
    for (size_t i = 0; i < slots; i++) {
        fm_add_little_endian(&build->out, (absent >> i & 1) != 0 ? 0 : WORD + WORD * i, 2);
    }
    pad(build, WORD);
    return add_part(build, slot, build->out.size - layout, slots);
}

static void add_string(builder *build, size_t slot, fm_span text)
{
    add_part(build, slot, text.size, 0);
    fm_buffer_add_span(&build->out, text);
    fm_buffer_add_byte(&build->out, '\0');
    pad(build, WORD);
}

static fm_arrow_type type_of_value(const fm_parquet_type *type)
{
    switch (type->meaning) {
    case FM_MEANS_NULL:
        return (fm_arrow_type){.kind = FM_ARROW_NULL};
    case FM_MEANS_BOOLEAN:
        return (fm_arrow_type){.kind = FM_ARROW_BOOL};
    case FM_MEANS_SIGNED:
    case FM_MEANS_UNSIGNED:
        return (fm_arrow_type){FM_ARROW_INT, {type->precision, type->meaning == FM_MEANS_SIGNED}};
    case FM_MEANS_FLOAT:
        return (fm_arrow_type){FM_ARROW_FLOAT, {type->width / 4}};
    case FM_MEANS_DECIMAL:
        return (fm_arrow_type){FM_ARROW_DECIMAL,
                               {type->precision, type->scale, type->precision > 38 ? 256 : 128}};
    case FM_MEANS_DATE:
        return (fm_arrow_type){FM_ARROW_DATE, {0}};
    case FM_MEANS_TIME:
        return (fm_arrow_type){FM_ARROW_TIME, {type->scale / 3, 8 * type->width}};
    case FM_MEANS_TIMESTAMP:
        return (fm_arrow_type){FM_ARROW_TIMESTAMP, {type->scale / 3}};
    case FM_MEANS_STRING:
    case FM_MEANS_JSON:
        return (fm_arrow_type){.kind = FM_ARROW_UTF8};
    default:
        return (fm_arrow_type){type->width > 0 ? FM_ARROW_FIXED_BINARY : FM_ARROW_BINARY,
                               {type->width}};
    }
}

static fm_arrow_type type_of(const fm_parquet_node *node)
{
    static const fm_arrow_kind kinds[] = {[FM_SHAPE_STRUCT] = FM_ARROW_STRUCT,
                                          [FM_SHAPE_LIST] = FM_ARROW_LIST,
                                          [FM_SHAPE_MAP] = FM_ARROW_MAP};
    return node->claims.arrow.kind != FM_ARROW_UNSAID ? node->claims.arrow
           : node->shape == FM_SHAPE_VALUE            ? type_of_value(&node->type)
                                                      : (fm_arrow_type){.kind = kinds[node->shape]};
}

static void add_type(builder *build, size_t slot, fm_arrow_type type, fm_span zone)
{
    size_t count = 0;
    while (count < FM_COUNT(type.settings) && layouts[type.kind].widths[count] > 0) {
        count++;
    }
    const bool has_zone = type.kind == FM_ARROW_TIMESTAMP && zone.size > 0;
    const size_t table = add_table(build, slot, count + has_zone, 0);
    for (size_t i = 0; i < count; i++) {
        set_word(build, table + WORD * i, type.settings[i]);
    }
    if (has_zone) {
        add_string(build, table + WORD, zone);
    }
}

/* The id has 8 bytes, so it is given the last two words, at an address that suits it. */
static void add_dictionary(builder *build, size_t slot, const fm_parquet_claims *claims)
{
    enum {
        LAYOUT_SIZE = 3 * WORD,
    };
    pad(build, 2 * WORD);
    const size_t layout = build->out.size;
    const size_t table = add_table(build, slot, DICTIONARY_SLOTS + 2, 0);
    if (!build->out.failed) {
        build->out.data[layout] = 4 + 2 * DICTIONARY_SLOTS;
        build->out.data[layout + 4] = WORD + LAYOUT_SIZE;
    }
    set_word(build, table + LAYOUT_SIZE, build->dictionary_count++);
    set_word(build, table + WORD * DICTIONARY_ORDERED, claims->is_ordered);
    add_type(build, table + WORD * DICTIONARY_CODES,
             (fm_arrow_type){FM_ARROW_INT, {claims->code_bits, !claims->has_unsigned_codes}},
             (fm_span){0});
}

static void add_pair(builder *build, size_t slot, fm_span name, fm_span value)
{
    const size_t pair = add_table(build, slot, 2, 0);
    add_string(build, pair, name);
    add_string(build, pair + WORD, value);
}

static void add_field_keys(builder *build, size_t slot, const fm_parquet_node *node)
{
    const fm_table *categories = node->claims.categories;
    fm_span rest = node->claims.texts[FM_CLAIM_FIELD_KEYS];
    if (rest.size == 0 && node->type.meaning == FM_MEANS_JSON) {
        add_pair(build, add_part(build, slot, 1, 1), fm_span_of("ARROW:extension:name"),
                 fm_span_of("arrow.json"));
        return;
    }
    size_t count = 0;
    for (fm_span counted = rest; counted.size > 0; count++) {
        take_text(&counted);
    }
    for (size_t at = add_part(build, slot, count / 2, count / 2); rest.size > 0; at += WORD) {
        const fm_span name = take_text(&rest);
        fm_span value = take_text(&rest);
        if (categories != NULL && fm_span_starts_with(name, POLARS_ENUM)) {
            fm_buffer_clear(&build->text);
            for (size_t i = 0; i < categories->count; i++) {
                fm_buffer_add_format(&build->text, "%zu;", categories->keys[i].size);
                fm_buffer_add_span(&build->text, categories->keys[i]);
            }
            value = fm_buffer_span(&build->text);
        }
        add_pair(build, at, name, value);
    }
}

static void add_field(builder *build, size_t slot, const fm_parquet_node *node);

static void add_fields(builder *build, size_t slot, const fm_parquet_node *node)
{
    size_t at = add_part(build, slot, node->child_count, node->child_count);
    for (const fm_parquet_node *child = node->first; child != NULL;
         child = child->next, at += WORD) {
        add_field(build, at, child);
    }
}

static void add_field(builder *build, size_t slot, const fm_parquet_node *node)
{
    const fm_parquet_claims *claims = &node->claims;
    const fm_span zone = claims->texts[FM_CLAIM_ZONE];
    const fm_arrow_type type = type_of(node);
    const size_t field =
        add_table(build, slot, FIELD_SLOTS, claims->code_bits == 0 ? 1U << FIELD_DICTIONARY : 0);
    add_string(build, field + WORD * FIELD_NAME, node->name);
    set_word(build, field + WORD * FIELD_NULLABLE, node->optional);
    set_word(build, field + WORD * FIELD_KIND, type.kind);
    add_type(build, field + WORD * FIELD_TYPE, type,
             zone.size == 0 && node->type.utc ? fm_span_of("UTC") : zone);
    if (claims->code_bits > 0) {
        add_dictionary(build, field + WORD * FIELD_DICTIONARY, claims);
    }
    add_field_keys(build, field + WORD * FIELD_KEYS, node);
    if (node->shape != FM_SHAPE_MAP) {
        add_fields(build, field + WORD * FIELD_CHILDREN, node);
        return;
    }
    const fm_parquet_node entries = {.shape = FM_SHAPE_STRUCT,
                                     .name = fm_span_of("entries"),
                                     .first = node->first,
                                     .child_count = node->child_count};
    add_field(build, add_part(build, field + WORD * FIELD_CHILDREN, 1, 1), &entries);
}

static void add_message(builder *build, const fm_parquet_schema *schema)
{
    enum {
        PREFIX = 2 * WORD,
    };
    fm_add_little_endian(&build->out, UINT32_MAX, PREFIX);
    fm_add_little_endian(&build->out, 0, WORD);
    const size_t message = add_table(build, PREFIX, MESSAGE_SLOTS, 0);
    set_word(build, message + WORD * MESSAGE_VERSION, VERSION_5);
    set_word(build, message + WORD * MESSAGE_KIND, KIND_SCHEMA);
    const size_t header = add_table(build, message + WORD * MESSAGE_HEADER, SCHEMA_SLOTS, 0);
    add_fields(build, header + WORD * SCHEMA_FIELDS, schema->root);
    const size_t keys =
        add_part(build, header + WORD * SCHEMA_KEYS, schema->key_count, schema->key_count);
    for (size_t i = 0; i < schema->key_count; i++) {
        add_pair(build, keys + WORD * i, schema->keys[i].name, schema->keys[i].value);
    }
    pad(build, 2 * WORD);
    set_word(build, WORD, build->out.size - PREFIX);
}

bool fm_arrow_write(fm_parquet_schema *schema, fm_error *error)
{
    builder build = {0};
    add_message(&build, schema);
    fm_buffer_clear(&build.text);
    fm_base64_encode(&build.text, fm_buffer_span(&build.out));
    const fm_parquet_key key = {fm_span_of(FM_ARROW_KEY), fm_buffer_span(&build.text)};
    const bool done = fm_buffer_check(&build.out, error) && fm_buffer_check(&build.text, error) &&
                      fm_parquet_add_key(schema, key, error);
    fm_buffer_free(&build.out);
    fm_buffer_free(&build.text);
    return done;
}
