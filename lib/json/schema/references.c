#include "json/schema/references.h"

#include "text/number.h"

#include <stdlib.h>

enum {
    LONGEST_URI = 2048,
};

static size_t find_any(fm_span text, size_t from, const char *bytes)
{
    while (from < text.size && !fm_is_one_of(text.data[from], bytes)) {
        from++;
    }
    return from;
}

static size_t scheme_size(fm_span uri)
{
    const size_t end = find_any(uri, 0, ":/?#");
    return end > 0 && end < uri.size && uri.data[end] == ':' ? end + 1 : 0;
}

static size_t path_start(fm_span uri)
{
    const size_t scheme = scheme_size(uri);
    return fm_span_starts_with(fm_span_after(uri, scheme), "//") ? find_any(uri, scheme + 2, "/?")
                                                                 : scheme;
}

/* Cuts the path in `uri`, which starts at `root`, after its last slash. */
static void cut_to_folder(fm_buffer *uri, size_t root)
{
    while (uri->size > root && uri->data[uri->size - 1] != '/') {
        uri->size--;
    }
}

/* As in RFC 3986, section 5.2. The reference has no fragment. */
static void resolve(fm_span base, fm_span reference, fm_buffer *uri)
{
    fm_buffer_clear(uri);
    if (reference.size == 0 || path_start(reference) > 0) {
        const size_t kept = reference.size == 0          ? base.size
                            : scheme_size(reference) > 0 ? 0
                                                         : scheme_size(base);
        fm_buffer_add(uri, base.data, kept);
        fm_buffer_add_span(uri, reference);
        return;
    }
    const size_t root = path_start(base);
    fm_buffer_add(uri, base.data, reference.data[0] == '/' ? root : find_any(base, root, "?"));
    if (reference.data[0] != '/' && reference.data[0] != '?') {
        fm_buffer_add(uri, "/", uri->size == root);
        cut_to_folder(uri, root);
    }
    for (fm_span segment; fm_span_split(&reference, '/', &segment);) {
        if (fm_span_is(segment, "..")) {
            uri->size -= uri->size > root + 1;
            cut_to_folder(uri, root);
        } else if (!fm_span_is(segment, ".")) {
            fm_buffer_add_span(uri, segment);
            fm_buffer_add(uri, "/", reference.data != NULL);
        }
    }
}

static bool add_place(fm_schema_places *places, const fm_json *subschema, size_t *number,
                      fm_error *error)
{
    const fm_span uri = fm_buffer_span(&places->uri);
    if (!fm_buffer_check(&places->uri, error) || !fm_buffer_check(&places->decoded, error) ||
        !fm_table_add(&places->uris, uri, number, error)) {
        return false;
    }
    if (uri.size > LONGEST_URI) {
        return fm_schema_refuse(places->schema, subschema, error,
                                "the schema's name is over the limit of %d bytes", LONGEST_URI);
    }
    if (*number < places->places.count) {
        return places->places.items[*number] == subschema ||
               fm_schema_refuse(places->schema, subschema, error,
                                "two schemas are named '%s'; change an $id or $anchor",
                                FM_SHOW(uri));
    }
    return fm_json_list_add(&places->places, subschema, error);
}

bool fm_schema_places_start(fm_schema_places *places, fm_error *error)
{
    size_t base = 0;
    return add_place(places, places->schema->scanner.nodes, &base, error);
}

/* Puts the string's URI in places->uri, and returns its fragment. */
static fm_span split_uri(fm_schema_places *places, const fm_json *string, size_t base)
{
    const fm_span text = fm_json_string(string, &places->decoded);
    const size_t mark = find_any(text, 0, "#");
    resolve(places->uris.keys[base], (fm_span){text.data, mark}, &places->uri);
    return fm_span_after(text, FM_MIN(mark + 1, text.size));
}

bool fm_schema_places_add(fm_schema_places *places, const fm_json *subschema, size_t *base,
                          fm_error *error)
{
    const fm_json *id = fm_json_get_typed(subschema, "$id", FM_JSON_STRING);
    if (id != NULL) {
        if (split_uri(places, id, *base).size > 0) {
            return fm_schema_refuse(places->schema, id, error,
                                    "an $id cannot have a name after #; use $anchor");
        }
        if (!add_place(places, subschema, base, error)) {
            return false;
        }
    }
    const fm_json *anchor = fm_json_get_typed(subschema, "$anchor", FM_JSON_STRING);
    if (anchor == NULL) {
        return true;
    }
    size_t number = 0;
    resolve(places->uris.keys[*base], fm_span_of(""), &places->uri);
    fm_buffer_add_byte(&places->uri, '#');
    fm_json_decode(anchor, &places->uri);
    return add_place(places, subschema, &number, error);
}

static void add_without_percents(fm_buffer *out, fm_span text)
{
    while (text.size > 0) {
        uint64_t byte = (uint8_t)text.data[0];
        text = fm_span_after(text, 1);
        if (byte == '%') {
            fm_take_hex(&text, 2, &byte);
        }
        fm_buffer_add_byte(out, (char)byte);
    }
}

static const fm_json *take_step(fm_schema_places *places, const fm_json *from, fm_span token)
{
    uint64_t position = 0;
    if (from->type == FM_JSON_ARRAY && fm_parse_unsigned(token, &position) &&
        position < from->count) {
        return fm_json_index_element(&places->index, from, (uint32_t)position);
    }
    fm_buffer *name = &places->decoded;
    fm_buffer_clear(name);
    for (size_t i = 0; i < token.size; i++) {
        const bool is_escape = token.data[i] == '~' && i + 1 < token.size;
        i += is_escape;
        fm_buffer_add(name, !is_escape ? &token.data[i] : token.data[i] == '1' ? "/" : "~", 1);
    }
    return fm_json_index_member(&places->index, from, fm_buffer_span(name));
}

static const fm_json *follow_fragment(fm_schema_places *places, size_t base, fm_span fragment)
{
    const size_t start = places->uri.size + 1;
    fm_buffer_add_byte(&places->uri, '#');
    add_without_percents(&places->uri, fragment);
    if (places->uri.failed) {
        return NULL;
    }
    fm_span pointer = fm_span_after(fm_buffer_span(&places->uri), start);
    if (pointer.size > 0 && pointer.data[0] != '/') {
        const size_t anchor = fm_table_find(&places->uris, fm_buffer_span(&places->uri));
        return anchor == FM_NONE ? NULL : places->places.items[anchor];
    }
    const fm_json *node = places->places.items[base];
    fm_span token;
    fm_span_split(&pointer, '/', &token);
    while (node != NULL && fm_span_split(&pointer, '/', &token)) {
        node = take_step(places, node, token);
    }
    return node;
}

const fm_json *fm_schema_places_find(fm_schema_places *places, const fm_json *reference,
                                     size_t *base, fm_error *error)
{
    const fm_span fragment = split_uri(places, reference, *base);
    *base = fm_table_find(&places->uris, fm_buffer_span(&places->uri));
    const fm_json *target = *base == FM_NONE ? NULL : follow_fragment(places, *base, fragment);
    if (!fm_buffer_check(&places->uri, error) || !fm_buffer_check(&places->decoded, error)) {
        return NULL;
    }
    if (target == NULL) {
        fm_schema_refuse(
            places->schema, reference, error, "the $ref %s %s", FM_SHOW(fm_json_text(reference)),
            *base == FM_NONE ? "leads outside this file, which is not supported; copy that schema "
                               "into $defs"
                             : "leads to nothing in this file");
    }
    return target;
}

void fm_schema_places_free(fm_schema_places *places)
{
    fm_table_free(&places->uris);
    free(places->places.items);
    fm_json_index_free(&places->index);
    fm_buffer_free(&places->uri);
    fm_buffer_free(&places->decoded);
}

typedef enum {
    UNSEEN,
    ON_THE_WAY,
    SOUND,
} loop_mark;

typedef struct {
    const fm_schema *schema;
    uint8_t *marks;
    size_t depth;
    fm_error *error;
} loop_search;

static bool search_from(loop_search *search, const fm_json *subschema);

static bool search_keyword(loop_search *search, const fm_json *key)
{
    const fm_schema_part *part = fm_schema_part_of(search->schema, key);
    const fm_json *value = fm_json_value_of(key);
    switch (part->keyword) {
    case FM_KEYWORD_REF:
        return search_from(search, part->target);
    case FM_KEYWORD_NOT:
        return search_from(search, value);
    case FM_KEYWORD_IF:
        return search_from(search, value) && search_from(search, part->branches.then) &&
               search_from(search, part->branches.otherwise);
    case FM_KEYWORD_ALL_OF:
    case FM_KEYWORD_ANY_OF:
    case FM_KEYWORD_ONE_OF:
        FM_JSON_EACH_ELEMENT(choice, value) {
            if (!search_from(search, choice)) {
                return false;
            }
        }
        return true;
    default:
        return true;
    }
}

static bool search_from(loop_search *search, const fm_json *subschema)
{
    if (subschema == NULL) {
        return true;
    }
    uint8_t *mark = &search->marks[subschema - search->schema->scanner.nodes];
    if (*mark == SOUND) {
        return true;
    }
    if (*mark == ON_THE_WAY || search->depth == FM_JSON_MAX_DEPTH) {
        return fm_schema_refuse(
            search->schema, subschema, search->error,
            *mark == ON_THE_WAY ? "$ref leads back to this schema for the same value, without end"
                                : "$ref leads through too many schemas for one value");
    }
    *mark = ON_THE_WAY;
    search->depth++;
    FM_JSON_EACH_KEY(key, subschema) {
        if (!search_keyword(search, key)) {
            return false;
        }
    }
    search->depth--;
    *mark = SOUND;
    return true;
}

bool fm_schema_check_loops(const fm_schema *schema, fm_error *error)
{
    loop_search search = {schema, calloc(schema->part_count, 1), 0, error};
    bool ok = search.marks != NULL || fm_fail_memory(error);
    for (size_t i = 0; ok && i < schema->part_count; i++) {
        ok = !schema->parts[i].is_schema || search_from(&search, &schema->scanner.nodes[i]);
    }
    free(search.marks);
    return ok;
}
