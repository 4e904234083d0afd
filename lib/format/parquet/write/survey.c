#include "format/parquet/write/survey.h"

#include "format/parquet/write/value_bytes.h"
#include "text/utf8.h"
#include "json/value.h"

#include <stdio.h>

enum {
    MOST_PATHS = 20000, /* beyond those that were given; every row that is read has each */
    LEAST_GEOMETRY = 9, /* its byte order, its kind, and a count of 0 */
};

typedef struct {
    fm_type_survey *survey;
    const fm_line_batch *batch;
    size_t row;
    fm_buffer name;
    fm_buffer bytes;
    fm_tokens tokens;
} surveyor;

bool fm_survey_node_is_at(const fm_survey_node *node, const fm_path *path)
{
    size_t left = path->count;
    for (; left > 0 && node->parent != NULL; left--, node = node->parent) {
        const fm_step *step = &path->steps[left - 1];
        if (step->kind == FM_STEP_KEY &&
            (node->name.data == NULL || !fm_span_equal(step->key, node->name))) {
            return false;
        }
    }
    return left == 0 && node->parent == NULL;
}

static void add_path(fm_buffer *out, const fm_survey_node *node)
{
    if (node->parent != NULL) {
        add_path(out, node->parent);
        fm_parquet_add_step(out, node->name);
    }
}

fm_shown fm_survey_show_path(const fm_survey_node *node)
{
    fm_buffer path = {0};
    add_path(&path, node);
    const fm_shown shown = fm_show(path.size > 0 ? fm_buffer_span(&path) : fm_span_of("."));
    fm_buffer_free(&path);
    return shown;
}

static void find_given(fm_type_survey *survey, fm_survey_node *node)
{
    const fm_survey_node *parent = node->parent;
    const fm_parquet_node *outer = parent->given;
    if (outer == NULL) {
        return;
    }
    if (node->name.data == NULL) {
        node->is_entry =
            outer->shape == FM_SHAPE_MAP && !parent->is_entry && !fm_parquet_map_is_object(outer);
        node->given = node->is_entry                                       ? outer
                      : outer->shape >= FM_SHAPE_LIST && !parent->is_entry ? outer->last
                                                                           : NULL;
    } else if (parent->is_entry) {
        node->given = fm_span_is(node->name, "key")     ? outer->first
                      : fm_span_is(node->name, "value") ? outer->last
                                                        : NULL;
    } else if (outer->shape == FM_SHAPE_STRUCT) {
        node->given =
            fm_members_find(&survey->rules->given_members, outer, node->name, &survey->scratch);
    }
}

static bool fail_width(const fm_survey_node *node, fm_error *error)
{
    const fm_survey_node *widest = node;
    size_t most = 0;
    for (; node != NULL; node = node->parent) {
        size_t count = 0;
        for (const fm_survey_node *child = node->first; child != NULL; child = child->next) {
            count++;
        }
        widest = count > most ? node : widest;
        most = FM_MAX(most, count);
    }
    if (widest->parent == NULL) {
        return fm_fail(error,
                       "the records have more than %d different keys, the limit for Parquet "
                       "columns; put them under one key, and name that with --json-column",
                       MOST_PATHS);
    }
    const fm_shown path = fm_survey_show_path(widest);
    return fm_fail(error,
                   "the keys of %s make more than %d columns, the limit for Parquet; store it as "
                   "JSON with --json-column '%s'",
                   path.text, MOST_PATHS, path.text);
}

static fm_survey_node *add_node(fm_type_survey *survey, fm_survey_node *parent, fm_span name,
                                fm_error *error)
{
    const fm_survey_rules *rules = survey->rules;
    fm_survey_node *node = fm_arena_allocate(&survey->arena, sizeof *node);
    const char *copy = name.data == NULL ? NULL : fm_arena_copy(&survey->arena, name);
    if (node == NULL || (copy == NULL && name.data != NULL)) {
        fm_fail_memory(error);
        return NULL;
    }
    *node = (fm_survey_node){.parent = parent, .name = {copy, name.size}, .shortest = UINT32_MAX};
    if (parent == NULL) {
        node->given = rules->given;
        return survey->root = node;
    }
    find_given(survey, node);
    node->is_json = node->given != NULL && node->given->type.meaning == FM_MEANS_JSON;
    for (size_t i = 0; i < rules->json_path_count; i++) {
        node->is_json |= fm_survey_node_is_at(node, &rules->json_paths[i]);
    }
    if (node->given == NULL && ++survey->node_count > MOST_PATHS) {
        fail_width(parent, error);
        return NULL;
    }
    if (copy == NULL) {
        return parent->element = node;
    }
    if (!fm_parquet_make_key(&node->key, name, &survey->arena, &survey->scratch, error)) {
        return NULL;
    }
    *(parent->last == NULL ? &parent->first : &parent->last->next) = node;
    parent->last = node;
    return fm_members_add(&survey->members, parent, name, node, &survey->scratch, error) ? node
                                                                                         : NULL;
}

/* The member of that name, or with no name the element. It is added if it is new. */
static fm_survey_node *child_of(fm_type_survey *survey, fm_survey_node *parent, fm_span name,
                                fm_error *error)
{
    fm_survey_node *child = name.data == NULL
                                ? parent->element
                                : fm_members_find(&survey->members, parent, name, &survey->scratch);
    return child != NULL ? child : add_node(survey, parent, name, error);
}

static void note_first(const surveyor *state, fm_survey_node *node, fm_value_trait kind,
                       const fm_json *value)
{
    fm_value_example *sighting = &node->first_seen[kind];
    const size_t most = sizeof sighting->excerpt - sizeof "...";
    const size_t size = fm_utf8_valid_size((fm_span){value->text, FM_MIN(value->size, most)});
    node->seen |= 1U << kind;
    sighting->place = fm_line_batch_place(state->batch, state->row);
    sighting->order = state->row;
    snprintf(sighting->excerpt, sizeof sighting->excerpt, "%.*s%s", (int)size, value->text,
             size < value->size ? "..." : "");
}

static inline void note(const surveyor *state, fm_survey_node *node, fm_value_trait kind,
                        const fm_json *value)
{
    if (!fm_has_seen(node, kind)) {
        note_first(state, node, kind, value);
    }
}

static void see_number(const surveyor *state, fm_survey_node *node, const fm_json *value)
{
    const fm_number_facts facts = fm_number_facts_of(value);
    if (!facts.is_integer) {
        note(state, node, facts.is_double ? FM_SEEN_FRACTION : FM_SEEN_TOO_LONG, value);
        return;
    }
    if (facts.is_negative || facts.needs_unsigned) {
        note(state, node, facts.is_negative ? FM_SEEN_NEGATIVE : FM_SEEN_UNSIGNED, value);
    }
    if (!facts.is_double) {
        note(state, node, FM_SEEN_INEXACT, value);
    }
}

static bool fits(surveyor *state, const fm_survey_node *node, const fm_json *value)
{
    const fm_parquet_node *given = node->given;
    if (given->shape != FM_SHAPE_VALUE) {
        const bool is_object = node->is_entry || given->shape == FM_SHAPE_STRUCT ||
                               (given->shape == FM_SHAPE_MAP && fm_parquet_map_is_object(given));
        return value->type == (is_object ? FM_JSON_OBJECT : FM_JSON_ARRAY);
    }
    const fm_parquet_claims *claims = &given->claims;
    if (given->type.meaning == FM_MEANS_STRING && given->type.width == 0 &&
        claims->categories == NULL) {
        return value->type == FM_JSON_STRING;
    }
    fm_buffer_clear(&state->bytes);
    if (!fm_parquet_add_value_bytes(&state->bytes, &given->type, value, false, &state->name) ||
        state->bytes.failed || state->name.failed) {
        return false;
    }
    const fm_span bytes = fm_parquet_value_at(&given->type, state->bytes.data);
    return (claims->class_count == 0 || fm_parquet_is_class(given, bytes.data)) &&
           (claims->categories == NULL || fm_table_find(claims->categories, bytes) != FM_NONE) &&
           (!claims->is_geometry || (bytes.size >= LEAST_GEOMETRY && (uint8_t)bytes.data[0] <= 1));
}

static const char *see_any(surveyor *state, fm_survey_node *node, const char *at);

/* A short number seldom tells anything new. */
static inline __attribute__((always_inline)) const char *see(surveyor *state, fm_survey_node *node,
                                                             const char *at)
{
    fm_short_number number;
    if (fm_has_seen(node, FM_SEEN_NUMBER) && node->given == NULL &&
        fm_short_number_at(at, &number) &&
        (number.places > 0 ? fm_has_seen(node, FM_SEEN_FRACTION)
                           : fm_has_seen(node, FM_SEEN_NEGATIVE) || !number.is_negative)) {
        node->count++;
        return number.end;
    }
    return see_any(state, node, at);
}

/* Of a key that is not written as the likely one's is. */
static const char *find_member(surveyor *state, fm_survey_node *node, const char *at,
                               fm_survey_node **child)
{
    fm_error *error = state->tokens.error;
    fm_json key;
    at = fm_tokens_take_key(&state->tokens, at, &key);
    if (at == NULL) {
        return NULL;
    }
    const fm_span name = fm_json_string(&key, &state->name);
    if (key.escaped && fm_utf8_valid_size(name) < name.size) {
        fm_fail(error,
                "the key %s has half of a surrogate pair, which cannot name a Parquet column; "
                "rename it",
                FM_SHOW(fm_json_text(&key)));
        return NULL;
    }
    if (*child == NULL || !fm_span_equal(name, (*child)->name)) {
        *child = child_of(state->survey, node, name, error);
    }
    return *child != NULL ? at : NULL;
}

static const char *see_members(surveyor *state, fm_survey_node *node, const char *at)
{
    fm_survey_node *child = node->first;
    bool shares_key = false;
    node->object_count++;
    at = fm_tokens_enter(&state->tokens, at);
    for (bool more = at != NULL && *at != '}'; more; more = fm_tokens_go_on(&at)) {
        const char *value =
            child == NULL ? NULL
                          : fm_tokens_match_key(&state->tokens, at, fm_span_after(child->key, 1));
        value = value != NULL ? value : find_member(state, node, at, &child);
        if (value == NULL) {
            return NULL;
        }
        if (child->last_object == node->object_count) {
            fm_fail(state->tokens.error,
                    "the record has %s twice, and a Parquet column holds one value; remove or "
                    "rename one",
                    fm_survey_show_path(child).text);
            return NULL;
        }
        child->last_object = node->object_count;
        at = see(state, child, value);
        shares_key |= child->count == node->object_count;
        child = child->next;
    }
    node->is_json |= !shares_key && fm_may_become_json(node);
    return fm_tokens_leave(&state->tokens, at, '}');
}

/* Of an array, or of an object that was given as a map. */
static const char *see_elements(surveyor *state, fm_survey_node *node, const char *at)
{
    fm_survey_node *element = child_of(state->survey, node, (fm_span){0}, state->tokens.error);
    const char closer = *at == '{' ? '}' : ']';
    uint32_t count = 0;
    at = element == NULL ? NULL : fm_tokens_enter(&state->tokens, at);
    for (bool more = at != NULL && *at != closer; more; more = fm_tokens_go_on(&at), count++) {
        fm_json key;
        at = closer == '}' ? fm_tokens_take_key(&state->tokens, at, &key) : at;
        at = at == NULL ? NULL : see(state, element, at);
    }
    node->shortest = FM_MIN(node->shortest, count);
    node->longest = FM_MAX(node->longest, count);
    return fm_tokens_leave(&state->tokens, at, closer);
}

static const char *see_container(surveyor *state, fm_survey_node *node, const char *at,
                                 fm_json *value)
{
    const bool is_object = *at == '{';
    const bool is_map = node->given != NULL && node->given->shape == FM_SHAPE_MAP &&
                        !node->is_entry && fm_parquet_map_is_object(node->given);
    const char *after =
        is_object && !is_map ? see_members(state, node, at) : see_elements(state, node, at);
    *value = (fm_json){at, after == NULL ? 0 : (uint32_t)(after - at),
                       .type = is_object ? FM_JSON_OBJECT : FM_JSON_ARRAY};
    return after;
}

static const char *see_any(surveyor *state, fm_survey_node *node, const char *at)
{
    fm_json value;
    at = (*at == '{' || *at == '[') && !node->is_json ? see_container(state, node, at, &value)
                                                      : fm_tokens_take(&state->tokens, at, &value);
    if (at == NULL) {
        return NULL;
    }
    const bool is_empty_cell =
        value.size == 2 && value.type == FM_JSON_STRING && state->survey->rules->has_empty_cells;
    node->count++;
    note(state, node, is_empty_cell ? FM_SEEN_EMPTY_CELL : (fm_value_trait)value.type, &value);
    if (node->is_json || value.type == FM_JSON_NULL || is_empty_cell) {
        return at;
    }
    if (node->given != NULL && !fm_has_seen(node, FM_SEEN_MISFIT) && !fits(state, node, &value)) {
        note(state, node, FM_SEEN_MISFIT, &value);
    }
    if (value.type == FM_JSON_NUMBER) {
        see_number(state, node, &value);
    }
    return at;
}

static const char *see_row(void *context, size_t row, const char *at)
{
    surveyor *state = context;
    state->row = row;
    return see_any(state, state->survey->root, at);
}

bool fm_survey_batch(fm_type_survey *survey, const fm_line_batch *batch, fm_error *error)
{
    surveyor state = {.survey = survey, .batch = batch};
    const bool sound =
        (survey->root != NULL || add_node(survey, NULL, (fm_span){0}, error) != NULL) &&
        fm_line_batch_read(batch, &state.tokens, see_row, &state, error) &&
        fm_buffer_check(&state.name, error) && fm_buffer_check(&state.bytes, error);
    fm_scanner_free(&state.tokens.scanner);
    fm_buffer_free(&state.name);
    fm_buffer_free(&state.bytes);
    return sound;
}

static bool merge_node(fm_type_survey *survey, fm_survey_node *node, const fm_survey_node *later,
                       uint64_t records_before, fm_error *error);

static const fm_survey_node *merge_child(fm_type_survey *survey, fm_survey_node *parent,
                                         const fm_survey_node *later, uint64_t records_before,
                                         fm_error *error)
{
    fm_survey_node *child = child_of(survey, parent, later->name, error);
    return child != NULL && merge_node(survey, child, later, records_before, error) ? child : NULL;
}

static bool merge_node(fm_type_survey *survey, fm_survey_node *node, const fm_survey_node *later,
                       uint64_t records_before, fm_error *error)
{
    for (fm_value_trait kind = 0; kind < FM_SEEN_KINDS; kind++) {
        if (fm_has_seen(later, kind) && !fm_has_seen(node, kind)) {
            node->first_seen[kind] = later->first_seen[kind];
            node->first_seen[kind].order += records_before;
        }
    }
    node->seen |= later->seen;
    node->count += later->count;
    node->object_count += later->object_count;
    node->shortest = FM_MIN(node->shortest, later->shortest);
    node->longest = FM_MAX(node->longest, later->longest);
    node->is_json |= later->is_json;
    if (node->is_json) {
        return true;
    }
    bool shares_key = later->object_count == 0;
    for (const fm_survey_node *child = later->first; child != NULL; child = child->next) {
        const fm_survey_node *merged = merge_child(survey, node, child, records_before, error);
        if (merged == NULL) {
            return false;
        }
        shares_key |= merged->count == node->object_count;
    }
    node->is_json = !shares_key && fm_may_become_json(node);
    return later->element == NULL ||
           merge_child(survey, node, later->element, records_before, error) != NULL;
}

bool fm_survey_merge(fm_type_survey *survey, const fm_type_survey *later, fm_error *error)
{
    return (survey->root != NULL || add_node(survey, NULL, (fm_span){0}, error) != NULL) &&
           merge_node(survey, survey->root, later->root, survey->root->count, error);
}

void fm_survey_free(fm_type_survey *survey)
{
    fm_members_free(&survey->members);
    fm_arena_free(&survey->arena);
    fm_buffer_free(&survey->scratch);
    *survey = (fm_type_survey){.rules = survey->rules};
}
