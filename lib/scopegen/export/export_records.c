/* A record for each node. In a table, lists have spaces between and attributes are JSON text. */
#include "scopegen/export/export.h"
#include "json/write.h"

typedef struct {
    const fm_graph *graph;
    bool is_table;
    fm_buffer text;
    fm_buffer names;
} composer;

static void add_text(fm_buffer *out, const char *key, fm_span text)
{
    if (text.size > 0) {
        fm_json_add_key(out, key);
        fm_json_add_string(out, text);
    }
}

static void add_link(composer *record, const char *key, size_t index, size_t count, fm_edge edge)
{
    fm_buffer *out = &record->text;
    if (index == 0) {
        fm_json_add_key(out, key);
        fm_buffer_add(out, "[", !record->is_table);
    }
    fm_graph_add_edge_name(record->graph, edge, &record->names);
    const bool is_last = index + 1 == count;
    if (record->is_table && !is_last) {
        fm_buffer_add_byte(&record->names, ' ');
        return;
    }
    fm_json_add_string(out, fm_buffer_span(&record->names));
    fm_buffer_clear(&record->names);
    fm_buffer_add(out, is_last ? "]" : ",", !record->is_table);
}

static void add_node(composer *record, size_t number)
{
    const fm_graph *graph = record->graph;
    const fm_graph_node *node = &graph->nodes[number];
    const fm_operation *operation = node->operation;
    const fm_op_properties *properties = node->properties;
    fm_buffer *out = &record->text;
    fm_buffer_add_byte(out, '{');
    add_text(out, "name", graph->names.keys[number]);
    add_text(out, "op", operation->op);
    for (size_t i = 0; i < operation->input_count; i++) {
        add_link(record, "inputs", i, operation->input_count, graph->inputs[node->first_input + i]);
    }
    for (size_t i = 0; i < properties->after_count; i++) {
        add_link(record, "after", i, properties->after_count,
                 (fm_edge){properties->after[i], FM_NO_OUTPUT});
    }
    add_text(out, "device", properties->device);
    add_text(out, "kernel", properties->kernel);
    add_text(out, "xla_cluster", properties->xla_cluster);
    if (operation->attrs.size > 0) {
        fm_json_add_key(out, "attrs");
        (record->is_table ? fm_json_add_string : fm_buffer_add_span)(out, operation->attrs);
    }
    fm_buffer_add_byte(out, '}');
}

bool fm_graph_write_records(const fm_graph *graph, const fm_destination *destination,
                            fm_error *error)
{
    fm_destination filled = *destination;
    composer record = {.graph = graph};
    record.is_table = fm_format_is_table(
        filled.format != FM_FORMAT_UNKNOWN ? filled.format : fm_format_of_name(filled.path));
    if (record.is_table && filled.columns == NULL) {
        filled.columns = "name,op,inputs,after,device,kernel,xla_cluster,attrs";
    }
    fm_writer writer;
    bool ok = fm_writer_open(&writer, &filled, error);
    for (size_t i = graph->existing_count; ok && i < graph->names.count; i++) {
        fm_buffer_clear(&record.text);
        if (fm_writer_format(&writer) == FM_FORMAT_LINES) {
            fm_json_add_string(&record.text, graph->names.keys[i]);
        } else {
            add_node(&record, i);
        }
        ok = fm_buffer_check(&record.text, error) && fm_buffer_check(&record.names, error) &&
             fm_writer_put(&writer, fm_buffer_span(&record.text), error);
    }
    ok = ok && fm_writer_commit(&writer, error);
    fm_writer_close(&writer);
    fm_buffer_free(&record.text);
    fm_buffer_free(&record.names);
    return ok;
}
