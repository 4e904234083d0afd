/* Computes expressions. */
#include "jinja/builtins.h"

enum {
    FEW_ARGUMENTS = 4, /* these need no memory that outlasts the call */
};

static fm_jinja_value look_up(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    for (const fm_jinja_scope *scope = renderer->scope; scope != NULL; scope = scope->outer) {
        for (const fm_jinja_binding *binding = scope->bindings; binding != NULL;
             binding = binding->next) {
            if (binding->name == node->name && binding->value.kind != FM_JINJA_MISSING) {
                return binding->value;
            }
            renderer->steps_left--;
        }
    }
    if (renderer->globals[node->name].kind != FM_JINJA_MISSING) {
        return renderer->globals[node->name];
    }
    return node->builtin == NULL
               ? fm_jinja_undefined(fm_jinja_span(node->value))
               : (fm_jinja_value){.kind = FM_JINJA_FUNCTION, .builtin = node->builtin};
}

static size_t count_nodes(const fm_jinja_node *node)
{
    size_t count = 0;
    for (; node != NULL; node = node->next) {
        count++;
    }
    return count;
}

static fm_jinja_value evaluate_list(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    fm_jinja_value *items = fm_jinja_allocate(renderer, count_nodes(node), sizeof *items);
    size_t count = 0;
    for (; node != NULL; node = node->next) {
        items[count++] = fm_jinja_evaluate(renderer, node);
    }
    return fm_jinja_list(items, count);
}

/* From keys and values in turn, or from named arguments. */
static fm_jinja_value evaluate_dict(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    fm_jinja_member *members = fm_jinja_allocate(renderer, count_nodes(node), sizeof *members);
    size_t count = 0;
    for (; node != NULL; node = node->next) {
        const bool is_named = node->kind == NODE_NAMED;
        members[count].key = is_named ? node->value : fm_jinja_evaluate(renderer, node);
        node = is_named ? node : node->next;
        members[count++].value = fm_jinja_evaluate(renderer, is_named ? node->left : node);
    }
    return fm_jinja_make_dict(renderer, members, count);
}

static fm_jinja_value call_macro(fm_jinja_renderer *renderer, fm_jinja_value macro,
                                 const fm_jinja_call *call)
{
    fm_jinja_scope *callers = renderer->scope;
    fm_jinja_scope *scope = renderer->scope = fm_jinja_new_scope(renderer, macro.scope);
    size_t used = 0;
    size_t place = 0;
    for (const fm_jinja_node *parameter = macro.macro->left; parameter != NULL;
         parameter = parameter->next, place++) {
        const fm_span name = fm_jinja_span(parameter->value);
        const fm_jinja_value *given =
            place < call->count ? &call->arguments[place] : fm_jinja_find(call->named, name);
        used += given != NULL;
        fm_jinja_spend(renderer, call->named.size);
        fm_jinja_bind(renderer, scope, parameter->name,
                      given != NULL             ? *given
                      : parameter->left != NULL ? fm_jinja_evaluate(renderer, parameter->left)
                                                : fm_jinja_undefined(name));
    }
    if (used < call->count + call->named.size) {
        fm_jinja_stop(renderer, "the macro '%s' gets an argument that it has no parameter for",
                      FM_SHOW(fm_jinja_span(macro.macro->value)));
    }
    renderer->scope = callers;
    return fm_jinja_capture(renderer, macro.macro->right, scope);
}

/* A call, a filter or a test. */
static fm_jinja_value evaluate_call(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    const fm_jinja_value operand = fm_jinja_evaluate(renderer, node->left);
    fm_jinja_value few[FEW_ARGUMENTS];
    const size_t most = count_nodes(node->right);
    fm_jinja_value *arguments =
        most <= FEW_ARGUMENTS ? few : fm_jinja_allocate(renderer, most, sizeof *arguments);
    fm_jinja_call call = {.self = operand, .arguments = arguments};
    const fm_jinja_node *argument = node->right;
    for (; argument != NULL && argument->kind != NODE_NAMED && argument->kind != NODE_SPREAD;
         argument = argument->next) {
        arguments[call.count++] = fm_jinja_evaluate(renderer, argument);
    }
    if (argument != NULL && argument->kind == NODE_SPREAD) {
        const fm_jinja_value more =
            fm_jinja_iterate(renderer, fm_jinja_evaluate(renderer, argument->left));
        const fm_jinja_value all =
            fm_jinja_calculate(renderer, OPERATION_ADD, fm_jinja_list(arguments, call.count), more);
        call.arguments = all.items;
        call.count = all.size;
        argument = argument->next;
    }
    call.named = argument == NULL ? fm_jinja_dict(NULL, 0) : evaluate_dict(renderer, argument);
    if (node->kind == NODE_FILTER) {
        if (node->builtin == NULL) {
            fm_jinja_stop(renderer, "the filter or test '%s' is not supported",
                          FM_SHOW(fm_jinja_span(node->value)));
        }
        return fm_jinja_call_builtin(renderer, node->builtin, call);
    }
    if (operand.kind == FM_JINJA_MACRO) {
        return call_macro(renderer, operand, &call);
    }
    if (operand.kind == FM_JINJA_UNDEFINED) {
        fm_jinja_stop(renderer, "the function or method '%s' is undefined, or is not supported",
                      FM_SHOW(fm_jinja_span(operand)));
    }
    if (operand.kind != FM_JINJA_FUNCTION) {
        fm_jinja_cannot(renderer, "call", operand);
    }
    call.self = operand.self == NULL ? fm_jinja_none() : *operand.self;
    return fm_jinja_call_builtin(renderer, operand.builtin, call);
}

static bool is_plain_string(fm_jinja_value value)
{
    return value.kind == FM_JINJA_STRING && !value.is_markup;
}

/*
 * While the operands are plain strings, they go straight on the stack. If all are, and the sum
 * `is_printed`, they stay there and the result is FM_JINJA_MISSING.
 */
static fm_jinja_value evaluate_sum(fm_jinja_renderer *renderer, const fm_jinja_node *operand,
                                   bool is_printed)
{
    fm_jinja_value sum = fm_jinja_evaluate(renderer, operand);
    if (is_plain_string(sum)) {
        const fm_jinja_mark mark = fm_jinja_begin(renderer);
        do {
            fm_jinja_add_string(renderer, sum);
            operand = operand->next;
        } while (operand != NULL && is_plain_string(sum = fm_jinja_evaluate(renderer, operand)));
        if (operand == NULL && is_printed) {
            renderer->run_floor = mark.outer_floor;
            return (fm_jinja_value){0};
        }
        const fm_jinja_value strings = fm_jinja_finish(renderer, mark);
        if (operand == NULL) {
            return strings;
        }
        sum = fm_jinja_calculate(renderer, OPERATION_ADD, strings, sum);
    }
    for (operand = operand->next; operand != NULL; operand = operand->next) {
        sum =
            fm_jinja_calculate(renderer, OPERATION_ADD, sum, fm_jinja_evaluate(renderer, operand));
    }
    return sum;
}

void fm_jinja_add_evaluated(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    if (node->kind == NODE_JOIN) {
        for (node = node->left; node != NULL; node = node->next) {
            fm_jinja_add_value(renderer, fm_jinja_evaluate(renderer, node));
        }
    } else {
        fm_jinja_add_value(renderer, node->kind == NODE_SUM
                                         ? evaluate_sum(renderer, node->left, true)
                                         : fm_jinja_evaluate(renderer, node));
    }
}

static bool evaluate_comparison(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    fm_jinja_value left = fm_jinja_evaluate(renderer, node->left);
    for (const fm_jinja_node *link = node->right; link != NULL; link = link->next) {
        const fm_jinja_value right = fm_jinja_evaluate(renderer, link->left);
        if (!fm_jinja_compare(renderer, link->operation, left, right)) {
            return false;
        }
        left = right;
    }
    return true;
}

/* The kinds that start by computing `left`. */
static fm_jinja_value evaluate_on(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    const fm_jinja_value left = fm_jinja_evaluate(renderer, node->left);
    switch (node->kind) {
    case NODE_ATTRIBUTE:
        return fm_jinja_attribute(renderer, left, node);
    case NODE_ITEM:
        return fm_jinja_item(renderer, left, fm_jinja_evaluate(renderer, node->right));
    case NODE_SLICE:
        return fm_jinja_slice(renderer, left, evaluate_list(renderer, node->right).items);
    case NODE_CHOICE:
        node = fm_jinja_is_true(left) ? node->right : node->other;
        return node == NULL ? fm_jinja_undefined(fm_span_of(""))
                            : fm_jinja_evaluate(renderer, node);
    case NODE_AND:
        return fm_jinja_is_true(left) ? fm_jinja_evaluate(renderer, node->right) : left;
    case NODE_OR:
        return fm_jinja_is_true(left) ? left : fm_jinja_evaluate(renderer, node->right);
    case NODE_NOT:
        return fm_jinja_boolean(!fm_jinja_is_true(left));
    case NODE_SIGN:
        if (!fm_jinja_is_number(left)) {
            fm_jinja_cannot(renderer, "put a sign before", left);
        }
        return fm_jinja_calculate(renderer, OPERATION_MULTIPLY, left,
                                  fm_jinja_integer(node->operation == OPERATION_ADD ? 1 : -1));
    default:
        return fm_jinja_calculate(renderer, node->operation, left,
                                  fm_jinja_evaluate(renderer, node->right));
    }
}

static fm_jinja_value evaluate_compound(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    switch (node->kind) {
    case NODE_LIST:
        return evaluate_list(renderer, node->left);
    case NODE_TUPLE:
        return fm_jinja_as(FM_JINJA_TUPLE, evaluate_list(renderer, node->left));
    case NODE_DICT:
        return evaluate_dict(renderer, node->left);
    case NODE_CALL:
    case NODE_FILTER:
        return evaluate_call(renderer, node);
    case NODE_BLOCK:
        return fm_jinja_capture(renderer, node->left,
                                fm_jinja_new_scope(renderer, renderer->scope));
    case NODE_SUM:
        return evaluate_sum(renderer, node->left, false);
    case NODE_JOIN: {
        const fm_jinja_mark mark = fm_jinja_begin(renderer);
        fm_jinja_add_evaluated(renderer, node);
        return fm_jinja_finish(renderer, mark);
    }
    case NODE_COMPARE:
        return fm_jinja_boolean(evaluate_comparison(renderer, node));
    default:
        return evaluate_on(renderer, node);
    }
}

fm_jinja_value fm_jinja_evaluate(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    if (node->kind <= NODE_VARIABLE) {
        renderer->steps_left--;
        return node->kind == NODE_LITERAL ? node->value : look_up(renderer, node);
    }
    fm_jinja_descend(renderer);
    const fm_jinja_value value = evaluate_compound(renderer, node);
    renderer->depth--;
    return value;
}
