/* Arithmetic and comparison, as in Python, but that integers end at 64 bits. */
#include "jinja/renderer.h"

#include <math.h>

static _Noreturn void refuse(fm_jinja_renderer *renderer, fm_jinja_operation operation,
                             fm_jinja_value a, fm_jinja_value b)
{
    if (a.kind == FM_JINJA_UNDEFINED || b.kind == FM_JINJA_UNDEFINED) {
        fm_jinja_cannot(renderer, "compute with", a.kind == FM_JINJA_UNDEFINED ? a : b);
    }
    fm_jinja_stop(renderer, "cannot compute %s %s %s", fm_jinja_kind_name(a),
                  fm_jinja_operation_symbols[operation], fm_jinja_kind_name(b));
}

/* False if the result does not fit. */
static bool calculate_whole(fm_jinja_operation operation, int64_t a, int64_t b, int64_t *result)
{
    switch (operation) {
    case OPERATION_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OPERATION_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OPERATION_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OPERATION_POWER:
        for (*result = 1; b > 0; b /= 2) {
            if ((b % 2 == 1 && __builtin_mul_overflow(*result, a, result)) ||
                (b > 1 && __builtin_mul_overflow(a, a, &a))) {
                return false;
            }
        }
        return true;
    default:
        if (b == 0 || (a == INT64_MIN && b == -1)) {
            return false;
        }
        const bool was_rounded_up = a % b != 0 && (a < 0) != (b < 0);
        *result = operation == OPERATION_REMAINDER ? a % b + (was_rounded_up ? b : 0)
                                                   : a / b - was_rounded_up;
        return true;
    }
}

static double calculate_real(fm_jinja_operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_SUBTRACT:
        return a - b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return a / b;
    case OPERATION_POWER:
        return pow(a, b);
    default: {
        double rest = fmod(a, b);
        rest = rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
        return operation == OPERATION_REMAINDER ? rest : round((a - rest) / b);
    }
    }
}

static fm_jinja_value calculate_numbers(fm_jinja_renderer *renderer, fm_jinja_operation operation,
                                        fm_jinja_value a, fm_jinja_value b)
{
    if (operation >= OPERATION_DIVIDE && operation <= OPERATION_REMAINDER && !fm_jinja_is_true(b)) {
        fm_jinja_stop(renderer, "cannot divide by zero");
    }
    if (!fm_jinja_is_whole(a) || !fm_jinja_is_whole(b) || operation == OPERATION_DIVIDE ||
        (operation == OPERATION_POWER && b.integer < 0)) {
        return (fm_jinja_value){.kind = FM_JINJA_FLOAT,
                                .real =
                                    calculate_real(operation, fm_jinja_real(a), fm_jinja_real(b))};
    }
    int64_t result = 0;
    if (!calculate_whole(operation, a.integer, b.integer, &result)) {
        fm_jinja_stop(renderer, "an integer of more than 64 bits is not supported");
    }
    return fm_jinja_integer(result);
}

static bool can_join(fm_jinja_value value)
{
    return value.kind >= FM_JINJA_STRING && value.kind <= FM_JINJA_TUPLE;
}

/* `a` so many times, and then `b`, which is of the same kind. */
static fm_jinja_value join(fm_jinja_renderer *renderer, fm_jinja_value a, int64_t times,
                           fm_jinja_value b)
{
    const size_t count = a.size == 0 || times < 0 ? 0 : (size_t)FM_MIN(times, INT32_MAX);
    if (a.kind == FM_JINJA_STRING) {
        const fm_jinja_mark mark = fm_jinja_begin(renderer);
        for (size_t i = 0; i < count; i++) {
            fm_jinja_add_string(renderer, a);
        }
        fm_jinja_add_string(renderer, b);
        fm_jinja_value string = fm_jinja_finish(renderer, mark);
        string.is_markup = a.is_markup;
        return string;
    }
    const size_t repeated = a.size * count;
    fm_jinja_value *items = fm_jinja_allocate(renderer, repeated + b.size, sizeof *items);
    for (size_t i = 0; i < repeated + b.size; i++) {
        items[i] = i < repeated ? a.items[i % a.size] : b.items[i - repeated];
    }
    return fm_jinja_as(a.kind, fm_jinja_list(items, repeated + b.size));
}

fm_jinja_value fm_jinja_calculate(fm_jinja_renderer *renderer, fm_jinja_operation operation,
                                  fm_jinja_value a, fm_jinja_value b)
{
    if (fm_jinja_is_number(a) && fm_jinja_is_number(b)) {
        return calculate_numbers(renderer, operation, a, b);
    }
    if (operation == OPERATION_ADD && can_join(a) && a.kind == b.kind) {
        return a.is_markup || b.is_markup ? join(renderer, fm_jinja_to_markup(renderer, a), 1,
                                                 fm_jinja_to_markup(renderer, b))
                                          : join(renderer, a, 1, b);
    }
    if (operation == OPERATION_MULTIPLY && can_join(a) && fm_jinja_is_whole(b)) {
        return join(renderer, a, b.integer, fm_jinja_literal(""));
    }
    if (operation == OPERATION_MULTIPLY && can_join(b) && fm_jinja_is_whole(a)) {
        return fm_jinja_calculate(renderer, operation, b, a);
    }
    if (operation == OPERATION_REMAINDER && a.kind == FM_JINJA_STRING) {
        return fm_jinja_percent(renderer, a, b);
    }
    refuse(renderer, operation, a, b);
}

size_t fm_jinja_search(fm_jinja_renderer *renderer, fm_jinja_value text, size_t from,
                       fm_jinja_value part)
{
    /* What templates look for starts with a rare byte, such as <, which memchr finds fastest. */
    const char *end = text.text + text.size;
    const char *found = text.text + from;
    if (part.size > 0 && (found = memchr(found, part.text[0], text.size - from)) != NULL) {
        found = memmem(found, (size_t)(end - found), part.text, part.size);
    }
    const size_t place = found == NULL ? text.size : (size_t)(found - text.text);
    fm_jinja_spend(renderer, 1 + (place - from + part.size) / FM_JINJA_STEP_BYTES);
    return found == NULL ? FM_NONE : place;
}

static bool is_equal(fm_jinja_renderer *renderer, fm_jinja_value a, fm_jinja_value b);

/* How many items at the start are equal, or how many members of `a` before one that `b` lacks. */
static size_t count_equal(fm_jinja_renderer *renderer, fm_jinja_value a, fm_jinja_value b)
{
    size_t count = 0;
    fm_jinja_descend(renderer);
    for (; count < a.size && count < b.size; count++) {
        const bool is_dict = a.kind == FM_JINJA_DICT;
        const size_t place =
            is_dict ? fm_jinja_key_place(renderer, b, a.members[count].key) : count;
        if (place == b.size ||
            !is_equal(renderer, is_dict ? a.members[count].value : a.items[count],
                      is_dict ? b.members[place].value : b.items[place])) {
            break;
        }
    }
    renderer->depth--;
    return count;
}

static bool is_equal(fm_jinja_renderer *renderer, fm_jinja_value a, fm_jinja_value b)
{
    fm_jinja_spend(renderer, 1);
    if (fm_jinja_is_number(a) && fm_jinja_is_number(b)) {
        return fm_jinja_is_whole(a) && fm_jinja_is_whole(b) ? a.integer == b.integer
                                                            : fm_jinja_real(a) == fm_jinja_real(b);
    }
    if (a.kind != b.kind || a.kind <= FM_JINJA_NONE) {
        return a.kind == b.kind;
    }
    if (a.size != b.size) {
        return false;
    }
    if (a.kind <= FM_JINJA_STRING) {
        fm_jinja_spend(renderer, a.size / FM_JINJA_STEP_BYTES);
        return fm_span_equal_short(fm_jinja_span(a), fm_jinja_span(b));
    }
    if (a.kind <= FM_JINJA_DICT) {
        return count_equal(renderer, a, b) == a.size;
    }
    return a.scope == b.scope && (a.kind < FM_JINJA_MACRO || a.macro == b.macro);
}

static bool contains(fm_jinja_renderer *renderer, fm_jinja_value whole, fm_jinja_value part)
{
    if (whole.kind == FM_JINJA_STRING) {
        if (part.kind != FM_JINJA_STRING) {
            refuse(renderer, OPERATION_IN, part, whole);
        }
        return fm_jinja_search(renderer, whole, 0, part) != FM_NONE;
    }
    if (whole.kind == FM_JINJA_DICT) {
        return fm_jinja_key_place(renderer, whole, part) < whole.size;
    }
    const fm_jinja_value list = fm_jinja_iterate(renderer, whole);
    for (size_t i = 0; i < list.size; i++) {
        if (is_equal(renderer, list.items[i], part)) {
            return true;
        }
    }
    return false;
}

/* Below, at or above zero; NaN if they have no order. */
static double order_of(fm_jinja_renderer *renderer, fm_jinja_operation operation, fm_jinja_value a,
                       fm_jinja_value b)
{
    if (fm_jinja_is_whole(a) && fm_jinja_is_whole(b)) {
        return FM_COMPARE(a.integer, b.integer);
    }
    if (fm_jinja_is_number(a) && fm_jinja_is_number(b)) {
        return fm_jinja_real(a) == fm_jinja_real(b) ? 0 : fm_jinja_real(a) - fm_jinja_real(b);
    }
    if (a.kind != b.kind || !can_join(a)) {
        refuse(renderer, operation, a, b);
    }
    if (a.kind == FM_JINJA_STRING) {
        fm_jinja_spend(renderer, FM_MIN(a.size, b.size) / FM_JINJA_STEP_BYTES);
        return fm_span_compare(fm_jinja_span(a), fm_jinja_span(b));
    }
    const size_t same = count_equal(renderer, a, b);
    fm_jinja_descend(renderer);
    const double order = same < a.size && same < b.size
                             ? order_of(renderer, operation, a.items[same], b.items[same])
                             : (double)a.size - b.size;
    renderer->depth--;
    return order;
}

bool fm_jinja_compare(fm_jinja_renderer *renderer, fm_jinja_operation operation, fm_jinja_value a,
                      fm_jinja_value b)
{
    if (operation <= OPERATION_UNEQUAL) {
        return is_equal(renderer, a, b) == (operation == OPERATION_EQUAL);
    }
    if (operation >= OPERATION_IN) {
        return contains(renderer, b, a) == (operation == OPERATION_IN);
    }
    const double order = order_of(renderer, operation, a, b);
    return operation == OPERATION_LESS      ? order < 0
           : operation == OPERATION_AT_MOST ? order <= 0
           : operation == OPERATION_MORE    ? order > 0
                                            : order >= 0;
}
