#include "json/path.h"
#include "json/value.h"

#include <stdlib.h>

static inline bool add_members(const fm_json *object, const fm_step *step, fm_json_list *out,
                               fm_error *error)
{
    const bool takes_all = step->kind == FM_STEP_EACH;
    const fm_span wanted = step->key;
    FM_JSON_EACH_KEY(key, object) {
        if ((takes_all || fm_json_string_is(key, wanted)) &&
            !fm_json_list_add(out, fm_json_value_of(key), error)) {
            return false;
        }
    }
    return true;
}

static bool add_elements(const fm_json *array, const fm_step *step, fm_json_list *out,
                         fm_error *error)
{
    int64_t before = step->index < 0 ? step->index + array->count : step->index;
    FM_JSON_EACH_ELEMENT(element, array) {
        if (step->kind == FM_STEP_INDEX && before <= 0) {
            return before < 0 || fm_json_list_add(out, element, error);
        }
        if (step->kind == FM_STEP_EACH && !fm_json_list_add(out, element, error)) {
            return false;
        }
        before--;
    }
    return true;
}

static bool add_matches(const fm_json *node, const fm_step *step, fm_json_list *out,
                        fm_error *error)
{
    if (step->kind == FM_STEP_DESCEND) {
        for (const fm_json *inner = node; inner < fm_json_after(node); inner++) {
            if (inner->type == FM_JSON_OBJECT && !add_members(inner, step, out, error)) {
                return false;
            }
        }
        return true;
    }
    if (node->type == FM_JSON_OBJECT && step->kind != FM_STEP_INDEX) {
        return add_members(node, step, out, error);
    }
    return node->type != FM_JSON_ARRAY || step->kind == FM_STEP_KEY ||
           add_elements(node, step, out, error);
}

static int compare_nodes(const void *a, const void *b)
{
    const fm_json *left = *(const fm_json *const *)a;
    const fm_json *right = *(const fm_json *const *)b;
    return (left > right) - (left < right);
}

void fm_json_list_settle(fm_json_list *list, size_t start)
{
    size_t kept = start + 1;
    while (kept < list->count && list->items[kept - 1] < list->items[kept]) {
        kept++;
    }
    if (kept >= list->count) {
        return;
    }
    qsort(list->items + start, list->count - start, sizeof(const fm_json *), compare_nodes);
    kept = start + 1;
    for (size_t i = kept; i < list->count; i++) {
        if (list->items[i] != list->items[kept - 1]) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

bool fm_json_list_has(const fm_json_list *list, const fm_json *node)
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list->items[middle] < node) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < list->count && list->items[low] == node;
}

/* The end of the list holds the nodes reached so far; each step puts theirs in their place. */
bool fm_path_select(const fm_path *path, const fm_json *root, fm_json_list *matches,
                    fm_error *error)
{
    if (path->count == 1 && path->steps->kind == FM_STEP_KEY) {
        return root->type != FM_JSON_OBJECT || add_members(root, path->steps, matches, error);
    }
    const size_t start = matches->count;
    if (!fm_json_list_add(matches, root, error)) {
        return false;
    }
    for (const fm_step *step = path->steps; step != NULL && step < path->steps + path->count;
         step++) {
        const size_t end = matches->count;
        const fm_json *searched = root;
        for (size_t i = start; i < end; i++) {
            const fm_json *node = matches->items[i];
            if (step->kind == FM_STEP_DESCEND && node < searched) {
                continue;
            }
            searched = fm_json_after(node);
            if (!add_matches(node, step, matches, error)) {
                return false;
            }
        }
        const size_t found = matches->count - end;
        memmove(matches->items + start, matches->items + end, found * sizeof(const fm_json *));
        matches->count = start + found;
        fm_json_list_settle(matches, start);
    }
    return true;
}
