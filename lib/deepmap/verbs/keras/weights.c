#include "deepmap/verbs/keras/weights.h"

#include <stdlib.h>

typedef struct {
    fm_job *job;
    fm_table names;
    fm_json_list layers; /* by the number of the name */
} layer_index;

static bool index_layers(layer_index *index, const fm_json *model, fm_error *error)
{
    const fm_json *layers = fm_keras_array(fm_keras_member(model, "config"), "layers");
    if (layers == NULL) {
        return true;
    }
    FM_JSON_EACH_ELEMENT(layer, layers) {
        const fm_json *name = fm_keras_setting(layer, "name");
        size_t number = 0;
        if (fm_json_is(name, FM_JSON_STRING) && !fm_keras_is_a(layer, FM_KERAS_MODELS) &&
            (!fm_table_add(&index->names, fm_json_string(name, &index->job->decoded), &number,
                           error) ||
             (number == index->layers.count && !fm_json_list_add(&index->layers, layer, error)))) {
            return false;
        }
    }
    return true;
}

/* TensorFlow.js knows the cells of a stack by their places. */
static size_t place_in_stack(const fm_json *layer, fm_span cell_name)
{
    const fm_json *cells = fm_keras_setting(fm_keras_setting(layer, "cell"), "cells");
    size_t place = 0;
    if (!fm_json_is(cells, FM_JSON_ARRAY)) {
        return FM_NONE;
    }
    FM_JSON_EACH_ELEMENT(cell, cells) {
        const fm_json *name = fm_keras_setting(cell, "name");
        if (fm_json_is(name, FM_JSON_STRING) && fm_json_string_is(name, cell_name)) {
            return place;
        }
        place++;
    }
    return FM_NONE;
}

static void add_name(const layer_index *index, const fm_json *string)
{
    fm_job *job = index->job;
    const fm_span whole = fm_json_string(string, &job->decoded);
    const fm_json *layer = NULL;
    fm_span layer_name = {0};
    fm_span owner = {0};
    fm_span last;
    fm_span rest = whole;
    fm_span_split(&rest, '/', &last);
    for (fm_span next; fm_span_split(&rest, '/', &next); last = next) {
        const size_t number = fm_table_find(&index->names, last);
        owner = last;
        if (number < index->layers.count) {
            layer = index->layers.items[number];
            layer_name = last;
        }
    }
    if (layer == NULL) {
        fm_json_add(&job->out, string);
        return;
    }
    fm_buffer *name = &job->scratch;
    fm_buffer_clear(name);
    const size_t place = place_in_stack(layer, owner);
    if (place != FM_NONE) {
        fm_buffer_add_span(name, layer_name);
        fm_buffer_add_format(name, "/RNNCell_%zu/", place);
    } else {
        fm_buffer_add_span(name, fm_span_between(layer_name.data, last.data));
    }
    const fm_json *inner =
        fm_keras_is_a(layer, "TimeDistributed") ? fm_keras_setting(layer, "layer") : layer;
    if (fm_keras_is_a(inner, "DepthwiseConv2D") && fm_span_is(last, "kernel")) {
        fm_buffer_add_text(name, "depthwise_");
    }
    fm_buffer_add_span(name, last);
    fm_json_add_string(&job->out, fm_buffer_span(name));
}

static void add_renamed(const layer_index *index, const fm_json *node)
{
    fm_buffer *out = &index->job->out;
    if (!fm_json_is_container(node)) {
        fm_json_add(out, node);
        return;
    }
    const bool is_object = node->type == FM_JSON_OBJECT;
    fm_buffer_add_byte(out, node->text[0]);
    for (const fm_json *child = node + 1; child < fm_json_after(node);
         child = fm_json_after(child)) {
        fm_buffer_add(out, ",", child > node + 1);
        const fm_json *key = is_object ? child++ : NULL;
        if (key != NULL) {
            fm_json_add(out, key);
            fm_buffer_add_byte(out, ':');
        }
        if (fm_string_is_among(key, "name") && child->type == FM_JSON_STRING) {
            add_name(index, child);
        } else {
            add_renamed(index, child);
        }
    }
    fm_buffer_add_byte(out, node->text[node->size - 1]);
}

bool fm_keras_add_manifest(fm_job *job, const fm_json *manifest, const fm_json *topology,
                           fm_error *error)
{
    layer_index index = {.job = job};
    bool ok = true;
    for (const fm_json *node = topology; ok && node < fm_json_after(topology); node++) {
        ok = !fm_keras_is_a(node, FM_KERAS_MODELS) || index_layers(&index, node, error);
    }
    if (ok) {
        add_renamed(&index, manifest);
    }
    fm_table_free(&index.names);
    free(index.layers.items);
    return ok;
}
