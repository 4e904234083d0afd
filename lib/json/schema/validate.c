/* Whether a value fits a schema. It stops at the first miss. */
#include "json/schema/parts.h"

enum {
    DEEPEST = 4 * FM_JSON_MAX_DEPTH, /* schemas applied within each other */
    FREE_STEPS = 1 << 22,
    STEPS_PER_PAIR = 16, /* of a schema and a value; only repeated references come near it */
};

typedef struct {
    const fm_schema *schema;
    fm_schema_validator *validator;
    uint64_t steps_left;
    size_t depth;
    fm_json_index index;
    bool failed; /* `error` is filled, and no result counts */
    fm_error *error;
} validation;

static bool fits(validation *self, const fm_json *subschema, const fm_json *node);

static bool miss(validation *self, fm_schema_miss reason)
{
    self->validator->miss = reason;
    self->validator->closest.node = NULL;
    return false;
}

static bool matches(validation *self, const fm_json *owner, const fm_json *string)
{
    const fm_span text = fm_json_string(string, &self->validator->text);
    const fm_next next = fm_pattern_find(&fm_schema_part_of(self->schema, owner)->pattern,
                                         &self->validator->matcher, text, 0, self->error);
    self->failed |= next == FM_NEXT_FAILED;
    return next == FM_NEXT_ITEM;
}

static fm_span canonical(validation *self, const fm_json *node)
{
    fm_buffer_clear(&self->validator->text);
    fm_json_canonical(node, &self->validator->text);
    return fm_buffer_span(&self->validator->text);
}

static bool is_multiple(fm_span text, fm_span divisor_text)
{
    fm_decimal number;
    fm_decimal divisor;
    if (!fm_decimal_parse(text, '.', &number) || !fm_decimal_parse(divisor_text, '.', &divisor)) {
        return false;
    }
    fm_uint128 modulus = 0;
    for (int64_t i = 0; i < divisor.count; i++) {
        modulus = modulus * 10 + (unsigned)(fm_decimal_digit(&divisor, i) - '0');
    }
    const int64_t last_place = number.point - number.count;
    const int64_t divisor_place = divisor.point - divisor.count;
    if (number.count == 0 || last_place < divisor_place || modulus == 0) {
        return number.count == 0;
    }
    /* 128 zeros bring every 2 and 5 that the modulus can have. */
    const int64_t zeros = last_place > divisor_place + 128 ? 128 : last_place - divisor_place;
    fm_uint128 rest = 0;
    for (int64_t i = 0; i < number.count + zeros; i++) {
        rest = (rest * 10 + (unsigned)(fm_decimal_digit(&number, i) - '0')) % modulus;
    }
    return rest == 0;
}

static bool is_within(fm_keyword keyword, fm_span number, fm_span bound)
{
    const int order = fm_compare_numbers(number, bound);
    return !fm_is_nan(number) && (keyword == FM_KEYWORD_MINIMUM             ? order >= 0
                                  : keyword == FM_KEYWORD_MAXIMUM           ? order <= 0
                                  : keyword == FM_KEYWORD_EXCLUSIVE_MINIMUM ? order > 0
                                                                            : order < 0);
}

static bool has_size(validation *self, const fm_json *rule, const fm_json *node)
{
    const fm_schema_part *part = fm_schema_part_of(self->schema, rule);
    const uint64_t size = fm_json_length(node, &self->validator->text);
    return (part->keyword == FM_KEYWORD_MIN_SIZE ? size >= part->size : size <= part->size) ||
           miss(self, (fm_schema_miss){node, rule, .count = size});
}

/* The later in the value a choice misses, the closer it came; a wrong type is least close. */
static bool is_closer(const validation *self, fm_schema_miss one, fm_schema_miss other)
{
    return other.node == NULL || one.node > other.node ||
           (one.node == other.node &&
            fm_schema_part_of(self->schema, other.rule)->keyword == FM_KEYWORD_TYPE);
}

static bool fits_choices(validation *self, const fm_json *rule, const fm_json *node, bool only_one)
{
    fm_schema_validator *validator = self->validator;
    fm_schema_miss closest = {0};
    uint64_t count = 0;
    FM_JSON_EACH_ELEMENT(choice, fm_json_value_of(rule)) {
        if (fits(self, choice, node)) {
            count++;
            if (!only_one) {
                break;
            }
        } else if (!self->failed) {
            const fm_schema_miss reason =
                validator->closest.node != NULL ? validator->closest : validator->miss;
            closest = is_closer(self, reason, closest) ? reason : closest;
        }
    }
    if (count != 1) {
        miss(self, (fm_schema_miss){node, rule, .count = count});
        validator->closest = count == 0 ? closest : (fm_schema_miss){0};
    }
    return count == 1;
}

static bool fits_all(validation *self, const fm_json *choices, const fm_json *node)
{
    FM_JSON_EACH_ELEMENT(choice, choices) {
        if (!fits(self, choice, node)) {
            return false;
        }
    }
    return true;
}

static bool prefix_fits(validation *self, const fm_json *prefix, const fm_json *array)
{
    const fm_json *subschema = prefix + 1;
    FM_JSON_EACH_ELEMENT(element, array) {
        if (subschema == fm_json_after(prefix)) {
            break;
        }
        if (!fits(self, subschema, element)) {
            return false;
        }
        subschema = fm_json_after(subschema);
    }
    return true;
}

static bool items_fit(validation *self, const fm_json *subschema, const fm_json *array,
                      uint64_t skipped)
{
    uint64_t index = 0;
    FM_JSON_EACH_ELEMENT(element, array) {
        if (index++ >= skipped && !fits(self, subschema, element)) {
            return false;
        }
    }
    return true;
}

static bool contains(validation *self, const fm_json *rule, const fm_json *array)
{
    const fm_schema_part *part = fm_schema_part_of(self->schema, rule);
    uint64_t count = 0;
    FM_JSON_EACH_ELEMENT(element, array) {
        count += fits(self, fm_json_value_of(rule), element);
    }
    return (count >= part->contains.least && count <= part->contains.most) ||
           miss(self, (fm_schema_miss){array, rule, .count = count});
}

static bool has_unique_items(validation *self, const fm_json *rule, const fm_json *array)
{
    fm_table met = {0};
    const fm_json *repeat = NULL;
    FM_JSON_EACH_ELEMENT(element, array) {
        const size_t count = met.count;
        size_t number = 0;
        self->failed |= !fm_table_add(&met, canonical(self, element), &number, self->error);
        if (met.count == count) {
            repeat = element;
            break;
        }
    }
    fm_table_free(&met);
    return repeat == NULL || miss(self, (fm_schema_miss){array, rule, repeat, 0});
}

static const fm_json *schema_named(validation *self, const fm_schema_choices *properties,
                                   const fm_json *key)
{
    const size_t number =
        fm_table_find(&properties->texts, fm_json_string(key, &self->validator->text));
    return number == FM_NONE ? NULL : properties->schemas.items[number];
}

static bool is_covered(validation *self, const fm_schema_part *part, const fm_json *key)
{
    if (part->covered.names != NULL && schema_named(self, part->covered.names, key) != NULL) {
        return true;
    }
    if (part->covered.patterns != NULL) {
        FM_JSON_EACH_KEY(source, part->covered.patterns) {
            if (matches(self, source, key)) {
                return true;
            }
        }
    }
    return false;
}

static bool member_fits(validation *self, const fm_json *rule, const fm_json *key)
{
    const fm_schema_part *part = fm_schema_part_of(self->schema, rule);
    const fm_json *argument = fm_json_value_of(rule);
    const fm_json *value = fm_json_value_of(key);
    if (part->keyword == FM_KEYWORD_PROPERTIES) {
        return fits(self, schema_named(self, part->choices, key), value);
    }
    if (part->keyword == FM_KEYWORD_PROPERTY_NAMES) {
        return fits(self, argument, key);
    }
    if (part->keyword == FM_KEYWORD_ADDITIONAL_PROPERTIES) {
        return is_covered(self, part, key) || fits(self, argument, value) ||
               (argument->type == FM_JSON_BOOLEAN &&
                miss(self, (fm_schema_miss){value, rule, key, 0}));
    }
    FM_JSON_EACH_KEY(source, argument) {
        if (matches(self, source, key) && !fits(self, fm_json_value_of(source), value)) {
            return false;
        }
    }
    return true;
}

static bool members_fit(validation *self, const fm_json *rule, const fm_json *object)
{
    FM_JSON_EACH_KEY(key, object) {
        if (!member_fits(self, rule, key) || self->failed) {
            return false;
        }
    }
    return true;
}

static bool has_member(validation *self, const fm_json *object, const fm_json *name)
{
    const fm_span wanted = fm_json_string(name, &self->validator->text);
    const fm_json *value = NULL;
    if (fm_json_index_knows(&self->index, object, wanted, &value)) {
        return value != NULL;
    }
    FM_JSON_EACH_KEY(key, object) {
        if (fm_json_string_is(key, wanted)) {
            return true;
        }
    }
    return false;
}

static bool has_members(validation *self, const fm_json *rule, const fm_json *names,
                        const fm_json *object)
{
    FM_JSON_EACH_ELEMENT(name, names) {
        if (!has_member(self, object, name)) {
            return miss(self, (fm_schema_miss){object, rule, name, 0});
        }
    }
    return true;
}

static bool has_dependents(validation *self, const fm_json *rule, const fm_json *object)
{
    FM_JSON_EACH_KEY(name, fm_json_value_of(rule)) {
        if (has_member(self, object, name) &&
            !has_members(self, rule, fm_json_value_of(name), object)) {
            return false;
        }
    }
    return true;
}

static bool obeys(validation *self, const fm_json *rule, const fm_json *node)
{
    const fm_schema_part *part = fm_schema_part_of(self->schema, rule);
    const fm_json *argument = fm_json_value_of(rule);
    bool ok = true;
    switch (part->keyword) {
    case FM_KEYWORD_NONE:
        break;
    case FM_KEYWORD_TYPE:
        ok = fm_types_hold(part->types, node);
        break;
    case FM_KEYWORD_CONST:
    case FM_KEYWORD_ENUM:
        ok = fm_table_find(&part->choices->texts, canonical(self, node)) != FM_NONE;
        break;
    case FM_KEYWORD_NOT:
        ok = !fits(self, argument, node);
        break;
    case FM_KEYWORD_MINIMUM:
    case FM_KEYWORD_MAXIMUM:
    case FM_KEYWORD_EXCLUSIVE_MINIMUM:
    case FM_KEYWORD_EXCLUSIVE_MAXIMUM:
        ok = is_within(part->keyword, fm_json_text(node), fm_json_text(argument));
        break;
    case FM_KEYWORD_MULTIPLE_OF:
        ok = is_multiple(fm_json_text(node), fm_json_text(argument));
        break;
    case FM_KEYWORD_PATTERN:
        ok = matches(self, rule, node);
        break;
    case FM_KEYWORD_REF:
        return fits(self, part->target, node);
    case FM_KEYWORD_ALL_OF:
        return fits_all(self, argument, node);
    case FM_KEYWORD_ANY_OF:
    case FM_KEYWORD_ONE_OF:
        return fits_choices(self, rule, node, part->keyword == FM_KEYWORD_ONE_OF);
    case FM_KEYWORD_IF:
        return fits(self,
                    fits(self, argument, node) ? part->branches.then : part->branches.otherwise,
                    node);
    case FM_KEYWORD_MIN_SIZE:
    case FM_KEYWORD_MAX_SIZE:
        return has_size(self, rule, node);
    case FM_KEYWORD_PREFIX_ITEMS:
        return prefix_fits(self, argument, node);
    case FM_KEYWORD_ITEMS:
        return items_fit(self, argument, node, part->size);
    case FM_KEYWORD_CONTAINS:
        return contains(self, rule, node);
    case FM_KEYWORD_UNIQUE_ITEMS:
        return !fm_json_is_true(argument) || has_unique_items(self, rule, node);
    case FM_KEYWORD_PROPERTIES:
    case FM_KEYWORD_PATTERN_PROPERTIES:
    case FM_KEYWORD_ADDITIONAL_PROPERTIES:
    case FM_KEYWORD_PROPERTY_NAMES:
        return members_fit(self, rule, node);
    case FM_KEYWORD_REQUIRED:
        return has_members(self, rule, argument, node);
    case FM_KEYWORD_DEPENDENT_REQUIRED:
        return has_dependents(self, rule, node);
    }
    return ok || miss(self, (fm_schema_miss){node, rule, NULL, 0});
}

/* Everything fits a NULL schema. */
static bool fits(validation *self, const fm_json *subschema, const fm_json *node)
{
    if (subschema == NULL || self->failed) {
        return !self->failed;
    }
    if (self->steps_left-- == 0 || self->depth == DEEPEST) {
        fm_fail(self->error, "the schema %s on this value; give it fewer ways to reach one $ref",
                self->depth == DEEPEST ? "goes too deep" : "takes too many steps");
        self->failed = true;
        return false;
    }
    if (subschema->type == FM_JSON_BOOLEAN) {
        return fm_json_is_true(subschema) || miss(self, (fm_schema_miss){node, subschema, NULL, 0});
    }
    bool ok = true;
    self->depth++;
    FM_JSON_EACH_KEY(rule, subschema) {
        if ((fm_schema_part_of(self->schema, rule)->applies_to >> node->type & 1) != 0 &&
            (!obeys(self, rule, node) || self->failed)) {
            ok = false;
            break;
        }
    }
    self->depth--;
    return ok;
}

bool fm_schema_validate(const fm_schema *schema, fm_schema_validator *validator,
                        const fm_json *value, fm_error *error)
{
    const uint64_t pairs = (uint64_t)schema->subschema_count * value->extent;
    validation self = {schema, validator, FREE_STEPS + STEPS_PER_PAIR * pairs, .error = error};
    if (fits(&self, schema->scanner.nodes, value)) {
        validator->miss.node = NULL;
    }
    fm_json_index_free(&self.index);
    return fm_buffer_check(&validator->text, error) && !self.failed;
}

void fm_schema_validator_free(fm_schema_validator *validator)
{
    fm_pattern_matcher_free(&validator->matcher);
    fm_buffer_free(&validator->text);
}
