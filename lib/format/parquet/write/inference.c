#include "format/parquet/write/inference.h"

#include <inttypes.h>

#define BIT(kind) (1U << (kind))
#define ADVICE "; store such values as JSON with --json-column '%s'"

static const fm_parquet_type boolean_type = {.physical = FM_PHYSICAL_BOOLEAN,
                                             .meaning = FM_MEANS_BOOLEAN,
                                             .width = 1,
                                             .converted = FM_CONVERTED_NONE};
static const fm_parquet_type unsigned_type = {.physical = FM_PHYSICAL_INT64,
                                              .meaning = FM_MEANS_UNSIGNED,
                                              .width = 8,
                                              .precision = 64,
                                              .converted = FM_CONVERTED_UINT_64,
                                              FM_PARQUET_ANNOTATION("\xac\x13\x40\x12\0")};
static const fm_parquet_type double_type = {.physical = FM_PHYSICAL_DOUBLE,
                                            .meaning = FM_MEANS_FLOAT,
                                            .width = 8,
                                            .converted = FM_CONVERTED_NONE};

typedef struct {
    fm_parquet_schema *schema;
    bool is_from_inputs;
    fm_error *error;
} inferrer;

static bool fail_pair(const fm_survey_node *node, fm_value_trait one, fm_value_trait other,
                      fm_error *error)
{
    const bool in_order = node->first_seen[one].order <= node->first_seen[other].order;
    const fm_value_example *early = &node->first_seen[in_order ? one : other];
    const fm_value_example *late = &node->first_seen[in_order ? other : one];
    const fm_shown path = fm_survey_show_path(node);
    fm_fail(error, "%s is %s here, but %s ", path.text, late->excerpt, early->excerpt);
    fm_error_append(error, early->place.source == NULL ? "in record %" PRIu64 : "on line %" PRIu64,
                    early->place.line);
    if (early->place.source != NULL && early->place.source != late->place.source) {
        fm_error_append(error, " of %s", early->place.source);
    }
    fm_error_append(error, ", and no Parquet type holds both unchanged" ADVICE, path.text);
    return fm_place_blame(late->place, error);
}

static bool fail_one(const fm_survey_node *node, fm_value_trait kind, const char *reason,
                     fm_error *error)
{
    const fm_shown path = fm_survey_show_path(node);
    fm_fail(error, "%s is %s, %s" ADVICE, path.text, node->first_seen[kind].excerpt, reason,
            path.text);
    return fm_place_blame(node->first_seen[kind].place, error);
}

static bool fits_given(const fm_survey_node *node)
{
    return node->given != NULL && !fm_has_seen(node, FM_SEEN_MISFIT);
}

/* Until the `end`, what is in an object may yet be stored as JSON. */
static bool check_node(const fm_survey_node *node, bool end, fm_error *error)
{
    if (!end && fm_may_become_json(node) &&
        (fm_has_seen(node, FM_SEEN_OBJECT) || fm_names_tool_input(node->name))) {
        return true;
    }
    if (node->is_json || (fits_given(node) && node->given->shape == FM_SHAPE_VALUE)) {
        return true;
    }
    for (fm_value_trait one = FM_SEEN_BOOLEAN; one <= FM_SEEN_OBJECT; one++) {
        for (fm_value_trait other = one + 1; fm_has_seen(node, one) && other <= FM_SEEN_EMPTY_CELL;
             other++) {
            const bool agree =
                other == FM_SEEN_EMPTY_CELL && (one == FM_SEEN_NUMBER || one == FM_SEEN_STRING);
            if (fm_has_seen(node, other) && !agree) {
                return fail_pair(node, one, other, error);
            }
        }
    }
    if (fm_has_seen(node, FM_SEEN_TOO_LONG)) {
        return fail_one(node, FM_SEEN_TOO_LONG, "which no Parquet integer or float holds unchanged",
                        error);
    }
    if (fm_has_seen(node, FM_SEEN_FRACTION) && fm_has_seen(node, FM_SEEN_INEXACT)) {
        return fail_pair(node, FM_SEEN_FRACTION, FM_SEEN_INEXACT, error);
    }
    if (fm_has_seen(node, FM_SEEN_NEGATIVE) && fm_has_seen(node, FM_SEEN_UNSIGNED)) {
        return fail_pair(node, FM_SEEN_NEGATIVE, FM_SEEN_UNSIGNED, error);
    }
    for (const fm_survey_node *child = node->first; child != NULL; child = child->next) {
        if (!check_node(child, end, error)) {
            return false;
        }
    }
    return node->element == NULL || check_node(node->element, end, error);
}

bool fm_parquet_check_survey(const fm_type_survey *survey, fm_error *error)
{
    return check_node(survey->root, false, error);
}

static const fm_parquet_type *plain_type(const fm_survey_node *node)
{
    if (fm_has_seen(node, FM_SEEN_NUMBER)) {
        return fm_has_seen(node, FM_SEEN_FRACTION)   ? &double_type
               : fm_has_seen(node, FM_SEEN_UNSIGNED) ? &unsigned_type
                                                     : &fm_parquet_int64;
    }
    return fm_has_seen(node, FM_SEEN_BOOLEAN) ? &boolean_type
           : (node->seen & (BIT(FM_SEEN_STRING) | BIT(FM_SEEN_EMPTY_CELL))) != 0
               ? &fm_parquet_string
               : &fm_parquet_null;
}

static bool is_present(const fm_survey_node *node)
{
    return node->name.data == NULL || node->count == node->parent->object_count;
}

static bool varies(const fm_survey_node *node)
{
    bool found =
        (node->is_json && node->given == NULL) || (node->element != NULL && varies(node->element));
    for (node = node->first; !found && node != NULL; node = node->next) {
        found = !is_present(node) || varies(node);
    }
    return found;
}

/* A struct that --types-from gave stays one. */
static void keep_tool_inputs_whole(const inferrer *state, fm_survey_node *node)
{
    node->is_json |= fm_names_tool_input(node->name) && fm_has_seen(node, FM_SEEN_OBJECT) &&
                     (fm_may_become_json(node) || state->is_from_inputs) &&
                     (varies(node) || !check_node(node, true, state->error));
    if (node->element != NULL) {
        keep_tool_inputs_whole(state, node->element);
    }
    for (node = node->first; node != NULL; node = node->next) {
        keep_tool_inputs_whole(state, node);
    }
}

static bool is_never_null(const fm_survey_node *node)
{
    return is_present(node) && !fm_has_seen(node, FM_SEEN_NULL);
}

/* Whether a list that was given as a map still has just a key of that type and a value in each. */
static bool has_entries(const fm_survey_node *entry)
{
    const fm_survey_node *key = entry->first;
    if (key == NULL || key->next != entry->last || !fits_given(entry) || !is_never_null(entry) ||
        entry->is_json) {
        return false;
    }
    return fm_span_is(key->name, "key") && fm_span_is(key->next->name, "value") &&
           fits_given(key) && is_never_null(key);
}

static bool keeps_given(const fm_survey_node *node)
{
    const fm_parquet_node *given = node->given;
    if (!fits_given(node) || node->is_entry) {
        return false;
    }
    if (node->is_json) {
        return given->type.meaning == FM_MEANS_JSON;
    }
    return node->element == NULL || !node->element->is_entry || node->element->count == 0 ||
           has_entries(node->element);
}

static bool add_node(inferrer *state, fm_parquet_node *parent, const fm_survey_node *seen,
                     fm_span name);

static bool add_members(inferrer *state, fm_parquet_node *node, const fm_survey_node *seen)
{
    if (seen->first == NULL && seen->parent == NULL) {
        fm_fail(state->error, "every record is {}, and a Parquet file needs a column; add a key");
        return fm_place_blame(seen->first_seen[FM_SEEN_OBJECT].place, state->error);
    }
    if (seen->first == NULL) {
        return fail_one(seen, FM_SEEN_OBJECT, "and never has a key, which a Parquet struct needs",
                        state->error);
    }
    const fm_parquet_node *expected = seen->given == NULL ? NULL : seen->given->first;
    bool differs = false;
    for (const fm_survey_node *child = seen->first; child != NULL; child = child->next) {
        differs |= expected == NULL || child->given != expected;
        expected = expected == NULL ? NULL : expected->next;
        if (!add_node(state, node, child, child->name)) {
            return false;
        }
    }
    if (differs || expected != NULL) {
        fm_parquet_retract(node);
    }
    return true;
}

static bool add_children(inferrer *state, fm_parquet_node *node, const fm_survey_node *seen,
                         bool keeps)
{
    const fm_parquet_node *given = keeps ? seen->given : NULL;
    const fm_survey_node *element = seen->element;
    if (node->shape == FM_SHAPE_STRUCT) {
        return add_members(state, node, seen);
    }
    if (given == NULL) {
        return add_node(state, node, element, fm_span_of("element"));
    }
    if (node->shape == FM_SHAPE_LIST) {
        const uint32_t length = node->claims.length;
        if (length > 0 && (seen->shortest != length || seen->longest != length)) {
            fm_parquet_free_length(node);
        }
        return add_node(state, node, element, given->first->name);
    }
    if (element->is_entry) {
        return add_node(state, node, element->first, given->first->name) &&
               add_node(state, node, element->last, given->last->name);
    }
    return fm_parquet_add_tree(state->schema, node, given->first, state->error) != NULL &&
           add_node(state, node, element, given->last->name);
}

static bool add_node(inferrer *state, fm_parquet_node *parent, const fm_survey_node *seen,
                     fm_span name)
{
    const bool keeps = keeps_given(seen);
    fm_parquet_node like = {.optional = parent != NULL};
    if (keeps) {
        like = *seen->given;
        const bool may_be_null = seen->is_json ? !is_present(seen) : !is_never_null(seen);
        const bool has_blanks =
            fm_has_seen(seen, FM_SEEN_EMPTY_CELL) && like.type.meaning != FM_MEANS_STRING;
        like.changed |= !like.optional && (may_be_null || has_blanks);
        like.optional |= may_be_null || has_blanks;
    } else if (!seen->is_json && fm_has_seen(seen, FM_SEEN_OBJECT)) {
        like.shape = FM_SHAPE_STRUCT;
    } else if (!seen->is_json && fm_has_seen(seen, FM_SEEN_ARRAY)) {
        like.shape = FM_SHAPE_LIST;
    } else {
        like.type = seen->is_json ? fm_parquet_json : *plain_type(seen);
    }
    like.name = name;
    like.is_never_null = is_never_null(seen);
    like.claims.index_level = seen->given == NULL ? 0 : seen->given->claims.index_level;
    /* Where there was never anything inside, what was given stands. */
    const bool is_hollow =
        like.shape == FM_SHAPE_VALUE ||
        (keeps && (seen->seen & (BIT(FM_SEEN_ARRAY) | BIT(FM_SEEN_OBJECT))) == 0) ||
        (keeps && like.shape == FM_SHAPE_MAP && seen->element->count == 0);
    fm_parquet_node *node = (is_hollow ? fm_parquet_add_tree : fm_parquet_add_node)(
        state->schema, parent, &like, state->error);
    if (node != NULL && !keeps) {
        fm_parquet_retract(node);
    } else if (node != NULL && like.changed) {
        fm_parquet_touch(node);
    }
    const bool done = node != NULL && (is_hollow || add_children(state, node, seen, keeps));
    if (done && !like.is_never_null) {
        fm_parquet_expect_nulls(node);
    }
    return done;
}

bool fm_parquet_infer(fm_type_survey *survey, bool is_from_inputs, fm_parquet_schema *schema,
                      fm_error *error)
{
    inferrer state = {schema, is_from_inputs, error};
    const fm_parquet_node *given = survey->root->given;
    keep_tool_inputs_whole(&state, survey->root);
    return check_node(survey->root, true, error) &&
           add_node(&state, NULL, survey->root, (given != NULL ? given : &fm_parquet_root)->name);
}
