/* keras-js, keras-py, scalars, serialize and fusable. */
#include "deepmap/verbs/keras/keras.h"

#include "deepmap/engine/renamer.h"
#include "text/recase.h"

typedef struct {
    void (*add)(fm_buffer *out, fm_span text);
    const char *kept; /* the keys whose strings are names */
} converter;

static void convert_key(void *context, fm_span key, fm_buffer *name)
{
    ((converter *)context)->add(name, key);
}

static bool is_name(const converter *self, const fm_json *string, fm_place place)
{
    if (place.parent == NULL || place.parent->type == FM_JSON_OBJECT) {
        return fm_string_is_among(place.key, self->kept);
    }
    return string == place.parent + 1 &&
           fm_string_is_among(place.key, "inboundNodes inputLayers outputLayers "
                                         "inbound_nodes input_layers output_layers");
}

static bool convert(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    const converter *self = job->state;
    if (node->type != FM_JSON_STRING) {
        return fm_descend(job, node, place, error);
    }
    if (!is_name(self, node, place)) {
        fm_replace(job, node);
        fm_add_changed_string(job, node, self->add);
    }
    return true;
}

static bool start_js(fm_job *job, fm_error *error)
{
    *(converter *)job->state = (converter){fm_add_camel, "name"};
    return fm_renamer_start(job, convert_key, job->state, error);
}

static bool start_py(fm_job *job, fm_error *error)
{
    *(converter *)job->state = (converter){fm_add_snake, "name className class_name"};
    return fm_renamer_start(job, convert_key, job->state, error);
}

const fm_deepmap_verb fm_verb_keras_js = {sizeof(converter), start_js, .visit = convert,
                                          .types = FM_TYPES_STRING};
const fm_deepmap_verb fm_verb_keras_py = {sizeof(converter), start_py, .visit = convert,
                                          .types = FM_TYPES_STRING};

static bool unbox_scalars(fm_job *job, const fm_json *node, fm_place place, fm_error *error)
{
    return fm_unbox_scalar(job, node, place) || fm_descend(job, node, place, error);
}

const fm_deepmap_verb fm_verb_scalars = {.visit = unbox_scalars};

static bool start_serialize(fm_job *job, fm_error *error)
{
    return fm_check_argument("serialize", job->options->argument, error);
}

static bool serialize(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    if (node->type == FM_JSON_NULL) {
        fm_json_add(&job->out, node);
        return true;
    }
    fm_buffer_add_text(&job->out, "{\"className\":");
    fm_json_add_string(&job->out, fm_span_of(job->options->argument));
    fm_json_add_key(&job->out, "config");
    fm_json_add(&job->out, node);
    fm_buffer_add_byte(&job->out, '}');
    return true;
}

const fm_deepmap_verb fm_verb_serialize = {
    .start = start_serialize, .make = serialize, .effect = FM_MOVES_VALUES};

static bool fusable(fm_job *job, const fm_json *node, fm_error *error)
{
    (void)error;
    if (fm_string_is_among(node, "relu linear elu")) {
        fm_json_add(&job->out, node);
    } else {
        fm_buffer_add_text(&job->out, "null");
    }
    return true;
}

const fm_deepmap_verb fm_verb_fusable = {.make = fusable};
