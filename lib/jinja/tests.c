/* What can follow `is`. */
#include "jinja/builtins.h"

enum {
    NUMBERS =
        1 << FM_JINJA_BOOLEAN | 1 << FM_JINJA_INTEGER | 1 << FM_JINJA_FLOAT | 1 << FM_JINJA_LONG,
    /* Jinja asks only for a length and for items, which an undefined value and a dict have too. */
    SEQUENCES = 1 << FM_JINJA_UNDEFINED | 1 << FM_JINJA_STRING | 1 << FM_JINJA_LIST |
                1 << FM_JINJA_TUPLE | 1 << FM_JINJA_RANGE | 1 << FM_JINJA_DICT,
    ITERABLES = SEQUENCES | 1 << FM_JINJA_VIEW | 1 << FM_JINJA_GENERATOR | 1 << FM_JINJA_LOOP,
    CALLABLES =
        1 << FM_JINJA_UNDEFINED | 1 << FM_JINJA_LOOP | 1 << FM_JINJA_MACRO | 1 << FM_JINJA_FUNCTION,
};

/* The variant has a bit for each kind. */
static fm_jinja_value is_kind(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    (void)renderer;
    return fm_jinja_boolean(((unsigned)call->variant >> call->self.kind & 1) != 0);
}

static fm_jinja_value is_boolean(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    (void)renderer;
    return fm_jinja_boolean(call->self.kind == FM_JINJA_BOOLEAN &&
                            call->self.integer == call->variant);
}

static fm_jinja_value compares(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    if (call->arguments[0].kind == FM_JINJA_MISSING) {
        fm_jinja_stop(renderer, "a test needs a value to compare with");
    }
    return fm_jinja_boolean(fm_jinja_compare(renderer, (fm_jinja_operation)call->variant,
                                             call->self, call->arguments[0]));
}

/* For other kinds, the answer would depend on where Python keeps them. */
static fm_jinja_value is_same(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value other = call->arguments[0];
    if (other.kind != FM_JINJA_NONE && other.kind != FM_JINJA_BOOLEAN) {
        fm_jinja_cannot(renderer, "use sameas with", other);
    }
    return fm_jinja_boolean(call->self.kind == other.kind &&
                            fm_jinja_is_true(call->self) == fm_jinja_is_true(other));
}

/* The variant is the remainder, by the argument or else by 2. */
static fm_jinja_value leaves(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value rest = fm_jinja_calculate(
        renderer, OPERATION_REMAINDER, call->self,
        call->count + call->named.size > 0 ? call->arguments[0] : fm_jinja_integer(2));
    return fm_jinja_boolean(
        fm_jinja_compare(renderer, OPERATION_EQUAL, rest, fm_jinja_integer(call->variant)));
}

static fm_jinja_value has_case(fm_jinja_renderer *renderer, const fm_jinja_call *call)
{
    const fm_jinja_value string = fm_jinja_to_string(renderer, call->self);
    const bool is_lower = fm_jinja_compare(renderer, OPERATION_EQUAL, string,
                                           fm_jinja_recase(renderer, string, CASE_LOWER));
    const bool is_upper = fm_jinja_compare(renderer, OPERATION_EQUAL, string,
                                           fm_jinja_recase(renderer, string, CASE_UPPER));
    return fm_jinja_boolean(is_lower != is_upper && is_lower == (call->variant == CASE_LOWER));
}

const fm_jinja_builtin fm_jinja_test_builtins[] = {
    {"defined", BUILTIN_TEST, ~(1 << FM_JINJA_UNDEFINED), "", is_kind},
    {"undefined", BUILTIN_TEST, 1 << FM_JINJA_UNDEFINED, "", is_kind},
    {"none", BUILTIN_TEST, 1 << FM_JINJA_NONE, "", is_kind},
    {"boolean", BUILTIN_TEST, 1 << FM_JINJA_BOOLEAN, "", is_kind},
    {"integer", BUILTIN_TEST, 1 << FM_JINJA_INTEGER | 1 << FM_JINJA_LONG, "", is_kind},
    {"float", BUILTIN_TEST, 1 << FM_JINJA_FLOAT, "", is_kind},
    {"number", BUILTIN_TEST, NUMBERS, "", is_kind},
    {"string", BUILTIN_TEST, 1 << FM_JINJA_STRING, "", is_kind},
    {"mapping", BUILTIN_TEST, 1 << FM_JINJA_DICT, "", is_kind},
    {"sequence", BUILTIN_TEST, SEQUENCES, "", is_kind},
    {"iterable", BUILTIN_TEST, ITERABLES, "", is_kind},
    {"callable", BUILTIN_TEST, CALLABLES, "", is_kind},
    {"true", BUILTIN_TEST, true, "", is_boolean},
    {"false", BUILTIN_TEST, false, "", is_boolean},
    {"equalto", BUILTIN_TEST, OPERATION_EQUAL, "other", compares},
    {"eq", BUILTIN_TEST, OPERATION_EQUAL, "other", compares},
    {"==", BUILTIN_TEST, OPERATION_EQUAL, "other", compares},
    {"ne", BUILTIN_TEST, OPERATION_UNEQUAL, "other", compares},
    {"!=", BUILTIN_TEST, OPERATION_UNEQUAL, "other", compares},
    {"lessthan", BUILTIN_TEST, OPERATION_LESS, "other", compares},
    {"lt", BUILTIN_TEST, OPERATION_LESS, "other", compares},
    {"<", BUILTIN_TEST, OPERATION_LESS, "other", compares},
    {"le", BUILTIN_TEST, OPERATION_AT_MOST, "other", compares},
    {"<=", BUILTIN_TEST, OPERATION_AT_MOST, "other", compares},
    {"greaterthan", BUILTIN_TEST, OPERATION_MORE, "other", compares},
    {"gt", BUILTIN_TEST, OPERATION_MORE, "other", compares},
    {">", BUILTIN_TEST, OPERATION_MORE, "other", compares},
    {"ge", BUILTIN_TEST, OPERATION_AT_LEAST, "other", compares},
    {">=", BUILTIN_TEST, OPERATION_AT_LEAST, "other", compares},
    {"in", BUILTIN_TEST, OPERATION_IN, "seq", compares},
    {"sameas", BUILTIN_TEST, 0, "other", is_same},
    {"odd", BUILTIN_TEST, 1, "", leaves},
    {"even", BUILTIN_TEST, 0, "", leaves},
    {"divisibleby", BUILTIN_TEST, 0, "num", leaves},
    {"lower", BUILTIN_TEST, CASE_LOWER, "", has_case},
    {"upper", BUILTIN_TEST, CASE_UPPER, "", has_case},
    {"islower", BUILTIN_OF_STRING, CASE_LOWER, "", has_case},
    {"isupper", BUILTIN_OF_STRING, CASE_UPPER, "", has_case},
    {0},
};
