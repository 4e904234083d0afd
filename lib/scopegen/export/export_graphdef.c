/* The graph as a GraphDef, in protobuf's JSON or text form. */
#include "scopegen/export/export.h"
#include "scopegen/steps/attribute.h"
#include "json/write.h"

/*
 * Below 22, TensorFlow takes a Placeholder's scalar shape for an unknown one. Later versions
 * withdraw ops, so the lowest loads the most.
 */
static const char producer[] = "22";

typedef struct {
    const fm_graph *graph;
    fm_graph_document document;
    fm_buffer name;
    fm_buffer compact;
    fm_scanner scanner;
} exporter;

static void add_inputs(exporter *job, fm_proto *proto, const fm_graph_node *node)
{
    const size_t data_count = node->operation->input_count;
    const size_t count = data_count + node->properties->after_count;
    if (count == 0) {
        return;
    }
    fm_proto_open_list(proto, "input");
    for (size_t i = 0; i < count; i++) {
        const fm_edge edge = i < data_count
                                 ? job->graph->inputs[node->first_input + i]
                                 : (fm_edge){node->properties->after[i - data_count], FM_NO_OUTPUT};
        fm_buffer_clear(&job->name);
        fm_buffer_add(&job->name, "^", i >= data_count);
        fm_graph_add_edge_name(job->graph, edge, &job->name);
        fm_proto_add_string(proto, "input", fm_buffer_span(&job->name));
    }
    fm_proto_close_list(proto);
}

static void add_text_attr(fm_proto *proto, const char *name, fm_span text)
{
    fm_proto_open_attr(proto, fm_span_of(name));
    fm_proto_add_bytes(proto, "s", text);
    fm_proto_close_attr(proto);
}

static void add_attrs(fm_proto *proto, const fm_graph_node *node)
{
    const fm_operation *operation = node->operation;
    const fm_signature *signature = operation->signature;
    const size_t type_count = signature == NULL ? 0 : signature->type_attr_count;
    const bool adds_kernel = node->properties->kernel.size > 0 && !operation->has_kernel;
    const bool adds_cluster = node->properties->xla_cluster.size > 0 && !operation->has_xla_cluster;
    if (type_count == 0 && operation->attrs.size == 0 && !adds_kernel && !adds_cluster) {
        return;
    }
    fm_proto_open_attrs(proto);
    for (size_t i = 0; i < type_count; i++) {
        fm_attribute_add_type(proto, signature->type_attrs[i], node->types[i]);
    }
    if (signature != NULL && signature->inputs.repeats.size > 0) {
        fm_proto_open_attr(proto, signature->inputs.repeats);
        fm_proto_add_int64(proto, "i",
                           (int64_t)(operation->input_count - signature->inputs.count + 1));
        fm_proto_close_attr(proto);
    }
    fm_proto_add_composed(proto, operation->attrs);
    if (adds_kernel) {
        add_text_attr(proto, "_kernel", node->properties->kernel);
    }
    if (adds_cluster) {
        add_text_attr(proto, "_XlaCluster", node->properties->xla_cluster);
    }
    fm_proto_close_attrs(proto);
}

static void add_node(exporter *job, fm_proto *proto, size_t number)
{
    const fm_graph_node *node = &job->graph->nodes[number];
    fm_proto_open(proto, "node");
    fm_proto_add_string(proto, "name", job->graph->names.keys[number]);
    fm_proto_add_string(proto, "op", node->operation->op);
    add_inputs(job, proto, node);
    if (node->properties->device.size > 0) {
        fm_proto_add_string(proto, "device", node->properties->device);
    }
    add_attrs(proto, node);
    fm_proto_close(proto);
}

static bool write_plain(exporter *job, fm_error *error)
{
    fm_buffer *out = &job->document.text;
    fm_proto proto = {.out = out, .syntax = job->graph->operations.syntax};
    const bool is_json = proto.syntax == FM_PROTO_JSON;
    fm_buffer_add(out, "{", is_json);
    fm_proto_open_list(&proto, "node");
    for (size_t i = job->graph->existing_count; i < job->graph->names.count; i++) {
        add_node(job, &proto, i);
        if (!fm_buffer_check(&job->name, error) ||
            !fm_graph_document_drain(&job->document, error)) {
            return false;
        }
    }
    fm_proto_close_list(&proto);
    fm_proto_open(&proto, "versions");
    fm_proto_add_literal(&proto, "producer", fm_span_of(producer));
    fm_proto_close(&proto);
    fm_buffer_add_text(out, is_json ? "}\n" : "");
    return true;
}

/* Indents one node at a time, so that the whole text is never held. */
static bool write_pretty(exporter *job, fm_error *error)
{
    fm_buffer *out = &job->document.text;
    const size_t first = job->graph->existing_count;
    fm_buffer_add_text(out, "{\n  \"node\": [");
    for (size_t i = first; i < job->graph->names.count; i++) {
        fm_proto element = {.out = &job->compact, .syntax = FM_PROTO_JSON, .lists = 1};
        fm_buffer_clear(&job->compact);
        add_node(job, &element, i);
        if (!fm_buffer_check(&job->name, error) || !fm_buffer_check(&job->compact, error)) {
            return false;
        }
        const fm_json *node = fm_json_parse(&job->scanner, fm_buffer_span(&job->compact), error);
        if (node == NULL) {
            return false;
        }
        fm_buffer_add_text(out, i == first ? "\n    " : ",\n    ");
        fm_json_add_pretty(out, node, 2);
        if (!fm_graph_document_drain(&job->document, error)) {
            return false;
        }
    }
    fm_buffer_add_format(out, "%s],\n  \"versions\": {\n    \"producer\": %s\n  }\n}\n",
                         job->graph->names.count > first ? "\n  " : "", producer);
    return true;
}

bool fm_graph_write_graphdef(const fm_graph *graph, const fm_destination *destination,
                             fm_error *error)
{
    exporter job = {.graph = graph};
    const bool is_pretty = destination->pretty && graph->operations.syntax == FM_PROTO_JSON;
    const bool ok = fm_output_open(&job.document.output, destination->path,
                                   &(fm_output_options){.level = destination->level}, error) &&
                    (is_pretty ? write_pretty : write_plain)(&job, error);
    fm_buffer_free(&job.name);
    fm_buffer_free(&job.compact);
    fm_scanner_free(&job.scanner);
    return fm_graph_document_close(&job.document, ok, graph, destination->reporter, error);
}
