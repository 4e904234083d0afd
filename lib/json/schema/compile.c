/* Working out what validation needs from a schema's keywords. */
#include "json/schema/dialect.h"
#include "json/schema/keywords.h"
#include "json/schema/references.h"

typedef struct {
    const fm_json *key;
    size_t base;
} open_reference;

typedef struct {
    fm_schema *schema;
    fm_schema_places places;
    open_reference *references;
    size_t reference_count;
    size_t reference_capacity;
    fm_buffer text;
    fm_buffer respelt;
    fm_error *error;
} compiler;

/* No record has 2^32 of anything, so a larger count may be rounded. */
static uint64_t count_of(const fm_json *number, uint64_t if_absent)
{
    return number != NULL ? (uint64_t)FM_MIN(fm_json_number(number), 0x1p53) : if_absent;
}

static bool compile_pattern(compiler *self, const fm_json *key, const fm_json *source)
{
    fm_buffer_clear(&self->respelt);
    fm_respell_ecmascript(fm_json_string(source, &self->text), &self->respelt);
    if (!fm_buffer_check(&self->text, self->error) ||
        !fm_buffer_check(&self->respelt, self->error)) {
        return false;
    }
    if (!fm_pattern_compile(&fm_schema_part_of(self->schema, key)->pattern,
                            fm_buffer_span(&self->respelt), FM_PATTERN_ECMASCRIPT, self->error)) {
        self->error->kind = FM_ERROR_FAILURE;
        self->error->line = fm_schema_line(self->schema, source);
        return false;
    }
    return true;
}

static bool add_choice(compiler *self, fm_schema_choices *choices, const fm_json *value)
{
    size_t number = 0;
    fm_buffer_clear(&self->text);
    fm_json_canonical(value, &self->text);
    return fm_buffer_check(&self->text, self->error) &&
           fm_table_add(&choices->texts, fm_buffer_span(&self->text), &number, self->error);
}

static bool add_property(compiler *self, fm_schema_choices *choices, const fm_json *key)
{
    size_t number = 0;
    const fm_span name = fm_json_string(key, &self->text);
    return fm_buffer_check(&self->text, self->error) &&
           fm_table_add(&choices->texts, name, &number, self->error) &&
           (number == choices->schemas.count ||
            fm_keyword_refuse_repeat(self->schema, key, self->error)) &&
           fm_json_list_add(&choices->schemas, fm_json_value_of(key), self->error);
}

static bool list_choices(compiler *self, fm_schema_part *part, const fm_json *value)
{
    part->choices = fm_allocate(1, sizeof *part->choices, self->error);
    bool ok = part->choices != NULL;
    if (part->keyword == FM_KEYWORD_PROPERTIES) {
        FM_JSON_EACH_KEY(key, value) {
            ok = ok && add_property(self, part->choices, key);
        }
    } else if (part->keyword == FM_KEYWORD_ENUM) {
        FM_JSON_EACH_ELEMENT(element, value) {
            ok = ok && add_choice(self, part->choices, element);
        }
    } else {
        ok = ok && add_choice(self, part->choices, value);
    }
    return ok;
}

static bool read_value(compiler *self, const fm_json *key, size_t base)
{
    fm_schema_part *part = fm_schema_part_of(self->schema, key);
    const fm_json *value = fm_json_value_of(key);
    switch (part->keyword) {
    case FM_KEYWORD_TYPE:
        part->types = fm_keyword_types(value);
        return true;
    case FM_KEYWORD_MIN_SIZE:
    case FM_KEYWORD_MAX_SIZE:
        part->size = count_of(value, 0);
        return true;
    case FM_KEYWORD_CONST:
    case FM_KEYWORD_ENUM:
    case FM_KEYWORD_PROPERTIES:
        return list_choices(self, part, value);
    case FM_KEYWORD_PATTERN:
        return compile_pattern(self, key, value);
    case FM_KEYWORD_PATTERN_PROPERTIES:
        FM_JSON_EACH_KEY(source, value) {
            if (!compile_pattern(self, source, source)) {
                return false;
            }
        }
        return true;
    case FM_KEYWORD_REF:
        return FM_APPEND(self->references, self->reference_count, self->reference_capacity,
                         self->error, (open_reference){key, base});
    default:
        return true;
    }
}

/* For the keywords that depend on others beside them, which have all been read. */
static void join_siblings(const fm_schema *schema, const fm_json *subschema, fm_schema_part *part)
{
    if (part->keyword == FM_KEYWORD_IF) {
        part->branches.then = fm_json_get(subschema, "then");
        part->branches.otherwise = fm_json_get(subschema, "else");
    } else if (part->keyword == FM_KEYWORD_ITEMS) {
        const fm_json *prefix = fm_json_get(subschema, "prefixItems");
        part->size = prefix != NULL ? prefix->count : 0;
    } else if (part->keyword == FM_KEYWORD_CONTAINS) {
        part->contains.least = count_of(fm_json_get(subschema, "minContains"), 1);
        part->contains.most = count_of(fm_json_get(subschema, "maxContains"), UINT64_MAX);
    } else if (part->keyword == FM_KEYWORD_ADDITIONAL_PROPERTIES) {
        const fm_json *named = fm_json_get(subschema, "properties");
        part->covered.names = named != NULL ? fm_schema_part_of(schema, named - 1)->choices : NULL;
        part->covered.patterns = fm_json_get(subschema, "patternProperties");
    }
}

static bool compile_subschema(compiler *self, const fm_json *subschema, size_t base);

static bool compile_inside(compiler *self, const fm_json *value, fm_keyword_form form, size_t base)
{
    bool ok = form != FM_FORM_SCHEMA || compile_subschema(self, value, base);
    if (form == FM_FORM_SCHEMAS) {
        FM_JSON_EACH_ELEMENT(element, value) {
            ok = ok && compile_subschema(self, element, base);
        }
    } else if (form == FM_FORM_SCHEMAS_BY_NAME) {
        FM_JSON_EACH_KEY(key, value) {
            ok = ok && compile_subschema(self, fm_json_value_of(key), base);
        }
    }
    return ok;
}

static bool compile_keyword(compiler *self, const fm_json *key, size_t base, uint64_t *met)
{
    const fm_known_keyword *known = fm_keyword_read(self->schema, key, met, self->error);
    if (known == NULL) {
        return false;
    }
    const fm_json *value = fm_json_value_of(key);
    fm_schema_part *part = fm_schema_part_of(self->schema, key);
    part->keyword = known->keyword;
    part->applies_to = known->applies_to;
    return read_value(self, key, base) && compile_inside(self, value, known->form, base);
}

static bool compile_subschema(compiler *self, const fm_json *subschema, size_t base)
{
    fm_schema_part *part = fm_schema_part_of(self->schema, subschema);
    if (part->is_schema) {
        return true;
    }
    if (!fm_keyword_check_schema(self->schema, subschema, self->error)) {
        return false;
    }
    part->is_schema = true;
    self->schema->subschema_count++;
    if (!fm_schema_places_add(&self->places, subschema, &base, self->error)) {
        return false;
    }
    uint64_t met = 0;
    FM_JSON_EACH_KEY(key, subschema) {
        if (!compile_keyword(self, key, base, &met)) {
            return false;
        }
    }
    FM_JSON_EACH_KEY(key, subschema) {
        join_siblings(self->schema, subschema, fm_schema_part_of(self->schema, key));
    }
    return true;
}

/* A pointer may lead to what was not known to be a schema, and that may have more references. */
static bool close_references(compiler *self)
{
    for (size_t i = 0; i < self->reference_count; i++) {
        open_reference reference = self->references[i];
        const fm_json *target = fm_schema_places_find(
            &self->places, fm_json_value_of(reference.key), &reference.base, self->error);
        if (target == NULL || !compile_subschema(self, target, reference.base)) {
            return false;
        }
        fm_schema_part_of(self->schema, reference.key)->target = target;
    }
    return true;
}

bool fm_schema_compile(fm_schema *schema, fm_span text, fm_error *error)
{
    *schema = (fm_schema){.text = text};
    const fm_json *root = fm_json_parse(&schema->scanner, text, error);
    if (root == NULL) {
        return false;
    }
    schema->parts = calloc(root->extent, sizeof *schema->parts);
    if (schema->parts == NULL) {
        return fm_fail_memory(error);
    }
    schema->part_count = root->extent;
    compiler self = {schema, .places = {.schema = schema}, .error = error};
    const bool ok = fm_schema_places_start(&self.places, error) &&
                    compile_subschema(&self, root, 0) && close_references(&self) &&
                    fm_schema_check_loops(schema, error);
    fm_schema_places_free(&self.places);
    free(self.references);
    fm_buffer_free(&self.text);
    fm_buffer_free(&self.respelt);
    return ok;
}

void fm_schema_free(fm_schema *schema)
{
    for (size_t i = 0; i < schema->part_count; i++) {
        fm_schema_choices *choices = schema->parts[i].choices;
        if (choices != NULL) {
            fm_table_free(&choices->texts);
            free(choices->schemas.items);
            free(choices);
        }
        fm_pattern_free(&schema->parts[i].pattern);
    }
    free(schema->parts);
    fm_scanner_free(&schema->scanner);
    *schema = (fm_schema){0};
}
