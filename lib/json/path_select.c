#include "text/decimal.h"
#include "json/scan.h"
#include "json/slice.h"
#include "json/value.h"

#include <stdlib.h>

/* A value without quotes is also the number, true, false or null that it spells. */
static bool has_member(const fm_json *object, const fm_step *step)
{
    const fm_json *value = fm_json_member(object, step->key);
    if (value == NULL || value->type == FM_JSON_STRING) {
        return value != NULL && fm_json_string_is(value, step->value);
    }
    if (step->is_quoted || fm_json_is_container(value)) {
        return false;
    }
    return value->type == FM_JSON_NUMBER && fm_json_is_number(step->value)
               ? fm_compare_numbers(fm_json_text(value), step->value) == 0
               : fm_span_equal(fm_json_text(value), step->value);
}

static inline bool add_members(fm_json_index *index, const fm_json *object, fm_span wanted,
                               fm_json_list *out, fm_error *error)
{
    const fm_json *value = NULL;
    if (index != NULL && fm_json_index_knows(index, object, wanted, &value)) {
        return value == NULL || fm_json_list_add(out, value, error);
    }
    FM_JSON_EACH_KEY(key, object) {
        if (fm_json_string_is(key, wanted) &&
            !fm_json_list_add(out, fm_json_value_of(key), error)) {
            return false;
        }
    }
    return true;
}

/* By position or by content. The step comes after this many slices. */
static bool add_children(fm_json_index *index, const fm_json *node, const fm_step *step,
                         size_t slices, fm_json_list *out, fm_error *error)
{
    const bool is_object = node->type == FM_JSON_OBJECT;
    uint32_t from = 0;
    uint32_t to = is_object && (slices > 0 || step->kind == FM_STEP_INDEX) ? 0 : node->count;
    fm_slice_narrow(step - slices, slices, &from, &to);
    if (step->kind == FM_STEP_INDEX) {
        const int64_t place = step->index < 0 ? step->index + (to - from) : step->index;
        return place < 0 || place >= to - from ||
               fm_json_list_add(out, fm_json_index_element(index, node, from + (uint32_t)place),
                                error);
    }
    const fm_json *child = node + 1;
    for (uint32_t i = 0; i < to; i++, child = fm_json_after(child)) {
        child += is_object;
        if (i >= from && (step->kind != FM_STEP_WHERE || has_member(child, step)) &&
            !fm_json_list_add(out, child, error)) {
            return false;
        }
    }
    return true;
}

static bool add_matches(fm_json_index *index, const fm_json *node, const fm_step *step,
                        size_t slices, fm_json_list *out, fm_error *error)
{
    if (!fm_step_names_key(step)) {
        return !fm_json_is_container(node) || add_children(index, node, step, slices, out, error);
    }
    const fm_json *end = step->kind == FM_STEP_DESCEND ? fm_json_after(node) : node + 1;
    for (const fm_json *inner = node; inner < end; inner++) {
        if (inner->type == FM_JSON_OBJECT && !add_members(index, inner, step->key, out, error)) {
            return false;
        }
    }
    return true;
}

static inline int compare_places(const fm_json *left, const fm_json *right)
{
    const fm_slice *one = fm_slice_of(left);
    const fm_slice *other = fm_slice_of(right);
    uintptr_t a = (uintptr_t)(one != NULL ? one->whole : left);
    uintptr_t b = (uintptr_t)(other != NULL ? other->whole : right);
    if (a == b) {
        a = one == NULL ? 0 : ((uintptr_t)one->from << 32) + one->to + 1;
        b = other == NULL ? 0 : ((uintptr_t)other->from << 32) + other->to + 1;
    }
    return FM_COMPARE(a, b);
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_places(*(const fm_json *const *)a, *(const fm_json *const *)b);
}

void fm_json_list_settle(fm_json_list *list, size_t start)
{
    size_t kept = start + 1;
    while (kept < list->count && compare_places(list->items[kept - 1], list->items[kept]) < 0) {
        kept++;
    }
    if (kept >= list->count) {
        return;
    }
    qsort(list->items + start, list->count - start, sizeof(const fm_json *), compare_nodes);
    kept = start + 1;
    for (size_t i = kept; i < list->count; i++) {
        if (compare_places(list->items[i], list->items[kept - 1]) != 0) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

bool fm_json_list_has(const fm_json_list *list, const fm_json *node)
{
    return list->count > 0 &&
           bsearch(&node, list->items, list->count, sizeof(const fm_json *), compare_nodes) != NULL;
}

/* The end of the list holds the nodes reached so far; each step puts theirs in their place. */
bool fm_path_select_with(fm_json_index *index, const fm_path *path, const fm_json *root,
                         fm_json_list *matches, fm_error *error)
{
    if (path->count == 1 && path->steps->kind == FM_STEP_KEY) {
        return root->type != FM_JSON_OBJECT ||
               add_members(index, root, path->steps->key, matches, error);
    }
    const size_t start = matches->count;
    if (!fm_json_list_add(matches, root, error)) {
        return false;
    }
    bool can_nest = false; /* so that matches may come out of order */
    for (size_t number = 0, slices = 0; number < path->count; number++) {
        const fm_step *step = &path->steps[number];
        if (step->kind == FM_STEP_SLICE) {
            slices++;
            continue;
        }
        const size_t end = matches->count;
        const fm_json *searched = root;
        for (size_t i = start; i < end; i++) {
            const fm_json *node = matches->items[i];
            if (step->kind == FM_STEP_DESCEND && node < searched) {
                continue;
            }
            searched = fm_json_after(node);
            if (!add_matches(index, node, step, slices, matches, error)) {
                return false;
            }
        }
        const size_t found = matches->count - end;
        memmove(matches->items + start, matches->items + end, found * sizeof(const fm_json *));
        matches->count = start + found;
        can_nest |= step->kind == FM_STEP_DESCEND;
        if (can_nest) {
            fm_json_list_settle(matches, start);
        }
        slices = 0;
    }
    return true;
}
