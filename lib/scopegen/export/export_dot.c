/*
 * The graph for Graphviz. Clusters follow the slashes in the names, so a scope that was entered
 * twice is drawn once. Existing nodes that are used, and control dependencies, are dashed.
 */
#include "scopegen/export/export.h"

#include "text/number.h"
#include "text/utf8.h"

#include <stdlib.h>

enum {
    MOST_INDENTS = 20,
    LONGEST_LABEL_LINE = 1000, /* Graphviz refuses a string of 16 KiB */
};

/* Its nodes and inner clusters are linked lists, ended by FM_NONE. The root is cluster 0. */
typedef struct {
    size_t first_node;
    size_t first_inner;
    size_t next;
} cluster;

typedef struct {
    const fm_graph *graph;
    fm_graph_document document;
    fm_table keys; /* of the clusters: the outer one's number, then the label */
    cluster *clusters;
    size_t capacity;
    size_t *next_node; /* at first, each node's cluster, or FM_NONE if it is not drawn */
    fm_buffer key;
} drawing;

static bool find_cluster(drawing *dot, size_t outer, fm_span label, size_t *number, fm_error *error)
{
    fm_buffer_clear(&dot->key);
    fm_buffer_add(&dot->key, &outer, sizeof outer);
    fm_buffer_add_span(&dot->key, label);
    if (dot->key.failed || !FM_RESERVE(dot->clusters, dot->capacity, dot->keys.count + 1)) {
        return fm_fail_memory(error);
    }
    dot->clusters[dot->keys.count] = (cluster){FM_NONE, FM_NONE, FM_NONE};
    return fm_table_add(&dot->keys, fm_buffer_span(&dot->key), number, error);
}

/* An existing node's name may be of any length, and clusters are drawn by recursion. */
static size_t prefix_size(fm_span name)
{
    const char *slash = memrchr(name.data, '/', FM_MIN(name.size - 1, (size_t)FM_LONGEST_OP_NAME));
    return slash == NULL ? 0 : (size_t)(slash - name.data) + 1;
}

static bool place_node(drawing *dot, size_t node, fm_error *error)
{
    const fm_span name = dot->graph->names.keys[node];
    size_t *place = &dot->next_node[node];
    fm_span label;
    for (fm_span rest = {name.data, prefix_size(name)};
         rest.size > 0 && fm_span_split(&rest, '/', &label);) {
        if (!find_cluster(dot, *place, label, place, error)) {
            return false;
        }
    }
    return true;
}

static void mark_drawn_nodes(drawing *dot)
{
    const fm_graph *graph = dot->graph;
    for (size_t i = 0; i < graph->names.count; i++) {
        dot->next_node[i] = i < graph->existing_count ? FM_NONE : 0;
    }
    for (size_t i = 0; i < graph->input_count; i++) {
        dot->next_node[graph->inputs[i].node] = 0;
    }
    for (size_t i = graph->existing_count; i < graph->names.count; i++) {
        const fm_op_properties *properties = graph->nodes[i].properties;
        for (size_t j = 0; j < properties->after_count; j++) {
            dot->next_node[properties->after[j]] = 0;
        }
    }
}

static bool arrange(drawing *dot, fm_error *error)
{
    const size_t count = dot->graph->names.count;
    size_t root = 0;
    dot->next_node = fm_allocate(count, sizeof *dot->next_node, error);
    if (dot->next_node == NULL || !find_cluster(dot, FM_NONE, fm_span_of(""), &root, error)) {
        return false;
    }
    mark_drawn_nodes(dot);
    for (size_t i = 0; i < count; i++) {
        if (dot->next_node[i] != FM_NONE && !place_node(dot, i, error)) {
            return false;
        }
    }
    /* The lists are linked from the back, so that they run in the order of making. */
    for (size_t i = count; i-- > 0;) {
        if (dot->next_node[i] != FM_NONE) {
            cluster *home = &dot->clusters[dot->next_node[i]];
            dot->next_node[i] = home->first_node;
            home->first_node = i;
        }
    }
    for (size_t i = dot->keys.count - 1; i > 0; i--) {
        size_t outer = 0;
        memcpy(&outer, dot->keys.keys[i].data, sizeof outer);
        dot->clusters[i].next = dot->clusters[outer].first_inner;
        dot->clusters[outer].first_inner = i;
    }
    return true;
}

/* Graphviz reads backslash escapes and HTML entities in a label. */
static void add_escaped(fm_buffer *out, fm_span text, size_t most)
{
    const size_t start = out->size;
    while (text.size > 0 && out->size - start < most) {
        uint32_t code = 0;
        const size_t size = fm_utf8_decode(text, &code);
        if (size == 0 || code < ' ' || code == 0x7f) {
            fm_buffer_add_format(out, "\\\\x%02x", (unsigned char)text.data[0]);
        } else if (code == '&') {
            fm_buffer_add_text(out, "&amp;");
        } else {
            fm_buffer_add(out, "\\", code == '"' || code == '\\');
            fm_buffer_add(out, text.data, size);
        }
        text = fm_span_after(text, FM_MAX(size, (size_t)1));
    }
    fm_buffer_add_text(out, text.size > 0 ? "..." : "");
}

static void add_id(drawing *dot, size_t node)
{
    fm_buffer_add_byte(&dot->document.text, '"');
    add_escaped(&dot->document.text, dot->graph->names.keys[node], SIZE_MAX);
    fm_buffer_add_byte(&dot->document.text, '"');
}

static void start_line(fm_buffer *out, size_t depth, const char *text)
{
    for (size_t i = 0; i < FM_MIN(depth, (size_t)MOST_INDENTS); i++) {
        fm_buffer_add_text(out, "  ");
    }
    fm_buffer_add_text(out, text);
}

static void add_node(drawing *dot, size_t number, size_t depth)
{
    fm_buffer *out = &dot->document.text;
    const fm_graph_node *node = &dot->graph->nodes[number];
    const bool is_existing = number < dot->graph->existing_count;
    const fm_span name = dot->graph->names.keys[number];
    const fm_span last_part = fm_span_after(name, prefix_size(name));
    start_line(out, depth, "");
    add_id(dot, number);
    fm_buffer_add_text(out, " [label=\"");
    add_escaped(out, last_part, LONGEST_LABEL_LINE);
    if (!fm_span_equal(last_part, node->operation->op)) {
        fm_buffer_add_text(out, "\\n");
        add_escaped(out, node->operation->op, LONGEST_LABEL_LINE);
    }
    if (!is_existing && node->properties->device.size > 0) {
        fm_buffer_add_text(out, "\\n");
        add_escaped(out, node->properties->device, LONGEST_LABEL_LINE);
    }
    fm_buffer_add_text(out, is_existing ? "\", style=dashed];\n" : "\"];\n");
}

static bool draw_cluster(drawing *dot, size_t number, size_t depth, fm_error *error)
{
    fm_buffer *out = &dot->document.text;
    for (size_t node = dot->clusters[number].first_node; node != FM_NONE;
         node = dot->next_node[node]) {
        add_node(dot, node, depth);
        if (!fm_graph_document_drain(&dot->document, error)) {
            return false;
        }
    }
    for (size_t inner = dot->clusters[number].first_inner; inner != FM_NONE;
         inner = dot->clusters[inner].next) {
        start_line(out, depth, "subgraph cluster_");
        fm_add_unsigned(out, inner);
        fm_buffer_add_text(out, " {\n");
        start_line(out, depth + 1, "label=\"");
        add_escaped(out, fm_span_after(dot->keys.keys[inner], sizeof(size_t)), LONGEST_LABEL_LINE);
        fm_buffer_add_text(out, "\";\n");
        if (!draw_cluster(dot, inner, depth + 1, error)) {
            return false;
        }
        start_line(out, depth, "}\n");
    }
    return true;
}

static void add_edge(drawing *dot, fm_edge from, size_t to, bool is_control)
{
    fm_buffer *out = &dot->document.text;
    start_line(out, 1, "");
    add_id(dot, from.node);
    fm_buffer_add_text(out, " -> ");
    add_id(dot, to);
    if (from.output > 0) {
        fm_buffer_add_format(out, " [label=\"%d\"]", from.output);
    }
    fm_buffer_add_text(out, is_control ? " [style=dashed];\n" : ";\n");
}

static bool draw(drawing *dot, fm_error *error)
{
    const fm_graph *graph = dot->graph;
    fm_buffer_add_text(&dot->document.text, "digraph {\n  node [shape=box];\n");
    bool ok = draw_cluster(dot, 0, 1, error);
    for (size_t i = graph->existing_count; ok && i < graph->names.count; i++) {
        const fm_graph_node *node = &graph->nodes[i];
        for (size_t j = 0; j < node->operation->input_count; j++) {
            add_edge(dot, graph->inputs[node->first_input + j], i, false);
        }
        for (size_t j = 0; j < node->properties->after_count; j++) {
            add_edge(dot, (fm_edge){node->properties->after[j], FM_NO_OUTPUT}, i, true);
        }
        ok = fm_graph_document_drain(&dot->document, error);
    }
    fm_buffer_add_text(&dot->document.text, "}\n");
    return ok;
}

bool fm_graph_write_dot(const fm_graph *graph, const fm_destination *destination, fm_error *error)
{
    drawing dot = {.graph = graph};
    const bool ok = arrange(&dot, error) &&
                    fm_output_open(&dot.document.output, destination->path,
                                   &(fm_output_options){.level = destination->level}, error) &&
                    draw(&dot, error);
    fm_table_free(&dot.keys);
    free(dot.clusters);
    free(dot.next_node);
    fm_buffer_free(&dot.key);
    return fm_graph_document_close(&dot.document, ok, graph, destination->reporter, error);
}
