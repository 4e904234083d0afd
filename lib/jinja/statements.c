/* Runs statements. A loop's body, a macro and a block each have their own scope; `if` has none. */
#include "jinja/renderer.h"

typedef enum {
    GO_ON,
    BREAK,
    CONTINUE,
} outcome;

static outcome run(fm_jinja_renderer *renderer, const fm_jinja_node *node);

fm_jinja_scope *fm_jinja_new_scope(fm_jinja_renderer *renderer, fm_jinja_scope *outer)
{
    fm_jinja_scope *scope = fm_jinja_allocate(renderer, 1, sizeof *scope);
    *scope = (fm_jinja_scope){.outer = outer};
    return scope;
}

void fm_jinja_bind(fm_jinja_renderer *renderer, fm_jinja_scope *scope, size_t name,
                   fm_jinja_value value)
{
    if (scope == NULL) {
        renderer->globals[name] = value;
        return;
    }
    fm_jinja_binding **link = &scope->bindings;
    for (; *link != NULL && (*link)->name != name; link = &(*link)->next) {
        renderer->steps_left--;
    }
    if (*link == NULL) {
        *link = fm_jinja_allocate(renderer, 1, sizeof **link);
        **link = (fm_jinja_binding){.name = name};
    }
    (*link)->value = value;
}

static void assign(fm_jinja_renderer *renderer, fm_jinja_scope *scope, const fm_jinja_node *target,
                   fm_jinja_value value)
{
    if (target->kind == NODE_VARIABLE) {
        fm_jinja_bind(renderer, scope, target->name, value);
    } else if (target->kind == NODE_ATTRIBUTE) {
        const fm_jinja_value object = fm_jinja_evaluate(renderer, target->left);
        if (object.kind != FM_JINJA_NAMESPACE) {
            fm_jinja_cannot(renderer, "set an attribute of", object);
        }
        fm_jinja_bind(renderer, object.scope, target->name, value);
    } else {
        const fm_jinja_value list = fm_jinja_iterate(renderer, value);
        size_t count = 0;
        for (target = target->left; target != NULL && count < list.size; target = target->next) {
            fm_jinja_spend(renderer, 1);
            assign(renderer, scope, target, list.items[count++]);
        }
        if (target != NULL || count < list.size) {
            fm_jinja_stop(renderer, "there are too %s values to unpack",
                          target != NULL ? "few" : "many");
        }
    }
}

static outcome run_in(fm_jinja_renderer *renderer, const fm_jinja_node *statements,
                      fm_jinja_scope *scope)
{
    fm_jinja_scope *before = renderer->scope;
    renderer->scope = scope;
    const outcome result = run(renderer, statements);
    renderer->scope = before;
    return result;
}

fm_jinja_value fm_jinja_capture(fm_jinja_renderer *renderer, const fm_jinja_node *statements,
                                fm_jinja_scope *scope)
{
    const uint32_t line = renderer->line;
    const fm_jinja_mark mark = fm_jinja_begin(renderer);
    run_in(renderer, statements, scope);
    renderer->line = line;
    return fm_jinja_finish(renderer, mark);
}

const fm_jinja_value *fm_jinja_loop_item(fm_jinja_renderer *renderer, fm_jinja_loop *loop,
                                         size_t index)
{
    if (loop->condition == NULL) {
        return index < loop->count ? &loop->source.items[index] : NULL;
    }
    fm_jinja_scope *before = renderer->scope;
    renderer->scope = loop->trial;
    while (loop->count <= index && loop->tried < loop->source.size) {
        const fm_jinja_value item = loop->source.items[loop->tried++];
        assign(renderer, loop->trial, loop->target, item);
        if (fm_jinja_is_true(fm_jinja_evaluate(renderer, loop->condition))) {
            loop->kept[loop->count++] = item;
        }
    }
    renderer->scope = before;
    return index < loop->count ? &loop->kept[index] : NULL;
}

static outcome run_loop(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    const fm_jinja_node *sequence = node->left->next;
    fm_jinja_loop *loop = fm_jinja_allocate(renderer, 1, sizeof *loop);
    *loop = (fm_jinja_loop){
        .target = node->left,
        .condition = sequence->next,
        .source = fm_jinja_iterate(renderer, fm_jinja_evaluate(renderer, sequence)),
    };
    if (loop->condition == NULL) {
        loop->count = loop->source.size;
    } else {
        loop->trial = fm_jinja_new_scope(renderer, renderer->scope);
        loop->kept = fm_jinja_allocate(renderer, loop->source.size, sizeof *loop->kept);
    }
    fm_jinja_scope *scope = fm_jinja_new_scope(renderer, renderer->scope);
    bool has_ended_once = false; /* Jinja runs `else` unless the body has reached its end */
    const fm_jinja_value *item = NULL;
    for (size_t i = 0; (item = fm_jinja_loop_item(renderer, loop, i)) != NULL; i++) {
        for (fm_jinja_binding *binding = scope->bindings; binding != NULL;
             binding = binding->next) {
            binding->value.kind = FM_JINJA_MISSING;
            renderer->steps_left--;
        }
        loop->index = i;
        assign(renderer, scope, loop->target, *item);
        fm_jinja_bind(renderer, scope, renderer->template->loop_name,
                      (fm_jinja_value){.kind = FM_JINJA_LOOP, .loop = loop});
        const outcome result = run_in(renderer, node->right, scope);
        if (result == BREAK) {
            break;
        }
        has_ended_once |= result == GO_ON;
    }
    return has_ended_once || node->other == NULL
               ? GO_ON
               : run_in(renderer, node->other, fm_jinja_new_scope(renderer, renderer->scope));
}

static outcome run_if(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    while (!fm_jinja_is_true(fm_jinja_evaluate(renderer, node->left))) {
        node = node->other;
        if (node == NULL) {
            return GO_ON;
        }
        if (node->kind != NODE_IF || node->next != NULL) {
            return run(renderer, node);
        }
        renderer->line = node->line;
    }
    return run(renderer, node->right);
}

static outcome run_with(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    fm_jinja_scope *scope = fm_jinja_new_scope(renderer, renderer->scope);
    for (const fm_jinja_node *set = node->left; set != NULL; set = set->next) {
        assign(renderer, scope, set->left, fm_jinja_evaluate(renderer, set->right));
    }
    return run_in(renderer, node->right, scope);
}

static outcome run(fm_jinja_renderer *renderer, const fm_jinja_node *node)
{
    outcome result = GO_ON;
    fm_jinja_descend(renderer);
    for (; node != NULL && result == GO_ON; node = node->next) {
        renderer->line = node->line;
        renderer->steps_left--;
        switch (node->kind) {
        case NODE_PRINT:
            fm_jinja_add_evaluated(renderer, node->left);
            break;
        case NODE_IF:
            result = run_if(renderer, node);
            break;
        case NODE_FOR:
            result = run_loop(renderer, node);
            break;
        case NODE_SET:
            assign(renderer, renderer->scope, node->left, fm_jinja_evaluate(renderer, node->right));
            break;
        case NODE_MACRO:
            fm_jinja_bind(
                renderer, renderer->scope, node->name,
                (fm_jinja_value){.kind = FM_JINJA_MACRO, .scope = renderer->scope, .macro = node});
            break;
        case NODE_WITH:
            result = run_with(renderer, node);
            break;
        default:
            result = node->kind == NODE_BREAK ? BREAK : CONTINUE;
        }
    }
    renderer->depth--;
    return result;
}

void fm_jinja_run_template(fm_jinja_renderer *renderer)
{
    const fm_table *names = &renderer->template->names;
    renderer->globals = fm_jinja_allocate(renderer, names->count, sizeof *renderer->globals);
    memset(renderer->globals, 0, names->count * sizeof *renderer->globals);
    for (size_t i = 0; i < renderer->request->variable_count; i++) {
        const fm_jinja_member *variable = &renderer->request->variables[i];
        const size_t name = fm_table_find(names, fm_jinja_span(variable->key));
        if (name != FM_NONE) {
            renderer->globals[name] = variable->value;
        }
    }
    run(renderer, renderer->template->body);
}
