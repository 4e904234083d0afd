/*
 * Looking inside a value. As in Jinja, `a.b` tries a method before a member, `a['b']` tries them
 * the other way round, and what is not there is undefined.
 */
#include "jinja/builtins.h"

#include "text/utf8.h"

size_t fm_jinja_key_place(fm_jinja_renderer *renderer, fm_jinja_value dict, fm_jinja_value key)
{
    if (key.kind == FM_JINJA_LIST || key.kind == FM_JINJA_DICT) {
        fm_jinja_cannot(renderer, "make a key of", key);
    }
    size_t place = 0;
    while (place < dict.size &&
           !fm_jinja_compare(renderer, OPERATION_EQUAL, dict.members[place].key, key)) {
        place++;
    }
    return place;
}

fm_jinja_value fm_jinja_make_dict(fm_jinja_renderer *renderer, fm_jinja_member *members,
                                  size_t count)
{
    fm_jinja_value dict = fm_jinja_dict(members, 0);
    for (size_t i = 0; i < count; i++) {
        const size_t place = fm_jinja_key_place(renderer, dict, members[i].key);
        if (place == dict.size) {
            members[dict.size++].key = members[i].key;
        }
        members[place].value = members[i].value;
    }
    return dict;
}

static fm_jinja_value loop_attribute(fm_jinja_renderer *renderer, fm_jinja_loop *loop, fm_span name)
{
    const size_t index = loop->index;
    const int64_t from_one = !fm_span_ends_with(name, "0");
    const fm_span stem = {name.data, name.size - 1 + (size_t)from_one};
    if (fm_span_is(stem, "index")) {
        return fm_jinja_integer((int64_t)index + from_one);
    }
    if (fm_span_is(name, "first")) {
        return fm_jinja_boolean(index == 0);
    }
    if (fm_span_is(name, "last")) {
        return fm_jinja_boolean(fm_jinja_loop_item(renderer, loop, index + 1) == NULL);
    }
    if (fm_span_is(name, "length") || fm_span_is(stem, "revindex")) {
        fm_jinja_loop_item(renderer, loop, FM_NONE);
        const int64_t count = (int64_t)loop->count;
        return fm_jinja_integer(name.data[0] == 'l' ? count
                                                    : count - (int64_t)index - 1 + from_one);
    }
    if (fm_span_is(stem, "depth")) {
        return fm_jinja_integer(from_one);
    }
    const fm_jinja_value *item = NULL;
    if (fm_span_is(name, "nextitem") || (fm_span_is(name, "previtem") && index > 0)) {
        item = fm_jinja_loop_item(renderer, loop, name.data[0] == 'n' ? index + 1 : index - 1);
    }
    return item == NULL ? fm_jinja_undefined(name) : *item;
}

static unsigned methods_of(fm_jinja_value object)
{
    switch (object.kind) {
    case FM_JINJA_STRING:
        return BUILTIN_OF_STRING;
    case FM_JINJA_LIST:
    case FM_JINJA_TUPLE:
        return BUILTIN_OF_LIST;
    case FM_JINJA_DICT:
        return BUILTIN_OF_DICT;
    default:
        return object.kind == FM_JINJA_LOOP ? BUILTIN_OF_LOOP : 0;
    }
}

/* `number` is the name's among the template's names, and `method` any method so called. */
static fm_jinja_value attribute(fm_jinja_renderer *renderer, fm_jinja_value object, fm_span name,
                                size_t number, const fm_jinja_builtin *method)
{
    if (method != NULL && (method->uses & methods_of(object)) == 0) {
        method = fm_jinja_find_builtin(name, methods_of(object));
    }
    if (method != NULL && method->function != NULL) {
        fm_jinja_value *self = fm_jinja_allocate(renderer, 1, sizeof *self);
        *self = object;
        return (fm_jinja_value){.kind = FM_JINJA_FUNCTION, .builtin = method, .self = self};
    }
    if (object.kind == FM_JINJA_DICT && method == NULL) {
        const fm_jinja_value *member = fm_jinja_find(object, name);
        fm_jinja_spend(renderer, object.size * (1 + name.size / FM_JINJA_STEP_BYTES));
        return member == NULL ? fm_jinja_undefined(name) : *member;
    }
    if (object.kind == FM_JINJA_NAMESPACE) {
        for (const fm_jinja_binding *binding = object.scope->bindings; binding != NULL;
             binding = binding->next, renderer->steps_left--) {
            if (binding->name == number) {
                return binding->value;
            }
        }
    } else if (object.kind == FM_JINJA_LOOP) {
        return loop_attribute(renderer, object.loop, name);
    } else if (object.kind == FM_JINJA_UNDEFINED) {
        fm_jinja_cannot(renderer, "look inside", object);
    }
    return fm_jinja_undefined(name);
}

fm_jinja_value fm_jinja_attribute(fm_jinja_renderer *renderer, fm_jinja_value object,
                                  const fm_jinja_node *node)
{
    return attribute(renderer, object, fm_jinja_span(node->value), node->name, node->builtin);
}

/* The byte at which the character with this index starts. */
static size_t byte_of(fm_jinja_value string, int64_t index)
{
    size_t place = 0;
    for (; index > 0; index--) {
        place += fm_jinja_character(string, place).size;
    }
    return place;
}

static int64_t length_of(fm_jinja_renderer *renderer, fm_jinja_value object)
{
    if (object.kind != FM_JINJA_STRING) {
        return object.size;
    }
    fm_jinja_spend(renderer, object.size / 4);
    return (int64_t)fm_utf8_length(fm_jinja_span(object));
}

static bool has_order(fm_jinja_value object)
{
    return object.kind >= FM_JINJA_STRING && object.kind <= FM_JINJA_RANGE;
}

fm_jinja_value fm_jinja_item(fm_jinja_renderer *renderer, fm_jinja_value object, fm_jinja_value key)
{
    if (object.kind == FM_JINJA_DICT && key.kind != FM_JINJA_LIST && key.kind != FM_JINJA_DICT) {
        const size_t place = fm_jinja_key_place(renderer, object, key);
        if (place < object.size) {
            return object.members[place].value;
        }
    } else if (has_order(object) && fm_jinja_is_whole(key)) {
        const int64_t length = length_of(renderer, object);
        const int64_t index = key.integer < 0 ? key.integer + length : key.integer;
        if (index >= 0 && index < length) {
            return object.kind == FM_JINJA_STRING
                       ? fm_jinja_character(object, byte_of(object, index))
                       : object.items[index];
        }
    }
    const fm_span name = key.kind == FM_JINJA_STRING ? fm_jinja_span(key) : fm_span_of("");
    fm_jinja_spend(renderer, name.size / FM_JINJA_STEP_BYTES);
    return attribute(renderer, object, name, fm_table_find(&renderer->template->names, name),
                     fm_jinja_find_builtin(name, methods_of(object)));
}

static int64_t clamp_bound(fm_jinja_renderer *renderer, fm_jinja_value bound, int64_t if_absent,
                           int64_t length, bool is_backwards)
{
    if (fm_jinja_is_absent(bound)) {
        return if_absent;
    }
    int64_t index = fm_jinja_need_integer(renderer, bound, 0);
    index += index < 0 ? length : 0;
    return FM_MAX(-(int64_t)is_backwards, FM_MIN(index, length - is_backwards));
}

fm_jinja_value fm_jinja_slice(fm_jinja_renderer *renderer, fm_jinja_value object,
                              const fm_jinja_value bounds[3])
{
    if (!has_order(object)) {
        fm_jinja_cannot(renderer, "slice", object);
    }
    const int64_t asked = fm_jinja_need_integer(renderer, bounds[2], 1);
    const int64_t step = FM_MAX(-(int64_t)UINT32_MAX, FM_MIN(asked, (int64_t)UINT32_MAX));
    if (step == 0) {
        fm_jinja_stop(renderer, "a slice's step cannot be zero");
    }
    const int64_t length = length_of(renderer, object);
    const bool back = step < 0;
    const int64_t start = clamp_bound(renderer, bounds[0], back ? length - 1 : 0, length, back);
    const int64_t end = clamp_bound(renderer, bounds[1], back ? -1 : length, length, back);
    const int64_t count = FM_MAX(0, (end - start + step + (back ? 1 : -1)) / step);
    if (object.kind == FM_JINJA_STRING && step == 1) {
        return fm_jinja_substring(object, byte_of(object, start), byte_of(object, start + count));
    }
    const fm_jinja_value *all = fm_jinja_iterate(renderer, object).items;
    if (object.kind == FM_JINJA_STRING) {
        const fm_jinja_mark mark = fm_jinja_begin(renderer);
        for (int64_t i = 0; i < count; i++) {
            fm_jinja_add_string(renderer, all[start + i * step]);
        }
        return fm_jinja_finish(renderer, mark);
    }
    if (step == 1 && count > 0) {
        return fm_jinja_as(object.kind, fm_jinja_list(all + start, (size_t)count));
    }
    fm_jinja_value *items = fm_jinja_allocate(renderer, (size_t)count, sizeof *items);
    for (int64_t i = 0; i < count; i++) {
        items[i] = all[start + i * step];
    }
    return fm_jinja_as(object.kind, fm_jinja_list(items, (size_t)count));
}

fm_jinja_value fm_jinja_iterate(fm_jinja_renderer *renderer, fm_jinja_value value)
{
    if (fm_jinja_has_items(value)) {
        return fm_jinja_as(FM_JINJA_LIST, value);
    }
    if (value.kind == FM_JINJA_UNDEFINED) {
        value = fm_jinja_dict(NULL, 0);
    } else if (value.kind != FM_JINJA_STRING && value.kind != FM_JINJA_DICT) {
        fm_jinja_cannot(renderer, "loop over", value);
    }
    fm_jinja_value *items = fm_jinja_allocate(renderer, value.size, sizeof *items);
    size_t count = 0;
    value.is_markup = false;
    for (size_t place = 0; place < value.size; count++) {
        const bool is_dict = value.kind == FM_JINJA_DICT;
        items[count] = is_dict ? value.members[place].key : fm_jinja_character(value, place);
        place += is_dict ? 1 : items[count].size;
    }
    return fm_jinja_list(items, count);
}
