/* resolve: whether TensorFlow.js would load a model, as far as its names and its form decide. */
#include "deepmap/engine/numbering.h"
#include "deepmap/verbs/keras/classes.h"

#define USE_LEGACY "; deepmap keras-legacy converts a Keras 3 model"

/* The innermost class around the node being visited. */
typedef struct {
    const fm_json *object;
    const fm_json *name;
    const fm_json *config;
    fm_keras_class found;
    bool is_unread; /* TensorFlow.js never looks here, so nothing here is a fault */
} surroundings;

typedef struct {
    fm_numbering settings;
    surroundings around;
} resolver;

/* A setting counts as given in either spelling. */
static bool fill(fm_job *job, const fm_json *config, const fm_json *defaults, fm_error *error)
{
    fm_numbering *settings = &((resolver *)job->state)->settings;
    fm_buffer *out = fm_cut(job, (fm_span){config->text + config->size - 1, 0});
    size_t number = 0;
    fm_numbering_restart(settings);
    FM_JSON_EACH_KEY(key, config) {
        if (!fm_numbering_add(settings, fm_keras_camel(job, key), &number, error)) {
            return false;
        }
    }
    FM_JSON_EACH_KEY(key, defaults) {
        const size_t known = settings->count;
        if (!fm_numbering_add(settings, fm_keras_camel(job, key), &number, error)) {
            return false;
        }
        if (number == known) {
            fm_buffer_add(out, ",", known > 0);
            fm_json_add(out, key);
            fm_buffer_add_byte(out, ':');
            fm_json_add(out, fm_json_value_of(key));
        }
    }
    return true;
}

static bool check_input_shape(fm_job *job, const surroundings *layer, fm_error *error)
{
    if (!layer->found.is_built_in || fm_tfjs_has_input_shape(layer->object) ||
        fm_keras_member(layer->found.defaults, "batch_input_shape") != NULL ||
        fm_keras_member(layer->found.defaults, "input_shape") != NULL) {
        return true;
    }
    const fm_json *shape = fm_keras_member(layer->config, "batch_shape");
    return shape != NULL
               ? fm_refuse(job, shape, error,
                           "is under batch_shape, but TensorFlow.js needs "
                           "batch_input_shape or input_shape" USE_LEGACY)
               : fm_refuse(job, layer->config, error,
                           "starts a model, so it needs batch_input_shape or input_shape");
}

static bool starts_sequential(const surroundings *outer, const fm_json *layer)
{
    if (!fm_string_is_among(outer->name, "Sequential")) {
        return false;
    }
    const bool is_list = outer->config->type == FM_JSON_ARRAY;
    const fm_json *layers = is_list ? outer->config : fm_keras_array(outer->config, "layers");
    return layers != NULL && layer == layers + 1;
}

/* Calls, inputs and outputs are each a list of lists. */
static bool check_lists(fm_job *job, const fm_json *object, const char *key, fm_error *error)
{
    const fm_json *list = fm_keras_member(object, key);
    if (list == NULL) {
        return fm_refuse(job, object, error, "needs a list under %s", key);
    }
    bool is_right = list->type == FM_JSON_ARRAY;
    FM_JSON_EACH_ELEMENT(element, list) {
        is_right = is_right && element->type == FM_JSON_ARRAY;
    }
    return is_right || fm_refuse(job, list, error,
                                 "is not the list of lists that TensorFlow.js needs" USE_LEGACY);
}

static bool enter_class(fm_job *job, const fm_json *object, fm_error *error)
{
    resolver *self = job->state;
    const surroundings outer = self->around;
    surroundings *inner = &self->around;
    *inner = (surroundings){object, fm_keras_member(object, "class_name"),
                            fm_keras_member(object, "config"), .is_unread = outer.is_unread};
    if (inner->is_unread) {
        if (fm_json_is(inner->name, FM_JSON_STRING)) {
            fm_keras_classes_have(job->settings, job, inner->name, &inner->found);
        }
        return true;
    }
    job->found_leaf = true;
    return fm_keras_check_object(job, object, error) &&
           fm_keras_classes_find(job->settings, job, inner->name, FM_TFJS_LAYER, &inner->found,
                                 error);
}

/* An activity regularizer is refused when its layer is applied, which a wrapped layer never is. */
static bool check_settings(fm_job *job, const surroundings *inner, const surroundings *outer,
                           fm_error *error)
{
    if (!inner->found.is_built_in || inner->config->type != FM_JSON_OBJECT) {
        return true;
    }
    const bool is_wrapped = fm_string_is_among(outer->name, "TimeDistributed");
    FM_JSON_EACH_KEY(key, inner->config) {
        if (!(is_wrapped && fm_keras_is_among(key, "activity_regularizer")) &&
            !fm_tfjs_check_loads(job, inner->name, key, error)) {
            return false;
        }
    }
    return true;
}

/* In TensorFlow.js's order: after the names inside come settings, the shape and the wiring. */
static bool leave_class(fm_job *job, const surroundings *outer, fm_error *error)
{
    const surroundings *inner = &((resolver *)job->state)->around;
    if (inner->is_unread) {
        return true;
    }
    if (fm_keras_is_a(inner->object, "Identity") && inner->found.defaults == NULL &&
        fm_string_is_among(outer->name, FM_KERAS_MODELS)) {
        return fm_refuse(job, inner->name, error,
                         "is an initializer in TensorFlow.js, and no layer" USE_LEGACY);
    }
    const bool is_first =
        fm_keras_is_a(inner->object, "InputLayer") || starts_sequential(outer, inner->object);
    if (!check_settings(job, inner, outer, error) ||
        (is_first && !check_input_shape(job, inner, error))) {
        return false;
    }
    if (fm_string_is_among(inner->name, "Functional Model") &&
        fm_keras_member(inner->config, "layers") != NULL &&
        !(check_lists(job, inner->config, "input_layers", error) &&
          check_lists(job, inner->config, "output_layers", error))) {
        return false;
    }
    return !fm_string_is_among(outer->name, "Functional Model") ||
           check_lists(job, inner->object, "inbound_nodes", error);
}

static bool resolve_object(fm_job *job, const fm_json *node, fm_place place, bool needs_class,
                           fm_error *error)
{
    const surroundings outer = ((resolver *)job->state)->around;
    const bool is_class = needs_class || fm_json_get(node, "className") != NULL ||
                          fm_json_get(node, "class_name") != NULL;
    if (!is_class && fm_unbox_scalar(job, node, place)) {
        return true;
    }
    const fm_json *defaults = node == outer.config ? outer.found.defaults : NULL;
    return (!is_class || enter_class(job, node, error)) && fm_descend(job, node, place, error) &&
           (!is_class || leave_class(job, &outer, error)) &&
           (defaults == NULL || fill(job, node, defaults, error));
}

static bool is_setting(const surroundings *around, fm_place place)
{
    return around->found.is_built_in && place.parent == around->config &&
           place.parent->type == FM_JSON_OBJECT;
}

/* Nothing is known of what a user's class reads, or of what lies around a model. */
static fm_tfjs_role role_of(const surroundings *around, fm_place place)
{
    if (is_setting(around, place)) {
        return fm_tfjs_role_of(around->name, place.key);
    }
    return fm_keras_is_among(place.key, "activation recurrent_activation") ? FM_TFJS_ACTIVATION
                                                                           : FM_TFJS_NOTHING;
}

static bool is_unread(const surroundings *around, const fm_json *node, fm_place place)
{
    if (around->is_unread || place.parent == NULL) {
        return around->is_unread;
    }
    if (place.parent == around->object) {
        return node != around->config;
    }
    if (is_setting(around, place)) {
        return role_of(around, place) == FM_TFJS_NOTHING;
    }
    return fm_string_is_among(place.key, "training_config userDefinedMetadata");
}

static bool resolve_node(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    resolver *self = job->state;
    const bool is_picked = job->selector_count > 0 && fm_json_list_has(&job->picks, node);
    self->around.is_unread = !is_picked && is_unread(&self->around, node, place);
    const fm_tfjs_role role =
        self->around.is_unread ? FM_TFJS_NOTHING : role_of(&self->around, place);
    if (node->type == FM_JSON_OBJECT) {
        const bool is_looked_up = role != FM_TFJS_NOTHING && is_setting(&self->around, place);
        return resolve_object(job, node, place, is_picked || is_looked_up, error);
    }
    if (node->type != FM_JSON_STRING) {
        return node->type == FM_JSON_ARRAY || node->type == FM_JSON_NULL
                   ? fm_descend(job, node, place, error)
                   : fm_refuse(job, node, error, "is neither a name nor an object with a class");
    }
    fm_keras_class found;
    job->found_leaf |= is_picked;
    return (!is_picked && role == FM_TFJS_NOTHING) ||
           fm_keras_classes_find(job->settings, job, node, role, &found, error);
}

static bool resolve(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    resolver *self = job->state;
    const surroundings around = self->around;
    const bool ok = resolve_node(job, node, place, error);
    self->around = around;
    return ok;
}

static bool finish(fm_job *job, fm_error *error)
{
    return job->found_leaf || (job->records == 0 && job->input->is_task) ||
           fm_fail(error, "the input has no class: no object has className or class_name");
}

static void stop(void *state)
{
    resolver *self = state;
    fm_numbering_free(&self->settings);
}

const fm_deepmap_verb fm_verb_resolve = {sizeof(resolver),         .visit = resolve,
                                         .finish = finish,         .stop = stop,
                                         .types = FM_TYPES_STRING, FM_KERAS_CLASSES};
