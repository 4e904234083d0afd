/* keras-legacy: a Keras 3 model in the form that TensorFlow.js loads, which is Keras 2's. */
#include "deepmap/verbs/keras/classes.h"
#include "deepmap/verbs/keras/masks.h"
#include "deepmap/verbs/keras/weights.h"
#include "deepmap/verbs/keras/wiring.h"

typedef struct {
    fm_job *job;
    const fm_keras_classes *classes;
    bool is_keras_3; /* a few names meant something else before */
} converter;

/* An object with a class, and where it stands. */
typedef struct {
    const fm_json *json;
    fm_tfjs_role role;
    const fm_wiring *wiring; /* of the model that it is a layer of, if that needs rewiring */
    size_t index;            /* among that model's layers */
    bool is_forward;         /* the layer of a Bidirectional */
} object;

typedef struct {
    const char *from;
    const char *to;
    fm_tfjs_role role;
    const char *setting; /* that the new class needs, as a member of its config */
} renaming;

static const renaming renamed_classes[] = {
    {"Identity", "Activation", FM_TFJS_LAYER, "\"activation\":\"linear\""},
    {"IdentityInitializer", "Identity", FM_TFJS_INITIALIZER, NULL},
    {"OrthogonalInitializer", "Orthogonal", FM_TFJS_INITIALIZER, NULL},
    {"LecunNormal", "LeCunNormal", FM_TFJS_INITIALIZER, NULL},
    {"LecunUniform", "LeCunUniform", FM_TFJS_INITIALIZER, NULL},
    {"L1", "L1L2", FM_TFJS_REGULARIZER, "\"l2\":0"},
    {"L2", "L1L2", FM_TFJS_REGULARIZER, "\"l1\":0"},
};

static bool add_object(const converter *self, object at, fm_error *error);

static fm_buffer *separate(const converter *self)
{
    fm_json_separate(&self->job->out);
    return &self->job->out;
}

static fm_buffer *add_key(const converter *self, const fm_json *key)
{
    fm_buffer *out = separate(self);
    fm_json_add(out, key);
    fm_buffer_add_byte(out, ':');
    return out;
}

/* A setting that is data, less the wrappers of tuples and NumPy values. */
static void add_plain(const converter *self, const fm_json *node)
{
    const fm_json *value =
        fm_keras_member(node, "class_name") != NULL ? fm_keras_unwrap(node) : node;
    if (value->type != FM_JSON_ARRAY) {
        fm_json_add(&self->job->out, value);
        return;
    }
    fm_buffer_add_byte(&self->job->out, '[');
    FM_JSON_EACH_ELEMENT(element, value) {
        separate(self);
        add_plain(self, element);
    }
    fm_buffer_add_byte(&self->job->out, ']');
}

static bool add_dtype(const converter *self, const fm_json *value, fm_error *error)
{
    static const struct {
        const char *from;
        const char *to;
    } types[] = {
        {"float32 float16 bfloat16 float64 mixed_float16 mixed_bfloat16", "float32"},
        {"int32 int8 int16 int64 uint8 uint16 uint32 uint64", "int32"},
        {"bool", "bool"},
        {"string", "string"},
        {"complex64", "complex64"},
    };
    const fm_json *name = fm_keras_is_a(value, "DTypePolicy FloatDTypePolicy Policy")
                              ? fm_keras_setting(value, "name")
                              : value;
    for (size_t i = 0; i < FM_COUNT(types); i++) {
        if (fm_string_is_among(name, types[i].from)) {
            fm_json_add_string(&self->job->out, fm_span_of(types[i].to));
            return true;
        }
    }
    return fm_refuse(self->job, value, error,
                     "is a dtype that TensorFlow.js lacks; save the model in float32");
}

static bool add_name(const converter *self, const fm_json *name, fm_tfjs_role role, fm_error *error)
{
    fm_job *job = self->job;
    fm_keras_class found;
    if (role == FM_TFJS_ACTIVATION && fm_string_is_among(name, "silu")) {
        fm_buffer_add_text(&job->out, "\"swish\"");
        return true;
    }
    if (self->is_keras_3 && fm_string_is_among(name, "hard_sigmoid")) {
        return fm_refuse(job, name, error,
                         "has the slope 1/6 in Keras 3 and 1/5 in TensorFlow.js; use sigmoid");
    }
    fm_json_add(&job->out, name);
    return fm_keras_classes_find(self->classes, job, name, role, &found, error);
}

/* Keras 2 gave a Sequential model's input shape to its first layer; an InputLayer does as well. */
static bool start_sequential(const converter *self, const fm_json *config, const fm_json *first,
                             fm_error *error)
{
    const fm_json *shape = fm_keras_array(config, "build_input_shape");
    if (fm_tfjs_has_input_shape(first) || fm_keras_setting(first, "batch_shape") != NULL) {
        return true;
    }
    if (shape == NULL) {
        return fm_refuse(self->job, first, error,
                         "starts a model, but has no input shape; put keras.Input first, or build "
                         "the model before you save it");
    }
    fm_buffer_add_text(&self->job->out,
                       "{\"class_name\":\"InputLayer\",\"config\":{\"batch_input_shape\":");
    add_plain(self, shape);
    fm_buffer_add_text(&self->job->out, "}}");
    return true;
}

static bool add_layers(const converter *self, const fm_json *owner, const fm_json *layers,
                       const fm_wiring *wiring, fm_error *error)
{
    fm_buffer_add_byte(&self->job->out, '[');
    if (fm_keras_is_a(owner, "Sequential") && layers->count > 0 &&
        !start_sequential(self, fm_keras_member(owner, "config"), layers + 1, error)) {
        return false;
    }
    size_t index = 0;
    FM_JSON_EACH_ELEMENT(layer, layers) {
        if (wiring == NULL || fm_wiring_needs(wiring, index)) {
            separate(self);
            if (!add_object(self, (object){layer, FM_TFJS_LAYER, wiring, index, false}, error)) {
                return false;
            }
        }
        index++;
    }
    fm_buffer_add_byte(&self->job->out, ']');
    return !fm_keras_is_a(owner, "Sequential") ||
           fm_masking_check(self->job, fm_masking_after(owner, (fm_masking){0}), error);
}

static bool same_value(fm_job *job, const fm_json *a, const fm_json *b)
{
    fm_buffer_clear(&job->decoded);
    fm_json_canonical(a, &job->decoded);
    return fm_span_equal(fm_buffer_span(&job->decoded), fm_job_canonical(job, b));
}

/* TensorFlow.js makes the backward layer itself, as a copy of the forward one. */
static bool check_mirrored(fm_job *job, const fm_json *forward, const fm_json *backward,
                           fm_error *error)
{
    static const char *const alike[] = {
        "units",   "filters",  "kernel_size", "strides",     "padding",
        "dropout", "use_bias", "activation",  "reset_after", "recurrent_activation"};
    const fm_json *ours = fm_keras_member(forward, "class_name");
    const fm_json *theirs = fm_keras_member(backward, "class_name");
    bool same = ours != NULL && theirs != NULL && same_value(job, ours, theirs);
    for (size_t i = 0; same && i < FM_COUNT(alike); i++) {
        ours = fm_keras_setting(forward, alike[i]);
        theirs = fm_keras_setting(backward, alike[i]);
        same = ours == NULL || theirs == NULL ? ours == theirs : same_value(job, ours, theirs);
    }
    return same || fm_refuse(job, backward, error,
                             "differs from the forward layer, which TensorFlow.js would copy; "
                             "leave out backward_layer");
}

/* Keras 3 has already put this prefix on the name, and TensorFlow.js will add it again. */
static void add_forward_name(fm_job *job, const fm_json *string)
{
    const fm_span name = fm_json_string(string, &job->decoded);
    const size_t prefix = fm_span_starts_with(name, "forward_") ? strlen("forward_") : 0;
    fm_json_add_string(&job->out, fm_span_after(name, prefix));
}

static bool add_lookup(const converter *self, const fm_json *owner, const fm_json *value,
                       fm_tfjs_role role, const fm_wiring *wiring, fm_error *error)
{
    if (role == FM_TFJS_LAYER && value->type == FM_JSON_ARRAY) {
        return add_layers(self, owner, value, wiring, error);
    }
    if (role != FM_TFJS_LAYER && value->type == FM_JSON_STRING) {
        return add_name(self, value, role, error);
    }
    return add_object(
        self, (object){value, role, .is_forward = fm_keras_is_a(owner, "Bidirectional")}, error);
}

static void add_setting_key(const converter *self, const fm_json *owner, const fm_json *key)
{
    if (fm_keras_is_a(owner, "InputLayer") && fm_keras_is_among(key, "batch_shape")) {
        fm_json_add_key(&self->job->out, "batch_input_shape");
    } else if (fm_keras_is_a(owner, "LeakyReLU") && fm_keras_is_among(key, "negative_slope")) {
        fm_json_add_key(&self->job->out, "alpha");
    } else {
        add_key(self, key);
    }
}

static bool add_setting(const converter *self, object at, const fm_json *key,
                        const fm_wiring *wiring, fm_error *error)
{
    fm_job *job = self->job;
    const fm_json *class_name = fm_keras_member(at.json, "class_name");
    const fm_json *value = fm_json_value_of(key);
    const fm_tfjs_role role = fm_tfjs_role_of(class_name, key);
    if (fm_keras_is_a(at.json, "Bidirectional") && fm_keras_is_among(key, "backward_layer")) {
        const fm_json *forward = fm_keras_setting(at.json, "layer");
        return value->type == FM_JSON_NULL || check_mirrored(job, forward, value, error);
    }
    if (fm_keras_is_a(at.json, "SeparableConv2D") &&
        fm_keras_is_among(key, "kernel_initializer kernel_regularizer kernel_constraint")) {
        return true; /* the layer has no such kernel */
    }
    add_setting_key(self, at.json, key);
    if (value->type == FM_JSON_NULL) {
        fm_json_add(&job->out, value);
    } else if (role != FM_TFJS_NOTHING) {
        return add_lookup(self, at.json, value, role, wiring, error) &&
               fm_tfjs_check_loads(job, class_name, key, error);
    } else if (at.role == FM_TFJS_LAYER && fm_string_is_among(key, "dtype")) {
        return add_dtype(self, value, error);
    } else if (wiring != NULL && fm_keras_is_among(key, "input_layers")) {
        fm_wiring_add_inputs(wiring);
    } else if (wiring != NULL && fm_keras_is_among(key, "output_layers")) {
        fm_wiring_add_outputs(wiring);
    } else if (at.is_forward && self->is_keras_3 && fm_string_is_among(key, "name") &&
               value->type == FM_JSON_STRING) {
        add_forward_name(job, value);
    } else if (fm_string_is_among(key, "distribution") &&
               fm_string_is_among(value, "untruncated_normal")) {
        fm_buffer_add_text(&job->out, "\"normal\"");
    } else {
        add_plain(self, value);
        return fm_tfjs_check_loads(job, class_name, key, error) &&
               fm_tfjs_check_obeys(job, class_name, key, error);
    }
    return true;
}

static bool add_config(const converter *self, object at, const char *extra, fm_error *error)
{
    const fm_json *config = fm_keras_member(at.json, "config");
    if (config->type != FM_JSON_OBJECT) {
        return fm_keras_is_a(at.json, "Sequential") && config->type == FM_JSON_ARRAY
                   ? add_layers(self, at.json, config, NULL, error)
                   : fm_refuse(self->job, config, error, "is not an object of settings");
    }
    fm_wiring wiring = {0};
    const bool rewires = fm_keras_is_a(at.json, "Functional Model") && fm_wiring_is_keras_3(config);
    bool ok = !rewires || fm_wiring_read(&wiring, self->job, config, error);
    const fm_json *layers = fm_keras_member(config, "layers");
    fm_buffer_add_byte(&self->job->out, '{');
    FM_JSON_EACH_KEY(key, config) {
        const bool is_overridden = fm_string_is_among(key, "layers") && key + 1 != layers;
        ok = ok && (is_overridden || add_setting(self, at, key, rewires ? &wiring : NULL, error));
    }
    if (extra != NULL) {
        fm_buffer_add_text(separate(self), extra);
    }
    fm_buffer_add_byte(&self->job->out, '}');
    fm_wiring_free(&wiring);
    return ok;
}

static const renaming *find_renaming(object at)
{
    for (size_t i = 0; i < FM_COUNT(renamed_classes); i++) {
        if (at.role == renamed_classes[i].role && fm_keras_is_a(at.json, renamed_classes[i].from)) {
            return &renamed_classes[i];
        }
    }
    return NULL;
}

/* The last axis may also be given by its number, where the input's shape was saved. */
static bool check_softmax(fm_job *job, const fm_json *layer, fm_error *error)
{
    const fm_json *axis = fm_keras_setting(layer, "axis");
    const fm_json *shape = fm_keras_array(fm_keras_member(layer, "build_config"), "input_shape");
    const fm_json *only = fm_json_is(axis, FM_JSON_ARRAY) && axis->count == 1 ? axis + 1 : axis;
    return axis == NULL ||
           (only->type == FM_JSON_NUMBER &&
            (fm_json_number(only) == -1 ||
             (shape != NULL && fm_json_number(only) + 1 == shape->count))) ||
           fm_refuse(job, axis, error,
                     "may not be the last axis, which alone TensorFlow.js's Softmax takes; build "
                     "the Softmax with axis -1");
}

/*
 * An operation, such as x + y, is listed like a layer, but has no `trainable`. Add,
 * Multiply, Maximum, Minimum and Concatenate do what the layers of those names do.
 */
static bool check_class(const converter *self, object at, fm_error *error)
{
    const fm_json *name = fm_keras_member(at.json, "class_name");
    fm_keras_class found;
    if (at.wiring != NULL && fm_keras_setting(at.json, "trainable") == NULL &&
        (fm_string_is_among(name, "Average Dot Reshape Softmax") ||
         !fm_keras_classes_have(self->classes, self->job, name, &found))) {
        return fm_refuse(self->job, name, error,
                         "is an operation, and TensorFlow.js loads only layers; use a layer");
    }
    if (self->is_keras_3 && fm_string_is_among(name, "CategoryEncoding CenterCrop Resizing")) {
        return fm_refuse(
            self->job, name, error,
            "is a layer whose shapes TensorFlow.js gets wrong; do this step outside the model");
    }
    return (!fm_string_is_among(name, "Softmax") || check_softmax(self->job, at.json, error)) &&
           fm_keras_classes_find(self->classes, self->job, name, FM_TFJS_LAYER, &found, error);
}

static bool add_object(const converter *self, object at, fm_error *error)
{
    fm_buffer *out = &self->job->out;
    const renaming *renamed = find_renaming(at);
    if (!fm_keras_check_object(self->job, at.json, error) ||
        (renamed == NULL && !check_class(self, at, error))) {
        return false;
    }
    const fm_json *config = fm_keras_member(at.json, "config");
    fm_buffer_add_byte(out, '{');
    FM_JSON_EACH_KEY(key, at.json) {
        const fm_json *value = fm_json_value_of(key);
        add_key(self, key);
        if (value == config) {
            if (!add_config(self, at, renamed != NULL ? renamed->setting : NULL, error)) {
                return false;
            }
        } else if (renamed != NULL && fm_keras_is_among(key, "class_name")) {
            fm_json_add_string(out, fm_span_of(renamed->to));
        } else if (at.wiring != NULL && fm_keras_is_among(key, "inbound_nodes")) {
            fm_wiring_add_calls(at.wiring, at.index);
        } else {
            fm_json_add(out, value);
        }
    }
    fm_buffer_add_byte(out, '}');
    return true;
}

/* A model, or a model.json or modelTopology with one inside. */
static bool add_document(const converter *self, const fm_json *node, fm_error *error)
{
    fm_job *job = self->job;
    if (fm_keras_member(node, "class_name") != NULL) {
        return add_object(self, (object){.json = node, .role = FM_TFJS_LAYER}, error);
    }
    const fm_json *inner = fm_keras_member(node, "model_topology model_config");
    if (inner == NULL) {
        return fm_refuse(job, node, error,
                         "is not a Keras model: it has no class_name, model_config or "
                         "modelTopology; --at PATH picks one inside it");
    }
    bool ok = true;
    fm_buffer_add_byte(&job->out, '{');
    FM_JSON_EACH_KEY(key, node) {
        const fm_json *value = fm_json_value_of(key);
        add_key(self, key);
        if (value == inner) {
            ok = ok && add_document(self, inner, error);
        } else if (self->is_keras_3 && fm_string_is_among(key, "weightsManifest")) {
            ok = ok && fm_keras_add_manifest(job, value, inner, error);
        } else {
            fm_json_add(&job->out, value);
        }
    }
    fm_buffer_add_byte(&job->out, '}');
    return ok;
}

static bool convert(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    (void)place;
    converter self = {job, job->settings, false};
    for (const fm_json *inner = node; !self.is_keras_3 && inner < fm_json_after(node); inner++) {
        self.is_keras_3 =
            fm_string_is_among(inner, "batch_shape DTypePolicy FloatDTypePolicy __keras_tensor__");
    }
    fm_replace(job, node);
    return add_document(&self, node, error);
}

const fm_deepmap_verb fm_verb_keras_legacy = {.visit = convert, FM_KERAS_CLASSES};
