#include "scopegen/steps/build.h"

#include "scopegen/steps/step.h"
#include "text/spelling.h"
#include "json/scan.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A few steps can ask for billions: a long list of inputs repeated, or one that grows. */
    MOST_LINKS = 50000000,
};

/* All that is in force for a step. */
typedef struct {
    fm_name_scope names;
    const fm_op_properties *properties;
    fm_span op_name;
    bool exact;
} context;

typedef struct {
    size_t node;   /* FM_NONE if it labels none */
    context scope; /* its properties are NULL if it labels none */
} label;

typedef struct {
    fm_graph *graph;
    const fm_script *script;
    fm_step_tree tree;
    fm_table label_names;
    label *labels;
    size_t label_capacity;
    uint32_t *marks; /* for each node, the last list of control dependencies that it was put in */
    size_t mark_count;
    size_t mark_capacity;
    uint32_t last_mark;
    size_t link_total;
    bool uses_existing;
    const char *fault; /* the origin of the step being run */
} builder;

static label *add_label(builder *build, fm_span id, fm_error *error)
{
    const size_t known = build->label_names.count;
    size_t number = 0;
    if (!FM_MAKE_ROOM(build->labels, build->label_capacity, known + 1, error)) {
        return NULL;
    }
    build->labels[known] = (label){.node = FM_NONE};
    return fm_table_add(&build->label_names, id, &number, error) ? &build->labels[number] : NULL;
}

static const label *find_label(const builder *build, fm_span id, fm_error *error)
{
    const size_t number = fm_table_find(&build->label_names, id);
    if (number != FM_NONE) {
        return &build->labels[number];
    }
    fm_spelling spelling = {.word = id};
    for (size_t i = 0; i < build->label_names.count; i++) {
        fm_spelling_offer(&spelling, build->label_names.keys[i]);
    }
    fm_fail(error, "unknown label '@%s'", FM_SHOW(id));
    if (fm_spelling_is_close(&spelling)) {
        fm_error_append(error, "; did you mean '@%s'?", FM_SHOW(spelling.nearest));
    } else if (fm_table_find(&build->graph->names, id) != FM_NONE) {
        fm_error_append(error, "; for the node, write '%s'", FM_SHOW(id));
    } else {
        fm_error_append(error, "; give an earlier step that 'id'");
    }
    return NULL;
}

static bool ends_in_part(fm_span name, fm_span part)
{
    return name.size > part.size && name.data[name.size - part.size - 1] == '/' &&
           fm_span_equal(fm_span_after(name, name.size - part.size), part);
}

static bool refuse_input(const builder *build, fm_span name, fm_error *error)
{
    fm_fail(error, "unknown input '%s'", FM_SHOW(name));
    if (fm_table_find(&build->label_names, name) != FM_NONE) {
        fm_error_append(error, "; did you mean '@%s'?", FM_SHOW(name));
        return false;
    }
    const fm_table *names = &build->graph->names;
    fm_spelling spelling = {.word = name};
    for (size_t i = names->count; i-- > 0;) {
        if (ends_in_part(names->keys[i], name)) {
            fm_error_append(error, "; did you mean '%s'?", FM_SHOW(names->keys[i]));
            return false;
        }
        fm_spelling_offer(&spelling, names->keys[i]);
    }
    fm_spelling_suggest(&spelling, error);
    if (!fm_spelling_is_close(&spelling)) {
        fm_error_append(error, "; give the full name or the @label of an earlier node");
    }
    return false;
}

static bool resolve(builder *build, const fm_node_link *link, uint32_t *node, fm_error *error)
{
    const label *found = link->is_label ? find_label(build, link->target, error) : NULL;
    if (link->is_label && found == NULL) {
        return false;
    }
    const size_t number =
        link->is_label ? found->node : fm_table_find(&build->graph->names, link->target);
    if (number == FM_NONE && link->is_label) {
        return fm_fail(error, "'@%s' labels no node; put the 'id' on a step that makes one",
                       FM_SHOW(link->target));
    }
    if (number == FM_NONE) {
        return refuse_input(build, link->target, error);
    }
    build->uses_existing |= number < build->graph->existing_count;
    *node = (uint32_t)number;
    return true;
}

static bool count_links(builder *build, size_t more, fm_error *error)
{
    build->link_total += more;
    return build->link_total <= MOST_LINKS ||
           fm_fail(error,
                   "this passes the limit of %d inputs and control dependencies; build the graph "
                   "in parts",
                   MOST_LINKS);
}

/* Replaces the list with one that also has the step's links of this kind, each node once. */
static bool add_after(builder *build, const fm_build_step *step, fm_link_kind kind,
                      fm_op_properties *properties, fm_error *error)
{
    const size_t most = properties->after_count + step->link_count;
    const size_t node_count = build->graph->names.count;
    if (!count_links(build, most, error)) {
        return false;
    }
    uint32_t *after = fm_arena_allocate(&build->graph->arena, most * sizeof *after);
    if (after == NULL || !FM_RESERVE(build->marks, build->mark_capacity, node_count)) {
        return fm_fail_memory(error);
    }
    while (build->mark_count < node_count) {
        build->marks[build->mark_count++] = 0;
    }
    const uint32_t mark = ++build->last_mark;
    for (size_t i = 0; i < properties->after_count; i++) {
        after[i] = properties->after[i];
        build->marks[after[i]] = mark;
    }
    properties->after = after;
    for (size_t i = 0; i < step->link_count; i++) {
        const fm_node_link *link = &build->tree.links[step->first_link + i];
        uint32_t node = 0;
        if (link->kind != kind) {
            continue;
        }
        if (!resolve(build, link, &node, error)) {
            return false;
        }
        if (build->marks[node] != mark) {
            build->marks[node] = mark;
            after[properties->after_count++] = node;
        }
    }
    return true;
}

/* Points `properties` to a copy, and returns that or NULL. */
static fm_op_properties *copy_properties(builder *build, const fm_op_properties **properties,
                                         fm_error *error)
{
    fm_op_properties *copy = fm_arena_allocate(&build->graph->arena, sizeof *copy);
    if (copy == NULL) {
        fm_fail_memory(error);
        return NULL;
    }
    *copy = **properties;
    *properties = copy;
    return copy;
}

static fm_span given_or(fm_span given, fm_span inherited)
{
    return given.data != NULL ? given : inherited;
}

static bool set_properties(builder *build, const fm_build_step *step, context *here,
                           fm_error *error)
{
    here->op_name = given_or(step->name, here->op_name);
    here->exact = step->sets_exact ? step->exact : here->exact;
    if (step->device.data == NULL && step->kernel.data == NULL && step->xla_cluster.data == NULL &&
        !step->has_after && !step->clear_after) {
        return true;
    }
    fm_op_properties *properties = copy_properties(build, &here->properties, error);
    if (properties == NULL) {
        return false;
    }
    properties->device = given_or(step->device, properties->device);
    properties->kernel = given_or(step->kernel, properties->kernel);
    properties->xla_cluster = given_or(step->xla_cluster, properties->xla_cluster);
    properties->after_count = step->clear_after ? 0 : properties->after_count;
    return !step->has_after || add_after(build, step, FM_LINK_AFTER, properties, error);
}

/* Turns the enclosing step's context into this step's. */
static bool enter(builder *build, const fm_build_step *step, context *here, fm_error *error)
{
    if (step->in.data != NULL) {
        const label *found = find_label(build, step->in, error);
        if (found == NULL) {
            return false;
        }
        if (found->scope.properties == NULL) {
            return fm_fail(error, "'@%s' labels no scope; put the 'id' on a step that opens one",
                           FM_SHOW(step->in));
        }
        *here = found->scope;
    }
    if ((step->scope.data != NULL &&
         !fm_namer_open_scope(&build->graph->namer, &here->names, step->scope, error)) ||
        !set_properties(build, step, here, error)) {
        return false;
    }
    if (step->id.data != NULL && (step->scope.data != NULL || step->operation == NULL)) {
        label *named = add_label(build, step->id, error);
        if (named == NULL) {
            return false;
        }
        named->scope = *here;
    }
    return true;
}

static bool take_name(builder *build, const fm_build_step *step, const context *here, fm_span *full,
                      fm_error *error)
{
    fm_namer *namer = &build->graph->namer;
    const fm_span name =
        here->op_name.size > 0 || step->operation != NULL ? here->op_name : step->default_name;
    if (here->exact) {
        *full = name;
        return (name.size > 0 || fm_fail(error, "'exact' needs a 'name'; add one")) &&
               fm_namer_check(name, error) && fm_namer_pin(namer, name, error);
    }
    if (here->op_name.size > 0) {
        /* Keras counts only default names, so these would run into one that was reserved. */
        const bool pins = step->reserves && namer->rules == FM_RULES_KERAS;
        return fm_namer_take(namer, &here->names, name, full, error) &&
               (!pins || fm_namer_pin(namer, *full, error));
    }
    if (step->default_name.size == 0) {
        return fm_fail(error, "there is no name to reserve; give one, as in \"reserve\":\"W\"");
    }
    return fm_namer_take_default(namer, &here->names, step->default_name, full, error);
}

static bool add_inputs(builder *build, const fm_build_step *step, fm_graph_node *node,
                       fm_error *error)
{
    fm_graph *graph = build->graph;
    const size_t count = step->operation->input_count;
    if (!count_links(build, count, error) ||
        !FM_MAKE_ROOM(graph->inputs, graph->input_capacity, graph->input_count + count, error)) {
        return false;
    }
    node->first_input = (uint32_t)graph->input_count;
    for (size_t i = 0; i < step->link_count; i++) {
        const fm_node_link *link = &build->tree.links[step->first_link + i];
        fm_edge edge = {0, link->output};
        if (link->kind != FM_LINK_INPUT) {
            continue;
        }
        if (!resolve(build, link, &edge.node, error)) {
            return false;
        }
        graph->inputs[graph->input_count++] = edge;
    }
    if (!step->has_own_after) {
        return true;
    }
    fm_op_properties *own = copy_properties(build, &node->properties, error);
    return own != NULL && add_after(build, step, FM_LINK_OWN_AFTER, own, error);
}

static bool refuse_duplicate(const builder *build, size_t earlier, fm_error *error)
{
    const fm_graph *graph = build->graph;
    const char *origin = graph->nodes[earlier].operation->origin;
    fm_fail(error, "duplicate name '%s': ", FM_SHOW(graph->names.keys[earlier]));
    if (origin == NULL) {
        fm_error_append(error, "the existing graph has it");
    } else {
        const fm_step_place place = fm_script_place(build->script, origin);
        fm_error_append(error, "%sstep %s (%s:%" PRIu64 ") made it first",
                        origin == build->fault ? "an earlier repeat of " : "", place.path,
                        place.source, place.line);
    }
    fm_error_append(error, "; rename the node or its scope");
    return false;
}

static bool make_node(builder *build, const fm_build_step *step, const context *here,
                      fm_error *error)
{
    fm_graph *graph = build->graph;
    fm_graph_node node = {.operation = step->operation, .properties = here->properties};
    const size_t known = graph->names.count;
    size_t number = 0;
    fm_span name;
    if (!take_name(build, step, here, &name, error) || !add_inputs(build, step, &node, error) ||
        (graph->operations.syntax != FM_PROTO_NONE && !fm_graph_infer_types(graph, &node, error)) ||
        !fm_graph_add(graph, name, &node, &number, error)) {
        return false;
    }
    if (number < known) {
        return refuse_duplicate(build, number, error);
    }
    if (step->id.data == NULL) {
        return true;
    }
    label *named = add_label(build, step->id, error);
    if (named != NULL) {
        named->node = number;
    }
    return named != NULL;
}

static bool run_step(builder *build, const fm_build_step *step, const context *outer,
                     fm_error *error)
{
    for (uint64_t round = 0; round < step->repeat; round++) {
        context here = *outer;
        fm_span reserved;
        build->fault = step->origin;
        if (!enter(build, step, &here, error) ||
            (step->reserves && !take_name(build, step, &here, &reserved, error)) ||
            (step->operation != NULL && !make_node(build, step, &here, error))) {
            return false;
        }
        for (const fm_build_step *inner = step + 1; inner < step + step->extent;
             inner += inner->extent) {
            if (!run_step(build, inner, &here, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool run_script(builder *build, fm_scanner *scanner, fm_error *error)
{
    static const fm_op_properties none = {0};
    const context root = {.properties = &none};
    for (size_t i = 0; i < build->script->count; i++) {
        const fm_json *json = fm_json_parse(scanner, fm_script_step(build->script, i), error);
        if (json == NULL) {
            return false;
        }
        if (!fm_step_tree_read(&build->tree, json, error)) {
            return fm_script_locate(build->script, build->tree.fault, error);
        }
        if (!run_step(build, build->tree.steps, &root, error)) {
            return fm_script_locate(build->script, build->fault, error);
        }
    }
    return true;
}

bool fm_graph_build(fm_graph *graph, const fm_script *script, fm_reporter *reporter,
                    fm_error *error)
{
    builder build = {.graph = graph, .script = script, .tree.graph = graph};
    fm_scanner scanner = {0};
    const bool ok = run_script(&build, &scanner, error);
    if (ok && build.uses_existing && graph->operations.syntax != FM_PROTO_NONE) {
        fm_report(reporter, FM_NOTE, NULL, 0,
                  "only the new nodes are written; they load together with the existing graph");
    }
    fm_scanner_free(&scanner);
    fm_step_tree_free(&build.tree);
    fm_table_free(&build.label_names);
    free(build.labels);
    free(build.marks);
    return ok;
}
