#include "deepmap/verbs/structure/padding.h"

#include "chat/labels.h"

#include <stdlib.h>

enum {
    MOST_WIDTH = 1000000000,
};

typedef struct fm_padding_rule {
    char *field;
    const char *option;
    fm_field selector;
    fm_json_list matches;
    fm_scanner scanner;
    const fm_json *value;  /* of a --pad */
    const char *mask_name; /* of a --mask */
} rule;

static rule *add_rule(fm_padding *padding, const char *option, const char *text, const char *equals,
                      fm_error *error)
{
    rule *added = &padding->rules[padding->rule_count++];
    added->field = strndup(text, (size_t)(equals - text));
    if (added->field == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    for (const rule *other = padding->rules; other < added; other++) {
        if (other->field != NULL && strcmp(other->field, added->field) == 0 &&
            strcmp(other->option, option) == 0) {
            fm_fail_usage(error, "%s names '%s' twice", option, FM_SHOW_TEXT(added->field));
            return NULL;
        }
    }
    added->option = option;
    const bool ok = fm_field_parse(&added->selector, added->field, error) &&
                    (!added->selector.is_sliced ||
                     fm_fail_usage(error, "%s needs a whole list, not the slice '%s'", option,
                                   FM_SHOW_TEXT(added->field)));
    return ok ? added : NULL;
}

/* An equals sign within a JSON string, a quoted key or a path's brackets is text. */
static const char *find_equals(const char *text)
{
    const bool is_path = *text == '.';
    for (bool quoted = false, bracketed = false; *text != '\0'; text++) {
        if (*text == '=' && !quoted && !bracketed) {
            return text;
        }
        bracketed = quoted ? bracketed : (bracketed && *text != ']') || (is_path && *text == '[');
        quoted ^= *text == '"';
        text += quoted && text[0] == '\\' && text[1] != '\0';
    }
    return NULL;
}

static bool add_pad(fm_padding *padding, const char *text, fm_error *error)
{
    const char *equals = find_equals(text);
    if (equals == NULL) {
        if (padding->value != NULL) {
            return fm_fail_usage(error, "--pad is given twice for all fields; write FIELD=JSON");
        }
        padding->value = fm_parse_argument(&padding->scanner, "--pad", text, error);
        return padding->value != NULL;
    }
    rule *added = add_rule(padding, "--pad", text, equals, error);
    return added != NULL &&
           (added->value = fm_parse_argument(&added->scanner, "--pad", equals + 1, error)) != NULL;
}

static bool add_mask(fm_padding *padding, const char *text, fm_error *error)
{
    const char *equals = find_equals(text);
    if (equals == NULL || equals[1] == '\0') {
        return fm_fail_usage(error, "--mask needs FIELD=NAME, as in input_ids=attention_mask");
    }
    for (size_t i = 0; i < padding->rule_count; i++) {
        const char *name = padding->rules[i].mask_name;
        if (name != NULL && strcmp(name, equals + 1) == 0) {
            return fm_fail_usage(error, "two masks are named '%s'", FM_SHOW_TEXT(name));
        }
    }
    rule *added = add_rule(padding, "--mask", text, equals, error);
    if (added != NULL) {
        added->mask_name = equals + 1;
    }
    return added != NULL && fm_check_argument("--mask", equals + 1, error);
}

static uint32_t round_up(uint32_t length, uint32_t multiple)
{
    return (length + multiple - 1) / multiple * multiple;
}

bool fm_padding_start(fm_padding *padding, const fm_padding_options *options, fm_error *error)
{
    if (FM_MAX(options->pad_to, options->pad_multiple) > MOST_WIDTH) {
        return fm_fail_usage(error, "--pad-to and --pad-multiple can be at most %d", MOST_WIDTH);
    }
    padding->multiple = FM_MAX((uint32_t)options->pad_multiple, 1U);
    padding->width = round_up((uint32_t)options->pad_to, padding->multiple);
    padding->in_front = options->pad_side == FM_PAD_LEFT;
    padding->rules = fm_allocate(options->pads.count + options->masks.count, sizeof(rule), error);
    bool ok = padding->rules != NULL;
    for (size_t i = 0; ok && i < options->pads.count; i++) {
        ok = add_pad(padding, options->pads.items[i], error);
    }
    for (size_t i = 0; ok && i < options->masks.count; i++) {
        ok = add_mask(padding, options->masks.items[i], error);
    }
    return ok;
}

bool fm_padding_prepare(fm_padding *padding, const fm_json *list, uint64_t position,
                        fm_error *error)
{
    for (size_t i = 0; i < padding->rule_count; i++) {
        rule *each = &padding->rules[i];
        each->matches.count = 0;
        FM_JSON_EACH_ELEMENT(row, list) {
            if (!fm_field_pick(&each->selector, NULL, position, row, &each->matches, error)) {
                return false;
            }
        }
        for (size_t k = 0; k < each->matches.count; k++) {
            if (each->matches.items[k]->type == FM_JSON_OBJECT) {
                return fm_fail(error, "%s '%s' is an object; name the arrays in it, as in .a.b",
                               each->option, FM_SHOW_TEXT(each->field));
            }
        }
    }
    return true;
}

static void measure(fm_padding *padding, const fm_json *array, size_t depth)
{
    if (depth == padding->rank) {
        padding->lengths[padding->rank++] = 0;
    }
    padding->lengths[depth] = FM_MAX(padding->lengths[depth], array->count);
    if (array->extent > array->count + 1) {
        FM_JSON_EACH_ELEMENT(element, array) {
            if (element->type == FM_JSON_ARRAY) {
                measure(padding, element, depth + 1);
            }
        }
    }
}

/* A pad that is itself an array stands for that many of the innermost depths. */
static void leave_room_for(fm_padding *padding, const fm_json *value)
{
    for (; value->type == FM_JSON_ARRAY && padding->rank > 1; value++) {
        padding->rank--;
        if (value->count == 0) {
            break;
        }
    }
}

/* `node` is NULL for a place that is all padding. */
static bool add_padded(const fm_padding *padding, fm_job *job, const fm_json *node,
                       const fm_json *value, size_t depth, fm_error *error);

/* This and add_pads put a comma after each element. */
static bool add_elements(const fm_padding *padding, fm_job *job, const fm_json *array,
                         const fm_json *value, size_t depth, fm_error *error)
{
    fm_buffer *out = &job->out;
    if (depth + 1 == padding->rank && !array->spaced) {
        const fm_span text = fm_json_text(array);
        fm_buffer_add(out, text.data + 1, text.size - 2);
        fm_buffer_add(out, ",", array->count > 0);
        return true;
    }
    FM_JSON_EACH_ELEMENT(element, array) {
        if (!add_padded(padding, job, element, value, depth + 1, error)) {
            return false;
        }
        fm_buffer_add_byte(out, ',');
    }
    return true;
}

static bool add_pads(const fm_padding *padding, fm_job *job, size_t count, const fm_json *value,
                     size_t depth, fm_error *error)
{
    bool ok = fm_job_allow(job, count, depth + 1 == padding->rank ? value->size : 1, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_padded(padding, job, NULL, value, depth + 1, error);
        fm_buffer_add_byte(&job->out, ',');
    }
    return ok;
}

static bool add_padded(const fm_padding *padding, fm_job *job, const fm_json *node,
                       const fm_json *value, size_t depth, fm_error *error)
{
    fm_buffer *out = &job->out;
    if (depth == padding->rank || (node != NULL && node->type != FM_JSON_ARRAY)) {
        fm_json_add(out, node != NULL ? node : value);
        return true;
    }
    const size_t missing = padding->lengths[depth] - (node != NULL ? node->count : 0);
    fm_buffer_add_byte(out, '[');
    const bool ok = (!padding->in_front || add_pads(padding, job, missing, value, depth, error)) &&
                    (node == NULL || add_elements(padding, job, node, value, depth, error)) &&
                    (padding->in_front || add_pads(padding, job, missing, value, depth, error));
    out->size -= padding->lengths[depth] > 0 && out->size > 0;
    fm_buffer_add_byte(out, ']');
    return ok;
}

static bool check_name_is_free(const rule *mask, fm_job *job, fm_in_step *walk, fm_error *error)
{
    const fm_json *const *objects = walk->stack.items + walk->objects;
    for (size_t row = 0; row < walk->rows; row++) {
        const fm_json *taken = fm_json_get(objects[row], mask->mask_name);
        if (taken != NULL) {
            fm_in_step_blame(walk, job, taken, error);
            fm_error_append(error, " already; leave --mask out and pad that with 0, or drop it");
            return false;
        }
    }
    return true;
}

static void add_mask_member(const fm_padding *padding, const rule *mask,
                            const fm_json *const *column, size_t rows, fm_buffer *out)
{
    fm_buffer_add_byte(out, ',');
    fm_json_add_string(out, fm_span_of(mask->mask_name));
    fm_buffer_add_text(out, ":[");
    for (size_t row = 0; row < rows; row++) {
        const size_t own = column[row] != NULL ? column[row]->count : 0;
        const size_t start = padding->in_front ? padding->lengths[0] - own : 0;
        fm_buffer_add_text(out, row > 0 ? ",[" : "[");
        for (size_t i = 0; i < padding->lengths[0]; i++) {
            fm_buffer_add(out, i >= start && i < start + own ? "1," : "0,",
                          1 + (i + 1 < padding->lengths[0]));
        }
        fm_buffer_add_byte(out, ']');
    }
    fm_buffer_add_byte(out, ']');
}

static bool make_masks(const fm_padding *padding, fm_job *job, fm_in_step *walk,
                       const fm_json *const *column, const fm_json *sample, bool padded,
                       fm_error *error)
{
    for (size_t i = 0; i < padding->rule_count; i++) {
        const rule *mask = &padding->rules[i];
        if (mask->mask_name == NULL || !fm_json_list_has(&mask->matches, sample)) {
            continue;
        }
        const char *fault = walk->objects == FM_NONE ? "is not in an object"
                            : !padded                ? "no --pad applies to"
                            : padding->rank == 0 && sample->type != FM_JSON_NULL ? "is no array"
                                                                                 : NULL;
        if (fault != NULL) {
            fm_in_step_blame(walk, job, sample, error);
            fm_error_append(error, ", which %s, so it can have no --mask", fault);
            return false;
        }
        if (!check_name_is_free(mask, job, walk, error) ||
            !fm_job_allow(job, walk->rows, 2 * (uint64_t)padding->lengths[0], error)) {
            return false;
        }
        add_mask_member(padding, mask, column, walk->rows, &walk->added);
    }
    return true;
}

static bool refuse_long_array(const fm_padding *padding, fm_job *job, fm_in_step *walk,
                              const fm_json *node, fm_error *error)
{
    if (node == walk->fill) {
        return fm_fail_usage(error, "the array of --fill is longer than --pad-to");
    }
    fm_in_step_blame(walk, job, node, error);
    fm_error_append(error,
                    ", whose %u elements do not fit in %u; raise --pad-to, or cut it first with "
                    "'deepmap truncate %u'",
                    node->count, padding->width, padding->width);
    return false;
}

/* Labels and masks take no pad that is meant for all: it would be trained on. */
static const fm_json *usual_pad(const fm_padding *padding, const fm_in_step *walk,
                                const fm_json *sample)
{
    static const fm_json untrained[] = {
        [FM_LIST_LABELS] = {"-100", .size = 4, .extent = 1, .type = FM_JSON_NUMBER},
        [FM_LIST_MASK] = {"0", .size = 1, .extent = 1, .type = FM_JSON_NUMBER},
    };
    const bool is_member = padding->value != NULL && padding->value->type == FM_JSON_NUMBER &&
                           sample > walk->list + 1 && sample < fm_json_after(walk->list);
    const fm_list_kind kind =
        is_member ? fm_list_kind_of(fm_json_raw_string(sample - 1)) : FM_LIST_OTHER;
    return kind == FM_LIST_OTHER ? padding->value : &untrained[kind];
}

bool fm_padding_add_column(fm_padding *padding, fm_job *job, fm_in_step *walk,
                           const fm_json *const *column, const fm_json *sample, fm_error *error)
{
    const fm_json *value = usual_pad(padding, walk, sample);
    for (size_t i = 0; i < padding->rule_count; i++) {
        const rule *pad = &padding->rules[i];
        value = pad->value != NULL && fm_json_list_has(&pad->matches, sample) ? pad->value : value;
    }
    padding->rank = 0;
    padding->lengths[0] = 0;
    for (size_t row = 0; value != NULL && row < walk->rows; row++) {
        const fm_json *node = column[row] != NULL ? column[row] : walk->fill;
        if (node->type == FM_JSON_ARRAY) {
            if (padding->width != 0 && node->count > padding->width) {
                return refuse_long_array(padding, job, walk, node, error);
            }
            measure(padding, node, 0);
        }
    }
    if (value != NULL) {
        leave_room_for(padding, value);
        padding->lengths[0] =
            FM_MAX(round_up(padding->lengths[0], padding->multiple), padding->width);
    }
    for (size_t row = 0; row < walk->rows; row++) {
        const fm_json *node = column[row] != NULL ? column[row] : walk->fill;
        fm_buffer_add_byte(&job->out, row == 0 ? '[' : ',');
        if (padding->rank == 0) {
            fm_json_add(&job->out, node);
        } else if (!add_padded(padding, job, node, value, 0, error)) {
            return false;
        }
    }
    fm_buffer_add_byte(&job->out, ']');
    return make_masks(padding, job, walk, column, sample, value != NULL, error);
}

void fm_padding_merge(fm_padding *padding, const fm_padding *other)
{
    for (size_t i = 0; i < padding->rule_count; i++) {
        fm_field_merge(&padding->rules[i].selector, &other->rules[i].selector);
    }
}

bool fm_padding_finish(const fm_padding *padding, fm_error *error)
{
    for (size_t i = 0; i < padding->rule_count; i++) {
        if (!fm_field_check_used(&padding->rules[i].selector, padding->rules[i].option, error)) {
            return false;
        }
    }
    return true;
}

void fm_padding_free(fm_padding *padding)
{
    for (size_t i = 0; i < padding->rule_count; i++) {
        rule *each = &padding->rules[i];
        free(each->field);
        free(each->matches.items);
        fm_field_free(&each->selector);
        fm_scanner_free(&each->scanner);
    }
    free(padding->rules);
    fm_scanner_free(&padding->scanner);
}
