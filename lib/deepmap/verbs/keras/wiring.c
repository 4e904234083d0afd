#include "deepmap/verbs/keras/wiring.h"

#include "deepmap/verbs/keras/masks.h"

#include <stdlib.h>

typedef struct fm_wired_layer {
    const fm_json *json;
    const fm_json *name;
    size_t first_call;
    size_t call_count; /* an InputLayer has one, with no JSON */
} layer;

typedef struct fm_wired_tensor {
    struct fm_wired_call *call;
    uint64_t output;
} tensor;

typedef enum {
    UNSEEN,
    ON_PATH,
    NEEDED,
} call_state;

typedef struct fm_wired_call {
    const layer *layer;
    const fm_json *json;
    size_t first_input; /* in `tensors` */
    size_t input_end;
    size_t next_input;             /* for the search to visit */
    struct fm_wired_call *visitor; /* where the search goes back to */
    call_state state;
    size_t round;  /* of TensorFlow.js's passes over the layers, the one that makes this call */
    size_t number; /* that TensorFlow.js gives it */
    const struct fm_wired_call *masker; /* the call whose mask goes with its output, or NULL */
    fm_masking masking;
} call;

bool fm_wiring_is_keras_3(const fm_json *config)
{
    const fm_json *layers = fm_keras_array(config, "layers");
    if (layers == NULL) {
        return false;
    }
    FM_JSON_EACH_ELEMENT(json, layers) {
        const fm_json *calls = fm_keras_array(json, "inbound_nodes");
        if ((calls != NULL && calls->count > 0 && calls[1].type == FM_JSON_OBJECT) ||
            fm_keras_setting(json, "batch_shape") != NULL) {
            return true;
        }
    }
    return false;
}

static bool list_layer(fm_wiring *wiring, const fm_json *json, fm_error *error)
{
    fm_job *job = wiring->job;
    const fm_json *name = fm_keras_member(json, "name");
    const fm_json *calls = fm_keras_array(json, "inbound_nodes");
    if (!fm_json_is(name, FM_JSON_STRING) || calls == NULL) {
        return fm_refuse(job, json, error, "is not a layer with a name and inbound_nodes");
    }
    const size_t known = wiring->names.count;
    size_t number = 0;
    if (!fm_table_add(&wiring->names, fm_json_string(name, &job->decoded), &number, error)) {
        return false;
    }
    if (number < known) {
        return fm_refuse(job, name, error, "is the name of an earlier layer too; rename one");
    }
    const size_t count = fm_keras_is_a(json, "InputLayer") ? 1 : calls->count;
    wiring->layers[number] = (layer){json, name, wiring->call_count, count};
    wiring->call_count += count;
    return true;
}

static bool list_calls(fm_wiring *wiring, const fm_json *layers, fm_error *error)
{
    wiring->layers = fm_allocate((size_t)layers->count, sizeof *wiring->layers, error);
    if (wiring->layers == NULL) {
        return false;
    }
    FM_JSON_EACH_ELEMENT(json, layers) {
        if (!list_layer(wiring, json, error)) {
            return false;
        }
    }
    wiring->calls = calloc(wiring->call_count + 1, sizeof *wiring->calls);
    wiring->order = calloc(wiring->call_count + 1, sizeof(call *));
    if (wiring->calls == NULL || wiring->order == NULL) {
        return fm_fail_memory(error);
    }
    for (const layer *owner = wiring->layers; owner < wiring->layers + layers->count; owner++) {
        const bool is_input = fm_keras_is_a(owner->json, "InputLayer");
        const fm_json *json = is_input ? NULL : fm_keras_array(owner->json, "inbound_nodes") + 1;
        for (size_t i = owner->first_call; i < owner->first_call + owner->call_count; i++) {
            wiring->calls[i] = (call){.layer = owner, .json = json};
            wiring->order[i] = &wiring->calls[i];
            json = json != NULL ? fm_json_after(json) : NULL;
        }
    }
    return true;
}

static bool is_reference(const fm_json *node)
{
    return node->type == FM_JSON_ARRAY && node->count == 3 && node[1].type == FM_JSON_STRING;
}

/* Of a model's own inputs and outputs, Keras counts a nested functional model's calls from 1. */
static bool find_tensor(fm_wiring *wiring, const fm_json *reference, bool is_end, tensor *found,
                        fm_error *error)
{
    fm_job *job = wiring->job;
    uint64_t index = 0;
    if (!is_reference(reference) || !fm_parse_unsigned(fm_json_text(reference + 2), &index) ||
        !fm_parse_unsigned(fm_json_text(reference + 3), &found->output)) {
        return fm_refuse(job, reference, error, "is not a tensor's [layer, call, output]");
    }
    const size_t number =
        fm_table_find(&wiring->names, fm_json_string(reference + 1, &job->decoded));
    if (number == FM_NONE) {
        return fm_refuse(job, reference, error, "names a layer that the model does not have");
    }
    const layer *owner = &wiring->layers[number];
    index -= is_end && fm_keras_is_a(owner->json, "Functional Model");
    if (index >= owner->call_count) {
        return fm_refuse(job, reference, error, "names a call that the layer does not have");
    }
    found->call = &wiring->calls[owner->first_call + index];
    return true;
}

/* The [layer, call, output] of an argument, or NULL if it is no tensor. */
static const fm_json *history_of(const fm_json *argument)
{
    return fm_keras_is_a(argument, "__keras_tensor__")
               ? fm_keras_array(fm_keras_member(argument, "config"), "keras_history")
               : NULL;
}

static bool add_tensors(fm_wiring *wiring, const fm_json *node, bool is_end, fm_error *error);

static int compare_keys(const void *a, const void *b)
{
    return fm_span_compare(fm_json_raw_string(*(const fm_json *const *)a),
                           fm_json_raw_string(*(const fm_json *const *)b));
}

/* Keras takes a dictionary's tensors in the order of their keys. */
static bool add_dictionary(fm_wiring *wiring, const fm_json *object, bool is_end, fm_error *error)
{
    fm_json_list keys = {0};
    bool ok = true;
    FM_JSON_EACH_KEY(key, object) {
        ok = ok && fm_json_list_add(&keys, key, error);
    }
    if (ok && keys.count > 1) {
        qsort(keys.items, keys.count, sizeof(const fm_json *), compare_keys);
    }
    for (size_t i = 0; ok && i < keys.count; i++) {
        ok = add_tensors(wiring, fm_json_value_of(keys.items[i]), is_end, error);
    }
    free(keys.items);
    return ok;
}

static bool add_tensors(fm_wiring *wiring, const fm_json *node, bool is_end, fm_error *error)
{
    node = fm_keras_unwrap(node);
    const fm_json_type type = node->type;
    const fm_json *reference = is_end && is_reference(node) ? node : history_of(node);
    if (reference != NULL) {
        return FM_MAKE_ROOM(wiring->tensors, wiring->tensor_capacity, wiring->tensor_count + 1,
                            error) &&
               find_tensor(wiring, reference, is_end, &wiring->tensors[wiring->tensor_count++],
                           error);
    }
    if (type == FM_JSON_OBJECT && fm_keras_member(node, "class_name") == NULL) {
        return add_dictionary(wiring, node, is_end, error);
    }
    if (type != FM_JSON_ARRAY) {
        return fm_refuse(wiring->job, node, error,
                         "is not the output of a layer, and TensorFlow.js can pass nothing else; "
                         "put the constant into a layer, such as Rescaling");
    }
    FM_JSON_EACH_ELEMENT(element, node) {
        if (!add_tensors(wiring, element, is_end, error)) {
            return false;
        }
    }
    return true;
}

static bool holds_no_tensor(const fm_json *node)
{
    for (const fm_json *inner = node; inner < fm_json_after(node); inner++) {
        if (inner->type == FM_JSON_OBJECT && fm_keras_member(inner, "class_name") != NULL) {
            return false;
        }
    }
    return node->type == FM_JSON_NULL || fm_json_is_container(node);
}

static bool read_call(fm_wiring *wiring, call *read, fm_error *error)
{
    fm_job *job = wiring->job;
    read->first_input = read->next_input = read->input_end = wiring->tensor_count;
    if (read->json == NULL) {
        return true;
    }
    const fm_json *arguments = fm_keras_array(read->json, "args");
    const fm_json *keywords = fm_keras_member(read->json, "kwargs");
    if (arguments == NULL || !fm_json_is(keywords, FM_JSON_OBJECT)) {
        return fm_refuse(job, read->json, error, "is not a call with args and kwargs");
    }
    const fm_json *first = fm_keras_member(keywords, "inputs sequences");
    const fm_json *state = fm_keras_member(keywords, "initial_state");
    if (!add_tensors(wiring, arguments, false, error) ||
        (first != NULL && !add_tensors(wiring, first, false, error)) ||
        (state != NULL && !add_tensors(wiring, state, false, error))) {
        return false;
    }
    FM_JSON_EACH_KEY(key, keywords) {
        const fm_json *value = fm_json_value_of(key);
        const bool is_predicting =
            fm_string_is_among(key, "training") && fm_span_is(fm_json_text(value), "false");
        if (value->type != FM_JSON_NULL && !is_predicting &&
            !fm_string_is_among(key, "inputs sequences initial_state mask")) {
            return fm_refuse(job, value, error,
                             "is an argument that TensorFlow.js would not pass to the layer; "
                             "build the model without it");
        }
    }
    read->input_end = wiring->tensor_count;
    return read->input_end > read->first_input ||
           fm_refuse(job, read->json, error, "is a call with no input");
}

/* Steps from a tensor to the first argument of the operation that made it, if of this class. */
static bool step_back(fm_wiring *wiring, tensor *at, const char *operation)
{
    const fm_json *arguments = fm_keras_array(at->call->json, "args");
    const fm_json *reference =
        arguments != NULL && arguments->count > 0 ? history_of(arguments + 1) : NULL;
    fm_error ignored;
    return fm_keras_is_a(at->call->layer->json, operation) && reference != NULL &&
           find_tensor(wiring, reference, false, at, &ignored);
}

/* Whether a NotEqual compares with what the layer that made a mask hides. */
static bool compares_alike(const call *comparison, const call *masker)
{
    const fm_json *arguments = fm_keras_array(comparison->json, "args");
    const fm_json *hidden = fm_keras_setting(masker->layer->json, "mask_value");
    const fm_json *value = arguments->count == 2 ? fm_json_after(arguments + 1) : NULL;
    return fm_json_is(value, FM_JSON_NUMBER) &&
           fm_json_number(value) ==
               (fm_json_is(hidden, FM_JSON_NUMBER) ? fm_json_number(hidden) : 0);
}

/* Keras 3 spells out the mask that an Embedding or a Masking layer hands on. No other can stay. */
static bool check_mask(fm_wiring *wiring, const call *user, const call *masker, fm_error *error)
{
    const fm_json *mask = fm_keras_member(fm_keras_member(user->json, "kwargs"), "mask");
    if (mask == NULL || holds_no_tensor(mask)) {
        return true;
    }
    const fm_json *reference = history_of(mask);
    tensor source = {0};
    if (reference != NULL && masker != NULL) {
        if (!find_tensor(wiring, reference, false, &source, error)) {
            return false;
        }
        step_back(wiring, &source, "Any");
        const call *comparison = source.call;
        const tensor masked = wiring->tensors[masker->first_input];
        if (step_back(wiring, &source, "NotEqual") && source.call == masked.call &&
            source.output == masked.output && compares_alike(comparison, masker)) {
            return true;
        }
    }
    return fm_refuse(wiring->job, mask, error,
                     "is a mask that TensorFlow.js cannot pass; it has only the one that an "
                     "Embedding or a Masking layer hands to the layers after it");
}

/*
 * TensorFlow.js goes through the layers again and again, and makes each call whose inputs exist by
 * then. The calls are in that order in memory.
 */
static bool finish_call(fm_wiring *wiring, call *done, fm_error *error)
{
    done->state = NEEDED;
    if (done->json == NULL) {
        return true;
    }
    for (size_t i = done->first_input; i < done->input_end; i++) {
        const call *input = wiring->tensors[i].call;
        done->round = FM_MAX(done->round, input->round + (input > done && input->json != NULL));
        done->masking.is_masked |= input->masking.is_masked;
        done->masking.culprit =
            input->masking.culprit != NULL ? input->masking.culprit : done->masking.culprit;
    }
    const fm_json *json = done->layer->json;
    done->masking = fm_masking_after(json, done->masking);
    const call *masker = wiring->tensors[done->first_input].call->masker;
    done->masker = fm_makes_mask(json) ? done : masker;
    return check_mask(wiring, done, masker, error);
}

/* Depth first, without recursion, since a model may have any number of layers. */
static bool search_from(fm_wiring *wiring, call *at, fm_error *error)
{
    while (at != NULL && at->state != NEEDED) {
        if (at->state == UNSEEN && !read_call(wiring, at, error)) {
            return false;
        }
        at->state = ON_PATH;
        if (at->next_input == at->input_end) {
            if (!finish_call(wiring, at, error)) {
                return false;
            }
            at = at->visitor;
            continue;
        }
        call *input = wiring->tensors[at->next_input++].call;
        if (input->state == ON_PATH) {
            return fm_refuse(wiring->job, at->json, error, "is a call that needs its own result");
        }
        if (input->state == UNSEEN) {
            input->visitor = at;
            at = input;
        }
    }
    return true;
}

static int compare_calls(const void *left, const void *right)
{
    const call *a = *(call *const *)left;
    const call *b = *(call *const *)right;
    if (a->state != b->state) {
        return a->state == NEEDED ? -1 : 1;
    }
    return a->round != b->round ? FM_COMPARE(a->round, b->round) : FM_COMPARE(a, b);
}

/* In TensorFlow.js, a nested model's call 0 is its own, from its inputs to its outputs. */
static void number_calls(fm_wiring *wiring, const layer *owner)
{
    call **order = wiring->order + owner->first_call;
    qsort(order, owner->call_count, sizeof(call *), compare_calls);
    const bool is_model = fm_keras_is_a(owner->json, FM_KERAS_MODELS);
    for (size_t i = 0; i < owner->call_count; i++) {
        order[i]->number = i + is_model;
    }
}

static bool read_ends(fm_wiring *wiring, const fm_json *config, const char *key, size_t *count,
                      fm_error *error)
{
    const fm_json *ends = fm_keras_member(config, key);
    const size_t before = wiring->tensor_count;
    if (ends != NULL && !add_tensors(wiring, ends, true, error)) {
        return false;
    }
    *count = wiring->tensor_count - before;
    return *count > 0 || fm_refuse(wiring->job, config, error, "needs a tensor under %s", key);
}

bool fm_wiring_read(fm_wiring *wiring, fm_job *job, const fm_json *config, fm_error *error)
{
    wiring->job = job;
    bool ok = list_calls(wiring, fm_keras_array(config, "layers"), error) &&
              read_ends(wiring, config, "input_layers", &wiring->input_count, error) &&
              read_ends(wiring, config, "output_layers", &wiring->output_count, error);
    for (size_t i = 0; ok && i < wiring->input_count + wiring->output_count; i++) {
        ok = search_from(wiring, wiring->tensors[i].call, error) &&
             fm_masking_check(job, wiring->tensors[i].call->masking, error);
    }
    for (size_t i = 0; ok && i < wiring->names.count; i++) {
        number_calls(wiring, &wiring->layers[i]);
    }
    return ok;
}

bool fm_wiring_needs(const fm_wiring *wiring, size_t index)
{
    const layer *owner = &wiring->layers[index];
    return owner->call_count > 0 && wiring->order[owner->first_call]->state == NEEDED;
}

static void add_references(const fm_wiring *wiring, size_t start, size_t end, const char *ending)
{
    fm_buffer *out = &wiring->job->out;
    for (size_t i = start; i < end; i++) {
        const tensor *reference = &wiring->tensors[i];
        fm_buffer_add_text(out, i == start ? "[[" : ",[");
        fm_json_add(out, reference->call->layer->name);
        fm_buffer_add_byte(out, ',');
        fm_add_unsigned(out, reference->call->number);
        fm_buffer_add_byte(out, ',');
        fm_add_unsigned(out, reference->output);
        fm_buffer_add_text(out, ending);
    }
    fm_buffer_add_byte(out, ']');
}

void fm_wiring_add_calls(const fm_wiring *wiring, size_t index)
{
    const layer *owner = &wiring->layers[index];
    fm_buffer *out = &wiring->job->out;
    fm_buffer_add_byte(out, '[');
    for (size_t i = 0; i < owner->call_count; i++) {
        const call *made = wiring->order[owner->first_call + i];
        if (made->state == NEEDED && made->json != NULL) {
            fm_buffer_add(out, ",", i > 0);
            add_references(wiring, made->first_input, made->input_end, ",{}]");
        }
    }
    fm_buffer_add_byte(out, ']');
}

void fm_wiring_add_inputs(const fm_wiring *wiring)
{
    add_references(wiring, 0, wiring->input_count, "]");
}

void fm_wiring_add_outputs(const fm_wiring *wiring)
{
    add_references(wiring, wiring->input_count, wiring->input_count + wiring->output_count, "]");
}

void fm_wiring_free(fm_wiring *wiring)
{
    fm_table_free(&wiring->names);
    free(wiring->layers);
    free(wiring->calls);
    free(wiring->tensors);
    free(wiring->order);
}
