/* Filters and methods of lists and dicts. */
#include "jinja/builtins.h"

#include "text/number.h"
#include "text/utf8.h"

enum {
    KEEPS = 1,        /* select, and not reject */
    BY_ATTRIBUTE = 2, /* selectattr */
};

typedef enum {
    VIEW_KEYS,
    VIEW_VALUES,
    VIEW_ITEMS,
} view_kind;

static fm_jinja_value *new_items(fm_jinja_renderer *renderer, size_t count)
{
    return fm_jinja_allocate(renderer, count, sizeof(fm_jinja_value));
}

/* What a path such as 'function.name' leads to. With no path, the item itself. */
static fm_jinja_value follow(fm_jinja_renderer *renderer, fm_jinja_value item, fm_jinja_value path)
{
    fm_jinja_spend(renderer, 1);
    if (path.kind != FM_JINJA_STRING) {
        return fm_jinja_is_absent(path) ? item : fm_jinja_item(renderer, item, path);
    }
    fm_jinja_spend(renderer, path.size);
    for (fm_span rest = fm_jinja_span(path), step; fm_span_split(&rest, '.', &step);) {
        int64_t index = 0;
        const bool is_index = fm_parse_signed(step, &index) && step.data[0] != '-';
        item = fm_jinja_item(renderer, item,
                             is_index ? fm_jinja_integer(index) : fm_jinja_string(step, 0));
    }
    return item;
}

/* Each item, under the key by which it is sorted or compared. */
static fm_jinja_member *with_keys(fm_jinja_renderer *renderer, fm_jinja_value list,
                                  fm_jinja_value case_matters, fm_jinja_value path)
{
    fm_jinja_member *members = fm_jinja_allocate(renderer, list.size, sizeof *members);
    for (size_t i = 0; i < list.size; i++) {
        const fm_jinja_value key = follow(renderer, list.items[i], path);
        const bool is_lowered = key.kind == FM_JINJA_STRING && !fm_jinja_is_true(case_matters);
        members[i].key = is_lowered ? fm_jinja_recase(renderer, key, CASE_LOWER) : key;
        members[i].value = list.items[i];
    }
    return members;
}

static fm_jinja_value view_of(fm_jinja_renderer *renderer, fm_jinja_value dict, view_kind kind)
{
    if (dict.kind != FM_JINJA_DICT) {
        fm_jinja_cannot(renderer, "take the items of", dict);
    }
    fm_jinja_value *items = new_items(renderer, dict.size);
    for (size_t i = 0; i < dict.size; i++) {
        items[i] = kind == VIEW_KEYS ? dict.members[i].key : dict.members[i].value;
        if (kind == VIEW_ITEMS) {
            fm_jinja_value *pair = new_items(renderer, 2);
            pair[0] = dict.members[i].key;
            pair[1] = dict.members[i].value;
            items[i] = fm_jinja_as(FM_JINJA_TUPLE, fm_jinja_list(pair, 2));
        }
    }
    return fm_jinja_list(items, dict.size);
}

static fm_jinja_value view(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_as(FM_JINJA_VIEW, view_of(renderer, call->self, (view_kind)call->variant));
}

static fm_jinja_value items_of(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const bool is_undefined = call->self.kind == FM_JINJA_UNDEFINED;
    return fm_jinja_as(
        FM_JINJA_GENERATOR,
        view_of(renderer, is_undefined ? fm_jinja_dict(NULL, 0) : call->self, VIEW_ITEMS));
}

static fm_jinja_value get(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const size_t place = fm_jinja_key_place(renderer, call->self, call->arguments[0]);
    if (place < call->self.size) {
        return call->self.members[place].value;
    }
    return fm_jinja_is_absent(call->arguments[1]) ? fm_jinja_none() : call->arguments[1];
}

static fm_jinja_value copy(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    (void)renderer;
    return call->self;
}

static fm_jinja_value length(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value value = call->self;
    if (value.kind == FM_JINJA_STRING) {
        fm_jinja_spend(renderer, value.size / FM_JINJA_STEP_BYTES);
        return fm_jinja_integer((int64_t)fm_utf8_length(fm_jinja_span(value)));
    }
    if (value.kind != FM_JINJA_UNDEFINED && value.kind != FM_JINJA_DICT &&
        (value.kind < FM_JINJA_LIST || value.kind > FM_JINJA_VIEW)) {
        fm_jinja_cannot(renderer, "take the length of", value);
    }
    return fm_jinja_integer(value.kind == FM_JINJA_UNDEFINED ? 0 : value.size);
}

static fm_jinja_value to_list(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_iterate(renderer, call->self);
}

/* The variant is the index. */
static fm_jinja_value end_item(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    return fm_jinja_item(renderer, fm_jinja_iterate(renderer, call->self),
                         fm_jinja_integer(call->variant));
}

static fm_jinja_value reversed(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value bounds[3] = {[2] = fm_jinja_integer(-1)};
    if (call->self.kind == FM_JINJA_STRING) {
        return fm_jinja_slice(renderer, call->self, bounds);
    }
    return fm_jinja_as(call->self.kind == FM_JINJA_GENERATOR ? FM_JINJA_LIST : FM_JINJA_GENERATOR,
                       fm_jinja_slice(renderer, fm_jinja_iterate(renderer, call->self), bounds));
}

/* The variant is true for the method of a string, which takes only strings. */
static fm_jinja_value join(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const bool is_method = call->variant != 0;
    const fm_jinja_value list =
        fm_jinja_iterate(renderer, is_method ? call->arguments[0] : call->self);
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    for (size_t i = 0; i < list.size; i++) {
        if (i > 0) {
            fm_jinja_add_value(renderer, is_method ? call->self : call->arguments[0]);
        }
        fm_jinja_add_value(renderer, is_method
                                         ? fm_jinja_need_string(renderer, list.items[i])
                                         : follow(renderer, list.items[i], call->arguments[1]));
    }
    return fm_jinja_finish(renderer, mark);
}

/* The filter or test that the first argument names. It is taken off the arguments. */
static const fm_jinja_builtin *take_builtin(fm_jinja_renderer *renderer, fm_jinja_call *call,
                                            unsigned use)
{
    const fm_span name = fm_jinja_span(fm_jinja_need_string(renderer, *call->arguments++));
    const fm_jinja_builtin *builtin = fm_jinja_find_builtin(name, use);
    if (builtin == NULL) {
        fm_jinja_stop(renderer, "the %s '%s' is not supported",
                      use == BUILTIN_TEST ? "test" : "filter", FM_SHOW(name));
    }
    call->count--;
    return builtin;
}

/* For select and map, none is as good as an empty list. */
static fm_jinja_value items_if_any(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    return fm_jinja_is_true(value) ? fm_jinja_iterate(renderer, value) : fm_jinja_list(NULL, 0);
}

static fm_jinja_value select_items(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value list = items_if_any(renderer, call->self);
    fm_jinja_call inner = *call;
    fm_jinja_value path = {0};
    if ((call->variant & BY_ATTRIBUTE) != 0 && inner.count > 0) {
        path = *inner.arguments++;
        inner.count--;
    }
    const fm_jinja_builtin *test =
        inner.count > 0 && list.size > 0 ? take_builtin(renderer, &inner, BUILTIN_TEST) : NULL;
    fm_jinja_value *items = new_items(renderer, list.size);
    size_t count = 0;
    for (size_t i = 0; i < list.size; i++) {
        inner.self = follow(renderer, list.items[i], path);
        const bool passes = fm_jinja_is_true(
            test == NULL ? inner.self : fm_jinja_call_builtin(renderer, test, inner));
        items[count] = list.items[i];
        count += passes == ((call->variant & KEEPS) != 0);
    }
    return fm_jinja_as(FM_JINJA_GENERATOR, fm_jinja_list(items, count));
}

static fm_jinja_value map_items(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value list = items_if_any(renderer, call->self);
    const fm_jinja_value *path = fm_jinja_find(call->named, fm_span_of("attribute"));
    const fm_jinja_value *otherwise = fm_jinja_find(call->named, fm_span_of("default"));
    if (call->count == 0 && path == NULL) {
        fm_jinja_stop(renderer, "map needs a filter or an attribute");
    }
    fm_jinja_call inner = *call;
    const fm_jinja_builtin *filter =
        call->count > 0 ? take_builtin(renderer, &inner, BUILTIN_FILTER) : NULL;
    fm_jinja_value *items = new_items(renderer, list.size);
    fm_jinja_descend(renderer);
    for (size_t i = 0; i < list.size; i++) {
        inner.self = list.items[i];
        items[i] = call->count > 0 ? fm_jinja_call_builtin(renderer, filter, inner)
                                   : follow(renderer, inner.self, *path);
        if (items[i].kind == FM_JINJA_UNDEFINED && otherwise != NULL &&
            !fm_jinja_is_absent(*otherwise)) {
            items[i] = *otherwise;
        }
    }
    renderer->depth--;
    return fm_jinja_as(FM_JINJA_GENERATOR, fm_jinja_list(items, list.size));
}

void fm_jinja_sort(fm_jinja_renderer *renderer, fm_jinja_member *members, size_t count,
                   bool reverse)
{
    fm_jinja_member *from = fm_jinja_allocate(renderer, count, sizeof *from);
    for (size_t width = 1; width < count; width *= 2) {
        memcpy(from, members, count * sizeof *from);
        fm_jinja_spend(renderer, count);
        for (size_t start = 0; start < count; start += 2 * width) {
            const size_t middle = FM_MIN(start + width, count);
            const size_t end = FM_MIN(middle + width, count);
            for (size_t to = start, left = start, right = middle; to < end; to++) {
                const bool takes_right =
                    left == middle ||
                    (right < end &&
                     fm_jinja_compare(renderer, reverse ? OPERATION_MORE : OPERATION_LESS,
                                      from[right].key, from[left].key));
                members[to] = from[takes_right ? right++ : left++];
            }
        }
    }
}

static fm_jinja_value sorted_values(fm_jinja_renderer *renderer, fm_jinja_member *members,
                                    size_t count, fm_jinja_value reverse)
{
    fm_jinja_sort(renderer, members, count, fm_jinja_is_true(reverse));
    return view_of(renderer, fm_jinja_dict(members, count), VIEW_VALUES);
}

static fm_jinja_value sort_items(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value list = fm_jinja_iterate(renderer, call->self);
    return sorted_values(renderer, with_keys(renderer, list, given[1], given[2]), list.size,
                         given[0]);
}

static fm_jinja_value sort_dict(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value list = view_of(renderer, call->self, VIEW_ITEMS);
    const bool by_value =
        given[1].kind == FM_JINJA_STRING && fm_span_is(fm_jinja_span(given[1]), "value");
    return sorted_values(renderer, with_keys(renderer, list, given[0], fm_jinja_integer(by_value)),
                         list.size, given[2]);
}

/* The variant is true for the largest. */
static fm_jinja_value extreme(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value list = fm_jinja_iterate(renderer, call->self);
    fm_jinja_member *members = with_keys(renderer, list, call->arguments[0], call->arguments[1]);
    fm_jinja_sort(renderer, members, list.size, call->variant != 0);
    return list.size == 0 ? fm_jinja_undefined(fm_span_of("")) : members[0].value;
}

static fm_jinja_value unique(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value list = fm_jinja_iterate(renderer, call->self);
    fm_jinja_member *members = with_keys(renderer, list, call->arguments[0], call->arguments[1]);
    fm_jinja_value seen = fm_jinja_dict(members, 0);
    for (size_t i = 0; i < list.size; i++) {
        if (fm_jinja_key_place(renderer, seen, members[i].key) == seen.size) {
            members[seen.size++] = members[i];
        }
    }
    return fm_jinja_as(FM_JINJA_GENERATOR, view_of(renderer, seen, VIEW_VALUES));
}

static fm_jinja_value sum(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value *given = call->arguments;
    const fm_jinja_value list = fm_jinja_iterate(renderer, call->self);
    fm_jinja_value total = given[1].kind == FM_JINJA_MISSING ? fm_jinja_integer(0) : given[1];
    for (size_t i = 0; i < list.size; i++) {
        total = fm_jinja_calculate(renderer, OPERATION_ADD, total,
                                   follow(renderer, list.items[i], given[0]));
    }
    return total;
}

/* The variant is true for `index`, and false for `count`. */
static fm_jinja_value look_for(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < call->self.size; i++) {
        count +=
            fm_jinja_compare(renderer, OPERATION_EQUAL, call->self.items[i], call->arguments[0]);
        if (count > 0 && call->variant != 0) {
            return fm_jinja_integer(i);
        }
    }
    if (call->variant != 0) {
        fm_jinja_stop(renderer, "index does not find its value in the list");
    }
    return fm_jinja_integer(count);
}

const fm_jinja_builtin fm_jinja_sequence_builtins[] = {
    {"get", BUILTIN_OF_DICT, 0, "key default", get},
    {"keys", BUILTIN_OF_DICT, VIEW_KEYS, "", view},
    {"values", BUILTIN_OF_DICT, VIEW_VALUES, "", view},
    {"items", BUILTIN_OF_DICT, VIEW_ITEMS, "", view},
    {"copy", BUILTIN_OF_DICT | BUILTIN_OF_LIST, 0, "", copy},
    {"clear", BUILTIN_OF_DICT, 0, "", NULL},
    {"pop", BUILTIN_OF_DICT, 0, "", NULL},
    {"update", BUILTIN_OF_DICT, 0, "", NULL},
    {"index", BUILTIN_OF_LIST, true, "value", look_for},
    {"count", BUILTIN_OF_LIST, false, "value", look_for},
    {"join", BUILTIN_OF_STRING, true, "iterable", join},
    {"join", BUILTIN_FILTER, false, "d attribute", join},
    {"items", BUILTIN_FILTER, 0, "", items_of},
    {"length", BUILTIN_FILTER, 0, "", length},
    {"count", BUILTIN_FILTER, 0, "", length},
    {"list", BUILTIN_FILTER, 0, "", to_list},
    {"first", BUILTIN_FILTER, 0, "", end_item},
    {"last", BUILTIN_FILTER, -1, "", end_item},
    {"reverse", BUILTIN_FILTER, 0, "", reversed},
    {"select", BUILTIN_FILTER, KEEPS, NULL, select_items},
    {"reject", BUILTIN_FILTER, 0, NULL, select_items},
    {"selectattr", BUILTIN_FILTER, KEEPS | BY_ATTRIBUTE, NULL, select_items},
    {"rejectattr", BUILTIN_FILTER, BY_ATTRIBUTE, NULL, select_items},
    {"map", BUILTIN_FILTER, 0, NULL, map_items},
    {"sort", BUILTIN_FILTER, 0, "reverse case_sensitive attribute", sort_items},
    {"dictsort", BUILTIN_FILTER, 0, "case_sensitive by reverse", sort_dict},
    {"min", BUILTIN_FILTER, false, "case_sensitive attribute", extreme},
    {"max", BUILTIN_FILTER, true, "case_sensitive attribute", extreme},
    {"unique", BUILTIN_FILTER, 0, "case_sensitive attribute", unique},
    {"sum", BUILTIN_FILTER, 0, "attribute start", sum},
    {0},
};
