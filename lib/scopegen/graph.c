#include "scopegen/graph.h"

#include "scopegen/graphdef.h"
#include "text/number.h"
#include "json/value.h"

#include <stdlib.h>

bool fm_graph_add(fm_graph *graph, fm_span name, const fm_graph_node *node, size_t *number,
                  fm_error *error)
{
    if (!FM_RESERVE(graph->nodes, graph->node_capacity, graph->names.count + 1)) {
        return fm_fail_memory(error);
    }
    graph->nodes[graph->names.count] = *node;
    return fm_table_add(&graph->names, name, number, error);
}

static bool preload_node(fm_graph *graph, const fm_json *json, fm_buffer *scratch, fm_error *error)
{
    fm_span text;
    if (!fm_graphdef_text(json, "op", scratch, &text, error)) {
        return false;
    }
    fm_graph_node node = {.operation = fm_operations_adopt(&graph->operations, text,
                                                           fm_json_get(json, "attr"), error)};
    if (node.operation == NULL || !fm_graphdef_text(json, "name", scratch, &text, error)) {
        return false;
    }
    if (text.size == 0) {
        return fm_fail(error,
                       "this node has no name; see what else is wrong with 'scopegen check'");
    }
    const fm_signature *signature = node.operation->signature;
    for (size_t i = 0; signature != NULL && i < signature->type_attr_count; i++) {
        const fm_element_type *given = node.operation->given[i];
        node.types[i] = given != NULL ? given : signature->defaults[i];
    }
    size_t number = 0;
    return fm_graph_add(graph, text, &node, &number, error) &&
           fm_namer_pin(&graph->namer, text, error) &&
           fm_namer_pin_scopes(&graph->namer, text, error);
}

static bool preload_nodes(void *context, const fm_graphdef *graphdef, fm_error *error)
{
    fm_buffer scratch = {0};
    bool ok = true;
    FM_JSON_EACH_ELEMENT(node, graphdef->nodes) {
        const fm_span before = fm_span_between(graphdef->text, node->text);
        ok = ok &&
             (preload_node(context, node, &scratch, error) ||
              fm_failed_at(error, graphdef->source, graphdef->line + fm_span_count(before, '\n')));
    }
    fm_buffer_free(&scratch);
    return ok;
}

bool fm_graph_preload(fm_graph *graph, const char *path, uint64_t max_record, fm_error *error)
{
    fm_reporter uncounted = {0};
    const fm_input input = {
        .paths = &path, .path_count = 1, .max_record = max_record, .reporter = &uncounted};
    const bool ok = fm_graphdef_read(&input, preload_nodes, graph, error);
    graph->existing_count = graph->names.count;
    return ok;
}

void fm_graph_add_edge_name(const fm_graph *graph, fm_edge edge, fm_buffer *out)
{
    fm_buffer_add_span(out, graph->names.keys[edge.node]);
    if (edge.output != FM_NO_OUTPUT) {
        fm_buffer_add_byte(out, ':');
        fm_add_signed(out, edge.output);
    }
}

fm_span fm_split_output(fm_span input, int32_t *output)
{
    const size_t colon = fm_span_find(input, ':');
    uint64_t number = 0;
    const bool has_output = colon != FM_NONE &&
                            fm_parse_unsigned(fm_span_after(input, colon + 1), &number) &&
                            number <= INT32_MAX;
    *output = has_output ? (int32_t)number : FM_NO_OUTPUT;
    return has_output ? (fm_span){input.data, colon} : input;
}

void fm_graph_free(fm_graph *graph)
{
    fm_namer_free(&graph->namer);
    fm_operations_free(&graph->operations);
    fm_table_free(&graph->names);
    free(graph->nodes);
    free(graph->inputs);
    fm_arena_free(&graph->arena);
    *graph = (fm_graph){0};
}
