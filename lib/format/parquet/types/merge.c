#include "format/parquet/types/merge.h"

#include "format/parquet/claims/keys.h"

typedef struct {
    fm_parquet_schema *model;
    const char *source;
    fm_error *error;
} merger;

static bool is_null_type(const fm_parquet_node *node)
{
    return node->shape == FM_SHAPE_VALUE && node->type.meaning == FM_MEANS_NULL;
}

static bool is_integer(const fm_parquet_node *node)
{
    return (node->type.meaning == FM_MEANS_SIGNED || node->type.meaning == FM_MEANS_UNSIGNED) &&
           !fm_parquet_is_duration(node);
}

static void allow_null(fm_parquet_node *node)
{
    if (!node->optional) {
        node->optional = true;
        fm_parquet_touch(node);
    }
}

/* The file's name and the message, with a NUL between. `what` differs, or else the type does. */
static bool note_conflict(const merger *state, fm_parquet_node *node, const fm_parquet_node *other,
                          const char *what)
{
    fm_buffer text = {0};
    fm_buffer_add(&text, state->source, strlen(state->source) + 1);
    fm_buffer_add_format(&text, "the column %s ", fm_parquet_show_path(other).text);
    if (what != NULL) {
        fm_buffer_add_format(&text, "has other %s here than", what);
    } else {
        fm_buffer_add_format(&text, "is %s here, but %s", fm_parquet_show_type(other).text,
                             fm_parquet_show_type(node).text);
    }
    node->hides_values |= other->type.meaning == FM_MEANS_BINARY;
    const bool done = fm_parquet_claim(state->model, node, FM_CLAIM_CONFLICT, &text, state->error);
    fm_buffer_free(&text);
    return done;
}

bool fm_parquet_check_agreed(const fm_parquet_node *node, fm_error *error)
{
    const fm_span conflict = node->claims.texts[FM_CLAIM_CONFLICT];
    if (conflict.size > 0) {
        return fm_fail_at(error, conflict.data, 0,
                          "%s in an earlier file; take the files one at a time, or make them "
                          "alike with deepmap first",
                          conflict.data + strlen(conflict.data) + 1);
    }
    bool agreed = true;
    for (node = node->first; agreed && node != NULL; node = node->next) {
        agreed = fm_parquet_check_agreed(node, error);
    }
    return agreed;
}

/* The node gets the type and the claims of `like`, and all that is in that. */
static bool adopt(const merger *state, fm_parquet_node *node, const fm_parquet_node *like)
{
    const uint32_t level = node->claims.index_level;
    fm_parquet_retract(node);
    node->shape = like->shape;
    node->first = node->last = NULL;
    node->child_count = 0;
    bool done = fm_parquet_take_type(state->model, node, like, state->error);
    node->claims.index_level = level > 0 ? level : like->claims.index_level;
    for (like = like->first; done && like != NULL; like = like->next) {
        done = fm_parquet_add_tree(state->model, node, like, state->error) != NULL;
    }
    return done;
}

/* Whether the first's type holds all values of the second's. How they are stored may differ. */
static bool holds(const fm_parquet_node *a, const fm_parquet_node *b)
{
    const fm_parquet_type *x = &a->type;
    const fm_parquet_type *y = &b->type;
    if (fm_parquet_is_duration(a) || fm_parquet_is_duration(b)) {
        return fm_parquet_is_duration(a) && fm_parquet_is_duration(b) &&
               a->claims.arrow.settings[0] >= b->claims.arrow.settings[0];
    }
    if (x->meaning != y->meaning || x->utc != y->utc) {
        return (x->meaning == FM_MEANS_SIGNED && y->meaning == FM_MEANS_UNSIGNED &&
                x->precision > y->precision) ||
               (x->meaning == FM_MEANS_STRING && b->made.kind == FM_MADE_PARTITION);
    }
    switch (x->meaning) {
    case FM_MEANS_FLOAT:
        return x->width >= y->width;
    case FM_MEANS_BINARY:
        return x->width == y->width || x->width == 0;
    case FM_MEANS_DECIMAL:
        return x->scale == y->scale && x->precision >= y->precision;
    case FM_MEANS_TIME:
    case FM_MEANS_TIMESTAMP:
        return x->scale >= y->scale;
    default:
        return x->precision >= y->precision;
    }
}

static bool differ(const fm_parquet_node *a, const fm_parquet_node *b, fm_claim_text which)
{
    return !fm_span_equal(a->claims.texts[which], b->claims.texts[which]);
}

static bool both_say(const fm_parquet_node *a, const fm_parquet_node *b, fm_claim_text which)
{
    return a->claims.texts[which].size > 0 && b->claims.texts[which].size > 0;
}

/* `old` is the node as it was, and it may now have the type and the claims of `other`. */
static void keep_shared_claims(fm_parquet_node *node, const fm_parquet_node *old,
                               const fm_parquet_node *other)
{
    fm_parquet_claims *claims = &node->claims;
    const fm_parquet_claims *a = &old->claims;
    const fm_parquet_claims *b = &other->claims;
    const bool are_categories = a->code_bits > 0 && b->code_bits > 0 &&
                                old->type.width == other->type.width &&
                                old->type.scale == other->type.scale;
    const bool is_time =
        node->type.meaning >= FM_MEANS_DATE && node->type.meaning <= FM_MEANS_TIMESTAMP;
    bool is_false = differ(old, other, FM_CLAIM_CLASSES) || differ(old, other, FM_CLAIM_GEO) ||
                    (both_say(old, other, FM_CLAIM_FIELD_KEYS) && !are_categories &&
                     differ(old, other, FM_CLAIM_FIELD_KEYS));
    if (is_false) {
        claims->class_count = 0;
        claims->texts[FM_CLAIM_CLASSES] = (fm_span){0};
    }
    if ((claims->code_bits > 0 && !are_categories) ||
        (claims->is_ordered && a->is_ordered != b->is_ordered)) {
        claims->code_bits = are_categories ? claims->code_bits : 0;
        claims->is_ordered = false;
        is_false = true;
    }
    if (is_time && old->type.scale == other->type.scale && claims->arrow.kind != FM_ARROW_UNSAID &&
        memcmp(&a->arrow, &b->arrow, sizeof a->arrow) != 0) {
        claims->arrow = (fm_arrow_type){0};
        is_false = true;
    }
    if (both_say(old, other, FM_CLAIM_ZONE) && differ(old, other, FM_CLAIM_ZONE)) {
        claims->texts[FM_CLAIM_ZONE] = (fm_span){0};
        is_false = true;
    }
    if (is_false) {
        fm_parquet_retract(node);
    }
}

static bool merge_values(const merger *state, fm_parquet_node *node, const fm_parquet_node *other)
{
    const fm_parquet_node old = *node;
    const fm_parquet_node longest = {.type = fm_parquet_int64};
    if (both_say(node, other, FM_CLAIM_CLASSES) && differ(node, other, FM_CLAIM_CLASSES)) {
        return note_conflict(state, node, other, "Hugging Face class names");
    }
    if (both_say(node, other, FM_CLAIM_GEO) && differ(node, other, FM_CLAIM_GEO)) {
        return note_conflict(state, node, other, "GeoParquet settings");
    }
    if (!holds(node, other)) {
        const bool is_wider = holds(other, node);
        if (!is_wider && !(is_integer(node) && is_integer(other) && holds(&longest, node) &&
                           holds(&longest, other))) {
            return note_conflict(state, node, other, NULL);
        }
        if (!adopt(state, node, is_wider ? other : &longest)) {
            return false;
        }
    }
    keep_shared_claims(node, &old, other);
    node->claims.has_nulls = old.claims.has_nulls || other->claims.has_nulls;
    if (fm_parquet_is_range(node) || fm_parquet_is_range(other)) {
        node->made.kind = old.made.kind == other->made.kind ? old.made.kind : FM_MADE_LABEL;
    }
    return true;
}

static bool merge(const merger *state, fm_parquet_node *node, const fm_parquet_node *other);

static bool merge_members(const merger *state, fm_parquet_node *node, const fm_parquet_node *other)
{
    fm_parquet_node *likely = other->first;
    for (fm_parquet_node *child = node->first; child != NULL; child = child->next) {
        const fm_parquet_node *match = fm_parquet_find_child(other, likely, child->name);
        if (match == NULL) {
            allow_null(child);
            fm_parquet_expect_nulls(child);
        } else if (!merge(state, child, match)) {
            return false;
        }
        likely = match == NULL ? likely : match->next;
    }
    likely = node->first;
    for (const fm_parquet_node *child = other->first; child != NULL; child = child->next) {
        fm_parquet_node *match = fm_parquet_find_child(node, likely, child->name);
        if (match == NULL) {
            match = fm_parquet_add_tree(state->model, node, child, state->error);
            if (match == NULL) {
                return false;
            }
            match->optional = true;
            fm_parquet_expect_nulls(match);
            fm_parquet_retract(node);
        }
        likely = match->next;
    }
    return true;
}

/* Whether JSON shows all that there is to know of its values. */
static bool is_plain(const fm_parquet_node *node)
{
    const fm_parquet_meaning meaning = node->type.meaning;
    bool plain =
        (meaning <= FM_MEANS_FLOAT || meaning == FM_MEANS_STRING || meaning == FM_MEANS_JSON) &&
        !fm_parquet_is_duration(node) && !node->claims.is_special;
    for (node = node->first; plain && node != NULL; node = node->next) {
        plain = is_plain(node);
    }
    return plain;
}

/* The members of one that the other has too. With `alike`, those must have just the same keys. */
static size_t count_shared(const fm_parquet_node *node, const fm_parquet_node *other, bool alike)
{
    size_t count = 0;
    fm_parquet_node *likely = other->first;
    for (node = node->first; node != NULL; node = node->next) {
        const fm_parquet_node *match = other->shape == FM_SHAPE_STRUCT
                                           ? fm_parquet_find_child(other, likely, node->name)
                                           : likely;
        likely = match == NULL ? likely : match->next;
        count +=
            match != NULL && (!alike || (node->child_count == match->child_count &&
                                         count_shared(node, match, true) == node->child_count));
    }
    return count;
}

/* As it would have been inferred from the rows of both files together. */
static bool is_better_as_json(const fm_parquet_node *node, const fm_parquet_node *other)
{
    if (node->parent == NULL ||
        (node->shape != FM_SHAPE_STRUCT && other->shape != FM_SHAPE_STRUCT)) {
        return false;
    }
    const bool differs =
        node->shape != other->shape
            ? node->type.meaning == FM_MEANS_JSON || other->type.meaning == FM_MEANS_JSON
        : fm_names_tool_input(node->name)
            ? count_shared(node, other, true) < FM_MAX(node->child_count, other->child_count)
            : count_shared(node, other, false) == 0;
    return differs && is_plain(node) && is_plain(other);
}

/* Nulls go with any type, and so do row numbers, which are then left out. */
static bool yields(const fm_parquet_node *node, const fm_parquet_node *other)
{
    return is_null_type(node) ||
           (node->made.kind == FM_MADE_ROW_NUMBER && (!is_integer(other) || !holds(node, other)));
}

static bool merge(const merger *state, fm_parquet_node *node, const fm_parquet_node *other)
{
    if (other->optional) {
        allow_null(node);
    }
    if (yields(other, node) || node->claims.texts[FM_CLAIM_CONFLICT].size > 0) {
        fm_parquet_expect_nulls(node);
        return true;
    }
    if (yields(node, other)) {
        node->made.kind = other->made.kind;
        const bool done = adopt(state, node, other);
        fm_parquet_expect_nulls(node);
        return done;
    }
    if (is_better_as_json(node, other)) {
        return node->type.meaning == FM_MEANS_JSON ||
               adopt(state, node, &(fm_parquet_node){.type = fm_parquet_json});
    }
    if (node->shape != other->shape) {
        return note_conflict(state, node, other, NULL);
    }
    if (node->shape == FM_SHAPE_VALUE) {
        return merge_values(state, node, other);
    }
    if (node->claims.length > 0 && node->claims.length != other->claims.length) {
        fm_parquet_free_length(node);
    }
    keep_shared_claims(node, node, other);
    return node->shape == FM_SHAPE_STRUCT
               ? merge_members(state, node, other)
               : merge(state, node->first, other->first) &&
                     (node->shape == FM_SHAPE_LIST || merge(state, node->last, other->last));
}

bool fm_parquet_merge(fm_parquet_schema *model, const fm_parquet_schema *schema, const char *source,
                      fm_error *error)
{
    if (model->root == NULL) {
        return fm_parquet_schema_copy(model, schema, error);
    }
    model->root->changed |= schema->root->changed;
    return merge(&(merger){model, source, error}, model->root, schema->root) &&
           fm_parquet_merge_keys(model, schema, error);
}
